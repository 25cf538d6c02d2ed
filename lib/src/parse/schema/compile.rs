//! From JSON Schema, as Pydantic, Zod and OpenAI emit it, to types.

use anyhow::{Context, Result, bail, ensure};
use fancy_regex::{Regex, RegexBuilder};
use foldhash::HashMap;
use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    Bound, Form, Keys, Labels, NumberRule, Object, Property, Schema, Type, TypeId,
    flatten::{Keywords, flatten, one_or_many},
};
use crate::parse::vocabulary::WORDS;

/// Far beyond any real schema, and soon enough to stop one that unfolds without end.
const MOST_TYPES: usize = 20_000;
const DEEPEST: usize = 128;
/// Only a pattern with look-around backtracks. A text that needs more does not match.
const MOST_BACKTRACKS: usize = 100_000;

pub fn compile(document: &Value) -> Result<Schema> {
    let mut compiler =
        Compiler { document, types: Vec::new(), known: HashMap::default(), depth: 0 };
    compiler.compile(document, "#")?;
    match &compiler.types[Schema::ROOT].form {
        Form::Object(root) if !root.properties.is_empty() => Ok(Schema { types: compiler.types }),
        Form::OneOf(_) => {
            bail!("# is a choice among several schemas; put that choice under one property")
        }
        _ => bail!("# must be an object with properties; wrap what you ask for in one"),
    }
}

struct Compiler<'a> {
    document: &'a Value,
    types: Vec<Type>,
    /// Types by their keywords, so that one met again inside itself is not compiled again.
    known: HashMap<String, TypeId>,
    depth: usize,
}

/// A keyword's value as the type that it must have.
fn keyword<T: DeserializeOwned>(keywords: &Keywords, name: &str, place: &str) -> Result<Option<T>> {
    keywords
        .get(name)
        .map(|value| T::deserialize(value).with_context(|| format!("{place}/{name}")))
        .transpose()
}

/// A label as plain text and as JSON.
fn label(value: &Value) -> (String, String) {
    (value.as_str().map_or_else(|| value.to_string(), String::from), value.to_string())
}

