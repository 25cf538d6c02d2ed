//! The reports that need no words of their own, as the tables that they declare.

use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::{Block, Column, Table, charts, scoreboard::Section};
use crate::figures::{Lang, Suppression, Unit};

pub type Row = Map<String, Value>;

fn text(value: Option<&Value>) -> String {
    value.map_or_else(String::new, |value| {
        value.as_str().map_or_else(|| value.to_string(), String::from)
    })
}

/// The keys of reports, and the values of those that the product itself fills.
#[rustfmt::skip]
const CHINESE: [(&str, &str); 13] = [
    ("truth", "真实结果"), ("threshold", "阈值"), ("band", "区段"), ("arm", "组别"), ("metric", "指标"),
    ("no", "否"), ("unsure", "不确定"), ("yes", "是"), ("confident", "有把握"),
    ("hit", "命中"), ("hold", "持有"), ("flip", "判断改变"), ("unlocked", "新增买入"),
];

fn key_word(word: &str, lang: Lang) -> &str {
    let chinese = CHINESE.iter().find(|(english, _)| *english == word);
    lang.pick(word, chinese.map_or(word, |(_, chinese)| chinese))
}

fn bookkeeping(row: &Row) -> Option<Suppression> {
    serde_json::from_value(row.get("suppress")?.clone()).ok()
}

pub fn blocks(section: &Section<'_, Row>) -> Vec<Block> {
    let (spec, mut blocks) = (section.report, vec![section.title()]);
    if let [across, down] = spec.keys
        && spec.tables.is_empty()
    {
        blocks.push(Block::Table(matrix(section, across, down)));
    }
    blocks.extend((spec.keys == ["threshold"]).then(|| charts::sweep(section)).flatten());
    let tables = spec.tables.iter().map(|names| table(section, names));
    blocks.extend(tables.filter(|table| !table.rows.is_empty()).map(Block::Table));
    blocks.push(Block::Lines(vec![section.lang.pick(spec.note[0], spec.note[1]).into()]));
    blocks
}

/// A column for each name, or for an interval `lo..hi`. Rows with nothing to show are left out.
fn table(section: &Section<'_, Row>, names: &[&str]) -> Table {
    let keys = section.report.keys;
    let column = |name: &&str| {
        if name.contains("..") { section.interval_column() } else { section.column(name) }
    };
    let columns = keys
        .iter()
        .map(|key| Column::text(key_word(key, section.lang)))
        .chain(names.iter().map(column))
        .chain(section.release_column())
        .collect();
    let cells = |row: &Row| {
        let book = bookkeeping(row);
        let shown = section.of(&book);
        let number = |name: &str| row.get(name).and_then(Value::as_f64);
        let cell = |name: &&str| match name.split_once("..") {
            Some((lo, hi)) => shown.interval(lo, number(lo), number(hi)),
            None if section.figure(name).unit == Unit::Words => {
                let conclusion =
                    row.get(*name).and_then(|value| serde_json::from_value(value.clone()).ok());
                shown.conclusion(conclusion)
            }
            None => shown.figure(name, number(name)),
        };
        let says_something = keys.len() < 2
            || names[1..].iter().any(|name| number(name).is_some() || shown.hides(name));
        says_something.then(|| {
            keys.iter()
                .map(|key| (key, text(row.get(*key))))
                .map(|(key, value)| {
                    if matches!(*key, "band" | "metric") {
                        key_word(&value, section.lang).into()
                    } else {
                        value
                    }
                })
                .chain(names.iter().map(cell))
                .chain(shown.release())
                .collect()
        })
    };
    section.table(columns, true, cells)
}

/// The counts `n`, with a column for each value of `across` and a row for each of `down`.
fn matrix(section: &Section<'_, Row>, across: &str, down: &str) -> Table {
    let values = |rows: &mut dyn Iterator<Item = &Row>, key| -> IndexSet<_> {
        rows.map(|row| text(row.get(key))).collect()
    };
    let headings = values(&mut section.groups.iter().flat_map(|group| &group.parts), across);
    let mut columns = vec![Column::text(key_word(down, section.lang))];
    columns.extend(headings.iter().map(|heading| Column::number(heading)));
    columns.push(section.column("base_n"));
    section.table_by_group(columns, |group| {
        let lines = values(&mut group.parts.iter(), down);
        let blank =
            |line: &String| [vec![line.clone()], vec!["0".into(); headings.len() + 1]].concat();
        let mut rows: Vec<_> = lines.iter().map(blank).collect();
        for row in &group.parts {
            let place = lines
                .get_index_of(&text(row.get(down)))
                .zip(headings.get_index_of(&text(row.get(across))));
            let Some((line, column)) = place else { continue };
            for (column, name) in [(column + 1, "n"), (headings.len() + 1, "base_n")] {
                rows[line][column] = section
                    .of(&bookkeeping(row))
                    .figure(name, row.get(name).and_then(Value::as_f64));
            }
        }
        rows
    })
}
