//! Who is asked, and in what words.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior, Value};
use serde::Deserialize;
use serde_json::json;

use crate::records::{condition::Condition, json::Json};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SeatsFile {
    #[serde(default)]
    pub seat: Vec<WrittenSeat>,
    #[serde(default)]
    pub family: BTreeMap<String, Family>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenSeat {
    pub name: String,
    pub prompt: String,
    /// Without it, those of `--model`.
    #[serde(default)]
    pub model: Vec<String>,
    pub temperature: Option<f64>,
    pub when: Option<String>,
}

/// What models get whose name holds the family's.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Family {
    #[serde(default)]
    suffix: String,
    temperature: Option<f64>,
}

pub struct Seat {
    /// `None` for the one seat of `--prompt`.
    pub name: Option<String>,
    pub prompt: Prompt,
    pub models: Vec<String>,
    pub temperature: Option<f64>,
    pub when: Option<Condition>,
}

/// A Jinja template. Values are put in as they are, and never expanded again.
pub struct Prompt(Environment<'static>);

const NAME: &str = "prompt";

impl Prompt {
    pub fn parse(text: String) -> Result<Self> {
        let mut templates = Environment::new();
        templates.set_auto_escape_callback(|_| AutoEscape::None);
        templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        // A model that is shown "none" for a lost document would answer all the same.
        templates.set_formatter(|out, state, value| {
            if value.is_none() {
                return Err(ErrorKind::UndefinedError.into());
            }
            minijinja::escape_formatter(out, state, value)
        });
        templates.add_test("none", |value: &Value| value.is_none() || value.is_undefined());
        templates.add_template_owned(NAME, text)?;
        Ok(Self(templates))
    }

    /// `group` holds the records of `--by`.
    pub fn render(
        &self,
        record: &str,
        seat: Option<&str>,
        group: Option<&[String]>,
    ) -> Result<String> {
        // What no double holds is shown as it was written.
        let value =
            |json: Json<'_>| serde_json::from_str(json.0).unwrap_or_else(|_| Value::from(json.0));
        let fields = |record| {
            Json(record)
                .members()
                .map(|(name, json)| (name.into_owned(), value(json)))
                .collect::<indexmap::IndexMap<_, _>>()
        };
        let mut context = fields(record);
        // A filter would make text of a null, but refuses what is undefined.
        context.retain(|_, value| !value.is_none());
        context.extend(seat.map(|name| ("seat".into(), Value::from(name))));
        if let Some(records) = group {
            context.insert(
                "records".into(),
                records
                    .iter()
                    .map(|record| Value::from(minijinja::value::Serde(fields(record))))
                    .collect(),
            );
        }
        let template = self.0.get_template(NAME)?;
        template.render(minijinja::value::Serde(context)).map_err(|error| {
            // Where a filter refuses its input, the error points at the filter alone.
            let words = error.range().and_then(|range| {
                let before = template.source().get(..range.start)?;
                let is_filter = before.trim_end().ends_with('|');
                let opener = before.rfind("{{").max(before.rfind("{%")).filter(|_| is_filter);
                Some(
                    template
                        .source()
                        .get(opener.map_or(range.start, |at| at + 2)..range.end)?
                        .trim(),
                )
            });
            match (error.kind(), words) {
                (ErrorKind::UndefinedError, Some(words)) => {
                    anyhow!("the prompt needs `{words}`, which is null or missing")
                }
                _ => anyhow!("the prompt failed: {error}"),
            }
        })
    }
}

/// What all requests share.
pub struct Wording {
    pub families: BTreeMap<String, Family>,
    pub max_tokens: Option<u64>,
}

impl Wording {
    /// The body of a request. Of several families that fit, the one with the longest name counts.
    pub fn request(&self, seat: &Seat, model: &str, prompt: &str, image: Option<&str>) -> String {
        let fitting = self
            .families
            .iter()
            .filter(|(name, _)| model.to_lowercase().contains(&name.to_lowercase()));
        let family = fitting.max_by_key(|(name, _)| name.len()).map(|(_, family)| family);
        let suffix = family.map_or("", |family| &family.suffix);
        let gap = if suffix.starts_with(|c: char| !c.is_whitespace()) { "\n" } else { "" };
        let text = [prompt, gap, suffix].concat();
        let content = image.map_or(json!(text), |url| json!([{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": url}}]));
        let mut body = json!({"model": model, "messages": [{"role": "user", "content": content}]});
        if let Some(temperature) = seat.temperature.or(family.and_then(|family| family.temperature))
        {
            body["temperature"] = json!(temperature);
        }
        if let Some(most) = self.max_tokens {
            body["max_tokens"] = json!(most);
        }
        body.to_string()
    }
}
