//! One pass over a line that validates it and notes where the declared fields stand.

use std::{borrow::Cow, ops::Range};

use jiter::{Jiter, JiterError, JiterErrorType, JiterResult, JsonErrorType, Peek};

use super::{
    NOT_UTF8, SIZE_LIMIT,
    chunk::{BadLine, Chunk, too_large},
    fields::{Field, Fields, Seen},
    json::{Json, Member, pull, split_object},
    literal::Literal,
};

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
    /// Whether any of these fields holds the status beside it.
    pub fn has_status(&self, statuses: &[(Field, &str)]) -> bool {
        statuses
            .iter()
            .any(|&(field, status)| self.value(field).text().is_some_and(|text| text == status))
    }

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

/// What stood between the values of the last object at some place.
///
/// Most records repeat their neighbour's keys and spacing. Those bytes were parsed once, so
/// finding them again proves as much, and only the values are left to the parser.
#[derive(Clone, Default)]
struct Frame {
    steps: Vec<Step>,
    /// How many of the steps are in use.
    length: usize,
    /// From the last value to the closing brace. `None` while the frame is not whole.
    closer: Option<Literal>,
}

#[derive(Clone, Default)]
struct Step {
    /// From the brace or the previous value up to this value, such as `,"date":`.
    lead: Literal,
    /// The key's place in the lead.
    key: Range<usize>,
    node: Option<usize>,
}

/// One thread's means of scanning.
pub struct Scanner<'a> {
    fields: &'a Fields,
    spans: Vec<Range<usize>>,
    members: Vec<Member>,
    /// One for each declared field.
    frames: Vec<Frame>,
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
            frames: vec![Frame::default(); count],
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

    /// Scans one line, which has no space around it.
    pub fn record<'r>(&'r mut self, line: &'r str, place: u64) -> Result<Record<'r>, String> {
        if line.starts_with('[') {
            return Err("not a JSON object; for a file that is one array, pass --from json".into());
        }
        if !line.starts_with('{') {
            return Err(
                "not a JSON object; write one a line, or name the format with --from".into()
            );
        }
        let walk = |bytes: &[u8]| {
            self.spans.fill(0..0);
            let end = self.object(bytes, 0, 0)?;
            from(bytes, end, Jiter::finish).map(drop)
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

    /// Scans the object at `start`, and returns the place after it.
    fn object(&mut self, bytes: &[u8], start: usize, node: usize) -> JiterResult<usize> {
        let mut frame = std::mem::take(&mut self.frames[node]);
        let end = self
            .in_frame(&frame, bytes, start, node)
            .map_or_else(|| self.learn(&mut frame, bytes, start, node), Ok);
        self.frames[node] = frame;
        end
    }

    #[inline(always)]
    fn in_frame(
        &mut self,
        frame: &Frame,
        bytes: &[u8],
        mut at: usize,
        node: usize,
    ) -> Option<usize> {
        let closer = frame.closer.as_ref()?;
        if node == 0 {
            self.members.clear();
        }
        for step in &frame.steps[..frame.length] {
            let start = step.lead.end_in(bytes, at)?;
            let end = self.value(bytes, start, step.node).ok()?;
            if node == 0 {
                self.members.push(Member {
                    key: at + step.key.start..at + step.key.end,
                    value: start..end,
                });
            }
            at = end;
        }
        closer.end_in(bytes, at)
    }

    /// Parses an object in full, and makes it the frame for the next.
    fn learn(
        &mut self,
        frame: &mut Frame,
        bytes: &[u8],
        start: usize,
        node: usize,
    ) -> JiterResult<usize> {
        if node == 0 {
            self.spans.fill(0..0)
        } else {
            self.forget(node)
        }
        (frame.length, frame.closer) = (0, None);
        let mut members = if node == 0 { std::mem::take(&mut self.members) } else { Vec::new() };
        let end = from(bytes, start, |parser| split_object(parser, bytes, start, &mut members))?;
        let mut at = start;
        for Member { key, value } in &members {
            let name = str::from_utf8(&bytes[key.clone()]).ok().and_then(|key| Json(key).text());
            let child = name.and_then(|name| self.fields.nodes[node].children.get(&*name).copied());
            match child {
                Some(child) if !self.fields.nodes[child].children.is_empty() => {
                    _ = self.value(bytes, value.start, Some(child))?
                }
                Some(child) => self.note(child, value.clone()),
                None => {}
            }
            frame.steps.resize(frame.steps.len().max(frame.length + 1), Step::default());
            let step = &mut frame.steps[frame.length];
            step.lead.set(&bytes[at..value.start]);
            (step.key, step.node) = (key.start - at..key.end - at, child);
            (frame.length, at) = (frame.length + 1, value.end);
        }
        frame.closer = Some(Literal::new(&bytes[at..end]));
        if node == 0 {
            self.members = members;
        }
        Ok(end)
    }

    /// Scans the value at `start`, and returns the place after it.
    #[inline(always)]
    fn value(&mut self, bytes: &[u8], start: usize, node: Option<usize>) -> JiterResult<usize> {
        let peek = Peek::new(bytes.get(start).copied().unwrap_or_default());
        let end = match node {
            Some(node) if !self.fields.nodes[node].children.is_empty() => {
                self.descend(bytes, start, peek, node)?
            }
            _ if peek == Peek::String => {
                from(bytes, start, |parser| parser.known_bytes().map(drop))?
            }
            _ => from(bytes, start, |parser| parser.known_skip(peek))?,
        };
        node.into_iter().for_each(|node| self.note(node, start..end));
        Ok(end)
    }

    #[inline(always)]
    fn note(&mut self, node: usize, span: Range<usize>) {
        self.spans[node] = span;
        self.seen.declared[node] = true;
    }

    fn descend(
        &mut self,
        bytes: &[u8],
        start: usize,
        peek: Peek,
        node: usize,
    ) -> JiterResult<usize> {
        if self.spans[node].end != 0 {
            self.forget(node);
        }
        if peek == Peek::Object {
            return self.object(bytes, start, node);
        }
        from(bytes, start, |parser| {
            if peek != Peek::Array {
                return parser.known_skip(peek);
            }
            let (mut next, mut index) = (parser.known_array()?, 0_usize);
            while let Some(peek) = next {
                let item = start + parser.current_index();
                parser.known_skip(peek)?;
                if let Some(&child) =
                    self.fields.nodes[node].children.get(itoa::Buffer::new().format(index))
                {
                    self.value(bytes, item, Some(child))?;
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
        _ if rest.starts_with(b"{") && line.contains('\r') => {
            "lines end with a lone carriage return; pass --from json".into()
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
