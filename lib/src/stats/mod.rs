//! Statistics, as pure functions. Intervals are 95%, and undefined is `None`, never NaN.

mod brier;
mod dependence;
mod exact;
mod isotonic;
mod lift;
mod mean;
mod proportion;
mod student;

pub use brier::{Corp, Forecasts, Murphy, corp, murphy};
pub use dependence::{Dependence, Timeline};
pub use exact::ExactSum;
pub use isotonic::isotonic;
pub use lift::{Call, Lift, Lifts, lifts};
pub use mean::{Moments, SlotSum, mean_interval};
pub use proportion::{Proportion, ratio, wilson};
pub use student::t_quantile;

/// The two ends of a 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub lo: f64,
    /// The upper end.
    pub hi: f64,
}
