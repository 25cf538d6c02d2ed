//! Finding the statements in an answer: each place where it gives a value for a property.

mod envelope;
mod lines;
mod marks;
mod preface;
mod prose;

use std::{borrow::Cow, ops::Range};

pub use envelope::is_cut_short;

use super::{
    json::{self, Node},
    schema::{Form, KeyMatch, Schema, fold_key},
    vocabulary::WORDS,
};
use crate::text::places::find_place;

/// How often an answer may be wrapped in a string or an envelope.
const DEEPEST_WRAPPING: usize = 4;

/// How much of a statement's value must be the label or number itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// After its key, where any annotation may follow.
    Keyed,
    /// Under a heading, where a sentence that merely opens with a label is no answer.
    Below,
    /// In running text, which counts only when nothing else does.
    Prose,
}

#[derive(Clone, Debug)]
pub struct Statement<'a> {
    pub key: KeyMatch,
    /// The key as it was written, where that is not the property's name.
    pub alias: Option<String>,
    pub value: Node<'a>,
    pub setting: Setting,
}

impl<'a> Statement<'a> {
    fn new(key: KeyMatch, value: Node<'a>, setting: Setting) -> Self {
        Self { key, alias: None, value, setting }
    }

    fn into_owned(self) -> Statement<'static> {
        Statement {
            key: self.key,
            alias: self.alias,
            value: self.value.into_owned(),
            setting: self.setting,
        }
    }
}

/// What an answer says, and what stood in the way.
#[derive(Default)]
pub struct Findings<'a> {
    pub statements: Vec<Statement<'a>>,
    pub mended: bool,
    pub unwrapped: bool,
    /// Whether the answer ends before it is complete.
    pub cut: bool,
    /// Whether the section that was asked for exists.
    pub has_section: bool,
}

pub struct Finder<'s> {
    pub schema: &'s Schema,
    pub section: Option<&'s str>,
}

/// How a text came to be read.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    /// Whether its envelope reports a token limit.
    pub cut: bool,
    pub depth: usize,
}

/// A stretch of text outside JSON, and the JSON after it if that is no answer by itself.
struct Segment<'a> {
    text: &'a str,
    then: Option<Node<'a>>,
    /// Whether a token limit ended the text here.
    cut: bool,
}

