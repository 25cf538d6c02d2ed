//! The records that are exported: cut down to `--columns`, and held to `--public`.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use indexmap::IndexMap;

use crate::{
    cli::{Account, Input, Run},
    domain::FieldPath,
    io::spool::{Spool, Spooled},
    records::{
        fields::{Field, Fields},
        json::{self, Entry, Key},
        scan::Record,
    },
};

/// A field of each kind of record that `--public` lets through.
const PUBLISHABLE: [&str; 4] = ["suppress.status", "ground.status", "gate_met", "e_needed"];

pub struct Selection<'a> {
    pub run: &'a mut Run,
    pub input: Input,
    pub columns: &'a [FieldPath],
    pub is_public: bool,
}

/// What is exported of one record.
pub struct Selected<'a> {
    record: &'a Record<'a>,
    /// Empty for all fields.
    columns: &'a IndexMap<String, Field>,
}

impl<'a> Selected<'a> {
    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> {
        let Self { record, columns } = *self;
        let count = if columns.is_empty() { record.width() } else { columns.len() };
        (0..count).map(
            #[inline(always)]
            move |index| match columns.get_index(index) {
                Some((name, &field)) => (Key::Plain(name), record.value(field)),
                None => record.entry(index),
            },
        )
    }

    /// Appends it as a line.
    pub fn write(&self, out: &mut Vec<u8>) {
        if self.columns.is_empty() {
            return self.record.copy_to(out);
        }
        out.push(b'{');
        self.entries().for_each(|(key, value)| json::write_member(out, &key.name(), value));
        json::close(out, b'}');
        out.push(b'\n');
    }
}

impl Selection<'_> {
    /// Calls `write` on each record, and hands `take` each chunk's output with its finding.
    pub fn each<T: Default + Send + 'static>(
        self,
        write: impl Fn(Selected<'_>, &mut Vec<u8>, &mut T) + Sync,
        mut take: impl FnMut(&[u8], T) -> Result<()>,
    ) -> Result<Account> {
        let mut fields = Fields::default();
        let declare = |path: &FieldPath| (path.to_string(), fields.needed(path, "check --columns"));
        let columns = self.columns.iter().map(declare).collect();
        let vouchers = self.is_public.then(|| PUBLISHABLE.map(|name| fields.named(name)));
        let is_private = AtomicBool::new(false);
        let each = |(): &mut (), _, record: &Record<'_>, out: &mut Vec<u8>, finding: &mut T| {
            if vouchers.is_some_and(|all| all.iter().all(|&field| record.value(field).is_null())) {
                is_private.store(true, Ordering::Relaxed);
            }
            write(Selected { record, columns: &columns }, out, finding);
            Ok(())
        };
        let take = |lines: &[u8], finding| {
            ensure!(
                !is_private.load(Ordering::Relaxed),
                "--public refuses records that have not been through suppress; pipe them through `probity suppress`"
            );
            take(lines, finding)
        };
        Ok(self.run.each_chunk(self.input, fields, || (), each, take)?.1)
    }

    pub fn lines(self, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<Account> {
        if self.columns.is_empty() && !self.is_public {
            return self.run.copy(self.input, take);
        }
        self.each(|record, out, ()| record.write(out), |lines, ()| take(lines))
    }

    /// For the formats whose first line depends on the last record.
    pub fn spool(self) -> Result<(Spooled, Account)> {
        let mut spool = Spool::new()?;
        let account = self.lines(|lines| spool.push(lines))?;
        Ok((spool.finish()?, account))
    }
}
