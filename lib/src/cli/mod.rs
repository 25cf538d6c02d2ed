//! What every filter shares on the command line: flags, errors, exit statuses and the summary.

mod console;
mod flags;
mod pass;
mod run;

use std::{io::Write, process::ExitCode};

use anyhow::Result;
pub(crate) use flags::{InputFlags, Lapse, OutputFlags, Rate, WhenFlag, format_for};
pub(crate) use pass::{Account, Input};
pub(crate) use run::Run;

use crate::{io::output::ClosedPipe, records::ordered::guarded, text::phrase::printable};

/// A tenth to a fifth faster wherever small allocations or page faults are many.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How a run that reached its end went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// Exit status 0.
    Done,
    /// Exit status 1: a check that was asked for failed.
    CheckFailed,
    /// Exit status 2: some of the input could not be read, and the rest was written.
    BadInput,
}

/// Parses the flags, runs a filter, and turns its outcome into an exit status.
pub fn main<A: clap::Parser>(run: fn(A) -> Result<Status>) -> ExitCode {
    let args = A::parse();
    crate::io::pipe::widen_standard_pipes();
    // A panic is caught and told as an error, so the default report would only repeat it.
    std::panic::set_hook(Box::new(|_| {}));
    match guarded(|| run(args)) {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) if error.chain().any(|cause| cause.is::<ClosedPipe>()) => ExitCode::SUCCESS,
        Err(error) => {
            tell(A::command().get_name(), &format!("{error:#}"));
            ExitCode::from(Status::BadInput as u8)
        }
    }
}

/// Writes one line to standard error, in one piece, since the filters of a pipeline share it.
fn tell(filter: &str, message: &str) {
    let name = if filter == "probity" { filter.into() } else { format!("probity {filter}") };
    std::io::stderr().write_all(format!("{name}: {}\n", printable(message)).as_bytes()).ok();
}

/// Writes to standard output.
pub fn print(bytes: &[u8]) -> Result<Status> {
    crate::io::output::Output::create(None)?.put(bytes)?;
    Ok(Status::Done)
}
