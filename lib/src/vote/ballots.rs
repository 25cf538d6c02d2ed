//! Reading ballots from records.

use anyhow::Result;
use serde_json::value::RawValue;

use super::count::Ballot;
use crate::{
    domain::{FAILURES, FieldPath, Label},
    records::{
        fields::{Field, Fields},
        json::{Json, Kind},
        scan::Record,
    },
    text::missing::says_nothing,
};

pub struct BallotReader {
    /// The verdict, confidence, amount, seat and run.
    own: [Field; 5],
    failures: [(Field, &'static str); 2],
    required: Vec<Field>,
    warned: Vec<Field>,
}

/// Whether a value says anything.
fn is_filled(value: Json<'_>) -> bool {
    match value.kind() {
        Kind::List => value.items().into_iter().any(is_filled),
        Kind::Object => value.members().any(|(_, value)| is_filled(value)),
        _ => value.spelling().is_some_and(|text| !says_nothing(&text)),
    }
}

impl BallotReader {
    pub fn new(required: &[FieldPath], warned: &[FieldPath], fields: &mut Fields) -> Self {
        let own = ["verdict", "confidence", "amount", "seat", "run"].map(|name| fields.named(name));
        let failures = FAILURES.map(|(name, status)| (fields.named(name), status));
        fields.need(&own[..1], "run `probity parse-verdict` first");
        // A required field that no ballot has makes a consensus weak, which is the safe side.
        let required = required.iter().map(|path| fields.add(path)).collect();
        Self {
            own,
            failures,
            required,
            warned: warned.iter().map(|path| fields.needed(path, "check --warn")).collect(),
        }
    }

    pub fn read(&self, record: &Record<'_>, number: u64) -> Result<Ballot> {
        let [verdict, confidence, amount, seat, run] = self.own.map(|field| record.value(field));
        let stated = confidence
            .spelled_number(None)
            .ok()
            .flatten()
            .filter(|stated| (0.0..=1.0).contains(stated));
        let call_failed = record.has_status(&self.failures);
        let voter = [seat, run]
            .into_iter()
            .find(|name| !name.is_null())
            .map_or(number.to_string(), |name| name.0.into());
        let warnings =
            self.warned.iter().map(|&field| record.value(field)).filter(|&value| is_filled(value));
        Ok(Ballot {
            voter: RawValue::from_string(voter)?,
            verdict: verdict
                .spelling()
                .filter(|label| !call_failed && !Label::new(label).is_unclear()),
            call_failed,
            confidence: stated,
            is_confidence_unusable: stated.is_none() && is_filled(confidence),
            amount: amount.number(),
            filled: self.required.iter().map(|&field| is_filled(record.value(field))).collect(),
            warnings: warnings
                .map(|value| RawValue::from_string(value.0.into()))
                .collect::<Result<_, _>>()?,
        })
    }
}
