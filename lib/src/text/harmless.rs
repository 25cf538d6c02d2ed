//! Which differences between two wordings change nothing.
//!
//! No likeness score can say: one wrong digit leaves a paragraph 99.9% alike. Nor can a list of
//! dangerous words, since opposites and names are endless. So every difference is refused that
//! is not known to be harmless.

use std::ops::Range;

use foldhash::HashSet;
use smallvec::SmallVec;

use super::{
    amounts::{amounts, is_numeral},
    dress::contradicts,
    tokens::{Gap, Kind, Tokens},
    typos::{is_misreading, is_real, is_typo},
    words::WORDING,
};

/// How many tokens one word can be broken into, by a scanner's digits or by hyphens.
const MOST_PIECES: usize = 9;

/// Tokens of two texts that say the same: how many of each, and how many bytes differ.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub left: usize,
    pub right: usize,
    pub cost: usize,
}

/// A place in a text.
#[derive(Clone, Copy)]
pub struct At<'a>(pub &'a Tokens<'a>, pub usize);

impl<'a> At<'a> {
    fn word(self) -> &'a str {
        self.0.word(self.1)
    }

    fn kind(self) -> Option<Kind> {
        self.0.kind(self.1)
    }

    /// The folded text from `back` tokens before this one to `ahead` tokens from it.
    fn around(self, back: usize, ahead: usize) -> &'a str {
        let Some(start) = self
            .1
            .checked_sub(back)
            .filter(|start| (start + 1..self.1 + ahead).all(|at| self.0.gap(at) != Gap::Pause))
        else {
            return "";
        };
        self.0.text(start..self.1 + ahead)
    }

    pub(super) fn original(self) -> &'a str {
        self.0
            .list
            .get(self.1)
            .map_or("", |token| &self.0.original[token.start as usize..token.end as usize])
    }

    /// Whether it has a capital where no sentence starts and not everything is in capitals.
    fn is_name(self) -> bool {
        let is_shouted = |at: usize| {
            !Self(self.0, at).original().contains(char::is_lowercase)
                && self.0.kind(at) == Some(Kind::Word)
        };
        let mid_sentence = self.1 > 0
            && !self.0.original[..self.0.span(self.1..self.1 + 1).start]
                .trim_end()
                .ends_with(['.', '!', '?']);
        self.original().starts_with(char::is_uppercase)
            && mid_sentence
            && !(is_shouted(self.1) && is_shouted(self.1 - 1))
    }

    /// The original text between the token and the one before it.
    pub fn before(self) -> &'a str {
        let (before, own) = (self.0.list[self.1 - 1], self.0.list[self.1]);
        self.0.original.get(before.end as usize..own.start as usize).unwrap_or_default()
    }

    /// Whether it is a filler that is part of a word here, as 的 is in 目的.
    fn is_meant_filler(self) -> bool {
        let is_part = |&(back, ahead): &(usize, usize)| {
            WORDING.not_fillers.contains(self.around(back, ahead))
        };
        [(1, 1), (0, 2)].iter().any(is_part) && !WORDING.fillers_still.contains(self.around(2, 1))
    }

    /// How many tokens from here may be dropped.
    pub fn filler(self) -> Option<usize> {
        let Self(tokens, at) = self;
        match self.kind()? {
            Kind::Emoji => return (!"❌✗✘🚫⛔❎".contains(self.word())).then_some(1),
            // The break between two numbers comes and goes with the fillers between them.
            Kind::Symbol => return tokens.is_break(at).then_some(1),
            _ => {}
        }
        if WORDING.fillers.contains(self.word()) {
            let is_letter = self.word() == "a"
                && (self.is_name()
                    || tokens.gap(at + 1) == Gap::Pause
                    || tokens.kind(at + 1) == Some(Kind::Han));
            let is_glued = tokens.gap(at) == Gap::Glued || tokens.gap(at + 1) == Gap::Glued;
            let is_acronym = self.word().len() > 1
                && self.is_name()
                && !self.original().contains(char::is_lowercase);
            let meant = self.is_meant_filler() || is_letter || is_glued || is_acronym;
            return (!meant).then_some(1);
        }
        let set_off = || tokens.gap(at) == Gap::Pause && tokens.gap(at + 2) == Gap::Pause;
        (set_off() && WORDING.asides.contains(self.around(0, 2))).then_some(2)
    }

    /// Whether the token is a negation, or ends one.
    pub fn denies(self) -> bool {
        let is_part = |&(back, ahead): &(usize, usize)| {
            WORDING.not_negations.contains(self.around(back, ahead))
        };
        let is_han = self.kind() == Some(Kind::Han);
        let is_numbering = self.word() == "no"
            && self.0.gap(self.1 + 1) == Gap::Pause
            && self.0.kind(self.1 + 1) == Some(Kind::Number);
        self.phrase_in(&WORDING.negations).is_some()
            || WORDING.negations.contains(self.word())
                && !(is_numbering || is_han && [(1, 1), (0, 2)].iter().any(is_part))
    }

    /// How many tokens before this one belong to a phrase of the list that it ends.
    pub fn phrase_in(self, phrases: &HashSet<String>) -> Option<usize> {
        (1..=2).find(|&back| phrases.contains(self.around(back, 1)))
    }

    pub fn is_numeral(self) -> bool {
        is_numeral(self.0, self.1)
    }

    /// Whether the token and the one before it belong to one number: `-5`, `5%`, `5 million`, `三十`.
    pub fn continues_number(self) -> bool {
        let Some(before) = self.1.checked_sub(1).map(|at| Self(self.0, at)) else { return false };
        let joins = |sign: &str| matches!(sign, "/" | ":" | "^");
        let after_sign = self.kind() == Some(Kind::Number)
            || self.kind() == Some(Kind::Symbol) && self.0.kind(self.1 + 1) == Some(Kind::Number);
        // After a number, a dash makes a range, and either end of that is still a true number.
        let is_minus = before.word() == "-"
            && !(before.1 > 0
                && (Self(self.0, before.1 - 1).is_numeral()
                    || matches!(self.0.word(before.1 - 1), "percent" | "年" | "月" | "日")));
        let is_bound =
            matches!(before.word(), "<" | ">" | "≤" | "≥" | "±" | "(" | "▲" | "△" | "▼" | "▽");
        let is_signed = self.is_numeral()
            && (WORDING.minuses.contains(before.word())
                || before.phrase_in(&WORDING.minuses).is_some());
        let is_grade = self.word() == "-"
            && before.kind() == Some(Kind::Word)
            && self.0.kind(self.1 + 1) != Some(Kind::Number)
            && self.0.span(self.1..self.1 + 1).start == self.0.span(before.1..self.1).end;
        let spelled = self.is_numeral() && self.kind() == before.kind() && before.is_numeral();
        self.0.gap(self.1) != Gap::Pause
            && (is_signed
                || is_grade
                || after_sign && (is_minus || is_bound || joins(before.word()))
                || before.is_numeral()
                    && (WORDING.magnitudes.contains(self.word()) && self.around(0, 2) != "千米"
                        || joins(self.word())
                        || spelled))
    }
}

