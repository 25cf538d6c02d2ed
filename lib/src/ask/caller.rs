//! Getting an answer from a chain of models: the cache, retries, fallbacks and the budget.

use std::{
    hash::BuildHasher,
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::Duration,
};

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::Value;

use super::{
    cache::{Cache, Question},
    server::{Answer, Failure, Server},
};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const MOST_DOUBLINGS: u32 = 6;
/// A server that asks for longer is left for the next model.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AskStatus {
    Ok,
    Fallback,
    Cached,
    Skipped,
    #[default]
    Degraded,
}

#[derive(Default, Serialize)]
pub struct Book {
    pub status: AskStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub model: Option<String>,
    pub attempts: u64,
    pub finish_reason: Option<String>,
    pub usage: Value,
    #[serde(skip)]
    pub reply: Option<String>,
}

impl Book {
    fn of(
        status: AskStatus,
        attempts: u64,
        Answer { reply, model, finish_reason, usage }: Answer,
    ) -> Self {
        Self {
            status,
            reason: None,
            model: Some(model),
            attempts,
            finish_reason,
            usage,
            reply: Some(reply),
        }
    }

    pub fn degraded(reason: String, attempts: u64) -> Self {
        Self { reason: Some(reason), attempts, ..Self::default() }
    }
}

pub struct Caller {
    pub server: Server,
    pub cache: Option<Cache>,
    pub retries: u32,
    pub calls_left: AtomicU64,
    /// Why no further call may be made.
    pub stopped: OnceLock<String>,
}

impl Caller {
    /// `requests` are each model and its body. Fails only when the run must stop.
    pub fn ask(&self, requests: &[(&str, String)], seat: Option<&str>, run: u32) -> Result<Book> {
        let question = |body| Question { url: &self.server.url, body, seat, run };
        if let Some(answer) =
            requests.iter().find_map(|(_, body)| self.cache.as_ref()?.get(&question(body)))
        {
            return Ok(Book::of(AskStatus::Cached, 0, answer));
        }
        let (mut attempts, mut causes) = (0, Vec::new());
        for (place, (model, body)) in requests.iter().enumerate() {
            match self.insist(model, body, &mut attempts)? {
                Ok(answer) => {
                    self.cache.iter().try_for_each(|cache| cache.put(&question(body), &answer))?;
                    return Ok(Book::of(
                        if place == 0 { AskStatus::Ok } else { AskStatus::Fallback },
                        attempts,
                        answer,
                    ));
                }
                Err(cause) => causes.push(format!("{model}: {cause}")),
            }
        }
        Ok(Book::degraded(causes.join("; "), attempts))
    }

    /// One model's answer, or why its last try failed.
    fn insist(
        &self,
        model: &str,
        body: &str,
        attempts: &mut u64,
    ) -> Result<Result<Answer, String>> {
        for retry in 0.. {
            if let Some(cause) = self.stopped.get() {
                bail!("{cause}");
            }
            if self
                .calls_left
                .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1))
                .is_err()
            {
                break;
            }
            *attempts += 1;
            match self.server.call(model, body) {
                Ok(answer) => return Ok(Ok(answer)),
                Err(Failure::Unauthorized(cause)) => {
                    bail!("{}", self.stopped.get_or_init(|| format!("the server refuses the key ({cause}); set OPENAI_API_KEY, or the variable that --key-env names")))
                }
                Err(Failure::Passing(_, asked))
                    if retry < self.retries && asked.is_none_or(|asked| asked <= LONGEST_WAIT) =>
                {
                    // Calls that failed together should not come back together.
                    let jitter =
                        1.0 + (std::hash::RandomState::new().hash_one(retry) % 256) as f64 / 1024.0;
                    thread::sleep(
                        (FIRST_WAIT * (1 << retry.min(MOST_DOUBLINGS)))
                            .mul_f64(jitter)
                            .max(asked.unwrap_or_default()),
                    );
                }
                Err(Failure::Passing(cause, _) | Failure::Lasting(cause)) => return Ok(Err(cause)),
            }
        }
        Ok(Err("--max-calls is used up".into()))
    }
}
