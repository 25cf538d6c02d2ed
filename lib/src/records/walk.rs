//! Walking one line's objects: validating them, and noting where the declared fields stand.
//!
//! Most records repeat their neighbour's keys and spacing. Those bytes were parsed once, so
//! finding them again proves as much, and only the values are left to the parser.

use std::ops::Range;

use jiter::{Jiter, JiterError, JiterResult, Peek};
use serde::de::IgnoredAny;

use super::{
    fields::{Fields, Seen},
    json::{Json, Member, is_in_escapes},
    literal::{Literal, Spellings},
};

/// Beyond these, keys are data and will not come again.
const MOST_STEPS: usize = 1 << 15;
/// A shorter value does not repay the start of a second parser.
const LONG_VALUE: usize = 64;
/// The nesting that the limits promise.
const SURE_DEPTH: usize = 128;

/// What stood before a value, such as `,"date":`, or at an object's end.
#[derive(Default)]
struct Step {
    lead: Literal,
    /// The key's place in the lead.
    key: Range<usize>,
    is_plain: bool,
    role: Role,
    /// The step that came after it the last time. 0 for none.
    next: usize,
    /// Whether its last long value was written in `\u` escapes.
    is_escaped: bool,
}

#[derive(Clone, Copy, Default)]
enum Role {
    #[default]
    Undeclared,
    Leaf(usize),
    /// A field with declared fields inside it.
    Branch(usize),
    End,
}

pub(super) struct Walker<'a> {
    pub fields: &'a Fields,
    /// Each declared field's place in the line. Empty where it is absent.
    pub spans: Vec<Range<u32>>,
    /// The top-level members.
    pub members: Vec<Member>,
    pub seen: Seen,
    /// The first few stand for the start of each declared field's object.
    steps: Vec<Step>,
    /// For each declared field, its object's steps by their leads.
    known: Vec<Spellings<usize>>,
}

impl<'a> Walker<'a> {
    pub fn new(fields: &'a Fields) -> Self {
        let (spans, seen) = (vec![0..0; fields.nodes.len()], Seen::new(fields));
        Self { fields, spans, members: Vec::new(), seen, steps: Vec::new(), known: Vec::new() }
    }

    pub fn line(&mut self, bytes: &[u8]) -> JiterResult<()> {
        if !(1..MOST_STEPS).contains(&self.steps.len()) {
            self.steps = self.spans.iter().map(|_| Step::default()).collect();
            self.known = self.spans.iter().map(|_| Spellings::default()).collect();
        }
        self.spans.fill(0..0);
        self.members.clear();
        let end = self.object::<true>(bytes, 0, 0)?;
        self.spans[0] = 0..end as u32;
        if end == bytes.len() { Ok(()) } else { from(bytes, end, Jiter::finish).map(drop) }
    }

    /// Scans the object at `at`, and returns the place after it.
    fn object<const IS_TOP: bool>(
        &mut self,
        bytes: &[u8],
        mut at: usize,
        node: usize,
    ) -> JiterResult<usize> {
        let mut last = node;
        loop {
            let expected = self.steps[last].next;
            let (index, start) = match self.steps[expected].lead.end_in(bytes, at) {
                Some(start)
                    if expected != 0
                        && (bytes.get(start).is_some_and(|&byte| byte > b' ')
                            || matches!(self.steps[expected].role, Role::End)) =>
                {
                    (expected, start)
                }
                _ => self.unexpected(bytes, at, node, last)?,
            };
            let step = &mut self.steps[index];
            let (key, is_plain) = (at + step.key.start..at + step.key.end, step.is_plain);
            at = match step.role {
                Role::End => return Ok(start),
                Role::Undeclared => skip_like_before(bytes, start, &mut step.is_escaped)?,
                Role::Leaf(field) => {
                    let end = skip_like_before(bytes, start, &mut step.is_escaped)?;
                    self.spans[field] = start as u32..end as u32;
                    end
                }
                Role::Branch(field) => self.descend(bytes, start, field)?,
            };
            if IS_TOP {
                self.members.push(Member { key, value: start..at, is_plain });
            }
            last = index;
        }
    }

    /// Parses what follows the step `last`. Returns its step and the place after its lead.
    #[inline(never)]
    fn unexpected(
        &mut self,
        bytes: &[u8],
        at: usize,
        node: usize,
        last: usize,
    ) -> JiterResult<(usize, usize)> {
        let mut key = None;
        let start = from(bytes, at, |parser| {
            let name =
                if last == node { parser.next_object_bytes() } else { parser.next_key_bytes() };
            key = name?.map(|name| super::json::key_span(name, &bytes[at..]));
            key.as_ref().map_or(Ok(()), |_| parser.peek().map(drop))
        })?;
        let lead = &bytes[at..start];
        let index = match self.known[node].get(lead) {
            Some(&index) => index,
            None => self.learn(lead, key, node),
        };
        self.steps[last].next = index;
        Ok((index, start))
    }

