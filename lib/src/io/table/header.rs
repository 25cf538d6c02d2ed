//! Finding a table's delimiter and its header among the first rows.

use std::io::Read;

use anyhow::{Result, bail};

use super::{
    blocks::{Block, Blocks, Row},
    typing::{Look, look},
};
use crate::{
    io::decode::checked,
    records::{SIZE_LIMIT, TOO_LARGE},
    text::fold::field_name,
};

/// In the order in which a tie is settled: a comma also occurs inside values, a tab hardly ever.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];
const SAMPLE_BYTES: usize = 32 << 10;
const SAMPLE_ROWS: usize = 100;
/// How far below a likely header a better one is sought.
const TITLE_ROWS: usize = 30;

/// What is known of a text before it is read.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    pub delimiter: Option<u8>,
    /// Columns up to here belong to the table even where the header does not name them.
    pub least_width: usize,
}

/// The first rows under one delimiter.
struct Reading {
    delimiter: u8,
    rows: Vec<Row>,
    header: usize,
}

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
    pub fn find(mut text: impl Read, dialect: Dialect) -> Result<Option<Self>> {
        let (mut head, mut wanted) = (Vec::new(), SAMPLE_BYTES);
        loop {
            let is_whole_file = text.by_ref().take(wanted as u64).read_to_end(&mut head)? < wanted;
            let lines = memchr::memrchr2(b'\n', b'\r', &head).map_or(0, |at| at + 1);
            let sample = if is_whole_file { &head[..] } else { &head[..lines] };
            let enough = is_whole_file || head.len() > SIZE_LIMIT;
            match best_reading(sample, dialect.delimiter, is_whole_file)? {
                Some(found) if enough || found.rows.len() > found.header + 3 => {
                    return Self::new(&found, dialect, is_whole_file).map(Some);
                }
                None if head.len() > SIZE_LIMIT => bail!("the first row is {TOO_LARGE}"),
                None if enough
                    && head.iter().any(u8::is_ascii_alphanumeric)
                    && head.contains(&b'"') =>
                {
                    bail!(
                        "no row has sound quotes; put whole cells in quotes and double those inside them"
                    )
                }
                None if enough => return Ok(None),
                _ => wanted = head.len().min(SIZE_LIMIT + 1 - head.len()),
            }
        }
    }

    fn new(found: &Reading, dialect: Dialect, is_whole_file: bool) -> Result<Self> {
        let (names, below) = (&found.rows[found.header], &found.rows[found.header + 1..]);
        if names.cells().any(|cell| cell.contains('\0')) {
            bail!(
                "line {}: NUL bytes, as in UTF-16 without its mark; try --encoding utf-16le",
                names.line
            );
        }
        let typed = column_looks(below);
        if is_data_like(names, &typed)
            && typed.iter().any(|&(column, _)| look(names.cell(column)) == Look::Date)
        {
            bail!(
                "line {}: the table starts with data; add a header row that names its columns",
                names.line
            );
        }
        let by_ticker = ticker_rows(&found.rows[found.header..]);
        Ok(Self {
            delimiter: found.delimiter,
            line: by_ticker.map_or(names.line, |_| below[1].line),
            titles: found.header as u64,
            names: by_ticker.map_or(names, |[names, _]| names).clone(),
            tickers: by_ticker.map(|[_, tickers]| tickers.clone()),
            is_whole_file,
            width: names.cells().len().max(dialect.least_width),
        })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// False for titles, empty rows, the header repeated where files were joined, and the fence
    /// that closes a table copied from Markdown.
    #[inline]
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

/// The delimiter under which the sample is most like a table.
fn best_reading(sample: &[u8], known: Option<u8>, is_whole_file: bool) -> Result<Option<Reading>> {
    let stated = stated_delimiter(checked(sample, 1)?);
    let occurring = DELIMITERS
        .into_iter()
        .filter(|&byte| byte == b',' || memchr::memchr(byte, sample).is_some());
    let mut best: Option<(usize, Reading)> = None;
    for delimiter in stated.or(known).map_or_else(|| occurring.collect(), |only| vec![only]) {
        let mut rows = sample_rows(sample, delimiter, is_whole_file)?;
        rows.retain(|row| stated.is_none() || row.line > 1);
        let Some(header) = header_row(&rows) else { continue };
        let fit = fit(&rows[header..], header > 0);
        if best.as_ref().is_none_or(|&(most, _)| fit > most || most == 0) {
            best = Some((fit, Reading { delimiter, rows, header }));
        }
    }
    Ok(best.map(|(_, reading)| reading))
}

/// The rows of names and of tickers, where the rows open with yfinance's header.
fn ticker_rows(rows: &[Row]) -> Option<[&Row; 2]> {
    let [first, second, third] = rows.first_chunk()?;
    match [first, second, third].map(|row| field_name(row.cell(0))).each_ref().map(String::as_str) {
        _ if third.extent() > 1 => None,
        ["price", "ticker", "date" | "datetime"] => Some([first, second]),
        ["ticker", "price", "date" | "datetime"] => Some([second, first]),
        _ => None,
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
fn fit(table: &[Row], under_a_title: bool) -> usize {
    let width = table[0].cells().len();
    // With a delimiter that only some values hold, the real header looks like a title.
    if under_a_title && is_data_like(&table[0], &column_looks(&table[1..])) {
        return 1;
    }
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
    if let Some(at) = (0..rows.len().min(TITLE_ROWS)).find(|&at| ticker_rows(&rows[at..]).is_some())
    {
        return Some(at);
    }
    // One row with stray delimiters must not set the width.
    let mut fills: Vec<usize> = rows.iter().map(filled).collect();
    fills.sort_unstable_by(|a, b| b.cmp(a));
    let width = *fills.get((fills.len() / 5).max(1)).or(fills.first())?;
    let spans = |row: &Row| 2 * (filled(row) + usize::from(row.cell(0).is_empty())) > width;
    let mut at = rows.iter().position(spans)?;
    let typed = column_looks(&rows[(at + 1).max(rows.len() / 2).min(rows.len())..]);
    if at > 0 {
        let has_no_name = is_data_like(&rows[at], &typed)
            && rows[at].cells().all(|cell| look(cell) != Look::Text);
        let is_prose = typed.is_empty()
            && !rows[at].after_gap
            && rows[at].has_space_after_delimiter()
            && !rows[at - 1].cell(0).contains(' ');
        if has_no_name || is_prose {
            // The rows are wider than their header.
            return Some(at - 1);
        }
    }
    for next in (at + 1..rows.len().min(at + TITLE_ROWS))
        .take_while(|&next| !is_data_like(&rows[next], &typed))
    {
        let fits = spans(&rows[next]) && filled(&rows[next]) >= filled(&rows[at]);
        if fits
            && holds_names(&rows[next..], &typed)
            && signs_of_a_title(&rows[at], &rows[next], width, &typed) >= 2
        {
            at = next;
        }
    }
    Some(at)
}

/// Whether the first row has words over the numbers and dates, and none of its words recurs below.
fn holds_names(rows: &[Row], typed: &[(usize, Look)]) -> bool {
    let row = &rows[0];
    let is_name =
        |column| look(row.cell(column)) == Look::Text || column == 0 && row.cell(0).is_empty();
    let recurs = |other: &Row| {
        !other.cells().eq(row.cells())
            && other.cells().zip(row.cells()).any(|(a, b)| a == b && !a.is_empty())
    };
    typed.iter().all(|&(column, _)| is_name(column)) && !rows[1..].iter().any(recurs)
}

/// How many reasons there are to think that `title` is no header, and `row` below it is.
fn signs_of_a_title(title: &Row, row: &Row, width: usize, typed: &[(usize, Look)]) -> usize {
    let is_narrower =
        filled(row).min(width) > filled(title) + usize::from(title.cell(0).is_empty());
    let is_pair = filled(title) == 2;
    let has_value = is_pair && look(title.cell(1)).is_typed();
    let is_remark =
        title.cell(0).ends_with([':', '：']) || title.cell(0).starts_with("# ") && is_pair;
    let is_sentence = has_value && title.cell(0).contains(' ');
    let is_set_apart = row.after_gap || is_remark || is_pair && look(title.cell(1)) == Look::Date;
    usize::from(is_narrower)
        + usize::from(is_set_apart)
        + usize::from(!typed.is_empty())
        + 2 * usize::from(is_sentence && typed.is_empty())
}
