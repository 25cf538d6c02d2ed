//! The broker's snapshot of an account.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use bigdecimal::BigDecimal;
use foldhash::HashMap;
use jiff::{Timestamp, fmt::temporal::Pieces, tz::Offset};

use super::order::{decimal, object};
use crate::records::json::Json;

pub struct Account {
    pub as_of: Timestamp,
    /// Where its days begin.
    pub offset: Offset,
    pub cash: BigDecimal,
    pub positions: HashMap<String, BigDecimal>,
}

impl Account {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let account = object(&text)?;
        // Brokers often send amounts as text, to keep them exact.
        let amount = |value: Json<'_>| decimal(&value.shown());
        let time = account.get("as_of").and_then(Json::text).unwrap_or_default();
        let offset = Pieces::parse(&*time).ok().and_then(|pieces| pieces.to_numeric_offset());
        let (as_of, offset) = time
            .parse()
            .ok()
            .zip(offset)
            .context("as_of is no time such as 2024-01-08T10:00:00Z")?;
        let positions =
            object(account.get("positions").unwrap_or(Json::NULL).0).context("positions")?;
        let positions =
            positions.members().map(|(asset, quantity)| Some((asset.into(), amount(quantity)?)));
        Ok(Self {
            as_of,
            offset,
            cash: account.get("cash").and_then(amount).context("cash is no number")?,
            positions: positions.collect::<Option<_>>().context("a position is no number")?,
        })
    }
}
