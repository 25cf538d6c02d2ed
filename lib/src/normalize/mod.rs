//! `normalize`: repair text, unify labels, and screen samples.

mod aliases;
mod cli;
mod edit;
mod reruns;

pub use cli::{Args, run};
