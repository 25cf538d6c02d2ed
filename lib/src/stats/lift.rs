//! Lift over the base rate, with an interval that luck does not clear.
//!
//! For a label, x is 1 where it is the verdict and y is 1 where the truth holds it; q and b are
//! their means over the N rows. A row's d is (x − q)(y − b), summed over all labels for the
//! total, and T = Σd = n × lift. Everything follows from counts, in time linear in their number.

use super::{Dependence, Interval, Proportion, Timeline, dependence::cluster_variance, t_quantile};

/// Rows that share a slot, a verdict and a truth. Labels are numbered from 0.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// The day or cluster.
    pub slot: i32,
    /// The label that was said.
    pub verdict: u32,
    /// The distinct labels that would have been right.
    pub truth: &'a [u32],
    /// How many rows.
    pub count: u64,
}

/// How a label, or all labels together, did against the base rate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lift {
    /// The rows with this verdict, and its hits.
    pub said: Proportion,
    /// All rows whose truth holds this label. `None` for the total.
    pub base_hits: Option<u64>,
    /// What always saying the label would score; for the total, weighted by each label's rows.
    pub base_rate: Option<f64>,
    /// The hit rate less the base rate.
    pub lift: Option<f64>,
    /// `None` when the label was never said, or with no degree of freedom.
    pub interval: Option<Interval>,
}

/// The lifts of one group of rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lifts {
    /// One for each label.
    pub labels: Vec<Lift>,
    /// All labels together.
    pub total: Lift,
    /// The number of clusters, or of windows that fit side by side. `None` for independent rows.
    pub windows: Option<u64>,
}

/// Rows where a label was said (x), was right (y), and both.
#[derive(Clone, Copy, Default)]
struct Sums {
    x: f64,
    y: f64,
    xy: f64,
}

impl Sums {
    /// Σ (x − q)(y − b) over `rows` rows.
    fn about(self, q: f64, b: f64, rows: f64) -> f64 {
        self.xy - q * self.y - b * self.x + rows * q * b
    }
}

/// One label's sums, overall and in each slot where it occurs.
#[derive(Clone, Default)]
struct Series {
    all: Sums,
    slots: Vec<(usize, Sums)>,
}

impl Series {
    fn add(&mut self, slot: usize, more: Sums) {
        if self.slots.last().is_none_or(|last| last.0 != slot) {
            self.slots.push((slot, Sums::default()));
        }
        let last = self.slots.len() - 1;
        for sums in [&mut self.all, &mut self.slots[last].1] {
            *sums = Sums { x: sums.x + more.x, y: sums.y + more.y, xy: sums.xy + more.xy };
        }
    }

    /// The sums of every slot, empty ones too.
    fn dense(&self, slots: usize) -> Vec<Sums> {
        let mut dense = vec![Sums::default(); slots];
        self.slots.iter().for_each(|&(slot, sums)| dense[slot] = sums);
        dense
    }
}

/// What an interval is made from.
struct Spread {
    total: f64,
    /// T′, which is T unless rows are dated.
    recursive: f64,
    /// max(V0, V1).
    independent: f64,
    /// V2.
    dependent: Option<f64>,
}

/// The counts of one group.
struct Table<'a> {
    calls: &'a [Call<'a>],
    dependence: Dependence,
    labels: Vec<Series>,
    /// The rows in each slot.
    sizes: Vec<f64>,
    /// The sum of their squares.
    size_squares: f64,
    rows: f64,
    timeline: Option<Timeline>,
}

