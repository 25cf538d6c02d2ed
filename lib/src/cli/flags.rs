//! The flags that filters share.

use std::{
    num::NonZeroU16,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use encoding_rs::Encoding;

use crate::{
    domain::DateOrder,
    io::{
        format::{Format, extension},
        read::ReadOptions,
    },
    records::condition::Condition,
    text::number::DecimalMark,
};

/// How input is read, and how the run is carried out.
#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    /// Files to read [default: standard input]
    #[arg(value_name = "FILE", help_heading = "Arguments")]
    pub files: Vec<PathBuf>,
    /// Keep only records with one of these values
    #[arg(long = "where", value_name = "FIELD=V1,V2")]
    pub conditions: Vec<Condition>,
    /// The input's format [default: by extension, else NDJSON]
    #[arg(long, value_name = "FORMAT", ignore_case = true, hide_short_help = true)]
    pub from: Option<Format>,
    /// The input's text encoding, such as gbk [default: UTF-8, or by its byte-order mark]
    #[arg(long, value_name = "NAME", value_parser = encoding, hide_short_help = true)]
    encoding: Option<&'static Encoding>,
    /// How to read a date such as 01/02/2024 [default: as its column shows]
    #[arg(long, value_name = "ORDER", ignore_case = true, hide_short_help = true)]
    date_order: Option<DateOrder>,
    /// The decimal mark in a number such as 1.234 [default: as its table shows]
    #[arg(long, value_name = "MARK", hide_short_help = true)]
    decimal: Option<DecimalMark>,
    /// The worksheet to read [default: the first]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    sheet: Option<String>,
    /// Write bad lines to this file instead of failing on them
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub rejects: Option<PathBuf>,
    /// How many threads work [default: one for each core]
    #[arg(long, value_name = "N", hide_short_help = true)]
    threads: Option<NonZeroU16>,
    /// Print no summary line or progress bar
    #[arg(long, short, help_heading = "Output")]
    pub quiet: bool,
}

impl InputFlags {
    /// For a filter that takes none of the other flags.
    pub fn of(files: Vec<PathBuf>, quiet: bool) -> Self {
        Self { files, quiet, ..Self::default() }
    }

    pub fn read_options(&self) -> ReadOptions {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        ReadOptions {
            encoding: self.encoding,
            date_order: self.date_order,
            decimal: self.decimal,
            sheet: self.sheet.clone(),
            threads: self.threads.map_or_else(cores, |threads| threads.get().into()),
            ..ReadOptions::default()
        }
    }
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    // Python's names for the encodings that this product's users meet most.
    let label = match name.to_lowercase().as_str() {
        "cp936" => "gbk",
        "cp950" => "big5",
        "cp932" => "shift_jis",
        "utf-8-sig" => "utf-8",
        "latin-1" => "latin1",
        _ => name,
    };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("no such encoding; try gbk, big5, windows-1252 or utf-16le")
}

/// A share from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Rate(pub f64);

impl std::str::FromStr for Rate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let rate = crate::text::number::read(text, None)
            .ok()
            .flatten()
            .filter(|rate| (0.0..=1.0).contains(rate));
        rate.map(Self).ok_or("write a share from 0 to 1, such as 0.05")
    }
}

/// A positive length of time.
#[derive(Clone, Copy, Debug)]
pub struct Lapse(pub jiff::SignedDuration);

impl std::str::FromStr for Lapse {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let lapse = text.parse().ok().filter(jiff::SignedDuration::is_positive);
        lapse.map(Self).ok_or("write a length of time, such as 30s, 5m or 24h")
    }
}

/// The flag of per-record filters that spares some records.
#[derive(Debug, clap::Args)]
pub struct WhenFlag {
    /// Work only on records with one of these values; pass the others through
    #[arg(long, value_name = "FIELD=V1,V2", help_heading = "Input")]
    pub when: Vec<Condition>,
}

/// A format that every filter writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum RecordFormat {
    #[value(alias = "jsonl")]
    Ndjson,
    #[value(alias = "pq")]
    Parquet,
}

/// Where records go.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Write this file, whole or not at all [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The output's format [default: by extension, else ndjson]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub to: Option<RecordFormat>,
}

/// The format that `--to` states, or else the one that the extension of `-o` names.
///
/// An extension that promises some other format is refused, so that no file lies about itself.
pub fn format_for<F: clap::ValueEnum>(
    to: Option<F>,
    output: Option<&Path>,
    way_out: &str,
) -> Result<Option<F>> {
    let (None, Some(path)) = (&to, output) else { return Ok(to) };
    let extension = extension(path);
    let promises =
        ["csv", "tsv", "json", "md", "markdown", "html", "htm", "xlsx", "xml", "pdf", "gz", "zst"];
    match F::from_str(&extension, true) {
        Err(_) if promises.contains(&extension.as_str()) => {
            bail!("cannot write {} as .{extension}; {way_out}", path.display())
        }
        format => Ok(format.ok()),
    }
}
