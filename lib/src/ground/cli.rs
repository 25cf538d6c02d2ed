//! The command line of `ground`.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Context, Result, bail};
use foldhash::HashMap;

use super::{
    corpus::Corpus,
    document::Document,
    verdict::{Verdict, judge},
};
use crate::{
    cli::{Input, InputFlags, OutputFlags, Rate, Run, Status, WhenFlag},
    domain::FieldPath,
    figures::GroundStatus,
    io::format::Format,
    records::{
        fields::{Field, Fields},
        json::{Json, Kind, name_of},
        scan::Record,
        splice::Splice,
    },
    text::phrase::{breakdown, counted, excerpt, grouped},
};

const HELP: &str = "\
Example: probity ground --docs docs.ndjson claims.ndjson

Finds each quote in its source and replaces it with the source's own words, or says why it will \
not. A quote is accepted only when every difference is known to be harmless.

Documents have id and text. Records have quote and doc_id; without a doc_id, all documents are \
searched. Writes quote and ground.";

/// Find each quote in its source, or refuse it
#[derive(Debug, clap::Parser)]
#[command(name = "ground", bin_name = "probity ground", version, long_about = HELP)]
pub struct Args {
    /// A table of documents, as ingest writes them; repeat it for several
    #[arg(long, value_name = "FILE", required_unless_present = "source")]
    docs: Vec<PathBuf>,
    /// The field in which each record carries its own source, or a list of them
    #[arg(long, value_name = "FIELD", conflicts_with = "docs")]
    source: Option<FieldPath>,
    /// The field with the quote
    #[arg(long, value_name = "FIELD", default_value = "quote")]
    quote: FieldPath,
    /// The field with the id of the document cited [default: doc_id]
    #[arg(long, value_name = "FIELD")]
    doc_id: Option<FieldPath>,
    /// Exit with status 1 when a smaller share of all records is grounded
    #[arg(long, value_name = "RATE")]
    fail_under: Option<Rate>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    when: WhenFlag,
    #[command(flatten)]
    output: OutputFlags,
}

/// The documents of `--docs`.
struct Library {
    corpus: Corpus,
    /// `None` for a document that has no text.
    by_id: HashMap<String, Option<usize>>,
}

/// One thread's counts, and the last source that a record carried, which the next often repeats.
#[derive(Default)]
struct Tally {
    splice: Splice,
    statuses: BTreeMap<GroundStatus, u64>,
    carried: Option<(String, Corpus)>,
}

/// Runs the filter.
pub fn run(args: Args) -> Result<Status> {
    let mut run = Run::start("ground", &args.input, args.output.output.as_deref())?;
    let mut writer = run.writer(&args.output)?;
    let input = run.input(&args.input)?.when(&args.when);
    let library = Library::load(&args.docs, &mut run)?;
    let mut fields = Fields::default();
    let quote = fields.needed(&args.quote, "name the quote's field with --quote");
    let source = args.source.as_ref().map(|path| fields.needed(path, "check --source"));
    let doc_id = fields.redirected("doc_id", args.doc_id.as_ref());
    let (id, ingested, book) =
        (fields.named("id"), fields.named("ingest.format"), fields.book("ground"));
    let field = Some(args.quote.to_string()).filter(|name| name != "quote");
    let each = |tally: &mut Tally, _, record: &Record<'_>, out: &mut Vec<u8>| {
        let own_id = || record.get(ingested).and_then(|_| record.value(id).key());
        let cited = record.value(doc_id).key().filter(|cited| !cited.is_empty()).or_else(own_id);
        let mut verdict = match record.value(quote).text().filter(|text| !text.trim().is_empty()) {
            None => {
                Verdict::refusal(GroundStatus::NoQuote, "the quote is missing, blank or not text")
            }
            Some(text) => match source {
                Some(source) => tally.judge_carried(record, source, cited.as_deref(), &text),
                None => library.judge(cited.as_deref(), &text),
            },
        };
        verdict.grounding.field.clone_from(&field);
        if let Some(verbatim) = verdict
            .verbatim
            .filter(|verbatim| record.value(quote).text().as_deref() != Some(verbatim))
        {
            tally.splice.set(record, quote, &verbatim);
        }
        tally.splice.write_with_book(record, book, &verdict.grounding, out);
        *tally.statuses.entry(verdict.grounding.status).or_default() += 1;
        Ok(())
    };
    let (tallies, account) =
        run.each_record(input, fields, Tally::default, each, |lines| writer.put(lines))?;
    writer.commit(run.options.threads)?;

    let mut statuses: BTreeMap<GroundStatus, u64> = BTreeMap::new();
    tallies
        .iter()
        .flat_map(|tally| &tally.statuses)
        .for_each(|(&status, count)| *statuses.entry(status).or_default() += count);
    let all: u64 = statuses.values().sum();
    let grounded: u64 = statuses
        .iter()
        .filter(|(status, _)| status.grounded() == Some(true))
        .map(|(_, count)| count)
        .sum();
    // With no records, nothing has been shown to be grounded.
    if args.fail_under.is_some_and(|least| (grounded as f64 / all.max(1) as f64) < least.0) {
        run.fail_check(&format!(
            "{} of {} grounded, which fails --fail-under",
            grouped(grounded),
            counted(all, "quote")
        ));
    }
    let names: Vec<_> = statuses.iter().map(|(status, &count)| (count, name_of(status))).collect();
    run.finish(&account, &breakdown(names.iter().map(|(count, name)| (*count, name.as_str()))))
}

