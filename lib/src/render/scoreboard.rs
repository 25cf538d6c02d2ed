//! The rows of `score`, sorted into sections and groups for people to read.

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde::de::DeserializeOwned;

use super::{Block, Column, Table, calibration, verdicts};
use crate::{
    domain::FIXED_GROUPS,
    figures::{ALL, CalibrationRow, Figure, Lang, ReportName, Unit, VerdictsRow},
    records::json::Json,
    text::phrase::grouped,
};

/// With more groups than this, each gets one line and no sentence.
const DETAILED_GROUPS: usize = 6;

/// The rows of one group or margin.
pub(super) struct Group<R> {
    values: Vec<Option<String>>,
    /// The rows of its labels or bins.
    pub parts: Vec<R>,
    pub total: Option<R>,
}

/// What tells sections apart: the values that are never pooled, and the fields grouped by.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Heading {
    pub horizon: Option<String>,
    pub sample: Option<String>,
    by: Vec<String>,
}

/// One report at one horizon and sample.
pub(super) struct Section<'a, R> {
    pub heading: &'a Heading,
    pub groups: Vec<&'a Group<R>>,
    report: ReportName,
    pub lang: Lang,
}

type Sections<R> = IndexMap<Heading, IndexMap<Vec<Option<String>>, Group<R>>>;

#[derive(Default)]
pub struct Scoreboard {
    verdicts: Sections<VerdictsRow>,
    calibration: Sections<CalibrationRow>,
}

impl Scoreboard {
    /// Fails on a line that is no row of `score`.
    pub fn add(&mut self, line: &str) -> Result<()> {
        let report =
            serde_json::from_str(Json(line).get("report").context("a record names no report")?.0)?;
        match report {
            ReportName::Verdicts => add(&mut self.verdicts, report, line),
            ReportName::Calibration => add(&mut self.calibration, report, line),
        }
    }

    pub fn page(&self, lang: Lang) -> Vec<Block> {
        let verdicts = sections(&self.verdicts, ReportName::Verdicts, lang)
            .flat_map(|section| verdicts::blocks(&section));
        let calibration = sections(&self.calibration, ReportName::Calibration, lang);
        verdicts.chain(calibration.flat_map(|section| calibration::blocks(&section))).collect()
    }
}

fn add<R: DeserializeOwned>(
    sections: &mut Sections<R>,
    report: ReportName,
    line: &str,
) -> Result<()> {
    let (mut heading, mut values, mut is_total) = (Heading::default(), Vec::new(), false);
    for (name, value) in Json(line).members() {
        let text = value.key().map(String::from);
        match FIXED_GROUPS.iter().position(|fixed| *fixed == name) {
            Some(0) => heading.horizon = text,
            Some(_) => heading.sample = text,
            None if report.writes(&name) => {
                is_total |= name == report.key() && text.as_deref() == Some(ALL)
            }
            None => {
                heading.by.push(name.into());
                values.push(text);
            }
        }
    }
    let row = serde_json::from_str(line)?;
    let groups = sections.entry(heading).or_default();
    let group =
        groups.entry(values.clone()).or_insert(Group { values, parts: Vec::new(), total: None });
    if !is_total {
        group.parts.push(row);
    } else if group.total.replace(row).is_some() {
        anyhow::bail!("a group has two totals");
    }
    Ok(())
}

fn sections<R>(
    all: &Sections<R>,
    report: ReportName,
    lang: Lang,
) -> impl Iterator<Item = Section<'_, R>> {
    all.iter().map(move |(heading, groups)| Section {
        heading,
        groups: groups.values().collect(),
        report,
        lang,
    })
}

impl<R> Group<R> {
    fn pooled(&self) -> usize {
        self.values.iter().filter(|value| value.as_deref() == Some(ALL)).count()
    }
}

