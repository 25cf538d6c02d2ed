//! The unknowns behind the cells of linked tables, over a series of releases.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use foldhash::HashMap;

/// A level of each dimension.
pub type Key = smallvec::SmallVec<[u32; 6]>;

/// The level of a margin.
pub const POOLED: u32 = 0;
/// The margin of all levels but [`UNRATED`].
pub const RATED: u32 = 1;
/// The level of rows that a calibration leaves out, which has no record.
pub const UNRATED: u32 = 2;

/// Numbers the values of all dimensions, in order of appearance.
#[derive(Default)]
pub struct Levels(HashMap<(usize, Option<String>), u32>);

impl Levels {
    pub fn of(&mut self, dimension: usize, value: Option<String>) -> u32 {
        let fresh = UNRATED + 1 + self.0.len() as u32;
        *self.0.entry((dimension, value)).or_insert(fresh)
    }
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub key: Key,
    pub n: u64,
    /// Its successes, where they are known.
    pub value: Option<u64>,
    /// In the last release: whether it may be shown.
    pub is_shown: bool,
}

/// The rows that one finest cell of one table gained in one period.
pub struct Atom {
    pub key: Key,
    pub table: usize,
    /// The index of the release that ends it.
    pub period: usize,
    pub n: u64,
}

/// The atoms of two tables that make up one shared margin in one period.
pub struct Link {
    pub tables: [usize; 2],
    pub sides: [Vec<u32>; 2],
}

pub struct Layout {
    pub atoms: Vec<Atom>,
    pub links: Vec<Link>,
    /// The atoms of each cell of each release.
    pub sums: Vec<Vec<Vec<u32>>>,
}

/// A bit for each dimension whose level passes the test.
fn mask(key: &Key, test: impl Fn(u32) -> bool) -> u64 {
    key.iter().zip(0..).map(|(&level, dimension)| u64::from(test(level)) << dimension).sum()
}

fn dimensions(key: &Key) -> u64 {
    mask(key, |level| level >= UNRATED)
}

/// The key of the margin that keeps some dimensions, and in others leaves out [`UNRATED`].
fn project(key: &Key, kept: u64, rated: u64) -> Key {
    let level =
        |(&level, dimension): (&u32, u32)| match (kept >> dimension & 1, rated >> dimension & 1) {
            (1, _) => level,
            (_, 1) if level == UNRATED => UNRATED,
            (_, 1) => RATED,
            _ => POOLED,
        };
    key.iter().zip(0..).map(level).collect()
}

/// The sets of dimensions that no cell refines.
fn tables_of(cells: &[Cell]) -> Vec<u64> {
    let patterns: BTreeSet<u64> = cells.iter().map(|cell| dimensions(&cell.key)).collect();
    let is_finest = |&own: &u64| patterns.iter().all(|&other| other == own || other & own != own);
    patterns.iter().copied().filter(is_finest).collect()
}

pub const FELL: &str = "a cell of an earlier release is gone or has fewer rows; a series must keep its reports, groups and horizons, and its rows may only grow";

impl Layout {
    /// Each release has distinct cells, with cumulative counts. No message gives a count away.
    pub fn new(releases: &[Vec<Cell>]) -> Result<Self> {
        let tables = releases.last().map_or(Vec::new(), |cells| tables_of(cells));
        ensure!(
            releases.iter().all(|cells| tables_of(cells) == tables),
            "an earlier release has other reports or groups; keep them the same throughout a series"
        );
        let (mut atoms, mut before) = (Vec::new(), HashMap::<&Key, u64>::default());
        for (period, cells) in releases.iter().enumerate() {
            let mut now = HashMap::default();
            for cell in cells.iter().filter(|cell| !cell.key.contains(&RATED)) {
                let Ok(table) = tables.binary_search(&dimensions(&cell.key)) else { continue };
                let old = before.remove(&cell.key).unwrap_or(0);
                ensure!(cell.n >= old, FELL);
                atoms.extend((cell.n > old).then(|| Atom {
                    key: cell.key.clone(),
                    table,
                    period,
                    n: cell.n - old,
                }));
                now.insert(&cell.key, cell.n);
            }
            ensure!(before.values().all(|&n| n == 0), FELL);
            before = now;
        }
        let mut layout = Self { atoms, links: Vec::new(), sums: Vec::new() };
        layout.link(&tables)?;
        layout.add_up(&tables, releases)?;
        Ok(layout)
    }

