//! One request to an OpenAI-compatible server, and what its response means.
//!
//! Nothing that leaves this module holds the key.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::{Timestamp, fmt::rfc2822};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ureq::{
    Agent,
    tls::{RootCerts, TlsConfig},
};

use crate::{
    records::{SIZE_LIMIT, json::mask_half_pairs},
    text::phrase::shortened,
};

/// A shorter key is a placeholder such as `EMPTY`, and removing it would damage answers.
const SHORTEST_SECRET: usize = 8;
const LONGEST_MESSAGE: usize = 300;

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub reply: String,
    pub model: String,
    pub finish_reason: Option<String>,
    pub usage: Value,
}

pub enum Failure {
    /// Worth another try, after this long if the server says.
    Passing(String, Option<Duration>),
    Lasting(String),
    Unauthorized(String),
}

pub struct Server {
    pub url: String,
    key: Option<String>,
    agent: Agent,
}

impl Server {
    pub fn new(
        base_url: &str,
        key: Option<String>,
        timeout: Duration,
        connections: usize,
    ) -> Result<Self> {
        let url =
            url::Url::parse(base_url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url =
            url.context("--base-url is no address; write it as http://localhost:8080/v1")?;
        url.set_path(&format!("{}/chat/completions", url.path().trim_end_matches('/')));
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        ensure!(
            key.iter().flat_map(|key| key.bytes()).all(|byte| byte.is_ascii_graphic()),
            "the key has a space or an odd character; check its variable"
        );
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .timeout_global(Some(timeout))
            .max_idle_connections(connections)
            .max_idle_connections_per_host(connections)
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        Ok(Self { url: url.into(), key, agent: config.build().into() })
    }

    fn without_key(&self, text: &str) -> String {
        self.key
            .as_ref()
            .filter(|key| key.len() >= SHORTEST_SECRET)
            .map_or(text.into(), |key| text.replace(key, "[key]"))
    }

    pub fn call(&self, model: &str, body: &str) -> Result<Answer, Failure> {
        let lost =
            |error: ureq::Error| Failure::Passing(self.without_key(&error.to_string()), None);
        let mut request = self.agent.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = request.send(body).map_err(lost)?;
        let wait =
            response.headers().get("Retry-After").and_then(|value| wait(value.to_str().ok()?));
        let bytes = response
            .body_mut()
            .with_config()
            .limit(SIZE_LIMIT as u64)
            .read_to_vec()
            .map_err(lost)?;
        // A token limit may cut an emoji in half. Written out again, the key has one spelling.
        let bytes = str::from_utf8(&bytes).ok().and_then(mask_half_pairs).unwrap_or(bytes);
        let body = serde_json::from_slice::<Value>(&bytes).unwrap_or_default().to_string();
        let body: Value = serde_json::from_str(&self.without_key(&body)).unwrap_or_default();

        let (status, choice) = (response.status().as_u16(), &body["choices"][0]);
        let error = [&body["error"], &choice["error"]]
            .into_iter()
            .find(|error| !error.is_null())
            .unwrap_or(&Value::Null);
        let cause = |what: &str| match error["message"]
            .as_str()
            .or(error.as_str())
            .or(body["message"].as_str())
            .or(body["detail"].as_str())
        {
            Some(message) => format!("{what}: {}", shortened(message, LONGEST_MESSAGE)),
            None => what.into(),
        };
        let (http, finish_reason) = (format!("HTTP {status}"), choice["finish_reason"].as_str());
        let has_no_credit =
            [&error["code"], &error["type"]].iter().any(|code| *code == "insufficient_quota");
        match (status, content(&choice["message"]["content"])) {
            (401, _) => Err(Failure::Unauthorized(cause(&http))),
            (408 | 429 | 500.., _) if !has_no_credit => Err(Failure::Passing(cause(&http), wait)),
            (..200 | 300.., _) => Err(Failure::Lasting(cause(&http))),
            _ if !error.is_null() || finish_reason == Some("error") => {
                Err(Failure::Passing(cause("the response holds an error"), wait))
            }
            (_, None) if finish_reason == Some("length") => {
                Err(Failure::Lasting("the token limit was reached before any answer".into()))
            }
            (_, None) => Err(Failure::Passing("the response holds no answer".into(), wait)),
            (_, Some(reply)) => Ok(Answer {
                reply,
                model: body["model"]
                    .as_str()
                    .filter(|name| !name.is_empty())
                    .unwrap_or(model)
                    .into(),
                finish_reason: finish_reason.map(String::from),
                usage: body["usage"].clone(),
            }),
        }
    }
}

/// A message's text, which some servers send in parts.
fn content(content: &Value) -> Option<String> {
    let parts = || {
        content
            .as_array()
            .into_iter()
            .flatten()
            .filter(|part| part["type"] == "text")
            .filter_map(|part| part["text"].as_str())
            .collect()
    };
    Some(content.as_str().map_or_else(parts, String::from))
        .filter(|text: &String| !text.trim().is_empty())
}

/// `Retry-After`, in seconds or as a date.
fn wait(header: &str) -> Option<Duration> {
    let until = || {
        Some(
            rfc2822::DateTimeParser::new()
                .parse_timestamp(header)
                .ok()?
                .duration_since(Timestamp::now())
                .as_secs_f64(),
        )
    };
    Duration::try_from_secs_f64(header.trim().parse().ok().or_else(until)?).ok()
}
