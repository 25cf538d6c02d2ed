//! What a run says on standard error: faults, warnings, progress and the summary line.

use std::{
    io::IsTerminal,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};

use super::tell;
use crate::text::phrase::counted;

/// After this many, a file in the wrong format would only bury the first message.
const FAULTS_SHOWN: u64 = 20;
/// Shorter work needs no bar.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Console {
    filter: &'static str,
    quiet: bool,
    /// When a bar is due. `None` once it is shown, or when none is wanted.
    bar_due: Option<Instant>,
    bar: Option<ProgressBar>,
    pub faults: u64,
}

impl Console {
    pub fn new(filter: &'static str, quiet: bool) -> Self {
        let bar_due =
            (!quiet && std::io::stderr().is_terminal()).then(|| Instant::now() + PATIENCE);
        Self { filter, quiet, bar_due, bar: None, faults: 0 }
    }

    /// For a run whose records scroll through the same terminal.
    pub fn forgo_progress(&mut self) {
        self.bar_due = None;
    }

    /// Says something that matters even to a quiet run.
    pub fn warn(&self, message: &str) {
        match &self.bar {
            Some(bar) => bar.suspend(|| tell(self.filter, message)),
            None => tell(self.filter, message),
        }
    }

    /// Reports a line that could not be read. The run goes on, and ends with exit status 2.
    pub fn fault(&mut self, message: &str) {
        self.faults += 1;
        if self.faults <= FAULTS_SHOWN {
            self.warn(message);
        } else if self.faults == FAULTS_SHOWN + 1 {
            self.warn(
                "more bad lines follow and are only counted; --rejects FILE collects them all",
            );
        }
    }

    /// `bytes` are those read and all there are, where that is known.
    pub fn progress(&mut self, records: u64, bytes: Option<(u64, u64)>) {
        if self.bar_due.take_if(|due| Instant::now() >= *due).is_some() {
            let template = if bytes.is_some() {
                "{prefix} {bar:30} {msg}, {eta} left"
            } else {
                "{prefix} {spinner} {msg}"
            };
            let style =
                ProgressStyle::with_template(template).expect("both templates are well formed");
            self.bar = Some(
                ProgressBar::no_length()
                    .with_style(style)
                    .with_prefix(format!("probity {}", self.filter)),
            );
        }
        if let Some(bar) = &self.bar {
            let (read, all) = bytes.unwrap_or((records, 0));
            bar.set_length(all);
            bar.set_message(counted(records, "record"));
            bar.set_position(read);
        }
    }

    /// The parts that are not empty, on one line.
    pub fn summary(&self, parts: &[String]) {
        if !self.quiet {
            let parts: Vec<&str> =
                parts.iter().map(String::as_str).filter(|part| !part.is_empty()).collect();
            self.warn(&parts.join("; "));
        }
    }

    pub fn end_progress(&mut self) {
        self.bar.take().inspect(|bar| bar.finish_and_clear());
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.end_progress();
    }
}
