//! Folding numbers, and the signs and punctuation whose meaning depends on a number beside them.

use unicode_normalization::char::decompose_compatible;

use super::{Gap, Kind, LONGEST_TOKEN, Tokens, fold_letter, is_alphabetic};
use crate::text::{
    characters::{from_radical, is_emoji, is_variation_selector, simplified},
    fold::{is_invisible, narrow},
    lexicon::{is_letter, is_unspaced},
    markup,
    number::is_currency,
    words::WORDING,
};

impl Tokens<'_> {
    pub(super) fn take_number(&mut self) {
        self.break_numbers();
        let (start, mark) = (self.at, self.folded.len());
        let (mut end, mut in_group, mut has_point) = (start, 0, false);
        while self.folded.len() - mark < LONGEST_TOKEN {
            let (c, after) = self.visible_at(end);
            let digits_after = || {
                let next = std::iter::successors(Some(self.visible_at(after)), |&(_, at)| {
                    Some(self.visible_at(at))
                });
                next.take(4).take_while(|(c, _)| c.is_ascii_digit()).count()
            };
            match c {
                '0'..='9' => in_group += 1,
                '.' if digits_after() > 0 => has_point = true,
                ',' | ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}'
                    if !has_point
                        && in_group <= 3
                        && digits_after() == 3
                        && (c != ' '
                            || self.folded.len() - mark > 3
                                && self.original[start..end].contains(' ')
                            || has_padded_group(&self.original[end..]))
                        && &self.folded[mark..] != "0" =>
                {
                    in_group = 0
                }
                _ => break,
            }
            self.folded.extend((c == '.' || c.is_ascii_digit()).then_some(c));
            end = after;
        }
        self.push(start..end, Kind::Number);
    }

    /// Whether a number starts here, after any spaces and a currency sign.
    fn number_follows(&self, at: usize, spaces: bool) -> bool {
        let ahead =
            std::iter::successors(Some(self.visible_at(at)), |&(_, at)| Some(self.visible_at(at)));
        let mut ahead = ahead
            .take(8)
            .map(|(c, _)| c)
            .skip_while(|c| spaces && c.is_whitespace())
            .skip_while(|&c| is_currency(c) || c == '.');
        ahead.next().is_some_and(|c| c.is_ascii_digit())
    }

    fn follows_number(&self) -> bool {
        self.before()
            .find(|&c| c != ' ' && c != '\u{a0}')
            .is_some_and(|c| c.is_numeric() || c == '%')
    }

    /// Whether a rating or a blood type, such as `BBB`, ends here.
    fn follows_grade(&self) -> bool {
        let word = || self.before().take_while(|&c| is_letter(c));
        (1..=3).contains(&word().count()) && word().all(|c| "ABCDO".contains(c))
    }

    pub(super) fn take_other(&mut self, c: char, width: usize) {
        let (rest, after) = (&self.original[self.at..], self.at + width);
        let attached = |test: fn(char) -> bool| self.before().next().is_some_and(test);
        let between_digits =
            || attached(|c| c.is_ascii_digit()) && self.number_follows(after, false);
        let starts_line =
            || self.before().find(|c| !matches!(c, ' ' | '>')).is_none_or(|c| c == '\n');
        match c {
            '\n' | '\u{c}' | '\r' | '\u{2028}' | '\u{2029}' => {
                let is_blank_line = c == '\n' && self.opens_line && starts_line();
                self.opens_line = true;
                self.skip(width, if is_blank_line { Gap::Pause } else { Gap::Space });
            }
            _ if is_invisible(c) || is_variation_selector(c) => self.at = after,
            '[' | '【' if let Some(length) = markup::footnote(rest) => {
                self.skip(length, Gap::Space)
            }
            ']' if let Some(length) = markup::link_target(rest) => self.skip(length, Gap::Space),
            '<' if let Some((length, name)) =
                markup::tag(rest).filter(|(_, name)| !WORDING.negations.contains(*name)) =>
            {
                match name {
                    "sup" if !rest.starts_with("</") && attached(|c| c.is_ascii_digit()) => {
                        self.take("^", length, Kind::Symbol)
                    }
                    _ => self.skip(length, Gap::Space),
                }
            }
            '%' | '٪' => self.take("percent", width, Kind::Symbol),
            '&' => self.take("and", width, Kind::Symbol),
            '.' if self.visible_at(after).0.is_ascii_digit()
                && !attached(|c| !c.is_whitespace() && !"(-−<>=$".contains(c)) =>
            {
                self.take_number();
            }
            '-' | '‐' | '‑' | '‒' | '–' | '—' | '−' | '~' | '〜'
                if self.follows_number() && self.number_follows(after, true)
                    || !matches!(c, '~' | '—')
                        && !attached(is_letter)
                        && self.number_follows(after, false) =>
            {
                self.take("-", width, Kind::Symbol);
            }
            '-' | '−' | '–'
                if self.follows_grade()
                    && !self.char_at(after).0.is_alphanumeric()
                    && !rest[width..].starts_with(['-', '\n', '\r']) =>
            {
                self.take("-", width, Kind::Symbol)
            }
            // Unlike a hyphen, this sign is a minus also before a space.
            '−' if self.number_follows(after, true) => self.take("-", width, Kind::Symbol),
            '≦' | '⩽' => self.take("≤", width, Kind::Symbol),
            '≧' | '⩾' => self.take("≥", width, Kind::Symbol),
            '~' | '≈' if self.number_follows(after, c == '≈') && !attached(|c| c == '~') => {
                self.take("≈", width, Kind::Symbol)
            }
            '▲' | '△' | '▼' | '▽' if self.number_follows(after, true) => {
                self.take(c.encode_utf8(&mut [0; 4]), width, Kind::Symbol)
            }
            '!' if rest[width..].starts_with('=') => self.take("≠", width + 1, Kind::Symbol),
            '!' if attached(|c| c == '(') && self.char_at(after).0.is_alphabetic() => {
                self.take("¬", width, Kind::Symbol)
            }
            '/' | '⁄' | ':' if between_digits() => {
                self.take(if c == ':' { ":" } else { "/" }, width, Kind::Symbol)
            }
            '*' | '×' if between_digits() || c == '×' => self.take("×", width, Kind::Symbol),
            '>' if starts_line() && !self.number_follows(after, false) => {
                self.skip(width, Gap::Space)
            }
            '<' | '>' | '=' | '^'
                if self.number_follows(after, true)
                    || self.follows_number()
                    || matches!(c, '<' | '>')
                        && attached(is_letter)
                        && is_letter(self.char_at(after).0)
                    || attached(|c| c == ' ') && rest[width..].starts_with(' ') =>
            {
                self.take(c.encode_utf8(&mut [0; 4]), width, Kind::Symbol);
            }
            '+' if !starts_line() || self.number_follows(after, false) => {
                self.take("+", width, Kind::Symbol)
            }
            _ if is_currency(c) || "≤≥≠±‰°÷↑↓√∞∈∉⊂⊃≪≫¢".contains(c) => {
                self.take(
                    if c == '￥' { '¥' } else { c }.encode_utf8(&mut [0; 4]),
                    width,
                    Kind::Symbol,
                )
            }
            '(' if is_bracketed_amount(&rest[width..], attached(is_currency)) => {
                self.take("(", width, Kind::Symbol)
            }
            ',' | '.' | ';' | ':' | '!' | '?' | '(' | ')' | '|' | '—' | '…' | '。' | '、' | '｡' => {
                self.skip(width, Gap::Pause)
            }
            _ if c.is_ascii() || "™℠®©".contains(c) => self.skip(width, Gap::Space),
            _ if is_emoji(c) && !c.is_alphanumeric() => {
                self.take(c.encode_utf8(&mut [0; 4]), width, Kind::Emoji)
            }
            _ if is_alphabetic(c) => self.take_word(),
            _ if "⁰¹²³⁴⁵⁶⁷⁸⁹⁻".contains(c) => self.take_raised(),
            _ => self.take_composite(c, width),
        }
    }

    /// Raised digits are an exponent after a number, a power after a unit, and else a footnote's mark.
    fn take_raised(&mut self) {
        let rest = &self.original[self.at..];
        let raised: String =
            rest.chars().take(8).take_while(|&c| "⁰¹²³⁴⁵⁶⁷⁸⁹⁻".contains(c)).collect();
        let span = self.at..self.at + raised.len();
        let letters = self.before().take_while(|&c| is_alphabetic(c)).count();
        if self.before().next().is_some_and(|c| c.is_ascii_digit()) {
            self.push_part("^", span.clone(), Kind::Symbol);
        } else if !(1..=3).contains(&letters) {
            return self.skip(raised.len(), Gap::Space);
        }
        raised.chars().for_each(|c| {
            decompose_compatible(c, |part| self.folded.push(if part == '−' { '-' } else { part }))
        });
        self.push(span, Kind::Number);
    }

    /// A character that stands for others: a radical, `½`, `㎡`, `℃`, or kana with a mark.
    fn take_composite(&mut self, c: char, width: usize) {
        let (span, mut parts) = (self.at..self.at + width, Vec::new());
        decompose_compatible(from_radical(c), |part| parts.push(part));
        if c.is_numeric() && !matches!(c, '₀'..='₉') && parts.len() + usize::from(parts[0] != c) > 1
        {
            self.gap = self.gap.max(Gap::Space);
        }
        let before = self.len();
        for part in parts {
            let kind = match part {
                _ if part.is_numeric() && !is_unspaced(part) && part != '〇' => Kind::Number,
                '⁄' | '°' => Kind::Symbol,
                _ if is_alphabetic(part) => Kind::Word,
                _ if part.is_alphanumeric() || is_unspaced(part) && part != '・' => Kind::Han,
                _ => continue,
            };
            if kind == Kind::Number {
                self.at = span.start;
                self.break_numbers();
            }
            fold_letter(if part == '⁄' { '/' } else { simplified(part) }, &mut self.folded);
            self.push(span.clone(), kind);
        }
        if self.len() == before {
            self.skip(width, Gap::Space);
        }
    }
}

