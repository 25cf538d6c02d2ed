//! Reading a label: the longest one that opens the value, unless it is negated, doubted,
//! conditional, offered with another or part of another phrase.

use crate::{
    parse::{schema::Labels, vocabulary::WORDS},
    text::{
        fold::{is_invisible, narrow},
        lexicon::{is_letter, is_unspaced, word_starts},
        markup,
    },
};

/// Only the start of a value decides; the rest is annotation.
const REACH: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Label {
        index: usize,
        respelled: bool,
        annotated: bool,
    },
    Negated(usize),
    /// A label is there, but the answer does not commit to it.
    Hedged,
    /// Several labels are offered, and how many.
    Offered(usize),
    NoLabel,
}

/// LaTeX commands that only frame their argument.
const FRAMES: [&str; 5] = ["\\boxed", "\\textbf", "\\text", "\\mathbf", "\\mathrm"];

/// The text without one piece of decoration at its start.
pub fn strip_decoration(text: &str) -> Option<&str> {
    if let Some((length, "b" | "i" | "u" | "em" | "strong" | "span" | "code")) = markup::tag(text) {
        return Some(&text[length..]);
    }
    let mut chars = text.chars();
    let first = chars.next().filter(|c| !c.is_alphanumeric())?;
    Some(FRAMES.iter().find_map(|frame| text.strip_prefix(frame)).unwrap_or(chars.as_str())).filter(
        |rest| {
            // A sign or a point belongs to the digits after it.
            !(matches!(narrow(first), '-' | '−' | '.' | '<' | '>' | '≥' | '≤')
                && rest.starts_with(|c: char| c.is_ascii_digit()))
        },
    )
}

/// The text without the spaces and emphasis that open it.
pub fn after_emphasis(text: &str) -> &str {
    text.trim_start_matches(|c: char| {
        matches!(c, ' ' | '\t' | '\u{a0}' | '\u{3000}' | '*' | '_' | '`') || is_invisible(c)
    })
}

fn has_words(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

/// A label found in a text.
struct Hit<'t> {
    index: Option<usize>,
    spelling: &'t str,
    rest: &'t str,
    after_fillers: bool,
}

impl<'t> Hit<'t> {
    fn at(text: &'t str, labels: &Labels) -> Option<Self> {
        let (index, rest) = labels.spellings.opening(text)?;
        let hit =
            Self { index, spelling: &text[..text.len() - rest.len()], rest, after_fillers: false };
        // A letter or an everyday word is a label only when no sentence goes on from it.
        let is_letter = hit.spelling.chars().filter(|&c| !is_invisible(c)).nth(1).is_none()
            && hit.spelling.starts_with(is_letter);
        let common = is_letter || WORDS.everyday_labels.strip(hit.spelling) == Some("");
        let next = after_emphasis(rest);
        let goes_on = next.starts_with(char::is_alphanumeric)
            || rest.starts_with(['\'', '’', '.'])
                && rest.chars().nth(1).is_some_and(char::is_alphanumeric);
        let excused = || {
            [&WORDS.reasons, &WORDS.approvals, &WORDS.alternatives]
                .iter()
                .any(|words| words.opens(next))
                && !next.starts_with("to ")
        };
        (!(common && goes_on) || excused()).then_some(hit)
    }

    /// The label after any decoration and fillers.
    fn opening(mut text: &'t str, labels: &Labels) -> Option<Self> {
        let mut after_fillers = false;
        loop {
            if let Some(hit) = Self::at(text, labels) {
                return Some(Self { after_fillers, ..hit });
            }
            if WORDS.negations.opens(text) {
                return None;
            }
            let filler = WORDS.fillers.strip(text);
            after_fillers |= filler.is_some();
            text = filler.or_else(|| strip_decoration(text))?;
        }
    }
}

/// The text up to the first punctuation, or up to a word that starts a note.
pub fn first_clause(text: &str) -> &str {
    let ends = |&(at, c): &(usize, char)| match narrow(c) {
        '.' => !text[at + c.len_utf8()..].starts_with(|c: char| c.is_ascii_digit()),
        '-' | '–' => text[..at].ends_with(' ') || at == 0,
        c => ",;:()[]{}<|!\n。、—【".contains(c),
    };
    let clause = &text[..text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)];
    let note =
        word_starts(clause).find(|rest| WORDS.reasons.opens(rest) || WORDS.notes.opens(rest));
    &clause[..clause.len() - note.map_or(0, str::len)]
}