/// Whether a text has nothing but function words.
pub fn is_trivial(tokens: &Tokens<'_>) -> bool {
    let is_acronym = |at| {
        tokens.len() == 1
            && At(tokens, at).original().len() > 1
            && At(tokens, at).original().bytes().all(|byte| byte.is_ascii_uppercase())
    };
    (0..tokens.len()).all(|at| {
        tokens.kind(at) == Some(Kind::Symbol)
            || WORDING.function_words.contains(tokens.word(at)) && !is_acronym(at)
    })
}

/// The tokens from here that fold alike on both sides, also where words are broken differently.
pub fn same(left: At<'_>, right: At<'_>) -> Option<Step> {
    let (mut a, mut b) = (left.1 + 1, right.1 + 1);
    while a <= left.0.len() && b <= right.0.len() {
        let (x, y) = (left.0.text(left.1..a), right.0.text(right.1..b));
        if x == y {
            let regrouped = changes_sense(left.0, left.1..a, b - right.1)
                || changes_sense(right.0, right.1..b, a - left.1)
                || contradicts(left, right);
            return (!regrouped).then_some(Step { left: a - left.1, right: b - right.1, cost: 0 });
        }
        if a - left.1 + b - right.1 > 4 * MOST_PIECES || !(x.starts_with(y) || y.starts_with(x)) {
            break;
        }
        if x.len() < y.len() { a += 1 } else { b += 1 }
    }
    None
}

