//! The command line of `parse-verdict`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::{
    answer, find::is_cut_short, items::Items, lint::Coverage, notes::ParseStatus, schema::Schema,
};
use crate::{
    cli::{InputFlags, OutputFlags, Rate, Run, Status, WhenFlag},
    domain::{FieldPath, Label},
    records::{
        fields::{Field, Fields},
        json::write_by_serde,
        scan::Record,
        splice::Splice,
    },
    text::phrase::{breakdown, counted, grouped},
};

const HELP: &str = "\
Example: echo '{\"text\": \"**Verdict:** Buy\\nConfidence: 80%\"}' | probity parse-verdict

Turns a model's raw answer into typed fields. What it did not clearly say is null with a reason, \
never a default or a guess.

Reads reply, or text where there is no reply. Writes each property of the schema, and parse. The \
built-in schema has verdict (BUY, ACCUMULATE, HOLD, TRIM or SELL), confidence and amount.";

/// Turn raw model output into typed fields
#[derive(Debug, clap::Parser)]
#[command(name = "parse-verdict", bin_name = "probity parse-verdict", version, long_about = HELP)]
pub struct Args {
    /// The JSON Schema of an answer [default: a trading verdict]
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// Ask only for a verdict that is one of these
    #[arg(
        long,
        value_name = "A,B,C",
        value_delimiter = ',',
        conflicts_with = "schema",
        allow_hyphen_values = true
    )]
    labels: Vec<String>,
    /// The field with the answer [default: reply, else text]
    #[arg(long, value_name = "FIELD")]
    field: Option<FieldPath>,
    /// Write the properties under this field, not at the top level
    #[arg(long, value_name = "FIELD")]
    into: Option<FieldPath>,
    /// Write one record for each item of this list of the schema
    #[arg(long, value_name = "FIELD", conflicts_with = "into")]
    each: Option<String>,
    /// Read only the last Markdown section whose heading starts with this
    #[arg(long, value_name = "HEADING")]
    section: Option<String>,
    /// Exit with status 1 when a larger share of records is degraded, or there are none
    #[arg(long, value_name = "RATE")]
    max_degraded: Option<Rate>,
    /// Exit with status 1 unless the records show each kind of jitter that the schema invites
    #[arg(long)]
    lint_fixtures: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    when: WhenFlag,
    #[command(flatten)]
    output: OutputFlags,
}

/// One thread's counts.
#[derive(Default)]
struct Tally {
    splice: Splice,
    /// By [`ParseStatus`].
    statuses: [u64; 4],
    coverage: Coverage,
    /// With `--each`: the records written, and the answers that gave none.
    items: [u64; 2],
}

/// Where the properties go.
enum Target {
    Each(Vec<Field>),
    Into(Field),
}

