//! `score`: skill against a base rate, with intervals.
//!
//! Threads count rows into cells of a group, a slot and an outcome ([`census`]). Each report is
//! one module that derives its rows from those counts, and from any tally of its own.

mod calibration;
mod census;
mod cli;
mod coding;
mod groups;
mod ledger;
mod report;
mod scores;
mod verdicts;

pub use cli::{Args, run};
