//! One vocabulary for labels that were spelled in several ways.

use anyhow::{Result, anyhow, bail};
use foldhash::HashMap;
use indexmap::IndexMap;

use crate::{
    domain::Label,
    text::{repair::repaired, settings::from_toml},
};

#[derive(Default)]
pub struct Aliases(HashMap<Label, String>);

fn label(spelling: &str) -> Label {
    Label::new(&repaired(spelling).split_whitespace().collect::<Vec<_>>().join(" "))
}

impl Aliases {
    /// From lines of `CANONICAL = ["other", "spellings"]`.
    pub fn parse(toml: &str) -> Result<Self> {
        let table: IndexMap<String, Vec<String>> = from_toml(toml).map_err(|error| {
            anyhow!("{error}; write lines such as BUY = [\"long\"], with quotes around a name that is not ASCII")
        })?;
        let mut aliases = HashMap::default();
        for (canonical, spellings) in &table {
            for spelling in spellings.iter().chain([canonical]) {
                if let Some(other) = aliases
                    .insert(label(spelling), canonical.clone())
                    .filter(|other| other != canonical)
                {
                    bail!("{spelling} stands for both {other} and {canonical}; remove one");
                }
            }
        }
        Ok(Self(aliases))
    }

    /// The canonical spelling, or else the label trimmed, folded and in upper case.
    pub fn unify(&self, spelling: &str) -> String {
        let label = label(spelling);
        self.0.get(&label).cloned().unwrap_or_else(|| label.as_str().to_uppercase())
    }
}
