//! Writing each verdict's windows into its record.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use foldhash::HashMap;
use serde::Serialize;

use super::{
    exceptions::Exceptions,
    market::{Market, Series, prefetch},
    window::{Opening, Reason, Rules},
};
use crate::{
    cli::{Account, Input, Run},
    domain::{DateOrder, Day, Direction, Horizon, Label, RESOLVE_FIELDS, ResolveStatus},
    io::output::RecordWriter,
    records::{
        fields::{BookField, Field, Fields},
        json::{self, Json},
        literal::Spellings,
        scan::Record,
        splice::Splice,
    },
    text::{
        fold::caseless,
        number::DecimalMark,
        phrase::{counted, excerpt, grouped, listed},
    },
};

/// 100 to 102 is inside a band of 0.02, although its double is a hair above.
const BAND_SLACK: f64 = 1e-12;
/// How many unknown assets or unreadable dates the summary names.
const EXAMPLES: usize = 3;

/// What the flags ask for.
pub struct Terms<'a> {
    /// Each with its flat band.
    pub horizons: Vec<(Horizon, f64)>,
    pub rules: Rules,
    pub sides: Sides,
    pub costs: Option<Exceptions<f64>>,
    pub cutoffs: Option<Exceptions<Day>>,
    pub currency: Option<String>,
    pub date_order: Option<DateOrder>,
    pub decimal: Option<DecimalMark>,
    pub benchmark: Option<&'a Series>,
}

/// Which verdicts each move proves right.
pub struct Sides {
    /// 1 for a buy, 0 for a hold, −1 for a sale.
    of_label: HashMap<String, f64>,
    /// The JSON of `truth`, by whether the move is flat and by its sign from down to up.
    truths: [[Vec<u8>; 3]; 2],
}

impl Sides {
    pub fn new(buy: &[String], hold: &[String], sell: &[String]) -> Result<Self> {
        let [buy, hold, sell] = [buy, hold, sell].map(|labels| {
            labels
                .iter()
                .map(|label| label.trim())
                .filter(|label| !label.is_empty())
                .collect::<Vec<_>>()
        });
        let mut of_label = HashMap::default();
        for (labels, side) in [(&buy, 1.0), (&hold, 0.0), (&sell, -1.0)] {
            for label in labels {
                if of_label.insert(Label::new(label).as_str().to_owned(), side).is_some() {
                    bail!(
                        "{label} stands twice among --buy, --hold and --sell; give each label one meaning"
                    );
                }
            }
        }
        let truth = |parts: [&[&str]; 3]| {
            let mut truth = Vec::new();
            json::write(&mut truth, &parts.concat());
            truth
        };
        let truths = [&[][..], &hold]
            .map(|hold| [[&[], hold, &sell], [&[], hold, &[]], [&buy, hold, &[]]].map(truth));
        Ok(Self { of_label, truths })
    }

    fn truth(&self, change: f64, flat: bool) -> &[u8] {
        &self.truths[usize::from(flat)][usize::from(change >= 0.0) + usize::from(change > 0.0)]
    }
}

/// The fields that are read.
pub struct VerdictFields {
    pub date: Field,
    pub asset: Field,
    pub verdict: Field,
    pub amount: Field,
    pub model: Field,
    pub currency: Field,
    pub recorded_at: Field,
}

#[derive(Serialize)]
struct Book {
    status: ResolveStatus,
    reason: Option<Reason>,
    start: Option<Day>,
    entry: Option<f64>,
    exit: Option<f64>,
    exit_date: Option<Day>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Sample {
    /// The model may be remembering rather than predicting.
    Contaminated,
    Clean,
}

/// A verdict's date, and its asset's closes.
type Subject<'a> = (Option<Day>, Option<&'a Series>);

/// What is the same in all of a verdict's windows.
struct Verdict<'a> {
    date: Option<Day>,
    opening: Result<Opening<'a>, Reason>,
    /// The size of the amount, the side and the cost, where following the call makes a pnl.
    stake: Option<(f64, f64, f64)>,
    sample: Option<Sample>,
}

