//! The word lists in `data/wording.toml`, which says what each is for.

use std::{collections::BTreeMap, sync::LazyLock};

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

pub static WORDING: LazyLock<Wording> = LazyLock::new(|| {
    toml::from_str(include_str!("data/wording.toml"))
        .expect("the built-in word lists are well formed")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub function_words: HashSet<String>,
    pub negations: HashSet<String>,
    pub not_negations: HashSet<String>,
    pub fillers: HashSet<String>,
    pub asides: HashSet<String>,
    pub not_fillers: HashSet<String>,
    pub fillers_still: HashSet<String>,
    pub slips: Vec<String>,
    pub misreadings: Vec<(String, String)>,
    pub loaded_starts: HashSet<String>,
    pub magnitudes: HashSet<String>,
    pub contractions: HashMap<String, String>,
    pub endings: BTreeMap<String, String>,
    pub numerals: HashMap<String, u32>,
    pub multipliers: HashMap<String, u32>,
    pub units: BTreeMap<String, Vec<String>>,
    pub months: HashMap<String, u32>,
}
