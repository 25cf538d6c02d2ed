//! The rows that reports are made of, and one catalogue of their figures.

mod calibration;
mod catalogue;
mod grounding;
mod verdicts;

pub(crate) use calibration::{CalibrationRow, Decomposition};
pub use catalogue::{Family, Figure, ReportName, Unit};
pub(crate) use grounding::{GroundStatus, Grounding, Mention, Span};
pub(crate) use verdicts::{Conclusion, Ledger, VerdictsRow};

/// The value of a group field in a margin, and of the verdict or bin in a total.
pub const ALL: &str = "*";

/// A language that reports are written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Lang {
    /// English
    #[default]
    En,
    /// Chinese
    Zh,
}

impl Lang {
    /// The one of two wordings that is in this language.
    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::En => english,
            Self::Zh => chinese,
        }
    }
}
