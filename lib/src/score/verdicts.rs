//! The `verdicts` report: each label's hit rate against its base rate.

use std::any::Any;

use anyhow::Result;
use foldhash::HashMap;

use super::{
    census::Rows,
    coding::Declared,
    groups::Margin,
    ledger::Ledgers,
    report::{Report, Settings, Table},
    scores::{Case, Cell, Scores, pool},
};
use crate::{
    domain::{Direction, Label, RowKind, UNCLEAR},
    figures::{ALL, Conclusion, ReportName, VerdictsRow},
    stats::{Call, Dependence, Lift, lifts, ratio, wilson},
};

/// With fewer independent windows, no variance estimate can be trusted.
const FEWEST_WINDOWS: u64 = 4;

pub struct Verdicts {
    min_n: u64,
    ledgers: Ledgers,
}

impl Verdicts {
    pub fn new(settings: &Settings, declared: &mut Declared) -> Self {
        (declared.reads_verdicts, declared.reads_slots) = (true, true);
        Self { min_n: settings.min_n, ledgers: Ledgers::new(settings, declared) }
    }

    fn conclude(&self, row: &VerdictsRow) -> Conclusion {
        match row.lift_lo.zip(row.lift_hi) {
            None => Conclusion::TooFew,
            _ if row.n < self.min_n
                || row.windows.is_some_and(|windows| windows < FEWEST_WINDOWS) =>
            {
                Conclusion::TooFew
            }
            Some((lo, _)) if lo > 0.0 => Conclusion::Supported,
            Some((_, hi)) if hi < 0.0 => Conclusion::WorseThanBase,
            Some(_) => Conclusion::IndistinguishableFromLuck,
        }
    }
}

impl Report for Verdicts {
    fn name(&self) -> ReportName {
        ReportName::Verdicts
    }

    fn fresh(&self) -> Box<dyn Report> {
        Box::new(Self { min_n: self.min_n, ledgers: self.ledgers.clone() })
    }

    fn add(&mut self, rows: &Rows<'_>) {
        self.ledgers.add(rows);
    }

    fn merge(&mut self, other: Box<dyn Any>) {
        self.ledgers
            .merge(other.downcast::<Self>().expect("reports merge with their own kind").ledgers);
    }

    fn write(&self, scores: &Scores, margin: &Margin, table: &mut Table<'_>) -> Result<()> {
        let group = Group::new(scores, margin)?;
        let lifts = lifts(&group.calls(), group.labels.len(), group.dependence);
        let mut ledgers =
            self.ledgers.of_margin(scores, margin, group.dependence, group.first_slot);
        let (base_n, mature) = (lifts.total.said.n, group.all.mature as f64);
        let mut push = |name: &str, counts: &Counts, lift: Option<&Lift>, mut row: VerdictsRow| {
            row = VerdictsRow {
                verdict: name.into(),
                share: ratio(counts.mature as f64, mature),
                ..counts.fill(row)
            };
            if let Some(lift) = lift {
                row = VerdictsRow {
                    base_n: Some(base_n),
                    windows: lifts.windows,
                    ..with_lift(row, lift)
                };
            }
            table.push(&VerdictsRow { conclusion: Some(self.conclude(&row)), ..row });
        };
        let mut unclear = group.unlabelled.kinds != [0; 5];
        for ((&label, counts), lift) in group.labels.iter().zip(&group.counts).zip(&lifts.labels) {
            let name = &scores.labels[label as usize];
            // Only a truth can hold this label, and no verdict is ever scored as it.
            if Label::new(name) == Label::new(UNCLEAR) {
                unclear = true;
                continue;
            }
            push(
                name,
                counts,
                Some(lift),
                VerdictsRow { ledger: ledgers.take(Some(label)), ..VerdictsRow::default() },
            );
        }
        if unclear {
            push(UNCLEAR, &group.unlabelled, None, VerdictsRow::default());
        }
        let moved = group.moves.iter().sum::<u64>() as f64;
        let rate = |way: Direction| ratio(group.moves[way as usize] as f64, moved);
        let best = lifts.labels.iter().filter_map(|lift| lift.base_hits).max().unwrap_or(0);
        let total = VerdictsRow {
            up_rate: rate(Direction::Up),
            flat_rate: rate(Direction::Flat),
            down_rate: rate(Direction::Down),
            majority_rate: ratio(best as f64, base_n as f64),
            ledger: ledgers.take(None),
            ..VerdictsRow::default()
        };
        push(ALL, &group.all, Some(&lifts.total), total);
        Ok(())
    }
}

fn with_lift(row: VerdictsRow, lift: &Lift) -> VerdictsRow {
    let hit = wilson(lift.said);
    VerdictsRow {
        hits: Some(lift.said.hits),
        hit_rate: lift.said.rate(),
        hit_lo: hit.map(|interval| interval.lo),
        hit_hi: hit.map(|interval| interval.hi),
        base_hits: lift.base_hits,
        base_rate: lift.base_rate,
        recall: lift.base_hits.and_then(|right| ratio(lift.said.hits as f64, right as f64)),
        lift: lift.lift,
        lift_lo: lift.interval.map(|interval| interval.lo),
        lift_hi: lift.interval.map(|interval| interval.hi),
        ..row
    }
}

