//! One thread's count of rows by group, slot and outcome.

use super::{
    coding::{Coding, Outcome},
    report::Report,
};
use crate::{
    domain::RowKind,
    records::{
        batch::{Batch, NumberColumn},
        tuples::{Coded, TripleCounts, TupleCodes},
    },
};

/// A batch, with the codes that its rows are counted by.
pub struct Rows<'a> {
    pub batch: &'a Batch,
    pub groups: &'a [u32],
    pub slots: Coded<'a>,
    outcome_codes: &'a [u32],
    outcomes: &'a [Option<Outcome>],
}

impl Rows<'_> {
    #[inline]
    pub fn outcome(&self, row: usize) -> &Outcome {
        self.outcomes[self.outcome_codes[row] as usize]
            .as_ref()
            .expect("each row's outcome is kept")
    }

    #[inline]
    pub fn is_excluded(&self, row: usize) -> bool {
        self.outcome(row).kind == RowKind::Excluded
    }

    /// NaN for null, and infinite for anything else that is no number.
    #[inline]
    pub fn number(&self, column: NumberColumn, row: usize) -> f64 {
        self.batch.numbers(column).get(row).copied().unwrap_or(f64::NAN)
    }
}

/// What one thread or one merge has counted.
pub struct Tallied {
    /// By group, slot and outcome.
    pub counts: TripleCounts,
    /// Each with its own tallies.
    pub reports: Vec<Box<dyn Report>>,
}

impl Tallied {
    pub fn new(reports: &[Box<dyn Report>]) -> Self {
        Self {
            counts: TripleCounts::default(),
            reports: reports.iter().map(|report| report.fresh()).collect(),
        }
    }
}

pub struct Census<'a> {
    coding: &'a Coding,
    groups: TupleCodes,
    outcome_codes: TupleCodes,
    /// By their codes.
    outcomes: Vec<Option<Outcome>>,
    pub tallied: Tallied,
}

impl<'a> Census<'a> {
    pub fn new(coding: &'a Coding, reports: &[Box<dyn Report>]) -> Self {
        Self {
            coding,
            groups: TupleCodes::default(),
            outcome_codes: TupleCodes::default(),
            outcomes: Vec::new(),
            tallied: Tallied::new(reports),
        }
    }

    pub fn add(&mut self, batch: &Batch) {
        let coding = self.coding;
        let by: Vec<_> = coding.groups.iter().map(|group| batch.coded(group.column)).collect();
        self.groups.map(&by, batch.rows, |key| coding.group_keys.code(key.into()));
        self.outcome_codes.map(
            &coding.outcome_columns.map(|column| batch.coded(column)),
            batch.rows,
            |codes| {
                let outcome = coding.outcome(std::array::from_fn(|column| codes[column]));
                let code = coding.outcomes.code(outcome);
                self.outcomes.resize(self.outcomes.len().max(code as usize + 1), None);
                self.outcomes[code as usize] = Some(outcome);
                code
            },
        );
        let slots = coding
            .slot_column
            .map_or(Coded { values: &[], bound: 1 }, |column| batch.coded(column));
        let (groups, outcomes) = (self.groups.coded(), self.outcome_codes.coded());
        self.tallied.counts.add([groups, slots, outcomes], batch.rows);
        let rows = Rows {
            batch,
            groups: groups.values,
            slots,
            outcome_codes: outcomes.values,
            outcomes: &self.outcomes,
        };
        self.tallied.reports.iter_mut().for_each(|report| report.add(&rows));
    }
}
