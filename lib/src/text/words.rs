//! The word lists in `data/wording.toml`, which says what each is for.

use std::{collections::BTreeMap, sync::LazyLock};

use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

pub static WORDING: LazyLock<Wording> = LazyLock::new(|| {
    // Tokens are decomposed, so `não` must be too.
    toml::from_str(&String::from_iter(include_str!("data/wording.toml").nfd()))
        .expect("the built-in word lists are well formed")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub function_words: HashSet<String>,
    pub negations: HashSet<String>,
    pub not_negations: HashSet<String>,
    pub denials: HashSet<String>,
    pub answers: HashSet<String>,
    pub minuses: HashSet<String>,
    pub cased_units: HashSet<String>,
    pub other_with_a_hyphen: HashSet<String>,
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
