//! Joining outcomes that are no prices, such as people's labels, on a key.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result, bail};
use foldhash::HashMap;
use indexmap::IndexMap;
use serde::Serialize;

use crate::{
    cli::{Account, Input, Run},
    domain::{DateOrder, FieldPath, ResolveStatus, WrittenDate},
    io::{output::RecordWriter, source::Source},
    records::{
        fields::{Field, Fields},
        json::Json,
        scan::Record,
        splice::Splice,
    },
    text::phrase::{breakdown, counted, excerpt},
};

#[derive(Serialize)]
struct Book {
    status: ResolveStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Reason {
    NoOutcome,
}

struct Outcome {
    line: u64,
    /// The row's fields other than the key, as JSON.
    values: IndexMap<Field, String, foldhash::fast::RandomState>,
    matched: AtomicBool,
}

#[derive(Default)]
struct Tally {
    splice: Splice,
    ok: u64,
    pending: u64,
    overwrote: u64,
}

fn declare(keys: &[FieldPath], fields: &mut Fields) -> Vec<Field> {
    keys.iter().map(|key| fields.needed(key, "check --key")).collect()
}

/// A table's dates have become ISO, so a date is one key however it is spelled.
fn key_of(record: &Record<'_>, keys: &[Field]) -> Option<Vec<String>> {
    let text = |&key: &Field| {
        let (text, mut iso) = (record.value(key).key()?, Vec::new());
        let date = WrittenDate::parse(&text).filter(|date| date.only_day().is_some());
        date.and_then(|date| {
            DateOrder::ALL.into_iter().find_map(|order| date.write(order, &mut iso))
        });
        Some(
            String::from_utf8(iso)
                .ok()
                .filter(|iso| !iso.is_empty())
                .unwrap_or_else(|| text.into()),
        )
    };
    keys.iter().map(text).collect()
}

/// Copies the matching row's fields into each record. Returns what was read and the summary's details.
pub fn join(
    run: &mut Run,
    table: &Arc<Source>,
    keys: &[FieldPath],
    input: Input,
    writer: &mut RecordWriter,
) -> Result<(Account, String)> {
    let mut fields = Fields::default();
    let (book, truth, key_fields) =
        (fields.book("resolve"), fields.named("truth"), declare(keys, &mut fields));
    let outcomes = load(run, table, keys, &mut fields)?;
    let each = |tally: &mut Tally, _, record: &Record<'_>, out: &mut Vec<u8>| {
        let splice = &mut tally.splice;
        let outcome = key_of(record, &key_fields).and_then(|key| outcomes.get(&key));
        let settled = outcome.is_some_and(|outcome| {
            outcome.matched.store(true, Ordering::Relaxed);
            outcome
                .values
                .iter()
                .for_each(|(&field, value)| splice.set_json(record, field, value.as_bytes()));
            outcome.values.get(&truth).is_none_or(|truth| !Json(truth).is_null())
        });
        tally.overwrote += u64::from(!splice.overwritten().is_empty());
        if outcome.is_none() {
            splice.set_json(record, truth, b"null");
        }
        let (count, status, reason) = if settled {
            (&mut tally.ok, ResolveStatus::Ok, None)
        } else {
            (&mut tally.pending, ResolveStatus::Pending, Some(Reason::NoOutcome))
        };
        *count += 1;
        splice.write_with_book(record, book, &Book { status, reason }, out);
        Ok(())
    };
    let (tallies, account) =
        run.each_record(input, fields, Tally::default, each, |lines| writer.put(lines))?;
    let sum = |count: fn(&Tally) -> u64| tallies.iter().map(count).sum::<u64>();
    let unmatched =
        outcomes.values().filter(|outcome| !outcome.matched.load(Ordering::Relaxed)).count();
    if unmatched > 0 {
        run.note(format!("{} matched nothing", counted(unmatched as u64, "outcome")));
    }
    if let overwrote @ 1.. = sum(|tally| tally.overwrote) {
        run.note(format!(
            "outcomes replaced values in {} (see resolve.was)",
            counted(overwrote, "record")
        ));
    }
    Ok((
        account,
        breakdown([(sum(|tally| tally.ok), "ok"), (sum(|tally| tally.pending), "pending")]),
    ))
}

/// Reads the outcomes, and declares their fields among those of the records.
fn load(
    run: &mut Run,
    table: &Arc<Source>,
    keys: &[FieldPath],
    written: &mut Fields,
) -> Result<HashMap<Vec<String>, Outcome>> {
    let mut fields = Fields::default();
    let key_fields = declare(keys, &mut fields);
    let each = |rows: &mut Vec<_>, _, record: &Record<'_>, _: &mut Vec<u8>| {
        rows.push((record.place, key_of(record, &key_fields), record.line.to_owned()));
        Ok(())
    };
    let read = run.each_record(
        Input::new(vec![Arc::clone(table)], Vec::new()),
        fields,
        Vec::new,
        each,
        |_| Ok(()),
    );
    let mut rows = read.context("in --outcomes")?.0.concat();
    rows.sort_unstable_by_key(|row| row.0);
    let mut outcomes: HashMap<Vec<String>, Outcome> = HashMap::default();
    let mut keyless = 0;
    for (line, key, row) in rows {
        let Some(key) = key else {
            keyless += 1;
            continue;
        };
        if let Some(first) = outcomes.get(&key) {
            let (file, key) = (table.name(), excerpt(&key.join(", ")));
            bail!("{file}:{line}: the key {key} is also on line {}; remove one", first.line);
        }
        let copied = Json(&row).members().filter(|(name, _)| {
            name != "resolve" && keys.iter().all(|key| key.steps() != [&**name])
        });
        let values = copied
            .map(|(name, value)| (written.add(&FieldPath::key(&name)), value.0.to_owned()))
            .collect();
        outcomes.insert(key, Outcome { line, values, matched: AtomicBool::new(false) });
    }
    if keyless > 0 {
        run.note(format!("{} without a key", counted(keyless, "outcome")));
    }
    Ok(outcomes)
}
