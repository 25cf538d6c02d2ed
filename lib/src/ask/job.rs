//! From records to calls, and from answers back to records.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result};
use serde::Serialize;

use super::{
    caller::{AskStatus, Book, Caller},
    image::data_url,
    seats::{Seat, Wording},
};
use crate::records::{
    fields::{BookField, Field},
    scan::{Record, Scanner},
    splice::Splice,
};

/// A record, or what a group shares, with the group's records.
pub struct Subject {
    pub record: String,
    pub group: Option<Vec<String>>,
}

pub enum Job {
    Skip(String),
    Ask { subject: Arc<Subject>, seat: usize, run: u32 },
}

pub struct Asker {
    pub caller: Caller,
    pub wording: Wording,
    pub seats: Vec<Seat>,
    /// The field of each seat's `when`.
    pub conditions: Vec<Option<Field>>,
    pub repeat: Option<u32>,
    pub image: Option<Field>,
    /// The reply, `model`, `seat` and `run`.
    pub written: [Field; 4],
    pub book: BookField,
}

#[derive(Serialize)]
struct Skipped {
    status: AskStatus,
}

impl Asker {
    /// One for each run of each seat that takes the subject.
    pub fn jobs(
        &self,
        subject: Subject,
        scanner: &mut Scanner<'_>,
    ) -> Result<impl Iterator<Item = Job> + use<>> {
        let record = scanner.known(&subject.record)?;
        let takes = |&seat: &usize| {
            self.seats[seat]
                .when
                .as_ref()
                .zip(self.conditions[seat])
                .is_none_or(|(when, field)| when.holds(record.value(field)))
        };
        let seats: Vec<_> = (0..self.seats.len()).filter(takes).collect();
        let (subject, runs) = (Arc::new(subject), self.repeat.unwrap_or(1));
        let turns = seats.into_iter().flat_map(move |seat| (1..=runs).map(move |run| (seat, run)));
        Ok(turns.map(move |(seat, run)| Job::Ask { subject: Arc::clone(&subject), seat, run }))
    }

    /// The record to write, its status, and why it is degraded.
    pub fn work(
        &self,
        job: Job,
        scanner: &mut Scanner<'_>,
    ) -> Result<(Vec<u8>, AskStatus, Option<String>)> {
        let (mut splice, mut out) = (Splice::default(), Vec::new());
        let line = match &job {
            Job::Skip(line) => line,
            Job::Ask { subject, .. } => &subject.record,
        };
        let record = scanner.known(line)?;
        let Job::Ask { subject, seat, run } = &job else {
            if record.value(self.book.object).is_null() && record.value(self.book.status).is_null()
            {
                splice.write_with_book(
                    &record,
                    self.book,
                    &Skipped { status: AskStatus::Skipped },
                    &mut out,
                );
            } else {
                record.copy_to(&mut out);
            }
            return Ok((out, AskStatus::Skipped, None));
        };
        let seat = &self.seats[*seat];
        let book = match self.requests(seat, subject, &record) {
            Ok(requests) => self.caller.ask(&requests, seat.name.as_deref(), *run)?,
            Err(cause) => Book::degraded(format!("{cause:#}"), 0),
        };
        let [reply, model, seat_field, run_field] = self.written;
        seat.name.iter().for_each(|name| splice.set(&record, seat_field, name));
        self.repeat.inspect(|_| splice.set(&record, run_field, run));
        splice.set(&record, reply, &book.reply);
        if record.value(model).is_null() {
            splice.set(&record, model, &book.model);
        }
        splice.write_with_book(&record, self.book, &book, &mut out);
        Ok((out, book.status, book.reason))
    }

    fn requests<'s>(
        &self,
        seat: &'s Seat,
        subject: &Subject,
        record: &Record<'_>,
    ) -> Result<Vec<(&'s str, String)>> {
        let prompt =
            seat.prompt.render(&subject.record, seat.name.as_deref(), subject.group.as_deref())?;
        let image = |field| {
            let path = record.value(field).text().context("the record names no image")?;
            data_url(Path::new(&*path)).with_context(|| format!("cannot attach {path}"))
        };
        let image = self.image.map(image).transpose()?;
        Ok(seat
            .models
            .iter()
            .map(|model| (&**model, self.wording.request(seat, model, &prompt, image.as_deref())))
            .collect())
    }
}
