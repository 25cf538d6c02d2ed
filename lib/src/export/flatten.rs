//! Nested records as the rows of one table, with a dotted column for each field of any record.
//!
//! The columns are known only after the last record. Until then each field has a slot, in the
//! order in which one share of the records showed them.

use anyhow::{Result, ensure};
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use smallvec::SmallVec;

use crate::{
    records::json::{Entry, Json, Key, Kind},
    text::names::Names,
};

/// As many as Excel opens. Every row has every column, so more could fill a disk.
const MOST_COLUMNS: usize = 16_384;

/// One record's values by their slots. It may end before the last slot.
pub type Cells<'a> = SmallVec<[Json<'a>; 32]>;

/// One field, and those inside it.
#[derive(Default)]
struct Node {
    slot: usize,
    /// Whether it ever held a value other than null or an object with fields.
    has_values: bool,
    children: IndexMap<String, Node, RandomState>,
}

impl Node {
    #[inline(always)]
    fn child(&mut self, position: usize, key: Key<'_>, slots: &mut usize) -> &mut Self {
        let index = key.index_in(&self.children, position).unwrap_or_else(|| {
            *slots += 1;
            self.children
                .insert_full(key.name().into(), Self { slot: *slots - 1, ..Self::default() })
                .0
        });
        &mut self.children[index]
    }

    #[inline(always)]
    fn fill<'a>(&mut self, value: Json<'a>, slots: &mut usize, cells: &mut Cells<'a>) {
        if value.kind() == Kind::Object && self.fill_members(value, slots, cells) {
            return;
        }
        self.has_values |= !value.is_null();
        if cells.len() <= self.slot {
            cells.resize(*slots, Json::NULL);
        }
        cells[self.slot] = value;
    }

    /// Whether there were any.
    #[inline(never)]
    fn fill_members<'a>(
        &mut self,
        object: Json<'a>,
        slots: &mut usize,
        cells: &mut Cells<'a>,
    ) -> bool {
        let members = object.entries().enumerate();
        members
            .map(|(position, (key, value))| {
                self.child(position, key, slots).fill(value, slots, cells)
            })
            .count()
            > 0
    }

    fn merge(&mut self, later: Self, slots: &mut usize, moves: &mut [usize]) {
        for (position, (key, node)) in later.children.into_iter().enumerate() {
            let own = self.child(position, Key::Plain(&key), slots);
            moves[node.slot] = own.slot;
            own.has_values |= node.has_values;
            own.merge(node, slots, moves);
        }
    }

    fn name(&self, prefix: &str, taken: &mut Names, columns: &mut Vec<(String, usize)>) {
        for (key, child) in &self.children {
            let name = format!("{prefix}{key}");
            if child.has_values || child.children.is_empty() {
                columns.push((taken.unique(name.clone()), child.slot));
            }
            child.name(&(name + "."), taken, columns);
        }
    }
}

/// The fields of some records.
#[derive(Default)]
pub struct Slots {
    root: Node,
    count: usize,
}

impl Slots {
    /// A record's cells. New fields get new slots.
    #[inline]
    pub fn cells<'a>(&mut self, members: impl Iterator<Item = Entry<'a>>) -> Cells<'a> {
        let mut cells = Cells::from_elem(Json::NULL, self.count);
        for (position, (key, value)) in members.enumerate() {
            let field = self.root.child(position, key, &mut self.count);
            field.fill(value, &mut self.count, &mut cells);
        }
        cells
    }

    /// Adds the fields of later records, and returns the slot here of each of theirs.
    pub fn merge(&mut self, later: Self) -> Result<Vec<usize>> {
        let mut moves = vec![0; later.count];
        self.root.merge(later.root, &mut self.count, &mut moves);
        self.check_size()?;
        Ok(moves)
    }

    pub fn check_size(&self) -> Result<()> {
        ensure!(
            self.count <= MOST_COLUMNS,
            "the records have over 16,384 different fields; choose some with --columns"
        );
        Ok(())
    }

    /// Each column's name and slot. Columns come in the order in which they first appeared.
    pub fn columns(&self) -> Vec<(String, usize)> {
        let mut columns = Vec::new();
        self.root.name("", &mut Names::default(), &mut columns);
        columns
    }
}
