//! Reading orders and the broker's events, with nothing left open to another reading.

use anyhow::{Context, Result, bail, ensure};
use bigdecimal::{BigDecimal, Signed};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::{
    records::json::{Json, Kind},
    text::phrase::excerpt,
};

/// No amount comes near so many digits, and `1e999999999` would take gigabytes to compare.
const MOST_DIGITS: usize = 64;

/// What brokers take in place of, or on top of, the checked fields.
const UNCHECKED: [&str; 5] = ["qty", "notional", "limit_price", "margin", "leverage"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Buy,
    Sell,
}

pub struct Order {
    pub id: String,
    pub asset: String,
    pub side: Side,
    pub quantity: BigDecimal,
    pub price: BigDecimal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Filled,
    Cancelled,
}

pub fn decimal(text: &str) -> Option<BigDecimal> {
    let number: BigDecimal = Some(text).filter(|text| text.len() <= MOST_DIGITS)?.parse().ok()?;
    (number.fractional_digit_count().unsigned_abs() <= MOST_DIGITS as u64).then_some(number)
}

/// An object in which no key stands twice. A broker might read the other one, and some parsers
/// ignore letter case.
pub fn object(text: &str) -> Result<Json<'_>> {
    let object = Json(text.trim_ascii());
    ensure!(
        serde_json::from_str::<IgnoredAny>(text).is_ok() && object.kind() == Kind::Object,
        "it is no JSON object"
    );
    let mut keys = foldhash::HashSet::default();
    if let Some((key, _)) = object.members().find(|(key, _)| !keys.insert(key.to_lowercase())) {
        bail!("the key `{}` is repeated", excerpt(&key));
    }
    Ok(object)
}

pub fn name(record: Json<'_>, field: &str) -> Result<String> {
    let name = record
        .get(field)
        .filter(|value| matches!(value.kind(), Kind::Text | Kind::Number))
        .and_then(Json::key);
    name.map(|name| name.trim().to_owned())
        .filter(|name| !name.is_empty())
        .with_context(|| format!("it has no {field}"))
}

fn variant<T: for<'a> Deserialize<'a>>(record: Json<'_>, field: &str) -> Option<T> {
    serde_json::from_str(record.get(field).filter(|value| value.kind() == Kind::Text)?.0).ok()
}

impl Order {
    pub fn read(record: Json<'_>) -> Result<Self> {
        ensure!(
            record.get("event").is_none(),
            "an event is no order; only the broker's come in, through --record"
        );
        // To some readers these end a line, so what follows could pass as an order that was never checked.
        ensure!(
            !record.0.contains(['\r', '\u{85}', '\u{2028}', '\u{2029}']),
            "it holds a line break"
        );
        if let Some((key, _)) =
            record.members().find(|(key, _)| UNCHECKED.contains(&&*key.to_lowercase()))
        {
            bail!("its `{key}` would not be checked");
        }
        let positive = |field: &str| {
            let number = record.get(field).and_then(|value| decimal(value.0));
            number
                .filter(Signed::is_positive)
                .with_context(|| format!("its {field} is no positive number of a usual size"))
        };
        let order = Self {
            id: name(record, "id")?,
            asset: name(record, "asset")?,
            side: variant(record, "side").context("its side is neither buy nor sell")?,
            quantity: positive("quantity")?,
            price: positive("price")?,
        };
        ensure!(
            variant::<String>(record, "type").as_deref() == Some("cash"),
            "cash trades only: its type is not cash"
        );
        Ok(order)
    }
}

impl Event {
    /// Also returns the id of its order.
    pub fn read(record: Json<'_>) -> Result<(String, Self)> {
        Ok((
            name(record, "id")?,
            variant(record, "event").context("its event is neither filled nor cancelled")?,
        ))
    }
}
