//! `parse-verdict`: raw model output to typed fields.
//!
//! A wrong value is worse than none, so unknown is null, and nothing is defaulted, clamped,
//! rounded or guessed. [`find`] collects the statements in an answer, [`json`] reads JSON however
//! broken, and [`fit`] turns statements into values of the [`schema`].

mod answer;
mod cli;
mod find;
mod fit;
mod items;
mod json;
mod lint;
mod notes;
mod schema;
mod vocabulary;

pub use cli::{Args, run};
