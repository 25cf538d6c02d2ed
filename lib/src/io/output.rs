//! Where output goes: standard output, or a file that appears whole or not at all.

use std::{
    fmt,
    fs::{self, File},
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use tempfile::TempPath;

use super::parquet::ParquetWriter;

/// The reader of standard output has gone away, which ends a filter quietly.
#[derive(Debug)]
pub struct ClosedPipe;

impl fmt::Display for ClosedPipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("standard output is closed")
    }
}

impl std::error::Error for ClosedPipe {}

/// A destination for bytes.
pub struct Output {
    name: String,
    /// `None` for standard output.
    file: Option<File>,
    /// The temporary name of the file, and the name that it takes when it is complete.
    rename: Option<(TempPath, PathBuf)>,
}

impl Output {
    /// Standard output when there is no path.
    pub fn create(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|&path| path != Path::new("-")) else {
            return Ok(Self { name: "standard output".into(), file: None, rename: None });
        };
        let name = path.display().to_string();
        let (file, rename) = open(path).with_context(|| format!("cannot write {name}"))?;
        Ok(Self { name, file: Some(file), rename })
    }

    pub fn is_terminal(&self) -> bool {
        self.file.is_none() && io::stdout().is_terminal()
    }

    pub fn is_file(&self) -> bool {
        self.rename.is_some()
    }

    /// Writes at once, with no buffer.
    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        let written = match &mut self.file {
            Some(file) => file.write_all(bytes),
            None => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        };
        match written {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(ClosedPipe.into()),
            written => written.with_context(|| format!("cannot write {}", self.name)),
        }
    }

    /// Gives the file its name. An output that is dropped instead leaves nothing behind.
    pub fn commit(self) -> Result<()> {
        drop(self.file);
        let Some((temporary, path)) = self.rename else { return Ok(()) };
        temporary
            .persist(path)
            .map_err(|failure| failure.error)
            .with_context(|| format!("cannot write {}", self.name))
    }
}

fn open(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A device or a named pipe must be written to, not replaced.
        return Ok((File::options().write(true).open(path)?, None));
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let create = |path: &Path| File::create_new(path);
    let (file, temporary) =
        tempfile::Builder::new().prefix(".probity-").make_in(folder, create)?.into_parts();
    if let Some(existing) = existing {
        file.set_permissions(existing.permissions())?;
    }
    Ok((file, Some((temporary, path))))
}

/// A destination for records, which arrive as lines of JSON.
pub struct RecordWriter {
    output: Output,
    /// `None` for NDJSON.
    parquet: Option<ParquetWriter>,
}

impl RecordWriter {
    pub fn new(output: Output, is_parquet: bool) -> Result<Self> {
        Ok(Self { parquet: is_parquet.then(|| ParquetWriter::new(&output)).transpose()?, output })
    }

    /// Takes whole lines.
    pub fn put(&mut self, lines: &[u8]) -> Result<()> {
        match &mut self.parquet {
            Some(parquet) => parquet.put(lines, None),
            None => self.output.put(lines),
        }
    }

    pub fn commit(mut self, threads: usize) -> Result<()> {
        self.parquet.map_or(Ok(()), |parquet| parquet.write(threads, &mut self.output))?;
        self.output.commit()
    }
}
