//! Writing a record with its hidden figures null.

use crate::{
    figures::{HidingReason, HidingStatus, Suppression},
    records::json::{self, Json},
};

/// What is hidden in one record.
#[derive(Clone, Default)]
pub struct Hiding {
    pub fields: Vec<String>,
    /// `None` where nothing is hidden.
    pub reason: Option<HidingReason>,
}

impl Hiding {
    pub fn status(&self) -> HidingStatus {
        match self.reason {
            None => HidingStatus::Shown,
            Some(HidingReason::DerivedFigures | HidingReason::SmallBins) => HidingStatus::Partial,
            Some(_) => HidingStatus::Hidden,
        }
    }

    pub fn write(self, record: &str, release: u64, out: &mut Vec<u8>) {
        out.push(b'{');
        for (name, value) in Json(record).members() {
            out.extend(json::member_prefix(&name));
            out.extend(
                if self.fields.iter().any(|field| *field == name) { Json::NULL } else { value }
                    .0
                    .bytes(),
            );
            out.push(b',');
        }
        out.extend(json::member_prefix("suppress"));
        json::write(
            out,
            &Suppression {
                status: self.status(),
                reason: self.reason,
                fields: self.fields,
                release,
            },
        );
        out.extend(b"}\n");
    }
}

/// A whole number of rows. Beyond 2⁵³ a double could not hold it.
pub fn count(value: Json<'_>) -> Option<u64> {
    value.number().filter(|n| (0.0..9e15).contains(n) && n.fract() == 0.0).map(|n| n as u64)
}
