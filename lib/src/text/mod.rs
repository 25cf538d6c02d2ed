//! Text as people type it: folding, number spellings and the wording of messages.

pub mod fold;
pub mod lexicon;
pub mod names;
pub mod number;
pub mod phrase;
