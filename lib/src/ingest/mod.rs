//! `ingest`: files as people save them, to records.

mod cli;
mod document;
mod plan;

pub use cli::{Args, run};
