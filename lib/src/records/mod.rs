//! The record engine: lines are cut into chunks, scanned for a few fields without building a
//! tree, worked on by threads, and taken back in order.

pub mod batch;
pub mod chunk;
pub mod condition;
pub mod fields;
pub mod groups;
pub mod json;
mod labels;
pub mod literal;
pub mod ordered;
pub mod scan;
pub mod splice;
pub mod tuples;
mod walk;

/// The largest record or document, also after decompression.
pub const SIZE_LIMIT: usize = 64 << 20;
/// Why something past [`SIZE_LIMIT`] is refused.
pub const TOO_LARGE: &str = "larger than the limit of 64 MiB; split it or drop its largest field";
/// Why bytes that do not decode are refused.
pub const NOT_UTF8: &str = "the bytes are not UTF-8; name their encoding, as in --encoding gbk";
