//! The command line of `ask`.

use std::{
    env,
    num::{NonZeroU16, NonZeroU32},
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Context, Result, anyhow, ensure};
use crossbeam_channel::{Receiver, Sender, bounded};

use super::{
    cache::Cache,
    caller::{AskStatus, Caller},
    job::{Asker, Job, Subject},
    seats::{Prompt, Seat, SeatsFile, Wording},
    server::Server,
};
use crate::{
    cli::{Account, InputFlags, Lapse, OutputFlags, Rate, Run, Status, WhenFlag},
    domain::FieldPath,
    io::output::RecordWriter,
    records::{
        fields::Fields,
        groups::{GroupKey, Groups},
        ordered::{Feed, ordered},
        scan::{Record, Scanner},
    },
    text::{
        phrase::{breakdown, counted, grouped},
        settings::from_toml,
    },
};

const HELP: &str = "\
Example: probity ask --prompt prompt.md --model main,backup --base-url http://localhost:8080/v1 docs.ndjson

Sends one chat completion for each record to an OpenAI-compatible server. Passing failures are \
retried, and then the next model is tried. When all fail, the answer is null and ask.status is degraded.

The prompt is a Jinja template over the record. Writes reply, ask, and model unless the record has one.";

/// Ask a model about each record
#[derive(Debug, clap::Parser)]
#[command(name = "ask", bin_name = "probity ask", version, long_about = HELP)]
pub struct Args {
    /// The prompt, a Jinja template such as: Summarise {{ text }}
    #[arg(long, value_name = "FILE", required_unless_present = "seats")]
    prompt: Option<PathBuf>,
    /// The models, each a fallback for the one before
    #[arg(long, value_name = "NAMES", value_delimiter = ',', required_unless_present = "seats")]
    model: Vec<String>,
    /// The server, such as http://localhost:8080/v1 [default: $OPENAI_BASE_URL]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The variable that holds the key
    #[arg(long, value_name = "NAME", default_value = "OPENAI_API_KEY", hide_short_help = true)]
    key_env: String,
    /// The field for the answer
    #[arg(long, value_name = "FIELD", default_value = "reply", hide_short_help = true)]
    into: FieldPath,
    /// A TOML file of seats, each of which answers alone, and of model families
    #[arg(long, value_name = "FILE")]
    seats: Option<PathBuf>,
    /// Get this many independent answers, numbered in run
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroU32>,
    /// Make one call for each group; the prompt sees its records
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    by: Vec<FieldPath>,
    /// Attach the image file that this field names
    #[arg(long, value_name = "FIELD", hide_short_help = true)]
    image: Option<FieldPath>,
    /// The temperature, where a seat has none [default: the family's, else the server's]
    #[arg(long, value_name = "N", hide_short_help = true)]
    temperature: Option<f64>,
    /// The most tokens in an answer [default: the server's]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_tokens: Option<u64>,
    /// How many calls run at once
    #[arg(long, value_name = "N", default_value = "4")]
    jobs: NonZeroU16,
    /// How often each model is tried again
    #[arg(long, value_name = "N", default_value_t = 3, hide_short_help = true)]
    retries: u32,
    /// How long a whole request may take
    #[arg(long, value_name = "TIME", default_value = "5m", hide_short_help = true)]
    timeout: Lapse,
    /// Keep each good answer in this folder, and never pay for it again
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// The most requests to make, retries included
    #[arg(long, value_name = "N")]
    max_calls: Option<u64>,
    /// Exit with status 1 when a larger share of answers is degraded
    #[arg(long, value_name = "RATE", hide_short_help = true)]
    max_degraded: Option<Rate>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    when: WhenFlag,
    #[command(flatten)]
    output: OutputFlags,
}

/// The records written, by [`AskStatus`], and why the first degraded one is.
#[derive(Default)]
struct Tally([u64; 5], Option<String>);

/// Runs the filter.
pub fn run(args: Args) -> Result<Status> {
    let mut run = Run::start("ask", &args.input, args.output.output.as_deref())?;
    let mut fields = Fields::default();
    let asker = args.asker(&run, &mut fields)?;
    let mut writer = run.writer(&args.output)?;
    let (send, jobs) = bounded(0);
    let (account, Tally(counts, first_cause)) = thread::scope(|scope| {
        let calls =
            scope.spawn(|| call_all(&asker, &fields, jobs, args.jobs.get().into(), &mut writer));
        let account = args.read(&mut run, &asker, &fields, send);
        // When the calls stop, so does the reading, and their error is the cause.
        let tally = calls.join().map_err(|_| anyhow!("the calls broke down"))??;
        anyhow::Ok((account?, tally))
    })?;
    writer.commit(run.options.threads)?;

    let [.., skipped, degraded] = counts;
    let asked = counts.iter().sum::<u64>() - skipped;
    if args.max_degraded.is_some_and(|most| degraded as f64 / asked as f64 > most.0) {
        run.fail_check(&format!(
            "{} of {} degraded, which fails --max-degraded",
            grouped(degraded),
            counted(asked, "answer")
        ));
    }
    first_cause.inspect(|cause| run.note(format!("the first cause: {cause}")));
    run.finish(
        &account,
        &breakdown(counts.into_iter().zip(["ok", "fallback", "cached", "skipped", "degraded"])),
    )
}

