//! The command line of `score`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;

use super::{
    calibration::{Bins, Calibration},
    census::Census,
    coding::{Coding, Declared},
    report::{Report, Settings, tabulate},
    scores::Scores,
    verdicts::Verdicts,
};
use crate::{
    cli::{InputFlags, Run, Status, format_for},
    domain::{FieldPath, Period},
    figures::{Lang, ReportName},
    io::output::{Output, RecordWriter},
    render::{Style, scoreboard::Scoreboard},
    text::phrase::listed,
};

const HELP: &str = "\
Example: probity score verdicts,calibration --by model resolved.ndjson

Turns records into a tidy table with one row a cell, and says whether luck explains the result.

The first argument names the reports, unless it is a file:
  verdicts     hit rates against base rates, and the interval of the lift (the default)
  calibration  whether stated confidence matches how often the verdict was right

Reads verdict and truth, and where present confidence, date, horizon, sample, direction, excess, \
pnl and amount. horizon and sample are always grouped on.";

/// Measure skill against a base rate, with intervals
#[derive(Debug, clap::Parser)]
#[command(name = "score", bin_name = "probity score", version, long_about = HELP)]
#[command(override_usage = "probity score [verdicts,calibration] [OPTIONS] [FILE]...")]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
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

#[derive(Debug, clap::Args)]
struct Flags {
    /// Group by these fields; every margin is written too, as "*"
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    by: Vec<FieldPath>,
    /// Also group by the month, quarter or year of the date
    #[arg(long, value_name = "PERIOD", hide_possible_values = true)]
    period: Option<Period>,
    /// Treat rows that share this field as dependent, such as answers to one item
    #[arg(long, value_name = "FIELD")]
    cluster: Option<FieldPath>,
    /// The fewest scored rows that allow a conclusion
    #[arg(long, value_name = "N", default_value_t = 30)]
    min_n: u64,
    /// Calibration's inner edges; one followed by ] belongs to the bin below [default: 0.1,...,0.9]
    #[arg(long, value_name = "EDGES", hide_short_help = true)]
    bins: Option<Bins>,
    /// Calibrate this probability of an event against a truth of true and false
    #[arg(long, value_name = "FIELD", conflicts_with = "confidence")]
    probability: Option<FieldPath>,
    /// Turn a truth of labels into true, where it holds this one, and false
    #[arg(long, value_name = "LABEL", hide_short_help = true)]
    positive: Option<String>,
    /// The field with the verdict [default: verdict]
    #[arg(long, value_name = "FIELD")]
    verdict: Option<FieldPath>,
    /// The field with the right label, or a list of them [default: truth]
    #[arg(long, value_name = "FIELD")]
    truth: Option<FieldPath>,
    /// The field with the stated confidence [default: confidence]
    #[arg(long, value_name = "FIELD", hide_short_help = true)]
    confidence: Option<FieldPath>,
    /// The field with the date [default: date]
    #[arg(long, value_name = "FIELD", hide_short_help = true)]
    date: Option<FieldPath>,
    /// The field with the amount [default: amount]
    #[arg(long, value_name = "FIELD", hide_short_help = true)]
    amount: Option<FieldPath>,
}

/// The one list of reports.
fn start_report(name: ReportName, settings: &Settings, declared: &mut Declared) -> Box<dyn Report> {
    match name {
        ReportName::Verdicts => Box::new(Verdicts::new(settings, declared)),
        ReportName::Calibration => Box::new(Calibration::new(settings, declared)),
    }
}

