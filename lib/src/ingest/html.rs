//! The text that a reader of a web page sees.

use ego_tree::iter::Edge;
use scraper::{Html, Node, node::Element};

use crate::text::characters::raised;

/// Struck text is left out too, since plain text could not show that it no longer holds.
const UNSEEN: [&str; 11] = [
    "head", "script", "style", "template", "noscript", "iframe", "svg", "select", "del", "s",
    "strike",
];
#[rustfmt::skip]
const BLOCKS: [&str; 28] = [
    "p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "dl", "table", "blockquote", "pre", "hr", "section",
    "article", "aside", "header", "footer", "nav", "main", "figure", "figcaption", "form", "address", "details", "center",
];
const LINES: [&str; 7] = ["br", "li", "tr", "dt", "dd", "caption", "summary"];

fn is_unseen(element: &Element) -> bool {
    let style = element.attr("style").unwrap_or_default().to_lowercase().replace(' ', "");
    UNSEEN.contains(&element.name())
        || element.attr("hidden").is_some()
        || style.contains("display:none")
        || style.contains("visibility:hidden")
}

/// What parts two pieces of text, the weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Space,
    Line,
    Block,
}

impl Gap {
    fn around(element: &str) -> Self {
        match element {
            _ if BLOCKS.contains(&element) => Self::Block,
            _ if LINES.contains(&element) => Self::Line,
            _ => Self::None,
        }
    }

    fn text(self) -> &'static str {
        ["", " ", "\n", "\n\n"][self as usize]
    }
}

pub fn text(html: &str) -> String {
    let (mut text, mut gap) = (String::new(), Gap::None);
    // Whether the open cell has no text yet. Its tab is then all the gap that it needs.
    let (mut at_cell_start, mut is_row_empty) = (false, false);
    // How many of the open elements are unseen, keep their spaces, or are raised.
    let [mut unseen, mut verbatim, mut above] = [0_i32; 3];
    for edge in Html::parse_document(html).tree.root().traverse() {
        let (node, step) = match edge {
            Edge::Open(node) => (node, 1),
            Edge::Close(node) => (node, -1),
        };
        match node.value() {
            Node::Element(element) if is_unseen(element) => unseen += step,
            _ if unseen > 0 => {}
            Node::Element(element) => {
                let name = element.name();
                verbatim += step * i32::from(name == "pre");
                above += step * i32::from(name == "sup");
                gap = gap.max(Gap::around(name));
                if !matches!(name, "td" | "th") {
                    continue;
                }
                // Each cell but the first of its row gets a tab, or an empty one would shift the rest.
                at_cell_start =
                    step > 0 && node.prev_siblings().any(|cell| cell.value().is_element());
                if at_cell_start {
                    let opens_row = std::mem::take(&mut is_row_empty) && !text.is_empty();
                    text += if opens_row { gap.text() } else { "" };
                    text.push('\t');
                    gap = Gap::None;
                } else if step > 0 {
                    is_row_empty = true;
                }
            }
            Node::Text(piece) if step > 0 => {
                for c in piece.chars() {
                    if c.is_ascii_whitespace() && verbatim == 0 {
                        gap = gap.max(Gap::Space);
                        continue;
                    }
                    text += if text.is_empty() || at_cell_start { "" } else { gap.text() };
                    text.push(if above > 0 { raised(c) } else { c });
                    (gap, at_cell_start, is_row_empty) = (Gap::None, false, false);
                }
            }
            _ => {}
        }
    }
    text
}
