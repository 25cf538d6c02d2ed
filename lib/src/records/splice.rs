//! Rewriting a record by copying its bytes around the fields that a filter owns.

use std::ops::Range;

use serde::Serialize;

use super::{
    fields::{BookField, Field},
    json::{self, Json, Kind},
    scan::Record,
};

/// New values for one record. It is empty again after each write.
#[derive(Default)]
pub struct Splice {
    /// The JSON of all new values.
    values: Vec<u8>,
    /// Replaced spans of the line, with the range of `values` that takes their place.
    replaced: Vec<(Range<usize>, Range<usize>)>,
    /// New top-level members, each after a comma.
    appended: Vec<u8>,
    /// Fields whose old value is lost unless `was` keeps it.
    overwritten: Vec<Field>,
    /// Room for the members of `was`.
    was: Vec<u8>,
}

impl Splice {
    /// Gives a field a value.
    pub fn set(&mut self, record: &Record<'_>, field: Field, value: &(impl Serialize + ?Sized)) {
        self.set_with(record, field, |out| json::write(out, value));
    }

    /// The same, sooner for a number, a day or a label.
    #[inline]
    pub fn set_short(&mut self, record: &Record<'_>, field: Field, value: &impl Serialize) {
        self.set_with(record, field, |out| json::write_by_serde(out, value));
    }

    /// Gives a field a value that is JSON already.
    pub fn set_json(&mut self, record: &Record<'_>, field: Field, value: &[u8]) {
        self.set_with(record, field, |out| out.extend_from_slice(value));
    }

    /// Gives a field the value that `write` appends.
    #[inline]
    pub fn set_with(
        &mut self,
        record: &Record<'_>,
        field: Field,
        write: impl FnOnce(&mut Vec<u8>),
    ) {
        let node = &record.fields.nodes[field.0];
        let start = self.values.len();
        if let Some(span) = record.span(field) {
            write(&mut self.values);
            let old = record.value(field);
            if !old.is_null() && old.0.as_bytes() != &self.values[start..] {
                self.overwritten.push(field);
            }
            self.replaced.push((span, start..self.values.len()));
        } else if node.parent == 0 {
            self.appended.push(b',');
            self.appended.extend_from_slice(&node.prefix);
            write(&mut self.appended);
        } else {
            let mut member = node.prefix.clone();
            write(&mut member);
            self.insert_member(record, Field(node.parent), &member);
        }
    }

    /// Adds a member to a nested object, or makes that object.
    fn insert_member(&mut self, record: &Record<'_>, parent: Field, member: &[u8]) {
        match record.span(parent).filter(|_| record.value(parent).kind() == Kind::Object) {
            Some(span) => {
                let start = self.values.len();
                self.values.extend(has_members(record.value(parent).0).then_some(b','));
                self.values.extend_from_slice(member);
                self.replaced.push((span.end - 1..span.end - 1, start..self.values.len()));
            }
            None => self.set_json(record, parent, &[b"{", member, b"}"].concat()),
        }
    }

    /// Takes a field out of the record, each time that its key stands there.
    pub fn remove(&mut self, record: &Record<'_>, field: Field) {
        let (node, name) = (&record.fields.nodes[field.0], record.fields.name(field));
        // A flattened record has the whole path as one key at its top.
        self.remove_members(record, 0..record.line.len(), |key| key == name);
        if let Some(parent) = record.span(Field(node.parent)).filter(|_| node.parent != 0) {
            self.remove_members(record, parent, |key| {
                node.steps.last().is_some_and(|last| last == key)
            });
        }
    }

    fn remove_members(
        &mut self,
        record: &Record<'_>,
        object: Range<usize>,
        unwanted: impl Fn(&str) -> bool,
    ) {
        let (text, offset) = (&record.line[object.clone()], object.start);
        let members = Json(text).member_spans();
        for (index, member) in
            members.iter().enumerate().filter(|(_, member)| unwanted(&member.of(text).0.name()))
        {
            let end = members.get(index + 1).map_or(member.value.end, |next| next.key.start);
            self.replaced.push((offset + member.key.start..offset + end, 0..0));
        }
    }