/// Runs the filter.
pub fn run(mut args: Args) -> Result<Status> {
    let names = take_report_names(&mut args.input.files)?;
    let mut run = Run::start("score", &args.input, args.output.as_deref())?;
    let format = format_for(
        args.to,
        args.output.as_deref(),
        "use .ndjson or .parquet, or pipe into `probity export`",
    )?;
    let output = Output::create(args.output.as_deref())?;
    let settings = args.flags.settle(&names, &run)?;
    let mut declared = Declared::default();
    let reports: Vec<_> =
        names.iter().map(|&name| start_report(name, &settings, &mut declared)).collect();
    let coding = Coding::new(&settings, &mut declared)?;

    let input = run.input(&args.input)?;
    let start = || Census::new(&coding, &reports);
    let (censuses, account) =
        run.each_batch(input, declared.fields, declared.columns, start, Census::add)?;
    let (scores, reports) = Scores::new(censuses, &coding, &account.seen)?;
    if let Some(label) = coding.unheld_positive() {
        run.warn(&format!("no truth holds {label}, so the event never happened; check --positive"));
    }
    scores.warnings().iter().for_each(|warning| run.warn(warning));

    match format.unwrap_or(if output.is_terminal() { Format::Table } else { Format::Ndjson }) {
        Format::Table => {
            let (mut board, mut output) = (Scoreboard::default(), output);
            tabulate(&scores, &reports, run.options.threads, |lines| {
                str::from_utf8(lines)?.lines().try_for_each(|line| board.add(line))
            })?;
            output.put(
                Style::for_terminal(output.is_terminal()).render(&board.page(Lang::En)).as_bytes(),
            )?;
            output.commit()?;
        }
        format => {
            let mut writer = if let Format::Parquet = format {
                RecordWriter::parquet(output)?
            } else {
                RecordWriter::ndjson(output)
            };
            tabulate(&scores, &reports, run.options.threads, |lines| writer.put(lines))?;
            writer.commit(run.options.threads)?;
        }
    }
    run.finish(&account, &scores.summary())
}

/// Takes the first argument when it names reports and not a file.
fn take_report_names(files: &mut Vec<PathBuf>) -> Result<Vec<ReportName>> {
    let first = files
        .first()
        .filter(|first| {
            !first.exists()
                || first.is_dir()
                    && first.to_str().is_some_and(|name| ReportName::from_str(name, true).is_ok())
        })
        .and_then(|first| first.to_str());
    let Some(first) = first.filter(|first| *first != "-" && !first.contains(['.', '/', '\\']))
    else {
        return Ok(vec![ReportName::Verdicts]);
    };
    let mut names = Vec::new();
    for name in first.split(',') {
        let known = || {
            listed(
                ReportName::value_variants().iter().map(crate::records::json::name_of),
                usize::MAX,
            )
        };
        let name = ReportName::from_str(name.trim(), true).map_err(|_| {
            anyhow!("`{name}` is no file and no report; the reports are {}", known())
        })?;
        names.extend((!names.contains(&name)).then_some(name));
    }
    files.remove(0);
    Ok(names)
}

impl Flags {
    fn settle(self, reports: &[ReportName], run: &Run) -> Result<Settings> {
        if let Some(name) = self
            .by
            .iter()
            .map(FieldPath::to_string)
            .find(|name| reports.iter().any(|report| report.writes(name)))
        {
            bail!(
                "cannot group by `{name}`, which the report writes itself; drop it from --by, or rename the field"
            );
        }
        let for_calibration = [
            ("bins", self.bins.is_some()),
            ("probability", self.probability.is_some()),
            ("confidence", self.confidence.is_some()),
        ];
        if let Some((flag, _)) = for_calibration
            .iter()
            .find(|(_, given)| *given && !reports.contains(&ReportName::Calibration))
        {
            bail!("only calibration reads --{flag}; write `probity score calibration`");
        }
        let Self {
            by,
            period,
            cluster,
            min_n,
            bins,
            probability,
            positive,
            verdict,
            truth,
            confidence,
            date,
            amount,
        } = self;
        let (bins, date_order) = (bins.unwrap_or_default(), run.options.date_order);
        Ok(Settings {
            by,
            period,
            cluster,
            min_n,
            bins,
            probability,
            positive,
            verdict,
            truth,
            confidence,
            date,
            amount,
            date_order,
        })
    }
}
