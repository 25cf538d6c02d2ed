//! The `ground` object of a record.

use serde::{Deserialize, Serialize};

/// What became of a quote. The first that fits wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GroundStatus {
    NoQuote,
    NoSource,
    /// Only function words or punctuation.
    Trivial,
    Exact,
    /// Equal after folding.
    Normalized,
    /// Only harmless differences remain.
    Fuzzy,
    /// Several spans.
    Stitched,
    /// In a document other than the one cited.
    Elsewhere,
    /// A passage is close, but a difference is not harmless.
    Altered,
    NotFound,
}

impl GroundStatus {
    /// `None` when the quote could not be judged.
    pub fn grounded(self) -> Option<bool> {
        match self {
            Self::NoQuote | Self::NoSource => None,
            Self::Exact | Self::Normalized | Self::Fuzzy | Self::Stitched => Some(true),
            Self::Trivial | Self::Elsewhere | Self::Altered | Self::NotFound => Some(false),
        }
    }
}

/// A stretch of the original text. Ends are exclusive, and lines and pages count from 1.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Span {
    /// In code points.
    pub start: usize,
    pub end: usize,
    /// In UTF-8.
    pub byte_start: usize,
    pub byte_end: usize,
    pub line: usize,
    pub page: usize,
}

/// Where something stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mention {
    pub doc_id: Option<String>,
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grounding {
    pub grounded: Option<bool>,
    pub status: GroundStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Likeness, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    #[serde(flatten)]
    pub mention: Option<Mention>,
    /// The source's words, where they do not become the quote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passage: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occurrences: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub also: Option<Vec<Mention>>,
    /// The field that holds the quote, where that is not `quote`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
}

impl Grounding {
    /// With nothing else to say yet.
    pub fn new(status: GroundStatus, reason: Option<String>) -> Self {
        Self {
            grounded: status.grounded(),
            status,
            reason,
            score: None,
            mention: None,
            passage: None,
            occurrences: None,
            also: None,
            field: None,
        }
    }
}
