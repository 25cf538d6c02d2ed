//! A text or Markdown file as one record, with its text kept exactly.

use std::{io::Read, sync::Arc};

use anyhow::{Result, bail};
use encoding_rs::Encoding;
use indexmap::IndexMap;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::plan::Entry;
use crate::{
    io::{decode, format::Format, source::Source},
    records::{SIZE_LIMIT, chunk::Chunk, json},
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
    let mut bytes = Vec::with_capacity(source.size.unwrap_or(0).min(SIZE_LIMIT as u64) as usize);
    decode::utf8(source.open()?, encoding).take(SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > SIZE_LIMIT {
        bail!("the document is larger than the limit of 64 MiB; split it");
    }
    let text = decode::checked(&bytes, 1)?;
    let parts = entry.parts.iter().map(|(name, text)| (name.as_str(), text.as_str()));
    let hash = Sha256::digest(text).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    let hash = hash.filter_map(|digit| char::from_digit(digit.into(), 16)).collect();
    let names = [("id", entry.id.as_str())].into_iter().chain(parts).collect();
    let mut chunk = Chunk { rendered: true, ..Chunk::starting_at(1) };
    json::write(&mut chunk.bytes, &Document { names, text, ingest: Book::Ok { format, hash } });
    chunk.bytes.push(b'\n');
    Ok(chunk)
}