impl Compiler<'_> {
    fn compile(&mut self, schema: &Value, place: &str) -> Result<TypeId> {
        let keywords = flatten(self.document, schema, place)?;
        let (id, text) = (self.types.len(), serde_json::to_string(&keywords)?);
        if let Some(&known) = self.known.get(&text) {
            return Ok(known);
        }
        ensure!(
            id < MOST_TYPES && self.depth < DEEPEST,
            "{place} is nested deeper than 128 levels, or unfolds without end; simplify it"
        );
        self.known.insert(text, id);
        self.types.push(Type::default());
        self.depth += 1;
        let (branches, nullable) = self.branches(keywords, place, 0)?;
        let form = match &branches[..] {
            [] => Form::Null,
            [(only, place)] => self.form(only, place)?,
            _ => {
                let ids = branches
                    .into_iter()
                    .map(|(branch, place)| self.compile(&branch.into(), &place));
                Form::OneOf(ids.collect::<Result<_>>()?)
            }
        };
        self.depth -= 1;
        self.types[id] = Type { nullable: nullable || matches!(form, Form::Any), form };
        Ok(id)
    }

    /// The alternatives other than null, each of one type and with its place, and whether null is allowed.
    fn branches(
        &self,
        mut keywords: Keywords,
        place: &str,
        depth: usize,
    ) -> Result<(Vec<(Keywords, String)>, bool)> {
        ensure!(depth < 16, "{place} leads in a circle; let it end in a type");
        if let Some((name, options)) = ["anyOf", "oneOf"]
            .into_iter()
            .find_map(|name| Some((name, keywords.shift_remove(name)?)))
        {
            let options = options.as_array().filter(|options| !options.is_empty());
            let (mut all, mut nullable) = (Vec::new(), false);
            for (index, option) in options
                .with_context(|| format!("{place}/{name} must list some schemas"))?
                .iter()
                .enumerate()
            {
                let place = format!("{place}/{name}/{index}");
                let merged = flatten(self.document, &json!({"allOf": [option, keywords]}), &place)?;
                // zod-to-json-schema writes "may be left out" as a branch that nothing matches.
                if merged.get("not") == Some(&json!({})) {
                    continue;
                }
                let (more, null) = self.branches(merged, &place, depth + 1)?;
                all.extend(more);
                nullable |= null;
                ensure!(all.len() < MOST_TYPES, "{place} has too many branches; simplify it");
            }
            return Ok((join_enums(all), nullable));
        }
        let mut nullable = keywords.shift_remove("nullable") == Some(true.into());
        if let Some(only) = keywords.shift_remove("const") {
            keywords.insert("enum".into(), vec![only].into());
        }
        let types = keywords.shift_remove("type");
        if let Some(mut values) = keyword::<Vec<Value>>(&keywords, "enum", place)? {
            ensure!(!values.is_empty(), "{place}/enum allows nothing; list some values");
            nullable |= values.contains(&Value::Null)
                || types.iter().flat_map(one_or_many).any(|name| name == "null");
            values.retain(|value| !value.is_null());
            let any = !values.is_empty();
            keywords.insert("enum".into(), values.into());
            return Ok((Vec::from_iter(any.then(|| (keywords, place.into()))), nullable));
        }
        let Some(types) = types else { return Ok((vec![(keywords, place.into())], nullable)) };
        ensure!(
            depth > 0 || !one_or_many(&types).is_empty(),
            "{place}/type allows nothing; name a type"
        );
        let (nulls, others): (Vec<_>, Vec<_>) =
            one_or_many(&types).iter().partition(|&name| name == "null");
        let typed = |name: &Value| {
            (
                keywords.clone().into_iter().chain([("type".into(), name.clone())]).collect(),
                place.into(),
            )
        };
        Ok((others.into_iter().map(typed).collect(), nullable || !nulls.is_empty()))
    }

    fn form(&mut self, keywords: &Keywords, place: &str) -> Result<Form> {
        if let Some(values) = keyword::<Vec<Value>>(keywords, "enum", place)? {
            let numbers: Option<Vec<f64>> = values.iter().map(Value::as_f64).collect();
            return Ok(match numbers.filter(|_| !keywords.contains_key("x-labels")) {
                Some(among) => {
                    Form::Number(NumberRule { among, ..number_rule(keywords, place, false)? })
                }
                None => Form::Label(labels(&values, keywords, place)?),
            });
        }
        let implied = [
            ("properties", "object"),
            ("additionalProperties", "object"),
            ("items", "array"),
            ("pattern", "string"),
            ("minimum", "number"),
            ("maximum", "number"),
        ];
        let implied = implied
            .into_iter()
            .find(|(keyword, _)| keywords.contains_key(*keyword))
            .map(|(_, name)| name);
        Ok(match keyword::<String>(keywords, "type", place)?.as_deref().or(implied) {
            None => Form::Any,
            Some("string") => Form::Text(pattern(keywords, place)?),
            Some("boolean") => Form::Label(labels(&[true.into(), false.into()], keywords, place)?),
            Some(name @ ("number" | "integer")) => {
                Form::Number(number_rule(keywords, place, name == "integer")?)
            }
            Some("array") => {
                // A list of schemas describes a tuple, whose items are then taken as they are.
                let items = keywords
                    .get("items")
                    .filter(|items| !items.is_array() && !keywords.contains_key("prefixItems"));
                Form::List(self.compile(items.unwrap_or(&true.into()), &format!("{place}/items"))?)
            }
            Some("object") => Form::Object(self.object(keywords, place)?),
            Some(other) => bail!(
                "{place}/type: there is no type `{other}`; write string, number, integer, boolean, array or object"
            ),
        })
    }

    fn object(&mut self, keywords: &Keywords, place: &str) -> Result<Object> {
        let mut schemas: Keywords = keyword(keywords, "properties", place)?.unwrap_or_default();
        let required: Vec<String> = keyword(keywords, "required", place)?.unwrap_or_default();
        let others = keywords.get("additionalProperties");
        for name in &required {
            let typed = others.filter(|others| others.is_object());
            ensure!(
                schemas.contains_key(name) || typed.is_some(),
                "{place}/required names `{name}`, which is no property; add it, or mend the name"
            );
            schemas.entry(name).or_insert_with(|| typed.cloned().unwrap_or_default());
        }
        let (mut properties, mut names) = (Vec::new(), Vec::new());
        for (name, schema) in &schemas {
            let place = format!("{place}/properties/{name}");
            let of = self.compile(schema, &place)?;
            let (branches, _) =
                self.branches(flatten(self.document, schema, &place)?, &place, 0)?;
            let aliases = branches.iter().map(|(branch, _)| {
                Ok(keyword::<Vec<String>>(branch, "x-aliases", &place)?.unwrap_or_default())
            });
            names.push((name.as_str(), aliases.collect::<Result<Vec<_>>>()?.concat()));
            let prefix = format!("{}:", Value::from(name.as_str()));
            properties.push(Property {
                name: name.clone(),
                prefix,
                of,
                required: required.contains(name),
            });
            if let Form::Number(rule) = &self.types[of].form
                && let Some((field, _)) =
                    rule.negative_when.iter().find(|(field, _)| !schemas.contains_key(field))
            {
                bail!(
                    "{place}/x-negative-when names `{field}`, which is no property beside it; mend the name"
                );
            }
        }
        // A dictionary keeps its keys. An object with properties drops others unless they have a type.
        let kept = match others {
            Some(Value::Object(typed)) if !typed.is_empty() => others,
            Some(Value::Bool(false)) => None,
            _ => properties.is_empty().then_some(&Value::Bool(true)),
        };
        let others = kept
            .map(|schema| self.compile(schema, &format!("{place}/additionalProperties")))
            .transpose()?;
        Ok(Object { properties, keys: Keys::new(&names), others })
    }
}

