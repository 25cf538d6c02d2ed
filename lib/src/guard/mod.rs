//! `guard`: the last check between an agent and a broker.
//!
//! It fails closed: whatever is missing, stale or not understood refuses the order. Money is exact.

mod account;
mod cli;
mod ledger;
mod order;
mod rules;

pub use cli::{Args, run};
