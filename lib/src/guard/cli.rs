//! The command line of `guard`.

use std::{
    io::{BufRead, BufReader, ErrorKind, Read},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use bigdecimal::{BigDecimal, Signed};
use jiff::Timestamp;
use same_file::Handle;

use super::{
    account::Account,
    ledger::{Entry, Ledger},
    order::{self, Order},
    rules::{self, Limits},
};
use crate::{
    cli::{self, InputFlags, Lapse, Run, Status},
    io::{decode, output::Output},
    records::SIZE_LIMIT,
    text::phrase::{breakdown, excerpt, shortened},
};

const HELP: &str = "\
Example: probity guard --account account.json --ledger ledger.ndjson orders.ndjson

Writes only the orders that pass every rule. Each refusal goes to standard error and the ledger, \
and makes the exit status 1. Whatever is missing, stale or not understood refuses the order.

Reads NDJSON orders of id, asset, side, quantity, price and type, or with --record the broker's \
events of id and event (filled or cancelled). The account has as_of, cash and positions.";

/// How much of a refused order the ledger keeps.
const LONGEST_ORDER: usize = 2000;

/// Pass on only the orders that an account can cover
#[derive(Debug, clap::Parser)]
#[command(name = "guard", bin_name = "probity guard", version, long_about = HELP)]
pub struct Args {
    /// Files to read [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The broker's snapshot, read again for each order
    #[arg(long, value_name = "FILE", required_unless_present = "record")]
    account: Option<PathBuf>,
    /// The record of every approval, refusal and event
    #[arg(long, value_name = "FILE")]
    ledger: PathBuf,
    /// Read the broker's events, not orders
    #[arg(long)]
    record: bool,
    /// Refuse orders while the snapshot is older than this
    #[arg(long, value_name = "TIME", default_value = "15m")]
    max_age: Lapse,
    /// The fee on a buy, in basis points
    #[arg(long, value_name = "N", default_value = "0", value_parser = fee)]
    fee_bps: BigDecimal,
    /// The most orders to approve in any 60 seconds
    #[arg(long, value_name = "N", default_value_t = 10)]
    per_minute: usize,
    /// Refuse orders while this file exists
    #[arg(long, value_name = "FILE")]
    stop_file: Option<PathBuf>,
    /// Fix the clock, for replays and tests, such as 2024-01-08T10:00:00Z
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,
    /// Print no summary line
    #[arg(long, short)]
    quiet: bool,
}

fn fee(text: &str) -> Result<BigDecimal, &'static str> {
    order::decimal(text).filter(|fee| !fee.is_negative()).ok_or("write a number from 0 upwards")
}

/// Runs the filter.
pub fn run(args: Args) -> Result<Status> {
    let flags = InputFlags::of(args.files.clone(), args.quiet);
    let mut run = Run::start("guard", &flags, None)?;
    ensure!(
        !run.replaces(&args.ledger),
        "the ledger is also standard output; send the orders elsewhere"
    );
    let limits = Limits {
        max_age: args.max_age.0,
        fee_bps: args.fee_bps.clone(),
        per_minute: args.per_minute,
    };
    let (mut ledger, mut output) = (Ledger::new(&args.ledger), Output::create(None)?);
    let (mut accepted, mut refused) = (0, 0);
    let sources = run.input(&flags)?.sources;
    // It would read its own entries, and add to them without end.
    let is_ledger = |path: &Option<PathBuf>| {
        let input = path.as_ref().map_or_else(Handle::stdin, |path| {
            if path.is_file() {
                Handle::from_path(path)
            } else {
                Err(ErrorKind::Unsupported.into())
            }
        });
        args.ledger.is_file() && input.ok() == Handle::from_path(&args.ledger).ok()
    };
    ensure!(
        !sources.iter().any(|source| is_ledger(&source.path)),
        "the ledger is also the input; name only the orders or events"
    );
    for source in sources {
        let mut lines = BufReader::new(decode::utf8(source.open()?, None));
        while let Some(line) = next_line(&mut lines).with_context(|| source.name())? {
            let turn = ledger.take_turn()?;
            let now = args.now.unwrap_or_else(Timestamp::now);
            let record = str::from_utf8(&line).context("it is not UTF-8").and_then(order::object);
            let id = record.as_ref().ok().and_then(|&record| order::name(record, "id").ok());
            let decided = record.and_then(|record| match &args.account {
                Some(account) if !args.record => {
                    args.approve(Order::read(record)?, account, &limits, &ledger, now)
                }
                _ => rules::event(record, &ledger.approvals),
            });
            match decided {
                Ok(entry) => {
                    turn.record(now, entry)?;
                    accepted += 1;
                    if !args.record {
                        output.put(&[&line[..], b"\n"].concat())?;
                    }
                }
                Err(cause) => {
                    let reason = format!("{cause:#}");
                    run.fail_check(&format!(
                        "refused {}: {reason}",
                        id.as_deref().map_or("a line".into(), excerpt)
                    ));
                    turn.record(
                        now,
                        Entry::Refused {
                            id,
                            reason,
                            order: shortened(&String::from_utf8_lossy(&line), LONGEST_ORDER),
                        },
                    )?;
                    refused += 1;
                }
            }
        }
    }
    let account = cli::Account { read: accepted + refused, ..Default::default() };
    run.finish(
        &account,
        &breakdown([
            (accepted, if args.record { "recorded" } else { "approved" }),
            (refused, "refused"),
        ]),
    )
}

/// The next line that is not blank, as soon as it is whole.
fn next_line(lines: &mut impl BufRead) -> Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    while line.trim_ascii().is_empty() {
        line.clear();
        if lines.take(SIZE_LIMIT as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        ensure!(line.len() <= SIZE_LIMIT, "a line is larger than the limit of 64 MiB");
    }
    Ok(Some(line.trim_ascii().into()))
}

impl Args {
    fn approve(
        &self,
        order: Order,
        account: &std::path::Path,
        limits: &Limits,
        ledger: &Ledger,
        now: Timestamp,
    ) -> Result<Entry> {
        if let Some(path) = &self.stop_file {
            let is_absent =
                path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
            ensure!(is_absent, "stop: {} exists", path.display());
        }
        let account =
            Account::read(account).with_context(|| format!("cannot read {}", account.display()))?;
        limits.check(&order, &account, &ledger.approvals, now)?;
        let [quantity, price, cost] =
            [&order.quantity, &order.price, &limits.cost(&order)].map(BigDecimal::to_plain_string);
        Ok(Entry::Approved {
            id: order.id,
            asset: order.asset,
            side: order.side,
            quantity,
            price,
            cost,
            as_of: Some(account.as_of.to_string()),
        })
    }
}
