//! JSON in an answer, as a tree that keeps what was repeated, unquoted or cut off.
//!
//! Repair libraries return mended text, which hides exactly those things.

mod lenient;
mod strings;
mod syntax;

use std::{borrow::Cow, fmt::Write};

use jiter::{Jiter, JiterResult, Peek};
pub use lenient::{opens_json, read_lenient};

use super::schema::Schema;
use crate::records::json::{Json, pull, quoted};

/// Deeper values are not read.
const DEEPEST: usize = 128;

#[derive(Clone, Debug, PartialEq)]
pub enum Node<'a> {
    Null,
    Bool(bool),
    /// A valid JSON number, as it was written.
    Number(Cow<'a, str>),
    Text(Cow<'a, str>),
    /// Words without quotes, which may be a value of any type.
    Bare(Cow<'a, str>),
    /// A string, number or word that touches the end of the text.
    Cut(Cow<'a, str>),
    List {
        items: Vec<Node<'a>>,
        cut: bool,
    },
    Object {
        members: Vec<(Cow<'a, str>, Node<'a>)>,
        cut: bool,
    },
}

/// A value found in a text.
pub struct Found<'a> {
    pub node: Node<'a>,
    /// How many bytes it takes.
    pub length: usize,
    /// Whether it is not valid JSON.
    pub mended: bool,
}

/// The whole text as valid JSON.
pub fn read_valid(text: &str) -> Option<Node<'_>> {
    let text = text.trim_start_matches('\u{feff}').trim_ascii();
    read_valid_start(text).filter(|found| found.length == text.len()).map(|found| found.node)
}

/// The valid JSON value that opens the text.
fn read_valid_start(text: &str) -> Option<Found<'_>> {
    let read = |bytes: &[u8]| {
        let mut parser = Jiter::new(bytes);
        let peek = parser.peek()?;
        Ok(valid_node(&mut parser, peek, text, 0)?.map(|node| Found {
            node,
            length: parser.current_index(),
            mended: false,
        }))
    };
    pull(text, read).ok().flatten()
}

/// `None` past the depth limit.
fn valid_node<'a>(
    parser: &mut Jiter<'_>,
    peek: Peek,
    text: &'a str,
    depth: usize,
) -> JiterResult<Option<Node<'a>>> {
    Ok(Some(match peek {
        _ if depth > DEEPEST => return Ok(None),
        Peek::Array => {
            let (mut items, mut next) = (Vec::new(), parser.known_array()?);
            while let Some(peek) = next {
                let Some(item) = valid_node(parser, peek, text, depth + 1)? else {
                    return Ok(None);
                };
                items.push(item);
                next = parser.array_step()?;
            }
            Node::List { items, cut: false }
        }
        Peek::Object => {
            let (mut members, mut next) = (Vec::new(), parser.known_object()?.map(String::from));
            while let Some(key) = next {
                let peek = parser.peek()?;
                let Some(value) = valid_node(parser, peek, text, depth + 1)? else {
                    return Ok(None);
                };
                members.push((key.into(), value));
                next = parser.next_key()?.map(String::from);
            }
            Node::Object { members, cut: false }
        }
        _ => {
            let start = parser.current_index();
            parser.known_skip(peek)?;
            let raw = &text[start..parser.current_index()];
            match peek {
                Peek::Null => Node::Null,
                Peek::True | Peek::False => Node::Bool(peek == Peek::True),
                _ => Json(raw).text().map_or(Node::Number(raw.into()), Node::Text),
            }
        }
    }))
}

/// The list or object that opens the text: exactly where it is valid, else as well as can be.
pub fn read<'a>(text: &'a str, schema: &Schema) -> Found<'a> {
    let valid = text.starts_with(['{', '[']).then(|| read_valid_start(text)).flatten();
    valid.unwrap_or_else(|| read_lenient(text, schema))
}

/// Whether the text is a valid JSON number.
pub fn is_number(text: &str) -> bool {
    let mut parser = Jiter::new(text.as_bytes());
    text.ends_with(|c: char| c.is_ascii_digit())
        && parser.next_number_bytes().is_ok_and(|number| number.len() == text.len())
}

impl<'a> Node<'a> {
    /// Unquoted words, as null where they say so.
    pub fn bare(text: Cow<'a, str>) -> Self {
        if ["null", "None", "NULL", "nil", "undefined"].contains(&&*text) {
            Self::Null
        } else {
            Self::Bare(text)
        }
    }

    pub fn is_cut(&self) -> bool {
        matches!(self, Self::Cut(_) | Self::List { cut: true, .. } | Self::Object { cut: true, .. })
    }

    /// The value under a key.
    pub fn get(&self, wanted: &str) -> Option<&Self> {
        let Self::Object { members, .. } = self else { return None };
        members.iter().rev().find(|(key, _)| key == wanted).map(|(_, value)| value)
    }

    /// A list's items; nothing for any other value.
    pub fn items(&self) -> &[Self] {
        if let Self::List { items, .. } = self { items } else { &[] }
    }

    /// The words of a complete value that is no list or object.
    pub fn words(&self) -> Option<&str> {
        match self {
            Self::Number(text) | Self::Text(text) | Self::Bare(text) => Some(text),
            Self::Bool(value) => Some(if *value { "true" } else { "false" }),
            _ => None,
        }
    }

    pub fn into_owned(self) -> Node<'static> {
        let own = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
        match self {
            Self::Null => Node::Null,
            Self::Bool(value) => Node::Bool(value),
            Self::Number(text) => Node::Number(own(text)),
            Self::Text(text) => Node::Text(own(text)),
            Self::Bare(text) => Node::Bare(own(text)),
            Self::Cut(text) => Node::Cut(own(text)),
            Self::List { items, cut } => {
                Node::List { items: items.into_iter().map(Node::into_owned).collect(), cut }
            }
            Self::Object { members, cut } => Node::Object {
                members: members
                    .into_iter()
                    .map(|(key, value)| (own(key), value.into_owned()))
                    .collect(),
                cut,
            },
        }
    }

    /// The value as compact JSON, with its keys in order.
    pub fn to_json(&self) -> String {
        let mut out = String::new();
        self.write(&mut out);
        out
    }

    fn write(&self, out: &mut String) {
        match self {
            Self::Null => *out += "null",
            Self::Bool(value) => _ = write!(out, "{value}"),
            Self::Number(text) => *out += text,
            Self::Bare(text) if is_number(text) => *out += text,
            Self::Text(text) | Self::Bare(text) | Self::Cut(text) => *out += &quoted(text),
            Self::List { items, .. } => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    out.extend((index > 0).then_some(','));
                    item.write(out);
                }
                out.push(']');
            }
            Self::Object { members, .. } => {
                out.push('{');
                for (index, (key, value)) in members.iter().enumerate() {
                    _ = write!(out, "{}{}:", if index > 0 { "," } else { "" }, quoted(key));
                    value.write(out);
                }
                out.push('}');
            }
        }
    }
}