/// One thread's counts, and what it has looked up.
#[derive(Default)]
struct Tally<'a> {
    splice: Splice,
    days: Spellings<Option<Day>>,
    assets: Spellings<Option<&'a Series>>,
    windows: u64,
    reasons: BTreeMap<Reason, (u64, BTreeSet<String>)>,
    /// The horizons of records that were resolved before.
    earlier_horizons: BTreeSet<i32>,
    /// Whether one of those records was given other horizons.
    moved: bool,
    /// The first date that is a real day which cannot be told, with its source and line.
    doubt: Option<(usize, u64, String)>,
}

struct Resolver<'a> {
    read: &'a VerdictFields,
    written: [Field; RESOLVE_FIELDS.len()],
    book: BookField,
    terms: &'a Terms<'a>,
    market: &'a Market,
}

/// Resolves every record. Returns what was read and the summary's details.
pub fn attach(
    run: &mut Run,
    input: Input,
    mut fields: Fields,
    read: &VerdictFields,
    terms: &Terms<'_>,
    market: &Market,
    writer: &mut RecordWriter,
) -> Result<(Account, String)> {
    let written = RESOLVE_FIELDS.map(|name| fields.named(name));
    let resolver = Resolver { read, written, book: fields.book("resolve"), terms, market };
    let each = |tally: &mut _, source, records: &[Record<'_>], out: &mut Vec<u8>| {
        for (record, subject) in records.iter().zip(resolver.subjects(records, tally)) {
            resolver.resolve(record, subject, source, tally, out);
        }
    };
    let sources = input.sources.clone();
    let (tallies, account) =
        run.each_few(input, fields, Tally::default, each, |lines| writer.put(lines))?;
    let tally = tallies.into_iter().fold(Tally::default(), Tally::merge);
    if let (true, [first, _, ..]) = (tally.moved, &Vec::from_iter(&tally.earlier_horizons)[..]) {
        bail!(
            "the input is resolved for several horizons, so each verdict would count more than once; add --where horizon={first}d"
        );
    }
    if let Some((source, line, cause)) = &tally.doubt {
        run.fault(&format!("{}:{line}: {cause}", sources[*source].name()));
    }
    Ok((account, tally.describe(market)))
}