/// Whether the note that the text starts is a condition, a doubt or a retraction.
pub fn is_undercut_by(note: &str) -> bool {
    if note.starts_with(['.', '。', '\n']) {
        return false;
    }
    let note = note.trim_start_matches(|c: char| !c.is_alphanumeric());
    let note = WORDS.notes.strip(note).map_or(note, str::trim_start);
    let is_all = |rest: &str| !has_words(first_clause(rest)) && !rest.starts_with(['-', '/']);
    // `(if wrong, sell)` plans for later, while `(if it closes above 50)` is a condition on this.
    let is_condition = (WORDS.conditions.opens(note) || WORDS.trailing_conditions.opens(note))
        && !note.split([')', '）']).next().unwrap_or_default().contains([',', '，', '则']);
    is_condition
        || WORDS.hedges.strip(note).is_some_and(is_all)
        || WORDS.retractions.strip(note).is_some_and(is_all)
}

/// With `strict`, words may follow the label only after punctuation or as a reason.
pub fn read(text: &str, labels: &Labels, strict: bool) -> Reading {
    if let Some(index) = labels
        .values
        .iter()
        .position(|(own, json)| own == text && (!own.is_empty() || json == "\"\""))
    {
        return Reading::Label { index, respelled: false, annotated: false };
    }
    let text = &text[..text.floor_char_boundary(REACH)];
    let Some(hit) = Hit::opening(text, labels) else { return mention(text, labels) };
    let Some(index) = hit.index else { return Reading::Offered(2) };
    let (offered, rest) = others_offered(index, hit.rest, labels);
    if offered > 0 {
        return Reading::Offered(offered + 1);
    }
    if has_parallel(index, rest, labels) {
        return Reading::Offered(2);
    }
    let next = after_emphasis(rest);
    let glued = rest.starts_with(is_unspaced)
        && !WORDS.suffixes.opens(rest)
        && !WORDS.reasons.opens(rest)
        && !WORDS.notes.opens(rest)
        || rest.strip_prefix(['+', '‑', '-', '_']).is_some_and(|after| {
            after.starts_with(is_letter)
                || rest.starts_with('+')
                || hit.spelling.len() == 1 && !has_words(rest)
        })
        || rest.starts_with(['.', ',', '/']) && rest[1..].starts_with(|c: char| c.is_ascii_digit());
    let from_label = &text[text.len() - hit.rest.len() - hit.spelling.len()..];
    let approved = WORDS.approvals.strip(next).or_else(|| WORDS.suffixes.strip(next));
    let clause = first_clause(approved.unwrap_or(next));
    let is_everyday = WORDS.everyday_verbs.strip(hit.spelling) == Some("")
        && clause.starts_with(|c: char| c.is_ascii_lowercase());
    if glued
        || is_everyday && !WORDS.objects.opens(clause)
        || WORDS.compounds.opens(next)
        || WORDS.idioms.opens(from_label)
        || strict && has_words(clause)
    {
        return Reading::NoLabel;
    }
    if WORDS.negations.occurs_in(clause) || rest.starts_with("~~") {
        return Reading::Negated(index);
    }
    let note = &approved.unwrap_or(next)[clause.len()..];
    let names_another = |text| {
        word_starts(text)
            .filter_map(|rest| Hit::at(rest, labels))
            .any(|other| other.index != Some(index))
    };
    let is_reversed =
        word_starts(rest).find_map(|note| WORDS.reversals.strip(note)).is_some_and(names_another);
    let leaves_open = next.starts_with("or ") || WORDS.trailing_conditions.opens(next);
    if is_reversed
        || leaves_open
        || clause.contains(['?', '？'])
        || WORDS.conditions.occurs_in(clause)
        || WORDS.hedges.occurs_in(clause)
        || is_undercut_by(note)
    {
        return Reading::Hedged;
    }
    if WORDS.verbs.occurs_in(clause) {
        return Reading::NoLabel;
    }
    let annotated = hit.after_fillers || has_words(hit.rest);
    Reading::Label {
        index,
        respelled: !annotated || hit.spelling != labels.values[index].0,
        annotated,
    }
}

