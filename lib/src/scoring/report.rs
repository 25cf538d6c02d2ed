//! What a report is, and how its rows are written for every group and margin.

use std::any::Any;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::{
    census::Rows,
    coding::{Coding, Declared},
    groups::Margin,
    scores::Scores,
    settings::Settings,
};
use crate::{
    figures::Figure,
    records::{
        json::{self, Json},
        ordered::map,
    },
};

/// Margins are handed to threads in runs of about this many cells.
const CELLS_IN_A_JOB: usize = 8192;

/// Declares the columns that a report reads, and makes it.
type Start = fn(&Settings, &mut Declared) -> Result<Box<dyn Report>>;

/// All that the rest of the program knows about a report.
pub struct Spec {
    pub name: &'static str,
    /// Its line in the help.
    pub about: &'static str,
    /// In English and Chinese, as is the note under its tables.
    pub title: [&'static str; 2],
    pub note: [&'static str; 2],
    /// Those of [`Settings::particular_flags`] that it reads.
    pub flags: &'static [&'static str],
    /// The fields that tell a group's rows apart.
    pub keys: &'static [&'static str],
    pub figures: &'static [Figure],
    /// The figures of each table that people see; `lo..hi` is an interval. Two keys and no
    /// table give a matrix.
    pub tables: &'static [&'static [&'static str]],
    /// Whether its tallies can be pooled, for margins and for `--merge`. Others hold whole rows.
    pub has_margins: bool,
    pub start: Start,
}

impl Spec {
    pub const WITH_MARGINS: Self = Self {
        name: "",
        about: "",
        title: [""; 2],
        note: [""; 2],
        flags: &[],
        keys: &[],
        figures: &[],
        tables: &[],
        has_margins: true,
        start: |_, _| unreachable!("each report has its own start"),
    };
    pub const WITHOUT_MARGINS: Self = Self { has_margins: false, ..Self::WITH_MARGINS };

    pub fn figure(&self, name: &str) -> Option<&'static Figure> {
        self.figures.iter().find(|figure| figure.name == name)
    }

    /// Whether the report writes this field. Any other field of its rows is a group field.
    pub fn writes(&self, name: &str) -> bool {
        name == "report" || self.keys.contains(&name) || self.figure(name).is_some()
    }
}

/// A report, with whatever it tallies beyond the shared counts.
///
/// Tallies must merge exactly, so that output is the same for any number of threads.
pub trait Report: Any + Send + Sync {
    /// The same report with nothing tallied, for another thread.
    fn fresh(&self) -> Box<dyn Report>;

    fn add(&mut self, rows: &Rows<'_>);

    /// Work that each thread can do on its own tallies after its last row.
    fn settle(&mut self) {}

    /// One group's tallies for `--partial`, in pieces that add up to them.
    fn pack(&self, scores: &Scores, group: u32) -> Result<Vec<Value>>;

    /// Adds such a piece.
    fn unpack(&mut self, piece: Value, group: u32, coding: &Coding) -> Result<()>;

    /// Takes the tallies of a report made by [`Self::fresh`].
    fn merge(&mut self, other: Box<dyn Any>);

    /// Looks over all tallies before any row is written. Returns warnings.
    fn survey(&mut self, _: &Scores) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Writes the rows of one group or margin.
    fn write(&self, scores: &Scores, margin: &Margin, table: &mut Table<'_>) -> Result<()>;
}

/// Takes a report's rows for one margin.
pub struct Table<'a> {
    /// `{"report":"verdicts","model":"a"`.
    head: Vec<u8>,
    spec: &'a Spec,
    out: &'a mut Vec<u8>,
}

impl Table<'_> {
    /// Appends a row, which must be an object with at least one field.
    pub fn push(&mut self, row: &impl Serialize) {
        self.out.extend_from_slice(&self.head);
        let brace = self.out.len();
        json::write(self.out, row);
        debug_assert!(
            Json(&json::to_string(row)).members().all(|(name, _)| self.spec.writes(&name)),
            "{} writes a figure that it does not list",
            self.spec.name
        );
        self.out[brace] = b',';
        self.out.push(b'\n');
    }
}

/// Hands `take` the lines of every report, in order.
pub fn tabulate(
    scores: &Scores,
    specs: &[&Spec],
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
    let work = |(report, run): (usize, std::ops::Range<usize>)| {
        let (spec, report, mut out) = (specs[report], &reports[report], Vec::new());
        for margin in
            scores.margins[run].iter().filter(|margin| spec.has_margins || !margin.is_pooled())
        {
            let mut head = [&b"{"[..], &json::member_prefix("report")].concat();
            json::write(&mut head, spec.name);
            for (name, value) in scores.group_names.iter().zip(&margin.values) {
                head.push(b',');
                head.extend(json::member_prefix(name));
                json::write(&mut head, value);
            }
            report.write(scores, margin, &mut Table { head, spec, out: &mut out })?;
        }
        Ok(out)
    };
    map(threads, jobs, work, |lines| take(&lines))
}