/// Runs the filter.
pub fn run(args: Args) -> Result<Status> {
    let mut run = Run::start("parse-verdict", &args.input, args.output.output.as_deref())?;
    let schema = args.schema(&run)?;
    let mut writer = run.writer(&args.output)?;
    let mut fields = Fields::default();
    let answers = match &args.field {
        Some(path) => vec![fields.add(path)],
        None => vec![fields.named("reply"), fields.named("text")],
    };
    fields.need(&answers, "name the answer's field with --field");
    let (book, finish_reason) = (fields.book("parse"), fields.named("ask.finish_reason"));
    let target = args.target(&schema, &mut fields)?;
    let list = |list: &String| {
        let properties = schema
            .item_properties(list)
            .with_context(|| format!("the schema has no list `{list}`; check --each"))?;
        ensure!(
            !properties.iter().any(|name| name == "parse"),
            "an item's `parse` would meet the bookkeeping; rename it"
        );
        Ok(Items { list: list.clone(), properties })
    };
    let items = args.each.as_ref().map(list).transpose()?;
    let each = |tally: &mut Tally, _, record: &Record<'_>, out: &mut Vec<u8>| {
        // A null reply is a failed call. The text beside it is the prompt's document, not an answer.
        let field = answers
            .iter()
            .copied()
            .find(|&field| record.get(field).is_some())
            .unwrap_or(answers[0]);
        let cut = record.value(finish_reason).text().is_some_and(|reason| is_cut_short(&reason));
        let parsed = answer::parse(record.value(field), cut, &schema, args.section.as_deref());
        target.set(&mut tally.splice, record, &schema, &parsed.values);
        let start = out.len();
        let write_book = |out: &mut Vec<u8>| write_by_serde(out, &parsed.book);
        tally.splice.write_with_book_by(record, book, write_book, out);
        if let Some(items) = &items {
            let written =
                items.write(String::from_utf8_lossy(&out.split_off(start)).trim_end(), out) as u64;
            tally.items = [tally.items[0] + written, tally.items[1] + u64::from(written == 0)];
        }
        tally.statuses[parsed.book.status as usize] += 1;
        parsed.book.notes.iter().for_each(|note| tally.coverage.add(note));
        Ok(())
    };
    let input = run.input(&args.input)?.when(&args.when);
    let (tallies, account) =
        run.each_record(input, fields, Tally::default, each, |lines| writer.put(lines))?;
    writer.commit(run.options.threads)?;

    let counts =
        [0, 1, 2, 3].map(|status| tallies.iter().map(|tally| tally.statuses[status]).sum::<u64>());
    let (all, degraded) = (counts.iter().sum::<u64>(), counts[ParseStatus::Degraded as usize]);
    if args.max_degraded.is_some_and(|most| all == 0 || degraded as f64 / all as f64 > most.0) {
        run.fail_check(&format!(
            "{} of {} degraded, which fails --max-degraded",
            grouped(degraded),
            counted(all, "record")
        ));
    }
    if items.is_some() {
        let [written, empty] =
            [0, 1].map(|which| tallies.iter().map(|tally| tally.items[which]).sum());
        run.note(breakdown([(written, "written"), (empty, "with an empty list")]));
    }
    let lacking = tallies
        .iter()
        .map(|tally| tally.coverage)
        .fold(Coverage::default(), Coverage::merge)
        .lacking(&schema);
    if args.lint_fixtures && !lacking.is_empty() {
        run.fail_check(&format!(
            "no fixture is noted as {}; add an answer of each such class",
            lacking.join(", ")
        ));
    }
    run.finish(
        &account,
        &breakdown(counts.into_iter().zip(["ok", "repaired", "partial", "degraded"])),
    )
}

impl Args {
    fn schema(&self, run: &Run) -> Result<Schema> {
        if let Some(path) = &self.schema {
            return Schema::parse(&run.read_text(path)?)
                .with_context(|| path.display().to_string());
        }
        let labels: Vec<&str> = self.labels.iter().map(|label| label.trim()).collect();
        for (index, label) in labels.iter().enumerate() {
            if label.is_empty()
                || labels[..index].iter().any(|earlier| Label::new(earlier) == Label::new(label))
            {
                bail!(
                    "--labels has an empty or repeated label; write distinct ones, such as yes,no"
                );
            }
        }
        if labels.is_empty() { Schema::built_in() } else { Schema::of_labels(&labels) }
    }

    fn target(&self, schema: &Schema, fields: &mut Fields) -> Result<Target> {
        if let Some(path) = &self.into {
            ensure!(
                path.steps()[0] != "parse",
                "`parse` holds the bookkeeping; give --into another name"
            );
            return Ok(Target::Into(fields.add(path)));
        }
        let names = || schema.root().properties.iter().map(|property| &property.name);
        ensure!(
            names().all(|name| name != "parse"),
            "the schema's `parse` would meet the bookkeeping; pass --into"
        );
        Ok(Target::Each(names().map(|name| fields.add(&FieldPath::key(name))).collect()))
    }
}

impl Target {
    fn set(
        &self,
        splice: &mut Splice,
        record: &Record<'_>,
        schema: &Schema,
        values: &[Option<String>],
    ) {
        match self {
            Self::Each(fields) => {
                for (&field, value) in fields.iter().zip(values) {
                    // An optional field that the answer omits keeps the record's own value.
                    if value.is_some() || record.get(field).is_none() {
                        splice.set_json(
                            record,
                            field,
                            value.as_deref().unwrap_or("null").as_bytes(),
                        );
                    }
                }
            }
            Self::Into(field) => {
                let own = record.value(*field);
                let members =
                    schema.root().properties.iter().zip(values).map(|(property, value)| {
                        let kept = || own.get(&property.name).map_or("null", |kept| kept.0);
                        property.prefix.clone() + value.as_deref().unwrap_or_else(kept)
                    });
                splice.set_json(
                    record,
                    *field,
                    format!("{{{}}}", members.collect::<Vec<_>>().join(",")).as_bytes(),
                );
            }
        }
    }
}