/// Whether another label follows in the same frame, as in `A) 5 and C) 7` or `BUY for X, HOLD for Y`.
fn has_parallel(first: usize, rest: &str, labels: &Labels) -> bool {
    let frame = |rest: &str| {
        [")", "）", "for "].into_iter().find(|frame| after_emphasis(rest).starts_with(frame))
    };
    let Some(own) = frame(rest) else { return false };
    let sentence =
        rest.split(['\n', '。']).next().unwrap_or_default().split(". ").next().unwrap_or_default();
    let is_judged = |rest: &str| {
        WORDS.verbs.occurs_in(first_clause(after_emphasis(rest).strip_prefix(own).unwrap_or(rest)))
    };
    word_starts(sentence)
        .filter_map(|at| {
            at.strip_prefix([',', ';', '，', '；']).or_else(|| WORDS.alternatives.strip(at))
        })
        .filter_map(|next| Hit::opening(next, labels))
        .any(|other| {
            other.index != Some(first) && frame(other.rest) == Some(own) && !is_judged(other.rest)
        })
}

/// How many other labels are offered beside the first, and the text after its repetitions.
fn others_offered<'t>(first: usize, mut rest: &'t str, labels: &Labels) -> (usize, &'t str) {
    let (mut others, mut after_first) = (Vec::new(), rest);
    while let Some(hit) =
        next_offer(rest, labels).or_else(|| next_offer(after_qualifier(rest)?, labels))
    {
        rest = hit.rest;
        if hit.index != Some(first) && !others.contains(&hit.index) {
            others.push(hit.index);
        } else if others.is_empty() {
            after_first = rest;
        }
    }
    (others.len(), after_first)
}

/// The text after a note in brackets or a share, as in `BUY (short term), SELL` or `BUY 50% / HOLD`.
fn after_qualifier(text: &str) -> Option<&str> {
    let text = after_emphasis(text);
    let share = text.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['%', '％']);
    share.or_else(|| Some(text.strip_prefix(['(', '（'])?.split_once([')', '）'])?.1))
}

/// The label that is offered next: after "or" and its like, or alone after a comma or a bracket.
fn next_offer<'t>(text: &'t str, labels: &Labels) -> Option<Hit<'t>> {
    let is_gap = |c: char| !c.is_alphanumeric() && !"./|\\&+~→。!\n".contains(narrow(c));
    let mut text = after_emphasis(text);
    while let Some(rest) = text
        .strip_prefix(is_gap)
        .filter(|_| !WORDS.alternatives.opens(text) && !WORDS.negations.opens(text))
    {
        text = rest;
    }
    if let Some(rest) = WORDS.alternatives.strip(text) {
        let rest = after_emphasis(rest);
        return Hit::opening(WORDS.hedges.strip(rest).unwrap_or(rest), labels);
    }
    let hit = Hit::opening(WORDS.hedges.strip(text).unwrap_or(text), labels)
        .filter(|_| text.starts_with(char::is_alphanumeric))?;
    let next = after_emphasis(hit.rest);
    (!next.starts_with(char::is_alphanumeric)
        || WORDS.alternatives.opens(next) && !next.starts_with("to "))
    .then_some(hit)
}

/// What a value amounts to that does not open with a label.
fn mention(text: &str, labels: &Labels) -> Reading {
    let clause = first_clause(text.trim_start_matches(['*', ' ', '(', '[', '<']));
    let Some(hit) = word_starts(clause).find_map(|rest| Hit::at(rest, labels)) else {
        return Reading::NoLabel;
    };
    let before = &clause[..clause.len() - hit.rest.len() - hit.spelling.len()];
    match hit.index {
        Some(index) if WORDS.negations.occurs_in(before) => Reading::Negated(index),
        _ if WORDS.hedges.occurs_in(before) || WORDS.conditions.occurs_in(before) => {
            Reading::Hedged
        }
        _ => Reading::NoLabel,
    }
}

/// Whether a sentence is a label and nothing else, but for a reason.
pub fn is_just_a_label(sentence: &str, labels: &Labels) -> bool {
    // "Wait." opens many a second thought.
    let is_plain = |hit: &Hit<'_>| {
        !WORDS.everyday_verbs.opens(hit.spelling)
            || !hit.rest.starts_with(['.', '!'])
            || !hit.spelling.contains(char::is_lowercase)
    };
    Hit::opening(sentence, labels).filter(is_plain).is_some_and(|hit| {
        let rest = hit.index.map_or(hit.rest, |index| others_offered(index, hit.rest, labels).1);
        let rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let rest = WORDS
            .approvals
            .strip(rest)
            .map_or(rest, |rest| rest.trim_start_matches(|c: char| !c.is_alphanumeric()));
        rest.is_empty() || WORDS.reasons.opens(rest)
    })
}
