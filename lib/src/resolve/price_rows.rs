//! Taking closes out of the rows of price tables, whatever their columns are called.

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;

use crate::{
    domain::Day,
    io::read::ReadOptions,
    records::{
        json::{Json, Key},
        literal::Spellings,
        scan::Record,
    },
    text::{fold::field_name, phrase::excerpt},
};

/// The names that each column goes by, the preferred one first.
const DATE: [&str; 10] = [
    "date",
    "trade_date",
    "日期",
    "交易日期",
    "observation_date",
    "datetime",
    "timestamp",
    // A data frame's index that was saved without a name.
    "column_1",
    "unnamed:_0",
    "__index_level_0__",
];
const ASSET: [&str; 8] =
    ["asset", "symbol", "ticker", "ts_code", "code", "代码", "股票代码", "证券代码"];
const PRICE: [&str; 10] = [
    "adj_close",
    "adjusted_close",
    "adjclose",
    "adjusted",
    "close",
    "close/last",
    "close_price",
    "收盘",
    "收盘价",
    "price",
];
/// How many of those are adjusted for splits and dividends.
pub const ADJUSTED: usize = 4;
/// Columns that show a table to be about one asset, so that its others are no assets either.
const DETAIL: [&str; 4] = ["open", "high", "low", "volume"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// With the place of its name among its synonyms.
    Date(usize),
    Asset(usize),
    Price(usize),
    Detail,
    Other,
}

impl Role {
    fn of(heading: &str) -> Self {
        let name = field_name(heading);
        // R writes `Adj.Close`, and Yahoo's page `Adj Close**`.
        let plain = name.trim_end_matches('*').replace("._", "_").replace(['.', '-'], "_");
        let among = |names: &[&str]| names.iter().position(|known| *known == plain);
        let named = among(&DATE).map(Self::Date).or(among(&ASSET).map(Self::Asset));
        named
            .or(among(&PRICE).map(Self::Price))
            .or(among(&DETAIL).map(|_| Self::Detail))
            .unwrap_or(Self::Other)
    }
}

/// For a heading such as `('Close', 'MSFT')`, as pandas saves yfinance's columns in Parquet: the
/// place among the price columns and the asset, if it is a close.
fn ticker_pair(heading: &str) -> Option<Option<(usize, &str)>> {
    let (first, second) = heading.strip_prefix("('")?.strip_suffix("')")?.split_once("', '")?;
    let as_close = |(name, asset)| {
        if let Role::Price(rank) = Role::of(name) { Some((rank, asset)) } else { None }
    };
    Some([(first, second), (second, first)].into_iter().find_map(as_close))
}

/// A close, and the line that gave it.
#[derive(Clone, Copy)]
pub struct Quote {
    pub day: Day,
    pub line: u32,
    pub price: f64,
}

/// Where a file's closes stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// In the price column with this place among the synonyms.
    Column(usize),
    /// In a column named after the asset.
    Wide,
}

/// What one thread found in one file.
#[derive(Default)]
pub struct Sheet {
    /// By the asset as it is spelled, which is empty where the rows name none.
    pub quotes: HashMap<String, Vec<(Origin, Vec<Quote>)>>,
    /// Closes that hold digits and are no number, such as `110元`.
    pub unreadable: u64,
    roles: IndexMap<String, Role, RandomState>,
    days: Spellings<Option<Day>>,
}

impl Sheet {
    /// Takes a row's closes. A close that cannot be placed makes the row a bad line.
    pub fn add(&mut self, record: &Record<'_>, options: &ReadOptions) -> Result<(), String> {
        let (mut date, mut asset) = ((usize::MAX, None), (usize::MAX, None));
        let mut prices = smallvec::SmallVec::<[(usize, Json<'_>); 4]>::new();
        let mut detailed = false;
        for (position, (heading, value)) in record.entries().enumerate() {
            match self.role(heading, position) {
                Role::Date(rank) if rank <= date.0 => date = (rank, Some(value)),
                Role::Asset(rank) if rank <= asset.0 => asset = (rank, Some(value)),
                Role::Price(rank) => prices.push((rank, value)),
                role => detailed |= role == Role::Detail,
            }
        }
        // A table without dates is refused as a whole, not line by line.
        let Some(date) = date.1.map(|date| date.key().unwrap_or_default()) else { return Ok(()) };
        let day = self.days.get_or(date.as_bytes(), || Day::read(&date, options.date_order));
        let quote = |price| {
            let day = day.ok_or_else(|| {
                let cause = Day::doubt(&date)
                    .unwrap_or("cannot be read; write it as 2024-01-31, or remove the row");
                format!("the price's date `{}` {cause}", excerpt(&date))
            })?;
            Ok::<_, String>(Quote { day, line: record.place as u32, price })
        };
        let number = |value: Json<'_>| {
            let way_out = "may have a decimal mark or a thousands mark; pass --decimal point or --decimal comma";
            value
                .spelled_number(options.decimal)
                .map_err(|_| format!("the price {} {way_out}", excerpt(&value.shown())))
        };
        if prices.is_empty() && asset.1.is_none() && !(detailed && self.has_details()) {
            for (position, (heading, value)) in record.entries().enumerate() {
                let (role, heading) = (self.role(heading, position), heading.name());
                let (asset, origin) = match (role, ticker_pair(&heading)) {
                    (Role::Other, Some(None)) => continue,
                    (Role::Other, Some(Some((rank, asset)))) => (asset, Origin::Column(rank)),
                    (Role::Other | Role::Detail, None) => (&*heading, Origin::Wide),
                    _ => continue,
                };
                if let Some(price) = number(value)? {
                    self.push(asset, origin, quote(price)?);
                }
            }
        }
        for (rank, value) in prices {
            let Some(price) = number(value)? else {
                self.unreadable += u64::from(value.0.contains(|c: char| c.is_ascii_digit()));
                continue;
            };
            let quote = quote(price)?;
            match asset.1 {
                None => self.push("", Origin::Column(rank), quote),
                Some(asset) => match asset.key().filter(|name| !name.trim().is_empty()) {
                    Some(name) => self.push(&name, Origin::Column(rank), quote),
                    None => {
                        return Err("the price has no asset; fill it in, or remove the row".into());
                    }
                },
            }
        }
        Ok(())
    }

    fn role(&mut self, heading: Key<'_>, position: usize) -> Role {
        match heading.index_in(&self.roles, position) {
            Some(index) => self.roles[index],
            None => *self.roles.entry(heading.name().into()).or_insert(Role::of(&heading.name())),
        }
    }

    /// `LOW` and `OPEN` are also tickers, so one such column proves nothing.
    fn has_details(&self) -> bool {
        self.roles.values().filter(|&&role| role == Role::Detail).count() > 2
    }

    fn push(&mut self, asset: &str, origin: Origin, quote: Quote) {
        let columns = match self.quotes.get_mut(asset) {
            Some(columns) => columns,
            None => self.quotes.entry(asset.to_owned()).or_default(),
        };
        match columns.iter_mut().find(|(known, _)| *known == origin) {
            Some((_, quotes)) => quotes.push(quote),
            None => columns.push((origin, vec![quote])),
        }
    }

    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.roles.keys().map(String::as_str)
    }

    pub fn has_dates(&self) -> bool {
        self.roles.values().any(|role| matches!(role, Role::Date(_)))
    }

    pub fn has_price_column(&self) -> bool {
        self.roles.values().any(|role| matches!(role, Role::Price(_)))
    }
}
