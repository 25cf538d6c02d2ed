//! The `ranks` report: whether a model's scores tell items apart, or only repeat a heuristic.

use anyhow::Result;
use serde::Serialize;

use crate::{
    figures::{Figure, Unit},
    records::batch::NumberColumn,
    scoring::{
        census::Rows,
        measure::{Measure, Place, Tally},
        report::{Spec, Table},
    },
    stats::Ranking,
};

pub const SPEC: Spec = Spec {
    name: "ranks",
    about: "whether scores only repeat a mechanical order",
    title: ["Ranks", "排序"],
    note: [
        "A correlation near 1 means that the model only repeats the baseline.",
        "相关系数接近 1，说明模型只是在重复基线。",
    ],
    flags: &["score", "baseline", "top"],
    figures: &[
        Figure::plain("n", Unit::Count, "ranked", "已排序"),
        Figure::plain("invalid", Unit::Count, "invalid", "无效"),
        Figure::plain("spread", Unit::Size, "spread", "极差"),
        Figure::plain("distinct", Unit::Count, "distinct scores", "分数取值数"),
        Figure::plain("spearman", Unit::Score, "correlation", "秩相关"),
        Figure::plain("top_overlap", Unit::Count, "top in both", "同在前列"),
    ],
    tables: &[&["n", "invalid", "spread", "distinct", "spearman", "top_overlap"]],
    start: |settings, declared| {
        let mut columns = vec![declared.number("score", settings.score.as_ref())];
        columns
            .extend(settings.baseline.iter().map(|path| declared.number("baseline", Some(path))));
        Ranks { columns, top: settings.top.unwrap_or(10) }.boxed()
    },
    ..Spec::WITHOUT_MARGINS
};

#[derive(Serialize)]
struct Row {
    n: usize,
    invalid: u64,
    spread: Option<f64>,
    distinct: usize,
    spearman: Option<f64>,
    top_overlap: Option<usize>,
}

#[derive(Clone)]
struct Ranks {
    /// The score, then the fields of the baseline.
    columns: Vec<NumberColumn>,
    top: usize,
}

#[derive(Clone, Default)]
struct Items {
    /// The columns of each item in turn.
    values: Vec<f64>,
    invalid: u64,
}

impl Tally for Items {
    fn merge(&mut self, other: &Self) {
        self.values.extend(&other.values);
        self.invalid += other.invalid;
    }
}

impl Measure for Ranks {
    type Tally = Items;

    fn add(&self, rows: &Rows<'_>, row: usize, items: &mut Items) {
        let values = || self.columns.iter().map(|&column| rows.number(column, row));
        match (rows.is_excluded(row), values().all(f64::is_finite)) {
            (true, _) => {}
            (_, true) => items.values.extend(values()),
            (_, false) => items.invalid += 1,
        }
    }

    fn write(
        &self,
        Items { values, invalid }: &Items,
        _: Place<'_>,
        table: &mut Table<'_>,
    ) -> Result<()> {
        let items = || values.chunks(self.columns.len());
        let scores = || items().map(|item| item[0]);
        let own = Ranking::new(items().map(|item| &item[..1]));
        let baseline =
            (self.columns.len() > 1).then(|| Ranking::new(items().map(|item| &item[1..])));
        table.push(&Row {
            n: items().len(),
            invalid: *invalid,
            spread: scores()
                .reduce(f64::max)
                .zip(scores().reduce(f64::min))
                .map(|(most, least)| most - least),
            distinct: own.distinct(),
            spearman: baseline.as_ref().and_then(|baseline| own.spearman(baseline)),
            top_overlap: baseline.map(|baseline| own.top_overlap(&baseline, self.top)),
        });
        Ok(())
    }
}
