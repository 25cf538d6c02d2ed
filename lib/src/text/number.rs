//! Numbers as spreadsheets and people spell them: `1,234.5`, `1.234,5`, `62%`, `($3.00)`.
//!
//! Digits are moved, never computed with, so a value keeps every digit that it was given.

use super::fold::narrowed;

/// Spreadsheets keep 15 digits, so a longer run of digits is an id.
const LONGEST_INTEGER: usize = 15;
/// JavaScript and Python also turn to exponents at about this many places.
const POSITIONAL_PLACES: i64 = 21;

/// The character between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DecimalMark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// A number whose decimal mark may not be known yet.
#[derive(Clone, Copy, Debug)]
pub struct Spelled<'a> {
    negative: bool,
    /// Digits and the marks between them.
    body: &'a str,
    /// The power of ten from an exponent or a percent sign.
    scale: i32,
    /// The currency sign beside the number.
    pub currency: Option<char>,
}

impl<'a> Spelled<'a> {
    /// Takes sign, currency, exponent and percent off a trimmed text.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut number = Self { negative: false, body: text, scale: 0, currency: None };
        if !text.bytes().all(|b| b.is_ascii_digit() || b == b'.') {
            number.strip_decoration()?;
        }
        number.body.as_bytes().last()?.is_ascii_digit().then_some(number)
    }

    fn strip_decoration(&mut self) -> Option<()> {
        let mut rest = self.body;
        if let Some(inner) = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            (self.negative, rest) = (true, inner);
        }
        let mut signed = self.negative;
        while let Some(c) = rest.chars().next().filter(|c| !matches!(c, '0'..='9' | '.' | ',')) {
            match c {
                '-' | '−' | '+' if !signed => (signed, self.negative) = (true, c != '+'),
                _ if is_currency(c) && self.currency.is_none() => self.currency = Some(c),
                _ => return None,
            }
            rest = &rest[c.len_utf8()..];
            if self.currency.is_some() {
                rest = rest.trim_start();
            }
        }
        if let Some(last) = rest.chars().next_back().filter(|c| !c.is_ascii_digit()) {
            match last {
                '%' if self.currency.is_none() => self.scale = -2,
                '-' if !signed => self.negative = true,
                _ if is_currency(last) && self.currency.is_none() => self.currency = Some(last),
                _ => return None,
            }
            rest = rest[..rest.len() - last.len_utf8()].trim_end();
        }
        if let Some(at) = rest.bytes().position(|b| matches!(b, b'e' | b'E')) {
            // Beyond a double's range it is more likely a hash, such as `12e4567`.
            let exponent = rest[at + 1..].parse::<i32>().ok().filter(|e| (-300..=300).contains(e));
            (self.scale, rest) = (self.scale + exponent?, &rest[..at]);
        }
        self.body = rest;
        Some(())
    }

    /// The number times a power of ten.
    pub fn scaled(self, power: i32) -> Self {
        Self { scale: self.scale + power, ..self }
    }

    /// The decimal mark of a number that stands alone: a point, wherever that can be.
    pub fn lone_mark(&self) -> DecimalMark {
        if self.fits(DecimalMark::Point) { DecimalMark::Point } else { DecimalMark::Comma }
    }

    /// The whole part, with its group separators, and the fraction.
    fn split(&self, mark: DecimalMark) -> Option<(&'a str, &'a str)> {
        let (decimal, group) = match mark {
            DecimalMark::Point => (b'.', ','),
            DecimalMark::Comma => (b',', '.'),
        };
        let (whole, fraction) = match self.body.bytes().position(|b| b == decimal) {
            Some(at) => (&self.body[..at], &self.body[at + 1..]),
            None => (self.body, ""),
        };
        let padded = whole.len() > 1 && whole.starts_with('0');
        let fits = !padded && is_digits(fraction) && (is_digits(whole) || is_grouped(whole, group));
        fits.then_some((whole, fraction))
    }

    /// Whether the number can be read with this decimal mark.
    pub fn fits(&self, mark: DecimalMark) -> bool {
        self.split(mark).is_some()
    }

    /// The point or comma in the number, on which its value may depend.
    pub fn mark(&self) -> Option<DecimalMark> {
        self.body.bytes().find_map(|b| match b {
            b'.' => Some(DecimalMark::Point),
            b',' => Some(DecimalMark::Comma),
            _ => None,
        })
    }

    /// Appends the number as JSON, or returns `None` when it does not fit the mark.
    pub fn write(&self, mark: DecimalMark, out: &mut Vec<u8>) -> Option<()> {
        let (whole, fraction) = self.split(mark)?;
        let sign_at = out.len();
        out.extend(self.negative.then_some(b'-'));
        let start = out.len();
        let digits = whole.bytes().filter(u8::is_ascii_digit).chain(fraction.bytes());
        out.extend(digits.skip_while(|&digit| digit == b'0'));
        let places = (out.len() - start) as i64 - fraction.len() as i64 + i64::from(self.scale);
        while out.len() > start && out.ends_with(b"0") {
            out.pop();
        }
        let length = (out.len() - start) as i64;
        if length == 0 {
            out.truncate(sign_at);
            out.push(b'0');
        } else if places.abs() > POSITIONAL_PLACES {
            out.push(b'e');
            out.extend_from_slice(itoa::Buffer::new().format(places - length).as_bytes());
        } else if places >= length {
            out.resize(start + places as usize, b'0');
        } else if places > 0 {
            out.insert(start + places as usize, b'.');
        } else {
            let zeros = std::iter::repeat_n(b'0', -places as usize);
            out.splice(start..start, b"0.".iter().copied().chain(zeros));
        }
        Some(())
    }

    /// The nearest double.
    pub fn value(&self, mark: DecimalMark) -> Option<f64> {
        let mut json = Vec::new();
        self.write(mark, &mut json)?;
        str::from_utf8(&json).ok()?.parse().ok().filter(|value: &f64| value.is_finite())
    }
}

