//! `suppress`: hiding small cells, and whatever would give them away.
//!
//! A table's finest cells are unknowns, and what is shown are sums of them ([`layout`]). A small
//! unknown is safe when there is a change to the unknowns that moves it and leaves every shown sum
//! as it is ([`witness`]). Whatever cannot be understood or proved is refused or hidden.

mod cli;
mod counts;
mod fit;
mod layout;
mod mark;
mod protect;
mod scores;
mod witness;

pub use cli::{Args, run};
