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
    encode::{Encoder, span},
    footer::{Footer, below},
};
use crate::records::{
    batch::{Batch, Codes},
    fields::{Field, Fields, Seen},
    json::Json,
};

/// Lists over a dictionary up to this size are told apart by a table instead of their text.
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

/// Replaces the batch's rows.
pub fn fill(batch: &mut Batch, rows: &RecordBatch, projection: &Projection) -> Result<()> {
    batch.clear();
    batch.rows = rows.num_rows();
    for column in &mut batch.codes {
        if let Some(array) = projection.array(rows, column.field) {
            fill_codes(column, array)?;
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
        values.extend((0..array.len()).map(|row| speller.spell(row).number().unwrap_or(f64::NAN)));
    }
    Ok(())
}

fn fill_codes(column: &mut Codes, array: &dyn Array) -> Result<()> {
    let mut values = std::mem::take(&mut column.values);
    if !column.reads_contents() {
        let is_object = matches!(array.data_type(), DataType::Struct(_) | DataType::Map(..));
        values.resize(array.len(), if is_object { column.code(Json("{}")) } else { 0 });
        column.values = values;
        return Ok(());
    }
    let mut speller = Speller::new(array)?;
    let mut code = |row| column.code(speller.spell(row));
    if let Some(dictionary) = array.as_dictionary_opt::<Int32Type>() {
        let keys = dictionary.keys().values().iter().map(|&key| key as usize);
        remembered(keys, dictionary.values().len(), array, &mut values, code);
    } else if let Some(flags) = array.as_boolean_opt() {
        remembered(flags.values().iter().map(usize::from), 2, array, &mut values, code);
    } else if let Some((lists, items)) = small_lists(array) {
        let (keys, count) = list_keys(lists, items);
        remembered(keys.into_iter().map(|key| key as usize), count, array, &mut values, code);
    } else if let Some(width) = array.data_type().primitive_width() {
        let data = array.to_data();
        let cells =
            data.buffers()[0][data.offset() * width..].chunks_exact(width).take(array.len());
        let mut known: HashMap<&[u8], u32> = HashMap::default();
        let valid = |(row, cell)| {
            if array.is_null(row) { 0 } else { *known.entry(cell).or_insert_with(|| code(row)) }
        };
        values.extend(cells.enumerate().map(valid));
    } else {
        values.extend((0..array.len()).map(code));
    }
    column.values = values;
    Ok(())
}

/// Appends each row's code, asking `code` only once for all valid rows that share a key.
fn remembered(
    keys: impl Iterator<Item = usize>,
    count: usize,
    array: &dyn Array,
    values: &mut Vec<u32>,
    mut code: impl FnMut(usize) -> u32,
) {
    const UNKNOWN: u32 = u32::MAX;
    let mut known = vec![UNKNOWN; count];
    values.extend(keys.enumerate().map(|(row, key)| match known.get(key) {
        Some(&code) if code != UNKNOWN => code,
        // The key of a null is arbitrary.
        _ if array.is_null(row) => 0,
        _ => {
            known[key] = code(row);
            known[key]
        }
    }));
}

fn small_lists(array: &dyn Array) -> Option<(&ListArray, &DictionaryArray<Int32Type>)> {
    let lists = array.as_list_opt::<i32>()?;
    let items = lists.values().as_dictionary_opt::<Int32Type>()?;
    // The table has a row for each distinct start of a list, so the lists must be short too.
    let short = items.len() <= 8 * lists.len();
    (short && items.values().len() <= SMALL_DICTIONARY && items.null_count() == 0)
        .then_some((lists, items))
}

/// A key for each list, equal only for equal lists, and how many keys there are.
fn list_keys(lists: &ListArray, items: &DictionaryArray<Int32Type>) -> (Vec<u32>, usize) {
    let (labels, item_keys) = (items.values().len(), &items.keys().values()[..]);
    // A trie: the entry for a list and a label is the longer list, or 0 until that is met.
    let (mut longer, mut count) = (vec![0_u32; labels], 1);
    let key = |row| {
        item_keys[span(lists.value_offsets(), row)].iter().fold(0, |list, &label| {
            let entry = list as usize * labels + label as usize;
            if longer[entry] == 0 {
                longer[entry] = count;
                count += 1;
                longer.resize(count as usize * labels, 0);
            }
            longer[entry]
        })
    };
    let keys = (0..lists.len()).map(key).collect();
    (keys, count as usize)
}
