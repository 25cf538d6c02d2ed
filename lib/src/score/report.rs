//! What a report is, and how its rows are written for every group and margin.

use std::any::Any;

use anyhow::Result;
use serde::Serialize;

use super::{calibration::Bins, census::Rows, groups::Margin, scores::Scores};
use crate::{
    domain::{DateOrder, FieldPath, Period},
    figures::ReportName,
    records::{
        json,
        ordered::{Feed, ordered},
    },
};

/// Margins are handed to threads in runs of about this many cells.
const CELLS_IN_A_JOB: usize = 8192;

/// What the flags ask for.
pub struct Settings {
    pub by: Vec<FieldPath>,
    pub period: Option<Period>,
    pub cluster: Option<FieldPath>,
    pub min_n: u64,
    pub bins: Bins,
    pub probability: Option<FieldPath>,
    pub positive: Option<String>,
    pub verdict: Option<FieldPath>,
    pub truth: Option<FieldPath>,
    pub confidence: Option<FieldPath>,
    pub date: Option<FieldPath>,
    pub amount: Option<FieldPath>,
    pub date_order: Option<DateOrder>,
}

/// A report, with whatever it tallies beyond the shared counts.
///
/// Tallies must merge exactly, so that output is the same for any number of threads.
pub trait Report: Any + Send + Sync {
    fn name(&self) -> ReportName;

    /// The same report with nothing tallied, for another thread.
    fn fresh(&self) -> Box<dyn Report>;

    fn add(&mut self, rows: &Rows<'_>);

    /// Takes the tallies of a report made by [`Self::fresh`].
    fn merge(&mut self, other: Box<dyn Any>);

    /// Writes the rows of one group or margin.
    fn write(&self, scores: &Scores, margin: &Margin, table: &mut Table<'_>) -> Result<()>;
}

/// Takes a report's rows for one margin.
pub struct Table<'a> {
    /// `{"report":"verdicts","model":"a"`.
    head: Vec<u8>,
    out: &'a mut Vec<u8>,
}

impl Table<'_> {
    /// Appends a row, which must be an object with at least one field.
    pub fn push(&mut self, row: &impl Serialize) {
        self.out.extend_from_slice(&self.head);
        let brace = self.out.len();
        json::write(self.out, row);
        self.out[brace] = b',';
        self.out.push(b'\n');
    }
}

/// Hands `take` the lines of every report, in order.
pub fn tabulate(
    scores: &Scores,
    reports: &[Box<dyn Report>],
    threads: usize,
    mut take: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let (mut runs, mut start, mut cells) = (Vec::new(), 0, 0);
    for (index, margin) in scores.margins.iter().enumerate() {
        cells += 64 + scores.cells(margin).map(<[_]>::len).sum::<usize>();
        if cells >= CELLS_IN_A_JOB || index + 1 == scores.margins.len() {
            runs.push(start..index + 1);
            (start, cells) = (index + 1, 0);
        }
    }
    let jobs: Vec<_> = (0..reports.len())
        .flat_map(|report| runs.iter().map(move |run| (report, run.clone())))
        .collect();
    let produce = move |feed: Feed<'_, _>| jobs.into_iter().try_for_each(feed);
    let work = |(): &mut (), (report, run): (usize, std::ops::Range<usize>)| {
        let (report, mut out) = (&reports[report], Vec::new());
        for margin in &scores.margins[run] {
            let mut head = [&b"{"[..], &json::member_prefix("report")].concat();
            json::write(&mut head, &report.name());
            for (name, value) in scores.group_names.iter().zip(&margin.values) {
                head.push(b',');
                head.extend(json::member_prefix(name));
                json::write(&mut head, value);
            }
            report.write(scores, margin, &mut Table { head, out: &mut out })?;
        }
        Ok(out)
    };
    ordered(threads, produce, || (), work, |lines| take(&lines)).map(drop)
}
