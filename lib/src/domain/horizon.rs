//! Spans of calendar days.

use std::str::FromStr;

use crate::text::fold::caseless;

/// A century: further than any forecast, and near enough that date sums cannot overflow.
const LONGEST: u32 = 36_525;

/// A number of calendar days, with the spelling that it was given in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Horizon {
    pub days: i32,
    pub spelling: String,
}

impl FromStr for Horizon {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const WAY_OUT: &str = "write calendar days or weeks, such as 30d or 4w, up to 100 years";
        let folded = caseless(text);
        let unit = folded.trim_start_matches(|c: char| c.is_ascii_digit());
        let count: u32 = folded[..folded.len() - unit.len()].parse().map_err(|_| WAY_OUT)?;
        let days = match unit.trim_start() {
            "" | "d" | "day" | "days" | "天" => count,
            "w" | "week" | "weeks" | "周" => count.saturating_mul(7),
            _ => return Err(WAY_OUT),
        };
        if days > LONGEST {
            return Err(WAY_OUT);
        }
        Ok(Self { days: days as i32, spelling: text.trim().to_owned() })
    }
}