    /// The fields so far whose value was replaced by another.
    pub fn overwritten(&self) -> &[Field] {
        &self.overwritten
    }

    /// Appends the record with its new values and the filter's bookkeeping, which is an object.
    ///
    /// Overwritten values go under `was` in that object; an earlier run's `was` wins.
    pub fn write_with_book(
        &mut self,
        record: &Record<'_>,
        field: BookField,
        book: &impl Serialize,
        out: &mut Vec<u8>,
    ) {
        self.write_with_book_by(record, field, |out| json::write(out, book), out);
    }

    /// The same, with the bookkeeping that `write_book` appends.
    pub fn write_with_book_by(
        &mut self,
        record: &Record<'_>,
        field: BookField,
        write_book: impl FnOnce(&mut Vec<u8>),
        out: &mut Vec<u8>,
    ) {
        if record.get(field.object).is_none() && record.get(field.status).is_some() {
            self.remove_flattened(record, &record.fields.name(field.object));
        }
        let mut was = std::mem::take(&mut self.was);
        self.write_was(record, field, &mut was);
        self.set_with(record, field.object, |out| {
            write_book(out);
            if !was.is_empty() {
                out.pop();
                out.extend_from_slice(b",\"was\":{");
                out.extend_from_slice(&was);
                json::close(out, b'}');
                out.push(b'}');
            }
        });
        self.was = was;
        self.write(record, out);
    }

    /// Takes out an earlier run's bookkeeping that a CSV file has turned into dotted keys.
    fn remove_flattened(&mut self, record: &Record<'_>, book: &str) {
        let is_stale = |key: &str| {
            key.strip_prefix(book)
                .is_some_and(|rest| rest.starts_with('.') && !rest.starts_with(".was."))
        };
        self.remove_members(record, 0..record.line.len(), is_stale);
    }

    /// Replaces `was` with its members, each followed by a comma.
    fn write_was(&mut self, record: &Record<'_>, book: BookField, was: &mut Vec<u8>) {
        let mut earlier = Vec::new();
        match record.value(book.object) {
            old if old.is_null() => {}
            old if record.get(book.status).is_some() => {
                earlier.extend(old.get("was").into_iter().flat_map(Json::members))
            }
            _ => self.overwritten.push(book.object),
        }
        was.clear();
        earlier.iter().for_each(|(name, value)| json::write_member(was, name, *value));
        for (index, &field) in self.overwritten.iter().enumerate() {
            let name = &record.fields.nodes[field.0].name;
            if earlier.iter().all(|(kept, _)| kept != name)
                && !self.overwritten[..index].contains(&field)
            {
                json::write_member(was, name, record.value(field));
            }
        }
    }

    /// Appends the record with its new values, and a line feed.
    pub fn write(&mut self, record: &Record<'_>, out: &mut Vec<u8>) {
        let line = record.line.as_bytes();
        let mut copied = 0;
        self.replaced.sort_by_key(|(span, _)| span.start);
        for (span, value) in self.replaced.drain(..) {
            // A field inside one that was replaced is gone with it.
            if span.start >= copied {
                out.extend_from_slice(&line[copied..span.start]);
                out.extend_from_slice(&self.values[value.clone()]);
                copied = span.end;
                if value.is_empty() && line[copied..].trim_ascii_start().starts_with(b"}") {
                    // The last member was removed, and leaves the comma before it.
                    out.truncate(out.trim_ascii_end().len());
                    out.pop_if(|last| *last == b',');
                }
            }
        }
        out.extend_from_slice(&line[copied..line.len() - 1]);
        let comma = usize::from(out.trim_ascii_end().ends_with(b"{"));
        out.extend_from_slice(self.appended.get(comma..).unwrap_or_default());
        out.extend_from_slice(b"}\n");
        self.values.clear();
        self.appended.clear();
        self.overwritten.clear();
    }
}

fn has_members(object: &str) -> bool {
    object[1..].trim_ascii_start() != "}"
}
