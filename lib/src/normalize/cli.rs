//! The command line of `normalize`.

use std::{path::PathBuf, str::FromStr};

use anyhow::{Context, Result, ensure};
use regex::Regex;

use super::{
    aliases::Aliases,
    edit::{Book, Editor, Screen, Target, Unified},
    reruns,
};
use crate::{
    cli::{InputFlags, OutputFlags, Run, Status, WhenFlag},
    domain::FieldPath,
    io::spool::Spool,
    records::{fields::Fields, json::to_string, scan::Record, splice::Splice},
    text::phrase::breakdown,
};

const HELP: &str = "\
Example: probity normalize --labels verdict,truth --aliases labels.toml answers.ndjson

Repairs text, unifies labels and screens samples. Repair is NFKC where that loses nothing, \
look-alike radicals to ordinary characters, and no invisible characters.

Reads text and quote unless --fields names others. Writes those fields, and normalize. Records \
that are screened out stay, with the status excluded, and score counts them apart.";

/// Repair text, unify labels and screen samples
#[derive(Debug, clap::Parser)]
#[command(name = "normalize", bin_name = "probity normalize", version, long_about = HELP)]
pub struct Args {
    /// The fields to repair [default: text,quote]
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    fields: Vec<FieldPath>,
    /// Trim, fold and upper-case these fields, and lists in them
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    labels: Vec<FieldPath>,
    /// A TOML file of CANONICAL = ["other", "spellings"] for those labels
    #[arg(long, value_name = "FILE", requires = "labels")]
    aliases: Option<PathBuf>,
    /// Rename a field; the other flags use the new name
    #[arg(long, value_name = "OLD=NEW", value_delimiter = ',')]
    rename: Vec<Assignment>,
    /// Give every record this text in a field
    #[arg(long, value_name = "FIELD=TEXT")]
    set: Vec<Assignment>,
    /// Screen out records whose text is shorter
    #[arg(long, value_name = "N")]
    min_chars: Option<usize>,
    /// Screen out records whose text does not match
    #[arg(long, value_name = "REGEX")]
    require: Vec<Regex>,
    /// Screen out records whose text matches
    #[arg(long, value_name = "REGEX")]
    exclude: Vec<Regex>,
    /// Screen out all but the last record that shares these fields
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    last_by: Vec<FieldPath>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    when: WhenFlag,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Clone, Debug)]
struct Assignment(FieldPath, String);

impl FromStr for Assignment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (field, value) = text.split_once('=').ok_or("write a field, = and what it becomes")?;
        Ok(Self(field.parse()?, value.into()))
    }
}

/// Runs the filter.
pub fn run(args: Args) -> Result<Status> {
    let mut run = Run::start("normalize", &args.input, args.output.output.as_deref())?;
    let mut fields = Fields::default();
    let editor = args.editor(&mut fields, &run)?;
    let mut writer = run.writer(&args.output)?;
    let each = |(splice, unified, counts): &mut (Splice, Unified, [u64; 3]),
                _,
                record: &Record<'_>,
                out: &mut Vec<u8>| {
        let edited = editor.edit(record, splice, unified);
        edited.key.inspect(|key| reruns::write_key(key, edited.book, out));
        splice.write_with_book(record, editor.book, &edited.book, out);
        counts[match edited.book {
            Book::Ok => 0,
            Book::Repaired => 1,
            Book::Excluded { .. } => 2,
        }] += 1;
        Ok(())
    };
    let mut spool = (!args.last_by.is_empty()).then(Spool::new).transpose()?;
    let take =
        |lines: &[u8]| spool.as_mut().map_or_else(|| writer.put(lines), |spool| spool.push(lines));
    let input = run.input(&args.input)?.when(&args.when);
    let (threads, account) = run.each_record(input, fields, Default::default, each, take)?;
    let superseded =
        spool.map_or(Ok([0; 2]), |spool| reruns::write(&spool.finish()?, &mut writer))?;
    writer.commit(run.options.threads)?;
    let [ok, repaired, excluded] =
        [0, 1, 2].map(|status| threads.iter().map(|(.., counts)| counts[status]).sum::<u64>());
    let counts =
        [ok - superseded[0], repaired - superseded[1], excluded + superseded[0] + superseded[1]];
    run.finish(&account, &breakdown(counts.into_iter().zip(["ok", "repaired", "excluded"])))
}

impl Args {
    fn editor(&self, fields: &mut Fields, run: &Run) -> Result<Editor> {
        let mut plan = Plan { fields, targets: Vec::new() };
        for Assignment(old, new) in &self.rename {
            let (old, new) = (
                plan.fields.needed(old, "check --rename"),
                new.parse().map_err(anyhow::Error::msg)?,
            );
            let target = plan.target(&new)?;
            plan.targets[target].renamed_from.push(old);
        }
        for Assignment(path, text) in &self.set {
            let target = plan.target(path)?;
            plan.targets[target].constant = Some(to_string(text));
        }
        let defaults = ["text", "quote"].map(FieldPath::dotted);
        for path in if self.fields.is_empty() { &defaults[..] } else { &self.fields } {
            let target = if self.fields.is_empty() {
                plan.target(path)?
            } else {
                plan.needed(path, "check --fields")?
            };
            plan.targets[target].repairs = true;
        }
        for path in &self.labels {
            let target = plan.needed(path, "check --labels")?;
            plan.targets[target].is_label = true;
        }
        let screen = Screen {
            min_chars: self.min_chars,
            required: self.require.clone(),
            excluded: self.exclude.clone(),
        };
        let screened = screen
            .is_used()
            .then(|| plan.needed(&defaults[0], "screening reads it; make it with --rename"))
            .transpose()?;
        let keys = self
            .last_by
            .iter()
            .map(|path| plan.needed(path, "check --last-by"))
            .collect::<Result<_>>()?;
        let read = |path: &PathBuf| {
            Aliases::parse(&run.read_text(path)?).with_context(|| path.display().to_string())
        };
        let aliases = self.aliases.as_ref().map(read).transpose()?.unwrap_or_default();
        Ok(Editor {
            book: plan.fields.book("normalize"),
            reason: plan.fields.named("normalize.reason"),
            targets: plan.targets,
            aliases,
            screen,
            screened,
            keys,
        })
    }
}

/// The fields that the flags name, each once.
struct Plan<'a> {
    fields: &'a mut Fields,
    targets: Vec<Target>,
}

impl Plan<'_> {
    fn target(&mut self, path: &FieldPath) -> Result<usize> {
        ensure!(
            path.steps()[0] != "normalize",
            "`normalize` holds the bookkeeping; name another field"
        );
        let field = self.fields.add(path);
        Ok(self.targets.iter().position(|target| target.field == field).unwrap_or_else(|| {
            self.targets.push(Target {
                field,
                renamed_from: Vec::new(),
                constant: None,
                repairs: false,
                is_label: false,
            });
            self.targets.len() - 1
        }))
    }

    /// A target that some record must have, unless another flag makes it.
    fn needed(&mut self, path: &FieldPath, way_out: &str) -> Result<usize> {
        let index = self.target(path)?;
        let target = &self.targets[index];
        if target.constant.is_none() && target.renamed_from.is_empty() {
            self.fields.need(&[target.field], way_out);
        }
        Ok(index)
    }
}
