//! Sums that do not depend on the order of their terms.

use smallvec::SmallVec;

/// A sum of doubles with no rounding error, held as parts that do not overlap (Shewchuk 1997).
///
/// Threads may add and merge in any order and still print the same digits. Terms and their
/// sum must be finite.
///
/// ```
/// let mut sum = probity_core::stats::ExactSum::default();
/// [1e16, 1.0, -1e16].into_iter().for_each(|term| sum.add(term));
/// assert_eq!(sum.value(), 1.0);
/// ```
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(from = "Vec<f64>", into = "Vec<f64>")]
pub struct ExactSum {
    /// Smallest first.
    parts: SmallVec<[f64; 3]>,
}

/// A rounded sum and the error of that rounding (Knuth).
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

impl From<Vec<f64>> for ExactSum {
    fn from(terms: Vec<f64>) -> Self {
        let mut sum = Self::default();
        terms.into_iter().for_each(|term| sum.add(term));
        sum
    }
}

/// Terms that depend on the sum alone, which its parts do not: each is the nearest to what is left.
impl From<ExactSum> for Vec<f64> {
    fn from(mut left: ExactSum) -> Self {
        let next = || {
            Some(left.value())
                .filter(|term| term.is_normal() || term.is_subnormal())
                .inspect(|term| left.add(-term))
        };
        std::iter::from_fn(next).collect()
    }
}

impl ExactSum {
    /// Adds a term.
    pub fn add(&mut self, mut term: f64) {
        let parts = self.parts.as_mut_slice();
        let mut kept = 0;
        for i in 0..parts.len() {
            let (sum, error) = two_sum(term, parts[i]);
            parts[kept] = error;
            kept += usize::from(error != 0.0);
            term = sum;
        }
        self.parts.truncate(kept);
        self.parts.push(term);
    }

    /// Adds a × b, unrounded.
    pub fn add_product(&mut self, a: f64, b: f64) {
        let product = a * b;
        self.add(product);
        self.add(a.mul_add(b, -product));
    }

    /// Adds another sum.
    pub fn merge(&mut self, other: &Self) {
        other.parts.iter().for_each(|&part| self.add(part));
    }

    /// Adds another sum times a factor, unrounded.
    pub fn add_scaled(&mut self, other: &Self, factor: f64) {
        other.parts.iter().for_each(|&part| self.add_product(part, factor));
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = f64> {
        self.parts.iter().copied()
    }

    /// The double nearest to the sum.
    pub fn value(&self) -> f64 {
        let mut parts = self.parts.iter().rev().copied();
        let mut total = 0.0;
        while let Some(part) = parts.next() {
            let (sum, error) = two_sum(total, part);
            total = sum;
            if error != 0.0 {
                // At an exact tie the smaller parts decide which way to round.
                let beyond = parts.next().is_some_and(|next| (next < 0.0) == (error < 0.0));
                let away = total + 2.0 * error;
                return if beyond && away - total == 2.0 * error { away } else { total };
            }
        }
        total
    }
}
