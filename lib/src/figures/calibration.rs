//! A row of the `calibration` report.

use serde::{Deserialize, Serialize};

use super::{Family, Figure, Unit, catalogue::figure};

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
    #[serde(skip_serializing)]
    pub suppress: Option<super::Suppression>,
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

#[rustfmt::skip]
pub const CALIBRATION: &[Figure] = &[
    figure("n", Unit::Count, Family::Counts, "scored", "已评分"),
    figure("hits", Unit::Count, Family::Hits, "hits", "命中数"),
    figure("hit_rate", Unit::Rate, Family::Hits, "true", "命中率"),
    figure("hit_lo", Unit::Rate, Family::Hits, "hit rate, low end", "命中率下限"),
    figure("hit_hi", Unit::Rate, Family::Hits, "hit rate, high end", "命中率上限"),
    figure("mean_confidence", Unit::Rate, Family::Hits, "stated", "自报置信度"),
    figure("brier", Unit::Score, Family::Hits, "Brier", "Brier 分数"),
    figure("base_brier", Unit::Score, Family::GroupHits, "constant's Brier", "常数的 Brier 分数"),
    figure("ece", Unit::Points, Family::BinsInTotal, "gap", "校准误差"),
    figure("invalid", Unit::Count, Family::Counts, "invalid", "无效"),
    figure("zero_confidence", Unit::Count, Family::Counts, "zero confidence", "置信度为零"),
    figure("reliability", Unit::Score, Family::Bins, "reliability", "可靠性"),
    figure("resolution", Unit::Score, Family::Bins, "resolution", "分辨力"),
    figure("uncertainty", Unit::Score, Family::Hits, "uncertainty", "不确定性"),
    figure("within", Unit::Score, Family::Bins, "within bins", "箱内余项"),
    figure("resolution_luck", Unit::Score, Family::Hits, "resolution by luck", "随机分辨力"),
    figure("mcb", Unit::Score, Family::Bins, "miscalibration", "失准度"),
    figure("dsc", Unit::Score, Family::Bins, "discrimination", "区分度"),
    figure("distinct", Unit::Count, Family::Bins, "distinct confidences", "置信度取值数"),
    figure("top_share", Unit::Rate, Family::Bins, "commonest confidence's share", "最常见置信度占比"),
];