/// The rows with one verdict.
#[derive(Clone, Default)]
struct Counts {
    /// By [`RowKind`].
    kinds: [u64; 5],
    forced: u64,
    degraded: u64,
    /// The scored and unclear rows that have a truth.
    mature: u64,
}

fn is_mature(case: &Case) -> bool {
    matches!(case.outcome.kind, RowKind::Scored | RowKind::Unclear) && case.truth.is_some()
}

impl Counts {
    fn add(&mut self, case: &Case, rows: u64) {
        let scored = case.outcome.kind == RowKind::Scored;
        self.kinds[case.outcome.kind as usize] += rows;
        self.forced += rows * u64::from(scored && case.outcome.forced);
        self.degraded += rows * u64::from(scored && case.outcome.degraded);
        self.mature += rows * u64::from(is_mature(case));
    }

    fn fill(&self, row: VerdictsRow) -> VerdictsRow {
        let [n, pending, unclear, unanswered, excluded] = self.kinds;
        let coverage = ratio(n as f64, (n + unclear + unanswered) as f64);
        VerdictsRow {
            n,
            pending,
            unclear,
            unanswered,
            excluded,
            coverage,
            forced: self.forced,
            degraded: self.degraded,
            hits: Some(0),
            ..row
        }
    }
}

/// One margin's rows, with its own labels numbered from 0.
struct Group {
    /// Those of its verdicts and scored truths, as indexes into [`Scores::labels`].
    labels: Vec<u32>,
    /// One for each label.
    counts: Vec<Counts>,
    unlabelled: Counts,
    all: Counts,
    /// The mature rows, by [`Direction`].
    moves: [u64; 3],
    /// The scored rows, in order of slot.
    cells: Vec<Cell>,
    /// The verdict and truth of each scored case.
    scored: HashMap<u32, (u32, Vec<u32>)>,
    dependence: Dependence,
    first_slot: i32,
}

impl Group {
    fn new(scores: &Scores, margin: &Margin) -> Result<Self> {
        let mut cells: Vec<Cell> = scores.cells(margin).flatten().copied().collect();
        let mut rows_of_case: HashMap<u32, u64> = HashMap::default();
        cells.iter().for_each(|cell| *rows_of_case.entry(cell.case).or_default() += cell.count);
        let cases =
            || rows_of_case.iter().map(|(&case, &rows)| (case, &scores.cases[case as usize], rows));
        let is_scored = |case: &Case| case.outcome.kind == RowKind::Scored;
        let right = cases()
            .filter(|(_, case, _)| is_scored(case))
            .flat_map(|(_, case, _)| case.truth.iter().flatten().copied());
        let mut labels: Vec<u32> =
            cases().filter_map(|(_, case, _)| case.verdict).chain(right).collect();
        labels.sort_unstable();
        labels.dedup();
        let own = |label: u32| labels.partition_point(|&other| other < label) as u32;

        let (mut counts, mut moves) = (vec![Counts::default(); labels.len()], [0; 3]);
        let (mut unlabelled, mut all, mut scored) =
            (Counts::default(), Counts::default(), HashMap::default());
        for (number, case, rows) in cases() {
            all.add(case, rows);
            case.verdict
                .map_or(&mut unlabelled, |label| &mut counts[own(label) as usize])
                .add(case, rows);
            if let Some(way) = case.outcome.direction.filter(|_| is_mature(case)) {
                moves[way as usize] += rows;
            }
            if let (true, Some(verdict), Some(truth)) = (is_scored(case), case.verdict, &case.truth)
            {
                scored.insert(number, (own(verdict), truth.iter().copied().map(own).collect()));
            }
        }

        cells.retain(|cell| is_scored(&scores.cases[cell.case as usize]));
        let slots = || cells.iter().map(|cell| cell.slot);
        let dependence = scores.dependence(margin, slots().max())?;
        // Rows with no date join the first day: they add no window, and can only widen the interval.
        let first_slot = match dependence {
            Dependence::Independent => i32::MAX,
            Dependence::Clustered => i32::MIN,
            Dependence::Dated(_) => {
                slots().filter(|&slot| Scores::is_known(slot)).min().unwrap_or_default()
            }
        };
        cells.iter_mut().for_each(|cell| cell.slot = cell.slot.max(first_slot));
        pool(&mut cells);
        Ok(Self { labels, counts, unlabelled, all, moves, cells, scored, dependence, first_slot })
    }

    fn calls(&self) -> Vec<Call<'_>> {
        let call = |cell: &Cell| {
            let (verdict, truth) = &self.scored[&cell.case];
            Call { slot: cell.slot, verdict: *verdict, truth, count: cell.count }
        };
        self.cells.iter().map(call).collect()
    }
}
