//! What a figure of a report is: its name, unit, suppression family and titles.
//!
//! Writing a figure that its report does not list fails the tests, so none can reach the public
//! by being forgotten.

use super::Lang;

/// What a figure measures, which decides how it is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A number of rows or things.
    Count,
    /// A fraction, shown as a percentage.
    Rate,
    /// A difference of two rates, shown in percentage points.
    Points,
    /// A gain or loss as a fraction of the stake.
    Return,
    /// A number with no unit.
    Score,
    /// A number on any scale, shown to three significant digits.
    Size,
    /// One of a few conclusions.
    Words,
}

/// What a figure gives away about outcomes, which decides when it may be published.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Nothing: always shown.
    Counts,
    /// The hits of its own cell.
    Hits,
    /// Those, and the hits of its whole group.
    GroupHits,
    /// The hits of every occupied bin.
    Bins,
    /// [`Self::Hits`] in a bin, and [`Self::Bins`] in a total.
    BinsInTotal,
    /// The outcomes of all its group's rows, whatever their verdict.
    Base,
    /// As [`Self::Base`], and also those of the group's unclear rows.
    Direction,
    /// As [`Self::Base`], except that `TOO_FEW` follows from counts alone.
    Conclusion,
    /// The excess returns of the `excess_n` rows.
    Excess,
    /// The gains of the `pnl_n` rows.
    Pnl,
    /// Not worked out, so its report is published only where the user vouches for it.
    Unknown,
}

/// An entry of the catalogue.
#[derive(Debug)]
pub struct Figure {
    /// The field that holds it.
    pub name: &'static str,
    /// What it measures.
    pub unit: Unit,
    /// What it gives away.
    pub family: Family,
    english: &'static str,
    chinese: &'static str,
}

impl Figure {
    /// A figure of a report that cannot be protected.
    pub const fn plain(
        name: &'static str,
        unit: Unit,
        english: &'static str,
        chinese: &'static str,
    ) -> Self {
        figure(name, unit, Family::Unknown, english, chinese)
    }

    /// The heading of its column.
    pub fn title(&self, lang: Lang) -> &'static str {
        lang.pick(self.english, self.chinese)
    }
}

pub(super) const fn figure(
    name: &'static str,
    unit: Unit,
    family: Family,
    english: &'static str,
    chinese: &'static str,
) -> Figure {
    Figure { name, unit, family, english, chinese }
}
