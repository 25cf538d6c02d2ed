//! The bookkeeping of `suppress`. It carries no value of any figure.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HidingStatus {
    Shown,
    Partial,
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HidingReason {
    TooFewRows,
    /// It would give away a small cell, or the few rows since an earlier release.
    Complement,
    /// In a count table, either of those: which one is itself a secret.
    SmallOrComplement,
    DerivedFigures,
    SmallBins,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Suppression {
    pub status: HidingStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<HidingReason>,
    #[serde(default)]
    pub fields: Vec<String>,
    pub release: u64,
}

impl Suppression {
    pub fn hides(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field == name)
    }

    /// What stands in place of a hidden figure.
    pub fn word(lang: super::Lang) -> &'static str {
        lang.pick("hidden", "已隐藏")
    }
}