/// Zod and Pydantic write a union of literals as one branch each. As one list of labels, they
/// can refuse an answer that offers two.
fn join_enums(branches: Vec<(Keywords, String)>) -> Vec<(Keywords, String)> {
    let mut joined: Vec<(Keywords, String)> = Vec::new();
    for (branch, place) in branches {
        let first = joined
            .iter_mut()
            .find(|(earlier, _)| earlier.contains_key("enum"))
            .map(|(earlier, _)| earlier);
        let (Some(first), Some(Value::Array(more))) = (first, branch.get("enum")) else {
            joined.push((branch, place));
            continue;
        };
        first["enum"]
            .as_array_mut()
            .into_iter()
            .for_each(|values| values.extend(more.iter().cloned()));
        if let (Some(Value::Object(more)), Some(all)) =
            (branch.get("x-labels"), first.entry("x-labels").or_insert(json!({})).as_object_mut())
        {
            all.extend(more.clone());
        }
        first.retain(|name, value| name != "x-labels" || *value != json!({}));
    }
    joined
}

fn pattern(keywords: &Keywords, place: &str) -> Result<Option<Regex>> {
    let compile = |pattern: String| {
        let built =
            RegexBuilder::new(&from_javascript(&pattern)).backtrack_limit(MOST_BACKTRACKS).build();
        built.map_err(|error| anyhow::anyhow!("{place}/pattern: {error}; mend or remove it"))
    };
    keyword(keywords, "pattern", place)?.map(compile).transpose()
}

