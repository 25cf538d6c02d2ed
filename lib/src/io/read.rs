//! The one reader: a source in any table format becomes pieces of work.

use std::sync::Arc;

use anyhow::{Result, bail};
use encoding_rs::Encoding;

use super::{
    decode,
    format::Format,
    json_document,
    parquet::{ParquetFile, RowGroup},
    source::{self, Source},
    table,
};
use crate::{
    domain::{DateOrder, FieldPath},
    records::{
        chunk::{Chunk, cut_lines},
        fields::Fields,
        ordered::Feed,
    },
    text::number::DecimalMark,
};

/// What the user says about the files.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub encoding: Option<&'static Encoding>,
    /// Set when the encoding was named for a CSV file beside the JSON, which is then UTF-8.
    pub json_is_utf8: bool,
    pub date_order: Option<DateOrder>,
    pub decimal: Option<DecimalMark>,
    pub sheet: Option<String>,
    /// The array to read inside a JSON document.
    pub at: Option<FieldPath>,
    /// The top-level fields that the filter reads, as its flags spell them.
    pub wanted: Vec<String>,
    pub threads: usize,
}

/// A share of the input, for one thread.
pub enum Piece {
    Lines(Chunk),
    /// Work that gives lines, such as rendering the rows of a table.
    Deferred(Box<dyn FnOnce() -> Result<Chunk> + Send>),
    /// Only for a filter that reads columns.
    RowGroup(RowGroup),
    /// Something for the summary line.
    Note(String),
}

impl Piece {
    pub fn deferred(work: impl FnOnce() -> Result<Chunk> + Send + 'static) -> Self {
        Self::Deferred(Box::new(work))
    }
}

/// Reads a table. A filter that reads nothing but some `columns` names them.
pub fn read(
    source: &Arc<Source>,
    options: &ReadOptions,
    columns: Option<&Fields>,
    feed: Feed<'_, Piece>,
) -> Result<()> {
    let stream = source.open()?;
    let format = match (stream.head(), source.format) {
        (source::PARQUET, _) => Format::Parquet,
        (source::ZIP, format) if format != Some(Format::Docx) => Format::Xlsx,
        (source::OLD_EXCEL, _) => {
            bail!("an old or locked Excel file; save it as .xlsx without a password")
        }
        (_, format) => format.unwrap_or(Format::Ndjson),
    };
    let json_encoding = options.encoding.filter(|_| !options.json_is_utf8);
    let mut lines = |chunk| feed(Piece::Lines(chunk));
    match format {
        Format::Ndjson if options.at.is_none() => {
            cut_lines(decode::utf8(stream, json_encoding), &mut lines)
        }
        Format::Ndjson | Format::Json => json_document::read(
            decode::utf8(stream, json_encoding),
            options.at.as_ref(),
            &mut lines,
        ),
        Format::Csv | Format::Tsv => table::read_delimited(source, stream, options, feed),
        Format::Xlsx => table::read_workbook(source.seekable(stream)?, options, feed),
        Format::Parquet => ParquetFile::open(source.seekable(stream)?)?.read(source, columns, feed),
        _ => {
            bail!(
                "a document, not a table; pipe it in from `probity ingest`, or name its format with --from"
            )
        }
    }
}
