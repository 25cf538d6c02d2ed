//! Finding price files, and making one market of them.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail};

use super::{
    market::{Close, Market, Series, asset_key},
    price_rows::{ADJUSTED, Origin, Quote, Sheet},
};
use crate::{
    cli::{Input, Run},
    domain::Day,
    io::{
        folder::walk,
        format::{Format, uncompressed_name},
        pattern::PathPattern,
        source::Source,
    },
    records::{fields::Fields, scan::Record},
    text::phrase::{counted, listed},
};

/// Closes this near are one close that two programs printed with different numbers of digits.
const SAME_CLOSE: f64 = 1e-9;

/// A file of prices or outcomes.
pub struct Table {
    pub source: Arc<Source>,
    /// The asset in the file's name.
    asset: String,
}

impl Table {
    /// `--from` describes the records, so here it serves only where the name shows no table.
    pub fn named(path: &Path, from: Option<Format>, run: &Run) -> Result<Self> {
        let format = match Format::of(path) {
            Some(Format::Text) => Some(Format::Csv),
            format => format.or(from),
        };
        let asset =
            uncompressed_name(path).file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(Self { source: run.source(path, format)?, asset })
    }
}

/// The tables that `--prices` names: files, folders and patterns.
pub fn find(arguments: &[PathBuf], from: Option<Format>, run: &Run) -> Result<Vec<Table>> {
    let mut tables = Vec::new();
    for argument in arguments {
        let (before, text) = (tables.len(), argument.to_string_lossy());
        let wildcard = text.find(['{', '*']).filter(|_| !argument.exists());
        if let Some(wildcard) = wildcard {
            let (folder, pattern) =
                text.split_at(text[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
            let pattern: PathPattern =
                pattern.parse().with_context(|| format!("--prices {text}"))?;
            for found in
                walk(Path::new(if folder.is_empty() { "." } else { folder }), pattern.depth())
            {
                let found = found?;
                let Some(parts) = pattern.parts(&found.relative) else { continue };
                let table = Table::named(&found.path, from, run)?;
                let asset = parts.into_iter().find(|(name, _)| *name == "asset");
                tables
                    .push(Table { asset: asset.map_or(table.asset, |(_, asset)| asset), ..table });
            }
        } else if argument.is_dir() {
            for found in walk(argument, usize::MAX) {
                let path = found?.path;
                if Format::of(&path).is_some_and(|format| !format.is_document())
                    && !run.replaces(&path)
                {
                    tables.push(Table::named(&path, from, run)?);
                }
            }
        } else {
            tables.push(Table::named(argument, from, run)?);
        }
        if tables.len() == before {
            bail!("--prices {text} finds no table; name CSV, xlsx, JSON or Parquet files");
        }
    }
    Ok(tables)
}

/// One file's closes of one asset.
struct History {
    table: usize,
    /// The asset as the file spells it.
    name: String,
    origin: Origin,
    /// The day of its last close, also one that `--as-of` ignores.
    reaches: Option<Day>,
    quotes: Vec<Quote>,
}

/// Reads the tables. Closes after `as_of` are ignored.
pub fn load(tables: &[Table], as_of: Option<Day>, run: &mut Run) -> Result<Market> {
    let input =
        Input::new(tables.iter().map(|table| Arc::clone(&table.source)).collect(), Vec::new());
    let options = run.options.clone();
    let each =
        |sheets: &mut BTreeMap<usize, Sheet>, table, record: &Record<'_>, _: &mut Vec<u8>| {
            sheets.entry(table).or_default().add(record, &options)
        };
    let (threads, _) =
        run.each_record(input, Fields::default(), BTreeMap::new, each, |_| Ok(()))?;
    let mut sheets: BTreeMap<usize, Vec<Sheet>> = BTreeMap::new();
    threads
        .into_iter()
        .flatten()
        .for_each(|(table, sheet)| sheets.entry(table).or_default().push(sheet));

    let mut assets: BTreeMap<String, Vec<History>> = BTreeMap::new();
    for (table, sheets) in sheets {
        if let unreadable @ 1.. = sheets.iter().map(|sheet| sheet.unreadable).sum() {
            let (file, closes) = (tables[table].source.name(), counted(unreadable, "close"));
            run.warn(&format!(
                "{file}: {closes} cannot be read as a number, so an earlier day's may stand in"
            ));
        }
        for (asset, mut history) in
            histories(table, &tables[table], sheets).map_err(|error| run.with_notes(error))?
        {
            history.reaches = history.quotes.iter().map(|quote| quote.day).max();
            history.quotes.retain(|quote| as_of.is_none_or(|as_of| quote.day <= as_of));
            history.put_in_order(&tables[table])?;
            assets.entry(asset).or_default().push(history);
        }
    }
    if assets.is_empty() {
        let others = if tables.len() > 1 { " or the other files" } else { "" };
        bail!(
            "no row of {}{others} has both a readable date and a close; check --prices",
            tables[0].source.name()
        );
    }
    let series =
        assets.into_iter().map(|(asset, histories)| (asset, combine(histories, tables, run)));
    Ok(Market::new(series.collect()))
}

/// Each asset's closes in one file, from the best column that has any.
fn histories(index: usize, table: &Table, sheets: Vec<Sheet>) -> Result<BTreeMap<String, History>> {
    let (dated, priced) =
        (sheets.iter().any(Sheet::has_dates), sheets.iter().any(Sheet::has_price_column));
    if !dated || !priced && sheets.iter().all(|sheet| sheet.quotes.is_empty()) {
        let seen = listed(sheets.iter().flat_map(Sheet::headings).collect::<BTreeSet<_>>(), 20);
        let lacking = if dated { "close" } else { "date" };
        bail!(
            "{}: no column of {lacking}s; call it {lacking}. Fields seen: {seen}",
            table.source.name()
        );
    }
    let mut found: Vec<(Origin, String, Vec<Quote>)> = Vec::new();
    for (name, columns) in sheets.into_iter().flat_map(|sheet| sheet.quotes) {
        let name = if name.is_empty() { &table.asset } else { &name };
        let wanted = columns.into_iter().filter(|(origin, _)| !priced || *origin != Origin::Wide);
        found.extend(wanted.map(|(origin, quotes)| (origin, name.clone(), quotes)));
    }
    found.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
    let mut best: BTreeMap<String, History> = BTreeMap::new();
    for (origin, name, mut quotes) in found {
        let key = asset_key(&name).into_owned();
        let history = best.entry(key).or_insert(History {
            table: index,
            name,
            origin,
            reaches: None,
            quotes: Vec::new(),
        });
        if history.origin == origin {
            history.quotes.append(&mut quotes);
        }
    }
    Ok(best)
}

impl History {
    fn put_in_order(&mut self, table: &Table) -> Result<()> {
        self.quotes.sort_by_key(|quote| (quote.day, quote.line));
        if let Some([first, second]) =
            self.quotes.array_windows().find(|[a, b]| a.day == b.day && a.price != b.price)
        {
            let (file, asset) = (table.source.name(), &self.name);
            let way_out = if *asset == table.asset {
                "remove one, or name the column of assets `asset`"
            } else {
                "remove one"
            };
            bail!(
                "{file}:{}: {asset} has two closes for {} (the other is on line {}); {way_out}",
                second.line,
                second.day,
                first.line
            );
        }
        self.quotes.dedup_by_key(|quote| quote.day);
        Ok(())
    }
}

/// Joins files that agree. Downloads adjusted on different days do not, and joining those would
/// make up a return, so then only the one that reaches the latest date is used.
fn combine(mut histories: Vec<History>, tables: &[Table], run: &mut Run) -> Series {
    let mut quotes: Vec<Quote> =
        histories.iter().flat_map(|history| &history.quotes).copied().collect();
    quotes.sort_by_key(|quote| quote.day);
    let disagree = |[a, b]: &[Quote; 2]| {
        a.day == b.day && (a.price - b.price).abs() > SAME_CLOSE * a.price.abs()
    };
    // With no day in common, nothing shows that adjusted closes continue unadjusted ones.
    let adjusted = histories
        .iter()
        .filter(|history| matches!(history.origin, Origin::Column(..ADJUSTED)))
        .count();
    let unproven = (1..histories.len()).contains(&adjusted)
        && quotes.array_windows().all(|[a, b]| a.day != b.day);
    if unproven || quotes.array_windows().any(disagree) {
        histories.sort_by_key(|history| (history.reaches, history.quotes.len()));
        if let Some(latest) = histories.pop() {
            run.note(format!(
                "files disagree about {}, so only {} is used",
                latest.name,
                tables[latest.table].source.name()
            ));
            quotes = latest.quotes;
        }
    }
    quotes.dedup_by_key(|quote| quote.day);
    quotes.into_iter().map(|quote| Close { day: quote.day, price: quote.price }).collect()
}
