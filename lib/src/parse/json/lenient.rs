//! A reader of broken JSON: comments, Python literals, bare words, and stray, missing or
//! full-width punctuation. It descends once, with a depth limit.

use super::{
    DEEPEST, Found, Node, is_number,
    strings::{Strings, unescaped},
    syntax::{Within, ends_value, is_cut_key, key, near, next, open_quote, skip_blank},
};
use crate::{parse::schema::Schema, text::number::is_currency};

/// Whether JSON worth reading starts here: an object with a key, a list of objects or of the
/// answer's items, or a member of the schema that has lost its brace.
pub fn opens_json(text: &str, schema: &Schema) -> bool {
    let Some((first, rest)) = next(text) else { return false };
    let ahead = near(rest).0;
    let inside = &rest[ahead.len() - skip_blank(ahead).len()..];
    match first {
        '{' => {
            let inside = inside.strip_prefix('{').map_or(inside, str::trim_start);
            key(inside, schema).is_some() || open_quote(inside).is_some() && is_cut_key(inside)
        }
        '[' if inside.starts_with(['{', '｛']) => opens_json(inside, schema),
        '[' => {
            schema.is_one_list()
                && (open_quote(inside).is_some()
                    || inside.starts_with(']') && ahead.starts_with(']'))
        }
        _ => key(text, schema)
            .is_some_and(|key| key.quoted && schema.root().keys.find(key.name).is_some()),
    }
}

/// Reads the list, object or run of members that opens the text.
pub fn read_lenient<'a>(text: &'a str, schema: &Schema) -> Found<'a> {
    let mut reader = Reader { rest: text, schema, open: Vec::new(), bare_keys: false, cut: false };
    let node = match next(text) {
        Some(('{' | '[' | '(', _)) => reader.value(Within::List),
        _ => reader.nested(Within::Object, text),
    };
    Found { node, length: text.len() - reader.rest.len(), mended: true }
}

struct Reader<'a, 's> {
    rest: &'a str,
    schema: &'s Schema,
    /// The lists and objects around the place being read.
    open: Vec<Within>,
    bare_keys: bool,
    /// Whether the text ended inside a value.
    cut: bool,
}

