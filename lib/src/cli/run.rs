//! One run of a filter: its files, and the account that it gives at the end.

use std::{
    io::IsTerminal,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, bail};

use same_file::Handle;

use super::{
    Account, Input, InputFlags, OutputFlags, Status,
    console::Console,
    flags::{RecordFormat, format_for},
};
use crate::{
    io::{
        decode,
        format::Format,
        output::{Output, RecordWriter},
        read::ReadOptions,
        source::Source,
    },
    records::{NOT_UTF8, chunk::BadLine},
    text::phrase::{counted, grouped},
};

/// Notes beyond these would make the summary more than a line.
const NOTES_SHOWN: usize = 3;

/// The state that the rules for every filter need.
pub struct Run {
    pub options: ReadOptions,
    pub(super) console: Console,
    /// The existing files that the run writes: by a flag, or as its standard output.
    replaced: Vec<Handle>,
    rejects: Option<Output>,
    bad_lines: u64,
    pub unreadable_files: u64,
    notes: Vec<String>,
    status: Status,
}

impl Run {
    /// `output` is the file of `-o`.
    pub fn start(filter: &'static str, flags: &InputFlags, output: Option<&Path>) -> Result<Self> {
        let written: Vec<&Path> = output.into_iter().chain(flags.rejects.as_deref()).collect();
        if let [output, rejects] = written[..]
            && std::path::absolute(output)? == std::path::absolute(rejects)?
            && output.metadata().map_or(true, |metadata| metadata.is_file())
        {
            bail!("-o and --rejects both name {}; give each its own file", output.display());
        }
        let existing = written
            .iter()
            .filter(|path| path.is_file())
            .map(Handle::from_path)
            .chain([Handle::stdout()])
            .flatten();
        let replaced = existing
            .filter(|file| file.as_file().metadata().is_ok_and(|metadata| metadata.is_file()))
            .collect();
        Ok(Self {
            options: flags.read_options(),
            console: Console::new(filter, flags.quiet),
            replaced,
            rejects: flags.rejects.as_deref().map(|path| Output::create(Some(path))).transpose()?,
            bad_lines: 0,
            unreadable_files: 0,
            notes: Vec::new(),
            status: Status::Done,
        })
    }

    /// Notes a further file that the run writes, so that it is never taken for input.
    pub fn will_replace(&mut self, path: &Path) {
        self.replaced.extend(path.is_file().then(|| Handle::from_path(path).ok()).flatten());
    }

    /// Whether the run will replace this file.
    pub fn replaces(&self, path: &Path) -> bool {
        !self.replaced.is_empty()
            && path.is_file()
            && Handle::from_path(path).is_ok_and(|file| self.replaced.contains(&file))
    }

    /// A file to read. Replacing it would lose whatever the run drops, so that is refused.
    pub fn source(&self, path: &Path, format: Option<Format>) -> Result<Arc<Source>> {
        if self.replaces(path) {
            bail!("{} is both read and written; write to another file", path.display());
        }
        if path == Path::new("-") && std::io::stdin().is_terminal() {
            bail!("no input; name a file or pipe records in (--help shows an example)");
        }
        Source::new(path, format)
    }

    /// The text of a file of settings, such as a schema.
    pub fn read_text(&self, path: &Path) -> Result<String> {
        let text = decode::whole_text(&self.source(path, None)?, None);
        // `--encoding` describes records, not settings.
        let reworded = |error: anyhow::Error| {
            format!("{error:#}").replace(NOT_UTF8, "it is not UTF-8; save it as that")
        };
        text.map_err(|error| anyhow::anyhow!("{}: {}", path.display(), reworded(error)))
    }

    /// The files on the command line, or standard input.
    pub fn input(&self, flags: &InputFlags) -> Result<Input> {
        let stdin = [PathBuf::from("-")];
        let paths = if flags.files.is_empty() { &stdin[..] } else { &flags.files };
        let sources = paths.iter().map(|path| self.source(path, flags.from.or(Format::of(path))));
        Ok(Input::new(sources.collect::<Result<_>>()?, flags.conditions.clone()))
    }