impl<'a, R> Section<'a, R> {
    /// The groups that pool nothing.
    pub fn leaves(&self) -> impl Iterator<Item = &'a Group<R>> {
        self.groups.iter().copied().filter(|group| group.pooled() == 0)
    }

    /// The margin that pools everything, or the only group.
    pub fn overall(&self) -> Option<&'a Group<R>> {
        self.groups.iter().copied().find(|group| group.pooled() == group.values.len())
    }

    /// Whether there are few enough groups to show their parts.
    pub fn is_detailed(&self) -> bool {
        self.leaves().nth(DETAILED_GROUPS).is_none()
    }

    /// `Verdicts at 30d, clean sample`.
    pub fn title(&self, subject: &str) -> Block {
        let lang = self.lang;
        let horizon = self
            .heading
            .horizon
            .as_ref()
            .map(|h| lang.pick(format!(" at {h}"), format!("，期限 {h}")));
        let sample = self.heading.sample.as_deref().map(|sample| match (lang, sample) {
            (Lang::En, _) => format!(", {sample} sample"),
            (Lang::Zh, "clean") => "，干净样本".into(),
            (Lang::Zh, "contaminated") => "，受污染样本".into(),
            (Lang::Zh, _) => format!("，样本 {sample}"),
        });
        Block::Heading(format!(
            "{subject}{}{}",
            horizon.unwrap_or_default(),
            sample.unwrap_or_default()
        ))
    }

    pub fn all(&self) -> &'static str {
        self.lang.pick("(all)", "（全部）")
    }

    fn names(&self, group: &Group<R>) -> Vec<String> {
        let name = |value: &Option<String>| match value.as_deref() {
            Some(ALL) => self.all().into(),
            Some(value) => value.into(),
            None => self.lang.pick("(none)", "（无）").into(),
        };
        group.values.iter().map(name).collect()
    }

    /// A sentence about the total of each group, or of all together when they are many.
    pub fn headlines(&self, sentence: impl Fn(&R) -> String) -> Vec<String> {
        let groups: Vec<_> = if self.is_detailed() {
            self.leaves().collect()
        } else {
            self.overall().into_iter().collect()
        };
        let headline = |group: &Group<R>| {
            let (name, sentence) = (self.names(group).join(", "), sentence(group.total.as_ref()?));
            Some(if name.is_empty() {
                sentence
            } else {
                format!("{name}{}{sentence}", self.lang.pick(": ", "："))
            })
        };
        groups.into_iter().filter_map(headline).collect()
    }

    /// A table with the group fields first, and the rows that `cells` fills.
    ///
    /// A group's total comes first, then its parts where those are `detailed` or it has no total.
    pub fn table(
        &self,
        columns: Vec<Column>,
        detailed: bool,
        cells: impl Fn(&R) -> Option<Vec<String>>,
    ) -> Table {
        let by = self.heading.by.iter().map(|name| Column::text(name));
        let mut table = Table { columns: by.chain(columns).collect(), rows: Vec::new() };
        // The margin of a single group would only repeat it.
        let single = self.leaves().count() == 1;
        for group in self.groups.iter().filter(|group| !single || group.pooled() == 0) {
            let with_parts = detailed && group.pooled() == 0 || group.total.is_none();
            let mut names = self.names(group);
            for row in group
                .total
                .iter()
                .chain(group.parts.iter().filter(|_| with_parts))
                .filter_map(&cells)
            {
                let blanks = vec![String::new(); names.len()];
                table.rows.push([std::mem::replace(&mut names, blanks), row].concat());
            }
        }
        table
    }

    fn figure(&self, name: &str) -> &'static Figure {
        self.report.figure(name).expect("only figures of the catalogue are shown")
    }

    pub fn column(&self, name: &str) -> Column {
        let figure = self.figure(name);
        Column { title: figure.title(self.lang).into(), numeric: figure.unit != Unit::Words }
    }

    pub fn interval_column(&self) -> Column {
        Column::number(self.lang.pick("95% interval", "95% 区间"))
    }

    /// A figure in its unit, or a dash where it is unknown.
    pub fn show(&self, name: &str, value: Option<f64>) -> String {
        match (self.figure(name).unit, value) {
            (_, None) => "–".into(),
            (Unit::Count | Unit::Words, Some(count)) => grouped(count as u64),
            (Unit::Rate, Some(rate)) => format!("{:.1}%", 100.0 * rate),
            (Unit::Points, Some(points)) => format!("{:+.1}", 100.0 * points),
            (Unit::Return, Some(gain)) => format!("{:+.2}%", 100.0 * gain),
            (Unit::Score, Some(score)) => format!("{score:.3}"),
        }
    }

    pub fn show_interval(&self, name: &str, lo: Option<f64>, hi: Option<f64>) -> String {
        match lo.and(hi) {
            Some(_) => format!(
                "{} {} {}",
                self.show(name, lo),
                self.lang.pick("to", "至"),
                self.show(name, hi)
            ),
            None => self.show(name, None),
        }
    }

    /// `Not scored: 3 pending, 1 unclear.`, from the counts that are not zero.
    pub fn left_out(&self, lead: &str, counts: &[(&str, u64)]) -> Option<String> {
        let part = |&(name, count): &(&str, u64)| {
            let (count, title) = (grouped(count), self.figure(name).title(self.lang));
            self.lang.pick(format!("{count} {title}"), format!("{title} {count} 条"))
        };
        let parts: Vec<_> = counts.iter().filter(|(_, count)| *count > 0).map(part).collect();
        (!parts.is_empty()).then(|| {
            self.lang.pick(
                format!("{lead}: {}.", parts.join(", ")),
                format!("{lead}：{}。", parts.join("，")),
            )
        })
    }
}
