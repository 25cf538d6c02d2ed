//! The command line of `gate`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::{
    criteria::{Criteria, Finding},
    lessons::{newest_first, standings},
    trials::{Trial, TrialReader, is_base_rate},
};
use crate::{
    cli::{InputFlags, OutputFlags, Run, Status},
    domain::Day,
    figures::{CriterionStatus, Decision, LessonState},
    io::output::RecordWriter,
    records::{fields::Fields, json, scan::Record},
    text::{
        digest::sha256,
        phrase::{breakdown, counted},
    },
};

const HELP: &str = "\
Example: probity score --by arm resolved.ndjson | probity gate criteria.toml

With a TOML file, tests records against criteria that were fixed in advance, writes one record for \
each criterion, and exits with status 1 unless they are met.

With the word lessons, reads trials, oldest first, and writes which lessons have earned adoption. \
A trial has lesson, hit (or verdict and truth) and base_rate, and may have id, time, proposed and \
tool_record.";

/// Decide by criteria fixed in advance, or promote lessons on evidence
#[derive(Debug, clap::Parser)]
#[command(name = "gate", bin_name = "probity gate", version, long_about = HELP)]
pub struct Args {
    /// A TOML file of criteria, or the word lessons
    #[arg(value_name = "CRITERIA|lessons")]
    rules: PathBuf,
    /// The date to compare not_before with [default: today in UTC]
    #[arg(long, value_name = "DATE")]
    today: Option<String>,
    /// lessons: the base rate of trials that state none
    #[arg(long, value_name = "RATE")]
    base_rate: Option<f64>,
    /// lessons: the chance of ever adopting a worthless one [default: 0.05]
    #[arg(long, value_name = "RATE")]
    alpha: Option<f64>,
    /// lessons: how many there will be at most, declared in advance
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    candidates: Option<u64>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
}

/// Runs the filter.
pub fn run(args: Args) -> Result<Status> {
    let run = Run::start("gate", &args.input, args.output.output.as_deref())?;
    if args.rules == Path::new("lessons") { promote(&args, run) } else { decide(&args, run) }
}

fn write_all(mut writer: RecordWriter, records: &[impl Serialize], run: &Run) -> Result<()> {
    let lines: String = records.iter().map(|record| json::to_string(record) + "\n").collect();
    writer.put(lines.as_bytes())?;
    writer.commit(run.options.threads)
}

fn decide(args: &Args, mut run: Run) -> Result<Status> {
    let for_lessons = args.base_rate.or(args.alpha).is_some() || args.candidates.is_some();
    ensure!(!for_lessons, "--base-rate, --alpha and --candidates are only for `gate lessons`");
    let read = |text: &String| {
        Day::read(text, run.options.date_order)
            .context("--today is no date; write it as 2026-12-22")
    };
    let today = args.today.as_ref().map_or(Ok(Day::today()), read)?;
    let (mut fields, name) = (Fields::default(), args.rules.display().to_string());
    ensure!(!run.replaces(&args.rules), "{name} is both read and written; write to another file");
    let bytes = fs::read(&args.rules).with_context(|| name.clone())?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_damaged, "{name} is not UTF-8; save it as that");
    let criteria = Criteria::parse(&text, &mut fields).context(name)?;

    let (writer, input) = (run.writer(&args.output)?, run.input(&args.input)?);
    let mut findings: Vec<Vec<Finding>> = criteria.list.iter().map(|_| Vec::new()).collect();
    let each = |(): &mut (), _, record: &Record<'_>, out: &mut Vec<u8>| {
        for (index, criterion) in criteria.list.iter().enumerate() {
            criterion.examine(record).inspect(|finding| json::write(out, &(index, finding)));
        }
        Ok(())
    };
    let take = |found: &[u8]| {
        for entry in serde_json::Deserializer::from_slice(found).into_iter::<(usize, Finding)>() {
            let (index, finding) = entry?;
            findings[index].push(finding);
        }
        Ok(())
    };
    let (_, account) = run.each_record(input, fields, || (), each, take)?;
    run.ensure_all_was_read()?;

    let (opening, sha256) = (criteria.not_before.filter(|&day| today < day), sha256(&bytes));
    let mut decisions = Vec::new();
    for (criterion, findings) in criteria.list.iter().zip(findings) {
        for value in criterion.unmatched(&findings).filter(|_| opening.is_none()) {
            run.warn(&format!(
                "criterion `{}` selects no row with {value}; check `where`",
                criterion.name
            ));
        }
        let early = |day: Day| (CriterionStatus::Early, Some(format!("not before {day}")));
        let (status, reason) = opening.map_or_else(|| criterion.decide(&findings), early);
        decisions.push(Decision {
            criterion: criterion.name.clone(),
            group: criterion.group.clone(),
            status,
            reason,
            gate_met: false,
            today: today.to_string(),
            sha256: sha256.clone(),
            observed: opening
                .is_none()
                .then(|| findings.into_iter().map(|finding| finding.observed).collect()),
        });
    }
    let statuses: Vec<_> = decisions.iter().map(|decision| decision.status).collect();
    let is_met = criteria.are_met(&statuses);
    decisions.iter_mut().for_each(|decision| decision.gate_met = is_met);
    if !is_met {
        run.fail_check("the criteria are not met");
    }
    write_all(writer, &decisions, &run)?;
    use CriterionStatus::{Early, Fail, Missing, Pass, Underpowered};
    run.finish(&account, &tally(&statuses, [Pass, Fail, Underpowered, Missing, Early]))
}

