//! Pages of headings, sentences and tables, for a terminal, as Markdown or as HTML.
//!
//! Users' text stays text: nothing in a page is obeyed by a terminal or read as markup.

mod calibration;
mod charts;
pub mod decisions;
pub mod evidence;
mod html;
mod markdown;
mod plot;
pub mod releases;
pub mod scoreboard;
mod summary;
mod tables;
mod terminal;
mod verdicts;

use crate::figures::Lang;

/// A part of a page. Only HTML shows a summary, plots and the card.
pub enum Block {
    /// A warning about the whole page.
    Notice(String),
    /// The page's conclusion, which HTML puts first.
    Lead(String),
    /// A lead that sums up sections which have their own.
    Summary(String),
    Plot(plot::Plot),
    Card {
        title: &'static str,
        parts: Vec<(&'static str, Vec<String>)>,
    },
    Heading(String),
    /// Sentences that each start on a new line.
    Lines(Vec<String>),
    Table(Table),
    /// A line, with labelled texts under it.
    Item {
        title: String,
        is_sound: bool,
        details: Vec<(String, String)>,
    },
}

#[derive(Default)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
}

pub struct Column {
    pub title: String,
    /// Numbers are aligned to the right, and never wrapped.
    pub numeric: bool,
}

impl Column {
    pub fn text(title: &str) -> Self {
        Self { title: title.into(), numeric: false }
    }

    pub fn number(title: &str) -> Self {
        Self { title: title.into(), numeric: true }
    }
}

/// How a page is written.
#[derive(Clone, Copy)]
pub enum Style {
    /// Aligned text, fitted to this width where there is one.
    Terminal(Option<u16>),
    Markdown,
    Html(Lang),
}

impl Style {
    /// Aligned text, which only a real terminal wraps.
    pub fn for_terminal(is_terminal: bool) -> Self {
        Self::Terminal(comfy_table::Table::new().width().filter(|&width| is_terminal && width > 0))
    }

    pub fn render(self, page: &[Block]) -> String {
        let blocks: Vec<_> = match self {
            Self::Terminal(width) => {
                page.iter().map(|block| terminal::block(block, width)).collect()
            }
            Self::Markdown => page.iter().map(markdown::block).collect(),
            Self::Html(lang) => return html::document(page, lang),
        };
        blocks.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
    }
}
