//! Columns of a few fields over many rows, for filters that count.
//!
//! Lines of JSON and Arrow arrays both fill a [`Batch`], and logic sees only that.

use std::{
    hash::Hash,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::{
    fields::Field,
    json::{Json, Kind},
    literal::Spellings,
    scan::Record,
    tuples::Coded,
};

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

/// A column that another stands in for.
#[derive(Clone, Copy)]
struct Fallback {
    first: usize,
    second: usize,
    /// The highest code that is as bad as null.
    weak: u32,
}

/// The columns that a filter declares.
#[derive(Clone, Default)]
pub struct Columns {
    codes: Vec<(Field, Option<Coder>)>,
    numbers: Vec<Field>,
    fallbacks: Vec<Fallback>,
}

impl Columns {
    /// A column whose values are decoded once for each spelling.
    pub fn coded(&mut self, field: Field, coder: Coder) -> CodeColumn {
        self.codes.push((field, Some(coder)));
        CodeColumn(self.codes.len() - 1)
    }

    /// A column of the first field, or of the second where the first has a code up to `weak`.
    pub fn either(&mut self, fields: [Field; 2], coder: &Coder, weak: u32) -> CodeColumn {
        let [first, second] = fields.map(|field| self.coded(field, Arc::clone(coder)));
        self.fallbacks.push(Fallback { first: first.0, second: second.0, weak });
        first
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
    spellings: Spellings<u32>,
    /// Above every code so far.
    bound: u32,
}

impl Codes {
    pub fn reads_contents(&self) -> bool {
        self.coder.is_some()
    }

    #[inline(always)]
    pub fn code(&mut self, value: Json<'_>) -> u32 {
        let Some(coder) = &self.coder else {
            self.bound = 2;
            return u32::from(value.kind() == Kind::Object);
        };
        self.spellings.get_or(value.0.as_bytes(), || {
            let code = if value.is_null() { 0 } else { coder(value) };
            self.bound = self.bound.max(code + 1);
            code
        })
    }
}

/// One column of numbers: NaN where a row has none, and infinite where it has something else.
pub struct Numbers {
    pub field: Field,
    /// Empty when no row of the batch has the field.
    pub values: Vec<f64>,
}

impl Numbers {
    #[inline]
    pub fn read(value: Json<'_>) -> f64 {
        if value.is_null() { f64::NAN } else { value.number().unwrap_or(f64::INFINITY) }
    }
}

/// The declared columns of some rows.
pub struct Batch {
    pub rows: usize,
    /// This plus a row's index rises with its place in the whole input.
    pub place: u64,
    pub codes: Vec<Codes>,
    pub numbers: Vec<Numbers>,
    fallbacks: Vec<Fallback>,
}

impl Batch {
    pub fn new(columns: &Columns) -> Self {
        let codes = |(field, coder): &(Field, Option<Coder>)| Codes {
            field: *field,
            coder: coder.clone(),
            values: Vec::new(),
            spellings: Spellings::default(),
            bound: 1,
        };
        Self {
            rows: 0,
            place: 0,
            fallbacks: columns.fallbacks.clone(),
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
                put(&mut column.values, self.rows, code, 0);
            }
        }
        for column in &mut self.numbers {
            if let Some(value) = record.get(column.field) {
                put(&mut column.values, self.rows, Numbers::read(value), f64::NAN);
            }
        }
        self.rows += 1;
    }

    /// Fills up the columns, and drops each row that has one of these codes in its column.
    pub fn finish(&mut self, conditions: &[(CodeColumn, u32)]) {
        let keeps = |row| {
            conditions.iter().all(|&(column, unwanted)| self.coded(column).at(row) != unwanted)
        };
        let kept: Option<Vec<bool>> =
            (!conditions.is_empty()).then(|| (0..self.rows).map(keeps).collect());
        let (rows, kept) = (self.rows, kept.as_deref());
        self.codes.iter_mut().for_each(|column| settle(&mut column.values, rows, 0, kept));
        self.numbers.iter_mut().for_each(|column| settle(&mut column.values, rows, f64::NAN, kept));
        self.rows = kept.map_or(rows, |kept| kept.iter().filter(|&&kept| kept).count());
        self.fall_back();
    }

    fn fall_back(&mut self) {
        for &Fallback { first, second, weak } in &self.fallbacks {
            let [first, second] =
                self.codes.get_disjoint_mut([first, second]).expect("they are two columns");
            first.values.resize(first.values.len().max(second.values.len()), 0);
            first.bound = first.bound.max(second.bound);
            for (own, &other) in
                first.values.iter_mut().zip(&second.values).filter(|(own, _)| **own <= weak)
            {
                *own = other.max(*own);
            }
        }
    }

    pub fn coded(&self, column: CodeColumn) -> Coded<'_> {
        let column = &self.codes[column.0];
        Coded { values: &column.values, bound: column.bound }
    }

    /// Empty when no row has the field.
    pub fn numbers(&self, column: NumberColumn) -> &[f64] {
        &self.numbers[column.0].values
    }
}

#[inline(always)]
fn put<T: Copy>(values: &mut Vec<T>, row: usize, value: T, null: T) {
    if values.len() < row {
        values.resize(row, null);
    }
    values.push(value);
}

fn settle<T: Copy>(values: &mut Vec<T>, rows: usize, null: T, kept: Option<&[bool]>) {
    if !values.is_empty() {
        values.resize(rows, null);
    }
    if let Some(mut kept) = kept.map(|kept| kept.iter()) {
        values.retain(|_| kept.next() == Some(&true));
    }
}
