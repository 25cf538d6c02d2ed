//! The `calibration` report: stated confidence against how often the verdict was right.

use anyhow::{Result, ensure};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, from_value, to_value};

use crate::{
    domain::RowKind,
    figures::{ALL, CALIBRATION, CalibrationRow, Decomposition},
    records::batch::NumberColumn,
    scoring::{
        census::Rows,
        coding::{Declared, Truths},
        events::{Bins, Forecast, Probability},
        measure::{Measure, Place, Tally},
        partial::IN_A_LINE,
        report::{Report, Spec, Table},
        settings::Settings,
    },
    stats::{Forecasts, Proportion, corp, murphy, ratio, wilson},
};

pub const SPEC: Spec = Spec {
    name: "calibration",
    about: "whether stated confidence matches the hit rate",
    title: ["Confidence", "置信度"],
    flags: &["bins", "probability", "confidence"],
    keys: &["bin"],
    figures: CALIBRATION,
    start,
    ..Spec::WITH_MARGINS
};

#[derive(Clone)]
struct Calibration {
    bins: Bins,
    stated: Stated,
}

#[derive(Clone, Copy)]
enum Stated {
    Confidence(NumberColumn),
    OfEvent(Probability),
}

#[derive(Clone, Default)]
struct Statements {
    /// By the bits of the confidence, whose order is that of the numbers.
    values: HashMap<u64, Proportion>,
    invalid: u64,
    zero: u64,
}

impl Statements {
    fn rising(&self) -> Vec<(f64, Proportion)> {
        let mut values: Vec<_> =
            self.values.iter().map(|(&bits, &rows)| (f64::from_bits(bits), rows)).collect();
        values.sort_unstable_by_key(|(p, _)| p.to_bits());
        values
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Piece {
    Unusable { invalid: u64, zero: u64 },
    Stated(Vec<(f64, Proportion)>),
}

impl Tally for Statements {
    fn pack(&self) -> Result<Vec<Value>> {
        let (unusable, values) =
            (Piece::Unusable { invalid: self.invalid, zero: self.zero }, self.rising());
        let stated = values.chunks(IN_A_LINE).map(|values| Piece::Stated(values.into()));
        stated.chain([unusable]).map(|piece| Ok(to_value(piece)?)).collect()
    }

    fn unpack(piece: Value) -> Result<Self> {
        Ok(match from_value(piece)? {
            Piece::Unusable { invalid, zero } => Self { invalid, zero, ..Self::default() },
            Piece::Stated(values) => Self {
                values: values.into_iter().map(|(p, rows)| (p.to_bits(), rows)).collect(),
                ..Self::default()
            },
        })
    }

    fn merge(&mut self, other: &Self) {
        for (&bits, &rows) in &other.values {
            *self.values.entry(bits).or_default() += rows;
        }
        self.invalid += other.invalid;
        self.zero += other.zero;
    }
}

fn start(settings: &Settings, declared: &mut Declared) -> Result<Box<dyn Report>> {
    let stated = if settings.probability.is_some() {
        ensure!(
            settings.confidence.is_none(),
            "calibration reads --probability or --confidence; drop one"
        );
        Stated::OfEvent(Probability::new(settings, declared))
    } else {
        let field = declared.fields.redirected("confidence", settings.confidence.as_ref());
        let way_out = "calibration needs it; name another with --confidence or --probability";
        declared.fields.need(&[field], way_out);
        (declared.reads_verdicts, declared.truths) = (true, Truths::Needed);
        Stated::Confidence(declared.columns.number(field))
    };
    Calibration { bins: settings.bins.clone().unwrap_or_default(), stated }.boxed()
}

impl Measure for Calibration {
    type Tally = Statements;

    fn add(&self, rows: &Rows<'_>, row: usize, tally: &mut Statements) {
        let forecast = match self.stated {
            Stated::OfEvent(column) => column.read(rows, row),
            Stated::Confidence(column) => {
                let outcome = rows.outcome(row);
                (outcome.kind == RowKind::Scored)
                    .then(|| Forecast::new(rows.number(column, row), Some(outcome.hit)))
            }
        };
        match (forecast, self.stated) {
            (None, _) => {}
            (Some(Forecast::Invalid), _) => tally.invalid += 1,
            // Parsers write 0 where they found no confidence.
            (Some(Forecast::Usable { probability: 0.0, .. }), Stated::Confidence(_)) => {
                tally.zero += 1
            }
            (Some(Forecast::Usable { probability, happened }), _) => {
                *tally.values.entry(probability.to_bits()).or_default() +=
                    Proportion::of(happened, 1)
            }
        }
    }

    fn write(&self, stated: &Statements, _: Place<'_>, table: &mut Table<'_>) -> Result<()> {
        let values = stated.rising();
        let all = Forecasts(&values);
        let (names, bins): (Vec<_>, Vec<_>) = self.bins.split(&values).into_iter().unzip();
        let usual = all.outcomes().rate();
        names.into_iter().zip(&bins).for_each(|(name, &bin)| table.push(&row(name, bin, usual)));

        let (murphy, corp) = (murphy(&bins), corp(all));
        let commonest = values.iter().map(|(_, rows)| rows.n).max();
        let total = Decomposition {
            invalid: stated.invalid,
            zero_confidence: stated.zero,
            reliability: murphy.map(|parts| parts.reliability),
            resolution: murphy.map(|parts| parts.resolution),
            uncertainty: murphy.map(|parts| parts.uncertainty),
            within: murphy.map(|parts| parts.within),
            resolution_luck: murphy.and_then(|parts| parts.resolution_luck),
            mcb: corp.map(|parts| parts.miscalibration),
            dsc: corp.map(|parts| parts.discrimination),
            distinct: Some(values.len() as u64),
            top_share: commonest.and_then(|rows| ratio(rows as f64, all.outcomes().n as f64)),
        };
        table.push(&CalibrationRow {
            ece: murphy.map(|parts| parts.gap),
            total: Some(total),
            ..row(ALL.into(), all, usual)
        });
        Ok(())
    }
}

/// `usual` is the whole group's hit rate.
fn row(bin: String, forecasts: Forecasts<'_>, usual: Option<f64>) -> CalibrationRow {
    let (outcomes, mean_confidence) = (forecasts.outcomes(), forecasts.mean());
    let interval = wilson(outcomes);
    CalibrationRow {
        bin,
        n: outcomes.n,
        hits: Some(outcomes.hits),
        hit_rate: outcomes.rate(),
        hit_lo: interval.map(|interval| interval.lo),
        hit_hi: interval.map(|interval| interval.hi),
        mean_confidence,
        brier: forecasts.brier(),
        base_brier: usual.and_then(|usual| Forecasts(&[(usual, outcomes)]).brier()),
        ece: mean_confidence.zip(outcomes.rate()).map(|(stated, rate)| (stated - rate).abs()),
        total: None,
        suppress: None,
    }
}
