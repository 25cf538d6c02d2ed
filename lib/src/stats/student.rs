//! The quantiles behind 95% intervals.

use std::sync::OnceLock;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The 97.5% point of the normal distribution.
pub(super) const Z: f64 = 1.959_963_984_540_054;
/// From here the series is right to 1e-12, while inverting the distribution loses digits.
const SERIES_FROM: usize = 400;

/// The 97.5% point of Student's t. `None` with no degree of freedom.
///
/// Many degrees use Fisher's series in 1/ν (Abramowitz and Stegun, 26.7.5).
///
/// ```
/// assert_eq!(format!("{:.3}", probity_core::stats::t_quantile(10).unwrap()), "2.228");
/// ```
pub fn t_quantile(freedom: u64) -> Option<f64> {
    // Inverting takes microseconds, and thousands of groups ask for the same few values.
    static KNOWN: [OnceLock<Option<f64>>; SERIES_FROM] = [const { OnceLock::new() }; SERIES_FROM];
    let nu = freedom as f64;
    if freedom < SERIES_FROM as u64 {
        let invert = || Some(StudentsT::new(0.0, 1.0, nu).ok()?.inverse_cdf(0.975));
        return *KNOWN[freedom as usize].get_or_init(invert);
    }
    let polynomial = |terms: &[f64], x: f64| terms.iter().fold(0.0, |sum, term| sum * x + term);
    let terms = [
        polynomial(&[79.0, 776.0, 1482.0, -1920.0, -945.0], Z * Z) / 92160.0,
        polynomial(&[3.0, 19.0, 17.0, -15.0], Z * Z) / 384.0,
        polynomial(&[5.0, 16.0, 3.0], Z * Z) / 96.0,
        polynomial(&[1.0, 1.0], Z * Z) / 4.0,
        1.0,
    ];
    Some(Z * polynomial(&terms, 1.0 / nu))
}
