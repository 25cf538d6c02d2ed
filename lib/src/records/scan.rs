//! One pass over a line that validates it and notes where the declared fields stand.

use std::ops::Range;

use jiter::{JiterError, JiterErrorType, JsonErrorType};

use super::{
    NOT_UTF8, SIZE_LIMIT,
    chunk::{BadLine, Chunk, too_large},
    fields::{Field, Fields, Seen},
    json::{Entry, Json, Member, pull},
    walk::Walker,
};

/// A valid record, and the places of its declared fields.
pub struct Record<'a> {
    /// The object, without the space around it.
    pub line: &'a str,
    /// Its line or row in the source.
    pub place: u64,
    pub fields: &'a Fields,
    /// Empty where the field is absent.
    spans: &'a [Range<u32>],
    members: &'a [Member],
}

impl<'a> Record<'a> {
    /// Whether any of these fields holds the status beside it.
    pub fn has_status(&self, statuses: &[(Field, &str)]) -> bool {
        statuses
            .iter()
            .any(|&(field, status)| self.value(field).text().is_some_and(|text| text == status))
    }

    #[inline]
    pub(super) fn span(&self, field: Field) -> Option<Range<usize>> {
        let Range { start, end } = self.spans[field.0];
        (end != 0).then_some(start as usize..end as usize)
    }

    /// The field's value, unless the record lacks it.
    #[inline]
    pub fn get(&self, field: Field) -> Option<Json<'a>> {
        self.span(field).map(|span| Json(&self.line[span]))
    }

    /// The field's value, or null.
    #[inline]
    pub fn value(&self, field: Field) -> Json<'a> {
        self.get(field).unwrap_or(Json::NULL)
    }

    /// All top-level fields, declared or not.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> {
        self.members.iter().map(|member| member.of(self.line))
    }

    /// How many top-level fields it has.
    pub fn width(&self) -> usize {
        self.members.len()
    }

    #[inline(always)]
    pub fn entry(&self, index: usize) -> Entry<'a> {
        self.members[index].of(self.line)
    }

    /// Appends the record as it came.
    pub fn copy_to(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.line.as_bytes());
        out.push(b'\n');
    }
}

/// Copies of a few records, for a filter that looks ahead.
#[derive(Default)]
pub struct Held {
    text: String,
    spans: Vec<Range<u32>>,
    members: Vec<Member>,
    /// Each record's place, and its share of the text and of the members.
    records: Vec<(u64, Range<usize>, Range<usize>)>,
}

impl Held {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn push(&mut self, record: &Record<'_>) {
        let (line, members) = (self.text.len(), self.members.len());
        self.text.push_str(record.line);
        self.spans.extend_from_slice(record.spans);
        self.members.extend_from_slice(record.members);
        self.records.push((record.place, line..self.text.len(), members..self.members.len()));
    }

    /// Hands over the records, which were scanned for these fields, and forgets them.
    pub fn release(&mut self, fields: &Fields, take: impl FnOnce(&[Record<'_>])) {
        let records = self.records.drain(..).zip(self.spans.chunks(fields.nodes.len()));
        let records = records.map(|((place, line, members), spans)| Record {
            line: &self.text[line],
            place,
            fields,
            spans,
            members: &self.members[members],
        });
        take(&Vec::from_iter(records));
        self.text.clear();
        self.spans.clear();
        self.members.clear();
    }
}

/// One thread's means of scanning.
pub struct Scanner<'a> {
    walker: Walker<'a>,
    /// Whether a needed field has not been seen yet.
    lacking: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(fields: &'a Fields) -> Self {
        Self { walker: Walker::new(fields), lacking: true }
    }

    pub fn seen(&mut self) -> &mut Seen {
        &mut self.walker.seen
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
    #[inline]
    pub fn record<'r>(&'r mut self, line: &'r str, place: u64) -> Result<Record<'r>, String> {
        if line.starts_with('[') {
            return Err("not a JSON object; for a file that is one array, pass --from json".into());
        }
        if !line.starts_with('{') {
            return Err(
                "not a JSON object; write one a line, or name the format with --from".into()
            );
        }
        pull(line, |bytes| self.walker.line(bytes)).map_err(|error| describe(&error, line))?;
        let Walker { fields, spans, members, seen, .. } = &mut self.walker;
        self.lacking = self.lacking && fields.lacks_any(seen);
        if self.lacking {
            for (key, value) in members.iter().map(|member| member.of(line)) {
                seen.note_field(fields, &key.name(), value);
            }
        }
        Ok(Record { line, place, fields, spans, members })
    }

    /// Scans a line that is known to be a record, such as a spooled one.
    pub fn known<'r>(&'r mut self, line: &'r str) -> anyhow::Result<Record<'r>> {
        self.record(line, 0).map_err(anyhow::Error::msg)
    }

    /// The top-level fields of such a line, which outlive the scan.
    pub fn entries<'l>(
        &mut self,
        line: &'l str,
    ) -> anyhow::Result<impl Iterator<Item = Entry<'l>>> {
        self.known(line)?;
        Ok(self.walker.members.iter().map(|member| member.of(line)))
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
