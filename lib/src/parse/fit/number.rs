//! Reading a number: the one that opens the value, unless it is a range, a bound, one of several
//! or a piece of arithmetic. Digits are moved, never rounded.

use super::label::{self, Reading, after_emphasis, first_clause, is_undercut_by, strip_decoration};
use crate::{
    parse::{
        json::is_number,
        notes::What,
        schema::{NumberRule, split_hint},
        vocabulary::WORDS,
    },
    text::{
        fold::{is_invisible, narrow},
        lexicon::word_starts,
        missing::is_missing,
        number::{Spelled, is_currency},
    },
};

/// Only the start of a value decides; the rest is annotation.
const REACH: usize = 400;

/// A number as JSON, and what was done to get it.
pub type Read = (String, Vec<What>);

/// `may_drop_minus` is the verdict of `x-negative-when`. With `strict`, at most a unit may follow.
pub fn read(
    text: &str,
    rule: &NumberRule,
    may_drop_minus: bool,
    strict: bool,
) -> Result<Read, What> {
    // Nearly all are short and plain, and nothing below would change them.
    let fraction = text.strip_prefix("0.").filter(|_| !rule.integer && !text.ends_with('0'));
    let is_plain = text.len() < 16
        && fraction.unwrap_or(text).bytes().all(|byte| byte.is_ascii_digit())
        && is_number(text);
    if is_plain && text.parse().is_ok_and(|value| rule.allows(value)) {
        return Ok((text.into(), Vec::new()));
    }
    let visible: String = text[..text.floor_char_boundary(REACH)]
        .chars()
        .filter(|&c| !is_invisible(c))
        .map(narrow)
        .collect();
    // LaTeX writes `1{,}000`, `\$5` and `5\%`.
    let visible = if visible.contains(['{', '\\']) {
        visible
            .replace("{,}", ",")
            .replace("\\$", "$")
            .replace("\\%", "%")
            .replace("\\text{", " ")
            .replace("\\,", " ")
    } else {
        visible
    };
    let (mut json, mut notes) = match Quantity::parse(&visible) {
        Some(quantity) => quantity.read(rule, strict)?,
        None => in_words(&visible, rule)?,
    };
    if notes.is_empty() && !is_number(text) {
        notes.push(What::Number);
    }
    if json.starts_with('-') && !rule.negative_when.is_empty() {
        may_drop_minus.then(|| json.remove(0)).ok_or(What::Range)?;
        notes.push(What::Sign);
    }
    let value = json
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite() && rule.allows(*value))
        .ok_or(What::Range)?;
    if rule.integer && (json.contains('.') || json.contains("e-") || f64::fract(value) != 0.0) {
        return Err(What::Unreadable);
    }
    Ok((json, notes))
}

/// A word of the field's table. In `high (0.8)` the number wins.
fn in_words(text: &str, rule: &NumberRule) -> Result<Read, What> {
    let noted = text.find(['(', ',', '-', '–', '—', ':']).map(|at| text.split_at(at));
    let noted = noted.filter(|(words, _)| {
        words.split_whitespace().count() <= 3 && !WORDS.negations.occurs_in(words)
    });
    let inside = noted.and_then(|(words, rest)| {
        let rest = rest.split(')').next()?;
        Some((
            words,
            Quantity::parse(rest[rest.chars().next()?.len_utf8()..].trim_start())?,
            rest.starts_with('('),
        ))
    });
    let words = rule.words.as_ref();
    let level = |text| words.map(|words| label::read(text, words, true));
    match (inside, level(text), words) {
        (Some((words, quantity, bracketed)), ..)
            if words.contains(char::is_alphabetic)
                && (bracketed
                    && !is_missing(words.trim())
                    && !WORDS.placeholders.occurs_in(words)
                    || matches!(level(words), Some(Reading::Label { .. })))
                && !words.contains(char::is_numeric)
                && quantity.rest_is_scale() =>
        {
            let (json, _) = quantity.read(rule, true)?;
            Ok((json, vec![What::Number, What::Annotated]))
        }
        (_, Some(Reading::Label { index, .. }), Some(words))
            if !text.contains(['<', '>', '≥', '≤']) =>
        {
            Ok((words.values[index].1.clone(), vec![What::Word]))
        }
        _ => Err(What::Unreadable),
    }
}

/// The number that opens a text, with its sign, currency and multiplier.
struct Quantity<'t> {
    negative: bool,
    /// Digits, separators and any exponent.
    digits: String,
    power: i32,
    /// Whether a currency or a multiplier shows that it is an amount.
    is_amount: bool,
    rest: &'t str,
}

