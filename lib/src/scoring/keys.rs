//! The fields that identify an item across reruns and arms, and dates that must be readable.

use std::sync::Arc;

use anyhow::{Result, bail};
use smallvec::SmallVec;

use super::{census::Rows, coding::Declared, settings::Settings};
use crate::{
    domain::{Day, FieldPath},
    records::batch::{CodeColumn, Codebook},
    text::phrase::{counted, excerpt},
};

/// The codes of an item's key fields, the date apart.
pub type Series = SmallVec<[u32; 4]>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Written {
    Day(Day),
    Unreadable(String),
}

/// A column of dates, in which two spellings of a day are one value.
#[derive(Clone)]
pub struct Dates {
    column: CodeColumn,
    values: Arc<Codebook<Written>>,
}

impl Dates {
    pub fn new(
        settings: &Settings,
        declared: &mut Declared,
        path: &FieldPath,
        way_out: &str,
    ) -> Self {
        let (values, order) = (Codebook::default(), settings.dates);
        let coder = values.coder(move |value| {
            let text = value.key().filter(|text| !text.trim().is_empty())?;
            Some(
                Day::read(&text, order)
                    .map_or_else(|| Written::Unreadable(text.into()), Written::Day),
            )
        });
        let field = declared.fields.needed(path, way_out);
        Self { column: declared.columns.coded(field, coder), values: Arc::new(values) }
    }

    pub fn code(&self, rows: &Rows<'_>, row: usize) -> u32 {
        rows.batch.coded(self.column).at(row)
    }

    /// The day of each code. Fails on a real date whose reading is in doubt.
    pub fn days(&self) -> Result<Vec<Option<Day>>> {
        let values = self.values.values();
        let doubtful = values.iter().filter_map(|value| match value {
            Some(Written::Unreadable(text)) => Some((text, Day::doubt(text)?)),
            _ => None,
        });
        if let Some((text, doubt)) = doubtful.min() {
            bail!("the date `{}` {doubt}", excerpt(text));
        }
        let day = |value| if let Some(Written::Day(day)) = value { Some(day) } else { None };
        Ok(values.into_iter().map(day).collect())
    }
}

/// The columns of `--key`.
#[derive(Clone)]
pub struct Keys {
    pub dates: Option<Dates>,
    others: Vec<CodeColumn>,
}

impl Keys {
    pub fn new(settings: &Settings, declared: &mut Declared) -> Self {
        const WAY_OUT: &str = "name the fields that identify an item with --key";
        let date = settings.date.clone().unwrap_or_else(|| FieldPath::dotted("date"));
        let default = [date.clone(), FieldPath::dotted("asset")];
        let mut keys = Self { dates: None, others: Vec::new() };
        for path in if settings.key.is_empty() { &default[..] } else { &settings.key } {
            if *path == date {
                keys.dates = Some(Dates::new(
                    settings,
                    declared,
                    path,
                    "name another with --date, or the fields that identify an item with --key",
                ));
            } else {
                let coder = Codebook::default().coder(|value| value.key().map(String::from));
                let field = declared.fields.needed(path, WAY_OUT);
                keys.others.push(declared.columns.coded(field, coder));
            }
        }
        keys
    }

    /// A row's series and the code of its date. `None` where a field is null: such rows have
    /// nothing in common.
    pub fn read(&self, rows: &Rows<'_>, row: usize) -> Option<(Series, u32)> {
        let series: Series =
            self.others.iter().map(|&column| rows.batch.coded(column).at(row)).collect();
        let date = self.dates.as_ref().map(|dates| dates.code(rows, row));
        (date != Some(0) && !series.contains(&0)).then(|| (series, date.unwrap_or(0)))
    }
}

/// The warning about labelled rows that lack one of these fields.
pub fn unplaced(rows: u64, fields: &str) -> Vec<String> {
    Vec::from_iter(
        (rows > 0).then(|| format!("{} left out for a null in {fields}", counted(rows, "row"))),
    )
}
