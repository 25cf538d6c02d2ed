//! `score tiers`: each record with its tier, by the share of its group's scores that lie above it.
//!
//! Records are spooled with a mark where the tier belongs, so they are parsed only once.

use anyhow::{Context, Result};

use crate::{
    cli::{Account, Input, Run},
    domain::{Day, EXCLUSIONS, FIXED_GROUPS},
    io::{output::RecordWriter, spool::Spool},
    records::{
        batch::Codebook, chunk::Buffer, fields::Fields, groups::write_key, json,
        literal::Spellings, ordered::map, scan::Record, splice::Splice,
    },
    scoring::settings::Settings,
};

pub const NAME: &str = "tiers";
pub const ABOUT: &str = "each record's tier by score, P0 first; runs alone";
pub const FLAGS: &[&str] = &["at", "score"];

/// No JSON holds this byte. The group's code and the score's bits follow it, four bits a byte.
const MARK: u8 = 0;
const MARK_DIGITS: usize = 24;

fn write_mark(group: u32, score: f64, out: &mut Vec<u8>) {
    let bits = u128::from(group) << 64 | u128::from(score.to_bits());
    out.push(MARK);
    out.extend((0..MARK_DIGITS).rev().map(|digit| b'@' | (bits >> (4 * digit)) as u8 & 15));
}

fn read_mark(digits: &[u8]) -> (usize, f64) {
    let bits = digits.iter().fold(0, |bits, digit| bits << 4 | u128::from(digit & 15));
    ((bits >> 64) as usize, f64::from_bits(bits as u64))
}

/// For each cut, the score below which at least that share of the group lies above.
fn bars(mut scores: Vec<f64>, cuts: &[f64]) -> Vec<f64> {
    let n = scores.len();
    let bar = |cut: &f64| match (0..=n).find(|&above| above as f64 / n as f64 >= *cut) {
        Some(above @ 1..) => *scores.select_nth_unstable_by(above - 1, |a, b| b.total_cmp(a)).1,
        _ => f64::INFINITY,
    };
    cuts.iter().map(bar).collect()
}

/// One thread's state.
#[derive(Default)]
struct Gathered {
    splice: Splice,
    key: Vec<u8>,
    groups: Spellings<u32>,
    /// By the code of their group.
    scores: Vec<Vec<f64>>,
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
    let mut by = FIXED_GROUPS.map(|name| fields.named(name)).to_vec();
    by.extend(settings.by.iter().map(|path| fields.needed(path, "check --by")));
    let dates = settings.date_fields(&mut fields);
    let exclusions = EXCLUSIONS.map(|(name, status)| (fields.named(name), status));
    let (tier, groups) = (fields.named("tier"), Codebook::default());
    let each = |own: &mut Gathered, _, record: &Record<'_>, out: &mut Vec<u8>| {
        if let Some(score) =
            record.value(score).number().filter(|_| !record.has_status(&exclusions))
        {
            own.key.clear();
            write_key(record, by.iter().copied(), &mut own.key);
            if let Some(period) = settings.period {
                let day = |&field| Day::read(&record.value(field).key()?, settings.date_order);
                json::write(
                    &mut own.key,
                    &dates.iter().find_map(day).map(|day| day.period(period)),
                );
            }
            let group = own.groups.get_or(&own.key, || groups.code(own.key.clone()));
            own.scores.resize(own.scores.len().max(group as usize + 1), Vec::new());
            own.scores[group as usize].push(score);
            own.splice.set_with(record, tier, |out| write_mark(group, score, out));
        } else {
            own.splice.set_json(record, tier, b"null");
        }
        own.splice.write(record, out);
        Ok(())
    };
    let mut spool = Spool::new()?;
    let (mut threads, account) =
        run.each_record(input, fields, Gathered::default, each, |lines| spool.push(lines))?;
    if account.read > account.dropped && groups.len() == 0 {
        run.warn("no record's score is a number, so none has a tier; check --score");
    }

    let cuts = settings.cuts_or(&[0.25, 0.5]);
    let bars_of = |group| {
        let scores =
            threads.iter_mut().filter_map(|own| own.scores.get_mut(group)).map(std::mem::take);
        bars(scores.collect::<Vec<_>>().concat(), &cuts)
    };
    let bars: Vec<_> = (0..=groups.len()).map(bars_of).collect();
    let names: Vec<_> = (0..=cuts.len()).map(|tier| format!("\"P{tier}\"")).collect();
    let spooled = spool.finish()?;
    let label = |block| {
        let (lines, mut out, mut copied) = (spooled.read(block)?, Buffer::default(), 0);
        for mark in memchr::memchr_iter(MARK, &lines) {
            out.extend_from_slice(&lines[copied..mark]);
            copied = mark + 1 + MARK_DIGITS;
            let (group, score) =
                read_mark(lines.get(mark + 1..copied).context("the spool is damaged")?);
            out.extend_from_slice(
                names[bars[group].iter().filter(|&&bar| score < bar).count()].as_bytes(),
            );
        }
        out.extend_from_slice(&lines[copied..]);
        Ok(out)
    };
    map(run.options.threads, spooled.blocks.clone(), label, |lines| writer.put(&lines))?;
    Ok(account)
}
