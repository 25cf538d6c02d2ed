//! The `stability` report: whether asking again gives the same answer.

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use crate::{
    figures::{Figure, Unit},
    records::batch::NumberColumn,
    scoring::{
        census::Rows,
        coding::Declared,
        keys::{Item, Keys, unplaced},
        measure::{Measure, Place, Tally},
        report::{Report, Spec, Table},
        scores::Scores,
        settings::Settings,
    },
    stats::{ExactSum, Proportion, is_summable, mean_and_deviation, ratio, wilson},
};

pub const SPEC: Spec = Spec {
    name: "stability",
    about: "whether reruns of one item give the same answer",
    title: ["Reruns", "重复运行"],
    note: [
        "An item flips when its runs give different verdicts.",
        "同一题目的多次运行判断不一，即为翻转。",
    ],
    flags: &["key", "confidence"],
    figures: &[
        Figure::plain("n", Unit::Count, "items", "题目数"),
        Figure::plain("runs", Unit::Count, "runs", "运行次数"),
        Figure::plain("flips", Unit::Count, "flips", "翻转数"),
        Figure::plain("flip_rate", Unit::Rate, "flipped", "翻转率"),
        Figure::plain("flip_lo", Unit::Rate, "flipped, low end", "翻转率下限"),
        Figure::plain("flip_hi", Unit::Rate, "flipped, high end", "翻转率上限"),
        Figure::plain("top_share", Unit::Rate, "commonest confidence", "最常见置信度占比"),
        Figure::plain("confidence_sd", Unit::Score, "confidence sd", "置信度标准差"),
        Figure::plain("amount_cv", Unit::Score, "amount cv", "金额变异系数"),
    ],
    tables: &[&[
        "n",
        "runs",
        "flip_rate",
        "flip_lo..flip_hi",
        "top_share",
        "confidence_sd",
        "amount_cv",
    ]],
    start,
    ..Spec::WITHOUT_MARGINS
};

#[derive(Serialize)]
struct Row {
    n: u64,
    runs: usize,
    flips: u64,
    flip_rate: Option<f64>,
    flip_lo: Option<f64>,
    flip_hi: Option<f64>,
    top_share: Option<f64>,
    confidence_sd: Option<f64>,
    amount_cv: Option<f64>,
}

#[derive(Clone)]
struct Stability {
    keys: Keys,
    confidence: NumberColumn,
    amount: NumberColumn,
}

#[derive(Clone)]
struct Run {
    item: Item,
    verdict: u32,
    confidence: f64,
    amount: f64,
}

#[derive(Clone, Default)]
struct Runs {
    runs: Vec<Run>,
    keyless: u64,
}

impl Tally for Runs {
    fn merge(&mut self, other: &Self) {
        self.runs.extend_from_slice(&other.runs);
        self.keyless += other.keyless;
    }

    fn settle(&mut self) {
        self.runs.sort_unstable_by_key(|run| run.item.rank());
    }
}

#[derive(Default)]
struct Mean {
    n: u64,
    sum: ExactSum,
}

impl Mean {
    fn add(&mut self, value: Option<f64>) {
        if let Some(value) = value.filter(|&value| is_summable(value)) {
            self.n += 1;
            self.sum.add(value);
        }
    }

    fn value(&self) -> Option<f64> {
        ratio(self.sum.value(), self.n as f64)
    }
}

/// Replaces `values` with the usable ones of these.
fn gather(values: &mut Vec<f64>, stated: impl Iterator<Item = f64>) {
    values.clear();
    values.extend(stated.filter(|&value| is_summable(value)));
}

fn start(settings: &Settings, declared: &mut Declared) -> Result<Box<dyn Report>> {
    declared.reads_verdicts = true;
    Stability {
        keys: Keys::new(settings, declared),
        confidence: declared.optional_number("confidence", settings.confidence.as_ref()),
        amount: declared.optional_number("amount", settings.amount.as_ref()),
    }
    .boxed()
}

impl Measure for Stability {
    type Tally = Runs;

    fn add(&self, rows: &Rows<'_>, row: usize, tally: &mut Runs) {
        let Some(verdict) = rows.outcome(row).label() else { return };
        let [confidence, amount] =
            [self.confidence, self.amount].map(|column| rows.number(column, row));
        match self.keys.read(rows, row) {
            Some(item) => tally.runs.push(Run { item, verdict, confidence, amount }),
            None => tally.keyless += 1,
        }
    }

    fn survey(&mut self, _: &Scores, groups: &mut [Runs]) -> Result<Vec<String>> {
        // This sort only merges the threads' sorted parts.
        groups.iter_mut().for_each(|group| group.runs.sort_by_key(|run| run.item.rank()));
        Ok(unplaced(groups.iter().map(|group| group.keyless).sum(), "--key"))
    }

    fn write(
        &self,
        tally: &Runs,
        Place { scores, .. }: Place<'_>,
        table: &mut Table<'_>,
    ) -> Result<()> {
        let (mut flips, mut runs) = (Proportion::default(), 0);
        let (mut deviations, mut variations) = (Mean::default(), Mean::default());
        let mut values = Vec::new();
        let mut confidences: HashMap<u64, u64> = HashMap::default();
        for item in tally.runs.chunk_by(|a, b| a.item == b.item).filter(|item| item.len() > 1) {
            let label = |run: &Run| scores.label_of_verdict[run.verdict as usize];
            flips += Proportion::of(item.iter().any(|run| label(run) != label(&item[0])), 1);
            runs += item.len();
            gather(&mut values, item.iter().map(|run| run.confidence));
            values
                .iter()
                .for_each(|value| *confidences.entry((value + 0.0).to_bits()).or_default() += 1);
            deviations.add(mean_and_deviation(&mut values).map(|(_, sd)| sd));
            gather(&mut values, item.iter().map(|run| run.amount));
            variations
                .add(mean_and_deviation(&mut values).and_then(|(mean, sd)| ratio(sd, mean.abs())));
        }
        let (interval, commonest) =
            (wilson(flips), confidences.values().max().copied().unwrap_or(0));
        table.push(&Row {
            n: flips.n,
            runs,
            flips: flips.hits,
            flip_rate: flips.rate(),
            flip_lo: interval.map(|interval| interval.lo),
            flip_hi: interval.map(|interval| interval.hi),
            top_share: Proportion { hits: commonest, n: confidences.values().sum() }.rate(),
            confidence_sd: deviations.value(),
            amount_cv: variations.value(),
        });
        Ok(())
    }
}
