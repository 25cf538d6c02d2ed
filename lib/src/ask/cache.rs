//! A folder of good answers, one file each, named by a hash of the request.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::server::Answer;
use crate::{io::output::Output, records::json, text::digest::sha256};

pub struct Cache(PathBuf);

/// All that decides an answer. Its spelling is part of the stored format.
#[derive(serde::Serialize)]
pub struct Question<'a> {
    pub url: &'a str,
    pub body: &'a str,
    pub seat: Option<&'a str>,
    pub run: u32,
}

impl Cache {
    pub fn open(folder: &Path) -> Result<Self> {
        let folder = folder.join("v1");
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(Self(folder))
    }

    fn path(&self, question: &Question<'_>) -> PathBuf {
        self.0.join(sha256(json::to_string(question).as_bytes()) + ".json")
    }

    /// A damaged entry is asked again.
    pub fn get(&self, question: &Question<'_>) -> Option<Answer> {
        serde_json::from_slice(&fs::read(self.path(question)).ok()?).ok()
    }

    pub fn put(&self, question: &Question<'_>, answer: &Answer) -> Result<()> {
        let mut file = Output::create(Some(&self.path(question)))?;
        file.put(json::to_string(answer).as_bytes())?;
        file.commit()
    }
}
