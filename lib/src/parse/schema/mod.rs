//! A JSON Schema, compiled once into the types that answers are fitted to.

mod compile;
mod flatten;
mod keys;

use anyhow::Result;
use fancy_regex::Regex;
pub use keys::{KeyMatch, Keys, fold_key, split_hint};
use serde_json::json;

use super::vocabulary::WORDS;
use crate::text::lexicon::Lexicon;

/// The place of a type in [`Schema::types`]. Types refer to each other by it, so they may recur.
pub type TypeId = usize;

pub struct Schema {
    pub types: Vec<Type>,
}

#[derive(Default)]
pub struct Type {
    pub nullable: bool,
    pub form: Form,
}

#[derive(Default)]
pub enum Form {
    #[default]
    Any,
    /// Nothing but null.
    Null,
    /// With the pattern that it must match.
    Text(Option<Regex>),
    /// One of some labels. Booleans are labels too.
    Label(Labels),
    Number(NumberRule),
    List(TypeId),
    Object(Object),
    OneOf(Vec<TypeId>),
}

pub struct Labels {
    /// Each label as plain text and as JSON.
    pub values: Vec<(String, String)>,
    /// Every spelling. `None` stands for one that two labels share.
    pub spellings: Lexicon<Option<usize>>,
    /// False for a boolean, or for the words of a number.
    pub is_enum: bool,
}

impl Labels {
    /// `aliases` are further spellings, each with the place of its label. A label's own wins.
    fn new(values: Vec<(String, String)>, aliases: Vec<(String, usize)>, is_enum: bool) -> Self {
        let own: Vec<_> = values.iter().map(|(text, _)| text.clone()).zip(0..).collect();
        let mut spellings = Lexicon::default();
        for phrases in [aliases, own] {
            phrases.iter().for_each(|(phrase, _)| *spellings.entry(phrase) = None);
            for (phrase, label) in phrases {
                let entry = spellings.entry(&phrase);
                *entry = Some(entry.is_none_or(|earlier| earlier == Some(label)).then_some(label));
            }
        }
        Self { values, spellings, is_enum }
    }
}

#[derive(Clone, Copy)]
pub struct Bound {
    pub value: f64,
    pub exclusive: bool,
}

pub struct NumberRule {
    pub integer: bool,
    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
    /// The only values allowed, if any are listed.
    pub among: Vec<f64>,
    /// Words that stand for numbers.
    pub words: Option<Labels>,
    /// Whether a percentage is a fraction whatever the range.
    pub percent: bool,
    /// The fields, with their labels, under which a minus only repeats the direction.
    pub negative_when: Vec<(String, Vec<String>)>,
}

impl NumberRule {
    /// Whether the range is from 0 to this.
    pub fn spans(&self, top: f64) -> bool {
        self.minimum.is_some_and(|bound| bound.value == 0.0)
            && self.maximum.is_some_and(|bound| bound.value == top)
    }

    pub fn allows(&self, value: f64) -> bool {
        self.minimum
            .is_none_or(|bound| value > bound.value || value == bound.value && !bound.exclusive)
            && self
                .maximum
                .is_none_or(|bound| value < bound.value || value == bound.value && !bound.exclusive)
            && (self.among.is_empty() || self.among.contains(&value))
    }
}

pub struct Object {
    pub properties: Vec<Property>,
    pub keys: Keys,
    /// The type of any other key's value, where those are kept.
    pub others: Option<TypeId>,
}

pub struct Property {
    pub name: String,
    /// `"name":`.
    pub prefix: String,
    pub of: TypeId,
    pub required: bool,
}

impl Schema {
    pub const ROOT: TypeId = 0;

    /// Fails with the place named when the schema cannot be used.
    pub fn parse(text: &str) -> Result<Self> {
        let document: serde_json::Value = crate::text::settings::from_json(text)?;
        // A request to OpenAI wraps the schema of its answer.
        let wrapped = ["/json_schema/schema", "/schema"]
            .into_iter()
            .find_map(|place| document.pointer(place));
        compile::compile(
            wrapped.filter(|_| document.get("properties").is_none()).unwrap_or(&document),
        )
    }

    /// A trading verdict, with a confidence and an amount.
    pub fn built_in() -> Result<Self> {
        Self::parse(include_str!("../data/verdict.json"))
    }

    /// One required `verdict`, which is one of these.
    pub fn of_labels(labels: &[&str]) -> Result<Self> {
        let verdict = json!({"enum": labels, "x-aliases": WORDS.label_keys});
        compile::compile(&json!({"properties": {"verdict": verdict}, "required": ["verdict"]}))
    }

    pub fn root(&self) -> &Object {
        match &self.types[Self::ROOT].form {
            Form::Object(root) => root,
            _ => unreachable!("compiling refuses any other root"),
        }
    }

    /// The properties that the items of a top-level list may have. `None` for any other name.
    pub fn item_properties(&self, list: &str) -> Option<Vec<String>> {
        let forms = |of: TypeId| match &self.types[of].form {
            Form::OneOf(branches) => {
                branches.iter().map(|&branch| &self.types[branch].form).collect()
            }
            form => vec![form],
        };
        let list = self.root().properties.iter().find(|property| property.name == list)?;
        let item = forms(list.of)
            .into_iter()
            .find_map(|form| if let Form::List(item) = form { Some(*item) } else { None })?;
        let properties = forms(item).into_iter().flat_map(|form| {
            if let Form::Object(object) = form { &object.properties[..] } else { &[] }
        });
        Some(properties.map(|property| property.name.clone()).collect())
    }

    /// The form of a top-level property.
    pub fn form_of(&self, property: usize) -> &Form {
        &self.types[self.root().properties[property].of].form
    }

    /// Whether some object of the schema has this key.
    pub fn knows(&self, key: &str) -> bool {
        self.types
            .iter()
            .any(|of| matches!(&of.form, Form::Object(object) if object.keys.find(key).is_some()))
    }

    /// The only required property, or else the only one.
    pub fn main_property(&self) -> Option<usize> {
        let properties = &self.root().properties;
        let mut main = (0..properties.len())
            .filter(|&index| properties[index].required || properties.len() == 1);
        main.next().filter(|_| main.next().is_none())
    }

    /// Whether a bare list is an answer.
    pub fn is_one_list(&self) -> bool {
        self.root().properties.len() == 1 && matches!(self.form_of(0), Form::List(_))
    }
}