/// A text is a number, but its decimal mark could as well be a thousands mark.
#[derive(Clone, Copy, Debug)]
pub struct Ambiguous;

/// A number that stands alone as text, with no column to settle its decimal mark.
///
/// `1.250` and `$1,250` have a point for it, as programs and dollars do.
pub fn read(text: &str, stated: Option<DecimalMark>) -> Result<Option<f64>, Ambiguous> {
    let text = narrowed(text);
    let Some(number) = Spelled::parse(text.trim()) else { return Ok(None) };
    let has_point = text.trim_start_matches(['-', '(', ' ']).starts_with(['$', '£', '¥', '￥'])
        || number.currency.is_none() && !text.contains(',');
    match [DecimalMark::Point, DecimalMark::Comma].map(|mark| number.value(mark)) {
        [Some(a), Some(b)] if a != b && stated.is_none() && !has_point => Err(Ambiguous),
        [point, comma] => {
            Ok(if stated == Some(DecimalMark::Comma) { comma.or(point) } else { point.or(comma) })
        }
    }
}

/// Whether the digits name something instead of counting it: `000001`, or a long id.
pub fn is_code(text: &str) -> bool {
    (text.len() > LONGEST_INTEGER || text.len() > 1 && text.starts_with('0')) && is_digits(text)
}

/// Whether the text is digits with an optional minus and fraction, as JSON has them.
pub fn is_plain_decimal(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let (whole, rest) = digits.split_at(digits.bytes().take_while(u8::is_ascii_digit).count());
    let is_fraction = |rest: &str| {
        rest.strip_prefix('.').is_some_and(|digits| !digits.is_empty() && is_digits(digits))
    };
    (whole.len() == 1 || !whole.is_empty() && !whole.starts_with('0'))
        && (rest.is_empty() || is_fraction(rest))
}

/// Whether the character is a currency sign.
pub fn is_currency(c: char) -> bool {
    matches!(c, '$' | '£' | '¥' | '￥' | '\u{20a0}'..='\u{20c0}')
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|b| b.is_ascii_digit())
}

/// Groups of three under one separator; India's `1,23,456` has groups of two before the last.
fn is_grouped(whole: &str, mark: char) -> bool {
    let separates = |c: &char| *c == mark || " \u{a0}\u{202f}\u{2009}'’".contains(*c);
    let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()).filter(separates) else {
        return false;
    };
    let mut groups = whole.split(separator);
    let sized = |group: &str, least| (least..=3).contains(&group.len()) && is_digits(group);
    groups.next().is_some_and(|first| sized(first, 1))
        && groups.next_back().is_some_and(|last| sized(last, 3))
        && groups.all(|group| sized(group, if separator == ',' { 2 } else { 3 }))
}
