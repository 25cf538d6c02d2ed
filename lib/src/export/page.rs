//! Records as a page: a designed report where there is one, else a plain table.

use anyhow::Result;
use serde::de::DeserializeOwned;

use super::flatten::Slots;
use crate::{
    figures::{Lang, Suppression},
    io::spool::Spooled,
    records::json::{Json, Kind},
    render::{
        Block, Column, Style, Table, decisions, evidence::Evidence, releases::Latest, scoreboard,
    },
};

/// The report of `score`, `ground` or `gate`, where all records come from one of them.
pub fn designed(records: &Spooled, style: Style, lang: Lang) -> Option<Vec<Block>> {
    let (mut scores, mut evidence) = (Latest::default(), Evidence::default());
    if records.each(|lines| lines.iter().try_for_each(|line| scores.add(line))).is_ok() {
        let page =
            scoreboard::page(&scores, lang).ok().or_else(|| plain_table(records, lang).ok())?;
        let notice = lang.pick(
            "Private: these scores have not been through probity suppress, so small cells are exposed.",
            "内部资料：这些分数未经 probity suppress 处理，小样本数字未受保护。",
        );
        return Some(
            scores
                .is_private
                .then(|| Block::Notice(notice.into()))
                .into_iter()
                .chain(page)
                .collect(),
        );
    }
    if records.each(|lines| lines.iter().try_for_each(|line| evidence.add(line))).is_ok() {
        return Some(evidence.page(lang, matches!(style, Style::Html(_))));
    }
    let criteria = all_as(records).map(|criteria| decisions::criteria(&criteria, lang));
    criteria.or_else(|_| all_as(records).map(|lessons| decisions::lessons(&lessons, lang))).ok()
}

/// Fails on the first record of another shape.
pub fn all_as<T: DeserializeOwned>(records: &Spooled) -> Result<Vec<T>> {
    let mut all = Vec::new();
    records.each(|lines| {
        lines.iter().try_for_each(|line| {
            all.push(serde_json::from_str(line)?);
            Ok(())
        })
    })?;
    Ok(all)
}

pub fn plain_table(records: &Spooled, lang: Lang) -> Result<Vec<Block>> {
    let mut slots = Slots::default();
    records.each(|lines| {
        lines.iter().try_for_each(|line| {
            slots.cells(Json(line).entries());
            slots.check_size()
        })
    })?;
    let (names, places): (Vec<_>, Vec<_>) = slots.columns().into_iter().unzip();
    let mut table = Table {
        columns: names.iter().map(|name| Column::number(name)).collect(),
        rows: Vec::new(),
    };
    let cells_of = |lines: &[&str]| {
        for line in lines {
            let by_slot = slots.cells(Json(line).entries());
            let cells: Vec<_> = places.iter().map(|&slot| by_slot[slot]).collect();
            for (column, cell) in table.columns.iter_mut().zip(&cells) {
                column.numeric &= matches!(cell.kind(), Kind::Number | Kind::Null);
            }
            let book = Json(line)
                .get("suppress")
                .and_then(|book| serde_json::from_str::<Suppression>(book.0).ok());
            let shown = |(cell, name): (&Json<'_>, &String)| match &book {
                Some(book) if book.hides(name) => Suppression::word(lang).into(),
                _ => cell.shown().into_owned(),
            };
            table.rows.push(cells.iter().zip(&names).map(shown).collect());
        }
        Ok(())
    };
    records.each(cells_of)?;
    Ok(Vec::from_iter((!table.columns.is_empty()).then_some(Block::Table(table))))
}