    #[cold]
    fn learn(&mut self, lead: &[u8], key: Option<Range<usize>>, node: usize) -> usize {
        let name = key.clone().and_then(|key| Json(str::from_utf8(&lead[key]).ok()?).text());
        let field = name.and_then(|name| self.fields.nodes[node].children.get(&*name).copied());
        field.inspect(|&field| self.seen.declared[field] = true);
        let role = match field {
            _ if key.is_none() => Role::End,
            Some(field) if self.fields.nodes[field].children.is_empty() => Role::Leaf(field),
            Some(field) => Role::Branch(field),
            None => Role::Undeclared,
        };
        let (index, key) = (self.steps.len(), key.unwrap_or_default());
        self.steps.push(Step {
            is_plain: !lead.contains(&b'\\'),
            lead: Literal::new(lead),
            key,
            role,
            ..Step::default()
        });
        self.known[node].insert(lead, index);
        index
    }

    /// Scans a declared field's value with the fields inside it, and returns the place after it.
    fn descend(&mut self, bytes: &[u8], start: usize, node: usize) -> JiterResult<usize> {
        if self.spans[node].end != 0 {
            self.forget(node);
        }
        let end = match bytes[start] {
            b'{' => self.object::<false>(bytes, start, node)?,
            b'[' => self.list(bytes, start, node)?,
            _ => skip(bytes, start)?,
        };
        self.spans[node] = start as u32..end as u32;
        Ok(end)
    }

    fn list(&mut self, bytes: &[u8], start: usize, node: usize) -> JiterResult<usize> {
        from(bytes, start, |parser| {
            let (mut next, mut index) = (parser.known_array()?, 0_usize);
            while let Some(peek) = next {
                let item = start + parser.current_index();
                parser.known_skip(peek)?;
                if let Some(&child) =
                    self.fields.nodes[node].children.get(itoa::Buffer::new().format(index))
                {
                    self.seen.declared[child] = true;
                    self.descend(bytes, item, child)?;
                }
                (next, index) = (parser.array_step()?, index + 1);
            }
            Ok(())
        })
    }

    /// Of repeated keys the last counts, so nothing found under an earlier one may stay.
    fn forget(&mut self, node: usize) {
        for &child in self.fields.nodes[node].children.values() {
            self.spans[child] = 0..0;
            self.forget(child);
        }
    }
}

/// Validates the value at `start`, and returns the place after it.
#[inline(always)]
fn skip(bytes: &[u8], start: usize) -> JiterResult<usize> {
    let peek = Peek::new(bytes[start]);
    match bytes[start] {
        b'"' => from(bytes, start, |parser| parser.known_bytes().map(drop)),
        b'0'..=b'9' | b'-' => {
            from(bytes, start, |parser| parser.known_number_bytes(peek).map(drop))
        }
        _ => from(bytes, start, |parser| parser.known_skip(peek)),
    }
}

/// As [`skip`], by the parser that suited the last value under this key.
#[inline(always)]
fn skip_like_before(bytes: &[u8], start: usize, is_escaped: &mut bool) -> JiterResult<usize> {
    let end = match is_escaped.then(|| skip_escaped(bytes, start)) {
        Some(Some(end)) => end,
        _ => skip(bytes, start)?,
    };
    if end - start > LONG_VALUE {
        *is_escaped = is_in_escapes(&bytes[start..end]);
    }
    Ok(end)
}

/// serde_json passes over the `\u` escapes of Chinese text four times as fast as jiter. It knows
/// no limit to nesting, so anything that might be deep is left to jiter, as are errors.
#[inline(never)]
fn skip_escaped(bytes: &[u8], start: usize) -> Option<usize> {
    let rest = Some(&bytes[start..]).filter(|rest| matches!(rest[0], b'"' | b'[' | b'{'))?;
    let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let value = &rest[..values.byte_offset()];
    let is_shallow =
        rest[0] == b'"' || memchr::memchr2_iter(b'[', b'{', value).nth(SURE_DEPTH).is_none();
    is_shallow.then_some(start + value.len())
}

/// Runs the parser from `start` on, and returns the place where it stops.
#[inline(always)]
fn from<'j>(
    bytes: &'j [u8],
    start: usize,
    read: impl FnOnce(&mut Jiter<'j>) -> JiterResult<()>,
) -> JiterResult<usize> {
    let mut parser = Jiter::new(&bytes[start..]);
    match read(&mut parser) {
        Ok(()) => Ok(start + parser.current_index()),
        Err(error) => Err(JiterError { index: start + error.index, ..error }),
    }
}
