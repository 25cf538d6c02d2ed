//! `score`: skill against a base rate, with intervals. The reports are in `scoring`.

mod cli;
mod shards;
mod tiers;

pub use cli::{Args, run};
