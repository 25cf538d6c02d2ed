//! The flags that reports read.

use std::str::FromStr;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::{
    domain::{DateOrder, FieldPath, Period},
    records::fields::{Field, Fields},
};

const REPORTS: &str = "Flags of single reports";
const FIELDS: &str = "Fields under other names";

#[derive(Debug, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Group by these fields; most reports write every margin too, as "*"
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    pub by: Vec<FieldPath>,
    /// Also group by the month, quarter or year of the date
    #[arg(long, value_name = "PERIOD", hide_possible_values = true)]
    pub period: Option<Period>,
    /// Treat rows that share this field as dependent, such as answers to one item
    #[arg(long, value_name = "FIELD")]
    pub cluster: Option<FieldPath>,
    /// The fewest scored rows that allow a conclusion [default: 30]
    #[arg(long, value_name = "N")]
    pub min_n: Option<u64>,
    /// Turn a truth of labels into true, where it holds this one, and false
    #[arg(long, value_name = "LABEL", hide_short_help = true)]
    pub positive: Option<String>,

    /// calibration: inner edges; one followed by ] belongs to the bin below [default: 0.1,...,0.9]
    #[arg(long, value_name = "EDGES", hide_short_help = true, help_heading = REPORTS)]
    pub bins: Option<super::events::Bins>,
    /// thresholds, bands, tiers: the cuts [default: 0.1,...,0.9; 0.35,0.65; 0.25,0.5]
    #[arg(long, value_name = "CUTS", help_heading = REPORTS)]
    pub at: Option<Cuts>,
    /// ranked: the classes in their order [default: down,flat,up]
    #[arg(long, value_name = "CLASSES", value_delimiter = ',', hide_short_help = true, help_heading = REPORTS)]
    pub order: Vec<String>,
    /// intervals: the share of outcomes that they claim to cover [default: 0.8]
    #[arg(long, value_name = "RATE", hide_short_help = true, help_heading = REPORTS)]
    pub level: Option<f64>,
    /// ranks: a mechanical order, larger first; later fields break ties
    #[arg(long, value_name = "FIELDS", value_delimiter = ',', hide_short_help = true, help_heading = REPORTS)]
    pub baseline: Vec<FieldPath>,
    /// ranks: how many of the best to compare [default: 10]
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = REPORTS)]
    pub top: Option<usize>,
    /// stability, compare: the fields that identify an item [default: date,asset]
    #[arg(long, value_name = "FIELDS", value_delimiter = ',', help_heading = REPORTS)]
    pub key: Vec<FieldPath>,
    /// compare: the arm that the others are compared with
    #[arg(long, value_name = "NAME", help_heading = REPORTS)]
    pub control: Option<String>,
    /// returns: the yearly risk-free rate, as a fraction [default: 0]
    #[arg(long, value_name = "RATE", allow_negative_numbers = true, hide_short_help = true, help_heading = REPORTS)]
    pub risk_free: Option<f64>,
    /// returns: how many strategies were tried [default: the number of groups]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), hide_short_help = true, help_heading = REPORTS)]
    pub trials: Option<u64>,

    /// The field with the verdict [default: verdict]
    #[arg(long, value_name = "FIELD", help_heading = FIELDS)]
    pub verdict: Option<FieldPath>,
    /// The field with the right label, or a list of them [default: truth]
    #[arg(long, value_name = "FIELD", help_heading = FIELDS)]
    pub truth: Option<FieldPath>,
    /// The field with an event's probability; calibration then reads it in place of confidence
    #[arg(long, value_name = "FIELD", hide_short_help = true, help_heading = FIELDS)]
    pub probability: Option<FieldPath>,
    /// The field with the stated confidence [default: confidence]
    #[arg(long, value_name = "FIELD", hide_short_help = true, help_heading = FIELDS)]
    pub confidence: Option<FieldPath>,
    /// The field with the date [default: date]
    #[arg(long, value_name = "FIELD", hide_short_help = true, help_heading = FIELDS)]
    pub date: Option<FieldPath>,
    /// The field with the amount [default: amount]
    #[arg(long, value_name = "FIELD", hide_short_help = true, help_heading = FIELDS)]
    pub amount: Option<FieldPath>,
    /// The field with the object of each class's probability [default: probabilities]
    #[arg(long, value_name = "FIELD", hide_short_help = true, help_heading = FIELDS)]
    pub probabilities: Option<FieldPath>,
    /// The field with an interval's lower end [default: low]
    #[arg(long, value_name = "FIELD", hide_short_help = true, help_heading = FIELDS)]
    pub low: Option<FieldPath>,
    /// The field with an interval's upper end [default: high]
    #[arg(long, value_name = "FIELD", hide_short_help = true, help_heading = FIELDS)]
    pub high: Option<FieldPath>,
    /// The field with the score to rank by [default: score]
    #[arg(long, value_name = "FIELD", hide_short_help = true, help_heading = FIELDS)]
    pub score: Option<FieldPath>,
    /// The field with the arm of an experiment [default: arm]
    #[arg(long, value_name = "FIELD", hide_short_help = true, help_heading = FIELDS)]
    pub arm: Option<FieldPath>,
    /// The field with the value of an equity curve [default: value]
    #[arg(long, value_name = "FIELD", hide_short_help = true, help_heading = FIELDS)]
    pub value: Option<FieldPath>,
    /// The field with the benchmark's level [default: benchmark]
    #[arg(long, value_name = "FIELD", hide_short_help = true, help_heading = FIELDS)]
    pub benchmark: Option<FieldPath>,

    /// The input flag of that name.
    #[arg(skip)]
    pub date_order: Option<DateOrder>,
}