impl<'a> Resolver<'a> {
    /// Each record's subject, with its closes on their way from memory.
    fn subjects(&self, records: &[Record<'_>], tally: &mut Tally<'a>) -> Vec<Subject<'a>> {
        let subject = |record: &Record<'_>| {
            let [date, asset] = [self.read.date, self.read.asset].map(|field| record.value(field));
            let series = || self.market.series(&asset.key()?);
            (
                tally.days.get_or(date.0.as_bytes(), || self.day(date)),
                tally.assets.get_or(asset.0.as_bytes(), series),
            )
        };
        let subjects: Vec<_> = records.iter().map(subject).collect();
        let known = subjects.iter().filter_map(|&(date, series)| series.zip(date));
        prefetch(known.flat_map(|(series, date)| {
            let ends = self.terms.horizons.iter().map(move |(horizon, _)| date + horizon.days);
            ends.chain([date]).map(move |day| (series, day))
        }));
        subjects
    }

    fn resolve(
        &self,
        record: &Record<'_>,
        subject: Subject<'a>,
        source: usize,
        tally: &mut Tally<'a>,
        out: &mut Vec<u8>,
    ) {
        let verdict = self.verdict(record, subject);
        if let (None, None) = (verdict.date, &tally.doubt)
            && let Some(text) = record.value(self.read.date).key()
        {
            tally.doubt = Day::doubt(&text).map(|doubt| {
                (source, record.place, format!("the date {} {doubt}", excerpt(&text)))
            });
        }
        // A record from an earlier run stands for one horizon, and has a twin for each other one.
        let earlier = record
            .get(self.book.status)
            .and_then(|_| record.value(self.written[0]).key()?.parse::<Horizon>().ok());
        let own = |(horizon, _): &&(Horizon, f64)| {
            earlier.as_ref().is_some_and(|earlier| earlier.days == horizon.days)
        };
        let horizons = self
            .terms
            .horizons
            .iter()
            .find(own)
            .map_or(&self.terms.horizons[..], std::slice::from_ref);
        let moved = earlier.as_ref().is_some_and(|earlier| earlier.days != horizons[0].0.days);
        tally.moved |= moved;
        if let Some(earlier) = earlier {
            tally.earlier_horizons.insert(earlier.days);
        }
        for (horizon, band) in horizons {
            let book = self.window(record, &verdict, horizon, *band, moved, &mut tally.splice);
            tally.splice.write_with_book(record, self.book, &book, out);
            tally.count(book.reason, || match book.reason {
                Some(Reason::BadDate) if verdict.date.is_some() => {
                    record.value(self.read.recorded_at).key()
                }
                Some(Reason::BadDate) => record.value(self.read.date).key(),
                Some(Reason::NoPrices) => record.value(self.read.asset).key(),
                _ => None,
            });
        }
    }

    fn day(&self, value: Json<'_>) -> Option<Day> {
        Day::read(&value.key()?, self.terms.date_order)
    }

    fn verdict(&self, record: &Record<'_>, (date, series): Subject<'a>) -> Verdict<'a> {
        let (read, terms) = (self.read, self.terms);
        let opening = date
            .ok_or(Reason::BadDate)
            .and_then(|date| terms.rules.open(date, series))
            .and_then(|opening| {
                let Some(recorded) =
                    record.get(read.recorded_at).filter(|value| !value.shown().trim().is_empty())
                else {
                    return Ok(opening);
                };
                // A time that cannot be read does not show that the forecast came first.
                let recorded = self.day(recorded).ok_or(Reason::BadDate)?;
                if opening.start.is_some_and(|start| recorded > start) {
                    Err(Reason::RecordedLate)
                } else {
                    Ok(opening)
                }
            });
        let cutoff = terms
            .cutoffs
            .as_ref()
            .and_then(|cutoffs| cutoffs.get(&record.value(read.model).key().unwrap_or_default()));
        let sample =
            date.zip(cutoff).map(
                |(date, cutoff)| if date <= cutoff { Sample::Contaminated } else { Sample::Clean },
            );
        Verdict { date, opening, stake: self.stake(record), sample }
    }

    fn stake(&self, record: &Record<'_>) -> Option<(f64, f64, f64)> {
        let size = record
            .get(self.read.amount)?
            .spelled_number(self.terms.decimal)
            .ok()?
            .filter(|&amount| amount != 0.0)?
            .abs();
        let side =
            *self.terms.sides.of_label.get(&*caseless(&record.value(self.read.verdict).key()?))?;
        let foreign = self.terms.currency.as_ref().is_some_and(|wanted| {
            record
                .value(self.read.currency)
                .key()
                .is_some_and(|own| !own.is_empty() && caseless(&own) != caseless(wanted))
        });
        let asset = record.value(self.read.asset).key()?;
        let cost = self.terms.costs.as_ref().and_then(|costs| costs.get(&asset)).unwrap_or(0.0);
        (side != 0.0 && !foreign).then_some((size, side, cost))
    }

    /// Sets the fields of one window, and returns its bookkeeping.
    fn window(
        &self,
        record: &Record<'_>,
        verdict: &Verdict<'_>,
        horizon: &Horizon,
        band: f64,
        moved: bool,
        splice: &mut Splice,
    ) -> Book {
        let (terms, opening) = (self.terms, verdict.opening.ok());
        let start = opening.and_then(|opening| opening.start);
        let end = start.or(verdict.date).map(|start| start + horizon.days);
        let (exit, settled) = match (verdict.opening, end) {
            (Ok(opening), Some(end)) => terms.rules.settle(&opening, end, self.market.newest),
            (opening, _) => (None, Err(opening.err().unwrap_or(Reason::BadDate))),
        };
        let change = settled.ok().map(|settled| settled.change);
        let flat = change.is_some_and(|change| change.abs() <= band + BAND_SLACK);
        let direction = change.map(|change| match () {
            () if flat => Direction::Flat,
            () if change > 0.0 => Direction::Up,
            () => Direction::Down,
        });
        let passive = terms.benchmark.zip(settled.ok()).and_then(|(series, settled)| {
            terms.rules.benchmark_change(series, settled.start, end?)
        });
        let pnl = verdict
            .stake
            .zip(change)
            .map(|((size, side, cost), change)| size * (side * change - cost) + 0.0);

        let [to_horizon, to_end, to_return, to_direction, to_truth, to_excess, to_pnl, to_sample] =
            self.written;
        splice.set_short(record, to_horizon, &horizon.spelling);
        splice.set_short(record, to_end, &end);
        splice.set_short(record, to_return, &change);
        splice.set_short(record, to_direction, &direction);
        splice.set_json(
            record,
            to_truth,
            change.map_or(b"null", |change| terms.sides.truth(change, flat)),
        );
        let stale_excess = record.get(to_excess).is_some() && (moved || change.is_none());
        if terms.benchmark.is_some() || stale_excess {
            splice.set_short(
                record,
                to_excess,
                &change.zip(passive).map(|(change, passive)| change - passive),
            );
        }
        splice.set_short(record, to_pnl, &pnl);
        if terms.cutoffs.is_some() {
            splice.set_short(record, to_sample, &verdict.sample);
        }
        let reason = settled
            .err()
            .or((terms.benchmark.is_some() && passive.is_none()).then_some(Reason::NoBenchmark));
        Book {
            status: reason.map_or(ResolveStatus::Ok, Reason::status),
            reason,
            start,
            entry: opening.and_then(|opening| opening.entry).map(|close| close.price),
            exit: exit.map(|close| close.price),
            exit_date: exit.map(|close| close.day),
        }
    }
}

