//! The fields that identify an item across reruns and arms, and dates that must be readable.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::{census::Rows, coding::Declared, settings::Settings};
use crate::{
    domain::{Day, FieldPath},
    records::batch::{CodeColumn, Codebook, Coder},
    text::phrase::{counted, excerpt},
};

/// The code of 1970-01-01. Days keep their order around it, far above the codes of other text.
const EPOCH_CODE: u32 = 1 << 31;

/// A column of dates, in which two spellings of a day are one value.
#[derive(Clone)]
pub struct Dates {
    column: CodeColumn,
    unreadable: Arc<Codebook<String>>,
}

impl Dates {
    pub fn new(settings: &Settings, declared: &mut Declared, way_out: &str) -> Self {
        let (unreadable, order) = (Arc::new(Codebook::default()), settings.date_order);
        let book = Arc::clone(&unreadable);
        let coder: Coder = Arc::new(move |value| {
            let code = |text: String| match Day::read(&text, order) {
                Some(day) => EPOCH_CODE.wrapping_add_signed(day.0),
                None => book.code(text),
            };
            value.spelling().map_or(0, code)
        });
        let fields = settings.date_fields(&mut declared.fields);
        declared.fields.need(&fields, way_out);
        Self { column: declared.columns.either(fields, &coder, 0), unreadable }
    }

    #[inline]
    pub fn code(&self, rows: &Rows<'_>, row: usize) -> u32 {
        rows.batch.coded(self.column).at(row)
    }

    pub fn day(code: u32) -> Option<Day> {
        (code > EPOCH_CODE / 2).then(|| Day(code.wrapping_sub(EPOCH_CODE) as i32))
    }

    /// Whether all were days. Fails on a real date whose reading is in doubt.
    pub fn check(&self) -> Result<bool> {
        let texts = self.unreadable.values();
        let doubtful = texts.iter().flatten().filter_map(|text| Some((text, Day::doubt(text)?)));
        if let Some((text, doubt)) = doubtful.min() {
            bail!("the date `{}` {doubt}", excerpt(text));
        }
        Ok(self.unreadable.len() == 0)
    }
}

/// What the rows of one item share. Items sort by series, and then by day.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Item {
    /// The codes of the key fields, the date apart.
    pub series: [u32; 2],
    date: u32,
}

impl Item {
    #[inline]
    pub fn rank(self) -> u128 {
        u128::from(self.series[0]) << 64 | u128::from(self.series[1]) << 32 | u128::from(self.date)
    }
}

/// The columns of `--key`.
#[derive(Clone)]
pub struct Keys {
    pub dates: Option<Dates>,
    others: Vec<CodeColumn>,
    /// Numbers the fields after the first, where there are several.
    tails: Arc<Codebook<Vec<u32>>>,
}

impl Keys {
    pub fn new(settings: &Settings, declared: &mut Declared) -> Self {
        const WAY_OUT: &str = "name the fields that identify an item with --key";
        let date = settings.date.clone().unwrap_or_else(|| FieldPath::dotted("date"));
        let default = [date.clone(), FieldPath::dotted("asset")];
        let mut keys = Self { dates: None, others: Vec::new(), tails: Arc::default() };
        for path in if settings.key.is_empty() { &default[..] } else { &settings.key } {
            if *path == date {
                let way_out =
                    "name another with --date, or the fields that identify an item with --key";
                keys.dates = Some(Dates::new(settings, declared, way_out));
            } else {
                let coder = Codebook::default().coder(|value| value.key().map(String::from));
                let field = declared.fields.needed(path, WAY_OUT);
                keys.others.push(declared.columns.coded(field, coder));
            }
        }
        keys
    }

    /// `None` where a field is null: such rows have nothing in common.
    #[inline]
    pub fn read(&self, rows: &Rows<'_>, row: usize) -> Option<Item> {
        let code =
            |&column: &CodeColumn| Some(rows.batch.coded(column).at(row)).filter(|&code| code != 0);
        let series = match &self.others[..] {
            [] => [0, 0],
            [only] => [0, code(only)?],
            [first, second] => [code(first)?, code(second)?],
            [first, tail @ ..] => {
                [code(first)?, self.tails.code(tail.iter().map(code).collect::<Option<_>>()?)]
            }
        };
        let date = self.dates.as_ref().map(|dates| dates.code(rows, row));
        (date != Some(0)).then(|| Item { series, date: date.unwrap_or(0) })
    }
}

/// The warning about labelled rows that lack one of these fields.
pub fn unplaced(rows: u64, fields: &str) -> Vec<String> {
    Vec::from_iter(
        (rows > 0).then(|| format!("{} left out for a null in {fields}", counted(rows, "row"))),
    )
}
