//! `--merge`: reading the tallies that `--partial` wrote.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result, bail, ensure};

use crate::{
    cli::{Account, Input, Run},
    io::spool::{Spool, Spooled},
    records::{fields::Fields, scan::Record},
    scoring::{
        census::Tallied,
        coding::Coding,
        partial::{self, Records, Shard},
        report::Spec,
        settings::Settings,
    },
};

const WAY_OUT: &str = "--merge reads what `probity score --partial` wrote";

/// The lines of some shards. Their flags say how to read them, and may come last.
pub struct Shards {
    /// `None` for no input.
    pub joined: Option<Shard>,
    pub count: u64,
    lines: Spooled,
}

impl Shards {
    pub fn read(run: &mut Run, input: Input, settings: &Settings) -> Result<Self> {
        // Even a shard of no rows writes a line, so an empty file is one that failed.
        if let (Some(empty), 2..) =
            (input.sources.iter().find(|source| source.size == Some(0)), input.sources.len())
        {
            bail!("{} is empty, so its shard failed; write it again", empty.name());
        }
        let mut fields = Fields::default();
        let [partial, group] = ["partial", "group"].map(|name| fields.named(name));
        fields.need(&[partial, group], WAY_OUT);
        let has_strays = AtomicBool::new(false);
        let each = |shards: &mut Vec<_>, _, record: &Record<'_>, out: &mut Vec<u8>| {
            match record.get(partial) {
                Some(_) => shards.push(Shard::read(record.line, settings)),
                None if record.get(group).is_none() => has_strays.store(true, Relaxed),
                None => record.copy_to(out),
            }
            Ok(())
        };
        let mut spool = Spool::new()?;
        let (shards, account) =
            run.each_record(input, fields, Vec::new, each, |lines| spool.push(lines))?;
        run.ensure_all_was_read()?;
        ensure!(!has_strays.into_inner(), "some records are no tallies; {WAY_OUT}");
        let count = shards.iter().map(Vec::len).sum::<usize>() as u64;
        let joined =
            shards.into_iter().flatten().reduce(|all, shard| all?.join(shard?)).transpose()?;
        Shard::check_whole(joined.as_ref(), account.read - count)?;
        Ok(Self { joined, count, lines: spool.finish()? })
    }

    /// What a single pass over the shards' records would have read.
    pub fn account(&self, fields: &mut Fields) -> Account {
        let account = |all: &Shard| {
            let Records { read, dropped } = all.records;
            Account { read, dropped, passed: 0, seen: all.seen(fields) }
        };
        self.joined.as_ref().map(account).unwrap_or_default()
    }

    pub fn add_to(&self, tallied: &mut Tallied, coding: &Coding, specs: &[&Spec]) -> Result<()> {
        self.lines
            .each(|lines| {
                lines.iter().try_for_each(|line| partial::add(line, coding, specs, tallied))
            })
            .context("a line is no tally of `probity score --partial`")
    }
}
