//! Looking ahead in broken JSON: what comes next decides where a value ends.
//!
//! Every look is bounded, which keeps reading linear.

use crate::{
    parse::schema::Schema,
    text::fold::{is_invisible, narrow},
};

/// How far a look ahead goes.
const REACH: usize = 512;
const LONGEST_BARE_KEY: usize = 60;

/// What a value stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Within {
    Object,
    List,
    Tuple,
}

/// The ways in which a string is opened, each with those that close it.
pub const QUOTES: [(&str, &[&str]); 7] = [
    ("\"\"\"", &["\"\"\""]),
    ("\"", &["\""]),
    ("\\\"", &["\\\""]),
    ("'", &["'"]),
    ("“", &["”", "\"", "“"]),
    ("”", &["”"]),
    ("‘", &["’"]),
];

/// The quotes that may close the string that opens the text, and the text after its opening one.
pub fn open_quote(text: &str) -> Option<(&'static [&'static str], &str)> {
    QUOTES.iter().find_map(|(opener, closers)| Some((*closers, text.strip_prefix(opener)?)))
}

/// The first character, narrowed, and the text after it.
pub fn next(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    Some((narrow(chars.next()?), chars.as_str()))
}

pub fn skip_space(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

/// The text after white space and comments.
pub fn skip_blank(mut text: &str) -> &str {
    loop {
        text = skip_space(text);
        // Double encoding leaves its line breaks as `\n`.
        text = match text.as_bytes() {
            [b'\\', b'n' | b't' | b'r', ..] => &text[2..],
            [b'/', b'*', ..] => text[2..].split_once("*/").map_or("", |(_, rest)| rest),
            [b'/', b'/', ..] | [b'#', ..] => text.split_once('\n').map_or("", |(_, rest)| rest),
            _ => return text,
        };
    }
}

/// The start of the text, and whether that is all of it.
pub fn near(text: &str) -> (&str, bool) {
    (&text[..text.floor_char_boundary(REACH)], text.len() <= REACH)
}

/// A key with its colon.
pub struct Key<'a> {
    pub name: &'a str,
    pub quoted: bool,
    /// The text after the colon.
    pub rest: &'a str,
}

fn after_colon(text: &str) -> Option<&str> {
    let (c, rest) =
        next(&text[text.len().min(near(text).0.len() - skip_space(near(text).0).len())..])?;
    matches!(c, ':' | '=')
        .then(|| if c == '=' { rest.strip_prefix('>').unwrap_or(rest) } else { rest })
}

/// The name in the quotes that open the text, and the text after them. A name has no line break.
fn quoted_name(text: &str) -> Option<(&str, &str)> {
    let (closers, inside) = open_quote(text)?;
    let near = near(inside).0.as_bytes();
    let line = &near[..memchr::memchr(b'\n', near).unwrap_or(near.len())];
    let mut escaped = None;
    // Every closer starts as the first one does, or with a straight quote.
    for at in memchr::memchr3_iter(closers[0].as_bytes()[0], b'"', b'\\', line) {
        if escaped == Some(at) {
            continue;
        }
        if let Some(closer) = closers.iter().find(|closer| inside[at..].starts_with(**closer)) {
            return Some((&inside[..at], &inside[at + closer.len()..]));
        }
        escaped = (line[at] == b'\\').then_some(at + 1);
    }
    None
}

/// The key that opens the text.
pub fn key<'a>(text: &'a str, schema: &Schema) -> Option<Key<'a>> {
    if let Some((name, rest)) = quoted_name(text) {
        let lacks_colon = || {
            rest.starts_with(' ')
                && near(rest).0.trim_start().starts_with(|c: char| c == '"' || c.is_ascii_digit())
        };
        if let Some(rest) =
            after_colon(rest).or_else(|| (lacks_colon() && schema.knows(name)).then_some(rest))
        {
            return Some(Key { name, quoted: true, rest });
        }
    }
    // A bare key, or one that has lost a quote.
    let start = text.strip_prefix(['"', '\'']).unwrap_or(text);
    let in_name = |&(at, c): &(usize, char)| {
        c.is_alphabetic() || c == '_' || at > 0 && (c.is_numeric() || c == '-' || c == ' ')
    };
    let (at, last) = start.char_indices().take(LONGEST_BARE_KEY).take_while(in_name).last()?;
    let (name, rest) = start.split_at(at + last.len_utf8());
    Some(Key {
        name: name.trim_end(),
        quoted: false,
        rest: after_colon(rest.strip_prefix(['"', '\'']).unwrap_or(rest))?,
    })
}

/// Whether the text ends before the key that it starts has its colon.
pub fn is_cut_key(text: &str) -> bool {
    match quoted_name(text) {
        _ if !near(text).1 => false,
        Some((_, rest)) => rest.trim().is_empty(),
        None if open_quote(text).is_some() => !text.contains('\n'),
        None => text.chars().all(|c| c.is_alphabetic() || c == '_' || c == '\\'),
    }
}

/// Whether a value may end just before this text: a key, a closer or a next item follows.
///
/// An unquoted key counts if the schema has it, or if `bare_keys` says that such are in use.
pub fn ends_value(text: &str, within: Within, bare_keys: bool, schema: &Schema) -> bool {
    let (ahead, is_all) = near(text);
    let mut rest = skip_space(ahead);
    let separated = next(rest)
        .filter(|(c, _)| matches!(c, ',' | ';' | '、'))
        .map(|(_, after)| rest = after)
        .is_some();
    if separated || rest.len() < ahead.len() {
        rest = skip_blank(rest).trim_start_matches([',', ' ']);
    }
    let on_a_new_line = ahead[..ahead.len() - rest.len()].contains('\n');
    let rest = &text[ahead.len() - rest.len()..];
    match next(rest) {
        None => is_all,
        Some(('}' | ']', _)) => true,
        Some((')', _)) => within == Within::Tuple,
        Some(('`', _)) => rest.starts_with("```"),
        Some(_) if within != Within::Object => {
            separated || (on_a_new_line || text.starts_with(" \"")) && open_quote(rest).is_some()
        }
        // The next item of a list, where this one has lost its brace.
        Some(('{', inside)) => {
            separated
                && key(skip_space(near(inside).0), schema)
                    .is_some_and(|key| key.quoted && schema.knows(key.name))
        }
        Some(_) => match key(rest, schema) {
            Some(key) if key.quoted && (separated || on_a_new_line) => true,
            Some(key) if key.quoted => schema.knows(key.name),
            Some(key) => (separated || on_a_new_line) && (bare_keys || schema.knows(key.name)),
            None => separated && open_quote(rest).is_some() && is_cut_key(rest),
        },
    }
}
