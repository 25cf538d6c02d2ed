//! How rows depend on each other, and the variance that allows for it.

use std::f64::consts::PI;

/// What the rows of one *slot* share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    /// Nothing: slots are ignored.
    Independent,
    /// An item, such as a question that was answered several times.
    Clustered,
    /// A date. Slots are day numbers, and each row looks this many days ahead.
    Dated(u32),
}

impl Dependence {
    /// How many independent windows or clusters these distinct, rising slots amount to.
    pub fn windows(self, slots: &[i32]) -> Option<u64> {
        match self {
            Self::Independent => None,
            Self::Clustered => Some(slots.len() as u64),
            Self::Dated(horizon) => Some(Timeline::new(slots, horizon).windows()),
        }
    }
}

/// Distinct dates, laid out so that no gap is longer than the horizon.
///
/// Position p is 0 for the first date and grows by the smaller of the horizon h and the days
/// since the previous date. P is the last position and D the number of dates.
///
/// ```
/// let a_year_of_daily_calls: Vec<i32> = (0..365).collect();
/// let timeline = probity_core::stats::Timeline::new(&a_year_of_daily_calls, 30);
/// assert_eq!((timeline.windows(), timeline.freedom()), (12, 10));
/// ```
#[derive(Debug)]
pub struct Timeline {
    windows: u64,
    /// cos(π(p + s/2)/(P + s)) for each date, with s = P/(D − 1).
    cosines: Vec<f64>,
}

impl Timeline {
    /// `days` are distinct and rising, and `horizon` is at least 1.
    pub fn new(days: &[i32], horizon: u32) -> Self {
        let mut positions = vec![0];
        let mut last = 0;
        for pair in days.windows(2) {
            last += u64::from(pair[1].abs_diff(pair[0]).min(horizon));
            positions.push(last);
        }
        let gaps = positions.len() as u64 - 1;
        if gaps == 0 {
            return Self { windows: 1, cosines: vec![0.0] };
        }
        let step = last as f64 / gaps as f64;
        let cosine = |&p: &u64| (PI * (p as f64 + step / 2.0) / (last as f64 + step)).cos();
        Self {
            windows: last * (gaps + 1) / (gaps * u64::from(horizon)),
            cosines: positions.iter().map(cosine).collect(),
        }
    }

    /// W = ⌊PD / ((D − 1)h)⌋: how many windows fit side by side.
    pub fn windows(&self) -> u64 {
        self.windows
    }

    /// ν = min(W − 1, ⌊3√W⌋).
    pub fn freedom(&self) -> u64 {
        self.windows.saturating_sub(1).min((9 * self.windows).isqrt())
    }

    /// The equal-weighted cosine variance of a total (Lazarus, Lewis, Stock and Watson, 2018):
    /// (2/ν) Σ over j = 1..ν of (Σ u cos(πj(p + s/2)/(P + s)))².
    ///
    /// `sums` holds u, the total of each date. `None` when `freedom` is 0.
    pub fn variance(&self, sums: &[f64], freedom: u64) -> Option<f64> {
        // Chebyshev's recurrence gives each cosine from the two before it.
        let (mut before, mut wave) = (vec![1.0; self.cosines.len()], self.cosines.clone());
        let mut power = 0.0;
        for _ in 0..freedom {
            power += dot(sums, &wave).powi(2);
            for ((next, now), first) in before.iter_mut().zip(&wave).zip(&self.cosines) {
                *next = 2.0 * first * now - *next;
            }
            std::mem::swap(&mut before, &mut wave);
        }
        super::ratio(2.0 * power, freedom as f64)
    }
}

/// Σ a × b, in several sums that need not wait for each other.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let add = |sums: [f64; 8], (a, b): (&[f64; 8], &[f64; 8])| {
        std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane])
    };
    let sums = a.iter().zip(b).fold([0.0; 8], add);
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// The variance of a total over G clusters: G/(G − 1) × Σ (a cluster's residuals)².
pub(super) fn cluster_variance(squares: f64, clusters: usize) -> Option<f64> {
    super::ratio(squares * clusters as f64, clusters as f64 - 1.0)
}