impl Finder<'_> {
    pub fn in_text<'a>(&self, text: &'a str, origin: Origin, found: &mut Findings<'a>) {
        found.cut |= origin.cut;
        if let Some(node) =
            json::read_valid(text).filter(|node| !matches!(node, Node::Number(_) | Node::Bool(_)))
        {
            return self.in_value(node, origin, found);
        }
        // Nothing in a fence of valid JSON is a mark of thinking, whatever its strings hold.
        let fenced =
            || text.trim().strip_prefix("```")?.trim_start_matches("json").strip_suffix("```");
        if let Some(node) = fenced()
            .and_then(json::read_valid)
            .filter(|node| self.section.is_none() && self.has_key(node))
        {
            found.unwrapped = true;
            return self.in_json(node, origin, found);
        }
        match preface::without_thinking(preface::without_end_tokens(text)) {
            Cow::Borrowed(rest) => {
                found.unwrapped |= rest.trim().len() < text.trim().len();
                self.in_visible_text(rest, origin, found);
            }
            Cow::Owned(rest) => self
                .borrowing(&rest, found, |rest, inner| self.in_visible_text(rest, origin, inner)),
        }
    }

    /// Searches a text that does not live as long as the findings.
    fn borrowing(
        &self,
        text: &str,
        found: &mut Findings<'_>,
        search: impl for<'t> FnOnce(&'t str, &mut Findings<'t>),
    ) {
        let mut inner = Findings::default();
        search(text, &mut inner);
        found.statements.extend(inner.statements.into_iter().map(|said| said.into_owned()));
        found.unwrapped = true;
        found.mended |= inner.mended;
        found.cut |= inner.cut;
        found.has_section |= inner.has_section;
    }

    fn in_inner_text(&self, text: &str, cut: bool, origin: Origin, found: &mut Findings<'_>) {
        if origin.depth < DEEPEST_WRAPPING {
            self.borrowing(text, found, |text, inner| {
                self.in_text(text, Origin { cut, depth: origin.depth + 1 }, inner)
            });
        }
    }

    /// Searches an answer that is one JSON value.
    pub fn in_value<'a>(&self, node: Node<'a>, origin: Origin, found: &mut Findings<'a>) {
        if let Some(text) = node.words() {
            return self.in_inner_text(text, origin.cut, origin, found);
        }
        let Some(contents) = envelope::open(&node, self.schema) else {
            if self.section.is_none() {
                self.in_json(node, origin, found);
            }
            return;
        };
        found.unwrapped = true;
        for content in contents {
            self.in_inner_text(&content.text, content.cut, origin, found);
        }
    }

    fn in_visible_text<'a>(&self, mut text: &'a str, mut origin: Origin, found: &mut Findings<'a>) {
        if let Some(heading) = self.section {
            let Some(span) = preface::section(text, heading) else { return };
            origin.cut &= span.end == text.len();
            text = &text[span];
            found.has_section = true;
        }
        let before = found.statements.len();
        let segments = self.take_json(text, origin, found);
        let from_json = found.statements.len() > before;
        let mut only_statements = segments.len() == 1;
        for segment in &segments {
            found.unwrapped |= from_json
                && !segment
                    .text
                    .trim_matches(|c: char| c.is_whitespace() || "{}[],".contains(c))
                    .is_empty();
            for part in marks::take_tags(segment, self.schema, &mut found.statements) {
                only_statements &= part.text.len() == segment.text.len();
                only_statements &= lines::collect(&part, self.schema, &mut found.statements);
                marks::collect(part.text, self.schema, &mut found.statements);
            }
        }
        if let Some(main) = self.schema.main_property() {
            prose::collect(&segments, self.schema, main, &mut found.statements);
        }
        found.unwrapped |= !from_json && !only_statements && found.statements.len() > before;
    }

    /// Collects the statements of all JSON in the text, and returns what is left of the text.
    fn take_json<'a>(
        &self,
        text: &'a str,
        origin: Origin,
        found: &mut Findings<'a>,
    ) -> Vec<Segment<'a>> {
        let (mut segments, mut start, mut at) = (Vec::new(), 0, 0);
        while let Some(span) = self.next_json(text, at) {
            let read = json::read(&text[span.start..], self.schema);
            at = span.end.max(span.start + read.length);
            let (before, is_cut) = (found.statements.len(), read.node.is_cut());
            let spare = (!self.has_key(&read.node)).then(|| read.node.clone());
            // Braces in prose, which go on to the end for want of a closing one.
            if spare.is_some()
                && is_cut
                && !text[span.end..].trim_start().starts_with(['"', '\'', '“', '{', '\\'])
            {
                break;
            }
            self.in_json(read.node, origin, found);
            let answers = found.statements.len() > before;
            found.mended |= answers && read.mended;
            found.cut |= is_cut;
            segments.push(Segment {
                text: &text[start..span.start],
                then: spare.filter(|_| !answers),
                cut: false,
            });
            start = at;
        }
        segments.push(Segment { text: &text[start..], then: None, cut: origin.cut });
        segments
    }

    /// The first character of the next JSON from `from` on.
    fn next_json(&self, text: &str, from: usize) -> Option<Range<usize>> {
        let bytes = text.as_bytes();
        // 0xef starts the full-width brace.
        let may_open = |byte: u8| (byte == b'{') | (byte == b'[') | (byte == b'"') | (byte == 0xef);
        // Anywhere else, `[1` would be a footnote.
        let is_the_list = |at: usize| {
            self.schema.is_one_list()
                && bytes[at] == b'['
                && at <= 8
                && text[..at].trim().trim_start_matches("```").trim_start_matches("json").is_empty()
        };
        find_place(&bytes[from..], may_open, |offset| {
            let start = from + offset;
            let end = text.len() - text[start..].strip_prefix(['{', '[', '"', '｛'])?.len();
            let opens = is_the_list(start) && !text[end..].contains(']')
                || json::opens_json(&text[start..], self.schema);
            opens.then_some(start..end)
        })
    }

    fn has_key(&self, node: &Node<'_>) -> bool {
        matches!(node, Node::Object { members, .. } if members.iter().any(|(key, _)| self.schema.root().keys.find(key).is_some()))
    }

    /// Whether a member with a key of the schema only wraps the answer: `"decision": {"verdict": …}`.
    fn wraps(&self, property: usize, value: &Node<'_>) -> bool {
        matches!(self.schema.form_of(property), Form::Label(_) | Form::Number(_))
            && self.has_key(value)
    }

    fn in_json<'a>(&self, node: Node<'a>, origin: Origin, found: &mut Findings<'a>) {
        match node {
            Node::List { ref items, .. }
                if self.schema.is_one_list() && !items.iter().any(|item| self.has_key(item)) =>
            {
                found.unwrapped = true;
                found.statements.push(Statement::new(
                    KeyMatch { property: 0, is_final: false },
                    node,
                    Setting::Keyed,
                ));
            }
            node => self.in_tree(node, origin, found),
        }
    }

    /// Takes the outermost objects that have a key of the schema.
    fn in_tree<'a>(&self, node: Node<'a>, origin: Origin, found: &mut Findings<'a>) {
        let has_key = self.has_key(&node);
        found.unwrapped |= !has_key;
        match node {
            Node::Object { members, .. } if has_key => {
                for (key, value) in members {
                    let Some(named) = self.schema.root().keys.find(&key) else { continue };
                    if self.wraps(named.property, &value) {
                        found.unwrapped = true;
                        self.in_tree(value, origin, found);
                    } else {
                        let alias = (self.schema.root().properties[named.property].name != key)
                            .then(|| key.into());
                        found.statements.push(Statement {
                            alias,
                            ..Statement::new(named, value, Setting::Keyed)
                        });
                    }
                }
            }
            Node::Object { members, cut } => {
                for (key, value) in members {
                    let is_wrapper = WORDS.wrappers.contains(&fold_key(&key));
                    match &value {
                        Node::Text(text) if is_wrapper && !cut => {
                            self.in_inner_text(text, false, origin, found)
                        }
                        // What was cut off may have held the outer answer, which would have won.
                        _ if cut && !is_wrapper => {}
                        Node::List { .. } if is_wrapper => self.in_json(value, origin, found),
                        _ => self.in_tree(value, origin, found),
                    }
                }
            }
            Node::List { items, cut } if !cut || items.len() == 1 => {
                items.into_iter().for_each(|item| self.in_tree(item, origin, found))
            }
            Node::Text(text) if text.trim_start().starts_with('{') => {
                self.in_inner_text(&text, false, origin, found)
            }
            _ => {}
        }
    }
}