fn text_of(value: Json<'_>) -> Option<String> {
    value.text().filter(|text| !text.trim().is_empty()).map(String::from)
}

impl Tally {
    fn judge_carried(
        &mut self,
        record: &Record<'_>,
        source: Field,
        id: Option<&str>,
        quote: &str,
    ) -> Verdict {
        let source = record.value(source);
        if self.carried.as_ref().is_none_or(|(last, _)| last != source.0) {
            // The items of a list go by their places in it.
            let items =
                source.items().into_iter().enumerate().filter_map(|(at, item)| {
                    Some(Document::new(Some(at.to_string()), text_of(item)?))
                });
            let documents: Vec<_> =
                items.chain(text_of(source).map(|text| Document::new(None, text))).collect();
            self.carried = Corpus::new(documents).ok().map(|corpus| (source.0.to_owned(), corpus));
        }
        let Some((_, corpus)) =
            self.carried.as_mut().filter(|(_, corpus)| !corpus.documents.is_empty())
        else {
            return Verdict::refusal(
                GroundStatus::NoSource,
                "the source is missing, blank or not text",
            );
        };
        if source.kind() == Kind::Text {
            corpus.documents[0].id = id.map(String::from);
        }
        judge(corpus, None, quote)
    }
}

impl Library {
    fn load(paths: &[PathBuf], run: &mut Run) -> Result<Self> {
        let sources: Vec<_> =
            paths.iter().map(|path| run.source(path, Format::of(path))).collect::<Result<_>>()?;
        let mut fields = Fields::default();
        let [id, text] = ["id", "text"].map(|name| {
            fields.needed(
                &FieldPath::dotted(name),
                "a document needs it, and `probity ingest` writes it",
            )
        });
        let fold = |read: &mut Vec<_>, source, record: &Record<'_>, _: &mut Vec<u8>| {
            let (id, text) =
                (record.value(id).key().map(String::from), text_of(record.value(text)));
            read.push(((source, record.place), Document::new(id, text.unwrap_or_default())));
            Ok(())
        };
        let read = run
            .each_record(
                Input::new(sources.clone(), Vec::new()),
                fields,
                Vec::new,
                fold,
                |_| Ok(()),
            )
            .context("in --docs")?;
        let mut read: Vec<((usize, u64), Document)> = read.0.into_iter().flatten().collect();
        read.sort_unstable_by_key(|(place, _)| *place);
        let (mut documents, mut by_id) =
            (Vec::<Document>::new(), HashMap::<String, Option<usize>>::default());
        for ((source, line), mut document) in read {
            let place = || format!("{}:{line}", sources[source].name());
            let id = document.id.get_or_insert_with(place).clone();
            match by_id.get(&id).copied().flatten() {
                _ if document.text.is_empty() => _ = by_id.entry(id).or_default(),
                Some(earlier) if documents[earlier].text == document.text => {}
                Some(_) => bail!(
                    "{}: the id {} already belongs to another text; give each document its own",
                    place(),
                    excerpt(&id)
                ),
                None => {
                    by_id.insert(id, Some(documents.len()));
                    documents.push(document);
                }
            }
        }
        Ok(Self { corpus: Corpus::new(documents)?, by_id })
    }

    fn judge(&self, cited: Option<&str>, quote: &str) -> Verdict {
        match cited.map(|id| (id, self.by_id.get(id))) {
            None if self.corpus.documents.is_empty() => {
                Verdict::refusal(GroundStatus::NoSource, "no document has text")
            }
            None => judge(&self.corpus, None, quote),
            Some((_, Some(&Some(document)))) => judge(&self.corpus, Some(document), quote),
            Some((id, Some(None))) => Verdict::refusal(
                GroundStatus::NoSource,
                format!("the document {} has no text", excerpt(id)),
            ),
            Some((id, None)) => Verdict::refusal(
                GroundStatus::NoSource,
                format!("there is no document {}", excerpt(id)),
            ),
        }
    }
}
