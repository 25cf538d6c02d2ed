//! One pass over a line that validates it and notes where the declared fields stand.

use std::{borrow::Cow, ops::Range};

use jiter::{Jiter, JiterError, JiterErrorType, JiterResult, JsonErrorType, Peek};

use super::{
    NOT_UTF8, SIZE_LIMIT,
    chunk::{BadLine, Chunk, too_large},
    fields::{Field, Fields, Seen},
    json::{Json, Member, key_span, pull},
};

/// How many keys of an object are remembered in their order.
const REMEMBERED_KEYS: usize = 256;

/// A valid record, and the places of its declared fields.
pub struct Record<'a> {
    /// The object, without the space around it.
    pub line: &'a str,
    /// Its line or row in the source.
    pub place: u64,
    pub(super) fields: &'a Fields,
    /// Empty where the field is absent.
    spans: &'a [Range<usize>],
    members: &'a [Member],
}

impl<'a> Record<'a> {
    pub(super) fn span(&self, field: Field) -> Option<Range<usize>> {
        Some(self.spans[field.0].clone()).filter(|span| span.end != 0)
    }

    /// The field's value, unless the record lacks it.
    pub fn get(&self, field: Field) -> Option<Json<'a>> {
        self.span(field).map(|span| Json(&self.line[span]))
    }

    /// The field's value, or null.
    pub fn value(&self, field: Field) -> Json<'a> {
        self.get(field).unwrap_or(Json::NULL)
    }

    /// All top-level fields, declared or not.
    pub fn members(&self) -> impl Iterator<Item = (Cow<'a, str>, Json<'a>)> {
        self.members.iter().map(|member| member.of(self.line))
    }

    /// Appends the record as it came.
    pub fn copy_to(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.line.as_bytes());
        out.push(b'\n');
    }
}

/// One thread's means of scanning.
pub struct Scanner<'a> {
    fields: &'a Fields,
    spans: Vec<Range<usize>>,
    members: Vec<Member>,
    /// For each declared object, its keys in the last record and the fields that they are.
    /// Records mostly repeat the order, which makes a lookup one comparison.
    last_keys: Vec<Vec<(Vec<u8>, Option<usize>)>>,
    lacking: bool,
    pub seen: Seen,
}

impl<'a> Scanner<'a> {
    pub fn new(fields: &'a Fields) -> Self {
        let count = fields.nodes.len();
        Self {
            fields,
            spans: vec![0..0; count],
            members: Vec::new(),
            last_keys: vec![Vec::new(); count],
            lacking: true,
            seen: Seen::new(fields),
        }
    }

