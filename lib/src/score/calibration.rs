//! The `calibration` report: stated confidence against how often the verdict was right.

use std::{any::Any, str::FromStr};

use anyhow::Result;
use foldhash::HashMap;

use super::{
    census::Rows,
    coding::Declared,
    groups::Margin,
    report::{Report, Settings, Table},
    scores::Scores,
};
use crate::{
    domain::RowKind,
    figures::{ALL, CalibrationRow, Decomposition, ReportName},
    records::batch::NumberColumn,
    stats::{Forecasts, Proportion, corp, murphy, ratio, wilson},
};

/// The inner edges of the bins.
#[derive(Clone, Debug)]
pub struct Bins(Vec<Edge>);

#[derive(Clone, Debug)]
struct Edge {
    /// Parsed, never computed: 6 × 0.1 is not 0.6.
    value: f64,
    spelling: String,
    /// Whether the edge itself belongs to the bin below.
    closes_below: bool,
}

impl Default for Bins {
    fn default() -> Self {
        "0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9".parse().expect("the deciles rise inside 0 to 1")
    }
}

impl FromStr for Bins {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const WAY_OUT: &str = "write rising edges between 0 and 1, such as 0.4],0.6,0.8]";
        let mut edges: Vec<Edge> = Vec::new();
        for edge in text.split(',').map(str::trim) {
            let spelling = edge.strip_suffix(']').unwrap_or(edge);
            let (value, closes_below) = (spelling.parse().map_err(|_| WAY_OUT)?, spelling != edge);
            // `0.5,0.5]` gives 0.5 a bin of its own.
            let previous =
                edges.last().map_or((0.0, false), |last| (last.value, last.closes_below));
            if !(previous < (value, closes_below) && value < 1.0) {
                return Err(WAY_OUT);
            }
            edges.push(Edge { value, spelling: spelling.into(), closes_below });
        }
        Ok(Self(edges))
    }
}

impl Bins {
    /// Each bin's name and its share of the forecasts.
    fn split<'a>(&self, mut forecasts: &'a [(f64, Proportion)]) -> Vec<(String, Forecasts<'a>)> {
        let (mut bins, mut opening) = (Vec::new(), "[0".to_owned());
        for Edge { value, spelling, closes_below } in &self.0 {
            let (below, above) = forecasts.split_at(
                forecasts.partition_point(|(p, _)| p < value || *closes_below && p == value),
            );
            let (close, open) = if *closes_below { (']', '(') } else { (')', '[') };
            bins.push((format!("{opening},{spelling}{close}"), Forecasts(below)));
            (opening, forecasts) = (format!("{open}{spelling}"), above);
        }
        bins.push((format!("{opening},1]"), Forecasts(forecasts)));
        bins
    }
}

#[derive(Clone)]
pub struct Calibration {
    bins: Bins,
    stated: NumberColumn,
    /// Whether the number is the probability of an event, not the confidence in a verdict.
    of_event: bool,
    groups: HashMap<u32, Stated>,
}

/// One group's rows.
#[derive(Clone, Default)]
struct Stated {
    /// By the bits of the confidence, whose order is that of the numbers.
    values: HashMap<u64, Proportion>,
    invalid: u64,
    zero: u64,
}

impl Stated {
    fn merge(&mut self, other: &Self) {
        other
            .values
            .iter()
            .for_each(|(&bits, &rows)| *self.values.entry(bits).or_default() += rows);
        self.invalid += other.invalid;
        self.zero += other.zero;
    }
}

impl Calibration {
    pub fn new(settings: &Settings, declared: &mut Declared) -> Self {
        let of_event = settings.probability.is_some();
        let field = match &settings.probability {
            Some(path) => declared.fields.needed(path, "check --probability"),
            None => declared.fields.redirected("confidence", settings.confidence.as_ref()),
        };
        declared.fields.need(
            &[field],
            "calibration needs it; name another with --confidence or --probability",
        );
        declared.reads_verdicts |= !of_event;
        Self {
            bins: settings.bins.clone(),
            stated: declared.columns.number(field),
            of_event,
            groups: HashMap::default(),
        }
    }
}

impl Report for Calibration {
    fn name(&self) -> ReportName {
        ReportName::Calibration
    }

    fn fresh(&self) -> Box<dyn Report> {
        Box::new(self.clone())
    }

    fn add(&mut self, rows: &Rows<'_>) {
        let stated = rows.batch.numbers(self.stated);
        for row in 0..rows.batch.rows {
            let outcome = rows.outcome(row);
            let hit = match self.of_event {
                true if outcome.kind != RowKind::Excluded && outcome.truth != 0 => outcome.event,
                false if outcome.kind == RowKind::Scored => Some(outcome.hit),
                _ => continue,
            };
            let group = self.groups.entry(rows.groups[row]).or_default();
            match stated.get(row).filter(|p| (0.0..=1.0).contains(*p)).zip(hit) {
                None => group.invalid += 1,
                // Parsers write 0 where they found no confidence.
                Some((0.0, _)) if !self.of_event => group.zero += 1,
                Some((p, hit)) => {
                    *group.values.entry(p.abs().to_bits()).or_default() += Proportion::of(hit, 1)
                }
            }
        }
    }

    fn merge(&mut self, other: Box<dyn Any>) {
        let other = other.downcast::<Self>().expect("reports merge with their own kind");
        other
            .groups
            .iter()
            .for_each(|(&group, stated)| self.groups.entry(group).or_default().merge(stated));
    }

    fn write(&self, _: &Scores, margin: &Margin, table: &mut Table<'_>) -> Result<()> {
        let mut stated = Stated::default();
        margin
            .groups
            .iter()
            .filter_map(|group| self.groups.get(group))
            .for_each(|group| stated.merge(group));
        let mut values: Vec<_> =
            stated.values.iter().map(|(&bits, &rows)| (f64::from_bits(bits), rows)).collect();
        values.sort_unstable_by_key(|(p, _)| p.to_bits());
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
    }
}