    /// Where `-o` and `--to` send records.
    pub fn writer(&mut self, flags: &OutputFlags) -> Result<RecordWriter> {
        let way_out = "use .ndjson or .parquet, or pipe into `probity export`";
        let format = format_for(flags.to, flags.output.as_deref(), way_out)?;
        let output = self.streaming_output(flags.output.as_deref())?;
        RecordWriter::new(output, format == Some(RecordFormat::Parquet))
    }

    /// An output that is written while the input is still read.
    pub fn streaming_output(&mut self, path: Option<&Path>) -> Result<Output> {
        let output = Output::create(path)?;
        if output.is_terminal() {
            self.console.forgo_progress();
        }
        Ok(output)
    }

    /// Says something on a line of its own, also with `--quiet`.
    pub fn warn(&self, message: &str) {
        self.console.warn(message);
    }

    /// Reports a fault in the input. The output is still written, and the exit status is 2.
    pub fn fault(&mut self, message: &str) {
        self.console.fault(message);
    }

    /// Fails when some input was lost, for a filter whose output must not rest on part of it.
    pub fn ensure_all_was_read(&self) -> Result<()> {
        anyhow::ensure!(
            self.console.faults == 0,
            "nothing is written, since part of the input could not be read"
        );
        Ok(())
    }

    /// Adds the notes so far to an error, since they may explain it and no summary will follow.
    pub fn with_notes(&self, error: anyhow::Error) -> anyhow::Error {
        if self.notes.is_empty() {
            error
        } else {
            anyhow::anyhow!("{error:#} ({})", self.notes.join("; "))
        }
    }

    /// Reports that a check which was asked for failed. The run ends with exit status 1.
    pub fn fail_check(&mut self, message: &str) {
        self.status = Status::CheckFailed;
        self.warn(message);
    }

    /// Adds something to the summary line.
    pub fn note(&mut self, note: String) {
        if self.notes.len() < NOTES_SHOWN {
            self.notes.push(note);
        } else if self.notes.len() == NOTES_SHOWN {
            self.notes.push("…".into());
        }
    }

    /// Reports a file that cannot be read. The run goes on, and ends with exit status 2.
    pub fn skip_file(&mut self, error: &anyhow::Error) {
        self.unreadable_files += 1;
        self.console.warn(&format!("{error:#}"));
    }

    pub(super) fn reject(&mut self, source: &Source, mut bad: BadLine) -> Result<()> {
        self.bad_lines += 1;
        match &mut self.rejects {
            // A line past the size limit was not kept, so it stays an error.
            Some(rejects) if !bad.text.is_empty() => {
                bad.text.push(b'\n');
                rejects.put(&bad.text)?;
            }
            _ => self.console.fault(&format!("{}:{}: {}", source.name(), bad.line, bad.cause)),
        }
        Ok(())
    }

    /// Prints the summary line, in which `details` says what became of the records.
    pub fn finish(mut self, account: &Account, details: &str) -> Result<Status> {
        let where_to = if self.rejects.is_some() { " in --rejects" } else { "" };
        self.rejects.take().map_or(Ok(()), Output::commit)?;
        let part = |count: u64, text: String| if count > 0 { text } else { String::new() };
        let colon = if details.is_empty() { "" } else { ": " };
        let mut parts = vec![
            format!("{}{colon}{details}", counted(account.read, "record")),
            part(account.dropped, format!("{} dropped by --where", grouped(account.dropped))),
            part(account.passed, format!("{} passed through by --when", grouped(account.passed))),
            part(self.bad_lines, counted(self.bad_lines, "bad line") + where_to),
            part(self.unreadable_files, counted(self.unreadable_files, "unreadable file")),
        ];
        parts.append(&mut self.notes);
        self.console.summary(&parts);
        Ok(if self.console.faults + self.unreadable_files > 0 {
            Status::BadInput
        } else {
            self.status
        })
    }
}