/// Each label's lift and the total, with intervals. `calls` are in rising order of slot.
///
/// The interval is (min(T, T′) − m)/n to (max(T, T′) + m)/n, clipped to what a lift can be, with
/// m = t(ν) × √max(V0, V1, V2) + ½.
///
/// - V0 is the variance of T when truths are shuffled among the rows.
/// - V1 = Σe², with e = d − lift for the cell's rows and d for the others.
/// - V2 and ν allow for the dependence: see [`Timeline`].
/// - T′ takes each dated row's q from rows up to its date and its b from rows from its date on.
///   Without it "buy what has fallen" looks skilful, since the fall lowers the base rate.
///
/// ```
/// use probity_core::stats::{Call, Dependence, lifts};
///
/// let calls = [(0, &[0], 9), (0, &[1], 6), (1, &[1], 9), (1, &[0], 6)]
///     .map(|(verdict, truth, count)| Call { slot: 0, verdict, truth, count });
/// let total = lifts(&calls, 2, Dependence::Independent).total;
/// assert_eq!(total.lift, Some(0.1));
/// assert!(total.interval.unwrap().lo < 0.0, "18 of 30 may be luck");
/// ```
pub fn lifts(calls: &[Call<'_>], labels: usize, dependence: Dependence) -> Lifts {
    let table = Table::new(calls, labels, dependence);
    let mut said = Proportion::default();
    let (mut chance, mut recursive) = (0.0, 0.0);
    let of_label = |series: &Series| {
        let Sums { x, y, xy } = series.all;
        let own = Proportion { hits: xy as u64, n: x as u64 };
        let spread = (own.n > 0).then(|| table.spread_of_label(series));
        said += own;
        chance += x * y;
        recursive += spread.as_ref().map_or(0.0, |spread| spread.recursive);
        Lift { base_hits: Some(y as u64), ..table.lift(own, y / table.rows, spread) }
    };
    let labels = table.labels.iter().map(of_label).collect();
    let spread = (said.n > 0).then(|| table.spread_of_total(said, chance, recursive));
    let total = table.lift(said, chance / (table.rows * table.rows), spread);
    Lifts { labels, total, windows: table.windows().filter(|_| said.n > 0) }
}

impl<'a> Table<'a> {
    fn new(calls: &'a [Call<'a>], labels: usize, dependence: Dependence) -> Self {
        let mut series = vec![Series::default(); labels];
        let (mut days, mut sizes) = (Vec::new(), Vec::new());
        for (slot, calls) in calls.chunk_by(|a, b| a.slot == b.slot).enumerate() {
            for call in calls {
                let count = call.count as f64;
                series[call.verdict as usize].add(slot, Sums { x: count, y: 0.0, xy: 0.0 });
                for &label in call.truth {
                    let xy = if label == call.verdict { count } else { 0.0 };
                    series[label as usize].add(slot, Sums { x: 0.0, y: count, xy });
                }
            }
            days.push(calls[0].slot);
            sizes.push(calls.iter().map(|call| call.count as f64).sum::<f64>());
        }
        let timeline = match dependence {
            Dependence::Dated(horizon) => Some(Timeline::new(&days, horizon)),
            _ => None,
        };
        let (rows, size_squares) = (sizes.iter().sum(), sizes.iter().map(|n| n * n).sum());
        Self { calls, dependence, labels: series, sizes, size_squares, rows, timeline }
    }

    fn windows(&self) -> Option<u64> {
        let clusters =
            (self.dependence == Dependence::Clustered).then_some(self.sizes.len() as u64);
        self.timeline.as_ref().map(Timeline::windows).or(clusters)
    }

    fn freedom(&self) -> u64 {
        match &self.timeline {
            Some(timeline) => timeline.freedom(),
            None => self.windows().unwrap_or(self.rows as u64).saturating_sub(1),
        }
    }

    fn lift(&self, said: Proportion, base: f64, spread: Option<Spread>) -> Lift {
        let n = said.n as f64;
        let interval = |spread: &Spread| {
            let variance = spread.independent.max(spread.dependent?);
            let margin = t_quantile(self.freedom())? * variance.sqrt() + 0.5;
            let end = |total: f64| (total / n).clamp(0.0 - base, 1.0 - base);
            let (a, b) = (spread.total, spread.recursive);
            Some(Interval { lo: end(a.min(b) - margin), hi: end(a.max(b) + margin) })
        };
        Lift {
            said,
            base_hits: None,
            base_rate: Some(base).filter(|base| base.is_finite()),
            lift: spread.as_ref().map(|spread| spread.total / n),
            interval: spread.as_ref().and_then(interval),
        }
    }

    fn spread_of_label(&self, series: &Series) -> Spread {
        let (Sums { x, y, xy }, rows) = (series.all, self.rows);
        let (q, b) = (x / rows, y / rows);
        let total = xy - x * y / rows;
        let lift = total / x;
        let v0 = rows * rows * q * (1.0 - q) * b * (1.0 - b) / (rows - 1.0);
        let v1 = xy * ((1.0 - q) * (1.0 - b) - lift).powi(2)
            + (x - xy) * ((1.0 - q) * b + lift).powi(2)
            + (y - xy) * (q * (1.0 - b)).powi(2)
            + (rows - x - y + xy) * (q * b).powi(2);
        let mut spread =
            Spread { total, recursive: total, independent: v0.max(v1), dependent: Some(0.0) };
        if let Some(timeline) = &self.timeline {
            let dense = series.dense(self.sizes.len());
            let sums: Vec<f64> =
                dense.iter().zip(&self.sizes).map(|(s, &n)| s.about(q, b, n)).collect();
            spread.dependent = timeline.variance(&sums, timeline.freedom());
            spread.recursive = self.recursive_total(&dense, y);
        } else if self.dependence == Dependence::Clustered {
            // Every row of a cluster without the label has d = qb, so those need no visit.
            let (mut squares, mut unvisited) = (0.0, self.size_squares);
            for &(slot, sums) in &series.slots {
                squares += (sums.about(q, b, self.sizes[slot]) - lift * sums.x).powi(2);
                unvisited -= self.sizes[slot].powi(2);
            }
            spread.dependent =
                cluster_variance(squares + unvisited * (q * b).powi(2), self.sizes.len());
        }
        spread
    }

    /// T′ for one label, which was right in `right` rows.
    fn recursive_total(&self, dates: &[Sums], mut right: f64) -> f64 {
        let (mut said, mut before, mut total) = (0.0, 0.0, 0.0);
        for (sums, &size) in dates.iter().zip(&self.sizes) {
            said += sums.x;
            total += sums.about(said / (before + size), right / (self.rows - before), size);
            before += size;
            right -= sums.y;
        }
        total
    }

    /// `chance` is Σ over labels of (rows that said it) × (rows where it was right).
    fn spread_of_total(&self, said: Proportion, chance: f64, recursive: f64) -> Spread {
        let rows = self.rows;
        let total = said.hits as f64 - chance / rows;
        let (lift, base) = (total / rows, chance / (rows * rows));
        let (mut v1, mut margins, mut sums) = (0.0, 0.0, Vec::with_capacity(self.sizes.len()));
        for calls in self.calls.chunk_by(|a, b| a.slot == b.slot) {
            let mut sum = 0.0;
            for call in calls {
                let right = self.labels[call.verdict as usize].all.y;
                let said: f64 =
                    call.truth.iter().map(|&label| self.labels[label as usize].all.x).sum();
                let d =
                    f64::from(call.truth.contains(&call.verdict)) - (right + said) / rows + base;
                let count = call.count as f64;
                sum += count * d;
                v1 += count * (d - lift).powi(2);
                margins += count * (right * right + said * said);
            }
            sums.push(sum);
        }
        // d is the table of hits with both margins taken out, which gives its squares a closed form.
        let v0 = (rows * rows * chance - rows * margins + chance * chance)
            / (rows * rows * (rows - 1.0));
        let dependent = match (&self.timeline, self.dependence) {
            (Some(timeline), _) => timeline.variance(&sums, timeline.freedom()),
            (None, Dependence::Clustered) => {
                let residuals =
                    sums.iter().zip(&self.sizes).map(|(sum, n)| (sum - lift * n).powi(2));
                cluster_variance(residuals.sum(), sums.len())
            }
            (None, _) => Some(0.0),
        };
        Spread { total, recursive, independent: v0.max(v1), dependent }
    }
}
