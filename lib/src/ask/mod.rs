//! `ask`: one chat completion for each record. A failed call is null, never a stand-in answer.

mod cache;
mod caller;
mod cli;
mod image;
mod job;
mod seats;
mod server;

pub use cli::{Args, run};
