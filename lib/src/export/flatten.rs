//! Nested records as the rows of one table, with a dotted column for each field of any record.

use anyhow::{Result, ensure};
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::{
    io::spool::Spooled,
    records::json::{Json, Kind, index_of},
    text::names::Names,
};

/// As many as Excel opens. Every row has every column, so more could fill a disk.
const MOST_COLUMNS: usize = 16_384;

/// One field, and those inside it.
#[derive(Default)]
struct Node {
    /// Whether it ever held a value other than null or an object with fields.
    has_values: bool,
    column: Option<usize>,
    children: IndexMap<String, Node, RandomState>,
}

impl Node {
    fn add(&mut self, value: Json<'_>) {
        if value.kind() != Kind::Object {
            self.has_values |= !value.is_null();
            return;
        }
        let mut count = 0;
        for (key, value) in value.members() {
            let index = index_of(&self.children, count, &key);
            let index = index
                .unwrap_or_else(|| self.children.insert_full(key.into_owned(), Self::default()).0);
            self.children[index].add(value);
            count += 1;
        }
        self.has_values |= count == 0;
    }

    /// Returns how many fields were new.
    fn merge(&mut self, later: Self) -> usize {
        self.has_values |= later.has_values;
        let before = self.children.len();
        let below: usize = later
            .children
            .into_iter()
            .map(|(key, node)| self.children.entry(key).or_default().merge(node))
            .sum();
        below + self.children.len() - before
    }

    fn number(&mut self, prefix: &str, taken: &mut Names, names: &mut Vec<String>) {
        for (key, child) in &mut self.children {
            let name = format!("{prefix}{key}");
            if child.has_values || child.children.is_empty() {
                child.column = Some(names.len());
                names.push(taken.unique(name.clone()));
            }
            child.number(&(name + "."), taken, names);
        }
    }

    fn fill<'a>(&self, value: Json<'a>, cells: &mut [Json<'a>]) {
        let mut count = 0;
        if value.kind() == Kind::Object {
            for (key, value) in value.members() {
                if let Some(index) = index_of(&self.children, count, &key) {
                    self.children[index].fill(value, cells);
                }
                count += 1;
            }
        }
        if let (0, Some(column)) = (count, self.column) {
            cells[column] = value;
        }
    }
}

/// The columns of some records, in the order in which they first appear.
pub struct Columns {
    root: Node,
    pub names: Vec<String>,
    /// Whether all their text is ASCII.
    pub is_ascii: bool,
}

impl Columns {
    pub fn of(records: &Spooled, threads: usize) -> Result<Self> {
        let examine = |lines: &[&str]| {
            let mut root = Node::default();
            lines.iter().for_each(|line| root.add(Json(line)));
            Ok((root, lines.iter().all(|line| Json(line).is_ascii())))
        };
        let (mut root, mut is_ascii, mut fields) = (Node::default(), true, 0);
        records.map(threads, examine, |(later, later_is_ascii)| {
            is_ascii &= later_is_ascii;
            fields += root.merge(later);
            ensure!(
                fields <= MOST_COLUMNS,
                "the records have over 16,384 different fields; choose some with --columns"
            );
            Ok(())
        })?;
        let mut names = Vec::new();
        root.number("", &mut Names::default(), &mut names);
        Ok(Self { root, names, is_ascii })
    }

    /// Replaces `cells` with one record's, null where it has none.
    pub fn fill<'a>(&self, line: &'a str, cells: &mut Vec<Json<'a>>) {
        cells.clear();
        cells.resize(self.names.len(), Json::NULL);
        self.root.fill(Json(line), cells);
    }
}
