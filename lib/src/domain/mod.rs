//! The nouns that every filter shares.

mod day;
mod horizon;
mod label;
mod path;
mod status;
mod written_date;

pub use day::{Day, Period};
pub use horizon::Horizon;
pub use label::{BUY_LABELS, HOLD_LABELS, Label, SELL_LABELS, UNCLEAR};
pub use path::FieldPath;
pub use status::{
    Direction, EXCLUSIONS, FAILURES, FIXED_GROUPS, RESOLVE_FIELDS, ResolveStatus, RowKind,
};
pub use written_date::{DateOrder, WrittenDate};
