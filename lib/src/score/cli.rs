//! The command line of `score`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;

use super::tiers;
use crate::{
    cli::{InputFlags, Run, Status, format_for},
    domain::FieldPath,
    figures::Lang,
    io::output::{Output, RecordWriter},
    render::{Style, releases::Latest, scoreboard},
    scoring::{
        census::Census,
        coding::{Coding, Declared},
        report::{Spec, tabulate},
        reports::{self, REPORTS},
        scores::Scores,
        settings::Settings,
    },
    text::phrase::listed,
};

/// Each report's name, line of help and own flags.
fn offered() -> impl Iterator<Item = (&'static str, &'static str, &'static [&'static str])> {
    let tables = REPORTS.into_iter().map(|spec| (spec.name, spec.about, spec.flags));
    tables.chain([(tiers::NAME, tiers::ABOUT, tiers::FLAGS)])
}

fn help() -> String {
    let reports: String =
        offered().map(|(name, about, _)| format!("  {name:<12} {about}\n")).collect();
    format!(
        "Example: probity score verdicts,calibration --by model resolved.ndjson

Turns records into a tidy table with one row a cell, and says whether luck explains the result.

The first argument names the reports, unless it is a file:
{reports}
Reads verdict and truth, and where present confidence, date, horizon, sample, direction, excess, \
pnl and amount. horizon and sample are always grouped on."
    )
}

/// Measure skill against a base rate, with intervals
#[derive(Debug, clap::Parser)]
#[command(name = "score", bin_name = "probity score", version, long_about = help())]
#[command(override_usage = "probity score [REPORT,...] [OPTIONS] [FILE]...")]
pub struct Args {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: InputFlags,
    /// Write this file, whole or not at all [default: standard output]
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// The output's format [default: by extension; table on a terminal, else ndjson]
    #[arg(long, value_name = "FORMAT", ignore_case = true, help_heading = "Output")]
    to: Option<Format>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Table,
    #[value(alias = "jsonl")]
    Ndjson,
    #[value(alias = "pq")]
    Parquet,
}

/// Runs the filter.
pub fn run(mut args: Args) -> Result<Status> {
    let names = take_report_names(&mut args.input.files)?;
    let specs: Vec<_> = names.iter().filter_map(|name| reports::named(name)).collect();
    check_flags(&args.settings, &names, &specs)?;
    let mut run = Run::start("score", &args.input, args.output.as_deref())?;
    let settings = Settings { dates: run.options.date_order, ..args.settings };
    let way_out = "use .ndjson or .parquet, or pipe into `probity export`";
    let format = format_for(args.to, args.output.as_deref(), way_out)?;
    let output = Output::create(args.output.as_deref())?;
    if names == [tiers::NAME] {
        ensure!(
            !matches!(format, Some(Format::Table)),
            "tiers writes records; pipe them into `probity export`"
        );
        let (input, mut writer) = (run.input(&args.input)?, record_writer(format, output)?);
        let account = tiers::write(&settings, &mut run, input, &mut writer)?;
        writer.commit(run.options.threads)?;
        return run.finish(&account, "");
    }
    let mut declared = Declared::default();
    let reports = specs
        .iter()
        .map(|spec| (spec.start)(&settings, &mut declared))
        .collect::<Result<Vec<_>>>()?;
    let coding = Coding::new(&settings, &mut declared)?;

    let input = run.input(&args.input)?;
    let start = || Census::new(&coding, &reports);
    let (censuses, account) =
        run.each_batch(input, declared.fields, declared.columns, start, Census::add)?;
    let (scores, mut reports) = Scores::new(censuses, &coding, &account.seen)?;
    if let Some(label) = coding.unheld_positive() {
        run.warn(&format!("no truth holds {label}, so the event never happened; check --positive"));
    }
    scores.warnings().iter().for_each(|warning| run.warn(warning));
    for report in &mut reports {
        report.survey(&scores)?.iter().for_each(|warning| run.warn(warning));
    }

    match format.unwrap_or(if output.is_terminal() { Format::Table } else { Format::Ndjson }) {
        Format::Table => {
            let (mut board, mut output) = (Latest::default(), output);
            tabulate(&scores, &specs, &reports, run.options.threads, |lines| {
                str::from_utf8(lines)?.lines().try_for_each(|line| board.add(line))
            })?;
            output.put(
                Style::for_terminal(output.is_terminal())
                    .render(&scoreboard::page(&board, Lang::En)?)
                    .as_bytes(),
            )?;
            output.commit()?;
        }
        format => {
            let mut writer = record_writer(Some(format), output)?;
            tabulate(&scores, &specs, &reports, run.options.threads, |lines| writer.put(lines))?;
            writer.commit(run.options.threads)?;
        }
    }
    run.finish(&account, &scores.summary())
}

fn record_writer(format: Option<Format>, output: Output) -> Result<RecordWriter> {
    if let Some(Format::Parquet) = format {
        RecordWriter::parquet(output)
    } else {
        Ok(RecordWriter::ndjson(output))
    }
}

/// Takes the first argument when it names reports and not a file.
fn take_report_names(files: &mut Vec<PathBuf>) -> Result<Vec<&'static str>> {
    let known = |name: &str| {
        offered().map(|(name, ..)| name).find(|known| known.eq_ignore_ascii_case(name.trim()))
    };
    let first = files.first().and_then(|path| {
        let text = path.to_str().filter(|text| *text != "-" && !text.contains(['.', '/', '\\']))?;
        (!path.exists() || path.is_dir() && known(text).is_some()).then_some(text)
    });
    let Some(first) = first else { return Ok(vec![REPORTS[0].name]) };
    let mut names = Vec::new();
    for name in first.split(',') {
        let Some(name) = known(name) else {
            let all = listed(offered().map(|(name, ..)| name), usize::MAX);
            bail!("`{name}` is no file and no report; the reports are {all}");
        };
        names.extend((!names.contains(&name)).then_some(name));
    }
    files.remove(0);
    Ok(names)
}

/// Refuses a flag that would be ignored, or whose meaning would be in doubt.
fn check_flags(settings: &Settings, names: &[&str], specs: &[&Spec]) -> Result<()> {
    ensure!(
        names.len() == 1 || !names.contains(&tiers::NAME),
        "tiers writes records, so it runs alone"
    );
    let mut by = settings.by.iter().map(FieldPath::to_string);
    if let Some(name) = by.find(|name| specs.iter().any(|spec| spec.writes(name))) {
        bail!(
            "cannot group by `{name}`, which the report writes itself; drop it from --by, or rename the field"
        );
    }
    for flag in settings.particular_flags() {
        let readers =
            || offered().filter(|(.., flags)| flags.contains(&flag)).map(|(name, ..)| name);
        match readers().filter(|name| names.contains(name)).count() {
            0 => bail!(
                "--{flag} is only for {}; name that report first",
                listed(readers(), usize::MAX)
            ),
            2.. if flag == "at" => {
                bail!("--at means other cuts to each of these reports; run them one by one")
            }
            _ => {}
        }
    }
    Ok(())
}
