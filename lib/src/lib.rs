//! The logic behind probity's filters.
//!
//! The shared layers are listed first, and each imports only those above it. No filter imports
//! another. Statistics and matching are pure functions with no I/O.

mod text;

pub mod stats;

mod domain;

mod records;

mod io;

mod figures;

mod scoring;

mod render;

pub mod cli;

pub mod ask;
pub mod export;
pub mod gate;
pub mod ground;
pub mod guard;
pub mod ingest;
pub mod normalize;
pub mod parse;
pub mod resolve;
pub mod score;
pub mod suppress;
pub mod vote;