impl<'t> Quantity<'t> {
    fn parse(mut text: &'t str) -> Option<Self> {
        let (mut negative, mut is_amount, mut bracketed) = (false, false, false);
        while !text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit()) {
            let first = text.chars().next()?;
            let is_code = |code: &&String| {
                text.get(..code.len()).is_some_and(|start| start.eq_ignore_ascii_case(code))
            };
            let currency = WORDS
                .currencies
                .iter()
                .find(is_code)
                .map(|code| &text[code.len()..])
                .or(text.strip_prefix(is_currency));
            is_amount |= currency.is_some();
            bracketed |= first == '(';
            text = match first {
                '-' | '−' | '–' | '‐' | '‑' | '‒' | '负'
                    if !negative && !text[first.len_utf8()..].starts_with(' ') =>
                {
                    negative = true;
                    &text[first.len_utf8()..]
                }
                '-' | '−' | '–' | '<' | '>' | '≥' | '≤' | '≧' | '≦' | '⩾' | '⩽' | '±' | '√'
                | '≠' | '#' => {
                    return None;
                }
                _ if text.starts_with("~~") => return None,
                // It may be a minus, or a dash after the key.
                '—' if text[first.len_utf8()..].starts_with(|c: char| c.is_ascii_digit()) => {
                    return None;
                }
                _ => currency
                    .or_else(|| WORDS.approximations.strip(text))
                    .or_else(|| strip_decoration(text))?,
            };
        }
        // Accountants bracket a loss, and others an aside.
        if bracketed && is_amount {
            return None;
        }
        let body =
            text.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | ',' | '_'));
        let mut length = text[..text.len() - body.len()].trim_end_matches(['.', ',', '_']).len();
        if let Some(exponent) = text[length..]
            .strip_prefix(['e', 'E'])
            .map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest))
            && exponent.starts_with(|c: char| c.is_ascii_digit())
        {
            length = text.len() - exponent.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        }
        let mut quantity = Self {
            negative,
            digits: text[..length].replace('_', ""),
            power: 0,
            is_amount,
            // In `[[4]]/5` the scale stands outside the marks.
            rest: text[length..]
                .trim_start_matches(|c| matches!(c, ']' | '}') || bracketed && c == ')'),
        };
        quantity.take_multipliers()?;
        Some(quantity)
    }

    fn take_multipliers(&mut self) -> Option<()> {
        while let unit = after_emphasis(self.rest.strip_prefix('-').unwrap_or(self.rest))
            && let Some((power, rest)) = WORDS.multipliers.opening(unit)
            && !rest.starts_with(['克', '米', '瓦', '分'])
        {
            if matches!(&unit[..unit.len() - rest.len()], "m" | "mm" | "b" | "W" | "t" | "T")
                && !self.is_amount
            {
                return None;
            }
            (self.power, self.is_amount, self.rest) = (self.power + power, true, rest);
        }
        Some(())
    }

    /// Whether nothing follows but a percent sign or a denominator.
    fn rest_is_scale(&self) -> bool {
        let rest = self.rest.trim();
        rest.is_empty() || WORDS.percents.strip(rest) == Some("") || WORDS.fractions.opens(rest)
    }

    /// The number times ten to this power, as JSON.
    fn json(&self, power: i32) -> Result<String, What> {
        let sign = if self.negative { "-" } else { "" };
        let digits = self.digits.trim_start_matches('0');
        if power + self.power == 0
            && !digits.is_empty()
            && digits.bytes().all(|byte| byte.is_ascii_digit())
        {
            return Ok(format!("{sign}{digits}"));
        }
        let number =
            Spelled::parse(&self.digits).ok_or(What::Unreadable)?.scaled(self.power + power);
        let mut json = Vec::new();
        number.write(number.lone_mark(), &mut json).ok_or(What::Unreadable)?;
        Ok(format!("{}{}", if json == b"0" { "" } else { sign }, String::from_utf8_lossy(&json)))
    }

    fn value(&self) -> Result<f64, What> {
        self.json(0)?.parse().map_err(|_| What::Unreadable)
    }

    fn read(&self, rule: &NumberRule, strict: bool) -> Result<Read, What> {
        let next = after_emphasis(self.rest);
        let denominator = WORDS
            .fractions
            .strip(next)
            .map(str::trim_start)
            .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let (json, rest, converted) = if let Some(rest) = WORDS.percents.strip(next) {
            let power = match () {
                () if rule.percent || rule.spans(1.0) => -2,
                () if rule.spans(100.0) => 0,
                () => return Err(What::Unreadable),
            };
            (self.json(power)?, rest, true)
        } else if let Some(whole) = denominator {
            let whole = Self::parse(whole).ok_or(What::Unreadable)?;
            (self.share_of(whole.value()?, rule)?, whole.rest, true)
        } else if let Some(whole) = stated_scale(next).filter(|_| rule.maximum.is_some()) {
            (self.share_of(whole, rule)?, "", true)
        } else {
            let value = self.value()?;
            // From 1 to 10 it could as well be a mark out of ten.
            let is_percentage =
                rule.spans(1.0) && !self.is_amount && value > 10.0 && value <= 100.0;
            (self.json(if is_percentage { -2 } else { 0 })?, self.rest, is_percentage)
        };
        let annotated = check_what_follows(rest, strict)?;
        let notes = [(converted || annotated, What::Number), (annotated, What::Annotated)];
        Ok((
            json,
            notes.into_iter().filter_map(|(applies, what)| applies.then_some(what)).collect(),
        ))
    }

    /// `7/10` in the field's own scale.
    fn share_of(&self, whole: f64, rule: &NumberRule) -> Result<String, What> {
        let top = [1.0, 100.0].into_iter().find(|&top| rule.spans(top));
        match (rule.maximum, top) {
            (Some(bound), _) if bound.value == whole => self.json(0),
            // Moving the point keeps 8.1/10 from becoming 0.8099999999999999.
            (_, Some(top)) if whole > 0.0 && whole.log10().fract() == 0.0 => {
                self.json((top.log10() - whole.log10()) as i32)
            }
            (_, Some(top)) if whole > 0.0 => Ok((self.value()? * top / whole).to_string()),
            _ => Err(What::Unreadable),
        }
    }
}

