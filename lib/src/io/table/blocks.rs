//! Delimited text cut into blocks of whole rows, which threads parse on their own.
//!
//! Cutting follows the quotes, and so also finds rows whose quoting is broken. A CSV parser
//! would let those swallow the rows after them without a word.

use std::{io::Read, ops::Range};

use anyhow::{Result, bail};
use memchr::{memchr, memchr2, memrchr2};

use crate::{
    io::decode::{checked, line_ends},
    records::{
        SIZE_LIMIT, TOO_LARGE,
        chunk::{BadLine, Buffer, CHUNK_BYTES},
        json,
    },
    text::places::each_place,
};

pub const NEVER_CLOSED: &str = "a quoted cell is never closed; the file may be cut off";
const TEXT_AFTER_QUOTE: &str = "text follows a cell's closing quote; put the whole cell in quotes and double those inside it, with no backslash";

pub enum Block {
    Rows(Rows),
    Broken(BadLine),
}

/// Whole rows with sound quoting.
pub struct Rows {
    text: Buffer,
    first_line: u64,
    delimiter: u8,
}

/// One row, and the line on which it starts.
#[derive(Clone, Default)]
pub struct Row {
    pub line: u64,
    /// Whether empty lines came just before it.
    pub after_gap: bool,
    /// Set where no cell has a character that JSON escapes.
    pub is_plain: bool,
    text: String,
    /// Where each cell stands in the text.
    cells: Vec<Range<usize>>,
}

impl Row {
    /// The cells without the space around them. Text of several lines is kept exactly.
    #[inline]
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        self.as_typed().map(trimmed)
    }

    #[inline]
    fn as_typed(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        self.cells.iter().map(|cell| &self.text[cell.clone()])
    }

    /// The cell, or nothing where the row ends before it.
    #[inline(always)]
    pub fn cell(&self, column: usize) -> &str {
        let Some(cell) = self.cells.get(column) else { return "" };
        trimmed(&self.text[cell.clone()])
    }

    /// Whether it reads like a sentence with a comma in it.
    pub fn has_space_after_delimiter(&self) -> bool {
        self.as_typed().nth(1).is_some_and(|cell| cell.starts_with(' '))
    }

    /// How many columns the row reaches with its last filled cell.
    pub fn extent(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// The row as it could have been written.
    pub fn text(&self, delimiter: u8) -> Vec<u8> {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        writer.write_record(self.as_typed()).ok();
        writer.into_inner().unwrap_or_default().trim_ascii_end().to_vec()
    }
}

#[inline(always)]
fn trimmed(cell: &str) -> &str {
    let plain = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_graphic);
    if plain(cell.as_bytes().first()) && plain(cell.as_bytes().last()) {
        cell
    } else {
        without_space(cell)
    }
}

fn without_space(cell: &str) -> &str {
    Some(cell.trim()).filter(|text| !text.contains('\n')).unwrap_or(cell)
}

impl Rows {
    pub fn each(&self, visit: impl FnMut(&Row)) -> Result<()> {
        let text = checked(&self.text, self.first_line)?;
        if memchr(b'"', &self.text).is_some() {
            return self.each_parsed(visit);
        }
        self.each_split(text, visit);
        Ok(())
    }

    /// Without quotes a row is a line, and splitting it is twice as fast as parsing it.
    fn each_split(&self, text: &str, mut visit: impl FnMut(&Row)) {
        let (mut row, mut start) = (Row { line: self.first_line, ..Row::default() }, 0);
        let is_escaped = |byte: u8| {
            json::is_escaped(byte) & (byte != b'\n') & (byte != b'\r') & (byte != self.delimiter)
        };
        row.is_plain = !text.bytes().fold(false, |any, byte| any | is_escaped(byte));
        let (mut cell, mut has_begun) = (0, false);
        let is_mark = |byte| (byte == self.delimiter) | (byte == b'\n') | (byte == b'\r');
        each_place(text.as_bytes(), is_mark, |end| {
            row.cells.push(std::mem::replace(&mut cell, end + 1) - start..end - start);
            if text.as_bytes().get(end) == Some(&self.delimiter) {
                return;
            }
            let line = &text[std::mem::replace(&mut start, end + 1)..end];
            if !line.is_empty() {
                line.clone_into(&mut row.text);
                visit(&row);
            }
            row.cells.clear();
            if !(line.is_empty() && text[..end].ends_with('\r') && text[end..].starts_with('\n')) {
                // A block may open with the end of the line before it.
                (row.line, row.after_gap, has_begun) =
                    (row.line + 1, line.is_empty() && has_begun, true);
            }
        });
    }

