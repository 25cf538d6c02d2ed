//! The `bands` report: how much can be decided with confidence, and how much of that is right.

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::{
    figures::{Figure, Unit},
    scoring::{
        census::Rows,
        events::{Probability, Spans},
        measure::{Measure, Place},
        report::{Spec, Table},
    },
    stats::ratio,
    text::phrase::counted,
};

pub const SPEC: Spec = Spec {
    name: "bands",
    about: "the share of confident answers, and their hits",
    title: ["Confidence bands", "置信区段"],
    note: [
        "Confident is no and yes together. A miss was true, but fell in no.",
        "“有把握”为“否”与“是”之和。漏报指实际为真却落入“否”。",
    ],
    flags: &["at", "probability"],
    keys: &["band"],
    figures: &[
        Figure::plain("n", Unit::Count, "scored", "已评分"),
        Figure::plain("share", Unit::Rate, "share", "占比"),
        Figure::plain("hits", Unit::Count, "hits", "命中数"),
        Figure::plain("hit_rate", Unit::Rate, "right", "命中率"),
        Figure::plain("misses", Unit::Count, "missed", "漏报"),
    ],
    tables: &[&["n", "share", "hit_rate", "misses"]],
    start: |settings, declared| {
        let cuts = settings.cuts_or(&[0.35, 0.65]);
        ensure!(cuts.len() == 2, "bands takes two cuts, such as --at 0.35,0.65");
        Bands { cuts, probability: Probability::new(settings, declared) }.boxed()
    },
    ..Spec::WITH_MARGINS
};

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Band {
    No,
    Unsure,
    Yes,
    Confident,
}

#[derive(Serialize)]
struct Row {
    band: Band,
    n: u64,
    share: Option<f64>,
    hits: Option<u64>,
    hit_rate: Option<f64>,
    misses: Option<u64>,
}

#[derive(Clone)]
struct Bands {
    cuts: Vec<f64>,
    probability: Probability,
}

impl Measure for Bands {
    type Tally = Spans;

    fn add(&self, rows: &Rows<'_>, row: usize, spans: &mut Spans) {
        spans.add(self.probability.read(rows, row), &self.cuts);
    }

    fn survey(
        &mut self,
        _: &crate::scoring::scores::Scores,
        groups: &mut [Spans],
    ) -> Result<Vec<String>> {
        let invalid: u64 = groups.iter().map(|spans| spans.invalid).sum();
        let warning = || {
            format!(
                "bands leaves out {} without a probability from 0 to 1 and a true or false truth",
                counted(invalid, "row")
            )
        };
        Ok(Vec::from_iter((invalid > 0).then(warning)))
    }

    fn write(&self, spans: &Spans, _: Place<'_>, table: &mut Table<'_>) -> Result<()> {
        let [no, unsure, yes] = [0, 1, 2].map(|span| spans.sum(span..=span));
        let rightly_no = no.n - no.hits;
        for (band, n, judged) in [
            (Band::No, no.n, Some((rightly_no, no.hits))),
            (Band::Unsure, unsure.n, None),
            (Band::Yes, yes.n, Some((yes.hits, 0))),
            (Band::Confident, no.n + yes.n, Some((rightly_no + yes.hits, no.hits))),
        ] {
            let (hits, misses) = judged.unzip();
            let hit_rate = hits.and_then(|hits| ratio(hits as f64, n as f64));
            let share = ratio(n as f64, spans.sum(..).n as f64);
            table.push(&Row { band, n, share, hits, hit_rate, misses });
        }
        Ok(())
    }
}
