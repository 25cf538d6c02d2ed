//! Chunks of whole lines, the unit of work for threads.

use std::{
    io::{self, Read},
    ops::{Deref, DerefMut},
    sync::Mutex,
};

use anyhow::Result;
use memchr::{memchr, memchr_iter, memrchr};

use super::{SIZE_LIMIT, TOO_LARGE, ordered::Feed};

/// Small enough to stay in a core's cache, large enough that handing it over costs nothing.
pub const CHUNK_BYTES: usize = 256 << 10;

type Pool = Mutex<Vec<Vec<u8>>>;

/// Buffers to read into keep their length, so that they need no zeroing.
static TO_READ_INTO: Pool = Mutex::new(Vec::new());
static TO_APPEND_TO: Pool = Mutex::new(Vec::new());

/// Bytes whose memory is used again, which spares the page faults of a fresh allocation.
pub struct Buffer(Vec<u8>, &'static Pool);

impl Buffer {
    fn from(pool: &'static Pool) -> Self {
        Self(pool.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default(), pool)
    }

    /// So many bytes, which may be old ones.
    pub fn of_length(length: usize) -> Self {
        let mut buffer = Self::used();
        buffer.resize(length, 0);
        buffer
    }

    /// A buffer that may still hold old bytes.
    fn used() -> Self {
        Self::from(&TO_READ_INTO)
    }
}

impl Default for Buffer {
    fn default() -> Self {
        let mut buffer = Self::from(&TO_APPEND_TO);
        buffer.clear();
        buffer
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if (1..=16 * CHUNK_BYTES).contains(&self.capacity())
            && let Ok(mut spare) = self.1.lock()
        {
            spare.push(std::mem::take(&mut self.0));
        }
    }
}

impl Deref for Buffer {
    type Target = Vec<u8>;

    fn deref(&self) -> &Vec<u8> {
        &self.0
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }
}

/// A line or row that is no record.
#[derive(Debug)]
pub struct BadLine {
    pub line: u64,
    /// What is wrong, and the way out.
    pub cause: String,
    pub text: Vec<u8>,
}

/// Lines of JSON, each of which should be a record.
#[derive(Default)]
pub struct Chunk {
    pub bytes: Buffer,
    /// The line or row of the source where the chunk starts.
    pub first_line: u64,
    /// Each line's own place in the source, where they are not consecutive.
    pub places: Vec<u64>,
    /// What could not be made into a line.
    pub bad: Vec<BadLine>,
    /// The lines were rendered from a table, so each is known to be a compact object.
    pub rendered: bool,
}

impl Chunk {
    pub fn starting_at(first_line: u64) -> Self {
        Self { first_line, ..Self::default() }
    }

    /// A chunk that holds nothing but one bad line.
    pub fn refusing(bad: BadLine) -> Self {
        Self { bad: vec![bad], ..Self::default() }
    }

    /// Whether every line is known to be a record within the limits.
    pub fn needs_no_scan(&self) -> bool {
        self.rendered && self.bytes.len() <= SIZE_LIMIT
    }

    /// Each line with its place in the source, without its line feed.
    pub fn lines(&self) -> impl Iterator<Item = (u64, std::ops::Range<usize>)> {
        let unended = self.bytes.last().filter(|&&last| last != b'\n').map(|_| self.bytes.len());
        let mut start = 0;
        memchr_iter(b'\n', &self.bytes).chain(unended).enumerate().map(move |(index, end)| {
            let place = self.places.get(index).copied().unwrap_or(self.first_line + index as u64);
            (place, std::mem::replace(&mut start, end + 1)..end)
        })
    }
}

/// Cuts a stream into chunks. Whole lines go out after every read, so a slow pipe never waits.
pub fn cut_lines(mut stream: impl Read, feed: Feed<'_, Chunk>) -> Result<()> {
    let (mut buffer, mut filled, mut line) = (Buffer::used(), 0, 1);
    let mut skipping = false;
    loop {
        if buffer.len() < filled + CHUNK_BYTES / 2 {
            buffer.resize(filled + CHUNK_BYTES, 0);
        }
        let end = buffer.len().min(filled + CHUNK_BYTES);
        let mut fresh = match stream.read(&mut buffer[filled..end]) {
            Ok(0) => break,
            Ok(count) => filled..filled + count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(error.into()),
        };
        if skipping {
            let Some(newline) = memchr(b'\n', &buffer[fresh.clone()]) else { continue };
            buffer.copy_within(newline + 1..fresh.end, 0);
            (fresh, skipping, line) = (0..fresh.end - newline - 1, false, line + 1);
        }
        filled = fresh.end;
        if let Some(newline) = memrchr(b'\n', &buffer[fresh.clone()]) {
            let cut = fresh.start + newline + 1;
            let mut next = Buffer::of_length(CHUNK_BYTES);
            next[..filled - cut].copy_from_slice(&buffer[cut..filled]);
            filled -= cut;
            let chunk = chunk_of(std::mem::replace(&mut buffer, next), cut, line);
            line += memchr_iter(b'\n', &chunk.bytes).count() as u64;
            feed(chunk)?;
        } else if filled > SIZE_LIMIT + 1 {
            feed(Chunk::refusing(too_large(line)))?;
            (buffer, filled, skipping) = (Buffer::used(), 0, true);
        }
    }
    if filled > 0 { feed(chunk_of(buffer, filled, line)) } else { Ok(()) }
}

fn chunk_of(mut bytes: Buffer, length: usize, first_line: u64) -> Chunk {
    bytes.truncate(length);
    Chunk { bytes, first_line, places: Vec::new(), bad: Vec::new(), rendered: false }
}

/// The refusal of a record past the size limit, whose text is not kept.
pub fn too_large(line: u64) -> BadLine {
    BadLine { line, cause: format!("the record is {TOO_LARGE}"), text: Vec::new() }
}
