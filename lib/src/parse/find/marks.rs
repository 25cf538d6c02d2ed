//! Statements in tags, and the marks that judges set: `[[X]]` and `\boxed{X}`.

use std::{borrow::Cow, sync::LazyLock};

use memchr::memmem::Finder;

use super::{Segment, Setting, Statement};
use crate::parse::{
    json::{Node, is_number},
    schema::{Form, KeyMatch, Schema},
    vocabulary::WORDS,
};

/// No tag or mark is longer.
const LONGEST: usize = 200;

fn near(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST)]
}

/// Adds the statements of `<key>value</key>`, and returns the parts of the segment outside them.
pub fn take_tags<'a>(
    segment: &Segment<'a>,
    schema: &Schema,
    statements: &mut Vec<Statement<'a>>,
) -> Vec<Segment<'a>> {
    let text = segment.text;
    let (mut parts, mut start) = (Vec::new(), 0);
    // The latest opening tag: its key and name, where it starts, and where its value does.
    let mut open: Option<(KeyMatch, &str, usize, usize)> = None;
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        let Some((tag, _)) =
            near(&text[at + 1..]).split_once('>').filter(|(tag, _)| !tag.contains('<'))
        else {
            continue;
        };
        let name = tag.trim_start_matches('/').split(' ').next().unwrap_or_default();
        let Some(found) = schema.root().keys.find(name) else { continue };
        if !tag.starts_with('/') {
            // Inside free text, a tag is only quoted.
            if open.is_none_or(|(outer, ..)| {
                outer.property == found.property
                    || !matches!(schema.form_of(outer.property), Form::Text(_))
            }) {
                open = Some((found, name, at, at + tag.len() + 2));
            }
        } else if let Some((key, name, from, value)) =
            open.take_if(|(key, ..)| key.property == found.property)
        {
            let value = text[value.min(at)..at].trim();
            let alias = (!name.eq_ignore_ascii_case(&schema.root().properties[key.property].name))
                .then(|| name.to_owned());
            statements.push(Statement {
                alias,
                ..Statement::new(key, Node::bare(decoded(value)), Setting::Keyed)
            });
            // Lines inside any other tag may be statements of their own.
            if matches!(schema.form_of(key.property), Form::Text(_)) || !value.contains([':', '：'])
            {
                parts.push(Segment { text: &text[start..from], then: None, cut: false });
                start = at + tag.len() + 2;
            }
        }
    }
    if let Some((key, _, _, value)) = open
        && (!text[value..].trim().contains(' ')
            || statements.iter().all(|said| said.key.property != key.property))
    {
        match &segment.then {
            Some(node) if text[value..].trim().is_empty() => {
                statements.push(Statement::new(key, node.clone(), Setting::Keyed))
            }
            _ if text[value..].trim().is_empty()
                || text[value..].contains([':', '：'])
                    && !matches!(schema.form_of(key.property), Form::Text(_)) => {}
            _ => statements.push(Statement::new(
                key,
                Node::Cut(text[value..].into()),
                Setting::Keyed,
            )),
        }
    }
    parts.push(Segment { text: &text[start..], then: segment.then.clone(), cut: segment.cut });
    parts
}

/// The text with its entities read, and without a CDATA wrapper.
fn decoded(text: &str) -> Cow<'_, str> {
    if let Some(data) = text.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
        return data.into();
    }
    quick_xml::escape::unescape(text).unwrap_or_else(|_| {
        // A bare `&` is no entity, and must not stop the others from being read.
        let pieces = text
            .split_inclusive(';')
            .flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.rfind('&').unwrap_or(0))));
        pieces
            .map(|piece| quick_xml::escape::unescape(piece).unwrap_or(piece.into()))
            .collect::<String>()
            .into()
    })
}

/// Adds the marks, which answer the schema's main property if that is a label or a number.
pub fn collect<'a>(text: &'a str, schema: &Schema, statements: &mut Vec<Statement<'a>>) {
    let is_markable =
        |&main: &usize| matches!(schema.form_of(main), Form::Label(_) | Form::Number(_));
    let Some(property) = schema.main_property().filter(is_markable) else { return };
    static OPENERS: LazyLock<[Finder<'_>; 2]> =
        LazyLock::new(|| ["[[", "\\boxed{"].map(Finder::new));
    let [bracketed, boxed] = OPENERS.each_ref().map(|opener| {
        opener.find_iter(text.as_bytes()).map(|at| near(&text[at + opener.needle().len()..]))
    });
    let bracketed = bracketed.filter_map(|rest| {
        rest.split_once("]]").filter(|(inside, _)| !inside.contains(['[', ']']))
    });
    let boxed = boxed.filter_map(|rest| {
        let mut depth = 1;
        let closes = |c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth == 0
        };
        let end = rest.find(closes)?;
        Some((rest[..end].trim(), &rest[end + 1..]))
    });
    // `[[4]] out of 5` and `\boxed{1.5} million`.
    let with_scale = |(inside, after): (&'a str, &str)| {
        let opens = |after: &str| {
            WORDS.fractions.opens(after)
                || WORDS.percents.opens(after)
                || WORDS.multipliers.opening(after).is_some()
        };
        let scale =
            after.lines().next().filter(|after| is_number(inside) && opens(after.trim_start()));
        scale.map_or(Cow::from(inside), |scale| format!("{inside}{scale}").into())
    };
    let key = KeyMatch { property, is_final: false };
    statements.extend(
        bracketed
            .chain(boxed)
            .map(with_scale)
            .map(|inside| Statement::new(key, Node::Bare(inside), Setting::Keyed)),
    );
}
