//! Dates as people write them: `2024/1/2`, `2 Jan 2024`, `2024年1月2日`, `01/02/24 9:30 PM`.
//!
//! Nothing is guessed: a date keeps every reading that it allows until an order is chosen.

use std::io::Write;

use super::Day;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// As in POSIX `strptime`, two-digit years run from 1969 to 2068.
const CENTURY_PIVOT: u32 = 69;

/// Which of a date's numbers is which, where its spelling does not say.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

impl DateOrder {
    pub const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];
}

/// A date with at least one reading, and the time written after it.
#[derive(Debug)]
pub struct WrittenDate<'a> {
    /// The day under each of [`DateOrder::ALL`].
    readings: [Option<Day>; 3],
    time: Option<Time<'a>>,
}

#[derive(Debug)]
struct Time<'a> {
    clock: [u32; 3],
    /// With its point, or empty.
    fraction: &'a str,
    zone: &'a str,
}

/// One of a date's three parts.
#[derive(Clone, Copy)]
enum Part {
    Number { value: u32, digits: usize },
    Month(u32),
}

impl<'a> WrittenDate<'a> {
    /// `None` unless the whole text is a real date, with or without a time.
    pub fn parse(text: &'a str) -> Option<Self> {
        // By far the commonest spelling.
        if let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = text.as_bytes()
            && [y1, y2, y3, y4, m1, m2, d1, d2].iter().all(u8::is_ascii_digit)
        {
            let number = |digits: &[u8]| {
                digits.iter().fold(0, |number, digit| 10 * number + u32::from(digit - b'0'))
            };
            let day = Day::new(number(&[y1, y2, y3, y4]), number(&[m1, m2]), number(&[d1, d2]))?;
            return Some(Self { readings: [Some(day); 3], time: None });
        }
        let mut rest = Cursor(text);
        if rest.name_among(&WEEKDAYS).is_some() {
            rest.separator();
        }
        let first = rest.part()?;
        let separator = rest.separator();
        let second = rest.part()?;
        let next_separator = rest.separator();
        let third = rest.part()?;
        let readings = readings([first, second, third], [separator, next_separator])?;
        rest.eat(&["日", "号"]);
        let time = if rest.0.is_empty() { None } else { Some(rest.time()?) };
        readings.iter().any(Option::is_some).then_some(Self { readings, time })
    }

    /// The day, if the date can be read in this order or does not depend on one.
    pub fn day(&self, order: DateOrder) -> Option<Day> {
        self.readings[order as usize]
    }

    /// The day, if all readings agree.
    pub fn only_day(&self) -> Option<Day> {
        let mut days = self.readings.into_iter().flatten();
        days.next().filter(|&first| days.all(|day| day == first))
    }

    /// Appends the ISO spelling, or returns `None` when the date does not fit the order.
    pub fn write(&self, order: DateOrder, out: &mut Vec<u8>) -> Option<()> {
        out.extend_from_slice(self.day(order)?.iso().as_bytes());
        let Some(Time { clock: [hour, minute, second], fraction, zone }) = self.time else {
            return Some(());
        };
        let space = if zone.len() > 1 && !zone.starts_with(['+', '-']) { " " } else { "" };
        write!(out, "T{hour:02}:{minute:02}:{second:02}{fraction}{space}{zone}").ok()
    }
}

fn readings(parts: [Part; 3], separators: [&str; 2]) -> Option<[Option<Day>; 3]> {
    use Part::{Month, Number};
    let year = |value, digits| match digits {
        4 => Some(value),
        2 => Some(value + if value < CENTURY_PIVOT { 2000 } else { 1900 }),
        _ => None,
    };
    let numeric = matches!(separators, ["-", "-"] | ["/", "/"] | [".", "."] | [". ", ". "]);
    let chinese = separators.map(str::trim) == ["年", "月"];
    let day = match parts {
        [
            Number { value: y, digits },
            Number { value: m, .. },
            Number { value: d, digits: ..=2 },
        ] if chinese || numeric && digits == 4 => Day::new(year(y, digits)?, m, d),
        [Number { value: y, digits: 4 }, Month(m), Number { value: d, digits: ..=2 }] => {
            Day::new(y, m, d)
        }
        [Number { value: d, digits: ..=2 }, Month(m), Number { value: y, digits }]
        | [Month(m), Number { value: d, digits: ..=2 }, Number { value: y, digits }] => {
            Day::new(year(y, digits)?, m, d)
        }
        [
            Number { value: a, digits: a_digits @ ..=2 },
            Number { value: b, digits: b_digits @ ..=2 },
            Number { value: c, digits },
        ] if numeric => {
            // `1.2.10` is a version and `3-1-10` a score.
            if digits == 2 && separators[0] != "/" && a_digits + b_digits < 4 {
                return None;
            }
            let last = year(c, digits);
            let first = year(a, a_digits).filter(|_| digits <= 2);
            return Some([
                last.and_then(|y| Day::new(y, b, a)),
                last.and_then(|y| Day::new(y, a, b)),
                first.filter(|_| last.is_some()).and_then(|y| Day::new(y, b, c)),
            ]);
        }
        _ => None,
    };
    Some([day; 3])
}

