//! The counts of all threads, merged and renumbered.
//!
//! Codes depend on which thread met a value first. The numbers here follow from the values
//! alone, so sums taken in their order give the same digits in every run.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::{
    census::Tallied,
    coding::{Coding, Outcome, Slot},
    groups::{Margin, margins, natural},
    report::Report,
};
use crate::{
    domain::{Horizon, Label, RowKind},
    figures::ALL,
    records::{fields::Seen, ordered, tuples::Counted},
    stats::Dependence,
    text::{
        missing::is_saved_gap,
        phrase::{breakdown, counted, excerpt, listed},
    },
};

/// The slot of a row with no date, or no cluster.
pub const NO_SLOT: i32 = i32::MIN;
/// The slot of a row whose date could not be read.
const UNREADABLE: i32 = i32::MIN + 1;
/// With this many scored rows, verdicts and truths that share no label are a mistake, not chance.
const ENOUGH_TO_COMPARE: u64 = 30;

/// Rows of one group that share a slot and a case.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// The day's number, or the cluster's place in order.
    pub slot: i32,
    /// An index into [`Scores::cases`].
    pub case: u32,
    pub count: u64,
}

/// An outcome, with its labels as indexes into [`Scores::labels`].
#[derive(Clone, Debug)]
pub struct Case {
    pub outcome: Outcome,
    pub verdict: Option<u32>,
    /// Distinct and rising.
    pub truth: Option<Vec<u32>>,
}

/// How some rows depend on each other.
#[derive(Clone, Copy)]
pub struct Spread {
    pub dependence: Dependence,
    /// Slots before this count as this one.
    pub first_slot: i32,
}

pub struct Scores {
    pub group_names: Vec<String>,
    pub margins: Vec<Margin>,
    /// Each label in the first of its spellings.
    pub labels: Vec<String>,
    pub cases: Vec<Case>,
    /// The label of each verdict code.
    pub label_of_verdict: Vec<Option<u32>>,
    /// The slot of each slot code.
    pub slot_of_code: Vec<i32>,
    pub slot_spellings: Vec<Option<String>>,
    /// The cells of each thread and group code, in no order. Two may be alike.
    cells: Vec<Vec<Vec<Cell>>>,
    /// The rows of each case.
    totals: Vec<u64>,
    clustered: bool,
    reads_verdicts: bool,
    reads_truths: bool,
    reads_slots: bool,
    unreadable_date: String,
}

impl Scores {
    /// Also returns the reports, each with the tallies of all threads.
    pub fn new(
        parts: Vec<Tallied>,
        coding: &Coding,
        seen: &Seen,
    ) -> Result<(Self, Vec<Box<dyn Report>>)> {
        coding.check_for_leak(seen)?;
        let (group_names, margins) = margins(coding, seen)?;
        let mut scores = Self {
            group_names,
            margins,
            labels: Vec::new(),
            cases: Vec::new(),
            label_of_verdict: Vec::new(),
            slot_of_code: number_slots(coding),
            cells: Vec::new(),
            slot_spellings: coding.slot_spellings(),
            totals: Vec::new(),
            clustered: coding.clustered,
            reads_verdicts: coding.reads_verdicts,
            reads_truths: coding.reads_truths,
            reads_slots: coding.slot_column.is_some(),
            unreadable_date: coding.unreadable_date_example(),
        };
        let case_of_outcome = scores.number_cases(coding);
        let renumber = |Tallied { counts, mut reports }| {
            let mut totals = vec![0; scores.cases.len()];
            let mut cell = |Counted { codes: [slot, outcome], count }| {
                let case = case_of_outcome[outcome as usize];
                totals[case as usize] += count;
                Cell { slot: scores.slot_of_code[slot as usize], case, count }
            };
            let cells: Vec<Vec<Cell>> = counts
                .into_counts()
                .map(|group| group.into_iter().map(&mut cell).collect())
                .collect();
            reports.iter_mut().for_each(|report| report.settle());
            Ok((cells, totals, reports))
        };
        let (mut renumbered, mut reports) = (Vec::new(), Vec::<Box<dyn Report>>::new());
        ordered::map(parts.len(), parts, renumber, |part| {
            renumbered.push(part);
            Ok(())
        })?;
        for (cells, totals, tallies) in renumbered {
            scores.cells.push(cells);
            scores.totals.iter_mut().zip(totals).for_each(|(all, more)| *all += more);
            if reports.is_empty() {
                reports = tallies;
            } else {
                reports.iter_mut().zip(tallies).for_each(|(report, tally)| report.merge(tally));
            }
        }
        Ok((scores, reports))
    }

