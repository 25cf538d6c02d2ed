//! Tests that drive the real executables. Generated inputs are seeded, so a failure repeats.
#![allow(clippy::unwrap_used)]

mod documents;
mod examples;
mod gate;
mod generate;
mod ground;
mod guard;
mod model;
mod normalize;
mod parquet;
mod parse;
mod resolve;
mod rules;
mod score;
mod shards;
mod shell;
mod suite;
mod suppress;
mod tables;
