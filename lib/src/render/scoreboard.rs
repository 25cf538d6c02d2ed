//! The rows of `score`, sorted into sections and groups for people to read.

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde::de::DeserializeOwned;

use super::{Block, Column, Table, calibration, tables, verdicts};
use crate::{
    domain::FIXED_GROUPS,
    figures::{ALL, CalibrationRow, Figure, Lang, Unit, VerdictsRow},
    records::json::Json,
    scoring::{report::Spec, reports},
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
    pub report: &'static Spec,
    pub lang: Lang,
}

type Sections<R> = IndexMap<Heading, IndexMap<Vec<Option<String>>, Group<R>>>;

enum Rows {
    Verdicts(Sections<VerdictsRow>),
    Calibration(Sections<CalibrationRow>),
    Other(Sections<tables::Row>),
}

#[derive(Default)]
pub struct Scoreboard(IndexMap<&'static str, (&'static Spec, Rows)>);

impl Scoreboard {
    /// Fails on a line that is no row of `score`.
    pub fn add(&mut self, line: &str) -> Result<()> {
        let name = Json(line).get("report").and_then(Json::text);
        let report = name.and_then(|name| reports::named(&name)).context("a record names no report")?;
        let rows = match report.name {
            "verdicts" => Rows::Verdicts(Sections::default()),
            "calibration" => Rows::Calibration(Sections::default()),
            _ => Rows::Other(Sections::default()),
        };
        match &mut self.0.entry(report.name).or_insert((report, rows)).1 {
            Rows::Verdicts(sections) => add(sections, report, line),
            Rows::Calibration(sections) => add(sections, report, line),
            Rows::Other(sections) => add(sections, report, line),
        }
    }

    pub fn page(&self, lang: Lang) -> Vec<Block> {
        let blocks = |&(report, ref rows): &(_, Rows)| match rows {
            Rows::Verdicts(sections) => page(sections, report, lang, verdicts::blocks),
            Rows::Calibration(sections) => page(sections, report, lang, calibration::blocks),
            Rows::Other(sections) => page(sections, report, lang, tables::blocks),
        };
        self.0.values().flat_map(blocks).collect()
    }
}

fn add<R: DeserializeOwned>(
    sections: &mut Sections<R>,
    report: &Spec,
    line: &str,
) -> Result<()> {
    let (mut heading, mut values, mut is_total) = (Heading::default(), Vec::new(), false);
    for (name, value) in Json(line).members() {
        let text = value.key().map(String::from);
        match FIXED_GROUPS.iter().position(|fixed| *fixed == name) {
            Some(0) => heading.horizon = text,
            Some(_) => heading.sample = text,
            None if report.writes(&name) => {
                is_total |= *report.keys == [&*name] && text.as_deref() == Some(ALL)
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

fn page<R>(
    sections: &Sections<R>,
    report: &'static Spec,
    lang: Lang,
    blocks: fn(&Section<'_, R>) -> Vec<Block>,
) -> Vec<Block> {
    let section = |(heading, groups): (_, &IndexMap<_, _>)| {
        blocks(&Section { heading, groups: groups.values().collect(), report, lang })
    };
    sections.iter().flat_map(section).collect()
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
    pub fn title(&self) -> Block {
 let lang = self.lang; let subject = lang.pick(self.report.title[0], self.report.title[1]);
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
                self.table_by_group(columns, |group| {
            let with_parts = detailed && group.pooled() == 0 || group.total.is_none();
            let rows = group.total.iter().chain(group.parts.iter().filter(|_| with_parts));
            rows.filter_map(&cells).collect()
        })
    }

    /// A table with the group fields first, and each group's `rows`.
    pub fn table_by_group(&self, columns: Vec<Column>, rows: impl Fn(&Group<R>) -> Vec<Vec<String>>) -> Table {
        let by = self.heading.by.iter().map(|name| Column::text(name));
        let mut table = Table { columns: by.chain(columns).collect(), rows: Vec::new() };
        // The margin of a single group would only repeat it.
        let single = self.leaves().count() == 1;
        for group in self.groups.iter().filter(|group| !single || group.pooled() == 0) {
            let mut names = self.names(group);
            for row in rows(group) {
                let blanks = vec![String::new(); names.len()];
                table.rows.push([std::mem::replace(&mut names, blanks), row].concat());
            }
        }
        table
    }

    pub fn figure(&self, name: &str) -> &'static Figure {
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
            (Unit::Size, Some(size)) => match size.abs().log10().floor() {
                _ if size == 0.0 => "0".into(),
                ..-4.0 | 9.0.. => format!("{size:.1e}"),
                power => format!("{size:.*}", (2.0 - power).max(0.0) as usize),
            },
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