    /// Fills in the labels and cases, and returns the case of each outcome code.
    fn number_cases(&mut self, coding: &Coding) -> Vec<u32> {
        let (verdicts, truths) = (coding.verdicts.values(), coding.truths.values());
        let outcomes: Vec<Outcome> = coding.outcomes.values().into_iter().flatten().collect();
        let truth_of = |outcome: &Outcome| truths[outcome.truth as usize].as_ref();
        let mut spellings: BTreeMap<Label, &str> = BTreeMap::new();
        for outcome in &outcomes {
            for spelling in verdicts[outcome.verdict as usize]
                .iter()
                .chain(truth_of(outcome).into_iter().flatten())
            {
                let first = spellings.entry(Label::new(spelling)).or_insert(spelling);
                *first = (*first).min(spelling);
            }
        }
        let mut labels: Vec<_> = spellings.into_iter().collect();
        let rank = |label: &Label| label.built_in_rank().unwrap_or(usize::MAX);
        labels.sort_by(|(a, _), (b, _)| {
            rank(a).cmp(&rank(b)).then_with(|| natural(a.as_str(), b.as_str()))
        });
        let numbers: BTreeMap<&Label, u32> =
            labels.iter().map(|(label, _)| label).zip(0..).collect();
        let number = |spelling: &String| numbers.get(&Label::new(spelling)).copied();
        self.labels = labels.iter().map(|(_, spelling)| (*spelling).to_owned()).collect();
        self.label_of_verdict =
            verdicts.iter().map(|spelling| number(spelling.as_ref()?)).collect();

        let key = |outcome: &Outcome| {
            let truth = truth_of(outcome)
                .map(|truth| truth.iter().filter_map(number).collect::<BTreeSet<_>>());
            let Outcome { kind, event, direction, forced, degraded, .. } = *outcome;
            (
                self.label_of_verdict[outcome.verdict as usize],
                truth,
                kind,
                event,
                direction.map(|way| way as u8),
                forced,
                degraded,
            )
        };
        let mut keyed: Vec<_> = outcomes.iter().map(key).zip(1..).collect();
        keyed.sort_unstable();
        let mut case_of_outcome = vec![0; outcomes.len() + 1];
        for alike in keyed.chunk_by(|a, b| a.0 == b.0) {
            alike.iter().for_each(|&(_, code)| case_of_outcome[code] = self.cases.len() as u32);
            let ((verdict, truth, ..), code) = &alike[0];
            let truth = truth.as_ref().map(|truth| truth.iter().copied().collect());
            self.cases.push(Case { outcome: outcomes[code - 1], verdict: *verdict, truth });
        }
        self.totals = vec![0; self.cases.len()];
        case_of_outcome
    }

