//! The command line of `ingest`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::{document, feed, plan::Plan, programs::Ocr, repeats::Repeats};
use crate::{
    cli::{Account, Input, InputFlags, OutputFlags, Run, Status},
    domain::FieldPath,
    io::{
        format::Format,
        pattern::PathPattern,
        read::{Piece, read},
    },
    records::{fields::Fields, scan::Record, splice::Splice},
    text::phrase::{breakdown, counted},
};

const HELP: &str = "\
Example: probity ingest runs/ --path '{date}/{asset}.md'

Turns files and folders into records. Folders are walked in sorted order.

A table (CSV, TSV, xlsx, JSON, NDJSON, Parquet) gives one record a row. A document (text, Markdown, \
HTML, PDF, docx, image) gives one record with id, text and ingest. A feed (RSS, Atom, JSON Feed) gives \
one record an entry. PDFs need poppler, and images and scanned pages need tesseract.";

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
    /// Drop records that repeat an id, a url or a text, or repost a text
    #[arg(long)]
    dedupe: bool,
    /// Remember in this file what has been seen, across runs
    #[arg(long, value_name = "FILE", requires = "dedupe")]
    seen: Option<PathBuf>,
    /// Tesseract's languages [default: chi_sim+eng, or eng where that is all there is]
    #[arg(long, value_name = "LANGS")]
    ocr_lang: Option<String>,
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
    let mut repeats = args.dedupe.then(|| remembered(args.seen.as_deref(), &run)).transpose()?;
    args.seen.iter().for_each(|path| run.will_replace(path));
    let plan = Arc::new(Plan::new(&args.input, args.path.as_ref(), &mut run)?);
    let documents = Arc::new(Documents {
        plan: Arc::clone(&plan),
        ocr: Ocr::new(args.ocr_lang),
        degraded: Mutex::default(),
    });
    let shared = Arc::clone(&documents);
    let input = Input::new(plan.sources.clone(), args.input.conditions).read_by(Box::new(
        move |number, source, options, feed| {
            let (documents, encoding) = (Arc::clone(&shared), options.encoding);
            match source.format {
                Some(format) if format.is_document() => feed(Piece::deferred(move || {
                    let Documents { plan, ocr, degraded } = &*documents;
                    let (chunk, reason) = document::read(
                        &plan.sources[number],
                        format,
                        &plan.entries[number],
                        encoding,
                        ocr,
                    )?;
                    degraded
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .extend(reason.map(|reason| (number, reason)));
                    Ok(chunk)
                })),
                Some(format)
                    if format == Format::Feed
                        || format == Format::Json
                            && options.at.is_none()
                            && feed::is_json_feed(source)? =>
                {
                    feed(Piece::deferred(move || feed::read(&documents.plan.sources[number])))
                }
                _ => read(source, options, None, feed),
            }
        },
    ));
    let take = |lines: &[u8]| match &mut repeats {
        Some(repeats) => {
            let new: String = str::from_utf8(lines)?
                .split_inclusive('\n')
                .filter(|line| repeats.is_new(line.trim_end()))
                .collect();
            writer.put(new.as_bytes())
        }
        None => writer.put(lines),
    };
    let has_tables =
        plan.sources.iter().any(|source| !source.format.is_some_and(|format| format.is_document()));
    let account = if has_tables && plan.entries.iter().any(|entry| !entry.parts.is_empty()) {
        lift_parts(&mut run, input, &plan, take)?
    } else {
        run.copy(input, take)?
    };
    // A run that could read nothing must not replace an earlier result with an empty file.
    if account.read > 0 || run.unreadable_files == 0 {
        writer.commit(run.options.threads)?;
    }
    if let Some(repeats) = &repeats {
        args.seen.iter().try_for_each(|path| repeats.save(path))?;
        let dropped =
            breakdown(repeats.counts.into_iter().zip(["by id", "by url", "by text", "reposted"]));
        run.note(format!(
            "repeats dropped: {}",
            if dropped.is_empty() { "none" } else { &dropped }
        ));
    }
    let degraded = documents.degraded.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((&number, reason)) = degraded.first_key_value() {
        run.warn(&format!(
            "{} degraded, such as {}: {reason}",
            counted(degraded.len() as u64, "document"),
            plan.sources[number].name()
        ));
    }
    let skipped = breakdown([
        (plan.unmatched, "not matching --path"),
        (plan.unsupported, "of other formats"),
    ]);
    let skipped = if skipped.is_empty() { skipped } else { format!(", skipping {skipped}") };
    run.finish(&account, &format!("{} read{skipped}", counted(plan.sources.len() as u64, "file")))
}

/// What the threads that read documents share.
struct Documents {
    plan: Arc<Plan>,
    ocr: Ocr,
    /// The reasons, by the number of the source.
    degraded: Mutex<BTreeMap<usize, String>>,
}

fn remembered(seen: Option<&Path>, run: &Run) -> Result<Repeats> {
    let Some(path) = seen else { return Ok(Repeats::default()) };
    ensure!(!run.replaces(path), "{} is also the output; give --seen its own file", path.display());
    let text = if path.try_exists()? { std::fs::read_to_string(path) } else { Ok(String::new()) };
    text.map_err(Into::into)
        .and_then(|text| Repeats::read(&text))
        .with_context(|| path.display().to_string())
}

#[derive(Serialize)]
struct Overwrote {
    status: &'static str,
}

/// Gives the rows of tables the parts of their files' paths.
fn lift_parts(
    run: &mut Run,
    input: Input,
    plan: &Plan,
    take: impl FnMut(&[u8]) -> Result<()>,
) -> Result<Account> {
    let mut fields = Fields::default();
    let book = fields.book("ingest");
    let mut declare = |(name, _): &(String, String)| fields.add(&FieldPath::key(name));
    let lifted: Vec<Vec<_>> =
        plan.entries.iter().map(|entry| entry.parts.iter().map(&mut declare).collect()).collect();
    let each = |splice: &mut Splice, source: usize, record: &Record<'_>, out: &mut Vec<u8>| {
        for (&field, (_, text)) in lifted[source].iter().zip(&plan.entries[source].parts) {
            splice.set(record, field, text);
        }
        match splice.overwritten() {
            [] => splice.write(record, out),
            _ => splice.write_with_book(record, book, &Overwrote { status: "ok" }, out),
        }
        Ok(())
    };
    Ok(run.each_record(input, fields, Splice::default, each, take)?.1)
}
