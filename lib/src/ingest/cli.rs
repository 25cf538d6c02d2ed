//! The command line of `ingest`.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::{document, plan::Plan};
use crate::{
    cli::{Account, Input, InputFlags, OutputFlags, Run, Status},
    domain::FieldPath,
    io::{
        output::RecordWriter,
        pattern::PathPattern,
        read::{Piece, read},
    },
    records::{fields::Fields, scan::Record, splice::Splice},
    text::phrase::{breakdown, counted},
};

const HELP: &str = "\
Example: probity ingest runs/ --path '{date}/{asset}.md'

Turns files and folders into records. Folders are walked in sorted order.

A table (CSV, TSV, xlsx, JSON, NDJSON, Parquet) gives one record a row. A text or Markdown file \
gives one record with id, text and ingest.";

/// Turn files and folders into records
#[derive(Debug, clap::Parser)]
#[command(name = "ingest", bin_name = "probity ingest", version, long_about = HELP)]
#[command(mut_arg("files", |files| files.value_name("PATH").help("Files and folders to read [default: standard input]")))]
pub struct Args {
    /// Take only the files that match, and lift the named parts into fields
    ///
    /// A part such as {asset} matches as little as it can and never spans a slash. {date} matches
    /// only a date, and * skips.
    #[arg(long, value_name = "PATTERN")]
    path: Option<PathPattern>,
    /// Read the array at this place in a JSON document, such as results.rows
    #[arg(long, value_name = "FIELD")]
    at: Option<FieldPath>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
}

/// Runs the filter.
pub fn run(args: Args) -> Result<Status> {
    let mut run = Run::start("ingest", &args.input, args.output.output.as_deref())?;
    run.options.at = args.at;
    let mut writer = run.writer(&args.output)?;
    let plan = Arc::new(Plan::new(&args.input, args.path.as_ref(), &mut run)?);
    let shared = Arc::clone(&plan);
    let input = Input::new(plan.sources.clone(), args.input.conditions).read_by(Box::new(
        move |number, source, options, feed| {
            let Some(format) = source.format.filter(|format| format.is_document()) else {
                return read(source, options, None, feed);
            };
            let (plan, encoding) = (Arc::clone(&shared), options.encoding);
            feed(Piece::deferred(move || {
                document::read(&plan.sources[number], format, &plan.entries[number], encoding)
            }))
        },
    ));
    let has_tables =
        plan.sources.iter().any(|source| !source.format.is_some_and(|format| format.is_document()));
    let account = match &args.path {
        Some(pattern) if has_tables => lift_parts(&mut run, input, pattern, &plan, &mut writer)?,
        _ => run.copy(input, |lines| writer.put(lines))?,
    };
    // A run that could read nothing must not replace an earlier result with an empty file.
    if account.read > 0 || run.unreadable_files == 0 {
        writer.commit(run.options.threads)?;
    }
    let skipped = breakdown([
        (plan.unmatched, "not matching --path"),
        (plan.unsupported, "of other formats"),
    ]);
    let skipped = if skipped.is_empty() { skipped } else { format!(", skipping {skipped}") };
    run.finish(&account, &format!("{} read{skipped}", counted(plan.sources.len() as u64, "file")))
}

#[derive(Serialize)]
struct Overwrote {
    status: &'static str,
}

/// Gives the rows of tables the parts of their files' paths.
fn lift_parts(
    run: &mut Run,
    input: Input,
    pattern: &PathPattern,
    plan: &Plan,
    writer: &mut RecordWriter,
) -> Result<Account> {
    let mut fields = Fields::default();
    let book = fields.book("ingest");
    let lifted: Vec<_> =
        pattern.names().iter().map(|name| (name, fields.add(&FieldPath::key(name)))).collect();
    let each = |splice: &mut Splice, source: usize, record: &Record<'_>, out: &mut Vec<u8>| {
        for (name, text) in &plan.entries[source].parts {
            if let Some(&(_, field)) = lifted.iter().find(|(lifted, _)| *lifted == name) {
                splice.set(record, field, text);
            }
        }
        match splice.overwritten() {
            [] => splice.write(record, out),
            _ => splice.write_with_book(record, book, &Overwrote { status: "ok" }, out),
        }
        Ok(())
    };
    Ok(run.each_record(input, fields, Splice::default, each, |lines| writer.put(lines))?.1)
}
