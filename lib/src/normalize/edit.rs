//! The changes to one record. Fields are renamed and set first, so the other flags use the new names.

use std::{borrow::Cow, sync::Arc};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::aliases::Aliases;
use crate::{
    records::{
        fields::{BookField, Field},
        json::{Json, Kind, to_string},
        literal::Spellings,
        scan::Record,
        splice::Splice,
    },
    text::repair::repaired,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exclusion {
    TooShort,
    LacksRequired,
    MatchesExcluded,
    /// A later record has the same key.
    Superseded,
    /// Something else excluded it, for a reason of its own.
    Earlier,
}

/// The `normalize` object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Book {
    Ok,
    /// A text or a label was changed.
    Repaired,
    Excluded {
        reason: Exclusion,
    },
}

/// A field that a flag names, and what is done to it.
pub struct Target {
    pub field: Field,
    pub renamed_from: Vec<Field>,
    /// The JSON of `--set`.
    pub constant: Option<String>,
    pub repairs: bool,
    pub is_label: bool,
}

#[derive(Default)]
pub struct Screen {
    pub min_chars: Option<usize>,
    pub required: Vec<Regex>,
    pub excluded: Vec<Regex>,
}

impl Screen {
    pub fn is_used(&self) -> bool {
        self.min_chars.is_some() || !self.required.is_empty() || !self.excluded.is_empty()
    }

    fn exclusion(&self, text: &str) -> Option<Exclusion> {
        match () {
            () if self
                .min_chars
                .is_some_and(|least| text.trim().chars().take(least).count() < least) =>
            {
                Some(Exclusion::TooShort)
            }
            () if !self.required.iter().all(|pattern| pattern.is_match(text)) => {
                Some(Exclusion::LacksRequired)
            }
            () => self
                .excluded
                .iter()
                .any(|pattern| pattern.is_match(text))
                .then_some(Exclusion::MatchesExcluded),
        }
    }
}

pub struct Editor {
    pub targets: Vec<Target>,
    pub aliases: Aliases,
    pub screen: Screen,
    /// The places among the targets of `text`, where it is screened, and of the keys of `--last-by`.
    pub screened: Option<usize>,
    pub keys: Vec<usize>,
    pub book: BookField,
    /// The reason in an earlier run's bookkeeping.
    pub reason: Field,
}

/// One thread's memory of what each spelling of a label becomes, where it changes.
pub type Unified = Spellings<Option<Arc<str>>>;

/// What became of a record.
pub struct Edited {
    pub book: Book,
    /// Its key under `--last-by`, as a JSON list. `None` when it has none, or is excluded anyway.
    pub key: Option<String>,
}

impl Editor {
    /// Sets the record's new values.
    pub fn edit(&self, record: &Record<'_>, splice: &mut Splice, unified: &mut Unified) -> Edited {
        let (mut changed, mut exclusion, mut key) = (false, None, Vec::new());
        for (index, target) in self.targets.iter().enumerate() {
            let moved = target.renamed_from.iter().rev().find_map(|&old| record.get(old));
            let given = target.constant.as_deref().map(Json).or(moved);
            let value = given.unwrap_or(record.value(target.field));
            let improved = || self.improved(target, value).map(Arc::from);
            let better = match value.kind() {
                Kind::Null => None,
                Kind::Text if target.is_label => unified.get_or(value.0.as_bytes(), improved),
                _ => improved(),
            };
            changed |= better.is_some();
            if let Some(new) = better.as_deref().map(Json).or(given) {
                splice.set_json(record, target.field, new.0.as_bytes());
            }
            // A field that takes another's value, as in a swap, stays.
            let is_refilled = |old: Field| {
                self.targets.iter().any(|other| {
                    other.field == old
                        && (other.constant.is_some()
                            || other.renamed_from.iter().any(|&from| record.get(from).is_some()))
                })
            };
            target
                .renamed_from
                .iter()
                .filter(|&&old| !is_refilled(old))
                .for_each(|&old| splice.remove(record, old));
            let value = better.as_deref().map_or(value, Json);
            if self.screened == Some(index) {
                exclusion = self.screen.exclusion(&repaired(&value.text().unwrap_or_default()));
            }
            if self.keys.contains(&index) {
                key.push(value.key().map(Cow::into_owned));
            }
        }
        // What an earlier pass screened out stays out.
        let earlier = record.value(self.book.status);
        let reason = (earlier.0 == "\"excluded\"").then(|| {
            serde_json::from_str(record.value(self.reason).0).unwrap_or(Exclusion::Earlier)
        });
        let book = match reason.or(exclusion) {
            Some(reason) => Book::Excluded { reason },
            _ if changed || earlier.0 == "\"repaired\"" => Book::Repaired,
            _ => Book::Ok,
        };
        let competes = !key.is_empty()
            && key.iter().all(Option::is_some)
            && !matches!(book, Book::Excluded { .. });
        Edited { book, key: competes.then(|| to_string(&key)) }
    }

    /// The value as JSON, where repairing or unifying changes it.
    fn improved(&self, target: &Target, value: Json<'_>) -> Option<String> {
        if value.kind() == Kind::List && (target.repairs || target.is_label) {
            let items: Vec<_> = value
                .items()
                .into_iter()
                .map(|item| self.improved(target, item).map_or(Cow::Borrowed(item.0), Cow::Owned))
                .collect();
            return items
                .iter()
                .any(|item| matches!(item, Cow::Owned(_)))
                .then(|| format!("[{}]", items.join(",")));
        }
        if target.is_label && value.kind() != Kind::Object {
            let spelling = value.key()?;
            let unified = self.aliases.unify(&spelling);
            // A number or a boolean keeps its type, unless an alias names it.
            let is_same = if value.kind() == Kind::Text {
                unified == spelling
            } else {
                unified.eq_ignore_ascii_case(&spelling)
            };
            return (!is_same).then(|| to_string(&unified));
        }
        match repaired(&value.text().filter(|_| target.repairs)?) {
            Cow::Owned(text) => Some(to_string(&text)),
            Cow::Borrowed(_) => None,
        }
    }
}
