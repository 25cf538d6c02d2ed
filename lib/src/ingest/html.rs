//! The text that a reader of a web page sees.

use ego_tree::iter::Edge;
use scraper::{Html, Node, node::Element};

use crate::text::characters::raised;

const UNSEEN: [&str; 8] =
    ["head", "script", "style", "template", "noscript", "iframe", "svg", "select"];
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
const GAPS: [&str; 5] = ["", " ", "\t", "\n", "\n\n"];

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
                let parts =
                    [matches!(name, "td" | "th"), LINES.contains(&name), BLOCKS.contains(&name)];
                gap = gap.max(parts.iter().position(|&parts| parts).map_or(0, |kind| kind + 2));
            }
            Node::Text(piece) if step > 0 => {
                for c in piece.chars() {
                    if c.is_ascii_whitespace() && verbatim == 0 {
                        gap = gap.max(1);
                        continue;
                    }
                    text += if text.is_empty() { "" } else { GAPS[gap] };
                    text.push(if above > 0 { raised(c) } else { c });
                    gap = 0;
                }
            }
            _ => {}
        }
    }
    text
}
