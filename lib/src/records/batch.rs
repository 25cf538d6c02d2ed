//! Columns of a few fields over many rows, for filters that count.
//!
//! Lines of JSON and Arrow arrays both fill a [`Batch`], and logic sees only that.

use std::{
    hash::Hash,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexSet;

use super::{
    fields::Field,
    json::{Json, Kind},
    scan::Record,
};

/// Spellings that a thread remembers for one column. Timestamps would otherwise pile up.
const REMEMBERED_SPELLINGS: usize = 1 << 16;
/// The most entries of a table indexed by tuples of codes: 16 MiB.
const DENSE_LIMIT: usize = 1 << 22;

/// Gives a value that is not null a small number, the same in every thread. 0 means null.
pub type Coder = Arc<dyn Fn(Json<'_>) -> u32 + Send + Sync>;

/// Numbers distinct values from 1, for all threads. The numbers differ from run to run, so
/// nothing that is printed may depend on their order.
pub struct Codebook<T>(Arc<Mutex<IndexSet<T, RandomState>>>);

impl<T> Default for Codebook<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T: Hash + Eq + Clone + Send + 'static> Codebook<T> {
    fn lock(&self) -> MutexGuard<'_, IndexSet<T, RandomState>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn code(&self, value: T) -> u32 {
        self.lock().insert_full(value).0 as u32 + 1
    }

    /// The highest code.
    pub fn len(&self) -> usize {
        self.lock().len()
    }

    /// `None` for 0.
    pub fn value(&self, code: u32) -> Option<T> {
        self.lock().get_index(code.checked_sub(1)? as usize).cloned()
    }

    /// All values, indexed by their codes.
    pub fn values(&self) -> Vec<Option<T>> {
        std::iter::once(None).chain(self.lock().iter().cloned().map(Some)).collect()
    }

    /// A coder that numbers what `read` makes of a value.
    pub fn coder(&self, read: impl Fn(Json<'_>) -> Option<T> + Send + Sync + 'static) -> Coder {
        let book = Self(Arc::clone(&self.0));
        Arc::new(move |value| read(value).map_or(0, |value| book.code(value)))
    }
}

/// A declared column of codes.
#[derive(Clone, Copy, Debug)]
pub struct CodeColumn(usize);

/// A declared column of numbers.
#[derive(Clone, Copy, Debug)]
pub struct NumberColumn(usize);

/// The columns that a filter declares.
#[derive(Clone, Default)]
pub struct Columns {
    codes: Vec<(Field, Option<Coder>)>,
    numbers: Vec<Field>,
}

impl Columns {
    /// A column whose values are decoded once for each spelling.
    pub fn coded(&mut self, field: Field, coder: Coder) -> CodeColumn {
        self.codes.push((field, Some(coder)));
        CodeColumn(self.codes.len() - 1)
    }

    /// A column that is 1 where the field is an object, whatever it holds.
    pub fn is_object(&mut self, field: Field) -> CodeColumn {
        self.codes.push((field, None));
        CodeColumn(self.codes.len() - 1)
    }

    pub fn number(&mut self, field: Field) -> NumberColumn {
        self.numbers.push(field);
        NumberColumn(self.numbers.len() - 1)
    }
}

/// One column of codes, with a thread's memory of spellings.
pub struct Codes {
    pub field: Field,
    /// `None` when the column only says whether the field is an object.
    coder: Option<Coder>,
    /// Empty when no row of the batch has the field.
    pub values: Vec<u32>,
    spellings: HashMap<Box<str>, u32>,
    /// Above every code so far.
    bound: u32,
}

impl Codes {
    pub fn reads_contents(&self) -> bool {
        self.coder.is_some()
    }

    #[inline]
    pub fn code(&mut self, value: Json<'_>) -> u32 {
        match self.spellings.get(value.0) {
            Some(&code) => code,
            None => self.learn(value),
        }
    }

    fn learn(&mut self, value: Json<'_>) -> u32 {
        let Some(coder) = &self.coder else {
            self.bound = 2;
            return u32::from(value.kind() == Kind::Object);
        };
        let code = if value.is_null() { 0 } else { coder(value) };
        if self.spellings.len() >= REMEMBERED_SPELLINGS {
            self.spellings.clear();
        }
        self.spellings.insert(value.0.into(), code);
        self.bound = self.bound.max(code + 1);
        code
    }
}

/// One column of numbers, NaN where a row has none.
pub struct Numbers {
    pub field: Field,
    /// Empty when no row of the batch has the field.
    pub values: Vec<f64>,
}

/// The declared columns of some rows.
pub struct Batch {
    pub rows: usize,
    pub codes: Vec<Codes>,
    pub numbers: Vec<Numbers>,
}

impl Batch {
    pub fn new(columns: &Columns) -> Self {
        let codes = |(field, coder): &(Field, Option<Coder>)| Codes {
            field: *field,
            coder: coder.clone(),
            values: Vec::new(),
            spellings: HashMap::default(),
            bound: 1,
        };
        Self {
            rows: 0,
            codes: columns.codes.iter().map(codes).collect(),
            numbers: columns
                .numbers
                .iter()
                .map(|&field| Numbers { field, values: Vec::new() })
                .collect(),
        }
    }

    pub fn clear(&mut self) {
        self.rows = 0;
        self.codes.iter_mut().for_each(|column| column.values.clear());
        self.numbers.iter_mut().for_each(|column| column.values.clear());
    }

    /// Adds a row. Columns that it lacks are filled in later, so they cost nothing here.
    pub fn push(&mut self, record: &Record<'_>) {
        for column in &mut self.codes {
            if let Some(value) = record.get(column.field) {
                let code = column.code(value);
                column.values.resize(self.rows, 0);
                column.values.push(code);
            }
        }
        for column in &mut self.numbers {
            if let Some(value) = record.get(column.field) {
                column.values.resize(self.rows, f64::NAN);
                column.values.push(value.number().unwrap_or(f64::NAN));
            }
        }
        self.rows += 1;
    }

    /// Fills up the columns, and drops each row that has one of these codes in its column.
    pub fn finish(&mut self, conditions: &[(CodeColumn, u32)]) {
        let keeps =
            |row| conditions.iter().all(|&(column, unwanted)| self.code(column, row) != unwanted);
        let kept: Option<Vec<bool>> =
            (!conditions.is_empty()).then(|| (0..self.rows).map(keeps).collect());
        let (rows, kept) = (self.rows, kept.as_deref());
        self.codes.iter_mut().for_each(|column| settle(&mut column.values, rows, 0, kept));
        self.numbers.iter_mut().for_each(|column| settle(&mut column.values, rows, f64::NAN, kept));
        self.rows = kept.map_or(rows, |kept| kept.iter().filter(|&&kept| kept).count());
    }

    pub fn code(&self, column: CodeColumn, row: usize) -> u32 {
        self.codes[column.0].values.get(row).copied().unwrap_or(0)
    }

    /// Empty when no row has the field.
    pub fn numbers(&self, column: NumberColumn) -> &[f64] {
        &self.numbers[column.0].values
    }
}

fn settle<T: Copy>(values: &mut Vec<T>, rows: usize, null: T, kept: Option<&[bool]>) {
    if !values.is_empty() {
        values.resize(rows, null);
    }
    if let Some(mut kept) = kept.map(|kept| kept.iter()) {
        values.retain(|_| kept.next() == Some(&true));
    }
}

/// Remembers a number for each tuple of codes, in a dense table while their ranges are small.
#[derive(Default)]
pub struct TupleMemo {
    /// How many codes of each column the table has room for.
    radices: Vec<u32>,
    /// One more than the number remembered; 0 where there is none yet.
    table: Vec<u32>,
}

impl TupleMemo {
    /// Fills `numbers` with `number(row)` for each row, asking about most tuples only once.
    pub fn map(
        &mut self,
        batch: &Batch,
        numbers: &mut Vec<u32>,
        mut number: impl FnMut(usize) -> u32,
    ) {
        numbers.clear();
        self.make_room(batch);
        if self.table.is_empty() {
            return numbers.extend((0..batch.rows).map(number));
        }
        numbers.resize(batch.rows, 0);
        let mut stride = 1;
        for (column, radix) in batch.codes.iter().zip(&self.radices) {
            if *radix > 1 {
                numbers
                    .iter_mut()
                    .zip(&column.values)
                    .for_each(|(index, code)| *index += code * stride);
            }
            stride *= radix;
        }
        for (row, index) in numbers.iter_mut().enumerate() {
            let entry = &mut self.table[*index as usize];
            if *entry == 0 {
                *entry = number(row) + 1;
            }
            *index = *entry - 1;
        }
    }

    fn make_room(&mut self, batch: &Batch) {
        self.radices.resize(batch.codes.len(), 0);
        let mut grown = false;
        for (radix, column) in self.radices.iter_mut().zip(&batch.codes) {
            if *radix < column.bound {
                // A long column such as the dates keeps growing, and each growth forgets everything.
                *radix =
                    if column.bound > 16 { column.bound.saturating_mul(2) } else { column.bound };
                grown = true;
            }
        }
        if grown {
            let size = self
                .radices
                .iter()
                .fold(1_usize, |size, &radix| size.saturating_mul(radix as usize));
            self.table = vec![0; if size <= DENSE_LIMIT { size } else { 0 }];
        }
    }
}
