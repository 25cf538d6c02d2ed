//! The command line of `vote`.

use anyhow::{Result, ensure};
use serde_json::value::RawValue;

use super::count::{Ballot, Consensus, VoteStatus, count};
use crate::{
    cli::{InputFlags, OutputFlags, Run, Status},
    domain::{FAILURES, FieldPath, Label},
    records::{
        fields::{Field, Fields},
        groups::{GroupKey, Groups},
        json::{self, Json, Kind},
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
    let (key, reader) =
        (GroupKey::new(&args.by, &mut fields), BallotReader::new(&args, &mut fields));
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
    let (mut scanner, mut tally, mut out) = (Scanner::new(&fields), [0; 4], String::new());
    let mut repeated = 0;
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
        tally[if outcome.vote.status == VoteStatus::Degraded {
            3
        } else {
            outcome.vote.consensus as usize
        }] += 1;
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
        &breakdown([(strong, "strong"), (weak, "weak"), (split, "split"), (tally[3], "degraded")]),
    )
}

struct BallotReader {
    /// The verdict, confidence, amount, seat and run.
    own: [Field; 5],
    failures: [(Field, &'static str); 2],
    required: Vec<Field>,
    warned: Vec<Field>,
}

/// Whether a value says anything.
fn is_filled(value: Json<'_>) -> bool {
    match value.kind() {
        Kind::List => value.items().into_iter().any(is_filled),
        Kind::Object => value.members().any(|(_, value)| is_filled(value)),
        _ => value.0 != "false" && value.spelling().is_some(),
    }
}

impl BallotReader {
    fn new(args: &Args, fields: &mut Fields) -> Self {
        let own = ["verdict", "confidence", "amount", "seat", "run"].map(|name| fields.named(name));
        let failures = FAILURES.map(|(name, status)| (fields.named(name), status));
        fields.need(&own[..1], "run `probity parse-verdict` first");
        // A required field that no ballot has makes a consensus weak, which is the safe side.
        let required = args.require.iter().map(|path| fields.add(path)).collect();
        Self {
            own,
            failures,
            required,
            warned: args.warn.iter().map(|path| fields.needed(path, "check --warn")).collect(),
        }
    }

    fn read(&self, record: &Record<'_>, number: u64) -> Result<Ballot> {
        let [verdict, confidence, amount, seat, run] = self.own.map(|field| record.value(field));
        let call_failed = record.has_status(&self.failures);
        let voter = [seat, run]
            .into_iter()
            .find(|name| !name.is_null())
            .map_or(number.to_string(), |name| name.0.into());
        let warnings =
            self.warned.iter().map(|&field| record.value(field)).filter(|&value| is_filled(value));
        Ok(Ballot {
            voter: RawValue::from_string(voter)?,
            verdict: verdict
                .spelling()
                .filter(|label| !call_failed && !Label::new(label).is_unclear()),
            call_failed,
            confidence: confidence.number().filter(|stated| (0.0..=1.0).contains(stated)),
            amount: amount.number(),
            filled: self.required.iter().map(|&field| is_filled(record.value(field))).collect(),
            warnings: warnings
                .map(|value| RawValue::from_string(value.0.into()))
                .collect::<Result<_, _>>()?,
        })
    }
}