fn promote(args: &Args, mut run: Run) -> Result<Status> {
    let alpha = args.alpha.unwrap_or(0.05);
    ensure!(args.today.is_none(), "--today is only for a file of criteria");
    ensure!((1e-200..1.0).contains(&alpha), "--alpha must lie between 0 and 1, such as 0.05");
    ensure!(
        args.base_rate.is_none_or(is_base_rate),
        "--base-rate must lie between 0 and 1, such as 0.6"
    );
    let mut fields = Fields::default();
    let reader = TrialReader::new(&mut fields, args.base_rate, run.options.date_order);
    let (writer, input) = (run.writer(&args.output)?, run.input(&args.input)?);
    let each = |trials: &mut Vec<Trial>, source, record: &Record<'_>, _: &mut Vec<u8>| {
        trials.extend(reader.read(source, record)?);
        Ok(())
    };
    let (threads, account) = run.each_record(input, fields, Vec::new, each, |_| Ok(()))?;
    run.ensure_all_was_read()?;
    let mut trials: Vec<_> = threads.into_iter().flatten().collect();
    trials.sort_by_key(|trial| trial.place);
    let standings = standings(&trials, alpha, args.candidates)?;
    write_all(writer, &standings, &run)?;

    let skipped: u64 = standings.iter().map(|standing| standing.skipped).sum();
    if skipped > 0 && standings.iter().all(|standing| standing.n == 0) {
        run.warn(
            "no trial counts; each needs a hit of true or false, and a base_rate or --base-rate",
        );
    }
    if let Some(lesson) = newest_first(&trials) {
        run.warn(&format!("the trials of `{lesson}` end before they start; put the oldest first"));
    }
    let nameless = account.read - account.dropped - trials.len() as u64;
    for (count, what) in [(skipped, "skipped"), (nameless, "without a lesson")] {
        (count > 0).then(|| run.note(format!("{} {what}", counted(count, "trial"))));
    }
    let states: Vec<_> = standings.iter().map(|standing| standing.state).collect();
    run.finish(
        &account,
        &tally(&states, [LessonState::Adopted, LessonState::Candidate, LessonState::Demoted]),
    )
}

/// `2 pass, 1 fail`.
fn tally<T: PartialEq + Serialize, const N: usize>(values: &[T], kinds: [T; N]) -> String {
    let counts = kinds.map(|kind| {
        (values.iter().filter(|&value| *value == kind).count() as u64, json::name_of(&kind))
    });
    breakdown(counts.iter().map(|(count, name)| (*count, name.as_str())))
}
