//! Records as Arrow arrays, in the shape that all of them were found to have.

use std::sync::Arc;

use anyhow::Result;
use arrow_array::{
    ArrayRef, BooleanArray, DictionaryArray, Float64Array, Int32Array, Int64Array, ListArray,
    StringArray, StructArray,
    builder::{ListBuilder, StringBuilder},
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::Field;

use super::{
    footer::{Footer, below},
    shape::{Form, Shape},
};
use crate::{
    records::{
        fields::Fields,
        json::{Entry, Json, Kind},
        literal::Spellings,
        scan::Scanner,
    },
    text::names::Names,
};

/// Enough for verdicts, models and statuses, and soon given up on for anything else.
const MOST_LABELS: usize = 32;

/// A value, or `None` where the field is absent.
type Cell<'a> = Option<Json<'a>>;

/// How records of one shape are stored.
pub struct Layout {
    shape: Shape,
    pub footer: Footer,
}

impl Layout {
    pub fn new(mut shape: Shape) -> Self {
        if shape.count == 0 {
            // Other readers refuse a file with no column.
            shape.form = Form::Json;
        }
        shape.narrow();
        let mut footer = Footer::default();
        let some_have_both = describe(&mut shape, "", &mut footer);
        match &shape.form {
            Form::Object(fields) if some_have_both => {
                let mut names = Names::default();
                fields.keys().for_each(|name| drop(names.unique(name.clone())));
                footer.absent_column = Some(names.unique("_absent".into()));
            }
            Form::Object(_) => {}
            _ => footer.record_column = Some("_record".into()),
        }
        Self { shape, footer }
    }

    /// The named columns of some records.
    pub fn columns(&self, lines: &[&str]) -> Result<Vec<(String, ArrayRef)>> {
        if let Some(name) = &self.footer.record_column {
            return Ok(vec![(name.clone(), Arc::new(StringArray::from_iter_values(lines)))]);
        }
        let (fields, mut cells) = (Fields::default(), Split::new(&self.shape, lines.len()));
        let mut scanner = Scanner::new(&fields);
        for (row, line) in lines.iter().enumerate() {
            cells.add(row, scanner.entries(line)?);
        }
        let mut columns = cells.arrays()?;
        if let Some(name) = &self.footer.absent_column {
            let mut lists = ListBuilder::new(StringBuilder::new());
            for line in lines {
                list_absent(&self.shape, Json(line), "", lists.values());
                lists.append(true);
            }
            columns.push((name.clone(), Arc::new(lists.finish())));
        }
        Ok(columns)
    }
}

/// Fills the footer, and says whether some field is null in one record and absent in another.
fn describe(shape: &mut Shape, place: &str, footer: &mut Footer) -> bool {
    let objects = shape.count.saturating_sub(shape.nulls);
    match &mut shape.form {
        Form::List(items) => describe(items, &below(place, "*"), footer),
        Form::Object(fields) if !fields.is_empty() => {
            fields.iter_mut().fold(false, |both, (key, field)| {
                let (place, absent) = (below(place, key), field.count - field.repeats < objects);
                if absent && field.nulls == 0 {
                    footer.absent.insert(place.clone());
                }
                describe(field, &place, footer) || both || absent && field.nulls > 0
            })
        }
        // Parquet has no group without fields.
        Form::Object(_) | Form::Json => {
            shape.form = Form::Json;
            footer.json.insert(place.to_owned());
            false
        }
        _ => false,
    }
}

/// Appends the places of absent fields that a null alone would not tell from real nulls.
fn list_absent(shape: &Shape, value: Json<'_>, place: &str, places: &mut StringBuilder) {
    match (&shape.form, value.kind()) {
        (Form::List(shape), Kind::List)
            if matches!(shape.form, Form::List(_) | Form::Object(_)) =>
        {
            for (index, item) in value.items().into_iter().enumerate() {
                list_absent(shape, item, &below(place, &index.to_string()), places);
            }
        }
        (Form::Object(fields), Kind::Object) => {
            for ((key, field), cells) in fields.iter().zip(Split::of(shape, &[Some(value)]).columns)
            {
                match (cells[0], &field.form) {
                    (None, _) if field.nulls > 0 => places.append_value(below(place, key)),
                    (Some(value), Form::List(_) | Form::Object(_)) => {
                        list_absent(field, value, &below(place, key), places)
                    }
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

/// The cells of each field of some objects.
struct Split<'s, 'a> {
    shape: &'s Shape,
    columns: Vec<Vec<Cell<'a>>>,
}

impl<'s, 'a> Split<'s, 'a> {
    fn new(shape: &'s Shape, rows: usize) -> Self {
        let width = if let Form::Object(fields) = &shape.form { fields.len() } else { 0 };
        Self { shape, columns: vec![vec![None; rows]; width] }
    }

    fn of(shape: &'s Shape, objects: &[Cell<'a>]) -> Self {
        let mut split = Self::new(shape, objects.len());
        for (row, object) in objects.iter().enumerate() {
            object.inspect(|object| split.add(row, object.entries()));
        }
        split
    }

    /// Of repeated keys the last counts.
    #[inline]
    fn add(&mut self, row: usize, members: impl Iterator<Item = Entry<'a>>) {
        let Form::Object(fields) = &self.shape.form else { return };
        for (position, (key, value)) in members.enumerate() {
            if let Some(index) = key.index_in(fields, position) {
                self.columns[index][row] = Some(value);
            }
        }
    }

    fn arrays(self) -> Result<Vec<(String, ArrayRef)>> {
        let Form::Object(fields) = &self.shape.form else { return Ok(Vec::new()) };
        let columns = fields.iter().zip(self.columns);
        columns.map(|((key, field), cells)| Ok((key.clone(), array(field, cells)?))).collect()
    }
}

/// A nullable field for the array.
pub fn field(name: &str, array: &ArrayRef) -> Field {
    Field::new(name, array.data_type().clone(), true)
}

/// Texts of which there are few, as a dictionary. The writer then hashes and compares each once.
fn dictionary(cells: &[Cell<'_>], nulls: Option<NullBuffer>) -> Option<ArrayRef> {
    let (mut known, mut texts) = (Spellings::default(), Vec::new());
    let (mut keys, most) = (Vec::with_capacity(cells.len()), MOST_LABELS.min(cells.len() / 8));
    for cell in cells {
        keys.push(cell.map_or(0, |cell| {
            known.get_or(cell.0.as_bytes(), || {
                texts.push(cell.shown());
                texts.len() as i32 - 1
            })
        }));
        if texts.len() > most {
            return None;
        }
    }
    texts.first()?;
    let (keys, texts) = (Int32Array::new(keys.into(), nulls), StringArray::from_iter_values(texts));
    Some(Arc::new(DictionaryArray::new(keys, Arc::new(texts))))
}

fn array(shape: &Shape, mut cells: Vec<Cell<'_>>) -> Result<ArrayRef> {
    cells.iter_mut().for_each(|cell| *cell = cell.filter(|value| !value.is_null()));
    let values = cells.iter().copied();
    let nulls =
        || cells.contains(&None).then(|| cells.iter().map(Option::is_some).collect::<NullBuffer>());
    Ok(match &shape.form {
        Form::Bool => {
            Arc::new(values.map(|cell| Some(cell?.0 == "true")).collect::<BooleanArray>())
        }
        Form::Integer { .. } => {
            Arc::new(values.map(|cell| cell?.0.parse().ok()).collect::<Int64Array>())
        }
        Form::Double => Arc::new(values.map(|cell| cell?.number()).collect::<Float64Array>()),
        Form::Text if let Some(labels) = dictionary(&cells, nulls()) => labels,
        Form::Text | Form::Unknown => {
            let mut bytes =
                Vec::with_capacity(values.clone().flatten().map(|cell| cell.0.len()).sum());
            let offsets = OffsetBuffer::from_lengths(values.map(|cell| {
                let start = bytes.len();
                match cell.and_then(Json::plain_text) {
                    Some(text) => bytes.extend_from_slice(text.as_bytes()),
                    None => bytes.extend_from_slice(cell.unwrap_or(Json::NULL).shown().as_bytes()),
                }
                bytes.len() - start
            }));
            Arc::new(StringArray::try_new(offsets, bytes.into(), nulls())?)
        }
        Form::Json => Arc::new(values.map(|cell| Some(cell?.0)).collect::<StringArray>()),
        Form::List(shape) => {
            let mut items = Vec::new();
            let offsets = OffsetBuffer::from_lengths(values.map(|cell| {
                let own = cell.map(Json::items).unwrap_or_default();
                items.extend(own.iter().copied().map(Some));
                own.len()
            }));
            let items = array(shape, items)?;
            Arc::new(ListArray::try_new(
                Arc::new(field("element", &items)),
                offsets,
                items,
                nulls(),
            )?)
        }
        Form::Object(_) => {
            let columns = Split::of(shape, &cells).arrays()?;
            let fields = columns.iter().map(|(name, array)| field(name, array)).collect();
            Arc::new(StructArray::try_new(
                fields,
                columns.into_iter().map(|(_, array)| array).collect(),
                nulls(),
            )?)
        }
    })
}
