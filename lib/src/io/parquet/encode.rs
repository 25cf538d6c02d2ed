//! Arrow values as JSON, with the footer's changes undone.

use std::{io::Write, ops::Range};

use anyhow::{Context, Result, bail};
use arrow_array::{
    Array, ArrowPrimitiveType, PrimitiveArray, RecordBatch, StructArray, cast::AsArray,
    downcast_integer_array, types::*,
};
use arrow_schema::{DataType, TimeUnit};
use jiff::{SignedDuration, Timestamp, civil::Time, tz::TimeZone};

use super::footer::{Footer, below};
use crate::{
    domain::Day,
    records::{
        chunk::Chunk,
        json::{self, Json},
    },
};

type WriteValue<'a> = Box<dyn Fn(usize, &mut Vec<u8>) + 'a>;

/// Writes the values of one array.
pub struct Encoder<'a> {
    nulls: Option<arrow_buffer::NullBuffer>,
    form: Form<'a>,
}

enum Form<'a> {
    Value(WriteValue<'a>),
    List(&'a [i32], Box<Encoder<'a>>),
    Object(Vec<Member<'a>>),
}

struct Member<'a> {
    name: &'a str,
    /// `"name":`.
    prefix: Vec<u8>,
    null_is_absent: bool,
    encoder: Encoder<'a>,
}

/// The places of one row's absent fields, from the value being written on down.
type Absent<'a> = &'a [&'a str];

/// The rows as lines, numbered from `first_row`.
pub fn lines(batch: &RecordBatch, footer: &Footer, first_row: u64) -> Result<Chunk> {
    let rows = StructArray::from(batch.clone());
    let column = |name: &Option<String>| rows.column_by_name(name.as_ref()?);
    let mut encoder = match column(&footer.record_column) {
        Some(records) => Encoder::new(records, "", footer)?,
        None => Encoder::new(&rows, "", footer)?,
    };
    if let Form::Object(members) = &mut encoder.form {
        members.retain(|member| Some(member.name) != footer.absent_column.as_deref());
    }
    let absent = column(&footer.absent_column).and_then(|lists| lists.as_list_opt::<i32>());
    let absent = absent
        .and_then(|lists| Some((lists.value_offsets(), lists.values().as_string_opt::<i32>()?)));
    // JSON text from a file is not known to be sound until it has been scanned.
    let mut chunk = Chunk { rendered: footer.json.is_empty(), ..Chunk::starting_at(first_row) };
    let mut places = Vec::new();
    for row in 0..batch.num_rows() {
        places.clear();
        if let Some((offsets, texts)) = absent {
            places.extend(span(offsets, row).map(|index| texts.value(index)));
        }
        encoder.write(row, &places, &mut chunk.bytes);
        chunk.bytes.push(b'\n');
    }
    Ok(chunk)
}

fn span(offsets: &[i32], row: usize) -> Range<usize> {
    offsets[row] as usize..offsets[row + 1] as usize
}

/// The absent places under one step.
#[inline]
fn under<'a>(absent: Absent<'a>, step: impl FnOnce() -> String) -> Vec<&'a str> {
    if absent.is_empty() {
        return Vec::new();
    }
    let step = below("", &step());
    let rests = absent.iter().filter_map(|place| place.strip_prefix(&step));
    rests.filter(|rest| rest.is_empty() || rest.starts_with('/')).collect()
}

