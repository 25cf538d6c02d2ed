//! The mean of a value, with an interval that allows for dependent rows.

use super::{Dependence, ExactSum, Interval, Timeline, dependence::cluster_variance, t_quantile};

/// Whether a value is small enough that sums of its squares stay finite. No real figure comes near.
pub fn is_summable(value: f64) -> bool {
    value.abs() <= 1e100
}

/// The count, sum and sum of squares of some values.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Moments {
    n: u64,
    sum: ExactSum,
    squares: ExactSum,
}

impl Moments {
    /// Adds a value, which must be [summable](is_summable).
    pub fn add(&mut self, value: f64) {
        self.n += 1;
        self.sum.add(value);
        self.squares.add_product(value, value);
    }

    /// Adds a whole number so many times.
    pub fn add_many(&mut self, value: i8, times: u64) {
        self.n += times;
        self.sum.add(f64::from(value) * times as f64);
        self.squares.add(f64::from(value).powi(2) * times as f64);
    }

    /// Adds the values of another.
    pub fn merge(&mut self, other: &Self) {
        self.n += other.n;
        self.sum.merge(&other.sum);
        self.squares.merge(&other.squares);
    }

    /// How many values there are.
    pub fn n(&self) -> u64 {
        self.n
    }

    /// `None` with no values.
    pub fn mean(&self) -> Option<f64> {
        super::ratio(self.sum.value(), self.n as f64)
    }

    /// The sample standard deviation. `None` with fewer than two values.
    pub fn deviation(&self) -> Option<f64> {
        // About the exact mean, equal values have no deviation; about the rounded one they would.
        let mut spread = ExactSum::default();
        spread.add_scaled(&self.squares, self.n as f64);
        self.sum.parts().for_each(|part| spread.add_scaled(&self.sum, -part));
        let n = self.n as f64;
        super::ratio(spread.value().max(0.0), n * (n - 1.0)).map(f64::sqrt)
    }

    /// Σ (value − centre)², with nothing lost to cancellation.
    fn squares_about(&self, centre: f64) -> f64 {
        let (mut total, mut centres) = (self.squares.clone(), ExactSum::default());
        centres.add_product(centre, self.n as f64);
        total.add_scaled(&self.sum, -2.0 * centre);
        total.add_scaled(&centres, centre);
        total.value().max(0.0)
    }
}

impl Extend<f64> for Moments {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.add(value));
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        moments.extend(values);
        moments
    }
}

/// The mean and sample standard deviation of a few values, whatever their order. `None` with
/// fewer than two. [`Moments`] takes several times as long.
///
/// ```
/// assert_eq!(probity_core::stats::mean_and_deviation(&mut [3.0, 1.0, 2.0]), Some((2.0, 1.0)));
/// ```
pub fn mean_and_deviation(values: &mut [f64]) -> Option<(f64, f64)> {
    values.sort_unstable_by(f64::total_cmp);
    let &[least, _, ..] = &*values else { return None };
    // Measured from one of them, equal values have exactly no deviation.
    let (n, gaps) = (values.len() as f64, || values.iter().map(|value| value - least));
    let centre = gaps().sum::<f64>() / n;
    let squares: f64 = gaps().map(|gap| (gap - centre).powi(2)).sum();
    let mut sum = ExactSum::default();
    values.iter().for_each(|&value| sum.add(value));
    Some((sum.value() / n, (squares / (n - 1.0)).sqrt()))
}

/// The values of one date or cluster.
#[derive(Clone, Copy, Debug)]
pub struct SlotSum {
    /// The day or cluster.
    pub slot: i32,
    /// How many values it has.
    pub n: u64,
    /// Their sum.
    pub sum: f64,
}

/// The interval of a mean: mean ± t × √max(V1, V2) / n.
///
/// V1 = Σe² × n/(n − 1) with e = value − mean, and V2 is the variance under `dependence`. For
/// dated rows the degrees of freedom are halved, rounding up. `slots` are distinct and rising.
/// `None` with no degree of freedom.
///
/// ```
/// use probity_core::stats::{Dependence, Moments, mean_interval};
///
/// let mut values = Moments::default();
/// [1.0, 2.0, 3.0].into_iter().for_each(|value| values.add(value));
/// let interval = mean_interval(&values, &[], Dependence::Independent).unwrap();
/// assert_eq!(format!("{:.3} to {:.3}", interval.lo, interval.hi), "-0.484 to 4.484");
/// ```
pub fn mean_interval(
    values: &Moments,
    slots: &[SlotSum],
    dependence: Dependence,
) -> Option<Interval> {
    let (mean, n) = (values.mean()?, values.n as f64);
    let residuals: Vec<f64> = slots.iter().map(|slot| slot.sum - slot.n as f64 * mean).collect();
    let (v2, freedom) = match dependence {
        Dependence::Independent => (0.0, values.n - 1),
        Dependence::Clustered => {
            let squares = residuals.iter().map(|e| e * e).sum();
            (cluster_variance(squares, slots.len())?, slots.len().checked_sub(1)? as u64)
        }
        Dependence::Dated(horizon) => {
            let days: Vec<i32> = slots.iter().map(|slot| slot.slot).collect();
            let timeline = Timeline::new(&days, horizon);
            let freedom = timeline.freedom().div_ceil(2);
            (timeline.variance(&residuals, freedom)?, freedom)
        }
    };
    let v1 = values.squares_about(mean) * n / (n - 1.0);
    let reach = t_quantile(freedom)? * v1.max(v2).sqrt() / n;
    Some(Interval { lo: mean - reach, hi: mean + reach })
}
