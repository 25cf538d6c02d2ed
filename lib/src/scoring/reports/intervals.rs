//! The `intervals` report: whether stated ranges held the outcome, and how tight they were.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, from_value, to_value};

use crate::{
    domain::FieldPath,
    figures::{Figure, Unit},
    records::batch::NumberColumn,
    scoring::{
        census::Rows,
        coding::Declared,
        measure::{Measure, Place, Tally},
        report::{Report, Spec, Table},
        settings::Settings,
    },
    stats::{ExactSum, Interval, Proportion, is_summable, ratio, wilson, winkler},
};

pub const SPEC: Spec = Spec {
    name: "intervals",
    about: "whether stated ranges held the outcome",
    title: ["Stated ranges", "预测区间"],
    note: [
        "A lower Winkler score is better: it is the width, plus a penalty for each miss.",
        "Winkler 分数越低越好：它等于区间宽度加上未命中的罚分。",
    ],
    flags: &["level", "low", "high"],
    figures: &[
        Figure::plain("n", Unit::Count, "scored", "已评分"),
        Figure::plain("invalid", Unit::Count, "invalid", "无效"),
        Figure::plain("hits", Unit::Count, "hits", "命中数"),
        Figure::plain("hit_rate", Unit::Rate, "held", "命中率"),
        Figure::plain("hit_lo", Unit::Rate, "held, low end", "命中率下限"),
        Figure::plain("hit_hi", Unit::Rate, "held, high end", "命中率上限"),
        Figure::plain("width", Unit::Size, "width", "宽度"),
        Figure::plain("winkler", Unit::Size, "Winkler", "Winkler 分数"),
    ],
    tables: &[&["n", "invalid", "hit_rate", "hit_lo..hit_hi", "width", "winkler"]],
    start,
    ..Spec::WITH_MARGINS
};

#[derive(Serialize)]
struct Row {
    n: u64,
    invalid: u64,
    hits: u64,
    hit_rate: Option<f64>,
    hit_lo: Option<f64>,
    hit_hi: Option<f64>,
    width: Option<f64>,
    winkler: Option<f64>,
}

#[derive(Clone)]
struct Intervals {
    /// The lower end, the upper end and the outcome.
    columns: [NumberColumn; 3],
    level: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Ranges {
    held: Proportion,
    width: ExactSum,
    winkler: ExactSum,
    invalid: u64,
}

impl Tally for Ranges {
    fn merge(&mut self, other: &Self) {
        self.held += other.held;
        self.width.merge(&other.width);
        self.winkler.merge(&other.winkler);
        self.invalid += other.invalid;
    }

    fn pack(&self) -> Result<Vec<Value>> {
        Ok(vec![to_value(self)?])
    }

    fn unpack(piece: Value) -> Result<Self> {
        Ok(from_value(piece)?)
    }
}

fn start(settings: &Settings, declared: &mut Declared) -> Result<Box<dyn Report>> {
    let level = settings.level.unwrap_or(0.8);
    ensure!(0.0 < level && level < 1.0, "--level must lie between 0 and 1, such as 0.8");
    let truth = settings.truth.clone().unwrap_or_else(|| FieldPath::dotted("return"));
    let columns = [
        declared.number("low", settings.low.as_ref()),
        declared.number("high", settings.high.as_ref()),
        declared.number("truth", Some(&truth)),
    ];
    Intervals { columns, level }.boxed()
}

impl Measure for Intervals {
    type Tally = Ranges;

    fn add(&self, rows: &Rows<'_>, row: usize, tally: &mut Ranges) {
        let [lo, hi, outcome] = self.columns.map(|column| rows.number(column, row));
        if outcome.is_nan() || rows.is_excluded(row) {
            return;
        }
        if lo <= hi && [lo, hi, outcome].into_iter().all(is_summable) {
            tally.held += Proportion::of((lo..=hi).contains(&outcome), 1);
            tally.width.add(hi - lo);
            tally.winkler.add(winkler(Interval { lo, hi }, self.level, outcome));
        } else {
            tally.invalid += 1;
        }
    }

    fn write(&self, tally: &Ranges, _: Place<'_>, table: &mut Table<'_>) -> Result<()> {
        let (Proportion { hits, n }, interval) = (tally.held, wilson(tally.held));
        table.push(&Row {
            n,
            invalid: tally.invalid,
            hits,
            hit_rate: tally.held.rate(),
            hit_lo: interval.map(|interval| interval.lo),
            hit_hi: interval.map(|interval| interval.hi),
            width: ratio(tally.width.value(), n as f64),
            winkler: ratio(tally.winkler.value(), n as f64),
        });
        Ok(())
    }
}
