//! Fitting what an answer says to the schema's types, with a note for every change.

mod label;
mod number;
mod statements;

use std::{borrow::Cow, cell::Cell};

use label::Reading;
pub use label::is_just_a_label;
use serde_json::value::RawValue;
use statements::Said;

use super::{
    find::{Setting, Statement},
    json::{self, Node},
    notes::{Note, What},
    schema::{Form, KeyMatch, Labels, Object, Schema, TypeId},
};
use crate::{records::json::quoted, text::phrase::shortened};

/// How much of a value a note repeats.
const RAW_CHARS: usize = 200;
/// As deep as a record may be, less the levels that the output adds.
const DEEPEST: usize = 120;

/// Why a statement gave no value.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Refusal {
    /// It has none: "see below", or something else altogether.
    Nothing,
    /// It repeats the prompt's list of labels.
    Template,
    /// It is an answer, but none that the schema allows.
    Other,
    /// It names a label without committing to it.
    Hedged,
    /// It offers several labels.
    Offered,
    /// It denies this label.
    Negated(String),
    OutOfRange,
    Cut,
}

impl Refusal {
    fn what(&self) -> What {
        match self {
            Self::Nothing | Self::Template | Self::Other | Self::Hedged | Self::Negated(_) => {
                What::Unreadable
            }
            Self::Offered => What::Ambiguous,
            Self::OutOfRange => What::Range,
            Self::Cut => What::Truncated,
        }
    }
}

/// A value as JSON.
type Fitted = Result<String, Refusal>;

/// Where a value stands.
#[derive(Clone, Copy, Default)]
struct Place<'a> {
    path: &'a str,
    depth: usize,
    /// Whether a label or number must stand nearly alone.
    strict: bool,
    may_drop_minus: bool,
}

impl Place<'_> {
    fn below(&self, step: &str) -> String {
        if self.path.is_empty() { step.into() } else { format!("{}.{step}", self.path) }
    }

    fn inner<'b>(&self, path: &'b str) -> Place<'b> {
        Place { path, depth: self.depth + 1, ..Place::default() }
    }

    fn note(&self, what: What, raw: Option<&Node<'_>>) -> Note {
        let json = |node: &Node<'_>| match node {
            Node::Text(text) | Node::Bare(text) | Node::Cut(text) if text.len() > RAW_CHARS => {
                quoted(&shortened(text, RAW_CHARS))
            }
            node => Some(node.to_json())
                .filter(|json| {
                    json.len() <= 4 * RAW_CHARS
                        && self.depth + json.matches(['[', '{']).count() < DEEPEST
                })
                .unwrap_or_default(),
        };
        Note {
            path: self.path.into(),
            what,
            raw: raw.and_then(|node| RawValue::from_string(json(node)).ok()),
        }
    }
}

pub struct Fitter<'s> {
    schema: &'s Schema,
    /// How many more values may be tried. Unions inside unions could otherwise take for ever.
    fuel: Cell<usize>,
}

impl<'s> Fitter<'s> {
    /// `size` is the length of the answer.
    pub fn new(schema: &'s Schema, size: usize) -> Self {
        // Enough for every value of an honest answer to meet a dozen branches.
        Self { schema, fuel: Cell::new(10_000 + 16 * size) }
    }

