//! Labels, which compare without letter case, width or surrounding space.

use crate::text::fold::caseless;

/// The built-in verdicts that a rise proves right.
pub const BUY_LABELS: [&str; 2] = ["BUY", "ACCUMULATE"];
/// The built-in verdict that a flat market proves right.
pub const HOLD_LABELS: [&str; 1] = ["HOLD"];
/// The built-in verdicts that a fall proves right.
pub const SELL_LABELS: [&str; 2] = ["TRIM", "SELL"];
/// The name under which rows without a label are counted.
pub const UNCLEAR: &str = "UNCLEAR";

/// A label, whatever its spelling.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(String);

impl Label {
    pub fn new(spelling: &str) -> Self {
        Self(caseless(spelling).into_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it says that there is no label.
    pub fn is_unclear(&self) -> bool {
        self.0.eq_ignore_ascii_case(UNCLEAR)
    }

    /// Where the label stands among the built-in ones, from BUY to SELL.
    pub fn built_in_rank(&self) -> Option<usize> {
        let mut built_in = BUY_LABELS.iter().chain(&HOLD_LABELS).chain(&SELL_LABELS);
        built_in.position(|name| name.eq_ignore_ascii_case(&self.0))
    }

    /// The outcome of an event that the label stands for.
    pub fn as_bool(&self) -> Option<bool> {
        match self.as_str() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        }
    }
}
