//! Text as people type it: repair, folding with offsets, word lists, numbers, and which
//! differences between two wordings are harmless.

mod amounts;
pub mod characters;
pub mod digest;
mod dress;
pub mod fold;
pub mod harmless;
pub mod lexicon;
pub mod markup;
pub mod missing;
pub mod names;
pub mod number;
pub mod phrase;
pub mod places;
pub mod repair;
pub mod settings;
pub mod tokens;
mod typos;
pub mod words;
