//! The `ranked` report: the ranked probability score of forecasts over ordered classes.

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, from_value, to_value};
use smallvec::SmallVec;

use crate::{
    domain::{FieldPath, Label},
    figures::{Figure, Unit},
    records::batch::{CodeColumn, NumberColumn},
    scoring::{
        census::Rows,
        coding::Declared,
        measure::{Measure, Place, Tally},
        report::{Report, Spec, Table},
        settings::Settings,
    },
    stats::{ExactSum, ranked_probability_score, ratio},
};

/// Models round each probability. The slack keeps a sum of 0.98 inside, whatever its last bit.
const SUM_TOLERANCE: f64 = 0.02 + 1e-12;

pub const SPEC: Spec = Spec {
    name: "ranked",
    about: "probabilities over ordered classes",
    title: ["Ranked probabilities", "有序概率"],
    note: [
        "A lower score is better. Skill is above 0 where the forecasts beat the observed frequencies.",
        "分数越低越好。技能分大于 0 表示预测优于实际频率。",
    ],
    flags: &["order", "probabilities"],
    figures: &[
        Figure::plain("n", Unit::Count, "scored", "已评分"),
        Figure::plain("invalid", Unit::Count, "invalid", "无效"),
        Figure::plain("rps", Unit::Score, "score", "分数"),
        Figure::plain("base_rps", Unit::Score, "frequencies' score", "实际频率的分数"),
        Figure::plain("skill", Unit::Score, "skill", "技能分"),
    ],
    tables: &[&["n", "invalid", "rps", "base_rps", "skill"]],
    start,
    ..Spec::WITH_MARGINS
};

#[derive(Serialize)]
struct Row {
    n: u64,
    invalid: u64,
    rps: Option<f64>,
    base_rps: Option<f64>,
    skill: Option<f64>,
}

#[derive(Clone)]
struct Ranked {
    classes: Vec<NumberColumn>,
    /// The class from 1, or one more than the last for any other truth.
    truth: CodeColumn,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Scored {
    sum: ExactSum,
    /// The rows of each class.
    outcomes: Vec<u64>,
    invalid: u64,
}

impl Tally for Scored {
    fn merge(&mut self, other: &Self) {
        self.sum.merge(&other.sum);
        self.outcomes.resize(self.outcomes.len().max(other.outcomes.len()), 0);
        self.outcomes.iter_mut().zip(&other.outcomes).for_each(|(own, other)| *own += other);
        self.invalid += other.invalid;
    }

    fn pack(&self) -> Result<Vec<Value>> {
        Ok(vec![to_value(self)?])
    }

    fn unpack(piece: Value) -> Result<Self> {
        Ok(from_value(piece)?)
    }
}

fn start(
    settings: &Settings,
    Declared { fields, columns, .. }: &mut Declared,
) -> Result<Box<dyn Report>> {
    let default = ["down", "flat", "up"].map(String::from);
    let order = if settings.order.is_empty() { &default[..] } else { &settings.order };
    let labels: Vec<_> = order.iter().map(|class| Label::new(class)).collect();
    let distinct = (0..labels.len()).all(|class| !labels[..class].contains(&labels[class]));
    ensure!(labels.len() > 1 && distinct, "--order needs two or more different classes");

    let object =
        settings.probabilities.clone().unwrap_or_else(|| FieldPath::dotted("probabilities"));
    let classes: Vec<_> =
        order.iter().map(|class| fields.add(&object.child(class.trim()))).collect();
    fields.need(
        &classes,
        "check --probabilities, and that --order spells the classes as its keys do",
    );
    let truth = settings.truth.clone().unwrap_or_else(|| FieldPath::dotted("direction"));
    let truth = columns.coded(
        fields.needed(&truth, "name another with --truth, or run `probity resolve` first"),
        Arc::new(move |value| {
            let label = Label::new(&value.shown());
            let class = labels.iter().position(|class| *class == label).unwrap_or(labels.len());
            if label.as_str().is_empty() { 0 } else { class as u32 + 1 }
        }),
    );
    Ranked { classes: classes.into_iter().map(|class| columns.number(class)).collect(), truth }
        .boxed()
}

impl Measure for Ranked {
    type Tally = Scored;

    fn add(&self, rows: &Rows<'_>, row: usize, tally: &mut Scored) {
        let truth = rows.batch.coded(self.truth).at(row) as usize;
        if truth == 0 || rows.is_excluded(row) {
            return;
        }
        let stated = |&class| Some(rows.number(class, row)).filter(|p| !p.is_nan()).unwrap_or(0.0);
        let mut forecast: SmallVec<[f64; 8]> = self.classes.iter().map(stated).collect();
        let sum: f64 = forecast.iter().sum();
        if truth > forecast.len()
            || (sum - 1.0).abs() > SUM_TOLERANCE
            || forecast.iter().any(|&p| p < 0.0)
        {
            tally.invalid += 1;
            return;
        }
        forecast.iter_mut().for_each(|p| *p /= sum);
        tally.sum.add(ranked_probability_score(&forecast, truth - 1));
        tally.outcomes.resize(forecast.len(), 0);
        tally.outcomes[truth - 1] += 1;
    }

    fn write(&self, tally: &Scored, _: Place<'_>, table: &mut Table<'_>) -> Result<()> {
        let n: u64 = tally.outcomes.iter().sum();
        let usual: Vec<f64> = tally.outcomes.iter().map(|&rows| rows as f64 / n as f64).collect();
        let of_class =
            |(class, share): (usize, &f64)| share * ranked_probability_score(&usual, class);
        let base_rps = (n > 0).then(|| usual.iter().enumerate().map(of_class).sum());
        let rps = ratio(tally.sum.value(), n as f64);
        let skill = rps.zip(base_rps).and_then(|(own, base)| Some(1.0 - ratio(own, base)?));
        table.push(&Row { n, invalid: tally.invalid, rps, base_rps, skill });
        Ok(())
    }
}
