//! The ledger: a file that only grows, and is locked from reading it until the next entry is on disk.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use bigdecimal::BigDecimal;
use foldhash::HashMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::order::{Event, Side};
use crate::records::json;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    at: String,
    #[serde(flatten)]
    entry: Entry,
}

/// Amounts are text, which no reader turns into floating point.
#[derive(Serialize, Deserialize)]
#[serde(tag = "entry", rename_all = "snake_case")]
pub enum Entry {
    Approved {
        id: String,
        asset: String,
        side: Side,
        quantity: String,
        price: String,
        cost: String,
        /// The time of the snapshot that it was checked against.
        as_of: Option<String>,
    },
    Refused {
        id: Option<String>,
        reason: String,
        order: String,
    },
    Event {
        id: String,
        event: Event,
    },
}

pub struct Approval {
    pub at: Timestamp,
    pub asset: String,
    pub side: Side,
    pub quantity: BigDecimal,
    /// With the fee.
    pub cost: BigDecimal,
    pub as_of: Option<Timestamp>,
    pub outcome: Option<(Event, Timestamp)>,
}

pub struct Ledger {
    path: PathBuf,
    /// How much of the file is known.
    bytes: u64,
    lines: u64,
    ends_a_line: bool,
    pub approvals: HashMap<String, Approval>,
}

/// The file, locked until this is dropped.
pub struct Turn {
    file: File,
    starts_a_line: bool,
}

impl Ledger {
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.into(),
            bytes: 0,
            lines: 0,
            ends_a_line: true,
            approvals: HashMap::default(),
        }
    }

    /// Waits for the lock, and reads what has been added, by this guard or by another.
    pub fn take_turn(&mut self) -> Result<Turn> {
        let name = self.path.display().to_string();
        self.catch_up()
            .with_context(|| format!("{name}: no order can be approved until the ledger is sound"))
    }

    fn catch_up(&mut self) -> Result<Turn> {
        let mut file = File::options().read(true).append(true).create(true).open(&self.path)?;
        file.lock()?;
        let metadata = file.metadata()?;
        ensure!(metadata.is_file(), "it is no regular file");
        ensure!(metadata.len() >= self.bytes, "it has been cut short or replaced");
        if metadata.len() == 0 && cfg!(unix) {
            // A new file survives a crash only once its folder is on disk too.
            File::open(self.path.canonicalize()?.parent().unwrap_or(Path::new("/")))?.sync_all()?;
        }
        let mut added = String::new();
        file.seek(SeekFrom::Start(self.bytes))?;
        self.bytes += file.read_to_string(&mut added)? as u64;
        for line in added.lines().filter(|line| !line.trim().is_empty()) {
            self.lines += 1;
            self.apply(line).with_context(|| format!("entry {} is damaged", self.lines))?;
        }
        self.ends_a_line = added.chars().next_back().map_or(self.ends_a_line, |last| last == '\n');
        Ok(Turn { file, starts_a_line: self.ends_a_line })
    }

    fn apply(&mut self, line: &str) -> Result<()> {
        let Line { version, at, entry } = serde_json::from_str(line)?;
        ensure!(version == VERSION, "a later probity wrote it");
        match entry {
            Entry::Approved { id, asset, side, quantity, cost, as_of, .. } => {
                let approval = Approval {
                    at: at.parse()?,
                    asset,
                    side,
                    quantity: quantity.parse()?,
                    cost: cost.parse()?,
                    as_of: as_of.map(|time| time.parse()).transpose()?,
                    outcome: None,
                };
                ensure!(
                    self.approvals.insert(id, approval).is_none(),
                    "its id was approved before"
                );
            }
            Entry::Event { id, event } => {
                self.approvals
                    .get_mut(&id)
                    .context("its order is missing")?
                    .outcome
                    .get_or_insert((event, at.parse()?));
            }
            Entry::Refused { .. } => {}
        }
        Ok(())
    }
}

impl Turn {
    pub fn record(mut self, at: Timestamp, entry: Entry) -> Result<()> {
        let line = json::to_string(&Line { version: VERSION, at: at.to_string(), entry });
        let lead = if self.starts_a_line { "" } else { "\n" };
        self.file
            .write_all(format!("{lead}{line}\n").as_bytes())
            .and_then(|()| self.file.sync_data())
            .context("cannot write the ledger")
    }
}
