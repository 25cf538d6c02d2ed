//! A document as one record. Its text is null where none could be had, never empty.

use std::sync::Arc;

use anyhow::Result;
use encoding_rs::Encoding;
use indexmap::IndexMap;
use serde::Serialize;

use super::{
    docx, html,
    plan::Entry,
    programs::{Lacking, Ocr},
};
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
    text: Option<&'a str>,
    ingest: Book<'a>,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
enum Book<'a> {
    Ok {
        format: Format,
        /// SHA-256 of the text.
        hash: String,
    },
    Degraded {
        reason: &'a str,
        format: Format,
        hash: Option<String>,
    },
}

/// The text, and why some or all of it is lacking.
fn extract(
    source: &Arc<Source>,
    format: Format,
    encoding: Option<&'static Encoding>,
    ocr: &Ocr,
) -> Result<(Option<String>, Option<String>)> {
    let whole = |text| (text, None);
    let extracted = match format {
        Format::Html => decode::whole_text(source, encoding).map(|page| whole(html::text(&page))),
        Format::Docx => docx::text(source.seekable(source.open()?)?).map(whole),
        Format::Pdf => ocr.pdf(source),
        Format::Image => ocr.image(source).map(whole),
        _ => return Ok((Some(decode::whole_text(source, encoding)?), None)),
    };
    match extracted {
        Ok((text, reason)) if text.trim().is_empty() => {
            Ok((None, reason.or_else(|| Some("no text was found".into()))))
        }
        Ok((text, reason)) => Ok((Some(text), reason)),
        Err(error) if error.is::<Lacking>() => Ok((None, Some(error.to_string()))),
        Err(error) => Err(error),
    }
}

/// Also returns why the record is degraded.
pub fn read(
    source: &Arc<Source>,
    format: Format,
    entry: &Entry,
    encoding: Option<&'static Encoding>,
    ocr: &Ocr,
) -> Result<(Chunk, Option<String>)> {
    let (text, reason) = extract(source, format, encoding, ocr)?;
    let parts = entry.parts.iter().map(|(name, text)| (name.as_str(), text.as_str()));
    let ingest = match (text.as_ref().map(|text| sha256(text.as_bytes())), &reason) {
        (Some(hash), None) => Book::Ok { format, hash },
        (hash, reason) => {
            Book::Degraded { reason: reason.as_deref().unwrap_or_default(), format, hash }
        }
    };
    let names = [("id", entry.id.as_str())].into_iter().chain(parts).collect();
    let mut chunk = Chunk { rendered: true, ..Chunk::starting_at(1) };
    json::write(&mut chunk.bytes, &Document { names, text: text.as_deref(), ingest });
    chunk.bytes.push(b'\n');
    Ok((chunk, reason))
}
