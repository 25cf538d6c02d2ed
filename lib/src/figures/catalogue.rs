//! Every figure that a report writes: its name, unit, suppression family and titles.
//!
//! A figure that is missing here fails a test, so none can reach the public by being forgotten.

use serde::{Deserialize, Serialize};

use super::Lang;

/// A report of `score`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum ReportName {
    /// Hit rates against base rates, and whether luck explains the lift
    Verdicts,
    /// Whether stated confidence matches how often the verdict was right
    Calibration,
}

impl ReportName {
    /// The field that tells a group's rows apart.
    pub fn key(self) -> &'static str {
        match self {
            Self::Verdicts => "verdict",
            Self::Calibration => "bin",
        }
    }

    /// The report's figures, in the order in which they are written.
    pub fn figures(self) -> &'static [Figure] {
        match self {
            Self::Verdicts => VERDICTS,
            Self::Calibration => CALIBRATION,
        }
    }

    /// The figure with this name.
    pub fn figure(self, name: &str) -> Option<&'static Figure> {
        self.figures().iter().find(|figure| figure.name == name)
    }

    /// Whether the report writes this field. Any other field of its rows is a group field.
    pub fn writes(self, name: &str) -> bool {
        name == "report" || name == self.key() || self.figure(name).is_some()
    }
}

/// What a figure measures, which decides how it is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A number of rows or things.
    Count,
    /// A fraction, shown as a percentage.
    Rate,
    /// A difference of two rates, shown in percentage points.
    Points,
    /// A gain or loss as a fraction of the stake.
    Return,
    /// A number with no unit.
    Score,
    /// One of a few conclusions.
    Words,
}

/// What a figure gives away about outcomes, which decides when it may be published.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Nothing: always shown.
    Counts,
    /// The hits of its own cell.
    Hits,
    /// Those, and the hits of its whole group.
    GroupHits,
    /// The hits of every occupied bin.
    Bins,
    /// [`Self::Hits`] in a bin, and [`Self::Bins`] in a total.
    BinsInTotal,
    /// The outcomes of all its group's rows, whatever their verdict.
    Base,
    /// As [`Self::Base`], and also those of the group's unclear rows.
    Direction,
    /// As [`Self::Base`], except that `TOO_FEW` follows from counts alone.
    Conclusion,
    /// The excess returns of the `excess_n` rows.
    Excess,
    /// The gains of the `pnl_n` rows.
    Pnl,
}

/// An entry of the catalogue.
#[derive(Debug)]
pub struct Figure {
    /// The field that holds it.
    pub name: &'static str,
    /// What it measures.
    pub unit: Unit,
    /// What it gives away.
    pub family: Family,
    english: &'static str,
    chinese: &'static str,
}

impl Figure {
    /// The heading of its column.
    pub fn title(&self, lang: Lang) -> &'static str {
        lang.pick(self.english, self.chinese)
    }
}

const fn figure(
    name: &'static str,
    unit: Unit,
    family: Family,
    english: &'static str,
    chinese: &'static str,
) -> Figure {
    Figure { name, unit, family, english, chinese }
}

#[rustfmt::skip]
const VERDICTS: &[Figure] = &[
    figure("n", Unit::Count, Family::Counts, "scored", "已评分"),
    figure("pending", Unit::Count, Family::Counts, "pending", "待定"),
    figure("unclear", Unit::Count, Family::Counts, "unclear", "无法判读"),
    figure("unanswered", Unit::Count, Family::Counts, "unanswered", "未作答"),
    figure("excluded", Unit::Count, Family::Counts, "excluded", "已排除"),
    figure("coverage", Unit::Rate, Family::Counts, "coverage", "覆盖率"),
    figure("forced", Unit::Count, Family::Counts, "forced", "强制作答"),
    figure("degraded", Unit::Count, Family::Counts, "degraded", "降级作答"),
    figure("hits", Unit::Count, Family::Hits, "hits", "命中数"),
    figure("hit_rate", Unit::Rate, Family::Hits, "right", "命中率"),
    figure("hit_lo", Unit::Rate, Family::Hits, "hit rate, low end", "命中率下限"),
    figure("hit_hi", Unit::Rate, Family::Hits, "hit rate, high end", "命中率上限"),
    figure("base_n", Unit::Count, Family::Counts, "scored in the group", "组内已评分"),
    figure("base_hits", Unit::Count, Family::Base, "times it was right", "该判断成立次数"),
    figure("base_rate", Unit::Rate, Family::Base, "base rate", "基准率"),
    figure("recall", Unit::Rate, Family::Base, "recall", "召回率"),
    figure("lift", Unit::Points, Family::Base, "lift", "提升"),
    figure("lift_lo", Unit::Points, Family::Base, "lift, low end", "提升下限"),
    figure("lift_hi", Unit::Points, Family::Base, "lift, high end", "提升上限"),
    figure("windows", Unit::Count, Family::Counts, "independent windows", "独立窗口数"),
    figure("conclusion", Unit::Words, Family::Conclusion, "conclusion", "结论"),
    figure("share", Unit::Rate, Family::Counts, "share of calls", "判断占比"),
    figure("up_rate", Unit::Rate, Family::Direction, "rose", "上涨占比"),
    figure("flat_rate", Unit::Rate, Family::Direction, "stayed flat", "持平占比"),
    figure("down_rate", Unit::Rate, Family::Direction, "fell", "下跌占比"),
    figure("majority_rate", Unit::Rate, Family::Base, "commonest answer", "最常见答案命中率"),
    figure("excess_n", Unit::Count, Family::Counts, "with a benchmark", "有基准的判断"),
    figure("excess_mean", Unit::Return, Family::Excess, "excess return", "平均超额收益"),
    figure("excess_lo", Unit::Return, Family::Excess, "excess return, low end", "超额收益下限"),
    figure("excess_hi", Unit::Return, Family::Excess, "excess return, high end", "超额收益上限"),
    figure("beat_rate", Unit::Rate, Family::Excess, "beat the benchmark", "跑赢基准占比"),
    figure("pnl_n", Unit::Count, Family::Counts, "trades", "交易笔数"),
    figure("pnl_rate", Unit::Return, Family::Pnl, "return on trades", "交易收益率"),
    figure("win_rate", Unit::Rate, Family::Pnl, "trades won", "胜率"),
    figure("win_lo", Unit::Rate, Family::Pnl, "trades won, low end", "胜率下限"),
    figure("win_hi", Unit::Rate, Family::Pnl, "trades won, high end", "胜率上限"),
];

#[rustfmt::skip]
const CALIBRATION: &[Figure] = &[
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
