//! A page as Markdown, with GitHub's tables.

use super::{Block, Table};
use crate::text::phrase::printable;

pub fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("## {}\n", escaped(text)),
        Block::Lines(lines) => {
            lines.iter().map(|line| paragraph(line)).collect::<Vec<_>>().join("\n")
        }
        Block::Notice(text) | Block::Lead(text) => paragraph(text),
        Block::Summary(_) | Block::Plot(_) | Block::Card { .. } => String::new(),
        Block::Item { title, details, .. } => {
            let details =
                details.iter().map(|(label, text)| format!("- {label}: {}\n", escaped(text)));
            format!("**{}**\n\n{}", escaped(title.trim()), details.collect::<String>())
        }
        Block::Table(table) => piped(table),
    }
}

fn piped(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let titles = table.columns.iter().map(|column| escaped(&column.title)).collect();
    let rules = table
        .columns
        .iter()
        .map(|column| if column.numeric { "--:" } else { "---" }.into())
        .collect();
    let rows = table.rows.iter().map(|row| row.iter().map(|cell| escaped(cell)).collect());
    [titles, rules].into_iter().chain(rows).map(line).collect()
}

/// At the start of a line, a few more characters begin a list or a rule.
fn paragraph(text: &str) -> String {
    let mut text = escaped(text.trim_start());
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    if text[digits..].starts_with(if digits > 0 { &['.', ')'][..] } else { &['-', '+', '='] }) {
        text.insert(digits, '\\');
    }
    text + "\n"
}

fn escaped(text: &str) -> String {
    let text: Vec<char> = printable(text).chars().collect();
    let mut escaped = String::new();
    for (at, &c) in text.iter().enumerate() {
        let is_word = |at: usize| text.get(at).is_some_and(|c| c.is_alphanumeric());
        // Inside a word, as in a field's name, an underscore is no emphasis.
        if "\\`*[]<>|&~#$".contains(c)
            || c == '_' && !(is_word(at.wrapping_sub(1)) && is_word(at + 1))
        {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
