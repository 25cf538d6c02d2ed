//! The record of every repair and loss.

use serde::Serialize;
use serde_json::value::RawValue;

/// What was done to a value, or why it is null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum What {
    /// Broken JSON was mended.
    Syntax,
    /// A fence, prose, an envelope or a wrapper was removed.
    Unwrapped,
    /// A key or label was respelled.
    Alias,
    /// Extra words were dropped.
    Annotated,
    Number,
    Word,
    /// A minus was dropped.
    Sign,
    /// One value was made a list.
    Wrapped,
    Stringified,
    Coerced,
    Missing,
    Unreadable,
    Ambiguous,
    Range,
    Truncated,
}

impl What {
    /// How a reason words the loss. `None` for a repair.
    pub fn loss(self) -> Option<&'static str> {
        Some(match self {
            Self::Missing => "is missing",
            Self::Unreadable => "is unreadable",
            Self::Ambiguous => "is ambiguous",
            Self::Range => "is out of range",
            Self::Truncated => "is cut off",
            _ => return None,
        })
    }
}

#[derive(Debug, Serialize)]
pub struct Note {
    /// Dotted, or empty for the whole text.
    pub path: String,
    pub what: What,
    /// What the model wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<Box<RawValue>>,
}

impl Note {
    pub fn on_whole_text(what: What) -> Self {
        Self { path: String::new(), what, raw: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ParseStatus {
    Ok,
    Repaired,
    Partial,
    /// A required field is null.
    Degraded,
}

/// The `parse` object.
#[derive(Serialize)]
pub struct Book {
    pub status: ParseStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub notes: Vec<Note>,
}
