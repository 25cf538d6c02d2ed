//! Calendar days, with no time and no zone.

use std::{borrow::Cow, fmt, ops, str::FromStr, sync::OnceLock};

use jiff::{SignedDuration, civil::Date};

use super::{DateOrder, WrittenDate};
use crate::text::fold::narrowed;

const EPOCH: Date = Date::constant(1970, 1, 1);
const SECONDS_A_DAY: i64 = 86_400;

/// A day, counted from 1970-01-01.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Day(pub i32);

/// A stretch of the calendar to group days by.
#[derive(Clone, Copy, Debug, clap::ValueEnum, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Month,
    Quarter,
    Year,
}

impl Day {
    /// `None` when the calendar has no such day.
    pub fn new(year: u32, month: u32, day: u32) -> Option<Self> {
        let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?);
        Some(Self((date.ok()?.duration_since(EPOCH).as_secs() / SECONDS_A_DAY) as i32))
    }

    /// The day written in a date or timestamp, or as `20240102`.
    ///
    /// A date that reads both day-first and month-first needs `order`.
    pub fn read(text: &str, order: Option<DateOrder>) -> Option<Self> {
        let text = narrowed(text);
        let text = text.trim();
        if text.len() == 8 && text.bytes().all(|b| b.is_ascii_digit()) {
            let digits: u32 = text.parse().ok()?;
            return Self::new(digits / 10_000, digits / 100 % 100, digits % 100);
        }
        let written = WrittenDate::parse(text)?;
        order.and_then(|order| written.day(order)).or_else(|| written.only_day())
    }

    /// The cause and the way out, where a text that [`Self::read`] refuses is a real day all the
    /// same. Such dates come by the fileful, so skipping them would bend every score.
    pub fn doubt(text: &str) -> Option<&'static str> {
        if WrittenDate::parse(narrowed(text).trim()).is_some() {
            return Some("can be read in more than one order; pass --date-order dmy or mdy");
        }
        // From 1973 to 2096 in milliseconds, as pandas saves dates in JSON.
        if text.parse().is_ok_and(|time: u64| (100_000_000_000..4_000_000_000_000).contains(&time))
            && !text.starts_with("20")
        {
            return Some(
                "looks like a Unix time, whose day depends on a zone; save dates as 2024-01-31",
            );
        }
        // From 1954 to 2119. A workbook may count from 1900 or 1904, so the day is not certain.
        let is_serial = text.parse().is_ok_and(|days: f64| (20_000.0..80_000.0).contains(&days));
        is_serial.then_some(
            "looks like a spreadsheet's day number; format the column as dates and save it again",
        )
    }

    /// Today, in UTC.
    pub fn today() -> Self {
        Self(jiff::Timestamp::now().as_second().div_euclid(SECONDS_A_DAY) as i32)
    }

    fn date(self) -> Date {
        EPOCH.saturating_add(SignedDuration::from_secs(i64::from(self.0) * SECONDS_A_DAY))
    }

    /// `2024-01-02`.
    #[inline]
    pub fn iso(self) -> Cow<'static, str> {
        // Millions of records share a few thousand days, so those from 1970 to 2149 are kept.
        const PAGE: usize = 256;
        const WIDTH: usize = "2024-01-02".len();
        static PAGES: [OnceLock<String>; PAGE] = [const { OnceLock::new() }; PAGE];
        let spell = |day: Self| day.date().max(Date::ZERO).to_string();
        let (number, line) = (self.0 as usize / PAGE, self.0 as usize % PAGE);
        let Some(page) = PAGES.get(number) else { return spell(self).into() };
        let days = (0..PAGE).map(|line| spell(Self((number * PAGE + line) as i32)));
        page.get_or_init(|| days.collect())[line * WIDTH..][..WIDTH].into()
    }

    /// `2026-03`, `2026-Q1` or `2026`.
    pub fn period(self, period: Period) -> String {
        let date = self.date();
        match period {
            Period::Month => format!("{:04}-{:02}", date.year(), date.month()),
            Period::Quarter => format!("{:04}-Q{}", date.year(), (date.month() + 2) / 3),
            Period::Year => format!("{:04}", date.year()),
        }
    }
}

impl ops::Add<i32> for Day {
    type Output = Self;

    fn add(self, days: i32) -> Self {
        Self(self.0 + days)
    }
}

impl ops::Sub for Day {
    type Output = i32;

    fn sub(self, earlier: Self) -> i32 {
        self.0 - earlier.0
    }
}

impl FromStr for Day {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::read(text, None).ok_or("write a real day, such as 2024-12-31")
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iso())
    }
}

impl serde::Serialize for Day {
    #[inline]
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.iso())
    }
}
