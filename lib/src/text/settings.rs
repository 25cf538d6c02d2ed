//! Files of settings that people type, with errors that name the place and the cause.

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;

fn refusal(text: &str, line: usize, cause: &str) -> anyhow::Error {
    let is_curled = |line: &str| line.contains(['“', '”', '‘', '’']);
    let has_curls = text.lines().nth(line.saturating_sub(1)).is_some_and(is_curled);
    anyhow!("line {line}: {cause}{}", if has_curls { " (curly quotes are no quotes)" } else { "" })
}

pub fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count());
        refusal(text, line + 1, error.message())
    })
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let cause = error.to_string().replace(&format!("line {} ", error.line()), "");
        refusal(text, error.line(), &format!("not JSON: {cause}; mend it"))
    })
}
