//! The Sharpe ratio with its uncertainty (Bailey and López de Prado, 2012 and 2014), and drawdown.

use std::f64::consts::E;

use statrs::{
    consts::EULER_MASCHERONI,
    distribution::{ContinuousCDF, Normal},
};

/// A return that is a quotient of doubles is off by about 1e-16. Below this, variance is rounding.
const ROUNDING: f64 = 1e-13;

/// The Sharpe ratio of one period.
///
/// ```
/// let sharpe = probity_core::stats::Sharpe::of(&[0.01, 0.03, 0.02]).unwrap();
/// assert_eq!(format!("{:.2}", sharpe.ratio), "2.00");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Sharpe {
    /// The mean return over its sample deviation.
    pub ratio: f64,
    /// √((1 − skew × ratio + (kurtosis − 1)/4 × ratio²) / (n − 1)), from uncorrected moments.
    error: f64,
}

impl Sharpe {
    /// `None` where the returns do not vary.
    pub fn of(returns: &[f64]) -> Option<Self> {
        let n = returns.len() as f64;
        let mean = returns.iter().sum::<f64>() / n;
        let [variance, third, fourth] = [2, 3, 4]
            .map(|power| returns.iter().map(|gain| (gain - mean).powi(power)).sum::<f64>() / n);
        let ratio = mean / (variance * n / (n - 1.0)).sqrt();
        let (skew, kurtosis) = (third / variance.powf(1.5), fourth / variance.powi(2));
        let error =
            ((1.0 - skew * ratio + (kurtosis - 1.0) / 4.0 * ratio * ratio) / (n - 1.0)).sqrt();
        (variance.sqrt() > ROUNDING * (1.0 + mean.abs()) && ratio.is_finite())
            .then_some(Self { ratio, error })
    }

    /// The probabilistic Sharpe ratio: Φ((ratio − bar) / error).
    pub fn chance_above(self, bar: f64) -> Option<f64> {
        let z = (self.ratio - bar) / self.error;
        (!z.is_nan()).then(|| Normal::standard().cdf(z))
    }
}

/// The expected largest of this many standard normals: (1 − γ)Φ⁻¹(1 − 1/N) + γΦ⁻¹(1 − 1/(Ne)),
/// and 0 for one.
///
/// ```
/// assert_eq!(format!("{:.2}", probity_core::stats::luckiest_of(100)), "2.53");
/// ```
pub fn luckiest_of(trials: u64) -> f64 {
    let upper = |tail: f64| -Normal::standard().inverse_cdf(tail / trials as f64);
    if trials < 2 {
        0.0
    } else {
        (1.0 - EULER_MASCHERONI) * upper(1.0) + EULER_MASCHERONI * upper(1.0 / E)
    }
}

/// The deepest fall of positive values from an earlier peak, as a fraction of that peak.
///
/// ```
/// assert_eq!(probity_core::stats::max_drawdown([4.0, 3.0, 8.0, 7.0].into_iter()), 0.25);
/// ```
pub fn max_drawdown(values: impl Iterator<Item = f64>) -> f64 {
    let step = |(peak, worst): (f64, f64), value: f64| {
        (peak.max(value), worst.max(1.0 - value / peak.max(value)))
    };
    values.fold((0.0, 0.0), step).1
}