    /// The cells of a margin's groups, in no order.
    pub fn cells<'a>(&'a self, margin: &'a Margin) -> impl Iterator<Item = &'a [Cell]> {
        let of_thread = |groups: &'a Vec<Vec<Cell>>| {
            margin.groups.iter().filter_map(|&group| groups.get(group as usize))
        };
        self.cells.iter().flat_map(of_thread).map(Vec::as_slice)
    }

    /// The scored cases, with their rows.
    pub fn scored(&self) -> impl Iterator<Item = (&Case, u64)> {
        let cases = self.cases.iter().zip(self.totals.iter().copied());
        cases.filter(|(case, _)| self.reads_verdicts && case.outcome.kind == RowKind::Scored)
    }

    /// The labels of the scored rows' verdicts, and those of their truths.
    fn said_and_right(&self) -> [BTreeSet<u32>; 2] {
        let right = self.scored().flat_map(|(case, _)| case.truth.iter().flatten().copied());
        [self.scored().filter_map(|(case, _)| case.verdict).collect(), right.collect()]
    }

    fn spelled<'a>(&self, labels: impl IntoIterator<Item = &'a u32>) -> String {
        listed(labels.into_iter().map(|&label| &self.labels[label as usize]), 12)
    }

    pub fn check_labels(&self) -> Result<()> {
        if self.reads_verdicts && self.labels.iter().any(|label| label == ALL) {
            bail!("a verdict or truth is \"*\", which stands for all labels; rename that value");
        }
        let [said, right] = self.said_and_right();
        if let Some(gap) = right
            .difference(&said)
            .map(|&label| &self.labels[label as usize])
            .find(|label| is_saved_gap(label))
        {
            bail!(
                "the truth `{gap}` looks like an empty cell, and would be scored as a miss; save such cells empty, or rename the label"
            );
        }
        let built_in = said
            .union(&right)
            .all(|&label| Label::new(&self.labels[label as usize]).built_in_rank().is_some());
        if self.scored().map(|(_, rows)| rows).sum::<u64>() >= ENOUGH_TO_COMPARE
            && said.is_disjoint(&right)
            && !built_in
        {
            let (said, right) = (self.spelled(&said), self.spelled(&right));
            bail!(
                "verdicts ({said}) and truths ({right}) share no label; spell them alike, or check --verdict and --truth"
            );
        }
        Ok(())
    }

    /// How some rows of a margin depend on each other, given their slots.
    pub fn spread(
        &self,
        margin: &Margin,
        slots: impl Iterator<Item = i32> + Clone,
    ) -> Result<Spread> {
        let dependence = self.dependence(margin, slots.clone().max())?;
        // Rows with no date join the first day: they add no window, and can only widen the interval.
        let first_slot = match dependence {
            Dependence::Independent => i32::MAX,
            Dependence::Clustered => i32::MIN,
            Dependence::Dated(_) => {
                slots.filter(|&slot| Self::is_known(slot)).min().unwrap_or_default()
            }
        };
        Ok(Spread { dependence, first_slot })
    }

    fn dependence(&self, margin: &Margin, last_slot: Option<i32>) -> Result<Dependence> {
        let horizon = self
            .group_names
            .iter()
            .position(|name| name == "horizon")
            .and_then(|at| margin.values[at].as_deref());
        match (horizon, last_slot) {
            _ if self.clustered => Ok(Dependence::Clustered),
            (None, _) | (_, None | Some(NO_SLOT)) => Ok(Dependence::Independent),
            (_, Some(UNREADABLE)) => bail!(
                "the date `{}` cannot be read, and without dates overlapping windows would pass as independent; write it as 2024-01-31, or pass --date-order",
                excerpt(&self.unreadable_date)
            ),
            (Some(horizon), _) => match horizon.parse::<Horizon>() {
                Ok(horizon) => Ok(Dependence::Dated(horizon.days.max(1).unsigned_abs())),
                Err(way_out) => bail!(
                    "the horizon `{}` does not say how far windows overlap; {way_out}, or pass --cluster",
                    excerpt(horizon)
                ),
            },
        }
    }

    /// Whether a slot is a day or a cluster.
    fn is_known(slot: i32) -> bool {
        slot > UNREADABLE
    }

    /// What the user should hear of, although the run goes on.
    pub fn warnings(&self) -> Vec<String> {
        let [said, right] = self.said_and_right();
        let never = self.spelled(said.difference(&right));
        let mut warnings = Vec::from_iter((!never.is_empty()).then(|| {
            format!("no truth holds the verdict {never}; check the spelling on both sides")
        }));
        let gaps = said
            .iter()
            .map(|&label| &self.labels[label as usize])
            .filter(|label| is_saved_gap(label));
        warnings.extend(gaps.map(|gap| {
            format!(
                "`{gap}` is scored as a label; if it marks an empty cell, save such cells empty"
            )
        }));
        let scored = || {
            self.cells
                .iter()
                .flatten()
                .flatten()
                .filter(|cell| self.cases[cell.case as usize].outcome.kind == RowKind::Scored)
        };
        let slotless: u64 =
            scored().filter(|cell| !Self::is_known(cell.slot)).map(|cell| cell.count).sum();
        if slotless > 0 && self.clustered {
            warnings.push(format!(
                "{} without a cluster, counted as one cluster",
                counted(slotless, "scored row")
            ));
        } else if slotless > 0
            && self.group_names.iter().any(|name| name == "horizon")
            && scored().any(|cell| Self::is_known(cell.slot))
        {
            warnings.push(format!(
                "{} without a readable date, counted on their group's first day",
                counted(slotless, "scored row")
            ));
        } else if slotless > 0
            && self.reads_slots
            && self.group_names.iter().any(|name| name == "horizon")
        {
            warnings.push("rows have a horizon but no date, so they pass as independent; name the field with --date".into());
        }
        warnings
    }

    /// How many rows there were of each kind.
    pub fn summary(&self) -> String {
        use RowKind::{Excluded, Pending, Scored, Unanswered, Unclear};
        let kinds = [
            (Scored, "scored"),
            (Pending, "pending"),
            (Unclear, "unclear"),
            (Unanswered, "unanswered"),
            (Excluded, "excluded"),
        ];
        let rows = |kind| {
            self.cases
                .iter()
                .zip(&self.totals)
                .filter(|(case, _)| case.outcome.kind == kind)
                .map(|(_, rows)| rows)
                .sum()
        };
        // Without a truth, nothing is either scored or pending.
        let told = &kinds[if self.reads_truths { 0 } else { 2 }..];
        breakdown(told.iter().map(|&(kind, name)| (rows(kind), name)))
    }
}

