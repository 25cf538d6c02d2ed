//! CSV, TSV and xlsx files as people save them.
//!
//! The last row can decide a column's type, so a table is read twice: once to gather evidence,
//! and once to write records.

mod blocks;
mod header;
mod render;
mod typing;
mod workbook;

use std::{fs::File, io::Read, sync::Arc};

use anyhow::Result;

use self::{
    blocks::{Block, Blocks},
    header::{Dialect, Header},
    render::Renderer,
    typing::{Class, Evidence},
};
use super::{
    decode,
    read::{Piece, ReadOptions},
    source::{Source, Stream},
    spool::SharedFile,
};
use crate::{
    records::{
        chunk::Chunk,
        literal::{MOST_SPELLINGS, Spellings},
        ordered::{Feed, ordered},
    },
    text::phrase::counted,
};

type Text = Box<dyn Read + Send>;

/// Reads CSV or TSV from a freshly opened stream.
pub fn read_delimited(
    source: &Arc<Source>,
    stream: Stream,
    options: &ReadOptions,
    feed: Feed<'_, Piece>,
) -> Result<()> {
    let copy =
        if source.size.is_none() { Some(SharedFile::new(source.seekable(stream)?)?) } else { None };
    let open = || {
        let stream =
            copy.as_ref().map_or_else(|| source.open(), |copy| Stream::new(Box::new(copy.at(0))));
        Ok(decode::utf8(stream?, options.encoding))
    };
    read(open, Dialect::default(), options, feed)
}

/// Reads one sheet of an xlsx file.
pub fn read_workbook(file: File, options: &ReadOptions, feed: Feed<'_, Piece>) -> Result<()> {
    let sheet = workbook::sheet_as_csv(file, options.sheet.as_deref())?;
    sheet.note.map_or(Ok(()), |note| feed(Piece::Note(note)))?;
    read(
        || Ok(Box::new(sheet.csv.at(0))),
        Dialect { delimiter: Some(b','), least_width: sheet.width },
        options,
        feed,
    )
}

fn read(
    open: impl Fn() -> Result<Text>,
    dialect: Dialect,
    options: &ReadOptions,
    feed: Feed<'_, Piece>,
) -> Result<()> {
    let Some(header) = Header::find(open()?, dialect)? else { return Ok(()) };
    let evidence = gather(&header, Blocks::new(open()?, header.delimiter), options.threads)?;
    if header.titles > 0 {
        feed(Piece::Note(format!("skipped {} above the header", counted(header.titles, "row"))))?;
    }
    let (blocks, header_line) = (Blocks::new(open()?, header.delimiter), header.line);
    let renderer = Arc::new(Renderer::new(header, &evidence, options)?);
    for block in blocks {
        match block? {
            Block::Rows(rows) => {
                let renderer = Arc::clone(&renderer);
                feed(Piece::deferred(move || renderer.render(&rows)))?;
            }
            Block::Broken(bad) if bad.line > header_line => {
                feed(Piece::Lines(Chunk::refusing(bad)))?
            }
            Block::Broken(_) => {}
        }
    }
    Ok(())
}

/// The first pass.
fn gather(header: &Header, blocks: Blocks<Text>, threads: usize) -> Result<Vec<Evidence>> {
    // Each thread meets its blocks in order, so the first cell of any spelling is always examined.
    let start =
        || -> Vec<Spellings<Class>> { (0..header.width()).map(|_| Spellings::default()).collect() };
    let room = MOST_SPELLINGS / 2 / header.width();
    let examine = |known: &mut Vec<Spellings<Class>>, block| {
        let mut evidence = vec![Evidence::default(); header.width()];
        let Block::Rows(rows) = block else { return Ok(evidence) };
        rows.each(|row| {
            if !header.is_data(row) || !header.fits(row) {
                return;
            }
            for ((column, known), cell) in
                evidence.iter_mut().zip(known.iter_mut()).zip(row.cells())
            {
                let mut examine = || column.examine(cell, row.line);
                // In a column of ever new values, looking them up would only cost.
                let class = if known.len() < room {
                    known.get_or(cell.as_bytes(), examine)
                } else {
                    examine()
                };
                column.count(class);
            }
        })?;
        Ok(evidence)
    };
    let mut all = vec![Evidence::default(); header.width()];
    let mut merge = |more: Vec<Evidence>| {
        all.iter_mut().zip(more).for_each(|(all, more)| all.merge(more));
        Ok(())
    };
    if header.is_whole_file {
        // Starting threads for each of many small files would take longer than reading them.
        blocks.into_iter().try_for_each(|block| merge(examine(&mut start(), block?)?))?;
    } else {
        let produce =
            move |feed: Feed<'_, _>| blocks.into_iter().try_for_each(|block| feed(block?));
        ordered(threads, produce, start, examine, merge)?;
    }
    Ok(all)
}
