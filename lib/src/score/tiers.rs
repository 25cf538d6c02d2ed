//! `score tiers`: each record with its tier, by the share of its group's scores that lie above it.

use anyhow::{Result, anyhow};
use foldhash::HashMap;

use crate::{
    cli::{Account, Input, Run},
    domain::{Day, FIXED_GROUPS},
    io::{output::RecordWriter, spool::Spool},
    records::{
        fields::Fields,
        json,
        scan::{Record, Scanner},
        splice::Splice,
    },
    scoring::{coding::EXCLUSIONS, settings::Settings},
};

pub const NAME: &str = "tiers";
pub const ABOUT: &str = "every record with its tier by score, P0 first; runs alone";
pub const FLAGS: &[&str] = &["at", "score"];

/// A spooled line holds its group, its score's bits and its record. JSON has no raw tab in the
/// first two, so one can part them.
fn split(line: &str) -> (&str, Option<f64>, &str) {
    let mut parts = line.splitn(3, '\t');
    let mut next = || parts.next().unwrap_or_default();
    (next(), next().parse().ok().map(f64::from_bits), next())
}

/// For each cut, the score below which at least that share of the group lies above.
fn bars(mut scores: Vec<f64>, cuts: &[f64]) -> Vec<f64> {
    scores.sort_unstable_by(|a, b| b.total_cmp(a));
    let n = scores.len();
    let bar = |cut: &f64| match (0..=n).find(|&above| above as f64 / n as f64 >= *cut) {
        Some(above @ 1..) => scores[above - 1],
        _ => f64::INFINITY,
    };
    cuts.iter().map(bar).collect()
}

pub fn write(
    settings: &Settings,
    run: &mut Run,
    input: Input,
    writer: &mut RecordWriter,
) -> Result<Account> {
    let mut fields = Fields::default();
    let score = fields.redirected("score", settings.score.as_ref());
    fields.need(&[score], "name another with --score");
    let mut groups = FIXED_GROUPS.map(|name| fields.named(name)).to_vec();
    groups.extend(settings.by.iter().map(|path| fields.needed(path, "check --by")));
    let dates = [fields.redirected("date", settings.date.as_ref()), fields.named("resolve.start")];
    if settings.period.is_some() {
        fields.need(&dates, "--period needs it; name another with --date");
    }
    let exclusions = EXCLUSIONS.map(|(name, status)| (fields.named(name), status));
    let each = |(): &mut (), _, record: &Record<'_>, out: &mut Vec<u8>| {
        groups.iter().for_each(|&field| json::write(out, &record.value(field).key()));
        if let Some(period) = settings.period {
            let day = dates
                .iter()
                .find_map(|&field| Day::read(&record.value(field).key()?, settings.dates));
            json::write(out, &day.map(|day| day.period(period)));
        }
        out.push(b'\t');
        let excluded = record.has_status(&exclusions);
        if let Some(score) = record.value(score).number().filter(|_| !excluded) {
            json::write(out, &score.to_bits());
        }
        out.push(b'\t');
        record.copy_to(out);
        Ok(())
    };
    let mut spool = Spool::new()?;
    let (_, account) = run.each_record(input, fields, || (), each, |lines| spool.push(lines))?;

    let (spooled, mut scores) = (spool.finish()?, HashMap::<String, Vec<f64>>::default());
    spooled.each(|lines| {
        for (group, score, _) in lines.iter().map(|line| split(line)) {
            match scores.get_mut(group) {
                Some(scores) => scores.extend(score),
                None => _ = scores.insert(group.into(), Vec::from_iter(score)),
            }
        }
        Ok(())
    })?;
    if account.read > account.dropped && scores.values().all(Vec::is_empty) {
        run.warn("no record's score is a number, so none has a tier; check --score");
    }
    let cuts = settings.cuts_or(&[0.25, 0.5]);
    let bars: HashMap<_, _> =
        scores.into_iter().map(|(group, scores)| (group, bars(scores, &cuts))).collect();
    let names: Vec<_> = (0..=cuts.len()).map(|tier| format!("P{tier}")).collect();

    let mut fields = Fields::default();
    let tier = fields.named("tier");
    let label = |lines: &[&str]| {
        let (mut scanner, mut splice, mut out) =
            (Scanner::new(&fields), Splice::default(), Vec::new());
        for (group, score, line) in lines.iter().map(|line| split(line)) {
            let record = scanner.record(line, 0).map_err(|cause| anyhow!(cause))?;
            let name =
                score.map(|score| &names[bars[group].iter().filter(|&&bar| score < bar).count()]);
            splice.set(&record, tier, &name);
            splice.write(&record, &mut out);
        }
        Ok(out)
    };
    spooled.map(run.options.threads, label, |lines| writer.put(&lines))?;
    Ok(account)
}
