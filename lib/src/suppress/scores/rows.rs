//! Reading the rows of `verdicts` and `calibration`, from the input or from a release log.

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexSet;

use crate::{
    domain::FIXED_GROUPS,
    figures::{ALL, Conclusion, Family},
    records::json::{self, Json},
    scoring::{report::Spec, reports},
    suppress::{
        layout::{Cell, Key, Levels, POOLED, RATED},
        mark::count,
    },
    text::phrase::excerpt,
};

/// A key's first dimensions. The group fields follow.
pub const VERDICT: usize = 0;
pub const BIN: usize = 1;
/// A set of dimensions is held in the bits of one word.
const MOST_GROUP_FIELDS: usize = 60;

/// The values of `horizon` and `sample`, each pair of which is a table of its own.
pub type Part = [Option<String>; 2];

pub struct Row<'a> {
    pub record: Json<'a>,
    pub spec: &'static Spec,
    pub part: Part,
    pub key: Key,
    pub n: u64,
}

/// The record's report, if it is one whose figures all have a family.
pub fn protectable(record: Json<'_>) -> Option<&'static Spec> {
    let spec = reports::named(&record.get("report")?.text()?)?;
    spec.figures.iter().all(|figure| figure.family != Family::Unknown).then_some(spec)
}

pub struct Reader {
    group_fields: IndexSet<String>,
    levels: Levels,
}

impl Reader {
    /// The group fields are those that hold `"*"` somewhere.
    pub fn new<'a>(records: impl Iterator<Item = Json<'a>>) -> Result<Self> {
        let mut group_fields = IndexSet::new();
        for (record, spec) in records.filter_map(|record| Some((record, protectable(record)?))) {
            for (name, _) in
                record.members().filter(|(_, value)| value.text().is_some_and(|text| text == ALL))
            {
                ensure!(
                    !FIXED_GROUPS.contains(&&*name),
                    "`{name}` is never pooled, so it cannot be \"*\""
                );
                group_fields.extend((!spec.writes(&name)).then(|| name.into_owned()));
            }
        }
        ensure!(
            group_fields.len() <= MOST_GROUP_FIELDS,
            "there are more than {MOST_GROUP_FIELDS} group fields"
        );
        Ok(Self { group_fields, levels: Levels::default() })
    }

    pub fn check_fields(&self, row: &Row<'_>, kept: &[String]) -> Result<()> {
        for (name, _) in
            row.record.members().filter(|(name, value)| !value.is_null() || name == "suppress")
        {
            ensure!(
                name != "suppress",
                "it has been through suppress already; pass the output of score"
            );
            let is_group = FIXED_GROUPS.contains(&&*name) || self.group_fields.contains(&*name);
            if !(is_group || row.spec.writes(&name) || kept.iter().any(|kept| *kept == name)) {
                bail!(
                    "`{0}` is no figure of {1}; drop it, or pass --keep {0} if it gives nothing away",
                    excerpt(&name),
                    row.spec.name
                );
            }
        }
        ensure!(
            row.count("hits").is_some_and(|hits| hits <= row.n),
            "`hits` is no whole number up to `n`"
        );
        Ok(())
    }

    pub fn read<'a>(&mut self, record: Json<'a>, spec: &'static Spec) -> Result<Row<'a>> {
        let text = |name: &str| record.get(name).map(|value| value.key().map(String::from));
        let mut level = |dimension, name: &str| match text(name) {
            Some(value) if value.as_deref() != Some(ALL) => self.levels.of(dimension, value),
            _ => POOLED,
        };
        let own = spec.keys[0];
        ensure!(text(own).flatten().is_some(), "it has no `{own}`");
        let mut key = Key::from_slice(&match own {
            "bin" => [POOLED, level(BIN, own).max(RATED)],
            _ => [level(VERDICT, own), POOLED],
        });
        key.extend(
            self.group_fields.iter().zip(BIN + 1..).map(|(name, dimension)| level(dimension, name)),
        );
        let n = record.get("n").and_then(count).context("`n` is no whole number")?;
        Ok(Row { record, spec, part: FIXED_GROUPS.map(|name| text(name).flatten()), key, n })
    }
}

impl Row<'_> {
    pub fn count(&self, name: &str) -> Option<u64> {
        self.record.get(name).and_then(count)
    }

    pub fn is_calibration(&self) -> bool {
        self.key[BIN] != POOLED
    }

    /// Its key, with another level in one dimension.
    pub fn key_with(&self, dimension: usize, level: u32) -> Key {
        let mut key = self.key.clone();
        key[dimension] = level;
        key
    }

    /// Whether a label has no rows of any kind. It is there only because some truth holds it.
    pub fn is_unsaid(&self) -> bool {
        let kinds = ["n", "pending", "unclear", "unanswered", "excluded"];
        self.key[VERDICT] != POOLED && kinds.iter().all(|kind| self.count(kind).unwrap_or(0) == 0)
    }

    /// The figures that it has, null or not, with their families. `TOO_FEW` follows from counts.
    pub fn figures(&self) -> impl Iterator<Item = (&'static str, Family, Json<'_>)> {
        self.record.members().filter_map(|(name, value)| {
            let figure = self.spec.figure(&name)?;
            let is_count = figure.family == Family::Conclusion
                && value.0 == json::to_string(&Conclusion::TooFew);
            Some((figure.name, if is_count { Family::Counts } else { figure.family }, value))
        })
    }

    pub fn shows(&self, families: &[Family]) -> bool {
        self.figures().any(|(_, family, value)| families.contains(&family) && !value.is_null())
    }

    /// Its cell in a table that `size` counts the rows of, and `rate` the successes.
    pub fn cell(&self, size: &str, rate: &str, families: &[Family]) -> Result<Cell> {
        let (n, is_shown) = (self.count(size), self.shows(families));
        ensure!(n.is_some() || !is_shown, "a record has `{rate}` or its like, but no `{size}`");
        let (n, rate) = (n.unwrap_or(0), self.record.get(rate).and_then(Json::number));
        Ok(Cell {
            key: self.key.clone(),
            n,
            value: rate.map(|rate| (rate * n as f64).round() as u64),
            is_shown,
        })
    }
}
