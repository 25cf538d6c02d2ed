//! Whether a set of fixtures shows each way in which real answers stray from a schema.

use super::{
    notes::{Note, What},
    schema::{Form, Schema, Type},
};
use crate::records::json::name_of;

/// The kinds of note met so far.
#[derive(Clone, Copy, Default)]
pub struct Coverage(u32);

impl Coverage {
    pub fn add(&mut self, note: &Note) {
        if note.what != What::Missing || note.path.contains('.') {
            self.0 |= 1 << note.what as u32;
        }
    }

    pub fn merge(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The classes that apply to the schema and were never noted.
    pub fn lacking(self, schema: &Schema) -> Vec<String> {
        let classes = [
            What::Annotated,
            What::Wrapped,
            What::Number,
            What::Word,
            What::Missing,
            What::Stringified,
        ];
        let applies = |&class: &What| {
            schema.types.iter().enumerate().any(|(id, of)| invites(of, id != Schema::ROOT, class))
        };
        classes
            .into_iter()
            .filter(applies)
            .filter(|&class| self.0 & 1 << class as u32 == 0)
            .map(|class| name_of(&class))
            .collect()
    }
}

fn invites(of: &Type, nested: bool, class: What) -> bool {
    match (&of.form, class) {
        (Form::Label(labels), What::Annotated) => labels.is_enum,
        (Form::List(_), What::Wrapped) | (Form::Number(_), What::Number) => true,
        (Form::Number(rule), What::Word) => rule.words.is_some(),
        (Form::Object(object), What::Missing) => {
            nested && object.properties.iter().any(|property| property.required)
        }
        (Form::Text(_), What::Stringified) => of.nullable,
        _ => false,
    }
}
