//! A JSON document as records: each item of an array, or a lone object. Items stream.

use std::{
    cell::Cell,
    fmt,
    io::{self, BufReader, Read},
};

use anyhow::{Result, anyhow, bail};
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::{
    domain::FieldPath,
    records::{
        NOT_UTF8, SIZE_LIMIT, TOO_LARGE,
        chunk::{CHUNK_BYTES, Chunk},
        json::{self, Json},
        ordered::Feed,
    },
    text::phrase::listed,
};

/// Feeds the records of a document, or of several in a row. A record's place is its number.
pub fn read(text: impl Read, at: Option<&FieldPath>, feed: Feed<'_, Chunk>) -> Result<()> {
    let unread = Cell::new(SIZE_LIMIT + CHUNK_BYTES);
    let mut parser =
        serde_json::Deserializer::from_reader(BufReader::new(Metered { text, unread: &unread }));
    let mut records = Records {
        chunk: Chunk::starting_at(1),
        count: 0,
        unread: &unread,
        feed,
        stopped: None,
        found: false,
        other_keys: Vec::new(),
    };
    let steps = at.map_or(&[][..], FieldPath::steps);
    let mut parsed = Ok(());
    // `end` fails while anything but white space is left.
    while parsed.is_ok() && parser.end().is_err() {
        parsed = Descent { steps, records: &mut records }.deserialize(&mut parser);
    }
    records.stopped.map_or(Ok(()), Err)?;
    (records.feed)(records.chunk)?;
    parsed.map_err(|error| match error.to_string() {
        _ if error.is_io() => io::Error::from(error).into(),
        cause if cause.contains("invalid unicode") => anyhow!("line {}: {NOT_UTF8}", error.line()),
        cause => {
            anyhow!("not JSON records: {cause}; mend the file, or name its format with --from")
        }
    })?;
    match at {
        Some(at) if !records.found => {
            bail!("nothing at `{at}`; check --at. Keys seen: {}", listed(&records.other_keys, 20))
        }
        _ => Ok(()),
    }
}

/// Fails when one record takes more bytes than the limit, before it fills the memory.
struct Metered<'a, R> {
    text: R,
    unread: &'a Cell<usize>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        let unread = self.unread.get().checked_sub(count);
        self.unread
            .set(unread.ok_or_else(|| io::Error::other(format!("a record is {TOO_LARGE}")))?);
        Ok(count)
    }
}

struct Records<'a> {
    chunk: Chunk,
    count: u64,
    unread: &'a Cell<usize>,
    feed: Feed<'a, Chunk>,
    stopped: Option<anyhow::Error>,
    found: bool,
    other_keys: Vec<String>,
}

impl Records<'_> {
    /// Ends the line that was written to the chunk.
    fn end_record<E: de::Error>(&mut self) -> Result<(), E> {
        self.chunk.bytes.push(b'\n');
        self.count += 1;
        self.unread.set(SIZE_LIMIT + CHUNK_BYTES);
        if self.chunk.bytes.len() >= CHUNK_BYTES {
            let full = std::mem::replace(&mut self.chunk, Chunk::starting_at(self.count + 1));
            self.stopped = (self.feed)(full).err();
        }
        self.stopped.as_ref().map_or(Ok(()), |error| Err(E::custom(error)))
    }
}

/// Follows the steps into a value, and takes the records at their end.
struct Descent<'a, 'b> {
    steps: &'a [String],
    records: &'a mut Records<'b>,
}

impl<'de> DeserializeSeed<'de> for Descent<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        self.records.found |= self.steps.is_empty();
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Descent<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Some((step, steps)) = self.steps.split_first() else {
            while let Some(item) = items.next_element::<Box<RawValue>>()? {
                self.records.chunk.bytes.extend_from_slice(Json(item.get()).compact().as_bytes());
                self.records.end_record()?;
            }
            return Ok(());
        };
        for index in 0_usize.. {
            let more = if step.parse() == Ok(index) {
                items.next_element_seed(Descent { steps, records: self.records })?.is_some()
            } else {
                items.next_element::<IgnoredAny>()?.is_some()
            };
            if !more {
                break;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let Some((step, steps)) = self.steps.split_first() else {
            let (mut line, mut columns, mut others) = (vec![b'{'], 0, 0);
            while let Some((key, value)) = members.next_entry::<String, Box<RawValue>>()? {
                *(if value.get().starts_with("{\"0\":") { &mut columns } else { &mut others }) += 1;
                line.extend(json::member_prefix(&key));
                line.extend_from_slice(Json(value.get()).compact().as_bytes());
                line.push(b',');
            }
            if columns > 1 && others == 0 {
                self.records.stopped = Some(anyhow!(
                    "it holds a table by columns, as pandas saves one; save it with orient='records'"
                ));
                return Err(de::Error::custom("stopped"));
            }
            json::close(&mut line, b'}');
            self.records.chunk.bytes.append(&mut line);
            return self.records.end_record();
        };
        self.records.other_keys.clear();
        while let Some(key) = members.next_key::<String>()? {
            if key == *step {
                members.next_value_seed(Descent { steps, records: self.records })?;
            } else {
                members.next_value::<IgnoredAny>()?;
                self.records.other_keys.push(key);
            }
        }
        Ok(())
    }
}
