//! Proper scores of forecasts over ordered classes, and of ranges. Lower is better.

use super::Interval;

/// The ranked probability score (Epstein 1969), divided by classes − 1 so that it is at most 1:
/// the mean squared gap between the cumulative forecast and the cumulative outcome.
///
/// `forecast` has two or more classes and sums to 1. `outcome` is an index into it.
///
/// ```
/// assert_eq!(probity_core::stats::ranked_probability_score(&[0.5, 0.25, 0.25], 0), 0.15625);
/// ```
pub fn ranked_probability_score(forecast: &[f64], outcome: usize) -> f64 {
    let (mut cumulative, mut squares, gaps) = (0.0, 0.0, forecast.len() - 1);
    for (class, probability) in forecast[..gaps].iter().enumerate() {
        cumulative += probability;
        squares += (cumulative - f64::from(u8::from(class >= outcome))).powi(2);
    }
    squares / gaps as f64
}

/// The interval score (Winkler 1972): the width, plus 2/(1 − level) times the distance by which
/// the outcome falls outside. `level` lies between 0 and 1.
///
/// ```
/// use probity_core::stats::{Interval, winkler};
/// assert_eq!(winkler(Interval { lo: 1.0, hi: 3.0 }, 0.5, 4.0), 6.0);
/// ```
pub fn winkler(Interval { lo, hi }: Interval, level: f64, outcome: f64) -> f64 {
    hi - lo + 2.0 / (1.0 - level) * (lo - outcome).max(outcome - hi).max(0.0)
}
