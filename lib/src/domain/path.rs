//! Dotted paths to fields.

use std::{fmt, str::FromStr};

/// A field's place in a record: `choices.0.message`. A step of digits also indexes a list.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct FieldPath(Vec<String>);

impl FieldPath {
    /// A path that the program itself spells, with dots between its steps.
    pub fn dotted(path: &str) -> Self {
        Self(path.split('.').map(String::from).collect())
    }

    /// A top-level field, whatever characters its name holds.
    pub fn key(name: &str) -> Self {
        Self(vec![name.to_owned()])
    }

    /// The path of a key inside this field.
    pub fn child(&self, key: &str) -> Self {
        Self([&self.0[..], &[key.into()]].concat())
    }

    /// Never empty.
    pub fn steps(&self) -> &[String] {
        &self.0
    }
}

impl FromStr for FieldPath {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim() {
            "" => Err("a field's name is missing; write one such as gold.label"),
            path => Ok(Self::dotted(path)),
        }
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("."))
    }
}
