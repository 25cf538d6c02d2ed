//! A page as aligned text.

use comfy_table::{
    CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, TableStyle, Width,
};
use unicode_width::UnicodeWidthStr;

use super::{Block, Table};
use crate::text::phrase::{printable, shortened};

/// On a terminal, a longer cell is cut, or one report would fill several screens.
const LONGEST_CELL: usize = 160;
/// A longer word may be broken to make the table fit.
const LONGEST_WORD: usize = 16;
const GAP: u16 = 2;

pub fn block(block: &Block, width: Option<u16>) -> String {
    match block {
        Block::Heading(text) => {
            let text = printable(text);
            format!(
                "{text}\n{}\n",
                "═".repeat(text.width().min(width.map_or(usize::MAX, usize::from)))
            )
        }
        Block::Lines(lines) => {
            lines.iter().map(|line| wrapped(&printable(line), 2, width)).collect()
        }
        Block::Notice(text) | Block::Lead(text) => wrapped(&printable(text), 2, width),
        Block::Summary(_) | Block::Plot(_) | Block::Card { .. } => String::new(),
        Block::Item { title, details, .. } => {
            let indent = 4 + details.iter().map(|(label, _)| label.width()).max().unwrap_or(0);
            let detail = |(label, text): &(String, String)| {
                wrapped(
                    &format!(
                        "  {label}{}{}",
                        " ".repeat(indent - 2 - label.width()),
                        printable(text)
                    ),
                    indent,
                    width,
                )
            };
            wrapped(&printable(title), 2, width) + &details.iter().map(detail).collect::<String>()
        }
        Block::Table(table) => aligned(table, width),
    }
}

/// Breaks a line between words, and indents what follows.
fn wrapped(line: &str, indent: usize, width: Option<u16>) -> String {
    let (mut text, mut used) = (String::new(), 0);
    for word in line.split_inclusive([' ', '，', '。', '；']) {
        if used > 0 && width.is_some_and(|width| used + word.trim_end().width() > width.into()) {
            text.truncate(text.trim_end().len());
            text += &format!("\n{:indent$}", "");
            used = indent;
        }
        text += word;
        used += word.width();
    }
    text + "\n"
}

fn aligned(table: &Table, width: Option<u16>) -> String {
    let mut drawn = comfy_table::Table::new();
    drawn
        .force_no_tty()
        .load_style(TableStyle::new().header_separator(LineStyle::none().fill('─')));
    let cell = |text: &String| {
        printable(&shortened(text, if width.is_some() { LONGEST_CELL } else { usize::MAX }))
    };
    drawn.set_header(table.columns.iter().map(|column| cell(&column.title)));
    drawn.add_rows(table.rows.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>()));
    for (index, (drawn, column)) in drawn.column_iter_mut().zip(&table.columns).enumerate() {
        let gap = if index == 0 { 0 } else { GAP };
        drawn.set_padding((gap, 0));
        let words = column.title.split(' ').map(str::width);
        let least = if column.numeric {
            drawn.set_cell_alignment(CellAlignment::Right);
            table.rows.iter().map(|row| row[index].width()).chain(words).max()
        } else {
            let in_cells = table
                .rows
                .iter()
                .flat_map(|row| row[index].split(' '))
                .map(|word| word.width().min(LONGEST_WORD));
            in_cells.chain(words).max()
        };
        drawn.set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(
            least.unwrap_or(0).min(40) as u16 + gap,
        )));
    }
    if let Some(width) = width {
        drawn.set_width(width).set_content_arrangement(ContentArrangement::Dynamic);
    }
    drawn.trim_fmt() + "\n"
}
