//! Records kept in a temporary file, for writers that must see all before they write one.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result};

use crate::{
    records::{
        chunk::{Buffer, CHUNK_BYTES},
        ordered::map,
    },
    text::places::split_lines,
};

const NO_ROOM: &str = "cannot write a temporary file; point TMPDIR at a folder with room";

/// A file that is gone when the process is.
pub fn temporary_file() -> Result<File> {
    tempfile::tempfile().context(NO_ROOM)
}

/// A file that several threads read, each at its own position.
#[derive(Clone)]
pub struct SharedFile {
    file: Arc<Mutex<File>>,
    position: u64,
    pub size: u64,
}

impl SharedFile {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self { size: file.metadata()?.len(), file: Arc::new(Mutex::new(file)), position: 0 })
    }

    /// A reader that starts here.
    pub fn at(&self, position: u64) -> Self {
        Self { position, ..self.clone() }
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let count = file.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

/// Lines being written.
pub struct Spool {
    file: io::BufWriter<File>,
    /// The ends of the blocks so far. They depend on the lines alone, not on how they arrived.
    ends: Vec<u64>,
    size: u64,
}

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self { file: io::BufWriter::new(temporary_file()?), ends: Vec::new(), size: 0 })
    }

    /// Adds whole lines.
    pub fn push(&mut self, lines: &[u8]) -> Result<()> {
        loop {
            let due = self.ends.last().unwrap_or(&0) + CHUNK_BYTES as u64;
            let from = due.saturating_sub(self.size) as usize;
            let Some(newline) = lines.get(from..).and_then(|rest| memchr::memchr(b'\n', rest))
            else {
                break;
            };
            self.ends.push(self.size + (from + newline + 1) as u64);
        }
        self.size += lines.len() as u64;
        self.file.write_all(lines).context(NO_ROOM)
    }

    pub fn finish(self) -> Result<Spooled> {
        let file =
            self.file.into_inner().map_err(io::IntoInnerError::into_error).context(NO_ROOM)?;
        let mut start = 0;
        let blocks = self
            .ends
            .into_iter()
            .chain([self.size])
            .map(|end| std::mem::replace(&mut start, end)..end);
        Ok(Spooled {
            file: SharedFile::new(file)?,
            blocks: blocks.filter(|block| !block.is_empty()).collect(),
        })
    }
}

/// Lines that can be read any number of times, in blocks.
pub struct Spooled {
    file: SharedFile,
    pub blocks: Vec<Range<u64>>,
}

impl Spooled {
    pub fn read(&self, stretch: Range<u64>) -> Result<Buffer> {
        let mut bytes = Buffer::of_length((stretch.end - stretch.start) as usize);
        self.file.at(stretch.start).read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// Calls `read` on the lines of one block.
    pub fn with_lines<T>(
        &self,
        block: Range<u64>,
        read: impl FnOnce(&[&str]) -> Result<T>,
    ) -> Result<T> {
        let bytes = self.read(block)?;
        let mut lines: Vec<_> = split_lines(simdutf8::basic::from_utf8(&bytes)?).collect();
        // Nothing follows the last line feed.
        lines.pop();
        read(&lines)
    }

    /// Calls `read` on the lines of each block in turn.
    pub fn each(&self, mut read: impl FnMut(&[&str]) -> Result<()>) -> Result<()> {
        self.blocks.iter().try_for_each(|block| self.with_lines(block.clone(), &mut read))
    }

    /// Runs `work` on the lines of each block, on several threads, and takes the results in order.
    pub fn map<R: Send + 'static>(
        &self,
        threads: usize,
        work: impl Fn(&[&str]) -> Result<R> + Sync,
        take: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        map(threads, self.blocks.clone(), |block| self.with_lines(block, &work), take)
    }
}
