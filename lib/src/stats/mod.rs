//! Statistics, as pure functions. Intervals are 95%, and undefined is `None`, never NaN.

mod betting;
mod brier;
mod dependence;
mod exact;
mod isotonic;
mod lift;
mod mean;
mod proportion;
mod ranking;
mod scoring_rules;
mod sharpe;
mod significance;
mod student;

pub use betting::Bets;
pub use brier::{Corp, Forecasts, Murphy, corp, murphy};
pub use dependence::{Dependence, Timeline};
pub use exact::ExactSum;
pub use isotonic::isotonic;
pub use lift::{Call, Lift, Lifts, lifts};
pub use mean::{Moments, SlotSum, is_summable, mean_and_deviation, mean_interval};
pub use proportion::{Proportion, ratio, wilson};
pub use ranking::Ranking;
pub use scoring_rules::{ranked_probability_score, winkler};
pub use sharpe::{Sharpe, luckiest_of, max_drawdown};
pub use significance::{holm, sign_test};
pub use student::t_quantile;

/// The two ends of a 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub lo: f64,
    /// The upper end.
    pub hi: f64,
}
