//! The reports. Each declares its name, flags and figures beside its logic.

mod bands;
mod calibration;
mod compare;
mod confusion;
mod intervals;
mod ranked;
mod ranks;
mod returns;
mod stability;
mod thresholds;
mod verdicts;

use super::report::Spec;

/// The one list of reports.
pub const REPORTS: [&Spec; 11] = [
    &verdicts::SPEC,
    &calibration::SPEC,
    &confusion::SPEC,
    &ranked::SPEC,
    &intervals::SPEC,
    &thresholds::SPEC,
    &bands::SPEC,
    &ranks::SPEC,
    &stability::SPEC,
    &compare::SPEC,
    &returns::SPEC,
];

pub fn named(name: &str) -> Option<&'static Spec> {
    REPORTS.into_iter().find(|spec| spec.name == name)
}
