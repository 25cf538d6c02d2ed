//! One thread's count of rows by group, slot and outcome.

use foldhash::HashMap;

use super::{
    coding::{Coding, OUTCOME_COLUMNS, Outcome},
    report::Report,
};
use crate::records::batch::{Batch, TupleMemo};

/// The codes that rows are counted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellKey {
    pub group: u32,
    pub slot: u32,
    pub outcome: u32,
}

/// A batch, with each row's cell.
pub struct Rows<'a> {
    pub batch: &'a Batch,
    cell_of_row: &'a [u32],
    cells: &'a Cells<'a>,
}

impl Rows<'_> {
    pub fn cell(&self, row: usize) -> (CellKey, &Outcome) {
        let key = self.cells.keys[self.cell_of_row[row] as usize];
        (
            key,
            self.cells.outcomes[key.outcome as usize]
                .as_ref()
                .expect("each cell's outcome is kept"),
        )
    }
}

/// The cells met so far, numbered from 0, with a thread's memory of the shared codebooks.
struct Cells<'a> {
    coding: &'a Coding,
    keys: Vec<CellKey>,
    numbers: HashMap<CellKey, u32>,
    groups: HashMap<Vec<u32>, u32>,
    group_key: Vec<u32>,
    outcome_codes: HashMap<[u32; OUTCOME_COLUMNS], u32>,
    /// By their codes.
    outcomes: Vec<Option<Outcome>>,
}

impl Cells<'_> {
    fn number(&mut self, batch: &Batch, row: usize) -> u32 {
        let coding = self.coding;
        coding.group_key(batch, row, &mut self.group_key);
        let group = match self.groups.get(&self.group_key) {
            Some(&group) => group,
            None => *self
                .groups
                .entry(self.group_key.clone())
                .or_insert(coding.group_keys.code(self.group_key.clone())),
        };
        let codes = coding.outcome_columns.map(|column| batch.code(column, row));
        let outcome = *self.outcome_codes.entry(codes).or_insert_with(|| {
            let outcome = coding.outcome(codes);
            let code = coding.outcomes.code(outcome);
            self.outcomes.resize(self.outcomes.len().max(code as usize + 1), None);
            self.outcomes[code as usize] = Some(outcome);
            code
        });
        let key = CellKey { group, slot: coding.slot(batch, row), outcome };
        *self.numbers.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.keys.len() as u32 - 1
        })
    }
}

pub struct Census<'a> {
    cells: Cells<'a>,
    counts: Vec<u64>,
    memo: TupleMemo,
    cell_of_row: Vec<u32>,
    reports: Vec<Box<dyn Report>>,
}

impl<'a> Census<'a> {
    pub fn new(coding: &'a Coding, reports: &[Box<dyn Report>]) -> Self {
        let cells = Cells {
            coding,
            keys: Vec::new(),
            numbers: HashMap::default(),
            groups: HashMap::default(),
            group_key: Vec::new(),
            outcome_codes: HashMap::default(),
            outcomes: Vec::new(),
        };
        let reports = reports.iter().map(|report| report.fresh()).collect();
        Self {
            cells,
            counts: Vec::new(),
            memo: TupleMemo::default(),
            cell_of_row: Vec::new(),
            reports,
        }
    }

    pub fn add(&mut self, batch: &Batch) {
        self.memo.map(batch, &mut self.cell_of_row, |row| self.cells.number(batch, row));
        self.counts.resize(self.cells.keys.len(), 0);
        self.cell_of_row.iter().for_each(|&cell| self.counts[cell as usize] += 1);
        let rows = Rows { batch, cell_of_row: &self.cell_of_row, cells: &self.cells };
        self.reports.iter_mut().for_each(|report| report.add(&rows));
    }

    /// The counts, and each report's own tallies.
    pub fn finish(self) -> (impl Iterator<Item = (CellKey, u64)> + use<>, Vec<Box<dyn Report>>) {
        (self.cells.keys.into_iter().zip(self.counts), self.reports)
    }
}
