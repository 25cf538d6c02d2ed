//! Stated probabilities against what happened, and the cuts that sort them.

use std::str::FromStr;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, from_value, to_value};

use super::{census::Rows, coding::Declared, measure::Tally, settings::Settings};
use crate::{
    domain::RowKind,
    records::batch::NumberColumn,
    stats::{Forecasts, Proportion},
};

/// The column of an event's probability.
#[derive(Clone, Copy)]
pub struct Probability(NumberColumn);

/// What a settled row says.
pub enum Forecast {
    Usable { probability: f64, happened: bool },
    Invalid,
}

impl Forecast {
    pub fn new(stated: f64, happened: Option<bool>) -> Self {
        match happened.filter(|_| (0.0..=1.0).contains(&stated)) {
            Some(happened) => Self::Usable { probability: stated.abs(), happened },
            None => Self::Invalid,
        }
    }
}

impl Probability {
    pub fn new(settings: &Settings, declared: &mut Declared) -> Self {
        (declared.reads_events, declared.truths) = (true, super::coding::Truths::Needed);
        Self(declared.number("probability", settings.probability.as_ref()))
    }

    /// `None` for a row that is excluded or has no truth yet.
    #[inline]
    pub fn read(self, rows: &Rows<'_>, row: usize) -> Option<Forecast> {
        let outcome = rows.outcome(row);
        (outcome.kind != RowKind::Excluded && outcome.truth != 0)
            .then(|| Forecast::new(rows.number(self.0, row), outcome.event))
    }
}

/// How often the event happened between each cut and the next. A cut belongs to the span above.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Spans {
    counts: Vec<Proportion>,
    pub invalid: u64,
}

impl Spans {
    pub fn add(&mut self, forecast: Option<Forecast>, cuts: &[f64]) {
        match forecast {
            Some(Forecast::Usable { probability, happened }) => {
                self.counts.resize(cuts.len() + 1, Proportion::default());
                let span = cuts.iter().filter(|&&cut| cut <= probability).count();
                self.counts[span] += Proportion::of(happened, 1);
            }
            Some(Forecast::Invalid) => self.invalid += 1,
            None => {}
        }
    }

    /// The rows of these spans, of which the first lies below the first cut.
    pub fn sum(&self, spans: impl std::ops::RangeBounds<usize>) -> Proportion {
        let mut sum = Proportion::default();
        let inside = self.counts.iter().enumerate().filter(|(span, _)| spans.contains(span));
        inside.for_each(|(_, &rows)| sum += rows);
        sum
    }
}

impl Tally for Spans {
    fn merge(&mut self, other: &Self) {
        self.counts.resize(self.counts.len().max(other.counts.len()), Proportion::default());
        self.counts.iter_mut().zip(&other.counts).for_each(|(own, &other)| *own += other);
        self.invalid += other.invalid;
    }

    fn pack(&self) -> Result<Vec<Value>> {
        Ok(vec![to_value(self)?])
    }

    fn unpack(piece: Value) -> Result<Self> {
        Ok(from_value(piece)?)
    }
}

/// The inner edges of the bins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bins(Vec<Edge>);

#[derive(Clone, Debug, Serialize, Deserialize)]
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
    pub fn split<'a>(
        &self,
        mut forecasts: &'a [(f64, Proportion)],
    ) -> Vec<(String, Forecasts<'a>)> {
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
