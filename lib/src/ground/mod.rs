//! `ground`: find each quote in its source and take the source's own words, or say why not.
//!
//! Calling a changed quote real is the worst error, and refusing an honest one the next. A
//! [`corpus`] proposes a few places, [`walk`] accepts one only if every difference is harmless, and
//! [`likeness`] explains a refusal.

mod cli;
mod corpus;
mod document;
mod edges;
mod layout;
mod likeness;
mod quote;
mod search;
mod verdict;
mod walk;

pub use cli::{Args, run};
