//! A default with exceptions: `VALUE,PATTERN=VALUE,...`.

use std::{fmt::Display, str::FromStr};

use regex::{Regex, RegexBuilder};

/// `*` is a wildcard, letter case is ignored, and the last matching pattern wins.
#[derive(Clone, Debug)]
pub struct Exceptions<T> {
    default: Option<T>,
    patterns: Vec<(Regex, T)>,
}

impl<T: Copy> Exceptions<T> {
    pub fn get(&self, name: &str) -> Option<T> {
        let matching = self.patterns.iter().rev().find(|(pattern, _)| pattern.is_match(name));
        matching.map(|&(_, value)| value).or(self.default)
    }

    /// Whether some pattern matches.
    pub fn names(&self, name: &str) -> bool {
        self.patterns.iter().any(|(pattern, _)| pattern.is_match(name))
    }

    pub fn has_patterns(&self) -> bool {
        !self.patterns.is_empty()
    }

    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Exceptions<U> {
        let patterns =
            self.patterns.into_iter().map(|(pattern, value)| (pattern, convert(value))).collect();
        Exceptions { default: self.default.map(convert), patterns }
    }
}

impl<T: FromStr<Err: Display>> FromStr for Exceptions<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut all = Self { default: None, patterns: Vec::new() };
        for entry in text.split(',') {
            // Split at the last `=`, since tickers such as `GC=F` hold one.
            let (pattern, value) = entry
                .rsplit_once('=')
                .map_or((None, entry), |(pattern, value)| (Some(pattern), value));
            let value =
                value.trim().parse().map_err(|way_out| format!("in `{entry}`, {way_out}"))?;
            if let Some(pattern) = pattern {
                let pieces: Vec<_> = pattern.trim().split('*').map(regex::escape).collect();
                let regex = RegexBuilder::new(&format!("^{}$", pieces.join(".*")))
                    .case_insensitive(true)
                    .build();
                all.patterns.push((regex.map_err(|error| error.to_string())?, value));
            } else if all.default.replace(value).is_some() {
                return Err("there are two defaults; write VALUE,PATTERN=VALUE".into());
            }
        }
        Ok(all)
    }
}
