//! The `confusion` report: how often each verdict met each truth.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::{
    domain::RowKind,
    figures::{Figure, Unit},
    scoring::{
        census::Rows,
        coding::Truths,
        measure::{Measure, Place, Tally},
        report::{Spec, Table},
        scores::{Case, Scores},
    },
    text::phrase::counted,
};

/// Every pair gets a row, so this many labels already give a million.
const MOST_LABELS: usize = 1000;

pub const SPEC: Spec = Spec {
    name: "confusion",
    about: "how often each verdict met each truth",
    title: ["Verdicts against truths", "判断与真实结果对照"],
    note: [
        "Each row is a truth, and each column what was said.",
        "每行是一个真实结果，每列是给出的判断。",
    ],
    keys: &["verdict", "truth"],
    figures: &[
        Figure::plain("n", Unit::Count, "rows", "行数"),
        Figure::plain("base_n", Unit::Count, "in all", "合计"),
    ],
    start: |_, declared| {
        (declared.reads_verdicts, declared.truths) = (true, Truths::Needed);
        Confusion.boxed()
    },
    ..Spec::WITH_MARGINS
};

#[derive(Serialize)]
struct Row<'a> {
    verdict: &'a str,
    truth: &'a str,
    n: u64,
    base_n: u64,
}

#[derive(Clone)]
struct Confusion;

impl Tally for () {
    fn merge(&mut self, (): &()) {}
}

/// The verdict and the only truth of a scored case.
fn pair(case: &Case) -> Option<(u32, u32)> {
    match (case.outcome.kind, case.verdict, case.truth.as_deref()) {
        (RowKind::Scored, Some(verdict), Some(&[truth])) => Some((verdict, truth)),
        _ => None,
    }
}

impl Measure for Confusion {
    /// The shared counts hold all that it needs.
    type Tally = ();

    fn add(&self, _: &Rows<'_>, _: usize, (): &mut ()) {}

    fn survey(&mut self, scores: &Scores, _: &mut [()]) -> Result<Vec<String>> {
        let labels: BTreeSet<u32> =
            scores.scored().filter_map(|(case, _)| pair(case)).flat_map(<[u32; 2]>::from).collect();
        ensure!(
            labels.len() <= MOST_LABELS,
            "confusion takes at most {MOST_LABELS} labels, and there are {}; check --verdict and --truth",
            labels.len()
        );
        let listed: u64 =
            scores.scored().filter(|(case, _)| pair(case).is_none()).map(|(_, rows)| rows).sum();
        let warning = || {
            format!("confusion leaves out {} whose truth is not one label", counted(listed, "row"))
        };
        Ok(Vec::from_iter((listed > 0).then(warning)))
    }

    fn write(
        &self,
        (): &(),
        Place { scores, margin }: Place<'_>,
        table: &mut Table<'_>,
    ) -> Result<()> {
        let (mut pairs, mut truths) = (BTreeMap::new(), BTreeMap::new());
        for cell in scores.cells(margin).flatten() {
            if let Some((verdict, truth)) = pair(&scores.cases[cell.case as usize]) {
                *pairs.entry((verdict, truth)).or_insert(0) += cell.count;
                *truths.entry(truth).or_insert(0) += cell.count;
                truths.entry(verdict).or_insert(0);
            }
        }
        for &verdict in truths.keys() {
            for (&truth, &base_n) in &truths {
                let n = pairs.get(&(verdict, truth)).copied().unwrap_or(0);
                let [verdict, truth] =
                    [verdict, truth].map(|label| scores.labels[label as usize].as_str());
                table.push(&Row { verdict, truth, n, base_n });
            }
        }
        Ok(())
    }
}
