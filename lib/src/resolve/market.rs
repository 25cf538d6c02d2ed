//! The closes of every asset, held as sorted arrays and searched.

use std::{borrow::Cow, hint::black_box};

use anyhow::{Context, Result};
use foldhash::HashMap;

use crate::{
    domain::Day,
    text::{fold::caseless, phrase::listed},
};

/// One day's closing price.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Close {
    pub day: Day,
    pub price: f64,
}

/// Some days in a row.
#[derive(Debug)]
struct Stretch {
    /// A bit for each that has a close, the first day's lowest.
    priced: u32,
    /// How many closes come before them.
    before: u32,
}

const STRETCH_DAYS: usize = u32::BITS as usize;

/// One asset's closes.
#[derive(Debug, Default)]
pub struct Series {
    /// Rising.
    closes: Vec<Close>,
    first_day: i32,
    /// It stays in the cache, where a search of the closes would wait for memory again and again.
    /// It is never longer than they are, so it may end before they do.
    calendar: Vec<Stretch>,
}

impl FromIterator<Close> for Series {
    /// The closes must come in rising order of day.
    fn from_iter<I: IntoIterator<Item = Close>>(closes: I) -> Self {
        let closes = Vec::from_iter(closes);
        let (first_day, mut calendar) = (closes.first().map_or(0, |first| first.day.0), Vec::new());
        for (before, close) in (0..).zip(&closes) {
            let offset = (close.day.0 - first_day) as usize;
            if offset / STRETCH_DAYS >= closes.len() {
                break;
            }
            calendar.resize_with(offset / STRETCH_DAYS + 1, || Stretch { priced: 0, before });
            calendar[offset / STRETCH_DAYS].priced |= 1 << (offset % STRETCH_DAYS);
        }
        Self { closes, first_day, calendar }
    }
}

impl Series {
    /// How many closes there are up to and including the day.
    #[inline]
    fn count_to(&self, day: Day) -> usize {
        let Ok(offset) = usize::try_from(day.0 - self.first_day) else { return 0 };
        match self.calendar.get(offset / STRETCH_DAYS) {
            Some(Stretch { priced, before }) => {
                (before + (priced << (STRETCH_DAYS - 1 - offset % STRETCH_DAYS)).count_ones())
                    as usize
            }
            None => self.closes.partition_point(|close| close.day <= day),
        }
    }

    /// The last close on or before the day, and the first after it.
    #[inline]
    pub fn around(&self, day: Day) -> (Option<Close>, Option<Close>) {
        let after = self.count_to(day);
        (after.checked_sub(1).map(|index| self.closes[index]), self.closes.get(after).copied())
    }

    pub fn newest(&self) -> Option<Day> {
        self.closes.last().map(|close| close.day)
    }
}

/// Fetches the closes around some days from memory, all at once.
pub fn prefetch<'a>(wanted: impl Iterator<Item = (&'a Series, Day)>) {
    let mut closes = Vec::with_capacity(256);
    for (series, day) in wanted {
        let after = series.count_to(day);
        closes
            .extend([after.wrapping_sub(1), after].iter().filter_map(|&at| series.closes.get(at)));
    }
    // The waits overlap only in a loop that does nothing else.
    black_box(closes.iter().fold(0, |all, close: &&Close| all ^ close.day.0));
}

/// All prices.
pub struct Market {
    assets: HashMap<String, Series>,
    /// Codes by their digits without leading zeros; `None` where two codes share those.
    padded: HashMap<String, Option<String>>,
    /// The day of the newest close of any asset.
    pub newest: Option<Day>,
}

/// The name under which an asset is found, in any letter case, and also as a table's header,
/// which has `_` for spaces.
pub fn asset_key(name: &str) -> Cow<'_, str> {
    match caseless(name) {
        spaced if spaced.contains(' ') => {
            spaced.split_whitespace().collect::<Vec<_>>().join("_").into()
        }
        key => key,
    }
}

fn unpadded(code: &str) -> Option<&str> {
    (code.starts_with('0') && code.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| code.trim_start_matches('0'))
}

impl Market {
    /// `assets` are keyed by [`asset_key`].
    pub fn new(assets: HashMap<String, Series>) -> Self {
        let mut padded = HashMap::default();
        for (code, digits) in assets.keys().filter_map(|code| Some((code, unpadded(code)?))) {
            padded
                .entry(digits.to_owned())
                .and_modify(|shared| *shared = None)
                .or_insert(Some(code.clone()));
        }
        Self { newest: assets.values().filter_map(Series::newest).max(), assets, padded }
    }

    /// A spreadsheet saves the code `000001` as `1`, on either side.
    pub fn series(&self, asset: &str) -> Option<&Series> {
        let key = asset_key(asset);
        self.assets.get(&*key).or_else(|| {
            self.assets.get(unpadded(&key).or(self.padded.get(&*key).and_then(Option::as_deref))?)
        })
    }

    pub fn benchmark(&self, asset: &str) -> Result<&Series> {
        self.series(asset).with_context(|| {
            format!("the prices lack the benchmark {asset}; they have {}", self.some_assets())
        })
    }

    /// The first few assets, for a message.
    pub fn some_assets(&self) -> String {
        let mut names: Vec<_> = self.assets.keys().collect();
        names.sort_unstable();
        listed(names, 6)
    }
}