impl<'a> Encoder<'a> {
    pub fn new(array: &'a dyn Array, place: &str, footer: &Footer) -> Result<Self> {
        let form = match array.data_type() {
            DataType::Struct(fields) => {
                let member =
                    |(field, column): (&'a arrow_schema::FieldRef, &'a arrow_array::ArrayRef)| {
                        let (name, place) = (field.name().as_str(), below(place, field.name()));
                        let encoder = Self::new(column, &place, footer)
                            .with_context(|| format!("column `{name}`"))?;
                        let null_is_absent = footer.absent.contains(&place);
                        Ok(Member {
                            name,
                            prefix: json::member_prefix(name),
                            null_is_absent,
                            encoder,
                        })
                    };
                Form::Object(
                    fields
                        .iter()
                        .zip(array.as_struct().columns())
                        .map(member)
                        .collect::<Result<_>>()?,
                )
            }
            DataType::List(_) => {
                let lists = array.as_list::<i32>();
                Form::List(
                    lists.value_offsets(),
                    Box::new(Self::new(lists.values(), &below(place, "*"), footer)?),
                )
            }
            DataType::Utf8 if footer.json.contains(place) => {
                let texts = array.as_string::<i32>();
                Form::Value(Box::new(|row, out| {
                    out.extend(texts.value(row).bytes().filter(|&byte| byte != b'\n'))
                }))
            }
            _ => Form::Value(value_writer(array)?),
        };
        Ok(Self { nulls: array.logical_nulls(), form })
    }

    fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    pub fn write(&self, row: usize, absent: Absent<'_>, out: &mut Vec<u8>) {
        match &self.form {
            _ if self.is_null(row) => out.extend_from_slice(b"null"),
            Form::Value(write) => write(row, out),
            Form::List(offsets, items) => {
                out.push(b'[');
                for (index, item) in span(offsets, row).enumerate() {
                    items.write(item, &under(absent, || index.to_string()), out);
                    out.push(b',');
                }
                json::close(out, b']');
            }
            Form::Object(members) => {
                out.push(b'{');
                for member in members {
                    let absent = under(absent, || member.name.into());
                    if !(member.encoder.is_null(row)
                        && (member.null_is_absent || absent.contains(&"")))
                    {
                        out.extend_from_slice(&member.prefix);
                        member.encoder.write(row, &absent, out);
                        out.push(b',');
                    }
                }
                json::close(out, b'}');
            }
        }
    }
}

fn each<'a, T: ArrowPrimitiveType>(
    array: &'a dyn Array,
    write: impl Fn(T::Native, &mut Vec<u8>) + 'a,
) -> WriteValue<'a> {
    let values = array.as_primitive::<T>().values();
    Box::new(move |row, out| write(values[row], out))
}

fn decimal<T: DecimalType>(array: &dyn Array) -> WriteValue<'_> {
    let values: &PrimitiveArray<T> = array.as_primitive();
    Box::new(|row, out| out.extend_from_slice(values.value_as_string(row).as_bytes()))
}

