//! A text or Markdown file as one record, with its text kept exactly.

use std::sync::Arc;

use anyhow::Result;
use encoding_rs::Encoding;
use indexmap::IndexMap;
use serde::Serialize;

use super::plan::Entry;
use crate::{
    io::{decode, format::Format, source::Source},
    records::{chunk::Chunk, json},
    text::digest::sha256,
};

#[derive(Serialize)]
struct Document<'a> {
    /// The id and the parts of the path, one of which may be the id.
    #[serde(flatten)]
    names: IndexMap<&'a str, &'a str>,
    text: &'a str,
    ingest: Book,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
enum Book {
    Ok {
        format: Format,
        /// SHA-256 of the text.
        hash: String,
    },
}

pub fn read(
    source: &Arc<Source>,
    format: Format,
    entry: &Entry,
    encoding: Option<&'static Encoding>,
) -> Result<Chunk> {
    let text = &decode::whole_text(source, encoding)?;
    let parts = entry.parts.iter().map(|(name, text)| (name.as_str(), text.as_str()));
    let hash = sha256(text.as_bytes());
    let names = [("id", entry.id.as_str())].into_iter().chain(parts).collect();
    let mut chunk = Chunk { rendered: true, ..Chunk::starting_at(1) };
    json::write(&mut chunk.bytes, &Document { names, text, ingest: Book::Ok { format, hash } });
    chunk.bytes.push(b'\n');
    Ok(chunk)
}
