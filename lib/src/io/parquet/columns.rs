//! Filling a batch straight from Arrow arrays: only dictionaries are translated, not rows.

use anyhow::Result;
use arrow_array::{
    Array, ArrayRef, DictionaryArray, ListArray, RecordBatch,
    cast::AsArray,
    types::{Float64Type, Int32Type, Int64Type},
};
use arrow_schema::{DataType, Fields as ArrowFields};
use foldhash::HashMap;
use parquet::arrow::{ProjectionMask, arrow_reader::ArrowReaderMetadata};

use super::{
    encode::Encoder,
    footer::{Footer, below},
};
use crate::records::{
    batch::{Batch, Codes},
    fields::{Field, Fields, Seen},
    json::Json,
};

/// No code yet. In a null row it is overwritten later.
const UNKNOWN: u32 = u32::MAX;
/// Room for some years of dates.
const CACHE_BITS: u32 = 12;
/// Up to here, a list's items are one byte each.
const SMALL_DICTIONARY: usize = 255;

/// The columns of a file that hold a filter's fields.
pub struct Projection {
    pub mask: ProjectionMask,
    /// Each field that the file has, with the names that lead to it.
    routes: HashMap<Field, Vec<String>>,
    names: Vec<String>,
}

impl Projection {
    /// `None` when a field is inside a list, a map or JSON text, where only lines can reach it.
    pub fn new(metadata: &ArrowReaderMetadata, footer: &Footer, fields: &Fields) -> Option<Self> {
        let top = metadata.schema().fields();
        let mut routes = HashMap::default();
        for field in fields.all() {
            let flattened = vec![fields.name(field)];
            let route = if top.find(&flattened[0]).is_some() {
                flattened
            } else {
                fields.steps(field).to_vec()
            };
            let place = route.iter().fold(String::new(), |place, step| below(&place, step));
            if footer.json.iter().any(|json| {
                related(json, &place) && (fields.is_leaf(field) || json.len() <= place.len())
            }) {
                return None;
            }
            if has_route(top, &route)? {
                routes.insert(field, route);
            }
        }
        let schema = metadata.parquet_schema();
        let leaves = routes.iter().flat_map(|(&field, route)| {
            let under = (0..schema.num_columns())
                .filter(|&leaf| schema.column(leaf).path().parts().starts_with(route));
            // Of an object on the way to other fields, one leaf shows where it is null.
            under.take(if fields.is_leaf(field) { usize::MAX } else { 1 })
        });
        let mask = ProjectionMask::leaves(schema, leaves.collect::<Vec<_>>());
        Some(Self { mask, routes, names: top.iter().map(|field| field.name().clone()).collect() })
    }

    pub fn mark(&self, seen: &mut Seen) {
        self.routes.keys().for_each(|&field| seen.mark(field));
        self.names.iter().for_each(|name| seen.note_name(name));
    }

    /// Parquet's reader makes a field null wherever an object around it is.
    fn array<'a>(&self, rows: &'a RecordBatch, field: Field) -> Option<&'a ArrayRef> {
        let (first, rest) = self.routes.get(&field)?.split_first()?;
        rest.iter().try_fold(rows.column_by_name(first)?, |array, step| {
            array.as_struct_opt()?.column_by_name(step)
        })
    }
}

/// Whether one place is the other or lies inside it.
fn related(a: &str, b: &str) -> bool {
    let inside = |inner: &str, outer| {
        inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    inside(a, b) || inside(b, a)
}

/// Whether the route leads to a column. `None` when it passes through a list or a map.
fn has_route(fields: &ArrowFields, route: &[String]) -> Option<bool> {
    let Some((_, field)) = fields.find(&route[0]) else { return Some(false) };
    match field.data_type() {
        _ if route.len() == 1 => Some(true),
        DataType::Struct(fields) => has_route(fields, &route[1..]),
        other => (!other.is_nested()).then_some(false),
    }
}

/// The codes of a dictionary's values, which last as long as a row group's batches share it.
#[derive(Clone, Default)]
pub struct Translation {
    dictionary: Option<ArrayRef>,
    codes: Vec<u32>,
}

impl Translation {
    fn of(&mut self, dictionary: &ArrayRef) -> &mut [u32] {
        if !self
            .dictionary
            .as_ref()
            .is_some_and(|known| known.to_data().ptr_eq(&dictionary.to_data()))
        {
            *self = Self {
                codes: vec![UNKNOWN; dictionary.len()],
                dictionary: Some(dictionary.clone()),
            };
        }
        &mut self.codes
    }
}

/// Replaces the batch's rows. There is a translation for each column of codes.
pub fn fill(
    batch: &mut Batch,
    rows: &RecordBatch,
    projection: &Projection,
    translations: &mut [Translation],
) -> Result<()> {
    batch.clear();
    batch.rows = rows.num_rows();
    for (column, translation) in batch.codes.iter_mut().zip(translations) {
        if let Some(array) = projection.array(rows, column.field) {
            fill_codes(column, array, translation)?;
            blank_nulls(&mut column.values, array, 0);
        }
    }
    for column in &mut batch.numbers {
        if let Some(array) = projection.array(rows, column.field) {
            fill_numbers(&mut column.values, array)?;
            blank_nulls(&mut column.values, array, f64::NAN);
        }
    }
    Ok(())
}

fn blank_nulls<T: Copy>(values: &mut [T], array: &dyn Array, null: T) {
    if let Some(nulls) = array.nulls().filter(|nulls| nulls.null_count() > 0) {
        values
            .iter_mut()
            .zip(nulls)
            .filter(|(_, valid)| !valid)
            .for_each(|(value, _)| *value = null);
    }
}

/// Spells single values as JSON, so that they are read by the same code as lines are.
struct Speller<'a> {
    encoder: Encoder<'a>,
    text: Vec<u8>,
}

