//! `ingest`: files as people save them, to records.

mod cli;
mod document;
mod docx;
mod feed;
mod html;
mod pdf_layout;
mod plan;
mod programs;
mod repeats;

pub use cli::{Args, run};
