//! The sign test, and the correction for making several tests.

use std::f64::consts::LN_2;

use statrs::function::factorial::ln_binomial;

/// The exact two-sided p-value of a split under a fair coin. 1 with no observations.
///
/// ```
/// assert!((probity_core::stats::sign_test(0, 5) - 0.0625).abs() < 1e-12);
/// ```
pub fn sign_test(more: u64, fewer: u64) -> f64 {
    let (n, rarer) = (more + fewer, more.min(fewer));
    if more.abs_diff(fewer) <= 1 {
        return 1.0;
    }
    // The tail is summed in units of its largest term, which alone could underflow.
    let (mut term, mut tail) = (1.0, 1.0);
    for k in (1..=rarer).rev() {
        term *= k as f64 / (n - k + 1) as f64;
        tail += term;
    }
    (2.0 * tail * (ln_binomial(n, rarer) - n as f64 * LN_2).exp()).min(1.0)
}

/// Holm's step-down adjustment (1979), in the order given: the i-th smallest of m p-values is
/// multiplied by m − i + 1, and none may fall below a smaller one's.
///
/// ```
/// assert_eq!(probity_core::stats::holm(&[0.04, 0.01, 0.03]), [0.06, 0.03, 0.06]);
/// ```
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut floor) = (vec![0.0; p_values.len()], 0.0_f64);
    for (smaller, &test) in order.iter().enumerate() {
        floor = floor.max(p_values[test] * (order.len() - smaller) as f64).min(1.0);
        adjusted[test] = floor;
    }
    adjusted
}
