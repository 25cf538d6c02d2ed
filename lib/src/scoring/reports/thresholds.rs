//! The `thresholds` report: what saying yes from each probability upwards would get right.

use anyhow::Result;
use serde::Serialize;

use crate::{
    figures::{Figure, Unit},
    scoring::{
        census::Rows,
        events::{Probability, Spans},
        measure::{Measure, Place},
        report::{Spec, Table},
    },
    stats::{Proportion, ratio},
};

pub const SPEC: Spec = Spec {
    name: "thresholds",
    about: "accuracy, recall and precision at each threshold",
    title: ["Thresholds", "阈值"],
    note: [
        "A threshold that was picked on these rows will do worse on new ones.",
        "在这些数据上挑出的阈值，换到新数据上会差一些。",
    ],
    flags: &["at", "probability"],
    keys: &["threshold"],
    figures: &[
        Figure::plain("n", Unit::Count, "scored", "已评分"),
        Figure::plain("invalid", Unit::Count, "invalid", "无效"),
        Figure::plain("tp", Unit::Count, "caught", "正确报出"),
        Figure::plain("fp", Unit::Count, "false alarms", "误报"),
        Figure::plain("fn", Unit::Count, "missed", "漏报"),
        Figure::plain("tn", Unit::Count, "rightly passed", "正确放行"),
        Figure::plain("accuracy", Unit::Rate, "accuracy", "准确率"),
        Figure::plain("recall", Unit::Rate, "recall", "召回率"),
        Figure::plain("precision", Unit::Rate, "precision", "精确率"),
    ],
    tables: &[&["n", "invalid", "accuracy", "recall", "precision", "fn", "fp"]],
    start: |settings, declared| {
        let cuts = settings.cuts_or(&[0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]);
        Thresholds { cuts, probability: Probability::new(settings, declared) }.boxed()
    },
    ..Spec::WITH_MARGINS
};

#[derive(Serialize)]
struct Row {
    threshold: f64,
    n: u64,
    invalid: u64,
    tp: u64,
    fp: u64,
    r#fn: u64,
    tn: u64,
    accuracy: Option<f64>,
    recall: Option<f64>,
    precision: Option<f64>,
}

#[derive(Clone)]
struct Thresholds {
    cuts: Vec<f64>,
    probability: Probability,
}

impl Measure for Thresholds {
    type Tally = Spans;

    fn add(&self, rows: &Rows<'_>, row: usize, spans: &mut Spans) {
        spans.add(self.probability.read(rows, row), &self.cuts);
    }

    fn write(&self, spans: &Spans, _: Place<'_>, table: &mut Table<'_>) -> Result<()> {
        for (cut, &threshold) in self.cuts.iter().enumerate() {
            let (no, yes) = (spans.sum(..=cut), spans.sum(cut + 1..));
            let (n, tn) = (no.n + yes.n, no.n - no.hits);
            table.push(&Row {
                threshold,
                n,
                invalid: spans.invalid,
                tp: yes.hits,
                fp: yes.n - yes.hits,
                r#fn: no.hits,
                tn,
                accuracy: ratio((yes.hits + tn) as f64, n as f64),
                recall: Proportion { hits: yes.hits, n: yes.hits + no.hits }.rate(),
                precision: yes.rate(),
            });
        }
        Ok(())
    }
}