/// A bare number with the scale or unit that its key states: `Confidence (1-10): 1` is a tenth.
pub fn with_hint(value: &str, key: &str, rule: &NumberRule) -> Option<String> {
    let (hint, number) = (split_hint(key).1?.trim(), value.trim_matches(['*', '.']));
    if !is_number(&number.replace(',', "")) {
        return None;
    }
    let before_top = hint.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_scale = ["-", "–", "~", "to", "of", "/", "满分"]
        .iter()
        .any(|mark| before_top.trim_end().ends_with(mark));
    let top =
        hint[before_top.len()..].parse().ok().filter(|_| is_scale).or_else(|| stated_scale(hint));
    let unit = word_starts(hint).find(|unit| WORDS.multipliers.opening(unit).is_some());
    let has_digits = hint.contains(|c: char| c.is_ascii_digit());
    match (top, unit.filter(|_| !has_digits)) {
        (Some(top), _) if rule.maximum.is_some_and(|bound| bound.value != top) => {
            Some(format!("{number}/{top}"))
        }
        (_, Some(unit)) => Some(format!("{number} {unit}")),
        _ => (hint.ends_with('%') && (rule.minimum.is_some() || rule.percent))
            .then(|| format!("{number}%")),
    }
}

/// The top of the scale that the words after a number name: `(on a 1-5 scale)`, `满分5分`.
fn stated_scale(text: &str) -> Option<f64> {
    let near = text[..text.floor_char_boundary(40)].split([')', '）', '。', ';', '\n']).next()?;
    let near = near.split(". ").next().filter(|near| WORDS.scales.occurs_in(near))?;
    near.split(|c: char| !c.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok())
        .reduce(f64::max)
}

/// Fails when the text after a number makes it part of something else. Says whether it has words.
fn check_what_follows(rest: &str, strict: bool) -> Result<bool, What> {
    let next = after_emphasis(rest);
    let clause = first_clause(next);
    let note = &next[clause.len()..];
    // `0.6-0.7`, `0.6, 0.7` and `12:30` go on with a second number, while `0.6 (3 signals)` does not.
    let second = note
        .strip_prefix(['-', '–', '—', ',', ':', '|', ';', '、'])
        .and_then(|rest| Quantity::parse(rest.trim_start()));
    let goes_on = second.is_some_and(|second| {
        !note.starts_with([',', ';']) || !first_clause(second.rest).contains(char::is_alphabetic)
    });
    let doubted = [&WORDS.bounds, &WORDS.conditions, &WORDS.hedges]
        .iter()
        .any(|words| words.occurs_in(clause));
    let bounded_in_a_note =
        WORDS.bounds.strip(note.trim_start_matches(['(', ',', ' '])).is_some_and(|rest| {
            rest.starts_with(')')
                || note.trim_start_matches(['(', ',', ' ']).starts_with(['o', '或'])
        });
    let aside = note.trim_start_matches(['(', ',', ' ']);
    let has_other_unit = note.starts_with('(')
        && WORDS
            .multipliers
            .opening(aside.trim_start_matches("in ").trim_start_matches("单位:"))
            .is_some();
    let has_second_guess =
        WORDS.hedges.strip(aside).is_some_and(|rest| Quantity::parse(rest.trim_start()).is_some());
    // `2\sqrt{3}`, `5!` and `3(x+1)` are expressions.
    let is_expression =
        rest.strip_prefix('\\').is_some_and(|command| command.starts_with(char::is_alphabetic))
            || rest == "!"
            || rest.starts_with('(') && first_clause(&rest[1..]).contains(['+', '^', '*', '=']);
    let is_sentence = strict
        && (clause.split_whitespace().count() > 1
            || clause.chars().filter(|c| !c.is_ascii()).count() > 3);
    if clause.contains(char::is_numeric)
        || goes_on
        || doubted
        || bounded_in_a_note
        || is_undercut_by(note)
        || is_sentence
        || has_other_unit
        || has_second_guess
        || is_expression
    {
        return Err(What::Unreadable);
    }
    Ok(note.contains(char::is_alphanumeric) || clause.split_whitespace().count() > 1)
}
