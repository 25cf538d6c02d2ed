//! A row of the `calibration` report.

use serde::{Deserialize, Serialize};

/// One bin of one group, or its total. The catalogue says what each figure is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CalibrationRow {
    pub bin: String,
    pub n: u64,
    pub hits: Option<u64>,
    pub hit_rate: Option<f64>,
    pub hit_lo: Option<f64>,
    pub hit_hi: Option<f64>,
    pub mean_confidence: Option<f64>,
    pub brier: Option<f64>,
    pub base_brier: Option<f64>,
    pub ece: Option<f64>,
    /// Only in a total.
    #[serde(flatten)]
    pub total: Option<Decomposition>,
}

/// The rows left out, and where the Brier score comes from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Decomposition {
    pub invalid: u64,
    pub zero_confidence: u64,
    pub reliability: Option<f64>,
    pub resolution: Option<f64>,
    pub uncertainty: Option<f64>,
    pub within: Option<f64>,
    pub resolution_luck: Option<f64>,
    pub mcb: Option<f64>,
    pub dsc: Option<f64>,
    pub distinct: Option<u64>,
    pub top_share: Option<f64>,
}
