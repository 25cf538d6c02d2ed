//! Writing Parquet from spooled records: one pass for the schema, one for the row groups.
//!
//! A schema from a sample would drop late fields and bend late types, so every record is seen.

use std::{ops::Range, sync::Arc};

use anyhow::{Result, ensure};
use arrow_array::ArrayRef;
use arrow_schema::{Field, Schema};
use parquet::{
    arrow::{
        ArrowSchemaConverter, ArrowWriter,
        arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, ArrowWriterOptions, compute_leaves},
    },
    basic::{Compression, Type},
    file::properties::{EnabledStatistics, WriterProperties},
};

use super::{
    build::{Layout, field},
    shape::Shape,
};
use crate::{
    io::{
        output::Output,
        spool::{Spool, Spooled},
    },
    records::{fields::Fields, ordered::map, scan::Scanner},
};

/// About 12 MiB of JSON: some 100,000 rows, as other writers have it, in little memory.
const BLOCKS_IN_A_ROW_GROUP: usize = 48;

/// Arrays are gathered up to this size, so that each column's dictionary stays in the cache for
/// many rows even where records are wide.
const GATHERED_BYTES: usize = 1 << 20;
/// Snappy's own window. Larger pages take memory for each column, and larger dictionaries time.
const PAGE_BYTES: usize = 64 << 10;
/// Fractions repeat either from the start, as confidences do, or hardly at all.
const FRACTIONS_IN_A_DICTIONARY: usize = 1024;

/// Records that wait, since the schema depends on every one.
pub struct ParquetWriter {
    spool: Spool,
    /// The shape of all so far, unless some came without theirs.
    shape: Option<Shape>,
}

impl ParquetWriter {
    pub fn new(output: &Output) -> Result<Self> {
        ensure!(!output.is_terminal(), "Parquet is not for a terminal; name a file with -o");
        Ok(Self { spool: Spool::new()?, shape: Some(Shape::default()) })
    }

    /// Takes whole lines. Where all come with their shape, a pass over them is saved.
    pub fn put(&mut self, lines: &[u8], shape: Option<Shape>) -> Result<()> {
        match (&mut self.shape, shape) {
            (Some(all), Some(later)) => all.merge(later),
            _ => self.shape = None,
        }
        self.spool.push(lines)
    }

    pub fn write(self, threads: usize, output: &mut Output) -> Result<()> {
        // Half-used huge pages would add a third to the peak. This holds for the whole process,
        // whose other work is done. A refusal only costs memory.
        #[cfg(target_os = "linux")]
        rustix::thread::disable_transparent_huge_pages(true).ok();
        let records = self.spool.finish()?;
        let shape = self.shape.map_or_else(|| shape_of(&records, threads), Ok)?;
        write_row_groups(&records, &Layout::new(shape), threads, output)
    }
}

fn properties(schema: &Schema, layout: &Layout) -> Result<WriterProperties> {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_page_size_limit(PAGE_BYTES)
        .set_data_page_size_limit(PAGE_BYTES)
        // An index of pages would wait in memory for the footer, and few readers use one.
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_key_value_metadata(Some(vec![layout.footer.entry()?]));
    for leaf in ArrowSchemaConverter::new().convert(schema)?.columns() {
        if leaf.physical_type() == Type::DOUBLE {
            let bytes = FRACTIONS_IN_A_DICTIONARY * size_of::<f64>();
            properties =
                properties.set_column_dictionary_page_size_limit(leaf.path().clone(), bytes);
        }
    }
    Ok(properties.build())
}

fn write_row_groups(
    records: &Spooled,
    layout: &Layout,
    threads: usize,
    output: &mut Output,
) -> Result<()> {
    let fields: Vec<_> =
        layout.columns(&[])?.iter().map(|(name, array)| field(name, array)).collect();
    let schema = Arc::new(Schema::new(fields.clone()));
    let options = ArrowWriterOptions::new()
        .with_properties(properties(&schema, layout)?)
        .with_skip_arrow_metadata(true);
    let writer = ArrowWriter::try_new_with_options(Vec::new(), schema, options)?;
    let (mut file, factory) = writer.into_serialized_writer()?;

    let groups = records.blocks.chunks(BLOCKS_IN_A_ROW_GROUP).map(Vec::from).enumerate().collect();
    let encode = |(index, blocks): (usize, Vec<Range<u64>>)| {
        // The allocator would keep the last group's pages for a while, which doubles the peak.
        mimalloc::collect(true);
        let mut writers = factory.create_column_writers(index)?;
        let (mut gathered, mut bytes, mut blocks) = (Vec::new(), 0, blocks.into_iter().peekable());
        while let Some(block) = blocks.next() {
            let columns = records.with_lines(block, |lines| layout.columns(lines))?;
            bytes += columns.iter().map(|(_, array)| array.get_array_memory_size()).sum::<usize>();
            gathered.push(columns);
            if bytes >= GATHERED_BYTES || blocks.peek().is_none() {
                write_columns(&fields, &std::mem::take(&mut gathered), &mut writers)?;
                bytes = 0;
            }
        }
        writers.into_iter().map(|writer| Ok(writer.close()?)).collect()
    };
    let append = |columns: Vec<ArrowColumnChunk>| {
        let mut group = file.next_row_group()?;
        columns.into_iter().try_for_each(|column| column.append_to_row_group(&mut group))?;
        group.close()?;
        // Written through `Output`, so that a failure is told as any other is.
        output.put(file.inner_mut().drain(..).as_slice())
    };
    map(threads, groups, encode, append)?;
    output.put(&file.into_inner()?)
}

/// Writes some blocks' arrays, one field after another. There is a writer for each leaf.
fn write_columns(
    fields: &[Field],
    blocks: &[Vec<(String, ArrayRef)>],
    mut writers: &mut [ArrowColumnWriter],
) -> Result<()> {
    for (index, field) in fields.iter().enumerate() {
        let mut width = 0;
        for block in blocks {
            let leaves = compute_leaves(field, &block[index].1)?;
            leaves
                .iter()
                .zip(writers.iter_mut())
                .try_for_each(|(leaf, writer)| writer.write(leaf))?;
            width = leaves.len();
        }
        writers = &mut writers[width..];
    }
    Ok(())
}

fn shape_of(records: &Spooled, threads: usize) -> Result<Shape> {
    let mut shape = Shape::default();
    let examine = |lines: &[&str]| {
        let (mut shape, fields) = (Shape::default(), Fields::default());
        let mut scanner = Scanner::new(&fields);
        for line in lines {
            shape.add_record(scanner.known(line)?.entries());
        }
        Ok(shape)
    };
    records.map(threads, examine, |later| {
        shape.merge(later);
        Ok(())
    })?;
    Ok(shape)
}
