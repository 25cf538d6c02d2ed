//! A release log, cut down to each cell's last shown figures. Most daily releases add too few rows
//! to show anything.

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;

use crate::{
    figures::{HidingStatus, Suppression},
    records::json::Json,
    scoring::{report::Spec, reports},
};

#[derive(Clone)]
pub struct Entry {
    pub report: &'static Spec,
    pub line: String,
    suppress: Option<Suppression>,
}

impl Entry {
    fn release(&self) -> u64 {
        self.suppress.as_ref().map_or(0, |book| book.release)
    }

    fn is_hidden(&self) -> bool {
        self.suppress.as_ref().is_some_and(|book| book.status == HidingStatus::Hidden)
    }

    fn shows_lift(&self) -> bool {
        !self.is_hidden() && self.suppress.as_ref().is_none_or(|book| !book.hides("lift"))
    }
}

/// The records of one cell that a page needs.
struct Cell {
    /// The last with a lift, or failing that the last with any figure, or the last of all.
    fullest: Entry,
    /// The last with any figure.
    shown: Entry,
    /// Its counts are always shown.
    newest: Entry,
}

#[derive(Default)]
pub struct Latest {
    cells: IndexMap<String, Cell>,
    /// The first and the last release that were seen.
    releases: Option<(u64, u64)>,
    pub is_private: bool,
}

impl Latest {
    /// Fails on a line that is no row of `score`.
    pub fn add(&mut self, line: &str) -> Result<()> {
        let name = Json(line).get("report").and_then(Json::text);
        let report =
            name.and_then(|name| reports::named(&name)).context("a record names no report")?;
        let suppress: Option<Suppression> =
            Json(line).get("suppress").map_or(Ok(None), |book| serde_json::from_str(book.0))?;
        ensure!(Json(line).get("suppress.status").is_none(), "the bookkeeping has been flattened");
        let entry = Entry { report, line: line.into(), suppress };
        let name = if entry.suppress.is_some() {
            let (first, last) = self.releases.unwrap_or((u64::MAX, 0));
            self.releases = Some((first.min(entry.release()), last.max(entry.release())));
            let names = Json(line)
                .members()
                .filter(|(name, _)| name != "suppress" && report.figure(name).is_none());
            names.map(|(name, value)| format!("{name}:{},", value.0)).collect()
        } else {
            self.is_private = true;
            self.cells.len().to_string()
        };
        let cell = self.cells.entry(name).or_insert_with(|| Cell {
            fullest: entry.clone(),
            shown: entry.clone(),
            newest: entry.clone(),
        });
        let by_figures = |entry: &Entry| (!entry.is_hidden(), entry.release());
        if (cell.fullest.shows_lift(), by_figures(&cell.fullest))
            < (entry.shows_lift(), by_figures(&entry))
        {
            cell.fullest = entry.clone();
        }
        if by_figures(&cell.shown) < by_figures(&entry) {
            cell.shown = entry.clone();
        }
        if cell.newest.release() < entry.release() {
            cell.newest = entry;
        }
        Ok(())
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.cells.values().map(|cell| &cell.fullest)
    }

    /// Hit rates that are newer than their cells' last lifts.
    pub fn updates(&self) -> impl Iterator<Item = &Entry> {
        self.cells
            .values()
            .filter(|cell| cell.shown.release() > cell.fullest.release())
            .map(|cell| &cell.shown)
    }

    pub fn newest(&self) -> impl Iterator<Item = &Entry> {
        self.cells.values().map(|cell| &cell.newest)
    }

    pub fn is_log(&self) -> bool {
        self.releases.is_some_and(|(first, last)| first < last)
    }

    pub fn hidden_cells(&self) -> usize {
        self.entries().filter(|entry| entry.is_hidden()).count()
    }
}
