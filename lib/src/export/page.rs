//! Records as a page: a designed report where there is one, else a plain table.

use anyhow::Result;
use serde::de::DeserializeOwned;

use super::flatten::Columns;
use crate::{
    figures::Lang,
    io::spool::Spooled,
    records::json::Kind,
    render::{Block, Column, Table, decisions, evidence::Evidence, scoreboard::Scoreboard},
};

pub fn of(
    records: &Spooled,
    may_be_designed: bool,
    lang: Lang,
    threads: usize,
) -> Result<Vec<Block>> {
    if may_be_designed {
        let (mut board, mut evidence) = (Scoreboard::default(), Evidence::default());
        if records.each(|lines| lines.iter().try_for_each(|line| board.add(line))).is_ok() {
            return Ok(board.page(lang));
        }
        if records.each(|lines| lines.iter().try_for_each(|line| evidence.add(line))).is_ok() {
            return Ok(evidence.page(lang));
        }
        if let Ok(criteria) = all_as(records) {
            return Ok(decisions::criteria(&criteria, lang));
        }
        if let Ok(lessons) = all_as(records) {
            return Ok(decisions::lessons(&lessons, lang));
        }
    }
    plain_table(records, threads)
}

/// Fails on the first record of another shape.
pub fn all_as<T: DeserializeOwned>(records: &Spooled) -> Result<Vec<T>> {
    let mut all = Vec::new();
    records.each(|lines| lines.iter().try_for_each(|line| { all.push(serde_json::from_str(line)?); Ok(()) }))?;
    Ok(all)
}

fn plain_table(records: &Spooled, threads: usize) -> Result<Vec<Block>> {
    let columns = Columns::of(records, threads)?;
    let mut table = Table {
        columns: columns.names.iter().map(|name| Column::number(name)).collect(),
        rows: Vec::new(),
    };
    let cells_of = |lines: &[&str]| {
        let mut cells = Vec::new();
        for line in lines {
            columns.fill(line, &mut cells);
            for (column, cell) in table.columns.iter_mut().zip(&cells) {
                column.numeric &= matches!(cell.kind(), Kind::Number | Kind::Null);
            }
            table.rows.push(cells.iter().map(|cell| cell.shown().into_owned()).collect());
        }
        Ok(())
    };
    records.each(cells_of)?;
    Ok(Vec::from_iter((!table.columns.is_empty()).then_some(Block::Table(table))))
}
