//! From several statements about a property to one value.
//!
//! Keys marked as final outrank the rest. Statements of equal rank that disagree give null,
//! since neither the first nor the last is safe.

use super::{Fitted, Fitter, Place, Refusal, number::with_hint};
use crate::{
    parse::{
        find::Setting,
        json::Node,
        notes::{Note, What},
        schema::{Form, KeyMatch, Object, Property},
        vocabulary::WORDS,
    },
    text::lexicon::is_unspaced,
};

/// A statement, or a member of a nested object.
pub struct Said<'a> {
    pub key: KeyMatch,
    pub alias: Option<&'a str>,
    pub value: &'a Node<'a>,
    pub setting: Setting,
}

/// What became of one statement.
struct Attempt<'a> {
    said: &'a Said<'a>,
    fitted: Fitted,
    notes: Vec<Note>,
}

impl Attempt<'_> {
    /// `None` for a statement without a value.
    fn rank(&self) -> Option<(bool, bool)> {
        match &self.fitted {
            Err(Refusal::Nothing | Refusal::Template) => None,
            Ok(json) if json == "null" => None,
            _ => Some((self.said.key.is_final, self.said.setting != Setting::Prose)),
        }
    }
}

impl Fitter<'_> {
    /// The JSON of each property, or `None` for an optional one that no statement names.
    pub(super) fn properties(
        &self,
        object: &Object,
        statements: &[Said<'_>],
        cut: bool,
        place: Place<'_>,
        notes: &mut Vec<Note>,
    ) -> Vec<Option<String>> {
        let mut values: Vec<Option<String>> = vec![None; object.properties.len()];
        let rules = |property: &Property| match &self.schema.types[property.of].form {
            Form::Number(rule) => &rule.negative_when[..],
            _ => &[],
        };
        // A number whose sign depends on another property waits for it.
        for waits in [false, true] {
            for (index, property) in object
                .properties
                .iter()
                .enumerate()
                .filter(|(_, own)| rules(own).is_empty() != waits)
            {
                let may_drop_minus = rules(property).iter().any(|(field, labels)| {
                    let value = object
                        .properties
                        .iter()
                        .position(|other| other.name == *field)
                        .and_then(|at| values[at].as_ref());
                    value.is_some_and(|value| labels.contains(value))
                });
                let path = place.below(&property.name);
                let place = Place { may_drop_minus, ..place.inner(&path) };
                let own = statements.iter().filter(|said| said.key.property == index);
                let attempts: Vec<_> =
                    own.map(|said| self.attempt(property, said, place)).collect();
                values[index] = settle(attempts, property, place, notes);
                if values[index].is_none() && property.required {
                    notes.push(place.note(if cut { What::Truncated } else { What::Missing }, None));
                    values[index] = Some("null".into());
                }
            }
        }
        values
    }

    fn attempt<'a>(
        &self,
        property: &Property,
        said: &'a Said<'a>,
        place: Place<'_>,
    ) -> Attempt<'a> {
        let mut notes = Vec::from_iter(
            said.alias.map(|key| place.note(What::Alias, Some(&Node::Text(key.into())))),
        );
        let hinted = match (&self.schema.types[property.of].form, said.alias) {
            (Form::Number(rule), Some(key)) => {
                said.value.words().and_then(|value| with_hint(value, key, rule))
            }
            _ => None,
        };
        let fitted = self.fit(
            property.of,
            hinted.map(|text| Node::Bare(text.into())).as_ref().unwrap_or(said.value),
            Place { strict: said.setting == Setting::Below, ..place },
            &mut notes,
        );
        let is_label = matches!(self.schema.types[property.of].form, Form::Label(_));
        let fitted = fitted.map_err(|refusal| {
            if refusal == Refusal::Nothing && is_another_answer(said, is_label) {
                Refusal::Other
            } else {
                refusal
            }
        });
        Attempt { said, fitted, notes }
    }
}

/// Whether a value that cannot be read is an answer all the same, as in `Final verdict: AVOID`.
fn is_another_answer(said: &Said<'_>, is_label: bool) -> bool {
    let Some(text) = said.value.words().filter(|_| said.setting == Setting::Keyed) else {
        return false;
    };
    let text = text.trim_matches(['*', ' ', '.', '。']);
    let is_template = !text.starts_with(char::is_alphanumeric)
        || WORDS.placeholders.occurs_in(&text[..text.floor_char_boundary(40)]);
    let words =
        text.split_whitespace().count().max(text.chars().filter(|&c| is_unspaced(c)).count() / 2);
    !is_template
        && if said.key.is_final {
            words <= 4
        } else {
            is_label && said.alias.is_none() && words == 1
        }
}

fn settle(
    mut attempts: Vec<Attempt<'_>>,
    property: &Property,
    place: Place<'_>,
    notes: &mut Vec<Note>,
) -> Option<String> {
    let Some(top) = attempts.iter().filter_map(Attempt::rank).max() else {
        // Words under a heading or in a sentence are not known to be an attempt at this field.
        let mut keyed = attempts
            .into_iter()
            .filter(|attempt| attempt.said.setting == Setting::Keyed)
            .peekable();
        keyed.peek()?;
        let refused: Vec<_> = keyed.filter(|attempt| attempt.fitted.is_err()).collect();
        match refused.iter().find(|attempt| *attempt.said.value != Node::Null) {
            Some(attempt) => notes.push(place.note(What::Unreadable, Some(attempt.said.value))),
            None if property.required && !refused.is_empty() => {
                notes.push(place.note(What::Missing, None))
            }
            None => {}
        }
        return Some("null".into());
    };
    attempts.retain(|attempt| attempt.rank() == Some(top));
    let lost = |refusal: &Refusal| {
        attempts.iter().position(|attempt| attempt.fitted.as_ref().err() == Some(refusal))
    };
    // Of those that agree, the one that needed least repair is on record.
    let best = (0..attempts.len())
        .filter(|&at| attempts[at].fitted.is_ok())
        .min_by_key(|&at| attempts[at].notes.len());
    let chosen = lost(&Refusal::Cut).or(best).unwrap_or(0);
    let value = match &attempts[chosen].fitted {
        Ok(value) => value,
        Err(refusal) => {
            notes.push(place.note(refusal.what(), Some(attempts[chosen].said.value)));
            return Some("null".into());
        }
    };
    let contradicts = |attempt: &&Attempt<'_>| match &attempt.fitted {
        Ok(other) => other != value,
        Err(Refusal::Negated(denied)) => denied == value,
        Err(refusal) => matches!(refusal, Refusal::OutOfRange | Refusal::Other | Refusal::Offered),
    };
    if let Some(other) = attempts.iter().find(contradicts) {
        let items = [&attempts[chosen], other].map(|attempt| attempt.said.value.clone()).into();
        notes.push(place.note(What::Ambiguous, Some(&Node::List { items, cut: false })));
        return Some("null".into());
    }
    let chosen = attempts.swap_remove(chosen);
    notes.extend(chosen.notes);
    chosen.fitted.ok()
}
