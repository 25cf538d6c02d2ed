//! Finding a table's delimiter and its header among the first rows.

use std::io::Read;

use anyhow::{Result, bail};

use super::{
    blocks::{Block, Blocks, Row},
    typing::{Look, look},
};
use crate::{io::decode::checked, records::SIZE_LIMIT, text::fold::field_name};

/// In the order in which a tie is settled: a comma also occurs inside values, a tab hardly ever.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];
const SAMPLE_BYTES: usize = 32 << 10;
const SAMPLE_ROWS: usize = 100;
/// How far below a likely header a better one is sought.
const TITLE_ROWS: usize = 30;

/// A table's header.
pub struct Header {
    pub delimiter: u8,
    /// The header's last line. Everything up to it is no data.
    pub line: u64,
    /// The rows above the header that held something.
    pub titles: u64,
    pub names: Row,
    /// The other row of yfinance's header, which gives each column's asset.
    pub tickers: Option<Row>,
    /// Whether the rows that were looked at are all there are.
    pub is_whole_file: bool,
    width: usize,
}

impl Header {
    /// `None` when the text has no rows.
    pub fn find(mut text: impl Read, delimiter: Option<u8>) -> Result<Option<Self>> {
        let (mut head, mut wanted) = (Vec::new(), SAMPLE_BYTES);
        loop {
            let is_whole_file = text.by_ref().take(wanted as u64).read_to_end(&mut head)? < wanted;
            let enough = is_whole_file || head.len() > SIZE_LIMIT;
            let lines = memchr::memrchr2(b'\n', b'\r', &head).filter(|_| !is_whole_file);
            let sample =
                &head[..lines.map_or(if is_whole_file { head.len() } else { 0 }, |at| at + 1)];
            let stated = stated_delimiter(checked(sample, 1)?);
            let mut best: Option<(usize, u8, Vec<Row>, usize)> = None;
            let occurring = DELIMITERS
                .into_iter()
                .filter(|&d| d == b',' || memchr::memchr(d, sample).is_some());
            for delimiter in
                stated.or(delimiter).map_or_else(|| occurring.collect(), |only| vec![only])
            {
                let mut rows = sample_rows(sample, delimiter, is_whole_file)?;
                rows.retain(|row| stated.is_none() || row.line > 1);
                let Some(at) = header_row(&rows) else { continue };
                let fit = fit(&rows[at..]);
                if best.as_ref().is_none_or(|best| fit > best.0 || best.0 == 0) {
                    best = Some((fit, delimiter, rows, at));
                }
            }
            match best {
                Some((_, delimiter, rows, at)) if enough || rows.len() > at + 3 => {
                    return Self::new(delimiter, &rows, at, is_whole_file).map(Some);
                }
                None if head.len() > SIZE_LIMIT => {
                    bail!("the first row is {}", crate::records::TOO_LARGE)
                }
                None if enough && !head.trim_ascii().is_empty() && head.contains(&b'"') => {
                    bail!(
                        "no row has sound quotes; put whole cells in quotes and double those inside them"
                    )
                }
                None if enough => return Ok(None),
                _ => wanted = head.len().min(SIZE_LIMIT + 1 - head.len()),
            }
        }
    }

