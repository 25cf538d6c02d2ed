//! Statuses that one filter writes and another reads.

use serde::{Deserialize, Serialize};

/// The fields in which `resolve` writes what happened afterwards.
pub const RESOLVE_FIELDS: [&str; 8] =
    ["horizon", "end", "return", "direction", "truth", "excess", "pnl", "sample"];

/// The fields that scores are always grouped on where present, and never pooled over.
pub const FIXED_GROUPS: [&str; 2] = ["horizon", "sample"];

/// The statuses that take a row out of every report.
pub const EXCLUSIONS: [(&str, &str); 2] =
    [("normalize.status", "excluded"), ("resolve.status", "skipped")];

/// The statuses of a row that no model answered.
pub const FAILURES: [(&str, &str); 2] = [("ask.status", "degraded"), ("vote.status", "degraded")];

/// Whether a verdict has an outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ResolveStatus {
    Ok,
    /// The outcome may still come.
    Pending,
    /// It never will.
    Skipped,
}

/// Where a price went over a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Flat,
    Down,
}

/// What a row is to `score`. Only scored rows enter a denominator, but all are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowKind {
    Scored,
    /// The truth is not known yet.
    Pending,
    /// The model answered, but gave no verdict.
    Unclear,
    /// The model was not reached.
    Unanswered,
    /// Screened out, or skipped by `resolve`.
    Excluded,
}