impl Settings {
    /// The flags that were given, of those that only some reports read.
    pub fn particular_flags(&self) -> impl Iterator<Item = &'static str> {
        let given = [
            ("bins", self.bins.is_some()),
            ("at", self.at.is_some()),
            ("order", !self.order.is_empty()),
            ("level", self.level.is_some()),
            ("baseline", !self.baseline.is_empty()),
            ("top", self.top.is_some()),
            ("key", !self.key.is_empty()),
            ("control", self.control.is_some()),
            ("risk-free", self.risk_free.is_some()),
            ("trials", self.trials.is_some()),
            ("probability", self.probability.is_some()),
            ("confidence", self.confidence.is_some()),
            ("probabilities", self.probabilities.is_some()),
            ("low", self.low.is_some()),
            ("high", self.high.is_some()),
            ("score", self.score.is_some()),
            ("arm", self.arm.is_some()),
            ("value", self.value.is_some()),
            ("benchmark", self.benchmark.is_some()),
        ];
        given.into_iter().filter_map(|(flag, given)| given.then_some(flag))
    }

    /// Declares the field of a row's date, and the one that stands in for it.
    pub fn date_fields(&self, fields: &mut Fields) -> [Field; 2] {
        let dates = [fields.redirected("date", self.date.as_ref()), fields.named("resolve.start")];
        if self.period.is_some() {
            fields.need(&dates, "--period needs it; name another with --date");
        }
        dates
    }

    pub fn cuts_or(&self, default: &[f64]) -> Vec<f64> {
        self.at.as_ref().map_or(default, |cuts| &cuts.0).into()
    }
}

/// Rising numbers from 0 to 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cuts(Vec<f64>);

impl FromStr for Cuts {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let cut = |cut: &str| cut.trim().parse().ok().filter(|cut| (0.0..=1.0).contains(cut));
        match text.split(',').map(cut).collect::<Option<Vec<f64>>>() {
            Some(cuts) if cuts.is_sorted_by(|a, b| a < b) => Ok(Self(cuts)),
            _ => bail!("write rising numbers from 0 to 1, such as 0.35,0.65"),
        }
    }
}
