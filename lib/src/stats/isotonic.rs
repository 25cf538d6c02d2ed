//! Isotonic regression of hits.

use super::Proportion;

/// Pools neighbours until their rates never fall (Ayer and others, 1955).
///
/// `points` are in rising order of the forecast, with equal forecasts already pooled. The rates
/// of the blocks returned are the rising fit with the least squared error.
///
/// ```
/// use probity_core::stats::{Proportion, isotonic};
///
/// let blocks = isotonic([(1, 4), (3, 4), (1, 4)].map(|(hits, n)| Proportion { hits, n }));
/// assert_eq!(blocks, [Proportion { hits: 1, n: 4 }, Proportion { hits: 4, n: 8 }]);
/// ```
pub fn isotonic(points: impl IntoIterator<Item = Proportion>) -> Vec<Proportion> {
    let cross = |a: &Proportion, b: &Proportion| u128::from(a.hits) * u128::from(b.n);
    let mut blocks: Vec<Proportion> = Vec::new();
    for mut block in points {
        while let Some(last) = blocks.pop_if(|last| cross(last, &block) >= cross(&block, last)) {
            block += last;
        }
        blocks.push(block);
    }
    blocks
}
