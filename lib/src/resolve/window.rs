//! The window from a verdict's date to its horizon, and whether prices settle it.
//!
//! A window is never settled early on part of its days, so newer prices never change a result.

use serde::Serialize;

use super::market::{Close, Series};
use crate::domain::{Day, ResolveStatus};

/// Which close opens the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Entry {
    /// That of the verdict's own day
    Close,
    /// The first after it, for calls made after the close or at weekends
    Next,
}

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub entry: Entry,
    /// The most days without a close that are bridged.
    pub max_gap: i32,
}

/// Why a window fell short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    BadDate,
    NoPrices,
    /// A Saturday call would repeat Friday's window while knowing Saturday's news.
    MarketClosed,
    /// Written after its window began.
    RecordedLate,
    Immature,
    StalePrice,
    BadPrice,
    NoBenchmark,
}

impl Reason {
    pub fn status(self) -> ResolveStatus {
        match self {
            Self::Immature => ResolveStatus::Pending,
            Self::NoBenchmark => ResolveStatus::Ok,
            _ => ResolveStatus::Skipped,
        }
    }
}

/// The start of a verdict's windows, which is the same for every horizon.
#[derive(Clone, Copy)]
pub struct Opening<'a> {
    date: Day,
    series: &'a Series,
    /// `None` until there is a close to start from.
    pub entry: Option<Close>,
    /// `None` while the next priced day is not known.
    pub start: Option<Day>,
}

/// A settled window.
#[derive(Clone, Copy, Debug)]
pub struct Settled {
    pub start: Day,
    pub change: f64,
}

impl Rules {
    pub fn open<'a>(&self, date: Day, series: Option<&'a Series>) -> Result<Opening<'a>, Reason> {
        let series = series.ok_or(Reason::NoPrices)?;
        let (latest, next) = series.around(date);
        let latest = latest.ok_or(Reason::NoPrices)?;
        let (entry, start) = match self.entry {
            Entry::Next => (next, next.map(|close| close.day)),
            Entry::Close if latest.day == date => (Some(latest), Some(date)),
            Entry::Close if next.is_some() => return Err(Reason::MarketClosed),
            Entry::Close => (None, Some(date)),
        };
        Ok(Opening { date, series, entry, start })
    }

    /// The exit close, where the window is mature, and its return. `newest` is the day of the
    /// newest close of any asset.
    pub fn settle(
        &self,
        opening: &Opening<'_>,
        end: Day,
        newest: Option<Day>,
    ) -> (Option<Close>, Result<Settled, Reason>) {
        let exit = last_close(opening.series, end);
        let (Some(entry), Some(exit)) = (opening.entry, exit) else {
            // A delisted asset must not wait for ever, unseen.
            let moved_on = newest.is_some_and(|newest| newest - end > self.max_gap);
            return (None, Err(if moved_on { Reason::StalePrice } else { Reason::Immature }));
        };
        let change = exit.price / entry.price - 1.0;
        let outcome = if exit.day == entry.day
            || end - exit.day > self.max_gap
            || entry.day - opening.date > self.max_gap
        {
            Err(Reason::StalePrice)
        } else if entry.price <= 0.0 || exit.price < 0.0 || !change.is_finite() {
            Err(Reason::BadPrice)
        } else {
            Ok(Settled { start: entry.day, change })
        };
        (Some(exit), outcome)
    }

    /// The benchmark's return over a window, if it has two sound closes for it.
    pub fn benchmark_change(&self, benchmark: &Series, start: Day, end: Day) -> Option<f64> {
        let sound = |close: Close, day: Day| {
            (day - close.day <= self.max_gap && close.price > 0.0).then_some(close.price)
        };
        Some(
            sound(last_close(benchmark, end)?, end)? / sound(benchmark.around(start).0?, start)?
                - 1.0,
        )
    }
}

/// The last close on or before `end`, once there is one on or after it.
fn last_close(series: &Series, end: Day) -> Option<Close> {
    let (latest, next) = series.around(end);
    latest.filter(|latest| latest.day == end || next.is_some())
}
