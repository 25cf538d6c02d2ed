//! Files in and out: opening, decoding, tables and their typing, Parquet, atomic writes.
//!
//! Every filter reads through [`read::read`], so every table format works everywhere.

pub mod decode;
pub mod folder;
pub mod format;
mod json_document;
pub mod output;
pub mod parquet;
pub mod pattern;
pub mod pipe;
pub mod read;
pub mod source;
pub mod spool;
mod table;
