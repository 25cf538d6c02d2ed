//! What a number, a quantity or a date is, however it is spelled: `三十五` is `35`, `1.2万` is
//! `12,000`, `5 km` is `five kilometres`, and `March 5, 2024` is `2024-03-05`.

use super::{
    tokens::{Gap, Kind, Tokens},
    words::WORDING,
};

/// Numbers are held in millionths, exactly.
const ONE: u128 = 1_000_000;
/// No number takes more tokens.
const LONGEST: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Amount {
    /// With its unit, if one of the known ones stands beside it.
    Quantity(u128, &'static str),
    /// The year, if given, the month, and the day, if given.
    Date(Option<u128>, u128, Option<u128>),
}

/// Whether the token is a digit, a number word or a multiplier.
pub fn is_numeral(tokens: &Tokens<'_>, at: usize) -> bool {
    let word = tokens.word(at);
    tokens.kind(at) == Some(Kind::Number)
        || WORDING.numerals.contains_key(word)
        || WORDING.multipliers.contains_key(word)
}

/// The amounts that can be read from a token on, each with the token after it.
pub fn amounts(tokens: &Tokens<'_>, at: usize) -> impl Iterator<Item = (Amount, usize)> {
    let reader = Reader { tokens, at };
    [Reader::date, Reader::quantity].into_iter().filter_map(move |read| {
        let mut reader = reader;
        Some((read(&mut reader)?, reader.at))
    })
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    tokens: &'a Tokens<'a>,
    at: usize,
}

impl Reader<'_> {
    fn word(&self) -> &str {
        self.tokens.word(self.at)
    }

    /// Takes the tokens that spell one of the phrases.
    fn eat(&mut self, phrases: &[&str]) -> bool {
        let rest = self.tokens.text(self.at..self.at + 4);
        let ends = |phrase: &&str| {
            (1..=4)
                .map(|count| self.at + count)
                .find(|&end| rest.starts_with(*phrase) && self.tokens.text(self.at..end) == *phrase)
        };
        phrases.iter().find_map(ends).map(|end| self.at = end).is_some()
    }

    /// Runs `read`, and takes nothing when it fails.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    fn unit(&mut self) -> Option<&'static str> {
        if self.eat(&["percent"]) {
            return Some("%");
        }
        let mut spellings = WORDING.units.iter().flat_map(|(unit, others)| {
            others.iter().chain([unit]).map(move |spelling| (unit, spelling))
        });
        spellings
            .find(|(_, spelling)| self.eat(&[spelling.as_str()]))
            .map(|(unit, _)| unit.as_str())
    }

    fn quantity(&mut self) -> Option<Amount> {
        let before = match self.tokens.kind(self.at)? {
            Kind::Han if self.eat(&["百分之"]) => Some("%"),
            Kind::Symbol if !self.word().is_ascii() || self.word() == "$" => self.unit(),
            _ => None,
        };
        let value = self.number()?;
        Some(Amount::Quantity(value, before.or_else(|| self.unit()).unwrap_or_default()))
    }

    fn digits(&mut self) -> Option<u128> {
        let word = Some(self.word()).filter(|_| self.tokens.kind(self.at) == Some(Kind::Number))?;
        let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
        let value = format!("{whole}{fraction:0<6}")
            .parse()
            .ok()
            .filter(|_| fraction.len() <= 6 && whole.len() <= 18)?;
        self.at += 1;
        Some(value)
    }

    /// Chinese digits in a row, as in a year or after 点.
    fn han_digits(&mut self) -> (u128, u32) {
        let (mut value, mut count) = (0, 0);
        while let Some(&digit) = WORDING
            .numerals
            .get(self.word())
            .filter(|_| self.tokens.kind(self.at) == Some(Kind::Han) && count < 6)
        {
            (value, count, self.at) = (value * 10 + u128::from(digit), count + 1, self.at + 1);
        }
        (value, count)
    }

    fn number(&mut self) -> Option<u128> {
        let start = self.at;
        // Two digits in a row are a rough count (`三四个`), and only three or more spell a number.
        if let Some(value) = self.attempt(|ahead| {
            Some(ahead.han_digits()).filter(|&(_, count)| count > 2).map(|(value, _)| value * ONE)
        }) {
            return Some(value);
        }
        // Parts with the power that closed them, and the digits since.
        let (mut parts, mut open): (Vec<(u128, u32)>, Option<u128>) = (Vec::new(), None);
        let mut after_zero = false;
        while self.at < start + LONGEST
            && (self.at == start || self.tokens.gap(self.at) != Gap::Pause)
        {
            let is_han = self.tokens.kind(self.at) == Some(Kind::Han);
            // The 千 of 千米 is no multiplier.
            if self.word() == "千" && { *self }.unit().is_some() {
                break;
            }
            if let Some(&power) = WORDING.multipliers.get(self.word()) {
                let smaller = parts.iter().rev().take_while(|&&(_, own)| own < power).count();
                let below: u128 =
                    parts.drain(parts.len() - smaller..).map(|(value, _)| value).sum();
                let factor = open
                    .take()
                    .map(|open| open + below)
                    .or((smaller > 0).then_some(below))
                    .or((power == 1).then_some(ONE))?;
                parts.push((factor.checked_mul(10_u128.pow(power))?, power));
                (self.at, after_zero) = (self.at + 1, false);
            } else if let Some(&value) = WORDING.numerals.get(self.word()) {
                let adds_to_tens = !is_han
                    && (1..10).contains(&value)
                    && open.is_some_and(|tens| tens >= 20 * ONE && tens % (10 * ONE) == 0);
                match open {
                    None if is_han && value == 0 && !parts.is_empty() => after_zero = true,
                    None => open = Some(u128::from(value) * ONE),
                    Some(tens) if adds_to_tens => open = Some(tens + u128::from(value) * ONE),
                    Some(_) => return None,
                }
                self.at += 1;
            } else if let Some(fraction) = self.attempt(|ahead| {
                ahead
                    .eat(&["点"])
                    .then(|| ahead.han_digits())
                    .filter(|&(_, count)| count > 0 && ahead.at > start + 2)
            }) {
                open = Some(open.unwrap_or(0) + fraction.0 * ONE / 10_u128.pow(fraction.1));
            } else if open.is_none()
                && let Some(value) = self.digits()
            {
                open = Some(value);
            } else {
                break;
            }
        }
        // `一万五` is 15,000 to some and 10,005 to others.
        let after_han = self.at >= start + 2 && self.tokens.kind(self.at - 2) == Some(Kind::Han);
        let is_shortened = open.is_some()
            && !after_zero
            && after_han
            && parts.last().is_some_and(|&(_, power)| power > 1);
        (self.at > start && !is_shortened)
            .then(|| parts.iter().map(|(value, _)| value).sum::<u128>() + open.unwrap_or(0))
    }

    fn whole(&mut self, most: u128) -> Option<u128> {
        self.attempt(|ahead| {
            ahead
                .number()
                .filter(|value| value % ONE == 0 && (1..=most).contains(&(value / ONE)))
                .map(|value| value / ONE)
        })
    }

    fn year(&mut self) -> Option<u128> {
        self.attempt(|ahead| {
            ahead.eat(&[","]);
            ahead.whole(9999).filter(|&year| year >= 1000)
        })
    }

    fn day(&mut self) -> Option<u128> {
        self.whole(31).inspect(|_| _ = self.eat(&["st", "nd", "rd", "th"]))
    }

    fn month_name(&mut self) -> Option<u128> {
        WORDING.months.get(self.word()).map(|&month| month.into()).inspect(|_| self.at += 1)
    }

    fn date(&mut self) -> Option<Amount> {
        let year_first = |ahead: &mut Self| {
            let year = ahead.year();
            let numeric = year.is_some() && !ahead.eat(&["年"]);
            let month = (!numeric || ahead.eat(&["-", "/"])).then(|| ahead.whole(12))??;
            ahead.eat(if numeric { &["-", "/"] } else { &["月"] }).then_some(())?;
            let day = ahead
                .attempt(|ahead| ahead.whole(31).filter(|_| numeric || ahead.eat(&["日", "号"])));
            (day.is_some() || !numeric).then_some(Amount::Date(year, month, day))
        };
        let named = |ahead: &mut Self| {
            let early = ahead.day().inspect(|_| _ = ahead.eat(&["of"]));
            let month = ahead.month_name()?;
            let (day, year) = (early.or_else(|| ahead.day()), ahead.year());
            (day.is_some() || year.is_some()).then_some(Amount::Date(year, month, day))
        };
        self.attempt(year_first).or_else(|| self.attempt(named))
    }
}
