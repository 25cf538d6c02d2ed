//! The narrowest Parquet type that holds every value seen at a place.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::records::json::{Entry, Json, Kind, mask_half_pairs};

/// An object with more keys is a dictionary, not a set of columns.
const MOST_KEYS: usize = 1000;
const MOST_COLUMNS: usize = 2000;
/// Other readers refuse schemas much deeper than this.
const DEEPEST: usize = 16;
/// Doubles hold every integer up to here.
const EXACT_IN_A_DOUBLE: u64 = 1 << 53;
/// Any double can be written with this many digits, so more would be lost.
const DOUBLE_DIGITS: usize = 17;

/// The values at one place in the records.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// How many values there were, nulls included.
    pub count: u64,
    pub nulls: u64,
    /// How many values stood under a key that their object had already had.
    pub repeats: u64,
    pub form: Form,
    /// The number of the parent object that last had this field, to notice a repeated key.
    last_parent: u64,
}

#[derive(Clone, Debug, Default)]
pub enum Form {
    /// Nothing but nulls.
    #[default]
    Unknown,
    Bool,
    Integer {
        exact_in_a_double: bool,
    },
    Double,
    Text,
    List(Box<Shape>),
    Object(IndexMap<String, Shape, RandomState>),
    /// No native type holds them all.
    Json,
}

impl Shape {
    pub fn add_record<'a>(&mut self, members: impl Iterator<Item = Entry<'a>>) {
        self.count += 1;
        if let Form::Unknown = self.form {
            self.form = Form::Object(IndexMap::default());
        }
        self.add_members(members, 0);
    }

    #[inline(always)]
    fn add(&mut self, value: Json<'_>, depth: usize) {
        self.count += 1;
        match (&self.form, value.kind()) {
            (_, Kind::Null) => self.nulls += 1,
            (Form::Json, _) => {}
            // Nearly every value is one of these, which change nothing.
            (Form::Text, Kind::Text) if value.plain_text().is_some() => {}
            (Form::Double, Kind::Number) if is_short_decimal(value) => {}
            _ => self.widen_for(value, depth),
        }
    }

    #[inline(never)]
    fn widen_for(&mut self, value: Json<'_>, depth: usize) {
        let kind = value.kind();
        if let Form::Unknown = self.form {
            match kind {
                Kind::List if depth < DEEPEST => self.form = Form::List(Box::default()),
                Kind::Object if depth < DEEPEST => self.form = Form::Object(IndexMap::default()),
                _ => {}
            }
        }
        match (&mut self.form, kind) {
            (Form::List(items), Kind::List) => {
                value.items().into_iter().for_each(|item| items.add(item, depth + 1))
            }
            (Form::Object(_), Kind::Object) => self.add_members(value.entries(), depth),
            (form, _) => form.widen(scalar_form(value)),
        }
    }

    #[inline]
    fn add_members<'a>(&mut self, members: impl Iterator<Item = Entry<'a>>, depth: usize) {
        let Form::Object(fields) = &mut self.form else { return };
        for (position, (key, value)) in members.enumerate() {
            let Some(index) = key.index_in(fields, position).or_else(|| {
                // DuckDB cannot read a nested field without a name.
                let fits = fields.len() < MOST_KEYS && (depth == 0 || !key.name().is_empty());
                fits.then(|| fields.insert_full(key.name().into(), Self::default()).0)
            }) else {
                self.form = Form::Json;
                return;
            };
            let field = &mut fields[index];
            field.add(value, depth + 1);
            field.repeats +=
                u64::from(std::mem::replace(&mut field.last_parent, self.count) == self.count);
        }
    }

    fn columns(&self) -> usize {
        match &self.form {
            Form::List(items) => items.columns(),
            Form::Object(fields) => fields.values().map(Self::columns).sum::<usize>().max(1),
            _ => 1,
        }
    }

    /// Makes the widest fields JSON text until the columns are few enough. Each takes memory for
    /// every row, however sparse it is.
    pub fn narrow(&mut self) {
        let mut columns = self.columns();
        let Form::Object(fields) = &mut self.form else { return };
        let mut widths: Vec<_> =
            fields.values_mut().map(|field| (field.columns(), field)).collect();
        widths.sort_by_key(|(width, _)| *width);
        while let Some((width, field)) = widths.pop().filter(|_| columns > MOST_COLUMNS) {
            (field.form, columns) = (Form::Json, columns + 1 - width);
        }
    }

    /// Adds the values of later records.
    pub fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.nulls += later.nulls;
        self.repeats += later.repeats;
        self.form.widen(later.form);
    }
}

impl Form {
    fn widen(&mut self, other: Self) {
        use Form::{Bool, Double, Integer, Json, List, Object, Text, Unknown};
        match (&mut *self, other) {
            (_, Unknown)
            | (Bool, Bool)
            | (Text, Text)
            | (Double, Double | Integer { exact_in_a_double: true }) => {}
            (Unknown, other)
            | (Integer { exact_in_a_double: true }, other @ (Double | Integer { .. })) => {
                *self = other
            }
            (Integer { .. }, Integer { .. }) => {}
            (List(items), List(later)) => items.merge(*later),
            (Object(fields), Object(later)) => {
                later
                    .into_iter()
                    .for_each(|(key, shape)| fields.entry(key).or_default().merge(shape));
                if fields.len() > MOST_KEYS {
                    *self = Json;
                }
            }
            _ => *self = Json,
        }
    }
}

fn scalar_form(value: Json<'_>) -> Form {
    match value.kind() {
        Kind::Bool => Form::Bool,
        // Half a surrogate pair is not UTF-8, so only its escape can be stored.
        Kind::Text if mask_half_pairs(value.0).is_none() => Form::Text,
        Kind::Number if !value.0.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => {
            let integer =
                |n: i64| Form::Integer { exact_in_a_double: n.unsigned_abs() <= EXACT_IN_A_DOUBLE };
            value.0.parse().map_or(Form::Json, integer)
        }
        Kind::Number if fits_a_double(value) => Form::Double,
        _ => Form::Json,
    }
}

/// Whether a number has no exponent, and too few digits for a double to lose one.
#[inline]
fn is_short_decimal(number: Json<'_>) -> bool {
    number.0.len() <= f64::DIGITS as usize && number.0.bytes().all(|byte| byte <= b'9')
}

fn fits_a_double(number: Json<'_>) -> bool {
    let mantissa = number.0.split(['e', 'E']).next().unwrap_or_default();
    let digits = mantissa.trim_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
    digits <= DOUBLE_DIGITS && number.number().is_some_and(|value| value != 0.0 || digits == 0)
}
