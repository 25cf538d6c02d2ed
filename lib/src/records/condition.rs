//! `FIELD=V1,V2`, as `--where` and `--when` take it.

use std::str::FromStr;

use super::json::{Json, Kind};
use crate::domain::{FieldPath, Label};

/// Fields whose values are labels, and so compare without letter case.
const LABEL_FIELDS: [&str; 2] = ["verdict", "truth"];

/// A field and the values that choose a record.
#[derive(Clone, Debug)]
pub struct Condition {
    pub path: FieldPath,
    values: Vec<String>,
}

impl Condition {
    /// Whether the value, or an item of a list, is one of those asked for. Null is `null`.
    pub fn holds(&self, value: Json<'_>) -> bool {
        if value.kind() == Kind::List {
            return value.items().into_iter().any(|item| self.holds(item));
        }
        let text = value.key().unwrap_or("null".into());
        if self.path.steps().last().is_some_and(|name| LABEL_FIELDS.contains(&name.as_str())) {
            let label = Label::new(&text);
            return self.values.iter().any(|wanted| Label::new(wanted) == label);
        }
        self.values.iter().any(|wanted| *wanted == text || wanted == value.0)
    }
}

impl FromStr for Condition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (path, values) = text.split_once('=').ok_or("write FIELD=V1,V2, such as asset=MSFT")?;
        if path.ends_with(['!', '<', '>']) || values.starts_with('=') {
            return Err("only FIELD=V1,V2 is understood; list the values to keep");
        }
        let values = values.split(',').map(|value| value.trim().to_owned()).collect();
        Ok(Self { path: path.parse()?, values })
    }
}
