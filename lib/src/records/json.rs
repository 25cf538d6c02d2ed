//! JSON values as spans of text that is already known to be valid.

use std::{borrow::Cow, ops::Range};

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use jiter::{Jiter, JiterResult, NumberFloat};
use serde::Serialize;

use crate::text::number::{self, Ambiguous, DecimalMark};

/// One valid JSON value, exactly as it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Json<'a>(pub &'a str);

/// The type of a JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    Text,
    List,
    Object,
}

/// Where an object's key, with its quotes, and its value stand.
#[derive(Clone, Debug)]
pub struct Member {
    pub key: Range<usize>,
    pub value: Range<usize>,
}

impl Member {
    /// The key and value in the text that the member was found in.
    pub fn of<'a>(&self, text: &'a str) -> (Cow<'a, str>, Json<'a>) {
        (Json(&text[self.key.clone()]).text().unwrap_or_default(), Json(&text[self.value.clone()]))
    }
}

impl<'a> Json<'a> {
    pub const NULL: Json<'static> = Json("null");

    pub fn kind(self) -> Kind {
        match self.0.as_bytes().first() {
            Some(b'"') => Kind::Text,
            Some(b'{') => Kind::Object,
            Some(b'[') => Kind::List,
            Some(b't' | b'f') => Kind::Bool,
            Some(b'n') | None => Kind::Null,
            Some(_) => Kind::Number,
        }
    }

    pub fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    /// A string's contents. Half a surrogate pair reads as U+FFFD.
    pub fn text(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if !has_backslash(inner.as_bytes()) {
            return Some(Cow::Borrowed(inner));
        }
        pull(self.0, |bytes| Jiter::new(bytes).next_str().map(String::from)).ok().map(Cow::Owned)
    }

    /// A number, if a double can hold it.
    pub fn number(self) -> Option<f64> {
        let NumberFloat(value) = NumberFloat::from_bytes(self.0.as_bytes(), false).ok()?;
        value.is_finite().then_some(value)
    }

    /// A number, also one written as text such as `"1,234.5"`.
    pub fn spelled_number(self, mark: Option<DecimalMark>) -> Result<Option<f64>, Ambiguous> {
        self.text().map_or_else(|| Ok(self.number()), |text| number::read(&text, mark))
    }

    /// The text by which keys and labels compare. `None` for null.
    ///
    /// A whole number is the same key with or without `.0`, which data frames add to a column
    /// that has gaps.
    pub fn key(self) -> Option<Cow<'a, str>> {
        match self.kind() {
            Kind::Null => None,
            Kind::Number if let Some(whole) = self.0.trim_end_matches('0').strip_suffix('.') => {
                Some(whole.into())
            }
            _ => Some(self.shown()),
        }
    }

    /// A list's items; nothing for any other value.
    pub fn items(self) -> Vec<Json<'a>> {
        let split = |bytes: &[u8]| {
            let (mut parser, mut items) = (Jiter::new(bytes), Vec::new());
            let mut next = parser.next_array()?;
            while let Some(peek) = next {
                let start = parser.current_index();
                parser.known_skip(peek)?;
                items.push(Json(&self.0[start..parser.current_index()]));
                next = parser.array_step()?;
            }
            Ok(items)
        };
        pull(self.0, split).unwrap_or_default()
    }

    /// An object's members, repeated keys included; nothing for any other value.
    pub fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Json<'a>)> {
        self.member_spans().into_iter().map(move |member| member.of(self.0))
    }

    pub(super) fn member_spans(self) -> Vec<Member> {
        let mut members = Vec::with_capacity(16);
        if pull(self.0, |bytes| split_object(&mut Jiter::new(bytes), bytes, 0, &mut members))
            .is_err()
        {
            members.clear();
        }
        members
    }

    /// The value under a key. Of repeated keys the last counts.
    pub fn get(self, wanted: &str) -> Option<Json<'a>> {
        self.members().filter(|(key, _)| key == wanted).last().map(|(_, value)| value)
    }

    /// The value as a table shows it: text without its quotes, and nothing for null.
    pub fn shown(self) -> Cow<'a, str> {
        match self.kind() {
            Kind::Null => "".into(),
            Kind::Text => self.text().unwrap_or_default(),
            Kind::Bool | Kind::Number => self.0.into(),
            Kind::List | Kind::Object => self.compact().into(),
        }
    }

    /// Whether all text in the value is ASCII, also once its escapes are read.
    pub fn is_ascii(self) -> bool {
        let bytes = self.0.as_bytes();
        let mut escapes =
            memchr::memchr_iter(b'\\', bytes).filter_map(|at| bytes[at..].strip_prefix(b"\\u"));
        bytes.is_ascii() && escapes.all(|digits| matches!(digits, [b'0', b'0', ..=b'7', ..]))
    }

    /// The value without the white space between its tokens.
    pub fn compact(self) -> String {
        let (mut quoted, mut escaped) = (false, false);
        let mut compact = self.0.to_owned();
        compact.retain(|c| {
            quoted ^= c == '"' && !escaped;
            escaped = c == '\\' && !escaped;
            quoted || !c.is_ascii_whitespace()
        });
        compact
    }
}

