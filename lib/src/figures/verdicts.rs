//! A row of the `verdicts` report.

use serde::{Deserialize, Serialize};

use super::{Family, Figure, Lang, Unit, catalogue::figure};

/// The default for the fewest rows that allow a conclusion, by the usual rule of thumb.
pub const FEWEST_ROWS: u64 = 30;
/// With fewer independent windows, no variance estimate can be trusted.
pub const FEWEST_WINDOWS: u64 = 4;

/// What the interval of a lift, or of a difference between arms, allows one to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Conclusion {
    Supported,
    WorseThanBase,
    IndistinguishableFromLuck,
    TooFew,
    More,
    Fewer,
}

impl Conclusion {
    pub fn lacks_data(n: u64, min_n: u64, windows: Option<u64>) -> bool {
        n < min_n || windows.is_some_and(|windows| windows < FEWEST_WINDOWS)
    }

    pub fn words(conclusion: Option<Self>, lang: Lang) -> &'static str {
        match conclusion {
            Some(Self::Supported) => lang.pick("better than luck", "好于运气"),
            Some(Self::WorseThanBase) => lang.pick("worse than luck", "不如运气"),
            Some(Self::IndistinguishableFromLuck) => lang.pick("could be luck", "可能只是运气"),
            Some(Self::TooFew) => lang.pick("too few to tell", "样本太少"),
            Some(Self::More) => lang.pick("more than the control", "多于对照组"),
            Some(Self::Fewer) => lang.pick("fewer than the control", "少于对照组"),
            None => "–",
        }
    }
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
    #[serde(skip_serializing)]
    pub suppress: Option<super::Suppression>,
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

#[rustfmt::skip]
pub const VERDICTS: &[Figure] = &[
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