    fn new(delimiter: u8, rows: &[Row], at: usize, is_whole_file: bool) -> Result<Self> {
        let names = rows[at].clone();
        if names.cells().any(|cell| cell.contains('\0')) {
            bail!(
                "line {}: NUL bytes, as in UTF-16 without its mark; try --encoding utf-16le",
                names.line
            );
        }
        let dated = |(column, cell)| {
            look(cell) == Look::Date && usual_look(&rows[at + 1..], column) == Look::Date
        };
        if names.cells().enumerate().any(dated)
            && is_data_like(&names, &column_looks(&rows[at + 1..]))
        {
            bail!(
                "line {}: the table starts with data; add a header row that names its columns",
                names.line
            );
        }
        let width = names.cells().len();
        let mut header = Self {
            delimiter,
            line: names.line,
            titles: at as u64,
            names,
            tickers: None,
            is_whole_file,
            width,
        };
        if let [first, second, third, ..] = &rows[at..]
            && matches!(&*field_name(third.cell(0)), "date" | "datetime")
            && third.extent() == 1
        {
            let (names, tickers) = match [first, second]
                .map(|row| field_name(row.cell(0)))
                .each_ref()
                .map(String::as_str)
            {
                ["price", "ticker"] => (first, second),
                ["ticker", "price"] => (second, first),
                _ => return Ok(header),
            };
            (header.line, header.names, header.tickers) =
                (third.line, names.clone(), Some(tickers.clone()));
        }
        Ok(header)
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// False for titles, empty rows, the header repeated where files were joined, and the fence
    /// that closes a table copied from Markdown.
    pub fn is_data(&self, row: &Row) -> bool {
        let first = row.cell(0).trim_start_matches('\u{feff}');
        let repeated = || {
            self.width > 1
                && first == self.names.cell(0)
                && row.cells().skip(1).eq(self.names.cells().skip(1))
        };
        let empty =
            (first.is_empty() || first == "```") && row.extent() <= usize::from(!first.is_empty());
        row.line > self.line && !empty && !repeated()
    }

    /// Whether every filled cell is under the header.
    pub fn fits(&self, row: &Row) -> bool {
        row.cells().len() <= self.width || row.extent() <= self.width
    }
}

/// The delimiter in Excel's `sep=;` line.
fn stated_delimiter(text: &str) -> Option<u8> {
    let line = text.split(['\n', '\r']).next()?.trim_start_matches('"').as_bytes();
    line.get(4).copied().filter(|byte| {
        byte.is_ascii() && line[..4].eq_ignore_ascii_case(b"sep=") && !byte.is_ascii_alphanumeric()
    })
}

/// The first rows that hold something.
fn sample_rows(sample: &[u8], delimiter: u8, is_whole_file: bool) -> Result<Vec<Row>> {
    let (mut rows, mut gap) = (Vec::new(), false);
    for block in Blocks::new(sample, delimiter) {
        match block? {
            Block::Rows(block) => block.each(|row| {
                if row.extent() > 0 && rows.len() < SAMPLE_ROWS {
                    let mut row = row.clone();
                    row.after_gap |= gap;
                    rows.push(row);
                }
                gap = row.extent() == 0;
            })?,
            // The sample may end inside a quoted cell, whose lines are no rows.
            Block::Broken(bad) if !is_whole_file && bad.cause == super::blocks::NEVER_CLOSED => {
                break;
            }
            Block::Broken(_) => {}
        }
        if rows.len() == SAMPLE_ROWS {
            break;
        }
    }
    Ok(rows)
}

/// How well a header and its rows make a table: the rows that fit, and their numbers and dates.
fn fit(table: &[Row]) -> usize {
    let width = table[0].cells().len();
    let fitting = table.iter().filter(|row| row.cells().len() > 1 && row.extent() <= width);
    fitting.map(|row| 1 + row.cells().filter(|&cell| look(cell).is_typed()).count()).sum()
}

fn filled(row: &Row) -> usize {
    row.cells().filter(|cell| !cell.is_empty()).count()
}

/// What most of a column's filled cells look like.
fn usual_look(rows: &[Row], column: usize) -> Look {
    let looks: Vec<Look> = rows
        .iter()
        .map(|row| look(row.cell(column)))
        .filter(|&look| look != Look::Missing)
        .collect();
    let usual =
        |wanted: &Look| 2 * looks.iter().filter(|&look| look == wanted).count() > looks.len();
    [Look::Date, Look::Number].into_iter().find(usual).unwrap_or(Look::Text)
}

/// The columns of numbers or dates.
fn column_looks(rows: &[Row]) -> Vec<(usize, Look)> {
    let width = rows.iter().map(Row::extent).max().unwrap_or(0);
    (0..width)
        .map(|column| (column, usual_look(rows, column)))
        .filter(|(_, look)| look.is_typed())
        .collect()
}

fn is_data_like(row: &Row, typed: &[(usize, Look)]) -> bool {
    let looks = || typed.iter().map(|&(column, usual)| (look(row.cell(column)), usual));
    looks().any(|(own, usual)| own == usual)
        && looks().all(|(own, usual)| own == usual || own == Look::Missing)
}

/// Which row is the header: the first that spans the table, unless it turns out to be a title,
/// a line of export details or a row of group names.
fn header_row(rows: &[Row]) -> Option<usize> {
    // One row with stray delimiters must not set the width.
    let mut fills: Vec<usize> = rows.iter().map(filled).collect();
    fills.sort_unstable_by(|a, b| b.cmp(a));
    let width = *fills.get((fills.len() / 5).max(1)).or(fills.first())?;
    let spans = |row: &Row| 2 * (filled(row) + usize::from(row.cell(0).is_empty())) > width;
    let mut at = rows.iter().position(spans)?;
    let typed = column_looks(&rows[(at + 1).max(rows.len() / 2).min(rows.len())..]);
    if at > 0
        && is_data_like(&rows[at], &typed)
        && rows[at].cells().all(|cell| look(cell) != Look::Text)
    {
        // Nothing in it is a name, so the rows are wider than their header.
        return Some(at - 1);
    }
    for next in at + 1..rows.len().min(at + TITLE_ROWS) {
        let (title, row) = (&rows[at], &rows[next]);
        if is_data_like(row, &typed) {
            break;
        }
        let names = typed.iter().all(|&(column, _)| {
            look(row.cell(column)) == Look::Text || column == 0 && row.cell(0).is_empty()
        });
        let wider = filled(row) > filled(title) + usize::from(title.cell(0).is_empty());
        let remark = title.cell(0).ends_with([':', '：'])
            || title.cell(0).starts_with('#') && title.cell(0).len() > 1;
        let dated = title.cells().any(|cell| look(cell) == Look::Date);
        let set_apart = row.after_gap && (next > at + 1 || wider || filled(row) == filled(title));
        let signs = usize::from(wider)
            + usize::from(remark || dated || set_apart)
            + usize::from(!typed.is_empty());
        if names && spans(row) && filled(row) >= filled(title) && signs >= 2 {
            at = next;
        }
    }
    Some(at)
}
