//! CSV that a spreadsheet opens safely and without garbling.

use std::borrow::Cow;

use anyhow::Result;

use super::flatten::Columns;
use crate::{
    io::{output::Output, spool::Spooled},
    records::json::Kind,
    text::fold::narrow,
};

pub fn write(records: &Spooled, threads: usize, output: &mut Output) -> Result<()> {
    let columns = Columns::of(records, threads)?;
    if columns.names.is_empty() {
        return Ok(());
    }
    // Excel reads a file without the mark in the system's legacy encoding.
    let mark = if output.is_file() && !columns.is_ascii { "\u{feff}" } else { "" };
    let mut header = csv::Writer::from_writer(Vec::from(mark));
    header.write_record(columns.names.iter().map(|name| defused(name.into()).into_owned()))?;
    output.put(&header.into_inner()?)?;
    let render = |lines: &[&str]| {
        let mut writer =
            csv::Writer::from_writer(Vec::with_capacity(lines.iter().map(|line| line.len()).sum()));
        let (mut cells, mut row) = (Vec::new(), csv::ByteRecord::new());
        for line in lines {
            columns.fill(line, &mut cells);
            row.clear();
            for cell in &cells {
                let text =
                    if cell.kind() == Kind::Text { defused(cell.shown()) } else { cell.shown() };
                row.push_field(text.as_bytes());
            }
            writer.write_byte_record(&row)?;
        }
        Ok(writer.into_inner()?)
    };
    records.map(threads, render, |rows| output.put(&rows))
}

/// The text, after an apostrophe where a spreadsheet would run it as a formula.
fn defused(text: Cow<'_, str>) -> Cow<'_, str> {
    let runs = text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(|c| matches!(narrow(c), '=' | '+' | '-' | '@'));
    let is_negative_number =
        || text.starts_with('-') && text.parse::<f64>().is_ok_and(f64::is_finite);
    if runs && !is_negative_number() { format!("'{text}").into() } else { text }
}
