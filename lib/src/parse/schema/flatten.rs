//! One level of a schema with its `$ref` and `allOf` merged in.

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};

pub type Keywords = Map<String, Value>;

/// More references than this at one level can only be a circle.
const MOST_REFERENCES: usize = 256;
/// These say nothing about the values, and would make equal types look different.
const IGNORED: [&str; 9] = [
    "$defs",
    "definitions",
    "$schema",
    "$id",
    "$comment",
    "title",
    "description",
    "default",
    "examples",
];

/// The keywords of `schema`, which stands at `place` in `document`.
pub fn flatten(document: &Value, schema: &Value, place: &str) -> Result<Keywords> {
    let (mut merged, mut waiting, mut references) = (Keywords::new(), vec![schema], 0);
    while let Some(part) = waiting.pop() {
        let keywords = match part {
            Value::Object(keywords) => keywords,
            Value::Bool(true) => continue,
            Value::Bool(false) => return Ok(Keywords::from_iter([("type".into(), "null".into())])),
            _ => bail!("{place} is no schema; write an object such as {{\"type\": \"string\"}}"),
        };
        for (keyword, value) in keywords {
            match keyword.as_str() {
                "$ref" => {
                    references += 1;
                    if references > MOST_REFERENCES {
                        bail!("{place}/$ref leads in a circle; let it end in a type");
                    }
                    waiting.push(follow(document, value).with_context(|| format!("{place}/$ref"))?);
                }
                "allOf" => waiting.extend(
                    value
                        .as_array()
                        .with_context(|| format!("{place}/allOf must be a list"))?
                        .iter()
                        .rev(),
                ),
                keyword if IGNORED.contains(&keyword) => {}
                _ => merge(&mut merged, keyword, value),
            }
        }
    }
    Ok(merged)
}

fn follow<'a>(document: &'a Value, reference: &Value) -> Result<&'a Value> {
    let Some(pointer) = reference.as_str().and_then(|text| text.strip_prefix('#')) else {
        bail!("{reference} is not local; copy that schema into $defs");
    };
    let target = document.pointer(pointer).or_else(|| document.pointer(&percent_decoded(pointer)?));
    target.with_context(|| format!("{reference} points at nothing; define it or mend the name"))
}

/// A pointer is a URI fragment, so `[` or Chinese in it may be written as `%5B`.
fn percent_decoded(text: &str) -> Option<String> {
    percent_encoding::percent_decode_str(text).decode_utf8().ok().map(String::from)
}

/// Adds a keyword so that both it and any earlier one hold.
fn merge(merged: &mut Keywords, keyword: &str, value: &Value) {
    let Some(earlier) = merged.get_mut(keyword) else {
        merged.insert(keyword.into(), value.clone());
        return;
    };
    let both = |earlier: &mut Value, value: &Value| {
        if earlier != value {
            *earlier = json!({"allOf": [earlier.take(), value]});
        }
    };
    match (keyword, earlier, value) {
        ("properties", Value::Object(earlier), Value::Object(more)) => {
            more.iter().for_each(|(name, value)| {
                both(earlier.entry(name).or_insert(value.clone()), value)
            });
        }
        ("items", earlier, _) => both(earlier, value),
        ("required" | "x-aliases", Value::Array(earlier), Value::Array(more)) => {
            let new: Vec<_> = more.iter().filter(|item| !earlier.contains(item)).cloned().collect();
            earlier.extend(new);
        }
        ("enum", Value::Array(earlier), Value::Array(more)) => {
            earlier.retain(|item| more.contains(item))
        }
        ("type", earlier, _) => *earlier = shared_types(earlier, value),
        ("minimum" | "exclusiveMinimum", earlier, _) if value.as_f64() > earlier.as_f64() => {
            *earlier = value.clone()
        }
        ("maximum" | "exclusiveMaximum", earlier, _) if value.as_f64() < earlier.as_f64() => {
            *earlier = value.clone()
        }
        _ => {}
    }
}

/// A value, or each item of a list.
pub fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn shared_types(a: &Value, b: &Value) -> Value {
    let allows = |types: &Value, name: &Value| {
        one_or_many(types).iter().any(|own| own == name || own == "number" && name == "integer")
    };
    let mut shared: Vec<_> = one_or_many(a)
        .iter()
        .chain(one_or_many(b))
        .filter(|name| allows(a, name) && allows(b, name))
        .cloned()
        .collect();
    shared.sort_by_key(Value::to_string);
    shared.dedup();
    shared.into()
}