/// Whether a bracket closes right after an amount such as `1,250`, which accountants mean as a loss.
fn is_bracketed_amount(inside: &str, after_currency: bool) -> bool {
    let amount = || {
        inside
            .chars()
            .take(24)
            .map(narrow)
            .take_while(|&c| c.is_ascii_digit() || c == ',' || c == '.' || is_currency(c))
    };
    let is_closed = inside.chars().nth(amount().count()).map(narrow) == Some(')');
    let has_magnitude = || {
        let after =
            inside.split_once([')', '）']).map_or("", |(_, after)| after.trim_start_matches(' '));
        WORDING.multipliers.keys().any(|word| after.starts_with(word.as_str()))
    };
    is_closed
        && amount().last().is_some_and(|c| c.is_ascii_digit())
        && (after_currency || amount().any(|c| !c.is_ascii_digit()) || has_magnitude())
}

/// Whether groups of three digits follow, each after a space, and one starts with 0. Only that
/// tells `1 500 000` from the cells of a table.
fn has_padded_group(text: &str) -> bool {
    let is_group = |group: &&[u8; 4]| group[0] == b' ' && group[1..].iter().all(u8::is_ascii_digit);
    text.as_bytes().as_chunks().0.iter().take(4).take_while(is_group).any(|group| group[1] == b'0')
}
