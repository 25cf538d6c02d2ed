//! The records of `gate`.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CriterionStatus {
    Pass,
    Fail,
    Underpowered,
    Missing,
    Early,
}

/// What became of one criterion.
#[derive(Debug, Serialize, Deserialize)]
pub struct Decision {
    pub criterion: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    pub status: CriterionStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether the criteria together meet `require`.
    pub gate_met: bool,
    pub today: String,
    pub sha256: String,
    /// The count and tested fields of each selected row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed: Option<Vec<Map<String, Value>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LessonState {
    Candidate,
    Adopted,
    Demoted,
}

/// Where one lesson stands.
#[derive(Debug, Serialize, Deserialize)]
pub struct Standing {
    pub lesson: String,
    pub state: LessonState,
    pub n: u64,
    pub hits: u64,
    pub skipped: u64,
    pub e_value: f64,
    pub e_needed: f64,
    pub history: Vec<Change>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Change {
    pub state: LessonState,
    pub n: u64,
    pub reason: String,
}
