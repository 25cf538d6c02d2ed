//! The command line of `export`.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{
    page,
    selection::{Selected, Selection},
    spreadsheet::{Part, Spreadsheet},
};
use crate::{
    cli::{Account, InputFlags, Run, Status, format_for},
    domain::FieldPath,
    figures::Lang,
    io::{
        output::Output,
        parquet::{ParquetWriter, Shape},
    },
    render::{Style, decisions},
};

const HELP: &str = "\
Example: probity score resolved.ndjson | probity export -o scoreboard.html

Writes records for people or for other programs. Any records work; as a table, Markdown or HTML, \
those of score, ground and gate get a designed report. junit is for the criteria of gate.

CSV has a dotted column for each nested field and writes lists as JSON. Text that a spreadsheet \
would run as a formula gets a leading apostrophe.";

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
    let records = Selection {
        input: run.input(&args.input)?,
        run: &mut run,
        columns: &args.columns,
        is_public: args.public,
    };
    let account = match format {
        Format::Ndjson => records.lines(|lines| output.put(lines))?,
        Format::Parquet => {
            let mut writer = ParquetWriter::new(&output)?;
            let examine = |record: Selected<'_>, out: &mut Vec<u8>, shape: &mut Shape| {
                shape.add_record(record.entries());
                record.write(out);
            };
            let account = records.each(examine, |lines, shape| writer.put(lines, Some(shape)))?;
            writer.write(threads, &mut output)?;
            account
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
            let mut sheet = Spreadsheet::new()?;
            let add = |record: Selected<'_>, out: &mut Vec<u8>, part: &mut Part| {
                part.add(record.entries(), out)
            };
            let account = records.each(add, |rows, part| sheet.put(rows, part))?;
            sheet.write(threads, &mut output)?;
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
            let page = designed.map_or_else(|| page::plain_table(&spooled, args.lang), Ok)?;
            output.put(style.render(&page).as_bytes())?;
            account
        }
    };
    output.commit()?;
    run.finish(&account, "")
}

fn write_array(records: Selection<'_>, output: &mut Output) -> Result<Account> {
    let (mut lead, mut text) = (b'[', Vec::new());
    let account = records.lines(|lines| {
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
