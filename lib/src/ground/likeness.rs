//! How alike a refused quote and a passage are, and the difference that matters.
//!
//! Tokens are aligned inside a band that follows the best alignment so far, which takes time
//! linear in the quote.

use std::ops::Range;

use crate::text::{
    harmless::{At, same, steps},
    phrase::excerpt,
    tokens::{Gap, Kind, Tokens},
};

/// The band is as wide as the source where that makes no more cells than this.
const MOST_CELLS: usize = 1 << 20;
const NARROWEST_BAND: usize = 48;

pub struct Alignment {
    /// The share of both texts' folded bytes that are alike.
    pub score: f64,
    /// The source's tokens.
    pub passage: Range<usize>,
    /// The runs of tokens that differ, in the quote and in the source.
    differences: Vec<(Range<usize>, Range<usize>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Move {
    Equal,
    Changed,
    OnlyInQuote,
    OnlyInSource,
}

/// Each token's length, and a hash that tells it from the others.
fn fingerprints(tokens: &Tokens<'_>) -> Vec<(u32, u64)> {
    let hash =
        |word: &str| std::hash::BuildHasher::hash_one(&foldhash::fast::FixedState::default(), word);
    (0..tokens.len())
        .map(|at| tokens.word(at))
        .map(|word| (word.len() as u32, hash(word)))
        .collect()
}

/// Aligns the whole quote with the best stretch of the source, which starts near `near`.
pub fn align(quote: &Tokens<'_>, source: &Tokens<'_>, near: usize) -> Option<Alignment> {
    const FAR: u32 = u32::MAX / 2;
    let (left, right) = (fingerprints(quote), fingerprints(source));
    let width = (MOST_CELLS / left.len().max(1)).max(NARROWEST_BAND).min(right.len() + 1);
    let band_around = |centre: usize| centre.saturating_sub(width / 2).min(right.len() + 1 - width);
    let (mut costs, mut next) = (vec![0_u32; width], vec![0_u32; width]);
    let (mut bands, mut moves) = (vec![band_around(near)], Vec::with_capacity(left.len() * width));
    let mut best = near;
    for &(length, hash) in &left {
        let (above, from) = (bands[bands.len() - 1], band_around(best + 1));
        let earlier = |column: usize| costs.get(column.wrapping_sub(above)).copied().unwrap_or(FAR);
        let mut before = FAR;
        for (column, cell) in (from..).zip(&mut next) {
            // A changed token is a little cheaper than an added one, so that both sides are named.
            let mut choice = (earlier(column) + length + 1, Move::OnlyInQuote);
            if let Some(&(other_length, other)) = right.get(column.wrapping_sub(1)) {
                let diagonal = earlier(column - 1);
                let paired = if other == hash {
                    (diagonal, Move::Equal)
                } else {
                    (diagonal + length, Move::Changed)
                };
                choice = if paired.0 <= choice.0 { paired } else { choice };
                let skipped = before + other_length.div_ceil(2);
                choice = if skipped < choice.0 { (skipped, Move::OnlyInSource) } else { choice };
            }
            before = choice.0.min(FAR);
            *cell = before;
            moves.push(choice.1);
        }
        std::mem::swap(&mut costs, &mut next);
        best = (from..)
            .zip(&costs)
            .min_by_key(|&(column, &cost)| (cost, column.abs_diff(best + 1)))?
            .0;
        bands.push(from);
    }
    let (mut row, mut column, mut equal) = (left.len(), best, 0);
    let mut differences: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    while row > 0 {
        let step = *moves[(row - 1) * width..][..width].get(column.checked_sub(bands[row])?)?;
        let to = (
            row - usize::from(step != Move::OnlyInSource),
            column - usize::from(step != Move::OnlyInQuote),
        );
        match differences.last_mut() {
            _ if step == Move::Equal => equal += 2 * left[to.0].0 as usize,
            Some((a, b)) if (a.start, b.start) == (row, column) => (a.start, b.start) = to,
            _ => differences.push((to.0..row, to.1..column)),
        }
        (row, column) = to;
    }
    differences.reverse();
    let alike = |(a, b): &(Range<usize>, Range<usize>)| {
        let (x, y) = (quote.text(a.clone()).as_bytes(), source.text(b.clone()).as_bytes());
        let head = x.iter().zip(y).take_while(|(p, q)| p == q).count();
        let tail =
            x[head..].iter().rev().zip(y[head..].iter().rev()).take_while(|(p, q)| p == q).count();
        // Two numbers are a small difference, however long their spellings.
        let is_slight = is_harmless(quote, a, source, b)
            || !a.is_empty() && !b.is_empty() && is_numeric(quote, a) && is_numeric(source, b);
        if is_slight { x.len() + y.len() } else { 2 * (head + tail) }
    };
    equal += differences.iter().map(alike).map(|bytes| bytes.saturating_sub(1)).sum::<usize>();
    let score = equal as f64 / (quote.folded.len() + source.text(column..best).len()) as f64;
    (column < best).then_some(Alignment { score, passage: column..best, differences })
}

fn is_numeric(tokens: &Tokens<'_>, range: &Range<usize>) -> bool {
    range.clone().all(|at| {
        At(tokens, at).is_numeral()
            || tokens.kind(at) == Some(Kind::Symbol)
            || "分之点".contains(tokens.word(at))
    })
}

fn is_harmless(
    quote: &Tokens<'_>,
    a: &Range<usize>,
    source: &Tokens<'_>,
    b: &Range<usize>,
) -> bool {
    let (mut x, mut y) = (a.start, b.start);
    while x < a.end || y < b.end {
        let (left, right) = (At(quote, x), At(source, y));
        let mut ways = same(left, right).into_iter().chain(steps(left, right));
        let Some(step) = ways.find(|step| x + step.left <= a.end && y + step.right <= b.end) else {
            return false;
        };
        (x, y) = (x + step.left, y + step.right);
    }
    true
}

/// What kind of difference it is, the gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gravity {
    Negation,
    Number,
    Wording,
    Harmless,
}

/// The tokens with the rest of any word or number that they are part of.
fn widened(tokens: &Tokens<'_>, mut range: Range<usize>) -> Range<usize> {
    let is_inside = |at: usize| {
        let after_currency =
            at > 0 && tokens.word(at - 1).starts_with(crate::text::number::is_currency);
        at > 0
            && at < tokens.len()
            && (tokens.gap(at) == Gap::Glued || At(tokens, at).continues_number() || after_currency)
    };
    let limit = range.start.saturating_sub(8)..range.end + 8;
    while range.start > limit.start && is_inside(range.start) {
        range.start -= 1;
    }
    while range.end < limit.end && is_inside(range.end) {
        range.end += 1;
    }
    range
}

impl Alignment {
    /// The gravest difference, in words.
    pub fn reason(&self, quote: &Tokens<'_>, source: &Tokens<'_>) -> String {
        let gravity = |(a, b): &&(Range<usize>, Range<usize>)| {
            let denials = |tokens, range: &Range<usize>| {
                range.clone().filter(|&at| At(tokens, at).denies()).count()
            };
            match () {
                () if is_harmless(quote, a, source, b) => Gravity::Harmless,
                () if denials(quote, a) != denials(source, b) => Gravity::Negation,
                () if is_numeric(quote, a) && is_numeric(source, b) => Gravity::Number,
                () => Gravity::Wording,
            }
        };
        let Some(worst) = self.differences.iter().min_by_key(gravity) else {
            return "the words are in another order or setting".into();
        };
        let (gravity, (mut a, mut b)) = (gravity(&worst), worst.clone());
        if gravity == Gravity::Number
            && a.is_empty() != b.is_empty()
            && a.end < quote.len()
            && b.end < source.len()
            && At(quote, a.end).is_numeral()
        {
            (a.end, b.end) = (a.end + 1, b.end + 1);
        }
        // What one side needs to show a whole word, the other shows too: `can` and `can't`.
        let (wide_a, wide_b) = (widened(quote, a.clone()), widened(source, b.clone()));
        let (before, after) = (
            (a.start - wide_a.start).max(b.start - wide_b.start),
            (wide_a.end - a.end).max(wide_b.end - b.end),
        );
        let shown = |tokens: &Tokens<'_>, range: Range<usize>| {
            let range = range.start.saturating_sub(before)..tokens.len().min(range.end + after);
            (!range.is_empty())
                .then(|| {
                    excerpt(
                        &tokens.original[tokens.span(range)]
                            .split_whitespace()
                            .collect::<Vec<_>>()
                            .join(" "),
                    )
                })
                .filter(|text| !text.is_empty())
        };
        let what = match gravity {
            Gravity::Negation => "negation differs",
            Gravity::Number => "number differs",
            Gravity::Wording => "wording differs",
            Gravity::Harmless => "a short quote must match exactly",
        };
        match (shown(quote, a), shown(source, b)) {
            (Some(said), Some(real)) => format!("{what}: quote has {said}, source has {real}"),
            (Some(said), None) => format!("{what}: quote adds {said}"),
            (None, real) => format!("{what}: quote omits {}", real.unwrap_or_default()),
        }
    }
}