/// Whether two words here are one other word on the other side: `not able` and `notable`.
fn changes_sense(tokens: &Tokens<'_>, words: Range<usize>, others: usize) -> bool {
    let first = words.start;
    let apart = || tokens.original[tokens.list[first].end as usize..].starts_with(' ');
    words.len() == 2
        && others == 1
        && (WORDING.loaded_starts.contains(tokens.word(first))
            && apart()
            && is_real(tokens.text(words.clone()))
            || WORDING.other_with_a_hyphen.contains(tokens.text(words)))
}

/// The harmless ways past a difference here.
pub fn steps(left: At<'_>, right: At<'_>) -> SmallVec<[Step; 4]> {
    let mut steps = SmallVec::new();
    // An emoji may be dropped, but not exchanged.
    if left.kind() == Some(Kind::Emoji)
        && right.kind() == Some(Kind::Emoji)
        && left.word() != right.word()
        && right.0.kind(right.1 + 1) != Some(Kind::Emoji)
    {
        return steps;
    }
    steps.extend(left.filler().map(|count| Step {
        left: count,
        right: 0,
        cost: left.0.text(left.1..left.1 + count).len(),
    }));
    steps.extend(right.filler().map(|count| Step {
        left: 0,
        right: count,
        cost: right.0.text(right.1..right.1 + count).len(),
    }));
    let (a, b) = (left.word(), right.word());
    let is_slip = match (left.kind(), right.kind()) {
        (None, _) | (_, None) => return steps,
        (Some(Kind::Han), Some(Kind::Han)) => {
            // 五分 and 五份 are different amounts, but 一份 is mostly "a" and 十分 "very".
            let is_unit = "份分".contains(b)
                && right.1 > 0
                && At(right.0, right.1 - 1).is_numeral()
                && !matches!([right.0.word(right.1 - 1), b], ["一", "份"] | ["十", "分"]);
            WORDING.slips.iter().any(|slips| slips.contains(a) && slips.contains(b)) && !is_unit
        }
        (Some(Kind::Word), Some(Kind::Word)) => {
            a.len().abs_diff(b.len()) < 2
                && a.as_bytes()[0] == b.as_bytes()[0]
                && is_typo(a, b, left.is_name() || right.is_name())
        }
        _ => false,
    };
    steps.extend((is_slip && a != b).then_some(Step { left: 1, right: 1, cost: 1 }));
    let pieces = |At(tokens, at): At<'_>| {
        1 + (at + 1..at + MOST_PIECES).take_while(|&next| tokens.gap(next) == Gap::Glued).count()
    };
    if left.kind() != Some(Kind::Han) && right.kind() != Some(Kind::Han) {
        let (x, y) = (pieces(left), pieces(right));
        let misread =
            is_misreading(left.0.text(left.1..left.1 + x), right.0.text(right.1..right.1 + y));
        steps.extend(misread.then_some(Step { left: x, right: y, cost: 1 }));
    }
    let may_open_amount = |at: At<'_>| {
        (at.is_numeral()
            || at.kind() == Some(Kind::Symbol)
            || WORDING.months.contains_key(at.word()))
            && !(at.1 > 0 && at.continues_number() && At(at.0, at.1 - 1).is_numeral())
    };
    // In digits, `3.10` may be another version than `3.1`, and `1,05` is not `1,5`.
    let in_digits = left.kind() == Some(Kind::Number) && right.kind() == Some(Kind::Number);
    let lacks_zero = |x: &str, y: &str| x.starts_with('.') && y.strip_prefix('0') == Some(x);
    let is_respelled = |step: &Step| {
        !in_digits || step.left + step.right > 2 || lacks_zero(a, b) || lacks_zero(b, a)
    };
    if may_open_amount(left) && may_open_amount(right) {
        for (amount, after) in amounts(left.0, left.1) {
            let equal = amounts(right.0, right.1).filter(|(other, _)| *other == amount);
            let equal =
                equal.map(|(_, end)| Step { left: after - left.1, right: end - right.1, cost: 1 });
            steps.extend(equal.filter(is_respelled));
        }
    }
    steps
}
