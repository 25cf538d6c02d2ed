//! A release log, cut down to each cell's last shown figures. Most daily releases add too few rows
//! to show anything.

use anyhow::{Context, Result};
use indexmap::IndexMap;

use crate::{
    figures::{HidingStatus, Suppression},
    records::json::Json,
    scoring::{report::Spec, reports},
};

pub struct Entry {
    pub report: &'static Spec,
    pub line: String,
    suppress: Option<Suppression>,
}

#[derive(Default)]
pub struct Latest {
    cells: IndexMap<String, Entry>,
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
        let Some(book) = &suppress else {
            self.is_private = true;
            self.cells.insert(
                self.cells.len().to_string(),
                Entry { report, line: line.into(), suppress },
            );
            return Ok(());
        };
        let (first, last) = self.releases.unwrap_or((book.release, book.release));
        self.releases = Some((first.min(book.release), last.max(book.release)));
        let names = Json(line)
            .members()
            .filter(|(name, _)| name != "suppress" && report.figure(name).is_none());
        let cell: String = names.map(|(name, value)| format!("{name}:{},", value.0)).collect();
        let rank = |book: &Suppression| (book.status != HidingStatus::Hidden, book.release);
        if self
            .cells
            .get(&cell)
            .and_then(|known| known.suppress.as_ref())
            .is_none_or(|known| rank(known) < rank(book))
        {
            self.cells.insert(cell, Entry { report, line: line.into(), suppress });
        }
        Ok(())
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.cells.values()
    }

    pub fn is_log(&self) -> bool {
        self.releases.is_some_and(|(first, last)| first < last)
    }

    pub fn hidden_cells(&self) -> usize {
        self.entries()
            .filter_map(|entry| entry.suppress.as_ref())
            .filter(|book| book.status == HidingStatus::Hidden)
            .count()
    }
}
