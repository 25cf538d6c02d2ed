//! `vote`: each group of ballots as one verdict. A tie is never HOLD.

mod ballots;
mod cli;
mod count;

pub use cli::{Args, run};
