//! CSV that a spreadsheet opens safely and without garbling.
//!
//! Rows are spooled as CSV, with their cells in the order of their own chunk's fields. Where that
//! turns out to be the order of the columns, as it mostly does, they are only copied.

use std::ops::Range;

use anyhow::Result;
use foldhash::HashMap;
use indexmap::IndexSet;

use super::flatten::Slots;
use crate::{
    io::{output::Output, spool::Spool},
    records::{
        chunk::{Buffer, CHUNK_BYTES},
        json::{Entry, Json, Kind},
        literal::has_any,
        ordered::map,
    },
    text::fold::narrow,
};

/// What one chunk's rows hold.
#[derive(Default)]
pub struct Part {
    slots: Slots,
    /// The cells of its first row. Later rows may have more.
    first_width: Option<usize>,
}

impl Part {
    /// Appends a record as a row.
    #[inline]
    pub fn add<'a>(&mut self, members: impl Iterator<Item = Entry<'a>>, out: &mut Vec<u8>) {
        let cells = self.slots.cells(members);
        self.first_width.get_or_insert(cells.len());
        let write = |cell: &Json<'a>, out: &mut Vec<u8>| match cell.kind() {
            Kind::Number => out.extend_from_slice(cell.0.as_bytes()),
            Kind::Text if let Some(text) = cell.plain_text() => write_text(text, out),
            Kind::Text => write_text(&cell.shown(), out),
            _ => write_cell(&cell.shown(), out),
        };
        write_row(cells.iter(), write, out);
    }
}

/// The slot of each cell in some rows, and whether every row has all of those cells.
#[derive(PartialEq, Eq, Hash)]
struct Order {
    slots: Vec<usize>,
    is_even: bool,
}

pub struct Spreadsheet {
    rows: Spool,
    slots: Slots,
    orders: IndexSet<Order>,
    /// Stretches of the spool, each with the number of its order.
    stretches: Vec<(Range<u64>, usize)>,
    is_ascii: bool,
}

impl Spreadsheet {
    pub fn new() -> Result<Self> {
        let (slots, orders, stretches) = Default::default();
        Ok(Self { rows: Spool::new()?, slots, orders, stretches, is_ascii: true })
    }

    pub fn put(&mut self, rows: &[u8], part: Part) -> Result<()> {
        let slots = self.slots.merge(part.slots)?;
        let is_even = part.first_width == Some(slots.len());
        let order = self.orders.insert_full(Order { slots, is_even }).0;
        let start = self.stretches.last().map_or(0, |(last, _)| last.end);
        let end = start + rows.len() as u64;
        match self.stretches.last_mut() {
            Some((last, own)) if *own == order && end - last.start < CHUNK_BYTES as u64 => {
                last.end = end
            }
            _ => self.stretches.push((start..end, order)),
        }
        self.is_ascii = self.is_ascii && rows.is_ascii();
        self.rows.push(rows)
    }

    pub fn write(self, threads: usize, output: &mut Output) -> Result<()> {
        let (names, wanted): (Vec<_>, Vec<_>) = self.slots.columns().into_iter().unzip();
        if names.is_empty() {
            return Ok(());
        }
        // Excel reads a file without the mark in the system's legacy encoding.
        let is_ascii = self.is_ascii && names.iter().all(|name| name.is_ascii());
        let mut header = Vec::from(if output.is_file() && !is_ascii { "\u{feff}" } else { "" });
        write_row(names.iter(), |name, out| write_text(name, out), &mut header);
        output.put(&header)?;
        let spooled = self.rows.finish()?;
        let arrange = |(stretch, order): (Range<u64>, usize)| {
            let (rows, order) = (spooled.read(stretch)?, &self.orders[order]);
            if order.is_even && order.slots == wanted {
                Ok(rows)
            } else {
                rearranged(&rows, &order.slots, &wanted)
            }
        };
        map(threads, self.stretches, arrange, |rows| output.put(&rows))
    }
}

/// Rows whose cells are in the slots `own`, with those of `wanted` instead.
fn rearranged(rows: &[u8], own: &[usize], wanted: &[usize]) -> Result<Buffer> {
    let places: HashMap<_, _> = own.iter().zip(0..).collect();
    let places: Vec<Option<usize>> = wanted.iter().map(|slot| places.get(slot).copied()).collect();
    // The reader takes a U+FEFF at its very start for a byte-order mark, so it starts on a gap.
    let rows = std::io::Read::chain(&b"\n"[..], rows);
    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(rows);
    let (mut row, mut out) = (csv::StringRecord::new(), Buffer::default());
    while reader.read_record(&mut row)? {
        let cells = places.iter().map(|place| place.and_then(|place| row.get(place)).unwrap_or(""));
        write_row(cells, write_cell, &mut out);
    }
    Ok(out)
}

/// Appends a row as RFC 4180 has it. The csv crate's writer cannot borrow a chunk's buffer.
#[inline]
fn write_row<T>(
    cells: impl Iterator<Item = T>,
    write: impl Fn(T, &mut Vec<u8>),
    out: &mut Vec<u8>,
) {
    let start = out.len();
    for cell in cells {
        write(cell, out);
        out.push(b',');
    }
    out.truncate(start.max(out.len().saturating_sub(1)));
    // Readers pass over an empty line.
    out.extend_from_slice(if out.len() == start { b"\"\"\n" } else { b"\n" });
}

#[inline(always)]
fn write_cell(cell: &str, out: &mut Vec<u8>) {
    if has_any(cell.as_bytes(), *b",\"\n\r") {
        out.push(b'"');
        out.extend_from_slice(cell.replace('"', "\"\"").as_bytes());
        out.push(b'"');
    } else {
        out.extend_from_slice(cell.as_bytes());
    }
}

/// Appends the text, after an apostrophe where a spreadsheet would run it as a formula.
#[inline(always)]
fn write_text(text: &str, out: &mut Vec<u8>) {
    if text.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric) || !is_formula(text) {
        write_cell(text, out);
    } else {
        write_cell(&format!("'{text}"), out);
    }
}

fn is_formula(text: &str) -> bool {
    let runs = text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(|c| matches!(narrow(c), '=' | '+' | '-' | '@'));
    let is_negative_number =
        || text.starts_with('-') && text.parse::<f64>().is_ok_and(f64::is_finite);
    runs && !is_negative_number()
}
