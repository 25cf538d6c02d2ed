//! JSON values as spans of text that is already known to be valid.

use std::{borrow::Cow, ops::Range};

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use jiter::{Jiter, JiterResult, NumberFloat};
use serde::Serialize;
use smallvec::SmallVec;

use super::literal::{has_any, same};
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
    /// Whether the key has no escape.
    pub is_plain: bool,
}

impl Member {
    /// The key and value in the text that the member was found in.
    #[inline(always)]
    pub fn of<'a>(&self, text: &'a str) -> Entry<'a> {
        let quoted = &text[self.key.clone()];
        let key = if self.is_plain {
            Key::Plain(&quoted[1..quoted.len() - 1])
        } else {
            Key::Escaped(Json(quoted))
        };
        (key, Json(&text[self.value.clone()]))
    }
}

/// An object's key. A `Cow` in its place would pass through memory, and stall the hot loops.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    Plain(&'a str),
    Escaped(Json<'a>),
}

impl<'a> Key<'a> {
    #[inline]
    pub fn name(self) -> Cow<'a, str> {
        match self {
            Self::Plain(name) => name.into(),
            Self::Escaped(quoted) => quoted.text().unwrap_or_default(),
        }
    }

    /// Its index among the fields. Records mostly repeat the order, which spares the hashing.
    #[inline(always)]
    pub fn index_in<T>(
        self,
        fields: &IndexMap<String, T, RandomState>,
        position: usize,
    ) -> Option<usize> {
        match (self, fields.get_index(position)) {
            (Self::Plain(own), Some((name, _))) if same(name, own) => Some(position),
            _ => fields.get_index_of(&*self.name()),
        }
    }
}

/// A member of an object.
pub type Entry<'a> = (Key<'a>, Json<'a>);

/// Room for most nested objects and lists, without the heap.
type Few<T> = SmallVec<[T; 8]>;

impl<'a> Json<'a> {
    pub const NULL: Json<'static> = Json("null");

