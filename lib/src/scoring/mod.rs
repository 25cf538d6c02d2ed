//! Counting records into the rows of reports.
//!
//! Threads count rows into cells of a group, a slot and an outcome ([`census`]). Each report is
//! one module of [`reports`] that derives its rows from those counts, and from a tally of its own.

pub mod census;
pub mod coding;
mod events;
mod groups;
mod keys;
mod ledger;
mod measure;
pub mod partial;
pub mod report;
pub mod reports;
pub mod scores;
pub mod settings;
