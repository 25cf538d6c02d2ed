//! The word lists in `data/vocabulary.toml`, which says what each is for.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use crate::text::lexicon::{Lexicon, Words};

pub static WORDS: LazyLock<Vocabulary> = LazyLock::new(|| {
    toml::from_str(include_str!("data/vocabulary.toml"))
        .expect("the built-in vocabulary is well formed")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    pub label_keys: Vec<String>,
    pub key_leads: Vec<String>,
    pub final_marks: Vec<String>,
    pub other_hints: Words,
    pub wrappers: Vec<String>,
    pub placeholders: Words,
    pub end_tokens: Vec<String>,

    pub true_words: Vec<String>,
    pub false_words: Vec<String>,
    pub fillers: Words,
    pub negations: Words,
    pub hedges: Words,
    pub conditions: Words,
    pub trailing_conditions: Words,
    pub verbs: Words,
    pub approvals: Words,
    pub retractions: Words,
    pub reversals: Words,
    pub reasons: Words,
    pub notes: Words,
    pub alternatives: Words,
    pub compounds: Words,
    pub idioms: Words,
    pub everyday_verbs: Words,
    pub objects: Words,
    pub everyday_labels: Words,
    pub suffixes: Words,

    pub recommendations: Words,
    pub conclusions: Words,
    pub conjunctions: Words,
    pub copulas: Vec<String>,

    pub approximations: Words,
    pub currencies: Vec<String>,
    pub percents: Words,
    pub fractions: Words,
    pub scales: Words,
    pub bounds: Words,
    #[serde(deserialize_with = "lexicon")]
    pub multipliers: Lexicon<i32>,
    pub levels: BTreeMap<String, f64>,
}

fn lexicon<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Lexicon<i32>, D::Error> {
    Ok(BTreeMap::<String, i32>::deserialize(deserializer)?.into_iter().collect())
}
