//! The command line of `suppress`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{counts::CountTable, mark::Hiding, scores};
use crate::{
    cli::{Account, Input, InputFlags, OutputFlags, Run, Status},
    figures::{FEWEST_ROWS, HidingReason, HidingStatus},
    text::phrase::breakdown,
};

const HELP: &str = "\
Example: probity score --by model resolved.ndjson | probity suppress --previous published.ndjson

Hides the figures of small cells, and whatever a reader could work them out from. Hidden figures \
become null, and the rest are never altered. Input that it does not understand is refused whole.

Reads the reports verdicts and calibration of score, or with --dims and --count any table of counts. \
Writes suppress.";

/// Hide small cells, and whatever would give them away
#[derive(Debug, clap::Parser)]
#[command(name = "suppress", bin_name = "probity suppress", version, long_about = HELP)]
pub struct Args {
    /// The fewest rows that a figure may be about
    #[arg(long, value_name = "N", default_value_t = FEWEST_ROWS, value_parser = clap::value_parser!(u64).range(1..1_000_000_000))]
    min_n: u64,
    /// All earlier outputs, concatenated; an empty file starts a series
    #[arg(long, value_name = "FILE", conflicts_with = "dims")]
    previous: Option<PathBuf>,
    /// Vouch that these fields or reports give nothing away
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    keep: Vec<String>,
    /// A count table's fields that name a cell
    #[arg(long, value_name = "FIELDS", value_delimiter = ',', requires = "count")]
    dims: Vec<String>,
    /// A count table's field with the count
    #[arg(long, value_name = "FIELD", requires = "dims")]
    count: Option<String>,
    /// A count table's fields that are hidden with the count
    #[arg(long, value_name = "FIELDS", value_delimiter = ',', requires = "dims")]
    figures: Vec<String>,
    /// A count table's value that marks a margin [default: *]
    #[arg(long, value_name = "TEXT", requires = "dims")]
    total: Option<String>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
}

/// Each dimension doubles the margins that there may be.
const MOST_DIMENSIONS: usize = 16;

/// Runs the filter.
pub fn run(args: Args) -> Result<Status> {
    ensure!(
        args.input.conditions.is_empty(),
        "rows that --where drops would go unprotected; filter after suppress"
    );
    ensure!(
        args.input.rejects.is_none(),
        "a bad line may be a cell that needs protecting; drop --rejects, and mend it"
    );
    ensure!(args.dims.len() <= MOST_DIMENSIONS, "--dims takes at most {MOST_DIMENSIONS} fields");
    let mut run = Run::start("suppress", &args.input, args.output.output.as_deref())?;
    let mut writer = run.writer(&args.output)?;
    let log = args.previous.iter().map(|path| run.source(path, None)).collect::<Result<_>>()?;
    let input = run.input(&args.input)?;
    let ((log, _), (text, account)) =
        (read_all(&mut run, Input::new(log, Vec::new()))?, read_all(&mut run, input)?);
    run.ensure_all_was_read()?;
    let (records, log): (Vec<_>, Vec<_>) = (text.lines().collect(), log.lines().collect());

    let (release, hidings) = match &args.count {
        Some(count) => {
            let total = args.total.as_deref();
            let table = CountTable {
                dimensions: &args.dims,
                count,
                figures: &args.figures,
                kept: &args.keep,
                total,
            };
            (1, table.hide(&records, args.min_n)?.into_iter().map(Some).collect())
        }
        None => scores::hide(&records, &log, &args.keep, args.min_n)?,
    };
    let kept = || hidings.iter().flatten();
    let with = |status| kept().filter(|hiding| hiding.status() == status).count() as u64;
    let counts = [
        (with(HidingStatus::Shown), "shown"),
        (with(HidingStatus::Partial), "partial"),
        (with(HidingStatus::Hidden), "hidden"),
    ];
    if kept().any(|hiding| hiding.reason == Some(HidingReason::SmallBins)) {
        run.note("fewer --bins would show more of the calibration".into());
    }
    run.note(match (&args.previous, &args.count) {
        (Some(_), _) => format!("release {release}"),
        (None, Some(_)) => "only this release is protected".into(),
        (None, None) => "only this release is protected; for a series, pass --previous".into(),
    });
    // How many labels were dropped tells how many outcomes there are, so they are not counted.
    let account = Account { read: kept().count() as u64, ..account };
    let mut out = Vec::new();
    for (record, hiding) in records.into_iter().zip(hidings) {
        hiding.into_iter().for_each(|hiding: Hiding| hiding.write(record, release, &mut out));
    }
    writer.put(&out)?;
    writer.commit(run.options.threads)?;
    run.finish(&account, &breakdown(counts))
}

fn read_all(run: &mut Run, input: Input) -> Result<(String, Account)> {
    let mut text = Vec::new();
    let account = run.copy(input, |lines| {
        text.extend_from_slice(lines);
        Ok(())
    })?;
    Ok((String::from_utf8(text)?, account))
}
