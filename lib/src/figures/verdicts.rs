//! A row of the `verdicts` report.

use serde::{Deserialize, Serialize};

/// What the interval of the lift allows one to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Conclusion {
    Supported,
    WorseThanBase,
    IndistinguishableFromLuck,
    TooFew,
}

/// One label of one group, or its total. The catalogue says what each figure is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct VerdictsRow {
    pub verdict: String,
    pub n: u64,
    pub pending: u64,
    pub unclear: u64,
    pub unanswered: u64,
    pub excluded: u64,
    pub coverage: Option<f64>,
    pub forced: u64,
    pub degraded: u64,
    pub hits: Option<u64>,
    pub hit_rate: Option<f64>,
    pub hit_lo: Option<f64>,
    pub hit_hi: Option<f64>,
    pub base_n: Option<u64>,
    pub base_hits: Option<u64>,
    pub base_rate: Option<f64>,
    pub recall: Option<f64>,
    pub lift: Option<f64>,
    pub lift_lo: Option<f64>,
    pub lift_hi: Option<f64>,
    pub windows: Option<u64>,
    pub conclusion: Option<Conclusion>,
    pub share: Option<f64>,
    pub up_rate: Option<f64>,
    pub flat_rate: Option<f64>,
    pub down_rate: Option<f64>,
    pub majority_rate: Option<f64>,
    #[serde(flatten)]
    pub ledger: Ledger,
}

/// What following the verdicts would have earned, as rates and never as sums of money.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub excess_n: u64,
    pub excess_mean: Option<f64>,
    pub excess_lo: Option<f64>,
    pub excess_hi: Option<f64>,
    pub beat_rate: Option<f64>,
    pub pnl_n: u64,
    pub pnl_rate: Option<f64>,
    pub win_rate: Option<f64>,
    pub win_lo: Option<f64>,
    pub win_hi: Option<f64>,
}
