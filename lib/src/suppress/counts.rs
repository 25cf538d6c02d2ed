//! Any table of counts, in which the count is itself the secret.

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;

use super::{
    layout::{Cell, Cells, Layout, Levels, POOLED},
    mark::{Hiding, count},
    protect::{eligible, protect},
    witness::{Proof, System, Unknown},
};
use crate::{
    figures::{ALL, HidingReason},
    records::json::Json,
    text::phrase::excerpt,
};

pub struct CountTable<'a> {
    pub dimensions: &'a [String],
    pub count: &'a str,
    pub figures: &'a [String],
    pub kept: &'a [String],
    /// `None` for the default, which the table need not use.
    pub total: Option<&'a str>,
}

/// A margin that was taken for a cell would protect nothing, and give its parts away.
const MARGIN_WORDS: [&str; 14] = [
    ALL,
    "total",
    "totals",
    "subtotal",
    "grand total",
    "all",
    "sum",
    "overall",
    "总体",
    "总数",
    "合计",
    "总计",
    "小计",
    "全部",
];

/// Whether a level always holds as many as several others together, as SQL's ROLLUP marks a margin.
fn is_sum_of_others(cells: &[Cell], dimension: usize, level: u32) -> bool {
    let mut slices: HashMap<_, (Option<u64>, u64, usize)> = HashMap::default();
    for cell in cells.iter().filter(|cell| cell.key[dimension] != POOLED) {
        let (own, others, count) =
            slices.entry((&cell.key[..dimension], &cell.key[dimension + 1..])).or_default();
        if cell.key[dimension] == level {
            *own = Some(cell.n);
        } else {
            (*others, *count) = (others.saturating_add(cell.n), *count + 1);
        }
    }
    let with_it = || slices.values().filter(|(own, ..)| own.is_some());
    with_it().all(|&(own, others, _)| own == Some(others))
        && with_it().any(|&(_, others, count)| count > 1 && others > 0)
}

impl CountTable<'_> {
    pub fn hide(&self, records: &[&str], k: u64) -> Result<Vec<Hiding>> {
        let (mut cells, mut levels, mut places) = (Cells::default(), Levels::default(), Vec::new());
        for (record, number) in records.iter().zip(1..) {
            let cell = self.read(record, &mut levels).and_then(|cell| cells.add(cell));
            places.push(cell.with_context(|| format!("record {number}"))?);
        }
        let has_margins =
            cells.list.is_empty() || cells.list.iter().any(|cell| cell.key.contains(&POOLED));
        ensure!(
            has_margins || self.total.is_none(),
            "no record has the value of --total; spell it as the table does"
        );
        for (dimension, name) in self.dimensions.iter().enumerate() {
            let blanks = [None, Some(String::new())].map(|blank| levels.of(dimension, blank));
            ensure!(
                !blanks.into_iter().any(|blank| is_sum_of_others(&cells.list, dimension, blank)),
                "the rows without `{name}` add up the others, so they look like a margin; pass --total '', or name them"
            );
        }
        let releases = [cells.list];
        let layout = Layout::new(&releases)?;
        // Zeros are shown, so a reader knows that every other cell holds at least 1.
        let unknown =
            |n: u64| Unknown { size: n, room: [f64::INFINITY, (n - 1) as f64], is_secret: n < k };
        let unknowns: Vec<_> = layout.atoms.iter().map(|atom| unknown(atom.n)).collect();
        let system = System::new(&layout, &releases, &unknowns, k);
        let shown = protect(&system, &[Proof::Size, Proof::Bounds], eligible(&releases));
        let fields = [&[self.count.into()], self.figures].concat();
        let hidden = Hiding { fields, reason: Some(HidingReason::SmallOrComplement) };
        Ok(places
            .into_iter()
            .map(|cell| if shown[cell] { Hiding::default() } else { hidden.clone() })
            .collect())
    }

    fn read(&self, record: &str, levels: &mut Levels) -> Result<Cell> {
        let (mut key, mut n) = (vec![None; self.dimensions.len()], None);
        for (name, value) in Json(record).members() {
            if let Some(dimension) = self.dimensions.iter().position(|dimension| *dimension == name)
            {
                let level = value.key().map(String::from);
                let text = level.as_deref().unwrap_or_default().trim();
                let is_margin = text == self.total.unwrap_or(ALL);
                ensure!(
                    is_margin || !MARGIN_WORDS.contains(&&*text.to_lowercase()),
                    "`{text}` looks like a margin; pass --total '{text}', with all margins spelled so, or rename it"
                );
                key[dimension] = Some(if is_margin { POOLED } else { levels.of(dimension, level) });
            } else if name == self.count {
                n = count(value);
            } else if !self.figures.iter().chain(self.kept).any(|known| *known == name) {
                bail!(
                    "`{}` is not declared; name it, as spelled here, in --dims or --figures, or in --keep if it gives nothing away",
                    excerpt(&name)
                );
            }
        }
        let level = |(level, name): (Option<u32>, &String)| {
            level.with_context(|| format!("it has no field `{name}`; check --dims"))
        };
        Ok(Cell {
            key: key.into_iter().zip(self.dimensions).map(level).collect::<Result<_>>()?,
            n: n.with_context(|| format!("`{}` is no whole number; check --count", self.count))?,
            value: None,
            is_shown: true,
        })
    }
}
