//! Parquet in and out.
//!
//! What Parquet's types cannot say about a record is written in the file's footer, and reading
//! undoes it. Values survive; key order and the spelling of numbers need not.

mod build;
mod columns;
mod encode;
mod footer;
mod read;
mod shape;
mod write;

pub use read::{ParquetFile, RowGroup};
pub use shape::Shape;
pub use write::ParquetWriter;
