//! The rows of `score`, sorted into sections and groups for people to read.

use anyhow::Result;
use indexmap::IndexMap;
use serde::de::DeserializeOwned;

use super::{
    Block, Column, Table, calibration,
    releases::{Entry, Latest},
    summary, tables, verdicts,
};
use crate::{
    domain::FIXED_GROUPS,
    figures::{ALL, CalibrationRow, Conclusion, Figure, Lang, Suppression, Unit, VerdictsRow},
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
    /// Whether its rows may come from different releases.
    pub is_log: bool,
}

type Sections<R> = IndexMap<Heading, IndexMap<Vec<Option<String>>, Group<R>>>;

enum Rows {
    Verdicts(Sections<VerdictsRow>),
    Calibration(Sections<CalibrationRow>),
    Other(Sections<tables::Row>),
}

/// The designed report of these rows. Fails on one that lacks what its report writes.
pub fn page(rows: &Latest, lang: Lang) -> Result<Vec<Block>> {
    let mut reports: IndexMap<&str, (&Spec, Rows)> = IndexMap::new();
    let entries =
        rows.entries().map(|entry| (entry, false)).chain(rows.updates().map(|entry| (entry, true)));
    for (Entry { report, line, .. }, is_update) in entries {
        let empty = match report.name {
            "verdicts" => Rows::Verdicts(Sections::default()),
            "calibration" => Rows::Calibration(Sections::default()),
            _ => Rows::Other(Sections::default()),
        };
        match &mut reports.entry(report.name).or_insert((report, empty)).1 {
            Rows::Verdicts(sections) => add(sections, report, line, is_update),
            Rows::Calibration(sections) => add(sections, report, line, is_update),
            Rows::Other(sections) => add(sections, report, line, is_update),
        }?;
    }
    let (mut blocks, mut judged, is_log) = (Vec::new(), Vec::new(), rows.is_log());
    for (report, rows) in reports.values() {
        match rows {
            Rows::Verdicts(all) => {
                judged = sections(all, report, lang, is_log);
                blocks.extend(judged.iter().flat_map(verdicts::blocks));
            }
            Rows::Calibration(all) => blocks
                .extend(sections(all, report, lang, is_log).iter().flat_map(calibration::blocks)),
            Rows::Other(all) => {
                blocks.extend(sections(all, report, lang, is_log).iter().flat_map(tables::blocks))
            }
        }
    }
    let (mut counts, verdicts) = (Sections::default(), reports::REPORTS[0]);
    for entry in rows.newest().filter(|entry| entry.report.name == verdicts.name) {
        add(&mut counts, verdicts, &entry.line, false)?;
    }
    let counts = sections(&counts, verdicts, lang, is_log);
    blocks.extend(summary::conclusion(&judged, lang));
    blocks.extend((!reports.is_empty()).then(|| summary::card(&judged, &counts, rows, lang)));
    Ok(blocks)
}

fn add<R: DeserializeOwned>(
    sections: &mut Sections<R>,
    report: &Spec,
    line: &str,
    is_update: bool,
) -> Result<()> {
    let (mut heading, mut values, mut is_total) = (Heading::default(), Vec::new(), false);
    for (name, value) in Json(line).members() {
        let text = value.key().map(String::from);
        match FIXED_GROUPS.iter().position(|fixed| *fixed == name) {
            Some(0) => heading.horizon = text,
            Some(_) => heading.sample = text,
            None if name == "suppress" => {}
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
    if !is_total || is_update {
        group.parts.push(row);
    } else if group.total.replace(row).is_some() {
        anyhow::bail!("a group has two totals");
    }
    Ok(())
}

fn sections<'a, R>(
    all: &'a Sections<R>,
    report: &'static Spec,
    lang: Lang,
    is_log: bool,
) -> Vec<Section<'a, R>> {
    let section = |(heading, groups): (_, &'a IndexMap<_, _>)| Section {
        heading,
        groups: groups.values().collect(),
        report,
        lang,
        is_log,
    };
    all.iter().map(section).collect()
}

impl<R> Group<R> {
    fn pooled(&self) -> usize {
        self.values.iter().filter(|value| value.as_deref() == Some(ALL)).count()
    }
}

impl<'a, R> Section<'a, R> {
    /// Whether the model may have seen the outcomes in training.
    pub fn is_contaminated(&self) -> bool {
        self.heading.sample.as_deref() == Some("contaminated")
    }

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

