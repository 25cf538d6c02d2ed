//! A test of a criterion: `FIELD OP VALUE`.

use std::{cmp::Ordering, str::FromStr, sync::LazyLock};

use anyhow::{Context, Result, bail};
use regex::Regex;
use serde_json::Value;

use crate::domain::{FieldPath, Label};

/// A field's name starts with a letter, so that a mistyped number is never taken for one.
const PATH: &str = r"[\p{L}_][\w-]*(?:\.[\w-]+)*";

static TEST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"^({PATH})\s*(>=|<=|==|!=|>|<)\s*(?:({PATH})|(.+))$"))
        .expect("the pattern is valid")
});

#[derive(Debug)]
pub enum Operand {
    Field(FieldPath),
    Constant(Value),
}

#[derive(Debug)]
pub struct Comparison {
    pub text: String,
    pub field: FieldPath,
    accepted: &'static [Ordering],
    pub operand: Operand,
}

impl FromStr for Comparison {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        use Ordering::{Equal, Greater, Less};
        let way_out = || {
            format!(
                "`{text}` is no test; write a field, one of > >= < <= == !=, and a number, \"text\", true, false or another field"
            )
        };
        let parts = TEST.captures(text.trim()).with_context(way_out)?;
        let accepted: &[_] = match &parts[2] {
            ">" => &[Greater],
            ">=" => &[Greater, Equal],
            "<" => &[Less],
            "<=" => &[Less, Equal],
            "==" => &[Equal],
            _ => &[Less, Greater],
        };
        let written = parts.get(3).or(parts.get(4)).map_or("", |part| part.as_str());
        let operand = match serde_json::from_str(written) {
            Ok(value @ (Value::Number(_) | Value::String(_))) => Operand::Constant(value),
            Ok(value @ Value::Bool(_)) if parts[2].starts_with(['=', '!']) => {
                Operand::Constant(value)
            }
            Err(_) if parts.get(3).is_some() => Operand::Field(FieldPath::dotted(written)),
            _ => bail!(way_out()),
        };
        Ok(Self {
            text: text.trim().into(),
            field: FieldPath::dotted(&parts[1]),
            accepted,
            operand,
        })
    }
}

impl Comparison {
    /// `None` unless both sides are numbers, texts or booleans alike.
    pub fn holds(&self, left: &Value, right: &Value) -> Option<bool> {
        let order = match (left, right) {
            (Value::Number(a), Value::Number(b)) => match a.as_i128().zip(b.as_i128()) {
                Some((a, b)) => a.cmp(&b),
                None => a.as_f64()?.partial_cmp(&b.as_f64()?)?,
            },
            // A slip of letter case must not be what makes `!=` true.
            (Value::String(a), Value::String(b))
                if Label::new(a) == Label::new(b) && !self.accepted.contains(&Ordering::Equal) =>
            {
                Ordering::Equal
            }
            (Value::String(a), Value::String(b)) => a.cmp(b),
            (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
            _ => return None,
        };
        Some(self.accepted.contains(&order))
    }
}
