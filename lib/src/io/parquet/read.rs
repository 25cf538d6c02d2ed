//! Reading Parquet: whole rows as lines, or a few columns of each row group.

use std::{
    fs::File,
    io::{BufReader, Read},
    sync::Arc,
};

use anyhow::{Context, Result};
use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, Schema};
use parquet::{
    arrow::{
        ProjectionMask,
        arrow_reader::{
            ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
            ParquetRecordBatchReaderBuilder,
        },
    },
    file::{
        metadata::RowGroupMetaData,
        reader::{ChunkReader, Length},
    },
};

use super::{
    columns::{Projection, Translation, fill},
    encode,
    footer::Footer,
};
use crate::{
    io::{read::Piece, source::Source, spool::SharedFile},
    records::{
        batch::Batch,
        chunk::CHUNK_BYTES,
        fields::{Fields, Seen},
        ordered::Feed,
    },
};

/// Rows read at once as columns: a few of them then stay in a core's cache.
const BATCH_ROWS: usize = 16 << 10;

impl Length for SharedFile {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        Ok(BufReader::with_capacity(1 << 10, self.at(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<bytes::Bytes> {
        // A damaged file can claim any length.
        if length as u64 > self.size.saturating_sub(start) {
            return Err(std::io::Error::from(std::io::ErrorKind::UnexpectedEof).into());
        }
        let mut bytes = vec![0; length];
        self.at(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

pub struct ParquetFile {
    file: SharedFile,
    metadata: ArrowReaderMetadata,
    footer: Arc<Footer>,
}

impl ParquetFile {
    pub fn open(file: File) -> Result<Self> {
        let file = SharedFile::new(file)?;
        let metadata = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new()).context(
            "not a whole Parquet file; it may be cut off, or in another format (--from)",
        )?;
        let footer = Arc::new(Footer::read(metadata.metadata().file_metadata())?);
        Ok(Self { file, metadata, footer })
    }

    /// Feeds row groups when the filter's `columns` can be read directly, and lines otherwise.
    pub fn read(
        mut self,
        source: &Source,
        columns: Option<&Fields>,
        feed: Feed<'_, Piece>,
    ) -> Result<()> {
        let projection =
            columns.and_then(|fields| Projection::new(&self.metadata, &self.footer, fields));
        self.ask_for_plain_types(projection.is_some())?;
        let (projection, file) = (projection.map(Arc::new), Arc::new(self));
        let mut first_row = 1;
        for (index, group) in file.metadata.metadata().row_groups().iter().enumerate() {
            source.set_position(source.position() + group.compressed_size().unsigned_abs());
            if let Some(projection) = &projection {
                feed(Piece::RowGroup(RowGroup {
                    file: Arc::clone(&file),
                    projection: Arc::clone(projection),
                    index,
                }))?;
                continue;
            }
            for batch in file.batches(index, ProjectionMask::all(), rows_in_a_chunk(group))? {
                let (batch, footer): (RecordBatch, _) = (batch?, Arc::clone(&file.footer));
                let rows = batch.num_rows() as u64;
                feed(Piece::deferred(move || encode::lines(&batch, &footer, first_row)))?;
                first_row += rows;
            }
        }
        Ok(())
    }

    /// The writer's own Arrow schema is needed for its time zones, but its many kinds of string
    /// and list are not.
    fn ask_for_plain_types(&mut self, dictionaries: bool) -> Result<()> {
        let fields: Vec<_> = self
            .metadata
            .schema()
            .fields()
            .iter()
            .map(|field| plain(field, dictionaries))
            .collect();
        let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
        self.metadata =
            ArrowReaderMetadata::try_new(Arc::clone(self.metadata.metadata()), options)?;
        Ok(())
    }

    fn batches(
        &self,
        group: usize,
        columns: ProjectionMask,
        rows: usize,
    ) -> Result<ParquetRecordBatchReader> {
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
            self.file.clone(),
            self.metadata.clone(),
        );
        Ok(builder
            .with_row_groups(vec![group])
            .with_projection(columns)
            .with_batch_size(rows)
            .build()?)
    }
}

fn plain(field: &Field, dictionaries: bool) -> Field {
    use DataType as T;
    let inner = |field: &Field| Arc::new(plain(field, dictionaries));
    let data_type = match field.data_type() {
        T::Dictionary(_, values) => {
            return plain(&field.clone().with_data_type(*values.clone()), dictionaries);
        }
        T::Utf8 | T::LargeUtf8 | T::Utf8View if dictionaries => {
            T::Dictionary(T::Int32.into(), T::Utf8.into())
        }
        T::LargeUtf8 | T::Utf8View => T::Utf8,
        T::LargeBinary | T::BinaryView => T::Binary,
        T::List(item)
        | T::LargeList(item)
        | T::FixedSizeList(item, _)
        | T::ListView(item)
        | T::LargeListView(item) => T::List(inner(item)),
        T::Struct(fields) => T::Struct(fields.iter().map(|field| inner(field)).collect()),
        T::Map(entries, sorted) => T::Map(Arc::new(plain(entries, false)), *sorted),
        other => other.clone(),
    };
    field.clone().with_data_type(data_type)
}

/// How many of the group's rows make about one chunk of lines.
fn rows_in_a_chunk(group: &RowGroupMetaData) -> usize {
    let rows = group.num_rows().max(1).unsigned_abs();
    let bytes = group.columns().iter().map(|column| {
        let values =
            column.unencoded_byte_array_data_bytes().unwrap_or(0).max(column.uncompressed_size());
        // Each value also has a key and punctuation.
        values.unsigned_abs() / rows + 16
    });
    (CHUNK_BYTES as u64 / bytes.sum::<u64>().max(1)).max(1) as usize
}

/// The wanted columns of one row group, not yet read.
pub struct RowGroup {
    file: Arc<ParquetFile>,
    projection: Arc<Projection>,
    index: usize,
}

impl RowGroup {
    /// Fills the batch again and again, and calls `each` on it.
    pub fn scan(
        &self,
        batch: &mut Batch,
        seen: &mut Seen,
        mut each: impl FnMut(&mut Batch),
    ) -> Result<()> {
        self.projection.mark(seen);
        let mut translations = vec![Translation::default(); batch.codes.len()];
        for rows in self.file.batches(self.index, self.projection.mask.clone(), BATCH_ROWS)? {
            fill(batch, &rows?, &self.projection, &mut translations)?;
            each(batch);
        }
        Ok(())
    }
}
