//! One pass over some input, on all threads: record by record, or in batches of columns.
//!
//! Here the rules are kept that hold for every filter: `--where` and `--when`, bad lines,
//! needed fields, and the count of what was read.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Run, WhenFlag};
use crate::{
    io::{
        read::{Piece, ReadOptions, read},
        source::Source,
    },
    records::{
        batch::{Batch, Columns},
        chunk::{BadLine, Buffer, Chunk},
        condition::Condition,
        fields::{Field, Fields, Seen},
        json::Json,
        ordered::{Feed, guarded, ordered},
        scan::{Held, Record, Scanner},
    },
};

/// About as many reads as a core can have under way to its memory.
const RECORDS_AHEAD: usize = 32;

/// Reads one source, given its number, in place of the reader of tables.
pub type Job = Box<dyn Fn(usize, &Arc<Source>, &ReadOptions, Feed<'_, Piece>) -> Result<()> + Send>;

/// What a pass reads.
pub struct Input {
    pub sources: Vec<Arc<Source>>,
    keep: Vec<Condition>,
    work_on: Vec<Condition>,
    job: Option<Job>,
    is_shard: bool,
}

impl Input {
    /// `keep` are the conditions of `--where`.
    pub fn new(sources: Vec<Arc<Source>>, keep: Vec<Condition>) -> Self {
        Self { sources, keep, work_on: Vec::new(), job: None, is_shard: false }
    }

    /// Records that fail `--when` are copied to the output.
    pub fn when(self, flag: &WhenFlag) -> Self {
        Self { work_on: flag.when.clone(), ..self }
    }

    /// A shard may lack a needed field, which other shards may have.
    pub fn shard(self, is_shard: bool) -> Self {
        Self { is_shard, ..self }
    }

    /// Reads each source with `job`. One that fails is reported, and the others go on.
    pub fn read_by(self, job: Job) -> Self {
        Self { job: Some(job), ..self }
    }
}

/// What a pass read.
#[derive(Default)]
pub struct Account {
    pub read: u64,
    /// By `--where`.
    pub dropped: u64,
    /// By `--when`.
    pub passed: u64,
    pub seen: Seen,
}

/// Where a piece comes from.
#[derive(Clone, Copy)]
struct Origin {
    /// The number of its source.
    source: usize,
    /// Its place among the pieces of all sources.
    sequence: u64,
}

/// What became of one piece.
#[derive(Default)]
struct Outcome<T = ()> {
    read: u64,
    dropped: u64,
    passed: u64,
    out: Buffer,
    /// What the filter found out beside its output.
    finding: T,
    bad: Vec<BadLine>,
    note: Option<String>,
}

/// Conditions, each with its declared field.
struct Choice(Vec<(Field, Condition)>);

impl Choice {
    fn new(conditions: &[Condition], flag: &str, fields: &mut Fields) -> Self {
        let declare =
            |condition: &Condition| (fields.choosing(&condition.path, flag), condition.clone());
        Self(conditions.iter().map(declare).collect())
    }

    fn holds(&self, record: &Record<'_>) -> bool {
        self.0.iter().all(|(field, condition)| condition.holds(record.value(*field)))
    }
}

/// The lines of a piece, if it has any.
fn lines<T>(piece: Piece, outcome: &mut Outcome<T>) -> Result<Chunk> {
    match piece {
        Piece::Lines(chunk) => Ok(chunk),
        Piece::Deferred(render) => render(),
        Piece::Note(note) => {
            outcome.note = Some(note);
            Ok(Chunk::default())
        }
        Piece::RowGroup(_) => unreachable!("row groups are made only for a pass over columns"),
    }
}

impl Run {
    /// Calls `each` on every record with a thread's state, the number of the record's source and
    /// a buffer, and hands the buffers to `take` in order. A record that `each` refuses is a bad line.
    pub fn each_record<S: Send>(
        &mut self,
        input: Input,
        fields: Fields,
        start: impl Fn() -> S + Sync,
        each: impl Fn(&mut S, usize, &Record<'_>, &mut Vec<u8>) -> Result<(), String> + Sync,
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<(Vec<S>, Account)> {
        let each = |state: &mut S, source, record: &Record<'_>, out: &mut Vec<u8>, (): &mut ()| {
            each(state, source, record, out)
        };
        self.each_chunk(input, fields, start, each, |lines, ()| take(lines))
    }

    /// The same, with a finding for each buffer, such as the columns of its records.
    pub fn each_chunk<S: Send, T: Default + Send + 'static>(
        &mut self,
        input: Input,
        fields: Fields,
        start: impl Fn() -> S + Sync,
        each: impl Fn(&mut S, usize, &Record<'_>, &mut Vec<u8>, &mut T) -> Result<(), String> + Sync,
        take: impl FnMut(&[u8], T) -> Result<()>,
    ) -> Result<(Vec<S>, Account)> {
        self.each_chosen(input, fields, start, each, |_, _, _, _| {}, take)
    }

    /// As [`Self::each_record`] on a few records at a time, whose waits for memory can then overlap.
    pub fn each_few<S: Send>(
        &mut self,
        input: Input,
        fields: Fields,
        start: impl Fn() -> S + Sync,
        each: impl Fn(&mut S, usize, &[Record<'_>], &mut Vec<u8>) + Sync,
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<(Vec<S>, Account)> {
        let flush = |(state, held): &mut (S, Held), source, fields: &Fields, out: &mut Vec<u8>| {
            held.release(fields, |records| each(state, source, records, out));
        };
        let hold =
            |state: &mut (S, Held), source, record: &Record<'_>, out: &mut Vec<u8>, (): &mut ()| {
                state.1.push(record);
                if state.1.len() == RECORDS_AHEAD {
                    flush(state, source, record.fields, out);
                }
                Ok(())
            };
        let start = || (start(), Held::default());
        let (states, account) =
            self.each_chosen(input, fields, start, hold, flush, |lines, ()| take(lines))?;
        Ok((states.into_iter().map(|(state, _)| state).collect(), account))
    }

    /// `flush` writes whatever `each` has held back.
    fn each_chosen<S: Send, T: Default + Send + 'static>(
        &mut self,
        input: Input,
        mut fields: Fields,
        start: impl Fn() -> S + Sync,
        each: impl Fn(&mut S, usize, &Record<'_>, &mut Vec<u8>, &mut T) -> Result<(), String> + Sync,
        flush: impl Fn(&mut S, usize, &Fields, &mut Vec<u8>) + Sync,
        take: impl FnMut(&[u8], T) -> Result<()>,
    ) -> Result<(Vec<S>, Account)> {
        let keep = Choice::new(&input.keep, "--where", &mut fields);
        let work_on = Choice::new(&input.work_on, "--when", &mut fields);
        let work = |state: &mut S, scanner: &mut Scanner<'_>, Origin { source, .. }, piece| {
            let mut outcome = Outcome::default();
            outcome.bad = scanner.scan(lines(piece, &mut outcome)?, |record| {
                if !keep.holds(record) {
                    outcome.dropped += 1;
                } else if !work_on.holds(record) {
                    outcome.passed += 1;
                    flush(state, source, &fields, &mut outcome.out);
                    record.copy_to(&mut outcome.out);
                } else {
                    each(state, source, record, &mut outcome.out, &mut outcome.finding)?;
                }
                outcome.read += 1;
                Ok(())
            });
            flush(state, source, &fields, &mut outcome.out);
            Ok(outcome)
        };
        self.pass(input, &fields, false, start, work, take)
    }

    /// Hands every record to `take` as it came.
    pub fn copy(
        &mut self,
        input: Input,
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Account> {
        let mut fields = Fields::default();
        let keep = Choice::new(&input.keep, "--where", &mut fields);
        let work = |(): &mut (), scanner: &mut Scanner<'_>, _, piece| {
            let mut outcome = Outcome::default();
            let chunk = lines(piece, &mut outcome)?;
            if keep.0.is_empty() && chunk.needs_no_scan() {
                return Ok(Outcome {
                    read: memchr::memchr_iter(b'\n', &chunk.bytes).count() as u64,
                    out: chunk.bytes,
                    bad: chunk.bad,
                    ..outcome
                });
            }
            outcome.bad = scanner.scan(chunk, |record| {
                outcome.read += 1;
                if keep.holds(record) {
                    record.copy_to(&mut outcome.out)
                } else {
                    outcome.dropped += 1
                }
                Ok(())
            });
            Ok(outcome)
        };
        Ok(self.pass(input, &fields, false, || (), work, |lines, ()| take(lines))?.1)
    }

    /// Calls `each` on batches of the declared columns with a thread's state, in no set order.
    pub fn each_batch<S: Send>(
        &mut self,
        input: Input,
        mut fields: Fields,
        mut columns: Columns,
        start: impl Fn() -> S + Sync,
        each: impl Fn(&mut S, &Batch) + Sync,
    ) -> Result<(Vec<S>, Account)> {
        let mut unwanted = Vec::new();
        for (field, condition) in Choice::new(&input.keep, "--where", &mut fields).0 {
            // Null has code 0, so the code says whether a value is judged otherwise than null is.
            let keeps_null = condition.holds(Json::NULL);
            let coder =
                Arc::new(move |value: Json<'_>| u32::from(condition.holds(value) != keeps_null));
            unwanted.push((columns.coded(field, coder), u32::from(keeps_null)));
        }
        let work =
            |(state, batch): &mut (S, Batch), scanner: &mut Scanner<'_>, origin: Origin, piece| {
                let (mut outcome, mut read, mut kept) = (Outcome::default(), 0, 0);
                let mut count = |batch: &mut Batch| {
                    batch.place = (origin.sequence << 32) + read;
                    read += batch.rows as u64;
                    batch.finish(&unwanted);
                    kept += batch.rows as u64;
                    if batch.rows > 0 {
                        each(state, batch);
                    }
                };
                if let Piece::RowGroup(group) = piece {
                    group.scan(batch, scanner.seen(), count)?;
                } else {
                    batch.clear();
                    outcome.bad = scanner.scan(lines(piece, &mut outcome)?, |record| {
                        batch.push(record);
                        Ok(())
                    });
                    count(batch);
                }
                Ok(Outcome { read, dropped: read - kept, ..outcome })
            };
        let (states, account) = self.pass(
            input,
            &fields,
            true,
            || (start(), Batch::new(&columns)),
            work,
            |_, ()| Ok(()),
        )?;
        Ok((states.into_iter().map(|(state, _)| state).collect(), account))
    }

    fn pass<S: Send, T: Send + 'static>(
        &mut self,
        input: Input,
        fields: &Fields,
        columns_only: bool,
        start: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, &mut Scanner<'_>, Origin, Piece) -> Result<Outcome<T>> + Sync,
        mut take: impl FnMut(&[u8], T) -> Result<()>,
    ) -> Result<(Vec<S>, Account)> {
        let (sources, forgiving, is_shard) =
            (input.sources.clone(), input.job.is_some(), input.is_shard);
        let wanted = fields
            .all()
            .filter(|&field| fields.steps(field).len() == 1)
            .map(|field| fields.name(field))
            .collect();
        let (options, columns) =
            (ReadOptions { wanted, ..self.options.clone() }, columns_only.then(|| fields.clone()));
        let produce = move |feed: Feed<'_, (Origin, Result<Piece>)>| {
            let mut sequence = 0;
            let mut feed = |source, piece| {
                sequence += 1;
                feed((Origin { source, sequence }, piece))
            };
            for (number, source) in input.sources.iter().enumerate() {
                let pieces = &mut |piece| feed(number, Ok(piece));
                let outcome = guarded(|| match &input.job {
                    Some(job) => job(number, source, &options, pieces),
                    None => read(source, &options, columns.as_ref(), pieces),
                });
                outcome.or_else(|error| feed(number, Err(error)))?;
            }
            Ok(())
        };
        let work = |(state, scanner): &mut (S, Scanner<'_>),
                    (origin, piece): (Origin, Result<Piece>)| {
            Ok((origin.source, guarded(|| work(state, scanner, origin, piece?))))
        };
        let (mut account, mut failed) =
            (Account { seen: Seen::new(fields), ..Account::default() }, None);
        let (threads, starts) = (self.options.threads, starts(&sources));
        let settle = |(number, outcome): (usize, Result<Outcome<T>>)| {
            let source = &sources[number];
            let outcome = match outcome.with_context(|| source.name()) {
                Err(error) if forgiving => {
                    if failed.replace(number) != Some(number) {
                        self.skip_file(&error);
                    }
                    return Ok(());
                }
                outcome => outcome?,
            };
            account.read += outcome.read;
            account.dropped += outcome.dropped;
            account.passed += outcome.passed;
            outcome
                .note
                .into_iter()
                .for_each(|note| self.note(format!("{}: {note}", source.name())));
            outcome.bad.into_iter().try_for_each(|bad| self.reject(source, bad))?;
            let bytes = starts
                .as_ref()
                .map(|starts| (starts[number] + source.position(), starts[sources.len()]));
            self.console.progress(account.read, bytes);
            if outcome.out.is_empty() { Ok(()) } else { take(&outcome.out, outcome.finding) }
        };
        let mut threads =
            ordered(threads, produce, || (start(), Scanner::new(fields)), work, settle)?;
        self.console.end_progress();
        threads.iter_mut().for_each(|(_, scanner)| account.seen.merge(scanner.seen()));
        if account.read > 0 && !is_shard {
            let is_idle = account.passed > 0 && account.passed + account.dropped == account.read;
            let checked = if is_idle {
                fields.unused().check(&account.seen)
            } else {
                fields.check(&account.seen)
            };
            checked.map_err(|error| self.with_notes(error))?;
        }
        Ok((threads.into_iter().map(|(state, _)| state).collect(), account))
    }
}

/// Where each source starts among the bytes of all, and their end. `None` with a pipe among them.
fn starts(sources: &[Arc<Source>]) -> Option<Vec<u64>> {
    let mut starts = vec![0];
    for source in sources {
        starts.push(starts[starts.len() - 1] + source.size?);
    }
    Some(starts)
}
