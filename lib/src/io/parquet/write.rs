//! Writing Parquet from spooled records: one pass for the schema, one for the row groups.
//!
//! A schema from a sample would drop late fields and bend late types, so every record is seen.

use std::{ops::Range, sync::Arc};

use anyhow::Result;
use arrow_schema::Schema;
use parquet::{
    arrow::{
        ArrowWriter,
        arrow_writer::{ArrowColumnChunk, ArrowWriterOptions, compute_leaves},
    },
    basic::Compression,
    file::properties::WriterProperties,
};

use super::{
    build::{Layout, field},
    shape::Shape,
};
use crate::{
    io::{output::Output, spool::Spooled},
    records::{
        json::Json,
        ordered::{Feed, ordered},
    },
};

/// About 24 MiB of JSON: some 100,000 rows, as other writers have it, in little memory.
const BLOCKS_IN_A_ROW_GROUP: usize = 96;

pub fn write(records: &Spooled, threads: usize, output: &mut Output) -> Result<()> {
    let layout = Layout::new(shape_of(records, threads)?);
    let fields: Vec<_> =
        layout.columns(&[])?.iter().map(|(name, array)| field(name, array)).collect();
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_key_value_metadata(Some(vec![layout.footer.entry()?]));
    let options = ArrowWriterOptions::new()
        .with_properties(properties.build())
        .with_skip_arrow_metadata(true);
    let writer = ArrowWriter::try_new_with_options(
        Vec::new(),
        Arc::new(Schema::new(fields.clone())),
        options,
    )?;
    let (mut file, factory) = writer.into_serialized_writer()?;

    let groups: Vec<Vec<Range<u64>>> =
        records.blocks.chunks(BLOCKS_IN_A_ROW_GROUP).map(Vec::from).collect();
    let produce = move |feed: Feed<'_, _>| groups.into_iter().enumerate().try_for_each(feed);
    let encode = |(): &mut (), (index, blocks): (usize, Vec<Range<u64>>)| {
        let mut writers = factory.create_column_writers(index)?;
        for block in blocks {
            let columns = records.with_lines(block, |lines| layout.columns(lines))?;
            let mut writers = writers.iter_mut();
            for (field, (_, array)) in fields.iter().zip(&columns) {
                for (leaf, writer) in compute_leaves(field, array)?.iter().zip(writers.by_ref()) {
                    writer.write(leaf)?;
                }
            }
        }
        writers.into_iter().map(|writer| Ok(writer.close()?)).collect()
    };
    let append = |columns: Vec<ArrowColumnChunk>| {
        let mut group = file.next_row_group()?;
        columns.into_iter().try_for_each(|column| column.append_to_row_group(&mut group))?;
        group.close()?;
        // Written through `Output`, so that a failure is told as any other is.
        output.put(&std::mem::take(file.inner_mut()))
    };
    ordered(threads, produce, || (), encode, append)?;
    output.put(&file.into_inner()?)
}

fn shape_of(records: &Spooled, threads: usize) -> Result<Shape> {
    let mut shape = Shape::default();
    let examine = |lines: &[&str]| {
        let mut shape = Shape::default();
        lines.iter().for_each(|line| shape.add(Json(line), 0));
        Ok(shape)
    };
    records.map(threads, examine, |later| {
        shape.merge(later);
        Ok(())
    })?;
    Ok(shape)
}
