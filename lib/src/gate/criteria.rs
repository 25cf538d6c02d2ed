//! A file of criteria, and the status that records give each. A typo never loosens a gate.

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::comparison::{Comparison, Operand};
use crate::{
    domain::{Day, FieldPath, Label},
    figures::CriterionStatus::{self, Fail, Missing, Pass, Underpowered},
    records::{
        fields::{Field, Fields},
        scan::Record,
    },
};

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Quantifier {
    #[default]
    All,
    Any,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenFile {
    not_before: Option<toml::Value>,
    #[serde(default)]
    require: Quantifier,
    #[serde(default)]
    criterion: Vec<WrittenCriterion>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenCriterion {
    name: String,
    #[serde(default)]
    r#where: toml::Table,
    tests: Vec<String>,
    group: Option<String>,
    min_n: Option<u64>,
    count: Option<String>,
    #[serde(default)]
    rows: Quantifier,
}

pub struct Criteria {
    pub not_before: Option<Day>,
    require: Quantifier,
    pub list: Vec<Criterion>,
}

pub struct Criterion {
    pub name: String,
    pub group: Option<String>,
    selection: Vec<Choice>,
    tests: Vec<Comparison>,
    min_n: u64,
    count: String,
    rows: Quantifier,
    /// The count and the tested fields, by name.
    observed: IndexMap<String, Field>,
}

/// A field of `where`, and the texts of which it must have one.
struct Choice {
    name: String,
    field: Field,
    texts: Vec<String>,
}

/// What one selected row shows.
#[derive(Serialize, Deserialize)]
pub struct Finding {
    pub status: CriterionStatus,
    pub reason: Option<String>,
    pub observed: Map<String, Value>,
    /// Which text of each choice it has.
    chosen: Vec<usize>,
}

/// A scalar as the text that a group key would have.
fn as_text(value: &toml::Value) -> Option<String> {
    match value {
        toml::Value::String(text) => Some(text.clone()),
        toml::Value::Integer(number) => Some(number.to_string()),
        toml::Value::Float(number) => Some(number.to_string()),
        toml::Value::Boolean(flag) => Some(flag.to_string()),
        toml::Value::Datetime(date) => Some(date.to_string()),
        toml::Value::Array(_) | toml::Value::Table(_) => None,
    }
}

/// TOML reads the key `a.b` as a table inside a table.
fn select(prefix: &str, table: &toml::Table, fields: &mut Fields) -> Result<Vec<Choice>> {
    let mut selection = Vec::new();
    for (key, value) in table {
        let name = format!("{prefix}{key}");
        let texts = match value {
            toml::Value::Table(inner) if !inner.is_empty() => {
                selection.extend(select(&format!("{name}."), inner, fields)?);
                continue;
            }
            toml::Value::Array(values) if !values.is_empty() => {
                values.iter().map(as_text).collect()
            }
            value => as_text(value).map(|text| vec![text]),
        };
        let texts = texts
            .with_context(|| format!("`{name}` in `where` needs a value, or a list of values"))?;
        selection.push(Choice { field: fields.named(&name), name, texts });
    }
    Ok(selection)
}

impl Criteria {
    pub fn parse(text: &str, fields: &mut Fields) -> Result<Self> {
        let file: WrittenFile = crate::text::settings::from_toml(text)?;
        let day = |value| {
            let day = as_text(&value)
                .filter(|text| text.len() == 10)
                .and_then(|text| Day::read(&text, None));
            day.context("not_before is no date; write it as 2026-12-22")
        };
        let mut list: Vec<Criterion> = Vec::new();
        for written in file.criterion {
            let name = written.name.clone();
            if list.iter().any(|earlier| earlier.name == name) {
                bail!("two criteria are named `{name}`; rename one");
            }
            let mut groups = list
                .iter()
                .filter_map(|earlier| earlier.group.as_ref().zip(written.group.as_ref()));
            if let Some((one, other)) =
                groups.find(|(one, other)| one != other && Label::new(one) == Label::new(other))
            {
                bail!("the groups `{one}` and `{other}` are nearly alike; spell them the same");
            }
            list.push(
                Criterion::new(written, fields).with_context(|| format!("criterion `{name}`"))?,
            );
        }
        ensure!(
            !list.is_empty(),
            "there are no criteria; add a [[criterion]] with a name and tests"
        );
        Ok(Self { not_before: file.not_before.map(day).transpose()?, require: file.require, list })
    }

    /// Whether these statuses, one for each criterion, meet `require`.
    pub fn are_met(&self, statuses: &[CriterionStatus]) -> bool {
        let with_status = || self.list.iter().zip(statuses);
        let group_passes = |name| {
            with_status()
                .all(|(other, &status)| other.group.as_ref() != Some(name) || status == Pass)
        };
        let mut met = with_status().map(|(criterion, &status)| {
            criterion.group.as_ref().map_or(status == Pass, group_passes)
        });
        if self.require == Quantifier::All { met.all(|met| met) } else { met.any(|met| met) }
    }
}

impl Criterion {
    fn new(written: WrittenCriterion, fields: &mut Fields) -> Result<Self> {
        let WrittenCriterion { name, r#where, tests, group, min_n, count, rows } = written;
        let tests = tests.iter().map(|test| test.parse()).collect::<Result<Vec<Comparison>>>()?;
        ensure!(!tests.is_empty(), "it has no tests; add one, such as \"lift_lo > 0\"");
        let count: FieldPath =
            count.as_deref().unwrap_or("n").parse().map_err(anyhow::Error::msg)?;
        let mut paths = vec![&count];
        for test in &tests {
            paths.push(&test.field);
            if let Operand::Field(path) = &test.operand {
                paths.push(path);
            }
        }
        let observed = paths.into_iter().map(|path| (path.to_string(), fields.add(path))).collect();
        let (selection, count) = (select("", &r#where, fields)?, count.to_string());
        Ok(Self {
            name,
            group,
            selection,
            tests,
            min_n: min_n.unwrap_or(crate::figures::FEWEST_ROWS),
            count,
            rows,
            observed,
        })
    }

    /// `None` for a record that is not selected.
    pub fn examine(&self, record: &Record<'_>) -> Option<Finding> {
        let choose = |Choice { field, texts, .. }: &Choice| {
            let key = record.value(*field).key()?;
            texts.iter().position(|text| *text == key)
        };
        let chosen = self.selection.iter().map(choose).collect::<Option<_>>()?;
        let value = |(name, &field): (&String, _)| {
            (name.clone(), serde_json::from_str(record.value(field).0).unwrap_or_default())
        };
        let observed = self.observed.iter().map(value).collect();
        let (status, reason) = self.shortfall(&observed).unzip();
        Some(Finding { status: status.unwrap_or(Pass), reason, observed, chosen })
    }

    /// The values in lists of `where` that no selected row has.
    pub fn unmatched<'a>(&'a self, findings: &'a [Finding]) -> impl Iterator<Item = String> + 'a {
        self.selection.iter().enumerate().filter(|_| !findings.is_empty()).flat_map(
            move |(index, choice)| {
                let unseen = (0..choice.texts.len())
                    .filter(move |&text| findings.iter().all(|found| found.chosen[index] != text));
                unseen.map(|text| format!("{} = {}", choice.name, choice.texts[text]))
            },
        )
    }

    fn shortfall(&self, observed: &Map<String, Value>) -> Option<(CriterionStatus, String)> {
        let is = |name: &str| format!("{name} is {}", observed[name]);
        match observed[&self.count].as_f64() {
            None => return Some((Missing, format!("the count {}", is(&self.count)))),
            Some(count) if count < self.min_n as f64 => {
                return Some((
                    Underpowered,
                    format!("{}, below min_n {}", is(&self.count), self.min_n),
                ));
            }
            Some(_) => {}
        }
        let mut failure = None;
        for test in &self.tests {
            let left = test.field.to_string();
            let (right, figures) = match &test.operand {
                Operand::Constant(value) => (value, is(&left)),
                Operand::Field(path) => (
                    &observed[&path.to_string()],
                    format!("{} and {}", is(&left), is(&path.to_string())),
                ),
            };
            match test.holds(&observed[&left], right) {
                None => {
                    return Some((Missing, format!("{} cannot be tested: {figures}", test.text)));
                }
                Some(false) => {
                    _ = failure.get_or_insert((Fail, format!("{} is false: {figures}", test.text)))
                }
                Some(true) => {}
            }
        }
        failure
    }

    /// The status and reason over all selected rows. It is `fail` only when more data could not help.
    pub fn decide(&self, findings: &[Finding]) -> (CriterionStatus, Option<String>) {
        let precedence = match self.rows {
            Quantifier::All => [Fail, Missing, Underpowered, Pass],
            Quantifier::Any => [Pass, Missing, Underpowered, Fail],
        };
        let decisive = precedence
            .iter()
            .find_map(|&status| findings.iter().find(|finding| finding.status == status));
        decisive.map_or((Missing, Some("no row is selected; check `where`".into())), |finding| {
            (finding.status, finding.reason.clone())
        })
    }
}
