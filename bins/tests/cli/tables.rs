//! Tables give the same records however they were saved.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    generate::{self, pick},
    shell::{Scratch, assert_alike},
};

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

fn spell_date(style: u32, (year, month, day): (u32, usize, u32)) -> String {
    match style {
        0 => format!("{year}-{month:02}-{day:02}"),
        1 => format!("{month}/{day}/{year}"),
        2 => format!("{day:02}.{month:02}.{year}"),
        3 => format!("{year}年{month}月{day}日"),
        _ => format!("{} {day}, {year}", MONTHS[month - 1]),
    }
}

fn spell_cents(cents: i64, group: &str, point: char) -> String {
    let (sign, whole) = (if cents < 0 { "-" } else { "" }, cents.abs() / 100);
    let whole = if whole < 1000 {
        whole.to_string()
    } else {
        format!("{}{group}{:03}", whole / 1000, whole % 1000)
    };
    format!("{sign}{whole}{point}{:02}", cents.abs() % 100)
}

/// A table in one of the ways that spreadsheets save it, and its records.
fn saved_table(rng: &mut Rng, rows: usize) -> (Vec<u8>, Vec<Value>) {
    let (delimiter, line_end) =
        (pick(rng, &[",", ";", "\t", "|"]), pick(rng, &["\n", "\r\n", "\r"]));
    let (group, point) =
        pick(rng, &[("", '.'), (",", '.'), ("", ','), (".", ','), ("\u{a0}", ',')]);
    let (dates, quote_all) = (rng.u32(..5), rng.bool());
    let line = |cells: &[&str]| {
        let needs_quotes =
            |cell: &str| quote_all || cell.contains(delimiter) || cell.contains(['"', '\n']);
        let cell = |cell: &&str| {
            if needs_quotes(cell) {
                format!("\"{}\"", cell.replace('"', "\"\""))
            } else {
                cell.to_string()
            }
        };
        cells.iter().map(cell).collect::<Vec<_>>().join(delimiter) + line_end
    };
    let mut text = match rng.u32(..4) {
        0 => line(&["Closes, daily", "", "", ""]) + &line(&["", "", "", ""]),
        1 => line(&["Exported:", "2024-05-01"]) + line_end,
        _ => String::new(),
    };
    text += &line(&["Date", " Code", "Adj Close", "Note"]);
    let mut records = Vec::new();
    for row in 0..rows {
        // Only the last row shows that the codes are codes, and in which order the dates are.
        let last = row + 1 == rows;
        let date =
            (2020 + rng.u32(..5), rng.usize(1..=12), if last { 28 } else { rng.u32(1..=12) });
        let (code, cents) = (
            if last { "000001".into() } else { rng.u32(600_000..600_999).to_string() },
            rng.i64(-99_999_999..99_999_999),
        );
        let note = (rng.u32(..5) > 0).then(|| format!("n{}e", generate::text(rng)));
        text += &line(&[
            &spell_date(dates, date),
            &code,
            &spell_cents(cents, group, point),
            note.as_deref().unwrap_or_default(),
        ]);
        text += if rng.u32(..20) == 0 { line_end } else { "" };
        records.push(json!({"date": spell_date(0, date), "code": code, "adj_close": cents as f64 / 100.0, "note": note}));
    }
    let bytes = match rng.u32(..4) {
        0 => format!("\u{feff}{text}").into_bytes(),
        1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => text.into_bytes(),
    };
    (bytes, records)
}

#[test]
fn any_way_of_saving_gives_the_same_records() {
    let scratch = Scratch::new();
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        // A few tables are long enough to be cut into blocks.
        let rows = if seed % 50 == 0 { 15_000 } else { rng.usize(2..40) };
        let (bytes, want) = saved_table(&mut rng, rows);
        scratch.write(&format!("{seed}.csv"), bytes);
        assert_alike(&scratch.records(&format!("probity ingest {seed}.csv")), &want);
    }
}

#[test]
fn a_bad_row_is_named_by_its_line_however_far_down() {
    let scratch = Scratch::new();
    for line_end in ["\n", "\r\n", "\r"] {
        let rows =
            format!("1,\"two{line_end}lines\"{line_end}{line_end}2,plain{line_end}").repeat(20_000);
        scratch.write(
            "t.csv",
            format!("n,text{line_end}{rows}3,one,too many{line_end}4,\"a\"b{line_end}5,last"),
        );
        let ran = scratch.run("probity ingest t.csv");
        assert_eq!((ran.status, ran.out.lines().count()), (2, 40_001));
        assert!(
            ran.err.contains("t.csv:80002: 3 cells")
                && ran.err.contains("t.csv:80003: text follows"),
            "{}",
            ran.err
        );
    }
}

#[test]
fn scores_are_the_same_from_an_exported_csv() {
    let scratch = Scratch::new();
    scratch.write_records("in.ndjson", &generate::resolved(&mut Rng::with_seed(4), 800));
    scratch.output("probity export in.ndjson -o in.csv");
    let score =
        |file| scratch.output(&format!("probity score verdicts,calibration --by model {file}"));
    assert_eq!(score("in.csv"), score("in.ndjson"));
}

#[test]
fn each_cell_stays_under_its_name_when_fields_come_late_and_in_any_order() {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(15));
    let (mut records, mut want) = (Vec::new(), Vec::new());
    for row in 0..20_000 {
        let mut names = vec!["a", "b", "c", "d", "e"];
        let mut full: Value = names.iter().map(|&name| (name, Value::Null)).collect();
        names.truncate(2 + row / 5000);
        if row % 5000 > 4000 {
            rng.shuffle(&mut names);
            names.pop();
        }
        names
            .iter()
            .for_each(|&name| full[name] = json!(format!("{name}{}e", generate::text(&mut rng))));
        records.push(names.iter().map(|&name| (name, full[name].clone())).collect());
        want.push(full);
    }
    scratch.write_records("in.ndjson", &records);
    assert_alike(
        &scratch.records("probity export in.ndjson --to csv | probity ingest --from csv"),
        &want,
    );
}
