//! Proportions and their intervals.

use std::ops::AddAssign;

use super::{Interval, student::Z};

/// Hits among rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Proportion {
    /// The rows that hit.
    pub hits: u64,
    /// All rows.
    pub n: u64,
}

impl Proportion {
    /// `n` rows that all hit, or all missed.
    pub fn of(hit: bool, n: u64) -> Self {
        Self { hits: if hit { n } else { 0 }, n }
    }

    /// hits / n. `None` when `n` is 0.
    pub fn rate(self) -> Option<f64> {
        ratio(self.hits as f64, self.n as f64)
    }
}

impl AddAssign for Proportion {
    fn add_assign(&mut self, other: Self) {
        self.hits += other.hits;
        self.n += other.n;
    }
}

/// top / bottom. `None` when that is no finite number.
pub fn ratio(top: f64, bottom: f64) -> Option<f64> {
    Some(top / bottom).filter(|quotient| quotient.is_finite())
}

/// Wilson's score interval for a proportion (Wilson 1927):
/// (hits + z²/2 ± z √(hits × misses / n + z²/4)) / (n + z²).
///
/// Unlike the normal approximation it keeps a useful width at 0 and `n` hits.
/// `None` when `n` is 0.
///
/// ```
/// use probity_core::stats::{Proportion, wilson};
///
/// let interval = wilson(Proportion { hits: 18, n: 30 }).unwrap();
/// assert_eq!(format!("{:.2} to {:.2}", interval.lo, interval.hi), "0.42 to 0.75");
/// ```
pub fn wilson(proportion: Proportion) -> Option<Interval> {
    let (rate, hits, n) = (proportion.rate()?, proportion.hits as f64, proportion.n as f64);
    let centre = hits + Z * Z / 2.0;
    let reach = Z * (hits * (1.0 - rate) + Z * Z / 4.0).sqrt();
    let end = |value: f64| value / (n + Z * Z);
    Some(Interval {
        lo: if proportion.hits == 0 { 0.0 } else { end(centre - reach) },
        hi: if proportion.hits == proportion.n { 1.0 } else { end(centre + reach) },
    })
}