    /// The JSON of each top-level property, or `None` for an optional one that the answer omits.
    pub fn root<'a>(
        &self,
        statements: &'a [Statement<'a>],
        cut: bool,
        notes: &mut Vec<Note>,
    ) -> Vec<Option<String>> {
        let said = |own: &'a Statement<'a>| Said {
            key: own.key,
            alias: own.alias.as_deref(),
            value: &own.value,
            setting: own.setting,
        };
        self.properties(
            self.schema.root(),
            &statements.iter().map(said).collect::<Vec<_>>(),
            cut,
            Place::default(),
            notes,
        )
    }

    /// The value, or null with a note of why.
    fn or_null(
        &self,
        of: TypeId,
        node: &Node<'_>,
        place: Place<'_>,
        notes: &mut Vec<Note>,
    ) -> String {
        let mark = notes.len();
        self.fit(of, node, place, notes).unwrap_or_else(|refusal| {
            notes.truncate(mark);
            notes.push(place.note(refusal.what(), Some(node)));
            "null".into()
        })
    }

    fn fit(&self, of: TypeId, node: &Node<'_>, place: Place<'_>, notes: &mut Vec<Note>) -> Fitted {
        self.fuel.set(
            self.fuel
                .get()
                .checked_sub(1)
                .filter(|_| place.depth < DEEPEST)
                .ok_or(Refusal::Nothing)?,
        );
        let of = &self.schema.types[of];
        match (&of.form, node) {
            (_, Node::Null) => of.nullable.then(|| "null".into()).ok_or(Refusal::Nothing),
            (_, Node::Cut(_)) => Err(Refusal::Cut),
            (Form::OneOf(branches), _) => self.best_branch(branches, node, place, notes),
            (Form::List(items), _) => self.list(*items, node, place, notes),
            (Form::Object(object), _) => self.object(object, node, place, notes),
            (Form::Label(_) | Form::Number(_), Node::Object { .. }) => {
                self.scalar(&of.form, node, place, notes)
            }
            (_, node) if node.is_cut() => Err(Refusal::Cut),
            (Form::Null, _) => Err(Refusal::Nothing),
            (Form::Any, _) => Ok(node.to_json()),
            (Form::Text(pattern), _) => {
                let text = match node {
                    Node::Text(text) => Cow::from(&**text),
                    Node::Bare(text) => unquoted(text).ok_or(Refusal::Nothing)?.into(),
                    other => {
                        notes.push(place.note(What::Stringified, Some(other)));
                        other.to_json().into()
                    }
                };
                pattern
                    .as_ref()
                    .is_none_or(|pattern| pattern.is_match(&*text).unwrap_or(false))
                    .then(|| quoted(&text))
                    .ok_or(Refusal::Nothing)
            }
            (Form::Label(_) | Form::Number(_), _) => self.scalar(&of.form, node, place, notes),
        }
    }

    /// A label or a number.
    fn scalar(
        &self,
        form: &Form,
        node: &Node<'_>,
        place: Place<'_>,
        notes: &mut Vec<Note>,
    ) -> Fitted {
        let inner = match node {
            Node::Cut(_) | Node::List { cut: true, .. } => return Err(Refusal::Cut),
            Node::List { items, .. } if items.len() == 1 => items.first(),
            _ => node.get("value"),
        };
        if let Some(inner) = inner {
            notes.push(place.note(What::Coerced, Some(node)));
            return self.scalar(form, inner, place, notes);
        }
        let text =
            node.words().ok_or(if node.is_cut() { Refusal::Cut } else { Refusal::Nothing })?;
        let (json, mut changes) = match form {
            Form::Label(labels) => read_label(text, labels, place.strict)?,
            Form::Number(rule) if !matches!(node, Node::Bool(_)) => {
                number::read(text, rule, place.may_drop_minus, place.strict).map_err(|what| {
                    if what == What::Range { Refusal::OutOfRange } else { Refusal::Nothing }
                })?
            }
            _ => return Err(Refusal::Nothing),
        };
        let retyped = !matches!(node, Node::Bare(_))
            && matches!(node, Node::Text(_)) != json.starts_with('"');
        if retyped && changes.iter().all(|&what| what == What::Sign) {
            changes.push(if matches!(form, Form::Number(_)) {
                What::Number
            } else {
                What::Coerced
            });
        }
        notes.extend(changes.into_iter().map(|what| place.note(what, Some(node))));
        Ok(json)
    }

    /// The JSON that a string holds, where a list or an object is due.
    fn embedded<'a>(&self, node: &'a Node<'_>, openers: &[char]) -> Option<Node<'a>> {
        let text = node.words()?.trim().trim_matches('`').trim_start_matches("json").trim();
        let found = text.starts_with(openers).then(|| json::read(text, self.schema))?;
        (found.length == text.len() && !found.node.is_cut()).then_some(found.node)
    }

    fn list(&self, of: TypeId, node: &Node<'_>, place: Place<'_>, notes: &mut Vec<Note>) -> Fitted {
        let made: Vec<Node<'_>>;
        let embedded = self.embedded(node, &['[']);
        let items = match (embedded.as_ref().unwrap_or(node), &self.schema.types[of].form) {
            (Node::List { items, cut }, _) => {
                notes.extend(embedded.is_some().then(|| place.note(What::Coerced, Some(node))));
                notes.extend(
                    (*cut && !matches!(items.last(), Some(Node::Cut(_))))
                        .then(|| place.note(What::Truncated, None)),
                );
                &items[..]
            }
            (Node::Text(text) | Node::Bare(text), Form::Label(_) | Form::Number(_))
                if split(text).nth(1).is_some() =>
            {
                notes.push(place.note(What::Coerced, Some(node)));
                made = split(text).map(|item| Node::Bare(item.into())).collect();
                &made[..]
            }
            // `100,200,300` may be three numbers or one.
            (Node::Text(text) | Node::Bare(text), Form::Number(_))
                if text.contains(',') && text.starts_with(|c: char| c.is_ascii_digit()) =>
            {
                return Err(Refusal::Offered);
            }
            (Node::Text(text) | Node::Bare(text), _) if text.trim().is_empty() => {
                return Err(Refusal::Nothing);
            }
            (only, _) => {
                notes.push(place.note(What::Wrapped, Some(node)));
                return Ok(format!(
                    "[{}]",
                    self.fit(of, only, place.inner(&place.below("0")), notes)?
                ));
            }
        };
        let fit = |(index, item): (usize, &Node<'_>)| {
            self.or_null(of, item, place.inner(&place.below(&index.to_string())), notes)
        };
        Ok(format!("[{}]", items.iter().enumerate().map(fit).collect::<Vec<_>>().join(",")))
    }

    fn object(
        &self,
        object: &Object,
        node: &Node<'_>,
        place: Place<'_>,
        notes: &mut Vec<Note>,
    ) -> Fitted {
        let embedded = self.embedded(node, &['{']);
        let (inner, coerced) = match (&embedded, node) {
            (Some(inner), _) => (inner, true),
            (None, Node::List { items, cut: false }) if items.len() == 1 => (&items[0], true),
            (None, _) => (node, false),
        };
        let Node::Object { members, cut } = inner else {
            return Err(if node.is_cut() { Refusal::Cut } else { Refusal::Nothing });
        };
        notes.extend(coerced.then(|| place.note(What::Coerced, Some(node))));
        let (mut statements, mut others) =
            (Vec::new(), indexmap::IndexMap::<&str, Vec<&Node<'_>>>::new());
        for (key, value) in members {
            let alias = |found: KeyMatch| {
                Some(&**key).filter(|key| object.properties[found.property].name != *key)
            };
            match object.keys.find(key) {
                Some(key) if alias(key).is_none() || object.others.is_none() => {
                    statements.push(Said {
                        key,
                        alias: alias(key),
                        value,
                        setting: Setting::Keyed,
                    });
                }
                _ => others.entry(key).or_default().push(value),
            }
        }
        let values = self.properties(object, &statements, *cut, place, notes);
        let own = object.properties.iter().zip(values);
        let mut members: Vec<_> = own
            .map(|(property, value)| property.prefix.clone() + value.as_deref().unwrap_or("null"))
            .collect();
        for (of, (key, values)) in object.others.into_iter().cycle().zip(others) {
            let path = place.below(key);
            let value = if values.iter().all(|value| *value == values[0]) {
                self.or_null(of, values[0], place.inner(&path), notes)
            } else {
                notes.push(place.inner(&path).note(What::Ambiguous, None));
                "null".into()
            };
            members.push(format!("{}:{value}", quoted(key)));
        }
        notes.extend((*cut && object.others.is_some()).then(|| place.note(What::Truncated, None)));
        Ok(format!("{{{}}}", members.join(",")))
    }

    /// The branch that loses least, then changes least. A `const` decides.
    fn best_branch(
        &self,
        branches: &[TypeId],
        node: &Node<'_>,
        place: Place<'_>,
        notes: &mut Vec<Note>,
    ) -> Fitted {
        let (mut best, mut refusal) = (None::<(_, String, Vec<Note>)>, Refusal::Nothing);
        let mut branches: Vec<_> = branches
            .iter()
            .filter_map(|&of| Some((self.keys_dropped(&self.schema.types[of].form, node)?, of)))
            .collect();
        // The likeliest is tried first, so that an answer which fits is never tried twice.
        branches.sort_by_key(|&(dropped, _)| dropped);
        for (dropped, branch) in branches {
            let form = &self.schema.types[branch].form;
            let mut own = Vec::new();
            match self.fit(branch, node, Place { depth: place.depth + 1, ..place }, &mut own) {
                Ok(json) => {
                    let losses = own.iter().filter(|note| note.what.loss().is_some()).count();
                    // Anything can be text, so unquoted words are that only when nothing else fits as well.
                    let last_resort = matches!((form, node), (Form::Text(None), Node::Bare(_)));
                    let reshaped = own.iter().any(|note| {
                        note.path == place.path
                            && matches!(note.what, What::Stringified | What::Wrapped)
                    });
                    let cost = (reshaped, losses, dropped, own.len(), last_resort);
                    if best.as_ref().is_none_or(|(least, ..)| cost < *least) {
                        best = Some((cost, json, own));
                    }
                    if cost == (false, 0, 0, 0, false) {
                        break;
                    }
                }
                Err(Refusal::Nothing) => {}
                Err(other) => refusal = other,
            }
        }
        let (_, json, own) = best.ok_or(refusal)?;
        notes.extend(own);
        Ok(json)
    }

    /// How many of an object's keys a branch lacks. `None` when one of its constants rules it out.
    fn keys_dropped(&self, form: &Form, node: &Node<'_>) -> Option<usize> {
        let (Form::Object(object), Node::Object { members, .. }) = (form, node) else {
            return Some(0);
        };
        let mut dropped = 0;
        for (key, value) in members {
            let Some(found) = object.keys.find(key) else {
                dropped += usize::from(object.others.is_none());
                continue;
            };
            let of = object.properties[found.property].of;
            let is_constant = match &self.schema.types[of].form {
                Form::Label(labels) => labels.values.len() == 1,
                Form::Number(rule) => rule.among.len() == 1,
                _ => false,
            };
            if is_constant {
                self.fit(of, value, Place::default(), &mut Vec::new()).ok()?;
            }
        }
        Some(dropped)
    }
}

