//! `resolve`: attach what happened afterwards. It is the only place that computes a forward return.

mod attach;
mod cli;
mod exceptions;
mod market;
mod outcomes;
mod price_files;
mod price_rows;
mod window;

pub use cli::{Args, run};
