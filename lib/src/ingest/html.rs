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
const GAPS: [&str; 4] = ["", " ", "\n", "\n\n"];

pub fn text(html: &str) -> String {
    let (mut text, mut gap) = (String::new(), 0);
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
                gap = gap.max(if BLOCKS.contains(&name) {
                    3
                } else {
                    2 * usize::from(LINES.contains(&name))
                });
                // Each cell but the first of its row gets a tab, or an empty one would shift the rest.
                if step > 0
                    && matches!(name, "td" | "th")
                    && node.prev_siblings().any(|cell| cell.value().is_element())
                {
                    text += if gap > 1 && !text.is_empty() { GAPS[gap] } else { "" };
                    text.push('\t');
                    gap = 0;
                }
            }
            Node::Text(piece) if step > 0 => {
                for c in piece.chars() {
                    if c.is_ascii_whitespace() && verbatim == 0 {
                        gap = gap.max(1);
                        continue;
                    }
                    text += if text.is_empty() || text.ends_with('\t') { "" } else { GAPS[gap] };
                    text.push(if above > 0 { raised(c) } else { c });
                    gap = 0;
                }
            }
            _ => {}
        }
    }
    text
}
