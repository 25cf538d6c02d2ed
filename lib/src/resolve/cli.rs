//! The command line of `resolve`.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{
    attach::{self, Sides, Terms, VerdictFields},
    exceptions::Exceptions,
    outcomes, price_files,
    window::{Entry, Rules},
};
use crate::{
    cli::{InputFlags, OutputFlags, Run, Status, WhenFlag},
    domain::{BUY_LABELS, Day, FieldPath, HOLD_LABELS, Horizon, SELL_LABELS},
    io::format::Format,
    records::fields::Fields,
};

const HELP: &str = "\
Example: probity resolve --prices prices.csv --horizon 7d,30d verdicts.ndjson

Attaches what the market did next, in one record for each verdict and horizon.

Reads date, asset, verdict, amount, model, currency and recorded_at. Writes horizon, end, return, \
direction, truth, pnl and resolve; excess with --benchmark; sample with --cutoff.

For outcomes that are no prices: probity resolve --outcomes labels.csv --key id";

/// Attach what happened afterwards
#[derive(Debug, clap::Parser)]
#[command(name = "resolve", bin_name = "probity resolve", version, long_about = HELP)]
pub struct Args {
    /// Closing prices: a file, a folder or a pattern such as 'cache/{asset}-*.csv'
    ///
    /// Repeat it for several. A table has date, asset and close; or date and close, for the asset
    /// in the file's name; or date and one column for each asset.
    #[arg(long, value_name = "PATH", required_unless_present = "outcomes", requires = "horizon")]
    prices: Vec<PathBuf>,
    /// How far ahead to look, in calendar days, such as 7d,30d
    #[arg(long, value_name = "DAYS", value_delimiter = ',')]
    horizon: Vec<Horizon>,
    /// Join this table of outcomes instead of using prices
    #[arg(long, value_name = "FILE", requires = "key", conflicts_with_all = ["prices", "horizon", "PriceFlags"])]
    outcomes: Option<PathBuf>,
    /// The fields that join records and outcomes
    #[arg(
        long,
        value_name = "FIELDS",
        value_delimiter = ',',
        requires = "outcomes",
        conflicts_with = "prices"
    )]
    key: Vec<FieldPath>,
    #[command(flatten)]
    pricing: PriceFlags,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    when: WhenFlag,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Debug, clap::Args)]
struct PriceFlags {
    /// Which close opens the window
    #[arg(long, value_name = "WHEN", default_value = "close", hide_possible_values = true)]
    entry: Entry,
    /// Also write the return in excess of this asset's
    #[arg(long, value_name = "ASSET")]
    benchmark: Option<String>,
    /// Ignore every later close, to replay a past run
    #[arg(long, value_name = "DATE")]
    as_of: Option<Day>,
    /// Training cutoffs, by model: '2024-12-31,gpt-5*=2024-09-30'
    #[arg(long, value_name = "DATES")]
    cutoff: Option<Exceptions<Day>>,
    /// The largest return that is flat, by horizon: 0.02,30d=0.05 [default: 0.01 × √days]
    #[arg(long, value_name = "BANDS", hide_short_help = true)]
    flat_band: Option<Exceptions<Size>>,
    /// The cost of a round trip in basis points, by asset: '10,*.SS=30' [default: 0]
    #[arg(long, value_name = "COSTS", hide_short_help = true)]
    cost_bps: Option<Exceptions<Size>>,
    /// The longest stretch without a close that is bridged
    #[arg(long, value_name = "DAYS", default_value = "5d", hide_short_help = true)]
    max_gap: Horizon,
    /// Write pnl only for amounts in this currency
    #[arg(long, value_name = "CODE", hide_short_help = true)]
    currency: Option<String>,
    /// The verdicts that a rise proves right
    #[arg(long, value_name = "LABELS", value_delimiter = ',', default_values = BUY_LABELS, hide_short_help = true)]
    buy: Vec<String>,
    /// The verdicts that a flat market proves right
    #[arg(long, value_name = "LABELS", value_delimiter = ',', default_values = HOLD_LABELS, hide_short_help = true)]
    hold: Vec<String>,
    /// The verdicts that a fall proves right
    #[arg(long, value_name = "LABELS", value_delimiter = ',', default_values = SELL_LABELS, hide_short_help = true)]
    sell: Vec<String>,
    /// The field with the verdict's date [default: date]
    #[arg(long, value_name = "FIELD", hide_short_help = true)]
    date: Option<FieldPath>,
    /// The field with the asset [default: asset]
    #[arg(long, value_name = "FIELD", hide_short_help = true)]
    asset: Option<FieldPath>,
    /// The field with the verdict [default: verdict]
    #[arg(long, value_name = "FIELD", hide_short_help = true)]
    verdict: Option<FieldPath>,
    /// The field with the amount [default: amount]
    #[arg(long, value_name = "FIELD", hide_short_help = true)]
    amount: Option<FieldPath>,
}

