//! A worksheet written out as CSV, so that one reader finds headers and types in both.

use std::{fs::File, io::BufReader};

use anyhow::{Context, Result, bail};
use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use foldhash::HashMap;

use crate::{
    io::spool::{SharedFile, temporary_file},
    text::{fold::caseless, phrase::listed},
};

/// Excel's own limits. A file that claims more is damaged.
const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 14;

pub struct Sheet {
    pub csv: SharedFile,
    /// How many columns hold anything.
    pub width: usize,
    /// Says which sheet was read, where there was a choice.
    pub note: Option<String>,
}

/// The sheet with this name, or else the first visible one that holds anything.
pub fn sheet_as_csv(file: File, wanted: Option<&str>) -> Result<Sheet> {
    let mut book = Xlsx::new(BufReader::new(file))
        .context("not an xlsx workbook; save it again as .xlsx or .csv")?;
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let chosen = sheets.filter(|sheet| match wanted {
        Some(wanted) => caseless(&sheet.name) == caseless(wanted),
        None => sheet.visible == SheetVisible::Visible,
    });
    let names: Vec<String> = chosen.map(|sheet| sheet.name.clone()).collect();
    for (index, name) in names.iter().enumerate() {
        let (csv, width) = write_csv(&mut book, name).with_context(|| format!("sheet {name}"))?;
        if csv.size > 0 || index + 1 == names.len() {
            let note = format!("read sheet {name} of {} (--sheet picks another)", names.len());
            return Ok(Sheet { csv, width, note: (names.len() > 1).then_some(note) });
        }
    }
    bail!(
        "no sheet {}; pass --sheet with one of {}",
        wanted.unwrap_or("is visible"),
        listed(book.sheet_names(), 20)
    )
}

fn write_csv(book: &mut Xlsx<BufReader<File>>, name: &str) -> Result<(SharedFile, usize)> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(temporary_file()?);
    // pandas merges a column's repeated values, and only the first cell then holds the value.
    let merged =
        book.merge_cells_by_sheet_name(name)?.into_iter().filter(|area| area.start.1 == area.end.1);
    let last_rows: HashMap<_, _> = merged.map(|area| (area.start, area.end.0)).collect();
    let mut carried: HashMap<u32, (u32, String)> = HashMap::default();
    let mut cells = book.worksheet_cells_reader(name)?;
    let (mut row, mut texts, mut width) = (0, Vec::<String>::new(), 1);
    while let Some((cell, style)) = cells.next_cell_with_style_id()? {
        let (cell_row, column) = cell.get_position();
        if cell_row < row || cell_row >= MOST_ROWS || column >= MOST_COLUMNS {
            bail!("a cell is out of place near row {}; save the workbook again", row + 1);
        }
        let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
        let text = spell(cell.get_value(), format.map_or("", |format| &format.format_code));
        if text.is_empty() {
            continue;
        }
        // Empty rows are written too, so that a line's number is its row's.
        for _ in row..cell_row {
            texts.resize(texts.len().max(1), String::new());
            writer.write_record(texts.drain(..))?;
        }
        width = width.max(column as usize + 1);
        texts.resize(width, String::new());
        if std::mem::replace(&mut row, cell_row) < cell_row {
            carried.retain(|_, (last, _)| *last >= row);
            carried.iter().for_each(|(&column, (_, text))| texts[column as usize].clone_from(text));
        }
        carried.extend(last_rows.get(&(row, column)).map(|&last| (column, (last, text.clone()))));
        texts[column as usize] = text;
    }
    if !texts.is_empty() {
        writer.write_record(texts)?;
    }
    Ok((SharedFile::new(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)?, width))
}

fn spell(cell: &DataRef<'_>, format: &str) -> String {
    match cell {
        DataRef::Empty => String::new(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Bool(value) => value.to_string(),
        DataRef::Int(value) => value.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(moment) => spell_moment(moment),
        // A code that is stored as a number and shown with its zeros.
        DataRef::Float(value)
            if value.fract() == 0.0
                && format.len() > 1
                && format.bytes().all(|byte| byte == b'0') =>
        {
            format!("{value:0width$}", width = format.len())
        }
        // With an exponent, `1.234` cannot be taken for thousands, nor 1e15 for an id.
        DataRef::Float(value) => match value.to_string() {
            text if text.len() > 15 && value.fract() == 0.0
                || text.split_once('.').is_some_and(|(_, fraction)| fraction.len() == 3) =>
            {
                text + "e0"
            }
            text => text,
        },
    }
}

fn spell_moment(moment: &ExcelDateTime) -> String {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        let seconds = (moment.as_f64() * 86_400.0).round() as i64;
        return format!(
            "{:02}:{:02}:{:02}",
            seconds / 3600,
            seconds.abs() / 60 % 60,
            seconds.abs() % 60
        );
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, milli) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date}T{hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date}T{hour:02}:{minute:02}:{second:02}.{milli:03}"),
    }
}
