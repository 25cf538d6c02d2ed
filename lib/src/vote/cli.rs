//! The command line of `vote`.

use anyhow::{Result, ensure};

use super::{
    ballots::BallotReader,
    count::{Consensus, VoteStatus, count},
};
use crate::{
    cli::{InputFlags, OutputFlags, Run, Status},
    domain::FieldPath,
    records::{
        fields::Fields,
        groups::{GroupKey, Groups},
        json::{self, Json},
        scan::{Record, Scanner},
    },
    text::phrase::{breakdown, counted},
};

const HELP: &str = "\
Example: probity vote --by date,asset ballots.ndjson

Turns each group of ballots into one record. The verdict needs more than half of all ballots, \
those that failed included; otherwise it is null.

Reads verdict, and where present confidence, amount, and seat or run. Writes the fields that all \
ballots share, verdict, confidence (the vote share), amount and vote.";

const WRITTEN: [&str; 4] = ["verdict", "confidence", "amount", "vote"];

/// Turn each group of ballots into one verdict
#[derive(Debug, clap::Parser)]
#[command(name = "vote", bin_name = "probity vote", version, long_about = HELP)]
pub struct Args {
    /// The fields that the ballots of one question share
    #[arg(long, value_name = "FIELDS", value_delimiter = ',', required = true)]
    by: Vec<FieldPath>,
    /// A strong consensus needs each of these filled in some ballot of the majority
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    require: Vec<FieldPath>,
    /// Carry any ballot's value of these into vote.warnings
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    warn: Vec<FieldPath>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
}

/// Runs the filter.
pub fn run(args: Args) -> Result<Status> {
    ensure!(
        args.by.iter().all(|path| !WRITTEN.contains(&&*path.steps()[0])),
        "--by names a field that vote writes; group by another"
    );
    let mut run = Run::start("vote", &args.input, args.output.output.as_deref())?;
    let mut writer = run.writer(&args.output)?;
    let mut fields = Fields::default();
    let (key, reader) = (
        GroupKey::new(&args.by, &mut fields),
        BallotReader::new(&args.require, &args.warn, &mut fields),
    );
    let (mut groups, input) = (Groups::default(), run.input(&args.input)?);
    let each = |(): &mut (), _, record: &Record<'_>, out: &mut Vec<u8>| {
        key.write(record, out);
        Ok(())
    };
    let take = |lines: &[u8]| {
        str::from_utf8(lines)?.lines().for_each(|line| groups.add(line));
        Ok(())
    };
    let (_, account) = run.each_record(input, fields.clone(), || (), each, take)?;

    let required: Vec<_> = args.require.iter().map(FieldPath::to_string).collect();
    let (mut scanner, mut tally, mut out) = (Scanner::new(&fields), [0; 3], String::new());
    let (mut repeated, mut degraded) = (0, 0);
    for records in groups.iter() {
        let read = |(line, number)| reader.read(&scanner.known(line)?, number);
        let ballots = records.iter().copied().zip(1..).map(read).collect::<Result<Vec<_>>>()?;
        let voters: foldhash::HashSet<_> = ballots
            .iter()
            .zip(&records)
            .map(|(ballot, record)| (ballot.voter.get(), Json(record).get("run").map(|run| run.0)))
            .collect();
        repeated += (ballots.len() - voters.len()) as u64;
        let outcome = count(&ballots, &required, !args.warn.is_empty());
        match outcome.vote.status {
            VoteStatus::Ok => tally[outcome.vote.consensus as usize] += 1,
            VoteStatus::Degraded => degraded += 1,
        }
        let (shared, own) = (key.shared(&records, &WRITTEN), json::to_string(&outcome));
        let members: Vec<_> = Json(&shared).members().chain(Json(&own).members()).collect();
        out += &json::object(members.iter().map(|(name, value)| (&**name, value.0)));
        out.push('\n');
    }
    if repeated > 0 {
        run.warn(&format!(
            "{} from a seat and run that had voted already; check --by",
            counted(repeated, "ballot")
        ));
    }
    writer.put(out.as_bytes())?;
    writer.commit(run.options.threads)?;
    let [strong, weak, split] =
        [Consensus::Strong, Consensus::Weak, Consensus::Split].map(|kind| tally[kind as usize]);
    run.finish(
        &account,
        &breakdown([(strong, "strong"), (weak, "weak"), (split, "split"), (degraded, "degraded")]),
    )
}