fn call_all(
    asker: &Asker,
    fields: &Fields,
    jobs: Receiver<Job>,
    at_once: usize,
    writer: &mut RecordWriter,
) -> Result<Tally> {
    let mut tally = Tally::default();
    let produce = move |feed: Feed<'_, Job>| jobs.into_iter().try_for_each(feed);
    let take = |(record, status, cause): (Vec<u8>, AskStatus, Option<String>)| {
        tally.0[status as usize] += 1;
        tally.1 = tally.1.take().or(cause);
        // Nobody wants the calls that are still waiting, and they cost money.
        writer.put(&record).inspect_err(|error| _ = asker.caller.stopped.set(error.to_string()))
    };
    ordered(
        at_once,
        produce,
        || Scanner::new(fields),
        |scanner, job| asker.work(job, scanner),
        take,
    )?;
    Ok(tally)
}

impl Args {
    fn asker(&self, run: &Run, fields: &mut Fields) -> Result<Asker> {
        let url = self
            .base_url
            .clone()
            .or_else(|| env::var("OPENAI_BASE_URL").ok())
            .filter(|url| !url.is_empty());
        let url = url.context("no server is named; pass --base-url, or set OPENAI_BASE_URL")?;
        let server = Server::new(
            &url,
            env::var(&self.key_env).ok(),
            self.timeout.0.unsigned_abs(),
            self.jobs.get().into(),
        )?;
        let into = &self.into.steps()[0];
        ensure!(
            !["text", "ask", "model", "seat", "run"].contains(&&**into),
            "the answer may not replace `{into}`; give --into another name"
        );
        let read = |path: &PathBuf| {
            from_toml(&run.read_text(path)?).with_context(|| path.display().to_string())
        };
        let file: SeatsFile = self.seats.as_ref().map(read).transpose()?.unwrap_or_default();
        let seats = self.seats(run, &file)?;
        Ok(Asker {
            caller: Caller {
                server,
                cache: self.cache.as_deref().map(Cache::open).transpose()?,
                retries: self.retries,
                calls_left: self.max_calls.unwrap_or(u64::MAX).into(),
                stopped: Default::default(),
            },
            wording: Wording { families: file.family, max_tokens: self.max_tokens },
            conditions: seats
                .iter()
                .map(|seat| Some(fields.needed(&seat.when.as_ref()?.path, "check the seat's when")))
                .collect(),
            seats,
            repeat: self.repeat.map(NonZeroU32::get),
            image: self.image.as_ref().map(|path| fields.needed(path, "check --image")),
            written: [
                fields.add(&self.into),
                fields.named("model"),
                fields.named("seat"),
                fields.named("run"),
            ],
            book: fields.book("ask"),
        })
    }

    fn seats(&self, run: &Run, file: &SeatsFile) -> Result<Vec<Seat>> {
        let seat = |name, path: &Path, models: &[String], temperature: Option<f64>, when| {
            let models: Vec<String> = if models.is_empty() { &self.model } else { models }
                .iter()
                .map(|name| name.trim().into())
                .collect();
            ensure!(
                !models.is_empty() && models.iter().all(|name| !name.is_empty()),
                "a model has no name; pass --model"
            );
            let prompt =
                Prompt::parse(run.read_text(path)?).with_context(|| path.display().to_string())?;
            Ok(Seat { name, prompt, models, temperature: temperature.or(self.temperature), when })
        };
        let mut seats = Vec::from_iter(
            self.prompt.as_ref().map(|path| seat(None, path, &[], None, None)).transpose()?,
        );
        ensure!(
            seats.is_empty() != file.seat.is_empty(),
            "pass either --prompt, or --seats with a [[seat]]"
        );
        let folder = self.seats.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        for written in &file.seat {
            let name = Some(written.name.clone());
            ensure!(
                seats.iter().all(|seat| seat.name != name),
                "two seats are named `{}`; rename one",
                written.name
            );
            let when =
                written.when.as_deref().map(str::parse).transpose().map_err(anyhow::Error::msg);
            let made = when.and_then(|when| {
                seat(name, &folder.join(&written.prompt), &written.model, written.temperature, when)
            });
            seats.push(made.with_context(|| format!("seat `{}`", written.name))?);
        }
        Ok(seats)
    }

    /// Sends the jobs for every record, or at the end for every group.
    fn read(
        &self,
        run: &mut Run,
        asker: &Asker,
        fields: &Fields,
        send: Sender<Job>,
    ) -> Result<Account> {
        const SKIP: char = '-';
        let (mut declared, mut scanner, mut groups) =
            (fields.clone(), Scanner::new(fields), Groups::default());
        let key = GroupKey::new(&self.by, &mut declared);
        let wanted: Vec<_> = self
            .when
            .when
            .iter()
            .map(|when| (declared.needed(&when.path, "check --when"), when))
            .collect();
        let each = |(): &mut (), _, record: &Record<'_>, out: &mut Vec<u8>| {
            if !wanted.iter().all(|(field, when)| when.holds(record.value(*field))) {
                out.push(SKIP as u8);
                record.copy_to(out);
            } else if self.by.is_empty() {
                record.copy_to(out);
            } else {
                key.write(record, out);
            }
            Ok(())
        };
        let send = |job| send.send(job).map_err(|_| anyhow!("the calls have stopped"));
        let mut ask =
            |record, group| asker.jobs(Subject { record, group }, &mut scanner)?.try_for_each(send);
        let take = |lines: &[u8]| {
            for line in str::from_utf8(lines)?.lines() {
                match line.strip_prefix(SKIP) {
                    Some(record) => send(Job::Skip(record.into()))?,
                    None if self.by.is_empty() => ask(line.into(), None)?,
                    None => groups.add(line),
                }
            }
            Ok(())
        };
        let input = run.input(&self.input)?;
        let (_, account) = run.each_record(input, declared, || (), each, take)?;
        for records in groups.iter() {
            ask(key.shared(&records, &[]), Some(records.into_iter().map(String::from).collect()))?;
        }
        Ok(account)
    }
}
