//! The output of `score`: each family of figures is protected in a table of its own.

mod base;
mod rows;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use foldhash::{HashMap, HashSet};

use self::rows::{BIN, Part, Reader, Row, VERDICT, protectable};
use super::{
    layout::{Cell, Cells, FELL, Key, POOLED, RATED, UNRATED},
    mark::{Hiding, count},
    protect,
};
use crate::{
    figures::{Family, HidingReason},
    records::json::{Json, Kind},
    scoring::reports,
    text::phrase::excerpt,
};

const BASE: &[Family] = &[Family::Base, Family::Direction, Family::Conclusion];

/// The number of this release, and what to hide in each record. `None` drops the record.
pub fn hide(
    records: &[&str],
    log: &[&str],
    kept: &[String],
    k: u64,
) -> Result<(u64, Vec<Option<Hiding>>)> {
    let mut reader = Reader::new(records.iter().chain(log).map(|record| Json(record)))?;
    let (mut rows, mut hidings) = (Vec::new(), Vec::new());
    for (index, record) in records.iter().map(|record| Json(record)).enumerate() {
        let mut read = || match protectable(record) {
            Some(spec) => {
                let row = reader.read(record, spec)?;
                reader.check_fields(&row, kept)?;
                rows.push((index, row));
                Ok(None)
            }
            None => vouched_for(record, kept, k).map(Some),
        };
        hidings.push(read().with_context(|| format!("record {}", index + 1))?);
    }
    let mut releases: BTreeMap<u64, Vec<Row<'_>>> = BTreeMap::new();
    for (record, number) in log.iter().map(|record| Json(record)).zip(1..) {
        let release = record.get("suppress").and_then(|book| count(book.get("release")?));
        let release =
            release.context("it has no suppress.release; a log holds the output of suppress");
        let row = protectable(record).map(|spec| reader.read(record, spec)).transpose();
        let (release, row) = release
            .and_then(|release| Ok((release, row?)))
            .with_context(|| format!("record {number} of --previous"))?;
        releases.entry(release).or_default().extend(row);
    }
    let sizes: HashMap<_, _> = rows.iter().map(|(_, row)| ((&row.part, &row.key), row.n)).collect();
    let has_grown =
        |old: &Row<'_>| sizes.get(&(&old.part, &old.key)).copied().unwrap_or(0) >= old.n;
    ensure!(releases.values().flatten().all(has_grown), FELL);

    let mut parts: BTreeMap<&Part, (Vec<usize>, Vec<&Row<'_>>)> = BTreeMap::new();
    for (index, row) in &rows {
        let (indexes, rows) = parts.entry(&row.part).or_default();
        indexes.push(*index);
        rows.push(row);
    }
    for (part, (indexes, rows)) in parts {
        let log: Vec<Vec<_>> = releases
            .values()
            .map(|rows| rows.iter().filter(|row| row.part == *part).collect())
            .collect();
        let shown = Shown::new(&log, &rows, k)?;
        for (index, row) in indexes.into_iter().zip(rows) {
            hidings[index] = (!row.is_unsaid()).then(|| shown.hiding(row, k));
        }
    }
    Ok((releases.keys().last().map_or(1, |last| last + 1), hidings))
}

/// A row of a report that `--keep` names is shown as it is, unless it is small.
fn vouched_for(record: Json<'_>, kept: &[String], k: u64) -> Result<Hiding> {
    let Some(report) = record.get("report").and_then(Json::text) else {
        bail!(
            "it names no report; pass the output of score, or describe a count table with --dims and --count"
        );
    };
    ensure!(
        kept.iter().any(|kept| *kept == report),
        "the report `{0}` cannot be protected; leave it out, or pass --keep {0} if it gives nothing away",
        excerpt(&report)
    );
    let spec = reports::named(&report);
    // Rows that are counted by their truth make `n` an outcome, and a truth that no row has one too.
    let n_is_secret = spec.is_some_and(|spec| spec.keys.contains(&"truth"));
    let is_safe = |size: Json<'_>| count(size).is_some_and(|n| n == 0 || n >= k);
    let is_large = |size: Json<'_>| count(size).is_some_and(|n| n >= k || n == 0 && !n_is_secret);
    if record.get("n").is_some_and(is_safe) && record.get("base_n").is_none_or(is_large) {
        return Ok(Hiding::default());
    }
    let is_figure = |name: &str, value: Json<'_>| {
        spec.is_some_and(|spec| spec.figure(name).is_some())
            || value.kind() != Kind::Text
                && !value.is_null()
                && !spec.is_some_and(|spec| spec.writes(name))
    };
    let figures = record
        .members()
        .filter(|(name, value)| is_figure(name, *value) && (name != "n" || n_is_secret));
    Ok(Hiding {
        fields: figures.map(|(name, _)| name.into()).collect(),
        reason: Some(HidingReason::TooFewRows),
    })
}

/// The keys of the cells that may show each family, in one horizon and sample.
struct Shown {
    hits: HashSet<Key>,
    /// Of calibration totals.
    with_a_hidden_bin: HashSet<Key>,
    /// Of groups.
    base: HashSet<Key>,
    excess: HashSet<Key>,
    pnl: HashSet<Key>,
}

