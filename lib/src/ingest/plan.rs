//! Which files a run reads, and what their paths say about them.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, anyhow, bail};
use percent_encoding::percent_decode_str;

use crate::{
    cli::{InputFlags, Run},
    io::{
        folder::{slashed, walk},
        format::{Format, extension},
        pattern::PathPattern,
        source::Source,
    },
    text::phrase::counted,
};

/// Fields that a document's record cannot give up.
const RESERVED: [&str; 2] = ["text", "ingest"];

/// What a file's path says.
pub struct Entry {
    /// The path from the folder that was named, or the file's name.
    pub id: String,
    /// The parts that `--path` names.
    pub parts: Vec<(String, String)>,
}

/// The files to read, in order.
#[derive(Default)]
pub struct Plan {
    pub sources: Vec<Arc<Source>>,
    /// One for each source.
    pub entries: Vec<Entry>,
    pub unmatched: u64,
    pub unsupported: u64,
    first_unmatched: Option<String>,
}

/// The fields that Spark, Hive and pandas keep in folders such as `horizon=7d`, and not in the files.
fn partitions(path: &str) -> Vec<(String, String)> {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let named = path.rsplit('/').skip(1).filter_map(|folder| folder.split_once('='));
    let known = named.filter(|&(name, value)| {
        !name.is_empty() && name != "ingest" && value != "__HIVE_DEFAULT_PARTITION__"
    });
    known.map(|(name, value)| (decoded(name), decoded(value))).collect()
}

impl Plan {
    pub fn new(flags: &InputFlags, pattern: Option<&PathPattern>, run: &mut Run) -> Result<Self> {
        if let Some(name) = pattern
            .iter()
            .flat_map(|pattern| pattern.names())
            .find(|name| RESERVED.contains(&name.as_str()))
        {
            bail!("--path cannot lift {{{name}}}, which ingest writes itself; choose another name");
        }
        let mut plan = Self::default();
        let stdin = [PathBuf::from("-")];
        for path in if flags.files.is_empty() { &stdin[..] } else { &flags.files } {
            if path.is_dir() {
                plan.add_folder(path, flags.from, pattern, run);
            } else {
                plan.add_named(path, flags.from, pattern, run)?;
            }
        }
        if let (Some(pattern), Some(example), []) =
            (pattern, &plan.first_unmatched, &plan.sources[..])
        {
            let (files, pattern) = (counted(plan.unmatched, "file"), &pattern.spelling);
            bail!(
                "--path '{pattern}' matches none of {files}; write it for paths such as {example}"
            );
        }
        Ok(plan)
    }

    fn add_folder(
        &mut self,
        folder: &Path,
        from: Option<Format>,
        pattern: Option<&PathPattern>,
        run: &mut Run,
    ) {
        for found in walk(folder, usize::MAX) {
            let added = found.and_then(|found| {
                // An earlier output that lies in the folder is no input.
                if run.replaces(&found.path) {
                    return Ok(());
                }
                let Some(parts) = self.parts(pattern, &found.relative) else { return Ok(()) };
                match from.or(Format::of(&found.path)) {
                    Some(format) => {
                        let parts = if pattern.is_none() && format == Format::Parquet {
                            partitions(&found.relative)
                        } else {
                            parts
                        };
                        self.add(Source::new(&found.path, Some(format))?, found.relative, parts)
                    }
                    None => self.unsupported += 1,
                }
                Ok(())
            });
            added.unwrap_or_else(|error| run.skip_file(&error));
        }
    }

    fn add_named(
        &mut self,
        path: &Path,
        from: Option<Format>,
        pattern: Option<&PathPattern>,
        run: &mut Run,
    ) -> Result<()> {
        let format = from.or(Format::of(path));
        let source = match run.source(path, format) {
            Err(error) if path != Path::new("-") && !path.exists() => {
                run.skip_file(&error);
                return Ok(());
            }
            source => source?,
        };
        if format.is_none() && source.size.is_some() && !extension(path).is_empty() {
            run.skip_file(&anyhow!(
                "{}: ingest reads no .{} files; name a format with --from",
                source.name(),
                extension(path)
            ));
            return Ok(());
        }
        // A named file has no folder to be relative to, so the pattern meets the end of its path.
        let skipped = path.iter().count().saturating_sub(pattern.map_or(1, PathPattern::depth));
        if let Some(parts) =
            self.parts(pattern, &slashed(&path.iter().skip(skipped).collect::<PathBuf>()))
        {
            let name = source
                .path
                .as_deref()
                .and_then(Path::file_name)
                .map(|name| name.to_string_lossy().into());
            self.add(Arc::clone(&source), name.unwrap_or_else(|| source.name()), parts);
        }
        Ok(())
    }

    /// `None` when the path does not match.
    fn parts(
        &mut self,
        pattern: Option<&PathPattern>,
        path: &str,
    ) -> Option<Vec<(String, String)>> {
        let Some(parts) = pattern.map_or(Some(Vec::new()), |pattern| pattern.parts(path)) else {
            self.unmatched += 1;
            self.first_unmatched.get_or_insert_with(|| path.to_owned());
            return None;
        };
        Some(parts.into_iter().map(|(name, text)| (name.to_owned(), text)).collect())
    }

    fn add(&mut self, source: Arc<Source>, id: String, parts: Vec<(String, String)>) {
        self.sources.push(source);
        self.entries.push(Entry { id, parts });
    }
}
