//! `export`: records as a table, a report or a file for another program.

mod cli;
mod flatten;
mod page;
mod selection;
mod spreadsheet;

pub use cli::{Args, run};
