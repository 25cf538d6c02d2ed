//! Strings in broken JSON, whose own quotes and line breaks are not escaped.
//!
//! A quote closes a string only if a key, a closer or a next item follows. Contents are never
//! normalised, and an unknown escape keeps its backslash.

use std::borrow::Cow;

use super::syntax::{Within, ends_value, key, near, next, open_quote, skip_space};
use crate::parse::schema::Schema;

/// How far past a possible end a better one is sought, when the string seems to quote a dict.
const PATIENCE: usize = 2048;

pub struct Strings<'s> {
    pub schema: &'s Schema,
    pub within: Within,
    pub bare_keys: bool,
}

impl Strings<'_> {
    /// The string that opens the text, with those that `+` joins to it, and the text after it.
    /// That is `None` when the string never closes.
    pub fn read<'a>(&self, mut text: &'a str) -> (Cow<'a, str>, Option<&'a str>) {
        let mut whole = Cow::Borrowed("");
        while let Some((closers, inside)) = open_quote(text) {
            let end = self.end(inside, closers);
            let mut piece = unescaped(&inside[..end.map_or(inside.len(), |(length, _)| length)]);
            if closers == ["\\\""] {
                piece = unescaped(&piece).into_owned().into();
            }
            whole += piece;
            let Some((_, rest)) = end else { break };
            match joined(rest) {
                Some(more) => text = more,
                None => return (whole, Some(rest)),
            }
        }
        (whole, None)
    }

    /// The length of the contents, and the text after the string.
    fn end<'a>(&self, inside: &'a str, closers: &[&str]) -> Option<(usize, &'a str)> {
        let bytes = inside.as_bytes();
        let lead = closers[0].as_bytes()[0];
        // Dicts and lists that the string quotes, and the first possible end inside one.
        let (mut open, mut fallback): (usize, Option<(usize, &str)>) = (0, None);
        let mut at = 0;
        loop {
            let found = if open > 0 {
                bytes[at..].iter().position(|&byte| byte == lead || b"\"\\}]".contains(&byte))
            } else {
                memchr::memchr3(lead, b'"', b'\\', &bytes[at..])
            };
            let Some(offset) =
                found.filter(|offset| fallback.is_none_or(|(end, _)| at + offset < end + PATIENCE))
            else {
                return fallback;
            };
            at += offset;
            let Some(closer) = closers.iter().find(|closer| inside[at..].starts_with(**closer))
            else {
                open -= usize::from(open > 0 && matches!(bytes[at], b'}' | b']'));
                at = bytes.len().min(at + if bytes[at] == b'\\' { 2 } else { 1 });
                continue;
            };
            let (before, rest) = (&inside[..at], &inside[at + closer.len()..]);
            let lead_up = &before[before.ceil_char_boundary(at.saturating_sub(64))..];
            let ends = joined(rest).is_some()
                || ends_value(rest, self.within, self.bare_keys, self.schema);
            match () {
                () if ends && open == 0 => return Some((at, rest)),
                () if ends => fallback = fallback.or(Some((at, rest))),
                () if lead_up.trim_end().ends_with(['{', '[']) => open += 1,
                () if open == 0 && self.starts_next_member(lead_up, &inside[at..]) => {
                    return Some((
                        before.trim_end().trim_end_matches([',', '”']).len(),
                        &inside[at..],
                    ));
                }
                () => {}
            }
            at += closer.len();
        }
    }

    /// Whether a quote opens the next key of the schema, so that the closing one was left out.
    fn starts_next_member(&self, before: &str, from_quote: &str) -> bool {
        let set_apart = before.trim_end_matches([' ', '\t']).ends_with(['\n', ',']);
        set_apart
            && self.within == Within::Object
            && key(from_quote, self.schema)
                .is_some_and(|key| key.quoted && self.schema.knows(key.name))
    }
}

/// The text from the next string's quote on, where `+` joins that to this one.
fn joined(rest: &str) -> Option<&str> {
    let ahead = near(rest).0;
    let after =
        next(skip_space(ahead)).filter(|&(c, _)| c == '+').map(|(_, after)| skip_space(after))?;
    // In `signs "+" and "-"`, the plus is only quoted.
    let quoted_sign = rest.starts_with("+\"") && !rest[2..].starts_with(char::is_alphanumeric);
    open_quote(after).filter(|_| !quoted_sign).map(|_| &rest[ahead.len() - after.len()..])
}

pub fn unescaped(raw: &str) -> Cow<'_, str> {
    let Some(first) = memchr::memchr(b'\\', raw.as_bytes()) else { return raw.into() };
    let mut text = String::with_capacity(raw.len());
    let (mut rest, mut backslash) = (raw, Some(first));
    while let Some(at) = backslash {
        text += &rest[..at];
        let (c, length) = escape(&rest[at..]);
        text.push(c);
        rest = &rest[at + length..];
        backslash = memchr::memchr(b'\\', rest.as_bytes());
    }
    (text + rest).into()
}

/// The character that the escape at the start of the text stands for, and its length.
fn escape(text: &str) -> (char, usize) {
    let unit = |at: usize| {
        let digits =
            text.get(at..at + 6)?.strip_prefix("\\u").filter(|digits| !digits.starts_with('+'))?;
        u16::from_str_radix(digits, 16).ok()
    };
    match text.as_bytes().get(1) {
        Some(b'n') => ('\n', 2),
        Some(b't') => ('\t', 2),
        Some(b'r') => ('\r', 2),
        Some(b'b') => ('\u{8}', 2),
        Some(b'f') => ('\u{c}', 2),
        Some(&byte @ (b'"' | b'\'' | b'\\' | b'/')) => (byte.into(), 2),
        _ => match char::decode_utf16([0, 6].into_iter().map_while(unit)).next() {
            Some(Ok(c)) => (c, 6 * c.len_utf16()),
            Some(Err(_)) => (char::REPLACEMENT_CHARACTER, 6),
            None => ('\\', 1),
        },
    }
}
