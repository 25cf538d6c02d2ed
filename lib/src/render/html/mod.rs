//! A page as one HTML file, with no script and nothing to load.

mod differences;
mod svg;

use unicode_width::UnicodeWidthStr;

use super::{Block, Table};
use crate::{figures::Lang, text::phrase::printable};

/// A wider cell wraps. The others would only make their rows uneven.
const LONGEST_UNBROKEN: usize = 24;

/// Text that stays text, between tags or in a quoted attribute.
fn escaped(text: &str) -> String {
    quick_xml::escape::escape(printable(text)).replace("&apos;", "&#39;")
}

fn element(tag: &str, class: &str, inner: &str) -> String {
    let class = if class.is_empty() { String::new() } else { format!(" class=\"{class}\"") };
    format!("<{tag}{class}>{inner}</{tag}>")
}

/// The notice and the conclusion come first, wherever they stand in the page.
pub fn document(page: &[Block], lang: Lang) -> String {
    let lead = page.iter().position(|block| matches!(block, Block::Lead(_) | Block::Summary(_)));
    let title = match lead
        .map(|at| &page[at])
        .or_else(|| page.iter().find(|block| matches!(block, Block::Heading(_))))
    {
        Some(Block::Lead(text) | Block::Summary(text) | Block::Heading(text)) => escaped(text),
        _ => lang.pick("Records", "记录").into(),
    };
    let (mut header, mut body, mut after_table) = (String::new(), String::new(), false);
    for (_, part) in page.iter().enumerate().filter(|(at, _)| Some(*at) != lead) {
        let target = if matches!(part, Block::Notice(_)) { &mut header } else { &mut body };
        *target += &(block(part, after_table) + "\n");
        after_table = matches!(part, Block::Table(_));
    }
    format!(
        "<!doctype html>\n<html lang=\"{}\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{}</style>\n</head>\n<body>\n<main>\n{header}<h1>{title}</h1>\n{body}</main>\n</body>\n</html>\n",
        lang.pick("en", "zh-Hans"),
        include_str!("page.css"),
    )
}

fn block(block: &Block, after_table: bool) -> String {
    let paragraph = |class, text: &String| element("p", class, &escaped(text));
    match block {
        Block::Notice(text) => paragraph("notice", text),
        Block::Heading(text) => element("h2", "", &escaped(text)),
        Block::Lead(text) | Block::Summary(text) => paragraph("", text),
        Block::Lines(lines) => lines
            .iter()
            .map(|line| paragraph(if after_table { "note" } else { "" }, line))
            .collect(),
        Block::Table(table) => element("div", "scroll", &self::table(table)),
        Block::Plot(plot) => svg::figure(plot),
        Block::Item { title, is_sound, details } => {
            let texts: Vec<_> = details.iter().map(|(_, text)| text.as_str()).collect();
            let marked = differences::marked(&texts);
            let detail = |((label, _), text): (&(String, _), String)| {
                element(
                    "div",
                    "",
                    &(element("dt", "", &escaped(label)) + &element("dd", "", &text)),
                )
            };
            let list =
                element("dl", "", &details.iter().zip(marked).map(detail).collect::<String>());
            element(
                "article",
                if *is_sound { "sound" } else { "" },
                &(element("h3", "", &escaped(title)) + &list),
            )
        }
        Block::Card { title, parts } => {
            let part = |(name, lines): &(&str, Vec<String>)| {
                let items: String =
                    lines.iter().map(|line| element("li", "", &escaped(line))).collect();
                element("h3", "", name) + &element("ul", "", &items)
            };
            let parts: String =
                parts.iter().filter(|(_, lines)| !lines.is_empty()).map(part).collect();
            element("aside", "", &(element("h2", "", title) + &parts))
        }
    }
}

fn table(Table { columns, rows }: &Table) -> String {
    let class = |at: usize| if columns[at].numeric { "number" } else { "" };
    let titles = columns
        .iter()
        .enumerate()
        .map(|(at, column)| element("th", class(at), &escaped(&column.title)));
    let row = |cells: &Vec<String>| {
        let continues = cells.first().is_some_and(String::is_empty);
        let cells: String = cells
            .iter()
            .enumerate()
            .map(|(at, cell)| {
                element(
                    "td",
                    if cell.width() > LONGEST_UNBROKEN && !columns[at].numeric {
                        "long"
                    } else {
                        class(at)
                    },
                    &escaped(cell),
                )
            })
            .collect();
        element("tr", if continues { "part" } else { "" }, &cells) + "\n"
    };
    let head = element("thead", "", &element("tr", "", &titles.collect::<String>()));
    element("table", "", &(head + &element("tbody", "", &rows.iter().map(row).collect::<String>())))
}
