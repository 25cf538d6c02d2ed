//! Reading the trials of lessons from records.

use jiff::{Timestamp, civil::DateTime, tz::Offset};

use crate::{
    domain::{DateOrder, Day, EXCLUSIONS, FAILURES, Label},
    records::{
        fields::{Field, Fields},
        json::{Json, Kind},
        scan::Record,
    },
    text::{missing::says_nothing, phrase::excerpt},
};

/// A day, with the instant where one was written. Times without an offset are taken as UTC.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    day: Day,
    instant: Option<Timestamp>,
}

impl Moment {
    fn read(text: &str, order: Option<DateOrder>) -> Option<Self> {
        let civil = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
        let instant = text.contains(':').then(|| text.parse().ok().or_else(civil)).flatten();
        Some(Self { day: Day::read(text, order)?, instant })
    }

    /// Where either is only a day, the same day is not later.
    pub fn is_after(self, other: Self) -> bool {
        self.instant.zip(other.instant).map_or(self.day > other.day, |(own, other)| own > other)
    }

    /// Of two, the one that fewer moments are after.
    pub fn stricter(self, other: Self) -> Self {
        if other.is_after(self) || other.instant.is_none() && !self.is_after(other) {
            other
        } else {
            self
        }
    }
}

pub struct Trial {
    /// Its source, and its place there.
    pub place: (usize, u64),
    pub lesson: Box<str>,
    /// The hit and its base rate, where both are known.
    pub outcome: Option<(bool, f64)>,
    pub id: Option<Box<str>>,
    pub time: Option<Moment>,
    pub proposed: Option<Moment>,
    pub has_tool_record: bool,
}

pub fn is_base_rate(rate: f64) -> bool {
    0.0 < rate && rate < 1.0
}

pub struct TrialReader {
    fields: [Field; 10],
    /// The statuses that keep a record from being scored.
    unscored: Vec<(Field, &'static str)>,
    base_rate: Option<f64>,
    order: Option<DateOrder>,
}

impl TrialReader {
    pub fn new(fields: &mut Fields, base_rate: Option<f64>, order: Option<DateOrder>) -> Self {
        let names = [
            "lesson",
            "hit",
            "verdict",
            "truth",
            "base_rate",
            "id",
            "time",
            "date",
            "proposed",
            "tool_record",
        ];
        let own = names.map(|name| fields.named(name));
        fields.need(&own[..1], "make it with `probity normalize --rename`");
        let unscored =
            EXCLUSIONS.iter().chain(&FAILURES).map(|&(name, status)| (fields.named(name), status));
        Self { fields: own, unscored: unscored.collect(), base_rate, order }
    }

    /// `None` for a record that names no lesson.
    pub fn read(&self, source: usize, record: &Record<'_>) -> Result<Option<Trial>, String> {
        let [lesson, hit, verdict, truth, base_rate, id, time, date, proposed, tool_record] =
            self.fields.map(|field| record.value(field));
        let Some(lesson) = lesson.spelling() else { return Ok(None) };
        let unscored = record.has_status(&self.unscored);
        let hit = match hit.kind() {
            Kind::Null => verdict_hits(verdict, truth),
            _ => hit.0.parse().ok(),
        };
        let base_rate = if base_rate.is_null() { self.base_rate } else { base_rate.number() };
        let moment = |text: &String| Moment::read(text, self.order);
        let unreadable = |text: &String| {
            format!("`proposed` is no date: {}; write it as 2026-03-01", excerpt(text))
        };
        Ok(Some(Trial {
            place: (source, record.place),
            lesson: lesson.into(),
            outcome: hit.zip(base_rate.filter(|&rate| is_base_rate(rate))).filter(|_| !unscored),
            id: id.spelling().map(Box::from),
            time: time.spelling().or_else(|| date.spelling()).as_ref().and_then(moment),
            proposed: proposed
                .spelling()
                .map(|text| moment(&text).ok_or_else(|| unreadable(&text)))
                .transpose()?,
            has_tool_record: tool_record.text().is_some_and(|text| !says_nothing(&text)),
        }))
    }
}

fn verdict_hits(verdict: Json<'_>, truth: Json<'_>) -> Option<bool> {
    let verdict = Some(Label::new(&verdict.spelling()?)).filter(|label| !label.is_unclear())?;
    Some(truth.truths()?.iter().any(|truth| Label::new(truth) == verdict))
}