    #[inline]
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
    #[inline(always)]
    pub fn text(self) -> Option<Cow<'a, str>> {
        match self.plain_text() {
            Some(text) => Some(text.into()),
            None if self.kind() == Kind::Text => self.unescaped().map(Cow::Owned),
            None => None,
        }
    }

    /// A string's contents, if it has no escape.
    #[inline(always)]
    pub fn plain_text(self) -> Option<&'a str> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        (!has_any(inner.as_bytes(), *b"\\")).then_some(inner)
    }

    /// serde_json reads `\u` escapes twice as fast as jiter, which is faster between escapes.
    #[inline(never)]
    fn unescaped(self) -> Option<String> {
        if !is_in_escapes(self.0.as_bytes())
            && let Ok(text) = Jiter::new(self.0.as_bytes()).next_str()
        {
            return Some(text.into());
        }
        let masked = || serde_json::from_slice(&mask_half_pairs(self.0)?).ok();
        serde_json::from_str(self.0).ok().or_else(masked)
    }

    /// The value at a path of keys and list indexes.
    pub fn at(self, steps: &[impl AsRef<str>]) -> Option<Self> {
        steps.iter().try_fold(self, |value, step| match value.kind() {
            Kind::List => value.items().get(step.as_ref().parse::<usize>().ok()?).copied(),
            _ => value.get(step.as_ref()),
        })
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
    pub fn items(self) -> Few<Json<'a>> {
        let split = |bytes: &[u8]| {
            let (mut parser, mut items) = (Jiter::new(bytes), Few::new());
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
        self.entries().map(|(key, value)| (key.name(), value))
    }

    /// The same, with keys that are not decoded yet.
    #[inline]
    pub fn entries(self) -> impl Iterator<Item = Entry<'a>> {
        self.member_spans().into_iter().map(move |member| member.of(self.0))
    }

    pub(super) fn member_spans(self) -> Few<Member> {
        let mut members = Few::new();
        if pull(self.0, |bytes| split_object(bytes, &mut members)).is_err() {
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

/// Where a key that the parser found stands in `whole`, with its quotes.
pub(super) fn key_span(key: &[u8], whole: &[u8]) -> Range<usize> {
    let start = key.as_ptr().addr() - whole.as_ptr().addr();
    start - 1..start + key.len() + 1
}

/// Replaces `members` with those of an object.
fn split_object(bytes: &[u8], members: &mut Few<Member>) -> JiterResult<()> {
    let (mut parser, key_span) = (Jiter::new(bytes), |key: &[u8]| key_span(key, bytes));
    members.clear();
    let mut next = parser.next_object_bytes()?.map(key_span);
    while let Some(key) = next {
        let peek = parser.peek()?;
        let start = parser.current_index();
        parser.known_skip(peek)?;
        let is_plain = !has_any(&bytes[key.clone()], *b"\\");
        members.push(Member { key, value: start..parser.current_index(), is_plain });
        next = parser.next_key_bytes()?.map(key_span);
    }
    Ok(())
}

/// Runs the pull parser, which refuses half a surrogate pair. Cut-off answers hold such halves,
/// so a failed run is repeated on a copy of equal length in which they are masked.
#[inline]
pub fn pull<T>(json: &str, mut read: impl FnMut(&[u8]) -> JiterResult<T>) -> JiterResult<T> {
    read(json.as_bytes()).or_else(|error| {
        // Looking no further than the error keeps many failed runs over one text linear.
        let near = &json.as_bytes()[error.index.saturating_sub(12).min(json.len())..];
        let is_half = near.windows(3).take(12).any(|unit| unit.eq_ignore_ascii_case(b"\\ud"));
        is_half.then(|| mask_half_pairs(json)).flatten().map_or(Err(error), |copy| read(&copy))
    })
}

/// A copy with `\ufffd` for each half of a surrogate pair, if there is one.
pub fn mask_half_pairs(json: &str) -> Option<Vec<u8>> {
    let unit_at =
        |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut copy, mut at) = (None, 0);
    ["\\ud", "\\uD"].into_iter().find(|&start| json.contains(start))?;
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

/// Appends a value as compact JSON. It must hold no `RawValue`: see [`write_by_serde`].
#[inline]
pub fn write(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    jiter::serde::write_to_vec(out, value).expect("all keys are text");
}

/// As [`write()`], by the library that alone knows its `RawValue`. It starts sooner, so it suits a
/// number or a label, but is slower on keys and long text.
#[inline]
pub fn write_by_serde(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    serde_json::to_writer(out, value).expect("a vector takes any write, and all keys are text");
}

/// Appends text that has nothing to escape.
#[inline(always)]
pub fn write_plain(out: &mut Vec<u8>, text: &str) {
    out.push(b'"');
    out.extend_from_slice(text.as_bytes());
    out.push(b'"');
}

/// Whether a string that holds this byte needs an escape. It has no branch, for the sake of SIMD.
#[inline(always)]
pub fn is_escaped(byte: u8) -> bool {
    (byte == b'"') | (byte == b'\\') | (byte < b' ')
}

/// A value as compact JSON.
pub fn to_string(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("all keys are text")
}

/// Whether a value seems to be written in `\u` escapes, by a look at its middle.
#[inline]
pub(super) fn is_in_escapes(value: &[u8]) -> bool {
    const TWO_ESCAPES: usize = "\\u4e2d\\u6587".len();
    value[value.len() / 2..].windows(2).take(TWO_ESCAPES).any(|pair| pair == b"\\u")
}

/// Text as a JSON string.
pub fn quoted(text: &str) -> String {
    jiter::serde::to_string(text).expect("any text is a string")
}

/// `"name":`, ready to be followed by a value.
pub fn member_prefix(name: &str) -> Vec<u8> {
    let mut prefix = Vec::new();
    write(&mut prefix, name);
    prefix.push(b':');
    prefix
}

/// Appends `"name":value,`.
pub fn write_member(out: &mut Vec<u8>, name: &str, value: Json<'_>) {
    write(out, name);
    out.push(b':');
    out.extend_from_slice(value.0.as_bytes());
    out.push(b',');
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
