//! What folding drops, but two wordings that fold alike must still agree on.

use super::{
    harmless::At,
    tokens::{Gap, Kind, Tokens},
    words::WORDING,
};

/// The original text between a token and the one before it.
fn gap<'a>(At(tokens, at): At<'a>) -> &'a str {
    let (before, own) = (tokens.list[at - 1], tokens.list[at]);
    tokens.original.get(before.end as usize..own.start as usize).unwrap_or_default()
}

/// The digits of a footnote's mark or an exponent. A tag's or a link's are no part of the text.
fn digits(gap: &str) -> impl Iterator<Item = u32> + Clone {
    let marks = if gap.contains(['<', '/', '#', '&']) { "" } else { gap };
    marks.chars().filter(|c| c.is_numeric()).map(|c| super::fold::narrow(c).into())
}

fn has_both_cases(tokens: &Tokens<'_>) -> bool {
    tokens.original.contains(char::is_lowercase) && tokens.original.contains(char::is_uppercase)
}

/// Whether two tokens that fold alike, after two that do, mean different things.
pub fn contradicts(quote: At<'_>, source: At<'_>) -> bool {
    if quote.1 == 0 || source.1 == 0 {
        return false;
    }
    let (own, other) = (gap(quote), gap(source));
    // `[30] days` may be no footnote, so two marks in one place must be the same.
    let marks_differ = || {
        let (own, other) = (digits(own), digits(other));
        own.clone().next().is_some() && other.clone().next().is_some() && !own.eq(other)
    };
    // "No, revenue grew" is not "No revenue grew".
    let answer_differs = || {
        let pauses = |At(tokens, at): At<'_>| tokens.gap(at) == Gap::Pause;
        pauses(quote) != pauses(source)
            && pauses(At(source.0, source.1 - 1))
            && WORDING.answers.contains(source.0.word(source.1 - 1))
            && source.0.kind(source.1) != Some(Kind::Number)
    };
    let unit_differs = || {
        WORDING.cased_units.contains(source.0.word(source.1))
            && quote.original() != source.original()
            && quote.original().is_ascii()
            && source.original().is_ascii()
            && has_both_cases(quote.0)
    };
    own != other && (marks_differ() || answer_differs())
        || source.0.kind(source.1 - 1) == Some(Kind::Number) && unit_differs()
}
