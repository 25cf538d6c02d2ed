//! The fields that a filter declares, and the check that the needed ones exist.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use foldhash::HashMap;

use super::json::{Json, Kind, member_prefix};
use crate::{domain::FieldPath, text::phrase::listed};

/// How many of the fields seen an error lists.
const NAMES_LISTED: usize = 40;

/// A declared field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field(pub(super) usize);

/// A filter's bookkeeping object, and the status in it.
#[derive(Clone, Copy, Debug)]
pub struct BookField {
    pub object: Field,
    pub status: Field,
}

#[derive(Clone, Default)]
pub(super) struct Node {
    pub steps: Vec<String>,
    /// The steps with dots between them.
    pub name: String,
    pub parent: usize,
    pub children: HashMap<String, usize>,
    /// The last step as `"key":`.
    pub prefix: Vec<u8>,
}

/// Fields of which a record somewhere must have one.
#[derive(Clone)]
struct Need {
    any_of: Vec<Field>,
    way_out: String,
    /// Whether it chooses records, and so is needed even if none is worked on.
    chooses: bool,
}

/// A tree of the paths that a filter reads or writes.
#[derive(Clone)]
pub struct Fields {
    pub(super) nodes: Vec<Node>,
    needs: Vec<Need>,
}

impl Default for Fields {
    fn default() -> Self {
        Self { nodes: vec![Node::default()], needs: Vec::new() }
    }
}

impl Fields {
    /// Declares a field that records may lack.
    pub fn add(&mut self, path: &FieldPath) -> Field {
        let mut at = 0;
        for (depth, step) in path.steps().iter().enumerate() {
            let fresh = self.nodes.len();
            let child = *self.nodes[at].children.entry(step.clone()).or_insert(fresh);
            if child == fresh {
                let steps = path.steps()[..=depth].to_vec();
                self.nodes.push(Node {
                    name: steps.join("."),
                    steps,
                    parent: at,
                    prefix: member_prefix(step),
                    ..Node::default()
                });
            }
            at = child;
        }
        // A table that was flattened has the whole path as one key.
        self.nodes[0].children.entry(path.to_string()).or_insert(at);
        Field(at)
    }

    /// Declares a field under the name that the product gives it.
    pub fn named(&mut self, path: &str) -> Field {
        self.add(&FieldPath::dotted(path))
    }

    /// Declares a filter's bookkeeping.
    pub fn book(&mut self, name: &str) -> BookField {
        BookField { object: self.named(name), status: self.named(&format!("{name}.status")) }
    }

    /// Declares a field that some record must have.
    pub fn needed(&mut self, path: &FieldPath, way_out: &str) -> Field {
        let field = self.add(path);
        self.need(&[field], way_out);
        field
    }

    /// Declares a field of `--where` or `--when`.
    pub fn choosing(&mut self, path: &FieldPath, flag: &str) -> Field {
        let field = self.add(path);
        self.needs.push(Need {
            any_of: vec![field],
            way_out: format!("check {flag}"),
            chooses: true,
        });
        field
    }

    /// The names of the fields that choose records.
    pub fn choosers(&self) -> impl Iterator<Item = String> {
        self.needs.iter().filter(|need| need.chooses).map(|need| self.name(need.any_of[0]))
    }

    /// These fields, for a run in which `--when` passed every record through.
    pub fn unused(&self) -> Self {
        Self {
            needs: self.needs.iter().filter(|need| need.chooses).cloned().collect(),
            ..self.clone()
        }
    }

    /// Declares the field that the flag `--name` names, which is then needed, or else `name`.
    pub fn redirected(&mut self, name: &str, flag: Option<&FieldPath>) -> Field {
        match flag {
            Some(path) => self.needed(path, &format!("check --{name}")),
            None => self.named(name),
        }
    }

    /// Asks that some record has one of these fields.
    pub fn need(&mut self, any_of: &[Field], way_out: &str) {
        self.needs.push(Need {
            any_of: any_of.to_vec(),
            way_out: way_out.to_owned(),
            chooses: false,
        });
    }

    pub fn steps(&self, field: Field) -> &[String] {
        &self.nodes[field.0].steps
    }

    pub fn name(&self, field: Field) -> String {
        self.nodes[field.0].name.clone()
    }

    /// Whether no other declared field lies inside this one.
    pub fn is_leaf(&self, field: Field) -> bool {
        self.nodes[field.0].children.is_empty()
    }

    /// Every declared field, and each one on the way to it.
    pub fn all(&self) -> impl Iterator<Item = Field> + use<> {
        (1..self.nodes.len()).map(Field)
    }

    fn unmet(&self, seen: &Seen) -> Option<&Need> {
        self.needs.iter().find(|need| !need.any_of.iter().any(|&field| seen.has(field)))
    }

    /// Whether the names of other fields may still be wanted for an error.
    pub fn lacks_any(&self, seen: &Seen) -> bool {
        self.unmet(seen).is_some()
    }

    /// Fails when no record had a needed field.
    pub fn check(&self, seen: &Seen) -> Result<()> {
        let Some(need) = self.unmet(seen) else { return Ok(()) };
        let names: Vec<_> =
            need.any_of.iter().map(|&field| format!("`{}`", self.name(field))).collect();
        let (names, seen) = (names.join(" or "), listed(&seen.names, NAMES_LISTED));
        let seen = if seen.is_empty() { seen } else { format!(". Fields seen: {seen}") };
        bail!("no record has the field {names}; {}{seen}", need.way_out)
    }
}

/// Which fields the records had. Null counts as present.
#[derive(Clone, Default)]
pub struct Seen {
    pub(super) declared: Vec<bool>,
    /// The first few names of all fields, gathered only while a needed one is missing.
    names: BTreeSet<String>,
}

impl Seen {
    pub fn new(fields: &Fields) -> Self {
        Self { declared: vec![false; fields.nodes.len()], names: BTreeSet::new() }
    }

    pub fn has(&self, field: Field) -> bool {
        self.declared.get(field.0) == Some(&true)
    }

    pub fn mark(&mut self, field: Field) {
        self.declared[field.0] = true;
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.names.iter()
    }

    pub fn note_name(&mut self, name: &str) {
        if !self.names.contains(name) {
            self.names.insert(name.to_owned());
            if self.names.len() > NAMES_LISTED + 1 {
                self.names.pop_last();
            }
        }
    }

    /// Notes a field's name, and those inside it when a declared path leads there.
    pub(super) fn note_field(&mut self, fields: &Fields, name: &str, value: Json<'_>) {
        self.note_name(name);
        let child = fields.nodes[0].children.get(name);
        if value.kind() == Kind::Object
            && child.is_some_and(|&at| !fields.nodes[at].children.is_empty())
        {
            value.members().for_each(|(key, _)| self.note_name(&format!("{name}.{key}")));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.declared.iter_mut().zip(&other.declared).for_each(|(own, other)| *own |= other);
        other.names.iter().for_each(|name| self.note_name(name));
    }
}
