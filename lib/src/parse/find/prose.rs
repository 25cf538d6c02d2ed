//! A label in running text: "the verdict is X", "I recommend X", "Therefore, X", or a first or
//! last sentence that is just the label. A mere mention is no answer.

use std::sync::LazyLock;

use memchr::memmem;

use super::{Segment, Setting, Statement, lines::bullet};
use crate::parse::{
    fit::is_just_a_label,
    json::Node,
    schema::{Form, KeyMatch, Labels, Schema, fold_key},
    vocabulary::WORDS,
};

/// A longer sentence is looked at only this far.
const LONGEST_SENTENCE: usize = 600;
/// How far into a clause "is" may stand after a key.
const KEY_REACH: usize = 60;

/// Whether a text may say "the final KEY is X". Most do not, and need not be cut into sentences.
fn may_say_final(text: &str) -> bool {
    // The first letter may be a capital.
    static MARKS: LazyLock<Vec<memmem::Finder<'_>>> = LazyLock::new(|| {
        WORDS.final_marks.iter().map(|mark| memmem::Finder::new(&mark.as_bytes()[1..])).collect()
    });
    if !WORDS.copulas.iter().any(|copula| text.contains(copula.as_str())) {
        return false;
    }
    let mut marks = MARKS.iter().flat_map(|mark| mark.find_iter(text.as_bytes()));
    let is_near =
        |at: usize| &text[text.ceil_char_boundary(at)..text.ceil_char_boundary(at + KEY_REACH)];
    marks.any(|at| WORDS.copulas.iter().any(|copula| is_near(at).contains(copula.as_str())))
}

fn start_of(sentence: &str) -> &str {
    &sentence[..sentence.floor_char_boundary(LONGEST_SENTENCE)]
}

fn ends_in_list_number(text: &str) -> bool {
    let before = text.trim_end_matches(|c: char| c.is_ascii_digit());
    before.len() < text.len()
        && before.trim_end_matches(' ').chars().next_back().is_none_or(|c| c == '\n')
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = text.char_indices().filter_map(move |(at, c)| {
        let end = at + c.len_utf8();
        let closes = match c {
            '\n' | '。' | '！' | '？' => true,
            '.' | '!' | '?' => {
                text[end..].starts_with([' ', '*']) && !ends_in_list_number(&text[..at])
            }
            _ => false,
        };
        closes.then_some(end)
    });
    let all = ends
        .chain([text.len()])
        .map(move |end| text[std::mem::replace(&mut start, end)..end].trim());
    all.filter(|sentence| sentence.contains(char::is_alphanumeric))
}

/// Adds what the prose says about the main property.
///
/// Beside statements with keys, or for a number, only "the final KEY is X" counts.
pub fn collect<'a>(
    segments: &[Segment<'a>],
    schema: &Schema,
    property: usize,
    statements: &mut Vec<Statement<'a>>,
) {
    let labels = match schema.form_of(property) {
        Form::Label(labels) => Some(labels),
        Form::Number(_) => None,
        _ => return,
    };
    let plain = KeyMatch { property, is_final: false };
    // Under a heading, the answer may be a whole sentence.
    let under_headings = statements.iter().filter(|said| {
        said.key.property == property && said.setting == Setting::Below && said.key.is_final
    });
    let inside = |said: &Statement<'_>| {
        Some((
            said.key,
            in_clauses(start_of(said.value.words()?), schema, plain, labels)?.1.to_owned(),
        ))
    };
    let found: Vec<_> = under_headings.filter_map(inside).collect();
    statements.extend(
        found
            .into_iter()
            .map(|(key, value)| Statement::new(key, Node::Bare(value.into()), Setting::Prose)),
    );

    let only_final = labels.is_none()
        || statements
            .iter()
            .any(|said| said.key.property == property && said.setting == Setting::Keyed);
    if only_final && !segments.iter().any(|segment| may_say_final(segment.text)) {
        return;
    }
    let mut all: Vec<&str> = segments.iter().flat_map(|segment| sentences(segment.text)).collect();
    let cut = segments.last().is_some_and(|last| last.cut);
    if cut {
        all.pop();
    }
    all.iter_mut().for_each(|sentence| *sentence = start_of(sentence));
    let is_label = |sentence: &str| {
        !only_final && labels.is_some_and(|labels| is_just_a_label(sentence, labels))
    };
    // Among several sentences that are labels, the first or last is only one of the options.
    let bare = |sentence: &str| fold_key(sentence.trim_matches(|c: char| !c.is_alphanumeric()));
    let is_alone = |own: &str| {
        all.iter().all(|other| {
            !is_label(other)
                || bare(other).starts_with(&bare(own))
                || bare(own).starts_with(&bare(other))
        })
    };
    for (index, &sentence) in
        all.iter().enumerate().filter(|(_, sentence)| !sentence.ends_with(['?', '？']))
    {
        let at_an_end = index == 0 || index + 1 == all.len() && !cut;
        let alone =
            (at_an_end && bullet(sentence).is_none() && is_label(sentence) && is_alone(sentence))
                .then_some((plain, sentence));
        let said = alone
            .or_else(|| in_clauses(sentence, schema, plain, labels))
            .filter(|(key, _)| key.is_final || !only_final);
        statements.extend(
            said.map(|(key, value)| Statement::new(key, Node::Bare(value.into()), Setting::Prose)),
        );
    }
}

/// The first clause that gives the label, up to the end of the sentence.
fn in_clauses<'a>(
    sentence: &'a str,
    schema: &Schema,
    plain: KeyMatch,
    labels: Option<&Labels>,
) -> Option<(KeyMatch, &'a str)> {
    let trimmed = |text: &'a str| text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let breaks =
        sentence.match_indices([',', '，', ';', '；', ':', '：']).map(|(at, mark)| at + mark.len());
    let mut concluding = false;
    for start in [0].into_iter().chain(breaks) {
        let mut clause = trimmed(&sentence[start..]);
        loop {
            let concluded = WORDS.conclusions.strip(clause);
            concluding |= concluded.is_some();
            let Some(rest) = concluded.or_else(|| WORDS.conjunctions.strip(clause)) else { break };
            clause = trimmed(rest);
        }
        let said = WORDS.recommendations.strip(clause).map(|rest| (plain, rest));
        let said = said
            .or_else(|| keyed(clause, schema).filter(|(key, _)| key.property == plain.property));
        if let Some(said) = said.or_else(|| {
            (concluding && labels.is_some_and(|labels| is_just_a_label(clause, labels)))
                .then_some((plain, clause))
        }) {
            let lead = &sentence[..start];
            return (!WORDS.conditions.occurs_in(lead) && !WORDS.hedges.occurs_in(lead))
                .then_some(said);
        }
    }
    None
}

/// "the KEY is X".
fn keyed<'a>(clause: &'a str, schema: &Schema) -> Option<(KeyMatch, &'a str)> {
    let start = &clause[..clause.floor_char_boundary(KEY_REACH)];
    WORDS.copulas.iter().find_map(|copula| {
        let at = start.find(copula.as_str())?;
        let key = start[..at].replace("correct ", "").replace("正确", "");
        Some((schema.root().keys.find(&key)?, &clause[at + copula.len()..]))
    })
}
