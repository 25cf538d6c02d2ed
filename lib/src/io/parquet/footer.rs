//! The note in a Parquet file's footer that makes its records whole again.
//!
//! Places are JSON Pointers (RFC 6901), with `*` for every item of a list. Files that users
//! have stored must open for ever, so any change to this format needs a new version.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use parquet::file::metadata::{FileMetaData, KeyValue};
use serde::{Deserialize, Serialize};

const KEY: &str = "probity";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Footer {
    version: u32,
    /// The places whose strings are JSON text.
    pub json: BTreeSet<String>,
    /// The places where null always stands for an absent field.
    pub absent: BTreeSet<String>,
    /// The column that lists each row's absent fields, at places that also have real nulls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub absent_column: Option<String>,
    /// The only column, when it holds each whole record as JSON text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record_column: Option<String>,
}

impl Footer {
    /// A file from another program has an empty one.
    pub fn read(metadata: &FileMetaData) -> Result<Self> {
        let entry =
            metadata.key_value_metadata().into_iter().flatten().find(|entry| entry.key == KEY);
        let Some(text) = entry.and_then(|entry| entry.value.as_deref()) else {
            return Ok(Self::default());
        };
        let footer: Self = serde_json::from_str(text).context("its probity metadata is damaged")?;
        if footer.version > VERSION {
            bail!("a later probity wrote it (format {}); upgrade to read it", footer.version);
        }
        Ok(footer)
    }

    pub fn entry(&self) -> Result<KeyValue> {
        Ok(KeyValue::new(
            KEY.into(),
            serde_json::to_string(&Self { version: VERSION, ..self.clone() })?,
        ))
    }
}

/// The place one step below another.
pub fn below(place: &str, step: &str) -> String {
    format!("{place}/{}", step.replace('~', "~0").replace('/', "~1"))
}
