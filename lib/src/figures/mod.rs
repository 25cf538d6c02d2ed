//! The rows that reports are made of, and what each figure of them is.

mod calibration;
mod catalogue;
mod decisions;
mod grounding;
mod suppression;
mod verdicts;

pub use calibration::{CALIBRATION, CalibrationRow, Decomposition};
pub use catalogue::{Family, Figure, Unit};
pub use decisions::{Change, CriterionStatus, Decision, LessonState, Standing};
pub use grounding::{GroundStatus, Grounding, Mention, Span};
pub use suppression::{HidingReason, HidingStatus, Suppression};
pub use verdicts::{Conclusion, FEWEST_ROWS, FEWEST_WINDOWS, Ledger, VERDICTS, VerdictsRow};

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