impl<'a> Reader<'a, '_> {
    fn value(&mut self, within: Within) -> Node<'a> {
        self.rest = skip_blank(self.rest);
        match next(self.rest) {
            None => self.give_up(),
            Some(('{', rest)) => self.nested(Within::Object, rest),
            Some(('[', rest)) => self.nested(Within::List, rest),
            Some(('(', rest)) if open_quote(rest.trim_start()).is_some() => {
                self.nested(Within::Tuple, rest)
            }
            Some(_) if open_quote(self.rest).is_some() => {
                match (Strings { schema: self.schema, within, bare_keys: self.bare_keys })
                    .read(self.rest)
                {
                    (text, Some(rest)) => {
                        self.rest = rest;
                        Node::Text(text)
                    }
                    (_, None) => self.give_up(),
                }
            }
            Some(_) => self.bare(within),
        }
    }

    /// Takes the rest of the text as a value that never ends.
    fn give_up(&mut self) -> Node<'a> {
        self.cut = true;
        Node::Cut(std::mem::take(&mut self.rest).trim_start_matches('"').into())
    }

    fn nested(&mut self, kind: Within, inside: &'a str) -> Node<'a> {
        if self.open.len() >= DEEPEST {
            return self.give_up();
        }
        self.rest = inside;
        self.open.push(kind);
        let node = if kind == Within::Object { self.object() } else { self.list(kind) };
        self.open.pop();
        node
    }

    /// Passes separators, and says whether the innermost list or object goes on.
    fn goes_on(&mut self) -> bool {
        loop {
            self.rest = skip_blank(self.rest);
            let Some((c, rest)) = next(self.rest) else {
                self.cut = true;
                return false;
            };
            let closes = match c {
                ',' | ';' | '、' => {
                    self.rest = rest;
                    continue;
                }
                '}' => Within::Object,
                ']' => Within::List,
                ')' if self.open.last() == Some(&Within::Tuple) => Within::Tuple,
                _ => return !self.rest.starts_with("```"),
            };
            // The closer of something further out is left for it; any other is taken as this one's.
            if self.open.last() == Some(&closes) || !self.open.contains(&closes) {
                self.rest = rest;
            }
            return false;
        }
    }

    fn object(&mut self) -> Node<'a> {
        // A template's doubled braces.
        self.rest = self.rest.strip_prefix('{').unwrap_or(self.rest);
        let mut members = Vec::new();
        while self.goes_on() {
            if let Some(key) = key(self.rest, self.schema) {
                self.bare_keys |= !key.quoted;
                self.rest = key.rest;
                let left_out = self.key_is_next()
                    && self.rest.trim_start_matches([' ', '\r']).starts_with('\n');
                members.push((
                    unescaped(key.name),
                    if left_out { Node::Null } else { self.value(Within::Object) },
                ));
            } else if is_cut_key(self.rest) {
                self.give_up();
            } else if open_quote(self.rest).is_some() && !members.is_empty() {
                // A string with no key, such as a further paragraph of the last value.
                self.value(Within::Object);
            } else if let Some(rest) = self.rest.strip_prefix("...").or(self.rest.strip_prefix('…'))
            {
                self.rest = rest;
            } else {
                break;
            }
        }
        Node::Object { members, cut: self.cut }
    }

    /// Whether a key comes next that cannot be the start of a value.
    fn key_is_next(&self) -> bool {
        let ahead = near(self.rest).0;
        key(&self.rest[ahead.len() - skip_blank(ahead).len()..], self.schema)
            .is_some_and(|key| key.quoted || self.schema.knows(key.name) && self.bare_keys)
    }

    fn list(&mut self, kind: Within) -> Node<'a> {
        let mut items = Vec::new();
        // A key of the schema shows that the list's closer was left out.
        while self.goes_on()
            && !key(self.rest, self.schema)
                .is_some_and(|key| key.quoted && self.schema.knows(key.name))
        {
            let before = self.rest.len();
            items.push(self.value(kind));
            if self.rest.len() == before {
                items.pop();
                break;
            }
        }
        Node::List { items, cut: self.cut }
    }

    fn bare(&mut self, within: Within) -> Node<'a> {
        let text = self.rest;
        let ends_at = |&(at, c): &(usize, char)| match crate::text::fold::narrow(c) {
            '\n' | '}' | ']' => true,
            ')' => within == Within::Tuple,
            ',' if c == ','
                && text.starts_with(is_currency)
                && text[at + 1..].bytes().take(4).take_while(u8::is_ascii_digit).count() == 3 =>
            {
                false
            }
            ',' | ';' | '、' => at == 0 || ends_value(&text[at..], within, true, self.schema),
            '"' => key(&text[at..], self.schema).is_some_and(|key| key.quoted),
            '`' => text[at..].starts_with("```"),
            ' ' | '\t' => ["//", "/*", "#"]
                .iter()
                .any(|comment| text[at + c.len_utf8()..].starts_with(comment)),
            _ => false,
        };
        let end = text.char_indices().find(ends_at).map(|(at, _)| at);
        let words = text[..end.unwrap_or(text.len())].trim_end().trim_end_matches('"');
        let node = match words {
            "" => Node::Null,
            _ if words.eq_ignore_ascii_case("true") || words.eq_ignore_ascii_case("false") => {
                Node::Bool(words.len() == 4)
            }
            _ if end.is_none() && words != "null" => return self.give_up(),
            _ if is_number(words) => Node::Number(words.into()),
            _ => Node::bare(words.into()),
        };
        self.rest = &text[end.unwrap_or(text.len())..];
        node
    }
}
