//! A shard's tallies as NDJSON, and their merge.
//!
//! Each line stands alone, since a cluster may deliver them in any order. Lines hold values and
//! never codes, in an order that follows from those values. Stored tallies must open for ever, so
//! any change to this format needs a new version.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    census::Tallied,
    coding::{Coding, Outcome},
    report::{Report, Spec},
    scores::{Cell, Scores, pool},
    settings::Settings,
};
use crate::{
    domain::{Direction, FieldPath, RowKind},
    records::{
        fields::{Fields, Seen},
        json,
    },
};

const VERSION: u32 = 1;
/// Dates, clusters or confidences on one line, which keeps it far below the size of a record.
pub(super) const IN_A_LINE: usize = 4096;
/// The one flag that bears on no tally, so that a merge may set it afresh.
const AT_MERGE: &str = "min_n";

/// The line that describes a shard.
#[derive(Serialize, Deserialize)]
pub struct Shard {
    partial: u32,
    reports: Vec<String>,
    /// Those that were given.
    flags: Map<String, Value>,
    /// The fields of `--where`. Its values may be what tells the shards apart.
    chosen_by: BTreeSet<String>,
    /// Those of the wanted fields that some record had, and others if a needed one was absent.
    fields: BTreeSet<String>,
    #[serde(flatten)]
    pub records: Records,
    /// How many other lines the shard has.
    lines: u64,
}

/// How many records a shard had.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Records {
    pub read: u64,
    /// By `--where`.
    pub dropped: u64,
}

#[derive(Serialize, Deserialize)]
struct Line {
    group: BTreeMap<String, Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<Rows>,
    /// A report's name, and part of its own tally.
    #[serde(skip_serializing_if = "Option::is_none")]
    tally: Option<(String, Value)>,
}

/// Rows with one outcome.
#[derive(Serialize, Deserialize)]
struct Rows {
    kind: RowKind,
    verdict: Option<String>,
    truth: Option<Vec<String>>,
    hit: bool,
    event: Option<bool>,
    direction: Option<Direction>,
    forced: bool,
    degraded: bool,
    /// How many each date or cluster has.
    counts: Vec<(Option<String>, u64)>,
}

fn given_flags(settings: &Settings) -> Result<Map<String, Value>> {
    let mut flags: Map<_, _> = serde_json::from_value(serde_json::to_value(settings)?)?;
    flags.retain(|_, value| {
        !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty())
    });
    Ok(flags)
}

/// Hands `take` a shard's lines. The last describes the shard.
pub fn write(
    scores: &Scores,
    reports: &[(&Spec, &dyn Report)],
    mut shard: Shard,
    mut take: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let spellings: HashMap<_, _> = scores.slot_of_code.iter().zip(&scores.slot_spellings).collect();
    let (mut lines, mut out) = (0, Vec::new());
    for margin in scores.margins.iter().filter(|margin| !margin.is_pooled()) {
        let mut push = |rows, tally| {
            let group = scores.group_names.iter().cloned().zip(margin.values.clone()).collect();
            json::write(&mut out, &Line { group, rows, tally });
            out.push(b'\n');
            lines += 1;
        };
        let mut cells: Vec<Cell> = scores.cells(margin).flatten().copied().collect();
        pool(&mut cells);
        cells.sort_by_key(|cell| cell.case);
        for cells in
            cells.chunk_by(|a, b| a.case == b.case).flat_map(|cells| cells.chunks(IN_A_LINE))
        {
            let (case, label) = (&scores.cases[cells[0].case as usize], |&label: &u32| {
                scores.labels[label as usize].clone()
            });
            let Outcome { kind, hit, event, direction, forced, degraded, .. } = case.outcome;
            let verdict = case.verdict.as_ref().map(label);
            let truth = case.truth.as_ref().map(|truth| truth.iter().map(label).collect());
            let counts =
                cells.iter().map(|cell| (spellings[&cell.slot].clone(), cell.count)).collect();
            let hit = hit && verdict.is_some();
            push(
                Some(Rows {
                    kind,
                    verdict,
                    truth,
                    hit,
                    event,
                    direction,
                    forced,
                    degraded,
                    counts,
                }),
                None,
            );
        }
        for (spec, report) in reports {
            for piece in report.pack(scores, margin.groups[0])? {
                push(None, Some((spec.name.into(), piece)));
            }
        }
        take(&std::mem::take(&mut out))?;
    }
    shard.lines = lines;
    take(format!("{}\n", json::to_string(&shard)).as_bytes())
}