fn value_writer(array: &dyn Array) -> Result<WriteValue<'_>> {
    let plain = Footer::default();
    Ok(downcast_integer_array!(
        array => Box::new(|row, out| json::write_by_serde(out, &array.value(row))),
        DataType::Null => Box::new(|_, out| out.extend_from_slice(b"null")),
        DataType::Boolean => Box::new(|row, out| json::write_by_serde(out, &array.as_boolean().value(row))),
        DataType::Float16 => each::<Float16Type>(array, |value, out| json::write_by_serde(out, &value.to_f32())),
        DataType::Float32 => each::<Float32Type>(array, |value, out| json::write_by_serde(out, &value)),
        DataType::Float64 => each::<Float64Type>(array, |value, out| json::write_by_serde(out, &value)),
        DataType::Decimal32(..) => decimal::<Decimal32Type>(array),
        DataType::Decimal64(..) => decimal::<Decimal64Type>(array),
        DataType::Decimal128(..) => decimal::<Decimal128Type>(array),
        DataType::Decimal256(..) => decimal::<Decimal256Type>(array),
        DataType::Utf8 => {
            let texts = array.as_string::<i32>();
            if texts.values().iter().fold(false, |any, &byte| any | json::is_escaped(byte)) {
                Box::new(|row, out| json::write(out, texts.value(row)))
            } else {
                Box::new(|row, out| json::write_plain(out, texts.value(row)))
            }
        }
        DataType::Binary => Box::new(|row, out| write_bytes(array.as_binary::<i32>().value(row), out)),
        DataType::FixedSizeBinary(_) => Box::new(|row, out| write_bytes(array.as_fixed_size_binary().value(row), out)),
        DataType::Date32 => each::<Date32Type>(array, |days, out| json::write_by_serde(out, &Day(days))),
        DataType::Date64 => each::<Date64Type>(array, |ms, out| json::write_by_serde(out, &Day(ms.div_euclid(86_400_000) as i32))),
        DataType::Timestamp(unit, zone) => {
            let zone = zone.as_deref().map(time_zone).transpose()?;
            elapsed(array, *unit, move |since, out| json::write(out, &timestamp(since, zone.as_ref())))
        }
        DataType::Time32(unit) | DataType::Time64(unit) => {
            elapsed(array, *unit, |since, out| json::write(out, &Time::midnight().wrapping_add(since).to_string()))
        }
        DataType::Duration(unit) => elapsed(array, *unit, |span, out| json::write(out, &span.to_string())),
        DataType::Dictionary(..) => {
            let dictionary = array.as_dictionary_opt::<Int32Type>().context("its dictionary has an unusual key type")?;
            let (keys, values) = (dictionary.keys().values(), Encoder::new(dictionary.values(), "", &plain)?);
            Box::new(move |row, out| values.write(keys[row] as usize, &[], out))
        }
        DataType::Map(..) => {
            let maps = array.as_map();
            let (keys, values) = (Encoder::new(maps.keys(), "", &plain)?, Encoder::new(maps.values(), "", &plain)?);
            Box::new(move |row, out| write_map(span(maps.value_offsets(), row), &keys, &values, out))
        }
        other => bail!("its type {other} has no JSON form; save the file without that column"),
    ))
}

/// Hands `write` each value of an array of times as the time elapsed.
fn elapsed<'a>(
    array: &dyn Array,
    unit: TimeUnit,
    write: impl Fn(SignedDuration, &mut Vec<u8>) + 'a,
) -> WriteValue<'a> {
    let data = array.to_data();
    let narrow = matches!(data.data_type(), DataType::Time32(_));
    let span = match unit {
        TimeUnit::Second => SignedDuration::from_secs,
        TimeUnit::Millisecond => SignedDuration::from_millis,
        TimeUnit::Microsecond => SignedDuration::from_micros,
        TimeUnit::Nanosecond => SignedDuration::from_nanos,
    };
    Box::new(move |row, out| {
        write(
            span(if narrow {
                data.buffer::<i32>(0)[row].into()
            } else {
                data.buffer::<i64>(0)[row]
            }),
            out,
        );
    })
}

fn time_zone(name: &str) -> Result<TimeZone> {
    jiff::fmt::temporal::DateTimeParser::new()
        .parse_time_zone(name)
        .with_context(|| format!("time zone {name}"))
}

/// The time on the clocks of its own zone, whose day is the one that the writer meant.
fn timestamp(since_1970: SignedDuration, zone: Option<&TimeZone>) -> Option<String> {
    let moment = Timestamp::from_duration(since_1970).ok()?;
    Some(match zone {
        Some(zone) => moment.display_with_offset(zone.to_offset(moment)).to_string(),
        None => TimeZone::UTC.to_datetime(moment).to_string(),
    })
}

/// Older writers store text as bytes. Other bytes are written in hexadecimal.
fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    if let Ok(text) = str::from_utf8(bytes) {
        return json::write(out, text);
    }
    out.push(b'"');
    bytes.iter().for_each(|byte| drop(write!(out, "{byte:02x}")));
    out.push(b'"');
}

fn write_map(entries: Range<usize>, keys: &Encoder<'_>, values: &Encoder<'_>, out: &mut Vec<u8>) {
    out.push(b'{');
    for entry in entries {
        let mut key = Vec::new();
        keys.write(entry, &[], &mut key);
        out.extend(json::member_prefix(
            &Json(&String::from_utf8_lossy(&key)).key().unwrap_or_default(),
        ));
        values.write(entry, &[], out);
        out.push(b',');
    }
    json::close(out, b'}');
}