    fn each_parsed(&self, mut visit: impl FnMut(&Row)) -> Result<()> {
        let text = &self.text[..];
        let mut builder = csv::ReaderBuilder::new();
        let mut reader =
            builder.has_headers(false).flexible(true).delimiter(self.delimiter).from_reader(text);
        let (mut row, mut cells) =
            (Row { line: self.first_line, ..Row::default() }, csv::StringRecord::new());
        let (mut start, mut end) = (0, 0);
        while reader.read_record(&mut cells)? {
            cells.as_slice().clone_into(&mut row.text);
            row.cells.clear();
            row.cells.extend((0..cells.len()).filter_map(|column| cells.range(column)));
            // The parser's own line numbers know neither empty lines nor a lone `\r`.
            let ended = end - usize::from(end > 0);
            let next =
                end + text[end..].iter().take_while(|&&byte| matches!(byte, b'\n' | b'\r')).count();
            let gap = if next == end { u64::from(end > 0) } else { line_ends(&text[ended..next]) };
            row.line += gap + line_ends(&text[start..ended]);
            row.after_gap = gap > 1;
            visit(&row);
            (start, end) = (next, reader.position().byte() as usize);
        }
        Ok(())
    }
}

/// The blocks of a text, in order.
pub struct Blocks<R> {
    text: R,
    delimiter: u8,
    buffer: Vec<u8>,
    /// How much of the buffer has been handed out.
    taken: usize,
    line: u64,
    at_end: bool,
}

/// How far the rows at the start of some bytes are sound, and what is wrong with the next.
struct Reach {
    sound: usize,
    /// The place of the offending quote, and the cause.
    broken: Option<(usize, &'static str)>,
}

impl<R: Read> Blocks<R> {
    pub fn new(text: R, delimiter: u8) -> Self {
        Self { text, delimiter, buffer: Vec::new(), taken: 0, line: 1, at_end: false }
    }

    fn next_block(&mut self) -> Result<Option<Block>> {
        loop {
            let bytes = &mut self.buffer[self.taken..];
            // Only whole lines are judged, and a `\r` at the very end may be half of `\r\n`.
            let known = &bytes[..bytes.len() - usize::from(bytes.ends_with(b"\r"))];
            let known = if self.at_end {
                bytes.len()
            } else {
                memrchr2(b'\n', b'\r', known).map_or(0, |at| at + 1)
            };
            let bytes = &mut bytes[..known];
            let Reach { sound, broken } = reach(bytes, self.delimiter, self.at_end);
            if sound > 0 {
                let (first_line, mut text) = (self.line, Buffer::default());
                text.extend_from_slice(self.take(sound));
                return Ok(Some(Block::Rows(Rows { text, first_line, delimiter: self.delimiter })));
            }
            if let Some((quote, cause)) = broken {
                let end = memchr2(b'\n', b'\r', &bytes[quote..]).map_or(known, |at| quote + at);
                return Ok(Some(Block::Broken(BadLine {
                    line: self.line,
                    cause: cause.into(),
                    text: self.take(end).into(),
                })));
            }
            if self.at_end {
                return Ok(None);
            }
            self.read_more()?;
        }
    }

    fn take(&mut self, length: usize) -> &[u8] {
        let bytes = &self.buffer[self.taken..][..length];
        self.taken += length;
        self.line += line_ends(bytes);
        bytes
    }

    fn read_more(&mut self) -> Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.taken));
        let held = self.buffer.len();
        if held > SIZE_LIMIT {
            bail!("line {}: the row is {TOO_LARGE}, or close the quote that it opens", self.line);
        }
        // Doubling keeps the repeated look at a long row linear.
        let wanted = held.min(SIZE_LIMIT - held).max(CHUNK_BYTES);
        self.at_end =
            self.text.by_ref().take(wanted as u64).read_to_end(&mut self.buffer)? < wanted;
        Ok(())
    }
}

impl<R: Read> Iterator for Blocks<R> {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_block().transpose()
    }
}

/// Follows the quotes through whole lines. A quote after `, ` is moved ahead of the spaces,
/// where the parser expects it.
fn reach(bytes: &mut [u8], delimiter: u8, at_end: bool) -> Reach {
    let ends_cell =
        |byte: Option<&u8>| byte.is_none_or(|&b| b == delimiter || b == b'\n' || b == b'\r');
    let (mut sound, mut at) = (0, 0);
    while let Some(quote) = memchr(b'"', &bytes[at..]).map(|offset| at + offset) {
        sound = memrchr2(b'\n', b'\r', &bytes[at..quote]).map_or(sound, |offset| at + offset + 1);
        at = quote + 1;
        let cell = quote - bytes[..quote].iter().rev().take_while(|&&byte| byte == b' ').count();
        if !ends_cell(bytes[..cell].last()) {
            continue;
        }
        match closing_quote(bytes, at) {
            Some(after) if ends_cell(bytes[after..].iter().find(|&&byte| byte != b' ')) => {
                bytes.swap(cell, quote);
                at = after;
            }
            None if !at_end => return Reach { sound, broken: None },
            _ if cell < quote => {}
            Some(_) => return Reach { sound, broken: Some((quote, TEXT_AFTER_QUOTE)) },
            None => return Reach { sound, broken: Some((quote, NEVER_CLOSED)) },
        }
    }
    Reach { sound: bytes.len(), broken: None }
}

/// The place after the first quote that is not doubled.
fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr(b'"', &bytes[at..])? + 1;
        if bytes.get(at) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}