/// A number that is not negative.
#[derive(Clone, Copy, Debug)]
struct Size(f64);

impl std::str::FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        crate::text::number::read(text, None)
            .ok()
            .flatten()
            .filter(|size| *size >= 0.0)
            .map(Self)
            .ok_or("write a number that is 0 or more")
    }
}

/// Runs the filter.
pub fn run(args: Args) -> Result<Status> {
    let mut run = Run::start("resolve", &args.input, args.output.output.as_deref())?;
    let mut writer = run.writer(&args.output)?;
    let input = run.input(&args.input)?.when(&args.when);
    let tables = match &args.outcomes {
        Some(path) => vec![price_files::Table::named(path, args.input.from, &run)?],
        None => price_files::find(&args.prices, args.input.from, &run)?,
    };
    if tables.iter().any(|table| table.source.path.is_none())
        && input.sources.iter().any(|source| source.path.is_none())
    {
        bail!(
            "standard input cannot hold both the records and their outcomes; name a file for one"
        );
    }
    // One --encoding serves every file, and verdicts from another filter are UTF-8 whatever it says.
    run.options.json_is_utf8 =
        tables.iter().any(|table| matches!(table.source.format, Some(Format::Csv | Format::Tsv)));
    let (account, details) = if args.outcomes.is_some() {
        outcomes::join(&mut run, &tables[0].source, &args.key, input, &mut writer)?
    } else {
        let mut terms = args.pricing.terms(&args.horizon, &run)?;
        let market = price_files::load(&tables, args.pricing.as_of, &mut run)?;
        terms.benchmark =
            args.pricing.benchmark.as_deref().map(|name| market.benchmark(name)).transpose()?;
        let mut fields = Fields::default();
        let read = args.pricing.fields(&mut fields);
        attach::attach(&mut run, input, fields, &read, &terms, &market, &mut writer)?
    };
    writer.commit(run.options.threads)?;
    run.finish(&account, &details)
}

impl PriceFlags {
    fn terms<'a>(&self, horizons: &[Horizon], run: &Run) -> Result<Terms<'a>> {
        for (index, horizon) in horizons.iter().enumerate() {
            if horizon.days == 0
                || horizons[..index].iter().any(|earlier| earlier.days == horizon.days)
            {
                bail!(
                    "--horizon {} is zero or given twice; list distinct spans such as 7d,30d",
                    horizon.spelling
                );
            }
        }
        if self.flat_band.as_ref().is_some_and(|bands| {
            bands.has_patterns() && !horizons.iter().any(|horizon| bands.names(&horizon.spelling))
        }) {
            bail!("no pattern of --flat-band matches a horizon; spell it as in --horizon");
        }
        let band = |horizon: &Horizon| {
            let stated = self.flat_band.as_ref().and_then(|bands| bands.get(&horizon.spelling));
            (horizon.clone(), stated.map_or(0.01 * f64::from(horizon.days).sqrt(), |size| size.0))
        };
        Ok(Terms {
            horizons: horizons.iter().map(band).collect(),
            rules: Rules { entry: self.entry, max_gap: self.max_gap.days },
            sides: Sides::new(&self.buy, &self.hold, &self.sell)?,
            costs: self.cost_bps.clone().map(|costs| costs.map(|bps| bps.0 / 10_000.0)),
            cutoffs: self.cutoff.clone(),
            currency: self.currency.clone(),
            date_order: run.options.date_order,
            decimal: run.options.decimal,
            benchmark: None,
        })
    }

    fn fields(&self, fields: &mut Fields) -> VerdictFields {
        let read = VerdictFields {
            date: fields.redirected("date", self.date.as_ref()),
            asset: fields.redirected("asset", self.asset.as_ref()),
            verdict: fields.redirected("verdict", self.verdict.as_ref()),
            amount: fields.redirected("amount", self.amount.as_ref()),
            model: fields.named("model"),
            currency: fields.named("currency"),
            recorded_at: fields.named("recorded_at"),
        };
        fields.need(
            &[read.date],
            "name another with --date, or lift it from the files' paths with ingest --path",
        );
        fields.need(
            &[read.asset],
            "name another with --asset, or lift it from the files' paths with ingest --path",
        );
        if self.cutoff.as_ref().is_some_and(Exceptions::has_patterns) {
            fields.need(&[read.model], "the patterns of --cutoff match it");
        }
        read
    }
}
