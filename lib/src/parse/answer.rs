//! One answer, from the value of its field to typed fields and their bookkeeping.

use super::{
    find::{Finder, Findings, Origin},
    fit::Fitter,
    json::read_valid,
    notes::{Book, Note, ParseStatus, What},
    schema::Schema,
};
use crate::{records::json::Json, text::phrase::excerpt};

pub struct Parsed {
    /// The JSON of each top-level property, or `None` for an optional one that the answer omits.
    pub values: Vec<Option<String>>,
    pub book: Book,
}

/// `cut` says that a token limit ended the answer.
pub fn parse(answer: Json<'_>, cut: bool, schema: &Schema, section: Option<&str>) -> Parsed {
    let (finder, origin) = (Finder { schema, section }, Origin { cut, depth: 0 });
    let (text, mut found) = (answer.text(), Findings::default());
    match &text {
        Some(text) => finder.in_text(text, origin, &mut found),
        None => read_valid(answer.0)
            .into_iter()
            .for_each(|node| finder.in_value(node, origin, &mut found)),
    }
    let says_something = !found.statements.is_empty();
    let repairs =
        [(found.mended, What::Syntax), (found.unwrapped && says_something, What::Unwrapped)];
    let mut notes: Vec<_> = repairs
        .into_iter()
        .filter(|(made, _)| *made)
        .map(|(_, what)| Note::on_whole_text(what))
        .collect();
    let values = Fitter::new(schema, answer.0.len()).root(&found.statements, found.cut, &mut notes);

    let properties = schema.root().properties.iter().zip(&values);
    let mut lacking = properties.filter(|(own, value)| {
        own.required && !schema.types[own.of].nullable && value.as_deref() == Some("null")
    });
    let lacking = lacking.next().map(|(property, _)| &property.name);
    let no_section = section.filter(|_| !found.has_section);
    // Where nothing is required, an answer that says nothing at all must still not pass as fine.
    if !says_something && notes.is_empty() && text.as_deref().unwrap_or(answer.0).trim() != "{}" {
        notes.push(Note::on_whole_text(What::Missing));
    }
    let mut losses = notes.iter().filter_map(|note| Some((note, note.what.loss()?)));
    let loss = losses.find(|(note, _)| lacking.is_none_or(|name| note.path == *name));
    let reason = match (no_section, loss) {
        _ if answer.is_null() || text.as_ref().is_some_and(|text| text.trim().is_empty()) => {
            Some("there is no answer".into())
        }
        (Some(heading), _) => Some(format!("no section is headed {}", excerpt(heading))),
        (None, Some((note, loss))) => Some(format!(
            "{} {loss}",
            if note.path.is_empty() { "every field" } else { &note.path }
        )),
        (None, None) => None,
    };
    let status = match () {
        () if lacking.is_some() || no_section.is_some() => ParseStatus::Degraded,
        () if reason.is_some() => ParseStatus::Partial,
        () if notes.is_empty() => ParseStatus::Ok,
        () => ParseStatus::Repaired,
    };
    Parsed { values, book: Book { status, reason, notes } }
}
