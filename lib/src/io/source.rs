//! A file or standard input, opened as a stream of decompressed bytes.

use std::{
    fs::File,
    io::{self, Cursor, Read, Seek},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use anyhow::{Context, Result, bail};

use super::{format::Format, spool::temporary_file};

const GZIP: &[u8] = b"\x1f\x8b";
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
/// How a Parquet file starts.
pub const PARQUET: &[u8] = b"PAR1";
/// How an xlsx file starts.
pub const ZIP: &[u8] = b"PK\x03\x04";
/// How the Excel files of before 2007, and password-protected ones, start.
pub const OLD_EXCEL: &[u8] = b"\xd0\xcf\x11\xe0";
const SIGNATURES: [&[u8]; 8] =
    [GZIP, ZSTD, PARQUET, ZIP, OLD_EXCEL, b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];

/// Where records come from.
#[derive(Debug)]
pub struct Source {
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    /// `None` when only the bytes can tell.
    pub format: Option<Format>,
    /// The size of a regular file. Anything else can be read only once.
    pub size: Option<u64>,
    /// How much of the size has been read.
    position: AtomicU64,
}

impl Source {
    /// A file that exists, or standard input for `-`.
    pub fn new(path: &Path, format: Option<Format>) -> Result<Arc<Self>> {
        let (mut path, mut size) = (Some(path.to_owned()), None);
        path.take_if(|path| path == Path::new("-"));
        if let Some(path) = &path {
            let metadata =
                path.metadata().with_context(|| format!("cannot open {}", path.display()))?;
            if metadata.is_dir() {
                bail!(
                    "{0} is a folder; read it with `probity ingest {0}` and pipe that in",
                    path.display()
                );
            }
            size = metadata.is_file().then_some(metadata.len());
        }
        Ok(Arc::new(Self { path, format, size, position: AtomicU64::new(0) }))
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        self.path.as_ref().map_or("stdin".into(), |path| path.display().to_string())
    }

    pub fn position(&self) -> u64 {
        self.position.load(Ordering::Relaxed)
    }

    pub fn set_position(&self, position: u64) {
        self.position.store(position, Ordering::Relaxed);
    }

    /// The bytes from the start.
    pub fn open(self: &Arc<Self>) -> Result<Stream> {
        let Some(path) = &self.path else { return Stream::unpacking(Box::new(io::stdin())) };
        self.set_position(0);
        Stream::unpacking(Box::new(Tracked { file: File::open(path)?, source: Arc::clone(self) }))
    }

    /// The bytes of a freshly opened `stream` as a file: the source's own, or a temporary copy.
    pub fn seekable(&self, mut stream: Stream) -> Result<File> {
        if let (Some(path), Some(_), false) = (&self.path, self.size, stream.compressed) {
            return Ok(File::open(path)?);
        }
        let mut copy = temporary_file()?;
        io::copy(&mut stream, &mut copy).context("cannot copy it to a temporary file")?;
        copy.rewind()?;
        Ok(copy)
    }
}

struct Tracked {
    file: File,
    source: Arc<Source>,
}

impl Read for Tracked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.source.position.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

/// Bytes whose first few are known before they are read.
pub struct Stream {
    bytes: io::Chain<Cursor<Vec<u8>>, Box<dyn Read + Send>>,
    compressed: bool,
}

impl Stream {
    /// Waits for no more bytes than it takes to rule the signatures in or out.
    pub fn new(mut reader: Box<dyn Read + Send>) -> Result<Self> {
        let mut head = Vec::new();
        let undecided =
            |head: &[u8]| SIGNATURES.iter().any(|s| s.len() > head.len() && s.starts_with(head));
        while undecided(&head) && reader.by_ref().take(1).read_to_end(&mut head)? > 0 {}
        Ok(Self { bytes: Cursor::new(head).chain(reader), compressed: false })
    }

    fn unpacking(reader: Box<dyn Read + Send>) -> Result<Self> {
        let stream = Self::new(reader)?;
        let unpacked: Box<dyn Read + Send> = match stream.head() {
            GZIP => Box::new(flate2::read::MultiGzDecoder::new(stream)),
            ZSTD => Box::new(zstd::Decoder::new(stream)?),
            _ => return Ok(stream),
        };
        Ok(Self { compressed: true, ..Self::new(unpacked)? })
    }

    /// A whole signature, if the stream starts with one.
    pub fn head(&self) -> &[u8] {
        self.bytes.get_ref().0.get_ref()
    }

    /// Passes over the first bytes of the head.
    pub fn skip(&mut self, count: usize) {
        self.bytes.get_mut().0.set_position(count as u64);
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}