    /// Each of a few groups, or else their margin.
    pub fn featured(&self) -> Vec<&'a Group<R>> {
        if self.is_detailed() {
            self.leaves().collect()
        } else {
            self.overall().into_iter().collect()
        }
    }

    /// The groups of each period, under the name of their other values. Many are pooled.
    pub fn by_period(&self) -> IndexMap<String, Vec<(&'a str, &'a Group<R>)>> {
        let Some(at) = self.heading.by.iter().position(|name| name == "period") else {
            return IndexMap::new();
        };
        let gather = |pooled: usize| {
            let mut series: IndexMap<String, Vec<_>> = IndexMap::new();
            for &group in self.groups.iter().filter(|group| group.pooled() == pooled) {
                let Some(period) = group.values[at].as_deref().filter(|&period| period != ALL)
                else {
                    continue;
                };
                let mut names = self.names(group);
                names.remove(at);
                series.entry(names.join(", ")).or_default().push((period, group));
            }
            series.values_mut().for_each(|periods| periods.sort_by_key(|(period, _)| *period));
            series
        };
        Some(gather(0))
            .filter(|series| series.len() <= DETAILED_GROUPS)
            .unwrap_or_else(|| gather(self.heading.by.len() - 1))
    }

    pub fn title(&self) -> Block {
        Block::Heading(self.subject())
    }

    /// `Verdicts at 30d, clean sample`.
    pub fn subject(&self) -> String {
        let lang = self.lang;
        let subject = lang.pick(self.report.title[0], self.report.title[1]);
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
        format!("{subject}{}{}", horizon.unwrap_or_default(), sample.unwrap_or_default())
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

    pub fn name(&self, group: &Group<R>) -> String {
        self.names(group).join(", ")
    }

    /// A sentence about the total of each group, or of all together when they are many.
    pub fn headlines(&self, sentence: impl Fn(&R) -> String) -> Vec<String> {
        let headline = |group: &Group<R>| {
            let (name, sentence) = (self.name(group), sentence(group.total.as_ref()?));
            Some(if name.is_empty() {
                sentence
            } else {
                format!("{name}{}{sentence}", self.lang.pick(": ", "："))
            })
        };
        self.featured().into_iter().filter_map(headline).collect()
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
    pub fn table_by_group(
        &self,
        columns: Vec<Column>,
        rows: impl Fn(&Group<R>) -> Vec<Vec<String>>,
    ) -> Table {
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

    /// The figures of a row with this bookkeeping.
    pub fn of<'s>(&'s self, suppress: &'s Option<Suppression>) -> Shown<'s, R> {
        Shown { section: self, suppress: suppress.as_ref() }
    }

    /// The column of [`Shown::release`].
    pub fn release_column(&self) -> Option<Column> {
        self.is_log.then(|| Column::number(self.lang.pick("release", "发布期")))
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

/// One row's figures as text. What was suppressed says so, and never looks like zero or unknown.
pub(super) struct Shown<'a, R> {
    section: &'a Section<'a, R>,
    suppress: Option<&'a Suppression>,
}

impl<R> Shown<'_, R> {
    pub fn hides(&self, name: &str) -> bool {
        self.suppress.is_some_and(|book| book.hides(name))
    }

    fn unless_hidden(&self, name: &str, text: String) -> String {
        if self.hides(name) { Suppression::word(self.section.lang).into() } else { text }
    }

    pub fn figure(&self, name: &str, value: Option<f64>) -> String {
        self.unless_hidden(name, self.section.show(name, value))
    }

    /// `name` is that of the lower end.
    pub fn interval(&self, name: &str, lo: Option<f64>, hi: Option<f64>) -> String {
        let [from, to] = [lo, hi].map(|end| self.section.show(name, end));
        let both =
            lo.and(hi).map(|_| format!("{from} {} {to}", self.section.lang.pick("to", "至")));
        self.unless_hidden(name, both.unwrap_or_else(|| self.section.show(name, None)))
    }

    pub fn conclusion(&self, conclusion: Option<Conclusion>) -> String {
        self.unless_hidden("conclusion", Conclusion::words(conclusion, self.section.lang).into())
    }

    /// Its release, where rows may come from different ones.
    pub fn release(&self) -> Option<String> {
        self.section
            .is_log
            .then(|| self.suppress.map(|book| book.release.to_string()).unwrap_or_default())
    }

    /// A sentence about its figures, with their release.
    pub fn dated(&self, sentence: String) -> String {
        match self.release() {
            Some(release) => self.section.lang.pick(
                format!("{sentence} (Release {release}.)"),
                format!("{sentence}（第 {release} 期）"),
            ),
            None => sentence,
        }
    }
}