fn has_backslash(bytes: &[u8]) -> bool {
    // Most keys and labels are too short to repay the set-up of a vector search.
    if bytes.len() < 16 { bytes.contains(&b'\\') } else { memchr::memchr(b'\\', bytes).is_some() }
}

/// Replaces `members` with those of the object that the parser is at. It began at `offset` in `whole`.
pub(super) fn split_object(
    parser: &mut Jiter<'_>,
    whole: &[u8],
    offset: usize,
    members: &mut Vec<Member>,
) -> JiterResult<()> {
    let key_span = |key: &[u8]| {
        let start = key.as_ptr().addr() - whole.as_ptr().addr();
        start - 1..start + key.len() + 1
    };
    members.clear();
    let mut next = parser.next_object_bytes()?.map(key_span);
    while let Some(key) = next {
        let peek = parser.peek()?;
        let start = offset + parser.current_index();
        parser.known_skip(peek)?;
        members.push(Member { key, value: start..offset + parser.current_index() });
        next = parser.next_key_bytes()?.map(key_span);
    }
    Ok(())
}

/// Runs the pull parser, which refuses half a surrogate pair. Cut-off answers hold such halves,
/// so a failed run is repeated on a copy of equal length in which they are masked.
pub fn pull<T>(json: &str, mut read: impl FnMut(&[u8]) -> JiterResult<T>) -> JiterResult<T> {
    read(json.as_bytes())
        .or_else(|error| mask_half_pairs(json).map_or(Err(error), |copy| read(&copy)))
}

/// A copy with `\ufffd` for each half of a surrogate pair, if there is one.
pub fn mask_half_pairs(json: &str) -> Option<Vec<u8>> {
    let unit_at =
        |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut copy, mut at) = (None, 0);
    while let Some(offset) = memchr::memchr(b'\\', json.as_bytes().get(at..).unwrap_or_default()) {
        at += offset;
        match unit_at(at) {
            Some(0xd800..0xdc00) if matches!(unit_at(at + 6), Some(0xdc00..0xe000)) => at += 6,
            Some(0xd800..0xe000) => {
                let copy = copy.get_or_insert_with(|| json.as_bytes().to_vec());
                copy[at..at + 6].copy_from_slice(b"\\ufffd");
            }
            _ => {}
        }
        at += 2;
    }
    copy
}

/// A key's index among the fields. Records mostly repeat the order, which spares the hashing.
pub fn index_of<T>(
    fields: &IndexMap<String, T, RandomState>,
    position: usize,
    key: &str,
) -> Option<usize> {
    let in_order = fields.get_index(position).is_some_and(|(name, _)| name == key);
    if in_order { Some(position) } else { fields.get_index_of(key) }
}

/// Appends a value as compact JSON.
pub fn write(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    serde_json::to_writer(out, value).expect("a vector takes any write, and all keys are text");
}

/// A value as compact JSON.
pub fn to_string(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("all keys are text")
}

/// `"name":`, ready to be followed by a value.
pub fn member_prefix(name: &str) -> Vec<u8> {
    let mut prefix = Vec::new();
    write(&mut prefix, name);
    prefix.push(b':');
    prefix
}

/// Closes an object or list whose every member was followed by a comma.
pub fn close(out: &mut Vec<u8>, closer: u8) {
    out.pop_if(|last| *last == b',');
    out.push(closer);
}

/// The name that a status or reason has in JSON.
pub fn name_of(variant: &impl Serialize) -> String {
    to_string(variant).trim_matches('"').to_owned()
}

/// An object of these names, and of values that are JSON already.
pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let members: Vec<_> =
        members.into_iter().map(|(name, value)| format!("{}:{value}", to_string(name))).collect();
    format!("{{{}}}", members.join(","))
}
