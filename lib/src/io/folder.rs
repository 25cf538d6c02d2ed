//! The files under a folder, in sorted order.

use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

/// A file under a folder.
pub struct Found {
    pub path: PathBuf,
    /// The path from the folder, with `/` between its parts on every system.
    pub relative: String,
}

/// Walks at most `depth` levels down, following links.
///
/// Hidden files are passed over, and so are the `~$` files with which Office marks an open one.
pub fn walk(folder: &Path, depth: usize) -> impl Iterator<Item = Result<Found>> + use<> {
    let entries =
        WalkDir::new(folder).follow_links(true).max_depth(depth).sort_by_file_name().into_iter();
    let shown = entries.filter_entry(|entry| {
        let name = entry.file_name().as_encoded_bytes();
        entry.depth() == 0 || !name.starts_with(b".") && !name.starts_with(b"~$")
    });
    shown.filter_map(|entry| match entry {
        Ok(entry) if !entry.file_type().is_file() => None,
        Ok(entry) => {
            Some(Ok(Found { relative: slashed(entry.relative_path()), path: entry.into_path() }))
        }
        Err(error) => Some(Err(anyhow::anyhow!("{error}"))),
    })
}

/// The path with `/` between its parts.
pub fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