fn read_label(text: &str, labels: &Labels, strict: bool) -> Result<(String, Vec<What>), Refusal> {
    match label::read(text, labels, strict) {
        Reading::Label { index, respelled, annotated } => {
            let changes = [(respelled, What::Alias), (annotated, What::Annotated)];
            Ok((
                labels.values[index].1.clone(),
                changes.into_iter().filter_map(|(made, what)| made.then_some(what)).collect(),
            ))
        }
        Reading::Negated(index) => Err(Refusal::Negated(labels.values[index].1.clone())),
        Reading::Hedged => Err(Refusal::Hedged),
        // A list of three, or of all, repeats the prompt.
        Reading::Offered(count) if count < labels.values.len().min(3) => Err(Refusal::Offered),
        Reading::Offered(_) => Err(Refusal::Template),
        Reading::NoLabel => Err(Refusal::Nothing),
    }
}

/// Unquoted text without the quotes around all of it. `None` for a template's `<placeholder>`.
fn unquoted(text: &str) -> Option<&str> {
    let between = |open, close| {
        text.strip_prefix(open)?
            .strip_suffix(close)
            .filter(|inside: &&str| !inside.contains([open, close]))
    };
    let is_template = between('<', '>').is_some() || matches!(text, "" | "..." | "…");
    let bold = text
        .strip_prefix("**")
        .and_then(|rest| rest.strip_suffix("**"))
        .filter(|inside| !inside.contains("**"));
    (!is_template).then(|| {
        bold.or(between('"', '"')).or(between('“', '”')).or(between('`', '`')).unwrap_or(text)
    })
}

/// The items of a list in words. A comma in brackets, or in `1,000`, separates none.
fn split(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut start) = (0_usize, 0);
    let commas = text.char_indices().filter_map(move |(at, c)| {
        depth =
            (depth + usize::from("(（".contains(c))).saturating_sub(usize::from(")）".contains(c)));
        let digits_after = || text[at + 1..].bytes().take(4).take_while(u8::is_ascii_digit).count();
        let groups_digits =
            c == ',' && text[..at].ends_with(|c: char| c.is_ascii_digit()) && digits_after() == 3;
        (depth == 0 && ",，、".contains(c) && !groups_digits).then_some((at, at + c.len_utf8()))
    });
    let items = commas
        .chain([(text.len(), 0)])
        .map(move |(end, next)| text[std::mem::replace(&mut start, next)..end].trim());
    items.filter(|item| !item.is_empty()).map(|item| item.strip_prefix("and ").unwrap_or(item))
}
