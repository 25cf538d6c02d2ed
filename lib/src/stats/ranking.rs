//! Ranks with ties, and how far two rankings of the same items agree.

/// Items ranked with the largest first.
///
/// ```
/// use probity_core::stats::Ranking;
/// let rank = |values: &[f64]| Ranking::new(values.chunks(1));
/// let (a, b) = (rank(&[1.0, 2.0, 3.0, 4.0]), rank(&[1.0, 3.0, 2.0, 4.0]));
/// assert_eq!((a.spearman(&b), a.top_overlap(&b, 2)), (Some(0.8), 1));
/// ```
#[derive(Debug)]
pub struct Ranking {
    /// For each item, how many beat it, and how many beat or equal it.
    places: Vec<(usize, usize)>,
    distinct: usize,
}

/// An integer that falls as the value rises, and sorts several times as fast.
fn falling(value: &f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if *value < 0.0 { bits } else { bits ^ (u64::MAX >> 1) }
}

impl Ranking {
    /// Each item has one or more values, none NaN, of which later ones break ties.
    pub fn new<'a>(items: impl Iterator<Item = &'a [f64]>) -> Self {
        let items: Vec<_> = items.collect();
        // The first value is kept beside the index, since it decides most comparisons.
        let mut sorted: Vec<_> = items.iter().map(|item| falling(&item[0])).zip(0..).collect();
        sorted.sort_unstable_by_key(|&(first, _)| first);
        let rest = |&(_, item): &(u64, usize)| items[item][1..].iter().map(falling);
        let has_more = items.first().is_some_and(|item| item.len() > 1);
        if has_more {
            sorted
                .chunk_by_mut(|a, b| a.0 == b.0)
                .for_each(|tie| tie.sort_unstable_by(|a, b| rest(a).cmp(rest(b))));
        }
        let (mut places, mut above, mut distinct) = (vec![(0, 0); sorted.len()], 0, 0);
        for tie in sorted.chunk_by(|a, b| a.0 == b.0 && (!has_more || rest(a).eq(rest(b)))) {
            tie.iter().for_each(|&(_, item)| places[item] = (above, above + tie.len()));
            above += tie.len();
            distinct += 1;
        }
        Self { places, distinct }
    }

    /// How many different values there are.
    pub fn distinct(&self) -> usize {
        self.distinct
    }

    /// Spearman's correlation (1904): Pearson's, of mid-ranks. `None` where either is constant.
    pub fn spearman(&self, other: &Self) -> Option<f64> {
        // Twice a mid-rank's distance from the mean is whole, so the sums are exact.
        let centred = |&(above, through): &(usize, usize)| {
            (above + through) as i128 - self.places.len() as i128
        };
        let product = |a: &Self, b: &Self| {
            a.places.iter().zip(&b.places).map(|(a, b)| centred(a) * centred(b)).sum::<i128>()
                as f64
        };
        super::ratio(product(self, other), (product(self, self) * product(other, other)).sqrt())
    }

    /// How many items are beaten by fewer than `top` others in both rankings.
    pub fn top_overlap(&self, other: &Self, top: usize) -> usize {
        self.places.iter().zip(&other.places).filter(|(a, b)| a.0 < top && b.0 < top).count()
    }
}
