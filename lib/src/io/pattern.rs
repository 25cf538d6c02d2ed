//! Path patterns such as `{asset}/{date}/decision.md`, which choose files and name their parts.

use std::str::FromStr;

use anyhow::{Context, bail};
use regex::Regex;

use crate::domain::{DateOrder, Day};

/// The spellings of a date that occur in the names of files and folders.
const DATE: &str = concat!(
    r"[0-9]{4}[-.][0-9]{1,2}[-.][0-9]{1,2}|[0-9]{4}年[0-9]{1,2}月[0-9]{1,2}日",
    r"|(?:19|20)[0-9]{2}(?:0[1-9]|1[0-2])[0-3][0-9]|[0-9]{1,2}[-.][0-9]{1,2}[-.][0-9]{4}",
);

/// A part matches as little as it can and never spans a `/`; `{date}` matches only a date.
#[derive(Clone, Debug)]
pub struct PathPattern {
    regex: Regex,
    /// The name of each of the regex's groups. A name may repeat.
    names: Vec<String>,
    pub spelling: String,
}

impl PathPattern {
    /// How many folders and files a matching path is made of.
    pub fn depth(&self) -> usize {
        self.spelling.split('/').count()
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The named parts of a path that matches. A repeated name must match the same text.
    pub fn parts(&self, path: &str) -> Option<Vec<(&str, String)>> {
        let found = self.regex.captures(path)?;
        let mut parts: Vec<(&str, String)> = Vec::new();
        for (name, text) in self.names.iter().zip(found.iter().skip(1)) {
            let text = text?.as_str();
            match parts.iter().find(|(earlier, _)| earlier == name) {
                Some((_, earlier)) if earlier == text => {}
                Some(_) => return None,
                None if name == "date" && Day::read(text, Some(DateOrder::Dmy)).is_none() => {
                    return None;
                }
                None => parts.push((name, text.to_owned())),
            }
        }
        Some(parts)
    }
}

impl FromStr for PathPattern {
    type Err = anyhow::Error;

    fn from_str(spelling: &str) -> anyhow::Result<Self> {
        let spelling = spelling.trim_start_matches("./");
        let (mut regex, mut names, mut rest) = (String::from("^"), Vec::new(), spelling);
        while let Some(at) = rest.find(['{', '*']) {
            regex += &regex::escape(&rest[..at]);
            if let Some(after) = rest[at..].strip_prefix('*') {
                regex += "[^/]*?";
                rest = after;
                continue;
            }
            let (name, after) = rest[at + 1..].split_once('}').context("a `{` is never closed")?;
            if name.is_empty() || name.contains(['{', '/', '*', ',']) {
                bail!(
                    "`{{{name}}}` is no field's name; write a part as {{asset}}, or skip it with *"
                );
            }
            regex += &format!("({})", if name == "date" { DATE } else { "[^/]+?" });
            names.push(name.to_owned());
            rest = after;
        }
        let regex = Regex::new(&format!("{regex}{}$", regex::escape(rest)))?;
        Ok(Self { regex, names, spelling: spelling.to_owned() })
    }
}
