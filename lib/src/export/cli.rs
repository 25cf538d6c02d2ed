//! The command line of `export`.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Result, bail, ensure};

use super::{page, spreadsheet};
use crate::{
    cli::{Account, Input, InputFlags, Run, Status, format_for},
    domain::FieldPath,
    figures::Lang,
    io::{
        output::{Output, RecordWriter},
        spool::{Spool, Spooled},
    },
    records::{fields::Fields, json, scan::Record},
    render::{Style, decisions},
};

const HELP: &str = "\
Example: probity score resolved.ndjson | probity export -o scoreboard.html

Writes records for people or for other programs. Any records work; as a table, Markdown or HTML, \
those of score, ground and gate get a designed report. junit is for the criteria of gate.

CSV has a dotted column for each nested field and writes lists as JSON. Text that a spreadsheet \
would run as a formula gets a leading apostrophe.";

/// A field of each kind of record that `--public` lets through.
const PUBLISHABLE: [&str; 4] = ["suppress.status", "ground.status", "gate_met", "e_needed"];

/// Write records as a table, a report or a file
#[derive(Debug, clap::Parser)]
#[command(name = "export", bin_name = "probity export", version, long_about = HELP)]
pub struct Args {
    /// The output's format [default: by extension, else table]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Format>,
    /// Write this file, whole or not at all [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write only these fields, in this order
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    columns: Vec<FieldPath>,
    /// The language of a report
    #[arg(long, value_name = "LANG", default_value = "en")]
    lang: Lang,
    /// Refuse records that have not been through suppress, but for those of ground and gate
    #[arg(long)]
    public: bool,
    #[command(flatten)]
    input: InputFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Table,
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "htm")]
    Html,
    Json,
    #[value(alias = "jsonl")]
    Ndjson,
    Csv,
    #[value(alias = "pq")]
    Parquet,
    #[value(alias = "xml")]
    Junit,
}

/// Runs the filter.
pub fn run(args: Args) -> Result<Status> {
    let mut run = Run::start("export", &args.input, args.output.as_deref())?;
    let way_out = "use .txt, .md, .html, .json, .ndjson, .csv, .parquet or .xml, or pass --to";
    let format = format_for(args.to, args.output.as_deref(), way_out)?.unwrap_or(Format::Table);
    let (mut output, threads) =
        (run.streaming_output(args.output.as_deref())?, run.options.threads);
    let records = Records {
        input: run.input(&args.input)?,
        run: &mut run,
        columns: &args.columns,
        is_public: args.public,
    };
    let account = match format {
        Format::Ndjson | Format::Parquet => {
            let mut writer = if format == Format::Parquet {
                RecordWriter::parquet(output)?
            } else {
                RecordWriter::ndjson(output)
            };
            let account = records.each(|lines| writer.put(lines))?;
            writer.commit(threads)?;
            return run.finish(&account, "");
        }
        Format::Json => write_array(records, &mut output)?,
        Format::Junit => {
            let (spooled, account) = records.spool()?;
            // An empty suite would show green where the gate itself broke down.
            let Some(criteria) =
                page::all_as(&spooled).ok().filter(|criteria| !criteria.is_empty())
            else {
                bail!("junit is for the records of `probity gate CRITERIA`; pipe those in");
            };
            output.put(decisions::junit(&criteria).as_bytes())?;
            account
        }
        Format::Csv => {
            let (spooled, account) = records.spool()?;
            spreadsheet::write(&spooled, threads, &mut output)?;
            account
        }
        Format::Table | Format::Markdown | Format::Html => {
            let style = match format {
                Format::Table => Style::for_terminal(output.is_terminal()),
                Format::Markdown => Style::Markdown,
                _ => Style::Html(args.lang),
            };
            let (spooled, account) = records.spool()?;
            let designed = args
                .columns
                .is_empty()
                .then(|| page::designed(&spooled, style, args.lang))
                .flatten();
            let page =
                designed.map_or_else(|| page::plain_table(&spooled, args.lang, threads), Ok)?;
            output.put(style.render(&page).as_bytes())?;
            account
        }
    };
    output.commit()?;
    run.finish(&account, "")
}

/// The input, cut down to `--columns`.
struct Records<'a> {
    run: &'a mut Run,
    input: Input,
    columns: &'a [FieldPath],
    is_public: bool,
}

impl Records<'_> {
    fn each(self, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<Account> {
        if self.columns.is_empty() && !self.is_public {
            return self.run.copy(self.input, take);
        }
        let mut fields = Fields::default();
        let declare = |path: &FieldPath| {
            (json::member_prefix(&path.to_string()), fields.needed(path, "check --columns"))
        };
        let columns: indexmap::IndexMap<_, _> = self.columns.iter().map(declare).collect();
        let (vouchers, is_private) =
            (PUBLISHABLE.map(|name| fields.named(name)), AtomicBool::new(false));
        let select = |(): &mut (), _, record: &Record<'_>, out: &mut Vec<u8>| {
            if self.is_public && vouchers.iter().all(|&field| record.value(field).is_null()) {
                is_private.store(true, Ordering::Relaxed);
            }
            if columns.is_empty() {
                record.copy_to(out);
                return Ok(());
            }
            out.push(b'{');
            for (prefix, &field) in &columns {
                [prefix, record.value(field).0.as_bytes(), b","]
                    .iter()
                    .for_each(|part| out.extend_from_slice(part));
            }
            json::close(out, b'}');
            out.push(b'\n');
            Ok(())
        };
        let take = |lines: &[u8]| {
            ensure!(
                !is_private.load(Ordering::Relaxed),
                "--public refuses records that have not been through suppress; pipe them through `probity suppress`"
            );
            take(lines)
        };
        Ok(self.run.each_record(self.input, fields, || (), select, take)?.1)
    }

    /// For the formats whose first line depends on the last record.
    fn spool(self) -> Result<(Spooled, Account)> {
        let mut spool = Spool::new()?;
        let account = self.each(|lines| spool.push(lines))?;
        Ok((spool.finish()?, account))
    }
}

fn write_array(records: Records<'_>, output: &mut Output) -> Result<Account> {
    let (mut lead, mut text) = (b'[', Vec::new());
    let account = records.each(|lines| {
        let mut start = 0;
        text.clear();
        for end in memchr::memchr_iter(b'\n', lines) {
            text.extend([std::mem::replace(&mut lead, b','), b'\n']);
            text.extend_from_slice(&lines[std::mem::replace(&mut start, end + 1)..end]);
        }
        output.put(&text)
    })?;
    output.put(if lead == b'[' { b"[]\n" } else { b"\n]\n" })?;
    Ok(account)
}
