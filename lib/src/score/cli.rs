//! The command line of `score`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::{shards::Shards, tiers};
use crate::{
    cli::{InputFlags, Run, Status, format_for},
    domain::FieldPath,
    figures::Lang,
    io::output::{Output, RecordWriter},
    render::{Style, releases::Latest, scoreboard},
    scoring::{
        census::{Census, Tallied},
        coding::{Coding, Declared},
        partial::{self, Records, Shard},
        report::{Report, Spec, tabulate},
        reports::{self, REPORTS},
        scores::Scores,
        settings::Settings,
    },
    text::phrase::{counted, listed},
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
    /// Write this shard's tallies, for --merge
    #[arg(long, help_heading = "Many machines")]
    partial: bool,
    /// Read the tallies of --partial, and take the reports and flags from them
    #[arg(long, help_heading = "Many machines", conflicts_with_all = ["conditions", "rejects"])]
    merge: bool,
    #[command(flatten)]
    input: InputFlags,
    /// Write this file, whole or not at all [default: standard output]
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// The output's format [default: by extension; table on a terminal, else ndjson]
    #[arg(long, value_name = "FORMAT", ignore_case = true, help_heading = "Output")]
    to: Option<Format>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Format {
    Table,
    #[value(alias = "jsonl")]
    Ndjson,
    #[value(alias = "pq")]
    Parquet,
}

/// Runs the filter.
pub fn run(mut args: Args) -> Result<Status> {
    let named = take_report_names(&mut args.input.files)?;
    let mut run = Run::start("score", &args.input, args.output.as_deref())?;
    let mut settings = Settings { date_order: run.options.date_order, ..args.settings };
    let way_out = if args.partial {
        "use .ndjson"
    } else {
        "use .ndjson or .parquet, or pipe into `probity export`"
    };
    let format = format_for(args.to, args.output.as_deref(), way_out)?;
    ensure!(
        !args.partial || format.is_none_or(|format| format == Format::Ndjson),
        "--partial writes only NDJSON"
    );
    let output = Output::create(args.output.as_deref())?;

    let mut names = named.clone().unwrap_or(vec![REPORTS[0].name]);
    let input = |run: &Run| run.input(&args.input);
    let shards = args
        .merge
        .then(|| input(&run).and_then(|input| Shards::read(&mut run, input, &settings)))
        .transpose()?;
    if let Some(Shards { joined: Some(shards), .. }) = &shards {
        let name = |name| Some(reports::named(name)?.name);
        names = shards
            .reports()
            .map(name)
            .collect::<Option<_>>()
            .context("the shards hold an unknown report; upgrade to merge them")?;
        ensure!(
            named.is_none_or(|named| named == names),
            "the shards hold {}; name those reports, or none",
            names.join(",")
        );
        settings = shards.settings(&settings)?;
    }
    let specs: Vec<_> = names.iter().filter_map(|name| reports::named(name)).collect();
    check_flags(&settings, &names, &specs)?;
    if args.partial || args.merge {
        let pools = |name| reports::named(name).is_some_and(|spec| spec.has_margins);
        if let Some(name) = names.iter().find(|name| !pools(name)) {
            bail!(
                "{name} needs whole rows, so it cannot be scored in shards; run it over all records"
            );
        }
    }
    if names == [tiers::NAME] {
        ensure!(
            format != Some(Format::Table),
            "tiers writes records; pipe them into `probity export`"
        );
        let (input, mut writer) =
            (input(&run)?, RecordWriter::new(output, format == Some(Format::Parquet))?);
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
    let mut fields = declared.fields;
    args.input.conditions.iter().for_each(|kept| _ = fields.choosing(&kept.path, "--where"));
    let (parts, account) = match shards {
        Some(shards) => {
            let (mut tallied, account) = (Tallied::new(&reports), shards.account(&mut fields));
            if account.read > 0 && !args.partial {
                fields.check(&account.seen)?;
            }
            shards.add_to(&mut tallied, &coding, &specs)?;
            run.note(format!("merged from {}", counted(shards.count, "shard")));
            (vec![tallied], account)
        }
        None => {
            let (input, start) =
                (input(&run)?.shard(args.partial), || Census::new(&coding, &reports));
            let (censuses, account) =
                run.each_batch(input, fields.clone(), declared.columns, start, Census::add)?;
            (censuses.into_iter().map(|census| census.tallied).collect(), account)
        }
    };
    let (scores, mut reports) = Scores::new(parts, &coding, &account.seen)?;
    if args.partial {
        let reports: Vec<_> =
            specs.iter().copied().zip(reports.iter().map(|report| &**report)).collect();
        let (mut output, records) =
            (output, Records { read: account.read, dropped: account.dropped });
        let shard = Shard::new(&specs, &settings, &fields, &account.seen, records)?;
        partial::write(&scores, &reports, shard, |lines| output.put(lines))?;
        output.commit()?;
    } else {
        survey(&scores, &coding, &mut reports, &run)?;
        let format =
            format.unwrap_or(if output.is_terminal() { Format::Table } else { Format::Ndjson });
        write_table(&scores, &specs, &reports, format, output, run.options.threads)?;
    }
    run.finish(&account, &scores.summary())
}

/// Refuses or warns of what only all rows together show.
fn survey(
    scores: &Scores,
    coding: &Coding,
    reports: &mut [Box<dyn Report>],
    run: &Run,
) -> Result<()> {
    scores.check_labels()?;
    if let Some(label) = coding.unheld_positive() {
        run.warn(&format!("no truth holds {label}, so the event never happened; check --positive"));
    }
    scores.warnings().iter().for_each(|warning| run.warn(warning));
    for report in reports {
        report.survey(scores)?.iter().for_each(|warning| run.warn(warning));
    }
    Ok(())
}

fn write_table(
    scores: &Scores,
    specs: &[&Spec],
    reports: &[Box<dyn Report>],
    format: Format,
    mut output: Output,
    threads: usize,
) -> Result<()> {
    if format != Format::Table {
        let mut writer = RecordWriter::new(output, format == Format::Parquet)?;
        tabulate(scores, specs, reports, threads, |lines| writer.put(lines))?;
        return writer.commit(threads);
    }
    let mut board = Latest::default();
    tabulate(scores, specs, reports, threads, |lines| {
        str::from_utf8(lines)?.lines().try_for_each(|line| board.add(line))
    })?;
    let style = Style::for_terminal(output.is_terminal());
    output.put(style.render(&scoreboard::page(&board, Lang::En)?).as_bytes())?;
    output.commit()
}

/// Takes the first argument when it names reports and not a file.
fn take_report_names(files: &mut Vec<PathBuf>) -> Result<Option<Vec<&'static str>>> {
    let known = |name: &str| {
        offered().map(|(name, ..)| name).find(|known| known.eq_ignore_ascii_case(name.trim()))
    };
    let first = files.first().and_then(|path| {
        let text = path.to_str().filter(|text| *text != "-" && !text.contains(['.', '/', '\\']))?;
        (!path.exists() || path.is_dir() && known(text).is_some()).then_some(text)
    });
    let Some(first) = first else { return Ok(None) };
    let mut names = Vec::new();
    for name in first.split(',') {
        let Some(name) = known(name) else {
            let all = listed(offered().map(|(name, ..)| name), usize::MAX);
            bail!("`{name}` is no file and no report; the reports are {all}");
        };
        names.extend((!names.contains(&name)).then_some(name));
    }
    files.remove(0);
    Ok(Some(names))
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