impl Tally<'_> {
    fn count<'a>(
        &mut self,
        reason: Option<Reason>,
        example: impl FnOnce() -> Option<std::borrow::Cow<'a, str>>,
    ) {
        self.windows += 1;
        let Some(reason) = reason else { return };
        let (count, examples) = self.reasons.entry(reason).or_default();
        *count += 1;
        if let Some(example) = example().filter(|example| !examples.contains(&**example)) {
            examples.insert(example.into_owned());
            if examples.len() > EXAMPLES + 1 {
                examples.pop_last();
            }
        }
    }

    fn merge(mut self, other: Self) -> Self {
        self.windows += other.windows;
        self.moved |= other.moved;
        self.doubt = self.doubt.into_iter().chain(other.doubt).min();
        self.earlier_horizons.extend(other.earlier_horizons);
        for (reason, (count, examples)) in other.reasons {
            let own = self.reasons.entry(reason).or_default();
            own.0 += count;
            own.1.extend(examples);
        }
        self
    }

    fn describe(&self, market: &Market) -> String {
        let short = self.reasons.iter().filter(|(reason, _)| reason.status() != ResolveStatus::Ok);
        let settled = self.windows - short.map(|(_, (count, _))| count).sum::<u64>();
        let mut text = format!("{}, {} ok", counted(self.windows, "window"), grouped(settled));
        for (reason, (count, examples)) in &self.reasons {
            let examples = listed(examples, EXAMPLES);
            let hint = match reason {
                Reason::BadDate if !examples.is_empty() => {
                    format!(" ({examples}; write dates as 2024-01-31)")
                }
                Reason::NoPrices if settled == 0 => {
                    format!(" ({examples}; the prices have {})", market.some_assets())
                }
                Reason::NoPrices if !examples.is_empty() => format!(" ({examples})"),
                Reason::MarketClosed => " (--entry next takes them)".into(),
                _ => String::new(),
            };
            text += &format!(", {} {}{hint}", grouped(*count), json::name_of(reason));
        }
        text
    }
}