    pub fn rows(&self, atoms: &[u32]) -> u64 {
        atoms.iter().map(|&atom| self.atoms[atom as usize].n).sum()
    }

    fn link(&mut self, masks: &[u64]) -> Result<()> {
        for tables in
            (0..masks.len()).flat_map(|second| (0..second).map(move |first| [first, second]))
        {
            let mut margins: BTreeMap<_, [Vec<u32>; 2]> = BTreeMap::new();
            for (atom, index) in self.atoms.iter().zip(0..) {
                if let Some(side) = tables.iter().position(|&table| table == atom.table) {
                    let margin = project(&atom.key, masks[tables[0]] & masks[tables[1]], 0);
                    margins.entry((margin, atom.period)).or_default()[side].push(index);
                }
            }
            self.links.extend(margins.into_values().map(|sides| Link { tables, sides }));
        }
        let agree = |Link { sides, .. }: &Link| self.rows(&sides[0]) == self.rows(&sides[1]);
        ensure!(
            self.links.iter().all(agree),
            "two tables disagree about a margin that they share; make them from the same rows"
        );
        Ok(())
    }

    fn add_up(&mut self, tables: &[u64], releases: &[Vec<Cell>]) -> Result<()> {
        let mut patterns: HashMap<(u64, u64), HashMap<Key, Vec<u32>>> = HashMap::default();
        for (period, cells) in releases.iter().enumerate() {
            let mut sums = Vec::new();
            for cell in cells {
                let (kept, rated) =
                    (dimensions(&cell.key), mask(&cell.key, |level| level == RATED));
                let margins = patterns.entry((kept, rated)).or_insert_with(|| {
                    // The links make the sum the same in any table that has it.
                    let table = tables.iter().position(|table| (kept | rated) & !table == 0);
                    let mut margins: HashMap<Key, Vec<u32>> = HashMap::default();
                    for (atom, index) in
                        self.atoms.iter().zip(0..).filter(|(atom, _)| Some(atom.table) == table)
                    {
                        margins.entry(project(&atom.key, kept, rated)).or_default().push(index);
                    }
                    margins
                });
                let atoms = margins.get(&cell.key).into_iter().flatten().copied();
                let sum: Vec<u32> =
                    atoms.take_while(|&atom| self.atoms[atom as usize].period <= period).collect();
                ensure!(
                    self.rows(&sum) == cell.n,
                    "a margin is not the sum of its cells; pass the whole table, with each value spelled one way, and filter it afterwards"
                );
                sums.push(sum);
            }
            self.sums.push(sums);
        }
        Ok(())
    }
}

/// Gathers the cells of one release, each once.
#[derive(Default)]
pub struct Cells {
    pub list: Vec<Cell>,
    places: HashMap<Key, usize>,
}

impl Cells {
    /// Returns the cell's index. It counts as shown if any of its records does.
    pub fn add(&mut self, cell: Cell) -> Result<usize> {
        let index = *self.places.entry(cell.key.clone()).or_insert(self.list.len());
        match self.list.get_mut(index) {
            Some(known) => {
                let agree =
                    known.n == cell.n && known.value.zip(cell.value).is_none_or(|(a, b)| a == b);
                ensure!(agree, "two records disagree about one cell; make them from the same rows");
                (known.value, known.is_shown) =
                    (known.value.or(cell.value), known.is_shown || cell.is_shown);
            }
            None => self.list.push(cell),
        }
        Ok(index)
    }

    pub fn place(&self, key: &Key) -> Option<usize> {
        self.places.get(key).copied()
    }
}
