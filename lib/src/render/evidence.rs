//! The records of `ground` as a report: the share grounded, then each quote, failures first.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::{Block, Column, Table, summary::evidence_card};
use crate::{
    figures::{GroundStatus, Grounding, Lang},
    records::json::{Json, name_of},
    text::phrase::{counted, grouped},
};

struct Entry {
    quote: String,
    /// The model's words, where the source's replaced them.
    was: Option<String>,
    grounding: Grounding,
}

#[derive(Default)]
pub struct Evidence(Vec<Entry>);

/// What a status means, and its place in the report: the most misleading quotes come first.
fn meaning(status: GroundStatus, lang: Lang) -> (u8, &'static str) {
    match status {
        GroundStatus::Altered => (0, lang.pick("changed from the source", "与原文不符")),
        GroundStatus::NotFound => {
            (1, lang.pick("nothing in the source is close", "原文中没有相近的段落"))
        }
        GroundStatus::Elsewhere => {
            (2, lang.pick("in another document than the one cited", "出自另一份文档"))
        }
        GroundStatus::Trivial => (3, lang.pick("too slight to prove anything", "只有虚词或标点")),
        GroundStatus::NoSource => (4, lang.pick("no source to look in", "没有可查的原文")),
        GroundStatus::NoQuote => (5, lang.pick("no quote to look for", "没有引文")),
        GroundStatus::Exact => (6, lang.pick("word for word", "逐字相同")),
        GroundStatus::Normalized => (
            7,
            lang.pick("the same but for case, punctuation or layout", "仅大小写、标点或排版不同"),
        ),
        GroundStatus::Fuzzy => {
            (8, lang.pick("the same but for fillers, typos or spellings", "仅虚词、错字或写法不同"))
        }
        GroundStatus::Stitched => (9, lang.pick("in several pieces", "由几段拼接而成")),
    }
}

impl Evidence {
    /// Fails on a line that did not come from `ground`.
    pub fn add(&mut self, line: &str) -> Result<()> {
        let grounding: Grounding =
            serde_json::from_str(Json(line).get("ground").context("a record was not grounded")?.0)?;
        let path = grounding.field.as_deref().unwrap_or("quote");
        let quote = Json(line).at(&Vec::from_iter(path.split('.')));
        let quote = quote.or(Json(line).get(path)).unwrap_or(Json::NULL).shown().into_owned();
        let was = Json(line)
            .get("ground")
            .and_then(|book| book.get("was")?.get(path)?.text())
            .map(String::from);
        self.0.push(Entry { quote, was, grounding });
        Ok(())
    }

    /// With `side_by_side`, grounded quotes too are set beside their sources.
    pub fn page(mut self, lang: Lang, side_by_side: bool) -> Vec<Block> {
        let mut counts: BTreeMap<_, u64> = BTreeMap::new();
        self.0
            .iter()
            .map(|entry| entry.grounding.status)
            .for_each(|status| *counts.entry((meaning(status, lang), status)).or_default() += 1);
        let (grounded, mut refused): (Vec<_>, Vec<_>) =
            self.0.drain(..).partition(|entry| entry.grounding.grounded == Some(true));
        refused.sort_by_key(|entry| meaning(entry.grounding.status, lang).0);

        let (real, all) = (grounded.len() as u64, (grounded.len() + refused.len()) as u64);
        // Rounding down keeps one bad quote in thousands from showing as 100%.
        let share = format!("{:.1}%", (1000 * real / all.max(1)) as f64 / 10.0);
        let headline = lang.pick(
            format!(
                "Found in the source: {} of {} ({share}).",
                grouped(real),
                counted(all, "quote")
            ),
            format!("{} 条引文中有 {} 条（{share}）见于原文。", grouped(all), grouped(real)),
        );
        let columns = vec![
            Column::text(lang.pick("status", "状态")),
            Column::number(lang.pick("quotes", "条数")),
            Column::text(lang.pick("meaning", "含义")),
        ];
        let rows = counts
            .iter()
            .map(|(((_, meaning), status), &count)| {
                vec![name_of(status), grouped(count), (*meaning).into()]
            })
            .collect();
        let mut page = vec![
            Block::Heading(lang.pick("Quotes", "引文").into()),
            Block::Lead(headline),
            Block::Table(Table { columns, rows }),
        ];
        page.extend(
            (!refused.is_empty()).then(|| Block::Heading(lang.pick("Refused", "未通过").into())),
        );
        page.extend(refused.iter().map(|entry| entry.item(lang)));
        page.extend(
            (!grounded.is_empty()).then(|| Block::Heading(lang.pick("Grounded", "已核实").into())),
        );
        if side_by_side {
            page.extend(grounded.iter().map(|entry| entry.item(lang)));
        } else if !grounded.is_empty() {
            let columns = [
                lang.pick("status", "状态"),
                lang.pick("place", "位置"),
                lang.pick("the source's words", "原文"),
            ]
            .map(Column::text)
            .into();
            let rows = grounded
                .iter()
                .map(|entry| {
                    vec![name_of(&entry.grounding.status), entry.place(lang), entry.quote.clone()]
                })
                .collect();
            page.push(Block::Table(Table { columns, rows }));
        }
        let counts = [all, real, all - real].map(grouped);
        let [rows, method, limit] = lang.pick(
            [
                format!("Read: {}. Grounded: {}. Refused or not checked: {}.", counts[0], counts[1], counts[2]),
                "A quote is grounded only when each difference from its source is known to be harmless.".into(),
                "That a quote exists does not show that it is fair to its context, or supports the claim.".into(),
            ],
            [
                format!("读入 {} 条，已核实 {} 条，未通过或无法核查 {} 条。", counts[0], counts[1], counts[2]),
                "只有与原文的每处差异都确知无害，引文才算核实。".into(),
                "引文存在，不等于它忠于上下文或能支持论点。".into(),
            ],
        );
        page.push(evidence_card(vec![rows], vec![method], vec![limit], lang));
        page
    }
}

impl Entry {
    /// `report.md, page 2, line 14`.
    fn place(&self, lang: Lang) -> String {
        let Some(mention) = &self.grounding.mention else { return String::new() };
        let first = mention.spans.first();
        let page = first
            .filter(|span| span.page > 1)
            .map(|span| lang.pick(format!("page {}", span.page), format!("第 {} 页", span.page)));
        let line = first
            .map(|span| lang.pick(format!("line {}", span.line), format!("第 {} 行", span.line)));
        [mention.doc_id.clone(), page, line].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    fn item(&self, lang: Lang) -> Block {
        let Grounding { status, reason, passage, .. } = &self.grounding;
        let is_sound = status.grounded() == Some(true);
        let (quote, source) = if is_sound {
            (self.was.as_ref().unwrap_or(&self.quote), Some(&self.quote))
        } else {
            (&self.quote, passage.as_ref())
        };
        let parts = [
            (lang.pick("quote", "引文"), Some(quote.clone())),
            (lang.pick("source", "原文"), source.cloned()),
            (lang.pick("place", "位置"), Some(self.place(lang))),
        ];
        let details = parts.into_iter().filter_map(|(label, text)| {
            Some((label.into(), text.filter(|text| !text.is_empty())?))
        });
        Block::Item {
            title: format!(
                "{}: {}",
                name_of(status),
                reason.as_deref().filter(|_| lang == Lang::En).unwrap_or(meaning(*status, lang).1)
            ),
            is_sound,
            details: details.collect(),
        }
    }
}