    /// Calls `each` on the chunk's records, and returns the lines that are none or that it refused.
    pub fn scan(
        &mut self,
        mut chunk: Chunk,
        mut each: impl FnMut(&Record<'_>) -> Result<(), String>,
    ) -> Vec<BadLine> {
        let mut bad = std::mem::take(&mut chunk.bad);
        let whole = simdutf8::basic::from_utf8(&chunk.bytes).ok();
        for (place, span) in chunk.lines() {
            let bytes = &chunk.bytes[span.clone()];
            if bytes.trim_ascii_end().len() > SIZE_LIMIT {
                bad.push(too_large(place));
                continue;
            }
            let text = whole.map_or_else(|| str::from_utf8(bytes), |whole| Ok(&whole[span]));
            let outcome = match text.map(|text| text.trim_start_matches('\u{feff}').trim_ascii()) {
                Ok("") => Ok(()),
                Ok(line) => self.record(line, place).and_then(|record| each(&record)),
                Err(_) => Err(NOT_UTF8.into()),
            };
            if let Err(cause) = outcome {
                bad.push(BadLine { line: place, cause, text: bytes.to_vec() });
            }
        }
        bad.sort_by_key(|bad| bad.line);
        bad
    }

    fn record<'r>(&'r mut self, line: &'r str, place: u64) -> Result<Record<'r>, String> {
        if !line.starts_with('{') {
            return Err(
                "not a JSON object; write one a line, or name the format with --from".into()
            );
        }
        let walk = |bytes: &[u8]| {
            self.spans.fill(0..0);
            self.members.clear();
            let mut parser = Jiter::new(bytes);
            self.object(&mut parser, bytes, 0)?;
            parser.finish()
        };
        pull(line, walk).map_err(|error| describe(&error, line))?;
        self.spans[0] = 0..line.len();
        self.lacking = self.lacking && self.fields.lacks_any(&self.seen);
        if self.lacking {
            for (name, value) in self.members.iter().map(|member| member.of(line)) {
                self.seen.note_field(self.fields, &name, value);
            }
        }
        Ok(Record { line, place, fields: self.fields, spans: &self.spans, members: &self.members })
    }

    fn object(&mut self, parser: &mut Jiter<'_>, bytes: &[u8], node: usize) -> JiterResult<()> {
        let mut next = parser.next_object_bytes()?.map(|key| key_span(bytes, key));
        let mut position = 0;
        while let Some(key) = next {
            let child = self.child(node, position, &bytes[key.clone()]);
            let peek = parser.peek()?;
            let value = self.value(parser, bytes, peek, child)?;
            if node == 0 {
                self.members.push(Member { key, value });
            }
            position += 1;
            next = parser.next_key_bytes()?.map(|key| key_span(bytes, key));
        }
        Ok(())
    }

    #[inline(always)]
    fn value(
        &mut self,
        parser: &mut Jiter<'_>,
        bytes: &[u8],
        peek: Peek,
        node: Option<usize>,
    ) -> JiterResult<Range<usize>> {
        let start = parser.current_index();
        match node {
            Some(node) if !self.fields.nodes[node].children.is_empty() => {
                self.descend(parser, bytes, peek, node)?;
            }
            _ => parser.known_skip(peek)?,
        }
        let span = start..parser.current_index();
        if let Some(node) = node {
            self.spans[node] = span.clone();
            self.seen.declared[node] = true;
        }
        Ok(span)
    }

    fn descend(
        &mut self,
        parser: &mut Jiter<'_>,
        bytes: &[u8],
        peek: Peek,
        node: usize,
    ) -> JiterResult<()> {
        if self.spans[node].end != 0 {
            self.forget(node);
        }
        match peek {
            Peek::Object => self.object(parser, bytes, node),
            Peek::Array => {
                let (mut next, mut index) = (parser.known_array()?, 0_usize);
                while let Some(peek) = next {
                    let child =
                        self.fields.nodes[node].children.get(itoa::Buffer::new().format(index));
                    self.value(parser, bytes, peek, child.copied())?;
                    (next, index) = (parser.array_step()?, index + 1);
                }
                Ok(())
            }
            _ => parser.known_skip(peek),
        }
    }

    /// Of repeated keys the last counts, so nothing found under an earlier one may stay.
    fn forget(&mut self, node: usize) {
        for &child in self.fields.nodes[node].children.values() {
            self.spans[child] = 0..0;
            self.forget(child);
        }
    }

    #[inline(always)]
    fn child(&mut self, node: usize, position: usize, key: &[u8]) -> Option<usize> {
        match self.last_keys[node].get(position) {
            Some((last, child)) if last == key => *child,
            _ => self.look_up(node, position, key),
        }
    }

    fn look_up(&mut self, node: usize, position: usize, key: &[u8]) -> Option<usize> {
        let name = Json(str::from_utf8(key).ok()?).text()?;
        let child = self.fields.nodes[node].children.get(&*name).copied();
        let remembered = &mut self.last_keys[node];
        if position == remembered.len() && position < REMEMBERED_KEYS {
            remembered.push(Default::default());
        }
        if let Some(last) = remembered.get_mut(position) {
            key.clone_into(&mut last.0);
            last.1 = child;
        }
        child
    }
}

fn describe(error: &JiterError, line: &str) -> String {
    let rest = line.as_bytes().get(error.index..).unwrap_or_default();
    let column = line.as_bytes()[..line.len() - rest.len()]
        .utf8_chunks()
        .flat_map(|part| part.valid().chars())
        .count()
        + 1;
    match &error.error_type {
        JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => {
            "the record is nested deeper than the limit of 128 levels; flatten it".into()
        }
        _ if line == "{" => {
            "the object goes on past its line; for indented JSON pass --from json".into()
        }
        _ if rest.is_empty() => {
            "the line ends inside its JSON object; it was probably cut off".into()
        }
        _ if rest.starts_with(b"NaN") || rest.starts_with(b"Infinity") => {
            format!("NaN and Infinity are not JSON (column {column}); write null instead")
        }
        cause => format!("not JSON: {cause} at column {column}; mend the line"),
    }
}