/// The hits of one release. Rows that a calibration leaves out form a bin that no record shows.
fn hit_cells(rows: &[&Row<'_>]) -> Result<Cells> {
    let mut cells = Cells::default();
    for row in rows {
        let cell = row.cell("n", "hit_rate", &[Family::Hits])?;
        cells.add(Cell { value: row.count("hits").or(cell.value), ..cell })?;
    }
    let has_verdicts = rows.iter().any(|row| !row.is_calibration());
    for total in rows.iter().filter(|row| has_verdicts && row.key[BIN] == RATED) {
        let stated = total
            .count("invalid")
            .zip(total.count("zero_confidence"))
            .map(|(invalid, zero)| invalid + zero);
        let group =
            cells.place(&total.key_with(BIN, POOLED)).map(|place| cells.list[place].clone());
        let n = stated.or_else(|| group.as_ref()?.n.checked_sub(total.n)).unwrap_or(0);
        let value = group.and_then(|group| group.value?.checked_sub(total.count("hits")?));
        cells.add(Cell { key: total.key_with(BIN, UNRATED), n, value, is_shown: false })?;
    }
    Ok(cells)
}

/// Protects the last of the releases. Earlier ones that showed nothing tell nothing.
fn shown_keys(mut releases: Vec<Vec<Cell>>, current: Vec<Cell>, k: u64) -> Result<HashSet<Key>> {
    releases.retain(|cells| cells.iter().any(|cell| cell.is_shown && cell.n > 0));
    releases.push(current);
    let shown = protect::rates(&releases, k)?;
    Ok(releases
        .pop()
        .into_iter()
        .flatten()
        .zip(shown)
        .filter(|(_, shown)| *shown)
        .map(|(cell, _)| cell.key)
        .collect())
}

impl Shown {
    fn new(log: &[Vec<&Row<'_>>], rows: &[&Row<'_>], k: u64) -> Result<Self> {
        let earlier = log.iter().map(|rows| Ok(hit_cells(rows)?.list)).collect::<Result<_>>()?;
        let hits = shown_keys(earlier, hit_cells(rows)?.list, k)?;
        let ledger = |size, rate, family| {
            let cells = |rows: &[&Row<'_>], is_current: bool| {
                let mut cells = Cells::default();
                for row in rows.iter().filter(|row| !row.is_calibration()) {
                    let cell = row.cell(size, rate, &[family])?;
                    cells.add(Cell {
                        is_shown: if is_current { hits.contains(&row.key) } else { cell.is_shown },
                        ..cell
                    })?;
                }
                Ok(cells.list)
            };
            shown_keys(
                log.iter().map(|rows| cells(rows, false)).collect::<Result<_>>()?,
                cells(rows, true)?,
                k,
            )
        };
        let (excess, pnl) = (
            ledger("excess_n", "beat_rate", Family::Excess)?,
            ledger("pnl_n", "win_rate", Family::Pnl)?,
        );
        let base =
            base::shown_groups(log, rows, |row| hits.contains(&row.key), k)?.into_iter().collect();
        let hidden_bins =
            rows.iter().filter(|row| row.is_calibration() && !hits.contains(&row.key));
        let with_a_hidden_bin = hidden_bins.map(|row| row.key_with(BIN, RATED)).collect();
        Ok(Self { hits, with_a_hidden_bin, base, excess, pnl })
    }

    fn hiding(&self, row: &Row<'_>, k: u64) -> Hiding {
        let (key, is_safe) = (&row.key, self.hits.contains(&row.key));
        let shows_base = || self.base.contains(&row.key_with(VERDICT, POOLED));
        let may_show = |family| match family {
            Family::Counts => true,
            _ if !is_safe => false,
            Family::Hits => true,
            Family::GroupHits => self.hits.contains(&row.key_with(BIN, RATED)),
            Family::Bins | Family::BinsInTotal => !self.with_a_hidden_bin.contains(key),
            Family::Base | Family::Conclusion => shows_base(),
            Family::Direction => shows_base() && row.count("unclear") == Some(0),
            Family::Excess => self.excess.contains(key),
            Family::Pnl => self.pnl.contains(key),
            Family::Unknown => false,
        };
        // A label's row has directions only as nulls, so there is nothing to hide in them.
        let is_moot = |family, value: Json<'_>| {
            is_safe && family == Family::Direction && key[VERDICT] != POOLED && value.is_null()
        };
        let hidden = row
            .figures()
            .filter(|&(_, family, value)| !may_show(family) && !is_moot(family, value));
        let fields: Vec<String> = hidden.map(|(name, ..)| name.into()).collect();
        let reason = match is_safe {
            false if row.n < k => HidingReason::TooFewRows,
            false => HidingReason::Complement,
            true if self.with_a_hidden_bin.contains(key) => HidingReason::SmallBins,
            true => HidingReason::DerivedFigures,
        };
        Hiding { reason: (!fields.is_empty()).then_some(reason), fields }
    }
}
