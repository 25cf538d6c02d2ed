//! The `verdicts` report: each label's hit rate against its base rate.

use std::{any::Any, collections::BTreeMap};

use anyhow::Result;
use foldhash::HashMap;
use serde_json::{Value, from_value, to_value};

use crate::{
    domain::{Direction, Label, RowKind, UNCLEAR},
    figures::{ALL, Conclusion, FEWEST_ROWS, VERDICTS, VerdictsRow},
    scoring::{
        census::Rows,
        coding::{Coding, Truths},
        groups::Margin,
        ledger::{LedgerColumns, Sums},
        report::{Report, Spec, Table},
        scores::{Case, Cell, Scores, Spread, pool},
    },
    stats::{Call, Lift, lifts, ratio, wilson},
};

pub const SPEC: Spec = Spec {
    name: "verdicts",
    about: "hit rates against base rates (the default)",
    title: ["Verdicts", "判断"],
    keys: &["verdict"],
    figures: VERDICTS,
    start: |settings, declared| {
        (declared.reads_verdicts, declared.reads_slots, declared.truths) =
            (true, true, Truths::Needed);
        let columns = LedgerColumns::new(settings, declared);
        Ok(Box::new(Verdicts {
            min_n: settings.min_n.unwrap_or(FEWEST_ROWS),
            columns,
            earnings: HashMap::default(),
        }))
    },
    ..Spec::WITH_MARGINS
};

/// The shared counts hold all but the ledger, so most batches need no pass over their rows.
struct Verdicts {
    min_n: u64,
    columns: LedgerColumns,
    /// By the codes of the group, and then of the verdict.
    earnings: HashMap<u32, HashMap<u32, Sums>>,
}

impl Verdicts {
    fn conclude(&self, row: &VerdictsRow) -> Conclusion {
        match row.lift_lo.zip(row.lift_hi) {
            None => Conclusion::TooFew,
            _ if Conclusion::lacks_data(row.n, self.min_n, row.windows) => Conclusion::TooFew,
            Some((lo, _)) if lo > 0.0 => Conclusion::Supported,
            Some((_, hi)) if hi < 0.0 => Conclusion::WorseThanBase,
            Some(_) => Conclusion::IndistinguishableFromLuck,
        }
    }

    /// Some groups' earnings by label, and under `None` those of all.
    fn earnings(&self, scores: &Scores, groups: &[u32]) -> BTreeMap<Option<u32>, Sums> {
        let mut labels: BTreeMap<Option<u32>, Sums> = BTreeMap::new();
        for (&verdict, sums) in groups.iter().filter_map(|group| self.earnings.get(group)).flatten()
        {
            labels.entry(scores.label_of_verdict[verdict as usize]).or_default().merge(sums);
            labels.entry(None).or_default().merge(sums);
        }
        labels
    }
}

impl Report for Verdicts {
    fn fresh(&self) -> Box<dyn Report> {
        Box::new(Self { earnings: HashMap::default(), ..*self })
    }

    fn add(&mut self, rows: &Rows<'_>) {
        if !self.columns.occur_in(rows) {
            return;
        }
        for (row, &group) in rows.groups.iter().enumerate() {
            let (earnings, outcome) = (self.columns.read(rows, row), rows.outcome(row));
            if outcome.kind == RowKind::Scored && !earnings.is_empty() {
                let sums =
                    self.earnings.entry(group).or_default().entry(outcome.verdict).or_default();
                sums.add(rows.slots.at(row), earnings);
            }
        }
    }

    fn pack(&self, scores: &Scores, group: u32) -> Result<Vec<Value>> {
        let mut pieces = Vec::new();
        for (label, sums) in self.earnings(scores, &[group]) {
            let Some(label) = label else { continue };
            for piece in sums.pack(scores) {
                pieces.push(to_value((&scores.labels[label as usize], piece))?);
            }
        }
        Ok(pieces)
    }

    fn unpack(&mut self, piece: Value, group: u32, coding: &Coding) -> Result<()> {
        let (verdict, piece) = from_value(piece)?;
        let sums = self.earnings.entry(group).or_default().entry(coding.verdicts.code(verdict));
        sums.or_default().merge(&Sums::unpack(piece, coding));
        Ok(())
    }

    fn merge(&mut self, other: Box<dyn Any>) {
        for (group, verdicts) in
            other.downcast::<Self>().expect("reports merge with their own kind").earnings
        {
            let own = self.earnings.entry(group).or_default();
            verdicts
                .into_iter()
                .for_each(|(verdict, sums)| own.entry(verdict).or_default().merge(&sums));
        }
    }

    fn write(&self, scores: &Scores, margin: &Margin, table: &mut Table<'_>) -> Result<()> {
        let group = Group::new(scores, margin)?;
        let lifts = lifts(&group.calls(), group.labels.len(), group.spread.dependence);
        let earnings = self.earnings(scores, &margin.groups);
        let ledger = |label| {
            earnings.get(&label).map(|sums| sums.ledger(scores, group.spread)).unwrap_or_default()
        };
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
            if Label::new(name).is_unclear() {
                unclear = true;
                continue;
            }
            push(
                name,
                counts,
                Some(lift),
                VerdictsRow { ledger: ledger(Some(label)), ..VerdictsRow::default() },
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
            ledger: ledger(None),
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
    spread: Spread,
}

impl Group {
    fn new(scores: &Scores, margin: &Margin) -> Result<Self> {
        let mut cells = scores.cells(margin).collect::<Vec<_>>().concat();
        let mut rows_of_case: HashMap<u32, u64> = HashMap::default();
        for cell in &cells {
            match rows_of_case.get_mut(&cell.case) {
                Some(rows) => *rows += cell.count,
                None => _ = rows_of_case.insert(cell.case, cell.count),
            }
        }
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
        let spread = scores.spread(margin, cells.iter().map(|cell| cell.slot))?;
        cells.iter_mut().for_each(|cell| cell.slot = cell.slot.max(spread.first_slot));
        pool(&mut cells);
        Ok(Self { labels, counts, unlabelled, all, moves, cells, scored, spread })
    }

    fn calls(&self) -> Vec<Call<'_>> {
        let call = |cell: &Cell| {
            let (verdict, truth) = &self.scored[&cell.case];
            Call { slot: cell.slot, verdict: *verdict, truth, count: cell.count }
        };
        self.cells.iter().map(call).collect()
    }
}