/// JSON Schema's patterns are JavaScript's, whose classes are ASCII and do not nest.
fn from_javascript(pattern: &str) -> String {
    let (mut out, mut in_class, mut chars) = (String::new(), false, pattern.chars().peekable());
    while let Some(c) = chars.next() {
        match (c, chars.next_if(|_| c == '\\')) {
            (_, Some(class @ ('d' | 'w'))) => {
                let members = if class == 'd' { "0-9" } else { "0-9A-Za-z_" };
                out += &if in_class { members.into() } else { format!("[{members}]") };
                out.extend((in_class && chars.peek() == Some(&'-')).then_some('\\'));
            }
            (_, Some(escaped)) => out.extend([c, escaped]),
            ('[' | '&' | '~', _) if in_class => out.extend(['\\', c]),
            _ => {
                in_class = c == '[' || in_class && c != ']';
                out.push(c);
            }
        }
    }
    out
}

fn labels(values: &[Value], keywords: &Keywords, place: &str) -> Result<Labels> {
    let mut aliases = Vec::new();
    for (index, value) in values.iter().enumerate() {
        let words =
            value.as_bool().map(|value| if value { &WORDS.true_words } else { &WORDS.false_words });
        aliases.extend(words.into_iter().flatten().map(|word| (word.clone(), index)));
    }
    let is_enum = values.len() > 1 && !values.iter().all(Value::is_boolean);
    let values: Vec<_> = values.iter().map(label).collect();
    for (name, spellings) in
        keyword::<IndexMap<String, Vec<String>>>(keywords, "x-labels", place)?.unwrap_or_default()
    {
        let index = values.iter().position(|(text, _)| *text == name);
        let index = index.with_context(|| {
            format!("{place}/x-labels names `{name}`, which is not in the enum; mend the name")
        })?;
        aliases.extend(spellings.into_iter().map(|spelling| (spelling, index)));
    }
    Ok(Labels::new(values, aliases, is_enum))
}

fn number_rule(keywords: &Keywords, place: &str, integer: bool) -> Result<NumberRule> {
    let bound = |name: &str, exclusive_name: &str, sign: f64| {
        // Draft 4 has a flag where later drafts have a second number.
        let flag = keywords.get(exclusive_name).and_then(Value::as_bool);
        let plain = keyword(keywords, name, place)?
            .map(|value| Bound { value, exclusive: flag == Some(true) });
        let strict = if flag.is_some() { None } else { keyword(keywords, exclusive_name, place)? };
        let bounds = plain.into_iter().chain(strict.map(|value| Bound { value, exclusive: true }));
        anyhow::Ok(bounds.max_by(|a, b| (sign * a.value).total_cmp(&(sign * b.value))))
    };
    let negative_when: IndexMap<String, Vec<Value>> =
        keyword(keywords, "x-negative-when", place)?.unwrap_or_default();
    let mut rule = NumberRule {
        integer,
        minimum: bound("minimum", "exclusiveMinimum", 1.0)?,
        maximum: bound("maximum", "exclusiveMaximum", -1.0)?,
        among: Vec::new(),
        words: None,
        percent: keyword(keywords, "x-percent", place)?.unwrap_or(false),
        negative_when: negative_when
            .into_iter()
            .map(|(field, values)| (field, values.iter().map(Value::to_string).collect()))
            .collect(),
    };
    if let (Some(low), Some(high)) = (rule.minimum, rule.maximum) {
        ensure!(low.value <= high.value, "{place}: the minimum is above the maximum; swap them");
    }
    let table = keyword(keywords, "x-words", place)?
        .or_else(|| (rule.spans(1.0) && !integer).then(|| WORDS.levels.clone()));
    rule.words = table.filter(|table| !table.is_empty()).map(|table| {
        // Words with one value are one label, so that `高 (high)` offers no choice.
        let mut values: Vec<f64> = table.values().copied().collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let aliases = table
            .into_iter()
            .map(|(word, value)| (word, values.partition_point(|&other| other < value)))
            .collect();
        Labels::new(
            values.iter().map(|value| (String::new(), value.to_string())).collect(),
            aliases,
            false,
        )
    });
    Ok(rule)
}