/// The text that is still to be read.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn ascii_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.bytes().take_while(wanted).count());
        self.0 = rest;
        taken
    }

    fn eat(&mut self, options: &[&str]) -> bool {
        let opens = |option: &&&str| {
            self.0.get(..option.len()).is_some_and(|start| start.eq_ignore_ascii_case(option))
        };
        options.iter().find(opens).map(|option| self.0 = &self.0[option.len()..]).is_some()
    }

    fn spaces(&mut self) {
        self.0 = self.0.trim_start();
    }

    fn separator(&mut self) -> &'a str {
        let start = self.0;
        self.0 = start.trim_start_matches(['-', '/', '.', ',', ' ', '\u{a0}', '年', '月']);
        &start[..start.len() - self.0.len()]
    }

    fn number(&mut self) -> Option<(u32, usize)> {
        let digits = self.ascii_while(u8::is_ascii_digit);
        (1..=4).contains(&digits.len()).then(|| {
            (digits.bytes().fold(0, |value, b| value * 10 + u32::from(b - b'0')), digits.len())
        })
    }

    /// Takes a name, or its first three or more letters, and returns its place from 1.
    fn name_among(&mut self, names: &[&str]) -> Option<u32> {
        let mut after = Self(self.0);
        let word =
            Some(after.ascii_while(u8::is_ascii_alphabetic)).filter(|word| word.len() >= 3)?;
        let opens =
            |name: &&str| name.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
        let place = names.iter().position(opens)?;
        *self = after;
        Some(place as u32 + 1)
    }

    fn part(&mut self) -> Option<Part> {
        if let Some(month) = self.name_among(&MONTHS) {
            return Some(Part::Month(month));
        }
        let (value, digits) = self.number()?;
        if self.0.as_bytes().first().is_some_and(u8::is_ascii_lowercase) {
            self.eat(&["st", "nd", "rd", "th"]);
        }
        Some(Part::Number { value, digits })
    }

    fn time(&mut self) -> Option<Time<'a>> {
        self.eat(&["T", ","]);
        self.spaces();
        let mut afternoon = self.half_of_day();
        let (mut hour, _) = self.number()?;
        let minute = self.eat(&[":"]).then(|| self.number())??.0;
        let second = if self.eat(&[":"]) { self.number()?.0 } else { 0 };
        let fraction = self.ascii_while(|b| b.is_ascii_digit() || *b == b'.');
        afternoon = afternoon.or(self.half_of_day());
        if let Some(afternoon) = afternoon.filter(|_| hour <= 12) {
            hour = hour % 12 + if afternoon { 12 } else { 0 };
        }
        let utc = self.eat(&["UTC", "GMT", "Z"]);
        let zone = match self.0 {
            "" if utc => "Z",
            zone => zone,
        };
        let offset = zone.strip_prefix(['+', '-']).is_some_and(|digits| {
            !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit() || b == b':')
        });
        let known = zone.len() <= 6 && (offset || zone.bytes().all(|b| b.is_ascii_uppercase()));
        let real = hour < 24 && minute < 60 && second <= 60;
        (known && real).then_some(Time { clock: [hour, minute, second], fraction, zone })
    }

    /// Whether a mark here says afternoon or morning.
    fn half_of_day(&mut self) -> Option<bool> {
        self.spaces();
        let afternoon = self.eat(&["PM", "下午"]);
        let marked = afternoon || self.eat(&["AM", "上午"]);
        self.spaces();
        marked.then_some(afternoon)
    }
}
