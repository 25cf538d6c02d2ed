//! Where a quote starts and stops can mislead, although every word of it is in the source.

use std::ops::Range;

use super::layout;
use crate::text::{
    harmless::At,
    phrase::excerpt,
    tokens::{Gap, Kind, Tokens},
    words::WORDING,
};

/// A cut that changes the sense.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub reason: String,
    /// The source's tokens that show it.
    pub passage: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Start,
    End,
}

/// How many tokens of page furniture, a subtitle cue or a chat prefix may follow a negation.
const LAYOUT_TOKENS: usize = 32;

/// A negation that ends a line, with only layout between it and this token.
fn negation_across_layout(source: &Tokens<'_>, start: usize) -> Option<usize> {
    (start.saturating_sub(LAYOUT_TOKENS)..start).find(|&at| {
        let (own, next) = (source.list[at], source.list[at + 1]);
        let (end, text) = (own.end as usize, source.original);
        let resumes_here =
            |place| source.list.partition_point(|token| (token.start as usize) < place) == start;
        next.opens_line
            && text[end..].trim_start_matches(' ').starts_with(['\n', '\r', '\u{c}'])
            && At(source, at).denies()
            && layout::resumptions(text, end, next.start as usize).into_iter().any(resumes_here)
    })
}

fn is_inside(source: &Tokens<'_>, at: usize) -> bool {
    at > 0
        && (source.gap(at) == Gap::Glued
            || At(source, at).continues_number()
            || source.kind(at) == Some(Kind::Word)
                && source.word(at - 1) == "a"
                && WORDING.not_fillers.contains(source.text(at - 1..at + 1)))
}

/// What is wrong with quoting just these tokens, if anything. `cut` says where the quote
/// starts or ends in the middle of one.
pub fn flaw(source: &Tokens<'_>, quoted: Range<usize>, cut: Option<Side>) -> Option<Flaw> {
    let shown = |tokens: Range<usize>| excerpt(&source.original[source.span(tokens)]);
    let start = (0..=quoted.start).rev().find(|&at| !is_inside(source, at)).unwrap_or(0);
    let end = (quoted.end..source.len()).find(|&at| !is_inside(source, at)).unwrap_or(source.len());
    if cut.is_some() || (start..end) != quoted {
        let at_start = start < quoted.start || cut == Some(Side::Start);
        let word = if at_start {
            start..(start + 1..end).find(|&at| !is_inside(source, at)).unwrap_or(end)
        } else {
            (start..end).rfind(|&at| !is_inside(source, at)).unwrap_or(start)..end
        };
        let what =
            if word.clone().any(|at| At(source, at).is_numeral()) { "number" } else { "word" };
        return Some(Flaw {
            reason: format!("quote cuts a {what}: source has {}", shown(word)),
            passage: start..end,
        });
    }
    // An article between them hides nothing: "not a failure".
    let clause = (0..start).rev().take(3).take_while(|&at| source.gap(at + 1) != Gap::Pause);
    let before = clause.into_iter().find(|&at| At(source, at).filler().is_none()).filter(|&at| {
        // 不同 denies nothing as a word, but a quote that starts inside it has lost a negation.
        At(source, at).denies()
            || at + 1 == start
                && WORDING.negations.contains(source.word(at))
                && WORDING.not_negations.contains(source.text(at..at + 2))
    });
    if let Some(at) = before.or_else(|| negation_across_layout(source, start)) {
        let first = at - At(source, at).phrase_in(&WORDING.negations).unwrap_or(0);
        return Some(Flaw {
            reason: format!(
                "quote starts right after a negation: source has {}",
                shown(first..end)
            ),
            passage: first..end,
        });
    }
    let dangles = source.kind(end - 1) == Some(Kind::Word)
        && WORDING.function_words.contains(source.word(end - 1));
    (dangles && source.gap(end) != Gap::Pause && matches!(source.word(end), "not" | "never")).then(
        || Flaw {
            reason: format!(
                "quote stops right before a negation: source has {}",
                shown(end - 1..end + 1)
            ),
            passage: start..end + 1,
        },
    )
}

/// The negation that an ellipsis takes out of a clause that is partly quoted. Whole clauses may
/// be left out, whatever they say.
pub fn omitted_negation(source: &Tokens<'_>, omitted: Range<usize>) -> Option<usize> {
    let rest_of_clause = omitted.clone().take_while(|&at| source.gap(at) != Gap::Pause);
    let start_of_clause = omitted.clone().rev().take_while(|&at| source.gap(at + 1) != Gap::Pause);
    // In "does not, sadly, make" the clause goes on past the aside.
    let is_comma = |at: usize| At(source, at).before().trim() == ",";
    let aside = omitted.clone().rfind(|&at| source.gap(at) == Gap::Pause);
    let before_aside = aside
        .filter(|&at| at > omitted.start && is_comma(at) && is_comma(omitted.end))
        .map(|at| at - 1);
    rest_of_clause.chain(start_of_clause).chain(before_aside).find(|&at| {
        At(source, at).denies()
            || WORDING.denials.contains(source.word(at))
            || At(source, at).phrase_in(&WORDING.denials).is_some()
    })
}