impl<'a> Speller<'a> {
    fn new(array: &'a dyn Array) -> Result<Self> {
        Ok(Self { encoder: Encoder::new(array, "", &Footer::default())?, text: Vec::new() })
    }

    fn spell(&mut self, row: usize) -> Json<'_> {
        self.text.clear();
        self.encoder.write(row, &[], &mut self.text);
        str::from_utf8(&self.text).map_or(Json::NULL, Json)
    }
}

fn fill_numbers(values: &mut Vec<f64>, array: &dyn Array) -> Result<()> {
    if let Some(doubles) = array.as_primitive_opt::<Float64Type>() {
        values.extend(
            doubles.values().iter().map(|&value| if value.is_finite() { value } else { f64::NAN }),
        );
    } else if let Some(integers) = array.as_primitive_opt::<Int64Type>() {
        values.extend(integers.values().iter().map(|&value| value as f64));
    } else {
        let mut speller = Speller::new(array)?;
        values.extend(
            (0..array.len()).map(|row| crate::records::batch::Numbers::read(speller.spell(row))),
        );
    }
    Ok(())
}

fn fill_codes(column: &mut Codes, array: &dyn Array, translation: &mut Translation) -> Result<()> {
    let mut values = std::mem::take(&mut column.values);
    if !column.reads_contents() {
        let is_object = matches!(array.data_type(), DataType::Struct(_) | DataType::Map(..));
        values.resize(array.len(), if is_object { column.code(Json("{}")) } else { 0 });
        column.values = values;
        return Ok(());
    }
    let mut speller = Speller::new(array)?;
    let code = |row| column.code(speller.spell(row));
    if let Some(dictionary) = array.as_dictionary_opt::<Int32Type>() {
        let keys = dictionary.keys().values().iter().map(|&key| key as usize);
        remembered(keys, translation.of(dictionary.values()), array, &mut values, code);
    } else if let Some(flags) = array.as_boolean_opt() {
        remembered(
            flags.values().iter().map(usize::from),
            &mut [UNKNOWN; 2],
            array,
            &mut values,
            code,
        );
    } else if let Some((lists, items)) = small_lists(array) {
        let mut bytes: Vec<u8> = items.keys().values().iter().map(|&key| key as u8 + 1).collect();
        bytes.extend([0; 8]);
        // Up to eight items make one word, with no branch on the list's length.
        let word = |ends: &[i32]| {
            let (start, length) = (ends[0] as usize, (ends[1] - ends[0]) as u32);
            let word = u64::from_le_bytes(*bytes[start..].first_chunk()?);
            (length <= 8).then(|| word & !u64::MAX.unbounded_shl(8 * length))
        };
        cached(lists.value_offsets().windows(2).map(word), array, &mut values, code);
    } else if let Some(width @ ..=8) = array.data_type().primitive_width() {
        let data = array.to_data();
        let cells =
            data.buffers()[0][data.offset() * width..].chunks_exact(width).take(array.len());
        let word =
            |cell: &[u8]| Some(cell.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        cached(cells.map(word), array, &mut values, code);
    } else {
        values.extend((0..array.len()).map(code));
    }
    column.values = values;
    Ok(())
}

/// Appends each row's code, asking `code` only once for all valid rows that share a key.
fn remembered(
    keys: impl Iterator<Item = usize>,
    known: &mut [u32],
    array: &dyn Array,
    values: &mut Vec<u32>,
    mut code: impl FnMut(usize) -> u32,
) {
    let mut learn = |known: &mut [u32], row, key: usize| {
        // The key of a null is arbitrary.
        if array.is_null(row) {
            return 0;
        }
        known[key] = code(row);
        known[key]
    };
    values.resize(array.len(), 0);
    for (row, (value, key)) in values.iter_mut().zip(keys).enumerate() {
        *value = match known.get(key) {
            Some(&code) if code != UNKNOWN => code,
            _ => {
                std::hint::cold_path();
                learn(known, row, key)
            }
        };
    }
}

/// As [`remembered`], for keys of any size. A row without one is always asked about.
fn cached(
    keys: impl Iterator<Item = Option<u64>>,
    array: &dyn Array,
    values: &mut Vec<u32>,
    mut code: impl FnMut(usize) -> u32,
) {
    // Fibonacci hashing: the top bits of the product depend on all of the key.
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut recent = vec![(0, UNKNOWN); 1 << CACHE_BITS];
    values.extend(keys.enumerate().map(|(row, key)| {
        let Some(key) = key else { return code(row) };
        let slot = &mut recent[(key.wrapping_mul(MULTIPLIER) >> (64 - CACHE_BITS)) as usize];
        if (slot.0 != key || slot.1 == UNKNOWN) && array.is_valid(row) {
            *slot = (key, code(row));
        }
        slot.1
    }));
}

fn small_lists(array: &dyn Array) -> Option<(&ListArray, &DictionaryArray<Int32Type>)> {
    let lists = array.as_list_opt::<i32>()?;
    let items = lists.values().as_dictionary_opt::<Int32Type>()?;
    (items.values().len() <= SMALL_DICTIONARY && items.null_count() == 0).then_some((lists, items))
}
