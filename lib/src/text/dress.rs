//! What folding drops, but two wordings that fold alike must still agree on.

use super::{
    harmless::At,
    tokens::{Gap, Kind, Tokens},
    words::WORDING,
};

/// The digits of a footnote's mark or an exponent. A tag's or a link's are no part of the text.
fn digits(gap: &str) -> impl Iterator<Item = u32> + Clone {
    let marks = if gap.contains(['<', '/', '#', '&']) { "" } else { gap };
    marks.chars().filter(|c| c.is_numeric()).map(|c| super::fold::narrow(c).into())
}

/// How far back an opening quotation mark is sought.
const QUOTE_REACH: usize = 200;

/// How many strokes the mark that opens a gap has.
fn primes(gap: &str) -> Option<u8> {
    match gap.chars().next()? {
        _ if gap.starts_with("''") => Some(2),
        '\'' | '’' | '′' => Some(1),
        '"' | '”' | '″' => Some(2),
        _ => None,
    }
}

fn has_both_cases(tokens: &Tokens<'_>) -> bool {
    tokens.original.contains(char::is_lowercase) && tokens.original.contains(char::is_uppercase)
}

/// Whether two tokens that fold alike, after two that do, mean different things.
pub fn contradicts(quote: At<'_>, source: At<'_>) -> bool {
    if quote.1 == 0 || source.1 == 0 {
        return false;
    }
    let (own, other) = (quote.before(), source.before());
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
    // Feet are not inches. Quotation marks come in pairs, so one that was opened says nothing.
    let prime_differs = || {
        let (own, other) = (primes(own), primes(other));
        let before = |At(tokens, at): At<'_>| {
            let end = tokens.list[at - 1].start as usize;
            let before = &tokens.original
                [tokens.original.ceil_char_boundary(end.saturating_sub(QUOTE_REACH))..end];
            before.contains(['"', '“', '‘']) || before.contains(" '") || before.starts_with('\'')
        };
        source.0.kind(source.1 - 1) == Some(Kind::Number)
            && own.zip(other).is_some_and(|(a, b)| a != b)
            && !before(source)
    };
    own != other && (marks_differ() || answer_differs() || prime_differs())
        || source.0.kind(source.1 - 1) == Some(Kind::Number) && unit_differs()
}