fn number_slots(coding: &Coding) -> Vec<i32> {
    let slots = coding.slots.values();
    let mut numbers = vec![NO_SLOT; slots.len()];
    let mut clusters = Vec::new();
    for (code, slot) in slots.iter().enumerate() {
        match slot {
            Some(Slot::Day(day)) => numbers[code] = day.0,
            Some(Slot::UnreadableDate) => numbers[code] = UNREADABLE,
            Some(Slot::Cluster(name)) => clusters.push((name, code)),
            None => {}
        }
    }
    clusters.sort_unstable();
    clusters.into_iter().zip(0..).for_each(|((_, code), place)| numbers[code] = place);
    numbers
}

/// Puts cells in order of slot and case, and adds up those that are alike.
pub fn pool(cells: &mut Vec<Cell>) {
    let widen = |(first, last, cases): (i32, i32, u64), cell: &Cell| {
        (first.min(cell.slot), last.max(cell.slot), cases.max(u64::from(cell.case) + 1))
    };
    let (first, last, cases) = cells.iter().fold((i32::MAX, i32::MIN, 0), widen);
    let size = (u64::from(last.abs_diff(first)) + 1) * cases;
    // Counting into a table beats sorting, unless most of it stays empty.
    if size <= 4 * cells.len() as u64 {
        let mut table = vec![0; size as usize];
        for cell in cells.drain(..) {
            table
                [(u64::from(cell.slot.abs_diff(first)) * cases + u64::from(cell.case)) as usize] +=
                cell.count;
        }
        for (slot, counts) in (first..=last).zip(table.chunks(cases.max(1) as usize)) {
            let filled = (0..).zip(counts).filter(|(_, count)| **count > 0);
            cells.extend(filled.map(|(case, &count)| Cell { slot, case, count }));
        }
        return;
    }
    cells.sort_unstable_by_key(|cell| i64::from(cell.slot) << 32 | i64::from(cell.case));
    cells.dedup_by(|later, first| {
        let alike = (later.slot, later.case) == (first.slot, first.case);
        first.count += if alike { later.count } else { 0 };
        alike
    });
}
