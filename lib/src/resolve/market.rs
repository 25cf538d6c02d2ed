//! The closes of every asset, held as sorted arrays and searched.

use std::{borrow::Cow, hint::black_box, ops::Range};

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

/// How far from its guess a day is sought first. Weekends and holidays put it off by a few places.
const NEAR: usize = 4;

/// One asset's closes.
#[derive(Debug, Default)]
pub struct Series {
    /// Rising.
    closes: Vec<Close>,
    /// The first day, and the closes for each day from it to the last.
    pace: (i32, f64),
}

impl FromIterator<Close> for Series {
    /// The closes must come in rising order of day.
    fn from_iter<I: IntoIterator<Item = Close>>(closes: I) -> Self {
        let closes = Vec::from_iter(closes);
        let pace = |(first, last): (&Close, &Close)| {
            (first.day.0, closes.len() as f64 / f64::from(last.day - first.day + 1))
        };
        Self { pace: closes.first().zip(closes.last()).map(pace).unwrap_or_default(), closes }
    }
}

impl Series {
    /// Where a day's close should stand. Closes are spread evenly, so this guess saves most of a
    /// binary search's cache misses.
    fn near(&self, day: Day) -> Range<usize> {
        let guess = (f64::from(day.0 - self.pace.0) * self.pace.1) as i32;
        let guess = (guess.max(0) as usize).min(self.closes.len());
        guess.saturating_sub(NEAR)..self.closes.len().min(guess + NEAR)
    }

    /// Starts fetching a day's close from memory, so that the waits for several days overlap.
    #[inline]
    pub fn prefetch(&self, day: Day) {
        let near = &self.closes[self.near(day)];
        // They lie on three cache lines at most.
        if let [first, .., last] = near {
            black_box([first.day, near[near.len() / 2].day, last.day]);
        }
    }

    /// The last close on or before the day, and the first after it.
    #[inline]
    pub fn around(&self, day: Day) -> (Option<Close>, Option<Close>) {
        let near = self.near(day);
        let after = match self.closes[near.clone()].iter().filter(|close| close.day <= day).count()
        {
            inside if 0 < inside && inside < near.len() => near.start + inside,
            _ => self.closes.partition_point(|close| close.day <= day),
        };
        (after.checked_sub(1).map(|index| self.closes[index]), self.closes.get(after).copied())
    }

    pub fn newest(&self) -> Option<Day> {
        self.closes.last().map(|close| close.day)
    }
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
