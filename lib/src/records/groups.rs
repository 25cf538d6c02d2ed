//! Whole records, gathered by a key in order of first appearance.

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;

use super::{
    fields::{Field, Fields},
    json::{self, Json},
    scan::Record,
};
use crate::domain::FieldPath;

/// Appends bytes that are the same for all records with the same keys in these fields.
pub fn write_key(record: &Record<'_>, fields: impl Iterator<Item = Field>, out: &mut Vec<u8>) {
    fields.for_each(|field| json::write(out, &record.value(field).key()));
}

/// The fields of `--by`.
pub struct GroupKey(Vec<(FieldPath, Field)>);

impl GroupKey {
    pub fn new(by: &[FieldPath], fields: &mut Fields) -> Self {
        Self(by.iter().map(|path| (path.clone(), fields.needed(path, "check --by"))).collect())
    }

    /// Writes a line for [`Groups::add`]: the key, a tab and the record. JSON escapes a tab in the key.
    pub fn write(&self, record: &Record<'_>, out: &mut Vec<u8>) {
        write_key(record, self.0.iter().map(|&(_, field)| field), out);
        out.push(b'\t');
        record.copy_to(out);
    }

    /// The object of the fields that are equal in all these records, but for some.
    /// A nested key field stands in it under its dotted path, if what holds it differs.
    pub fn shared(&self, records: &[&str], except: &[&str]) -> String {
        let mut shared: Vec<_> =
            Json(records[0]).members().filter(|(name, _)| !except.contains(&&**name)).collect();
        for record in &records[1..] {
            let own: HashMap<_, _> = Json(record).members().collect();
            shared.retain(|(name, value)| {
                own.get(name).is_some_and(|own| own.0 == value.0 || own.key() == value.key())
            });
        }
        for (path, _) in self.0.iter().filter(|(path, _)| path.steps().len() > 1) {
            let value = Json(records[0]).at(path.steps());
            let is_kept = shared.iter().any(|(name, _)| *name == path.steps()[0]);
            shared.extend(value.filter(|_| !is_kept).map(|value| (path.to_string().into(), value)));
        }
        json::object(shared.iter().map(|(name, value)| (&**name, value.0)))
    }
}

#[derive(Default)]
pub struct Groups(IndexMap<String, Vec<String>, RandomState>);

impl Groups {
    pub fn add(&mut self, line: &str) {
        let (key, record) = line.split_once('\t').unwrap_or_default();
        self.0.entry(key.into()).or_default().push(record.into());
    }

    /// None is empty.
    pub fn iter(&self) -> impl Iterator<Item = Vec<&str>> {
        self.0.values().map(|records| records.iter().map(String::as_str).collect())
    }
}
