//! `gate`: decisions by rules that were fixed before the data came.

mod cli;
mod comparison;
mod criteria;
mod lessons;
mod trials;

pub use cli::{Args, run};
