//! The Brier score of probability forecasts, and where it comes from.

use super::{Proportion, isotonic, ratio};

/// Distinct forecasts in rising order, each with the outcomes of the rows that stated it.
#[derive(Clone, Copy, Debug)]
pub struct Forecasts<'a>(pub &'a [(f64, Proportion)]);

impl Forecasts<'_> {
    /// All their outcomes together.
    pub fn outcomes(self) -> Proportion {
        let mut all = Proportion::default();
        self.0.iter().for_each(|&(_, rows)| all += rows);
        all
    }

    fn average(self, total: impl Fn(f64, f64, f64) -> f64) -> Option<f64> {
        let totals =
            self.0.iter().map(|&(p, rows)| total(p, rows.hits as f64, (rows.n - rows.hits) as f64));
        ratio(totals.sum(), self.outcomes().n as f64)
    }

    /// The mean forecast. `None` with no rows.
    pub fn mean(self) -> Option<f64> {
        self.average(|p, hits, misses| p * (hits + misses))
    }

    /// The mean of (forecast − outcome)² (Brier 1950), from 0 to 1. `None` with no rows.
    ///
    /// ```
    /// use probity_core::stats::{Forecasts, Proportion};
    ///
    /// assert_eq!(Forecasts(&[(0.5, Proportion { hits: 3, n: 4 })]).brier(), Some(0.25));
    /// ```
    pub fn brier(self) -> Option<f64> {
        self.average(|p, hits, misses| hits * (1.0 - p).powi(2) + misses * p * p)
    }
}

/// brier = reliability − resolution + uncertainty + within.
#[derive(Clone, Copy, Debug)]
pub struct Murphy {
    /// The weighted mean of (a bin's mean forecast − its hit rate)².
    pub reliability: f64,
    /// The weighted mean of (a bin's hit rate − the overall one)².
    pub resolution: f64,
    /// rate × (1 − rate), the Brier score of always stating the overall hit rate.
    pub uncertainty: f64,
    /// The remainder that binning leaves.
    pub within: f64,
    /// uncertainty × (occupied bins − 1)/(n − 1): the resolution that shuffled outcomes average.
    pub resolution_luck: Option<f64>,
    /// The weighted mean size of (a bin's mean forecast − its hit rate), known as ECE.
    pub gap: f64,
}

/// Murphy's (1973) decomposition of the Brier score over bins. `None` with no rows.
///
/// ```
/// use probity_core::stats::{Forecasts, Proportion, murphy};
///
/// let [low, high] = [(0.25, 1), (0.75, 3)].map(|(p, hits)| [(p, Proportion { hits, n: 4 })]);
/// let parts = murphy(&[Forecasts(&low), Forecasts(&high)]).unwrap();
/// assert_eq!((parts.reliability, parts.resolution, parts.uncertainty), (0.0, 0.0625, 0.25));
/// ```
pub fn murphy(bins: &[Forecasts<'_>]) -> Option<Murphy> {
    let mut all = Proportion::default();
    bins.iter().for_each(|bin| all += bin.outcomes());
    let (usual, n) = (all.rate()?, all.n as f64);
    let figures = |bin: &Forecasts<'_>| {
        Some((bin.outcomes().n as f64 / n, bin.mean()?, bin.outcomes().rate()?, bin.brier()?))
    };
    let occupied: Vec<_> = bins.iter().filter_map(figures).collect();
    let weighted = |value: &dyn Fn(f64, f64, f64) -> f64| -> f64 {
        occupied
            .iter()
            .map(|&(weight, stated, rate, brier)| weight * value(stated, rate, brier))
            .sum()
    };
    let reliability = weighted(&|stated, rate, _| (stated - rate).powi(2));
    let resolution = weighted(&|_, rate, _| (rate - usual).powi(2));
    let uncertainty = usual * (1.0 - usual);
    Some(Murphy {
        reliability,
        resolution,
        uncertainty,
        within: weighted(&|_, _, brier| brier) - reliability + resolution - uncertainty,
        resolution_luck: ratio(uncertainty * (occupied.len() - 1) as f64, n - 1.0),
        gap: weighted(&|stated, rate, _| (stated - rate).abs()),
    })
}

/// brier = miscalibration − discrimination + uncertainty.
#[derive(Clone, Copy, Debug)]
pub struct Corp {
    /// How far the score falls when the forecasts are recalibrated.
    pub miscalibration: f64,
    /// How far the recalibrated score is below that of always stating the overall hit rate.
    pub discrimination: f64,
}

/// The CORP decomposition (Dimitriadis, Gneiting and Jordan, 2021), which recalibrates by
/// [`isotonic`] regression and so needs no bins. `None` with no rows.
///
/// ```
/// use probity_core::stats::{Forecasts, Proportion, corp};
///
/// let parts = corp(Forecasts(&[(1.0, Proportion { hits: 2, n: 4 })])).unwrap();
/// assert_eq!((parts.miscalibration, parts.discrimination), (0.25, 0.0));
/// ```
pub fn corp(forecasts: Forecasts<'_>) -> Option<Corp> {
    let blocks = isotonic(forecasts.0.iter().map(|&(_, rows)| rows));
    let fitted: Vec<_> =
        blocks.into_iter().filter_map(|block| Some((block.rate()?, block))).collect();
    let (best, usual) = (Forecasts(&fitted).brier()?, forecasts.outcomes().rate()?);
    // Neither can be negative, but rounding could make it so.
    Some(Corp {
        miscalibration: (forecasts.brier()? - best).max(0.0),
        discrimination: (usual * (1.0 - usual) - best).max(0.0),
    })
}
