//! Pages of headings, sentences and tables, for a terminal or as Markdown.
//!
//! Users' text stays text: nothing in a page is obeyed by a terminal or read as markup.

mod calibration;
pub mod decisions;
pub mod evidence;
mod markdown;
pub mod scoreboard;
mod tables;
mod terminal;
mod verdicts;

/// A part of a page.
pub enum Block {
    Heading(String),
    /// Sentences that each start on a new line.
    Lines(Vec<String>),
    Table(Table),
    /// A line, with labelled texts under it.
    Item {
        title: String,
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
}

impl Style {
    /// Aligned text, which only a real terminal wraps.
    pub fn for_terminal(is_terminal: bool) -> Self {
        Self::Terminal(comfy_table::Table::new().width().filter(|&width| is_terminal && width > 0))
    }

    pub fn render(self, page: &[Block]) -> String {
        let block = |block| match self {
            Self::Terminal(width) => terminal::block(block, width),
            Self::Markdown => markdown::block(block),
        };
        page.iter().map(block).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
    }
}