impl Shard {
    pub fn new(
        specs: &[&Spec],
        settings: &Settings,
        fields: &Fields,
        seen: &Seen,
        records: Records,
    ) -> Result<Self> {
        let wanted = fields.all().filter(|&field| seen.has(field)).map(|field| fields.name(field));
        let others = seen.names().filter(|_| fields.lacks_any(seen)).cloned();
        Ok(Self {
            partial: VERSION,
            reports: specs.iter().map(|spec| spec.name.into()).collect(),
            flags: given_flags(settings)?,
            chosen_by: fields.choosers().collect(),
            fields: wanted.chain(others).collect(),
            records,
            lines: 0,
        })
    }

    pub fn read(line: &str, of_merge: &Settings) -> Result<Self> {
        let version = json::Json(line).get("partial").and_then(json::Json::number);
        ensure!(
            version.is_none_or(|version| version <= f64::from(VERSION)),
            "a later probity wrote these tallies; upgrade to merge them"
        );
        let mut shard: Self = serde_json::from_str(line)
            .context("the tallies are damaged, or no longer NDJSON; write them again")?;
        if given_flags(of_merge)?.contains_key(AT_MERGE) {
            shard.flags.remove(AT_MERGE);
        }
        Ok(shard)
    }

    /// All shards as one, if they were made alike.
    pub fn join(mut self, other: Self) -> Result<Self> {
        ensure!(
            self.reports == other.reports,
            "the shards hold different reports; score all alike"
        );
        let mut flags = self.flags.keys().chain(other.flags.keys());
        if let Some(flag) = flags.find(|&flag| self.flags.get(flag) != other.flags.get(flag)) {
            bail!("the shards differ in --{}; score all alike", flag.replace('_', "-"));
        }
        self.fields.extend(other.fields);
        self.chosen_by.extend(other.chosen_by);
        self.records.read += other.records.read;
        self.records.dropped += other.records.dropped;
        self.lines += other.lines;
        Ok(self)
    }

    pub fn reports(&self) -> impl Iterator<Item = &str> {
        self.reports.iter().map(String::as_str)
    }

    /// The shards' flags. Those of the merge must agree with them.
    pub fn settings(&self, of_merge: &Settings) -> Result<Settings> {
        let mut flags = self.flags.clone();
        for (flag, value) in given_flags(of_merge)? {
            ensure!(
                flag == AT_MERGE || flags.get(&flag) == Some(&value),
                "the shards were not scored with this --{}; drop it, since --merge takes their flags",
                flag.replace('_', "-")
            );
            flags.insert(flag, value);
        }
        Ok(serde_json::from_value(flags.into())?)
    }

    /// Which fields the shards' records had. Those of their `--where` become needed.
    pub fn seen(&self, fields: &mut Fields) -> Seen {
        self.chosen_by
            .iter()
            .for_each(|name| _ = fields.choosing(&FieldPath::dotted(name), "--where"));
        let mut seen = Seen::new(fields);
        fields
            .all()
            .filter(|&field| self.fields.contains(&fields.name(field)))
            .for_each(|field| seen.mark(field));
        self.fields.iter().for_each(|name| seen.note_name(name));
        seen
    }

    /// Fails unless the shards had so many other lines.
    pub fn check_whole(shards: Option<&Self>, lines: u64) -> Result<()> {
        let promised = shards.map_or(0, |shards| shards.lines);
        ensure!(
            lines == promised,
            "a shard is cut off, so write it again (lines of tallies: {lines}, and {promised} promised)"
        );
        Ok(())
    }
}

/// Adds one line to the tallies, whose reports are those of `specs`.
pub fn add(line: &str, coding: &Coding, specs: &[&Spec], tallied: &mut Tallied) -> Result<()> {
    let Line { mut group, rows, tally } = serde_json::from_str(line)?;
    let key = coding.groups.iter().map(|column| {
        group.remove(&column.name).flatten().map_or(0, |value| column.values.code(value))
    });
    let group = coding.group_keys.code(key.collect());
    if let Some(Rows { kind, verdict, truth, hit, event, direction, forced, degraded, counts }) =
        rows
    {
        let verdict = verdict.map_or(0, |verdict| coding.verdicts.code(verdict));
        let truth = truth.map_or(0, |truth| coding.truths.code(truth));
        let outcome = Outcome { kind, verdict, truth, hit, event, direction, forced, degraded };
        let outcome = coding.outcomes.code(outcome);
        for (slot, count) in counts {
            tallied.counts.add_counted([group, coding.slot_code(slot.as_deref()), outcome], count);
        }
    }
    let Some((name, piece)) = tally else { return Ok(()) };
    let report = specs.iter().position(|spec| spec.name == name).context("no such report")?;
    tallied.reports[report].unpack(piece, group, coding)
}
