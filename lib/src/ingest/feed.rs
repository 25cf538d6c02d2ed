//! RSS, Atom and JSON Feed, as one record an entry.

use std::{io::Read, sync::Arc};

use anyhow::{Context, Result};
use feed_rs::{model::Text, parser::Builder};
use serde::Serialize;

use super::html;
use crate::{
    io::{decode::copy_within_limit, source::Source},
    records::{chunk::Chunk, json},
};

#[derive(Serialize)]
struct Entry<'a> {
    id: Option<&'a str>,
    url: Option<&'a str>,
    author: Option<String>,
    date: Option<String>,
    title: Option<String>,
    text: Option<String>,
}

/// Whether a JSON file says at its start that it is a feed.
pub fn is_json_feed(source: &Arc<Source>) -> Result<bool> {
    let mut head = Vec::new();
    if source.size.is_some() {
        source.open()?.take(1024).read_to_end(&mut head)?;
    }
    let head = String::from_utf8_lossy(&head).replace("\\/", "/");
    Ok(head.trim_start_matches('\u{feff}').trim_start().starts_with('{')
        && head.contains("://jsonfeed.org/version/"))
}

fn plain(text: &str, media_type: &str) -> Option<String> {
    Some(if media_type.contains("html") { html::text(text) } else { text.trim().into() })
        .filter(|text| !text.is_empty())
}

pub fn read(source: &Arc<Source>) -> Result<Chunk> {
    let mut bytes = Vec::new();
    copy_within_limit(source.open()?, &mut bytes, "the feed")?;
    // The parser would make up an id, another each time.
    let parser = Builder::new().id_generator(|_, _, _| String::new()).build();
    let feed = parser
        .parse(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
        .context("it is no RSS, Atom or JSON feed")?;
    let mut chunk = Chunk { rendered: true, ..Chunk::starting_at(1) };
    for entry in &feed.entries {
        let url = entry
            .links
            .iter()
            .find(|link| link.rel.as_deref().is_none_or(|rel| rel == "alternate"))
            .map(|link| &*link.href);
        let of_text = |text: &Option<Text>| {
            text.as_ref().and_then(|text| plain(&text.content, text.content_type.as_str()))
        };
        let content = entry
            .content
            .as_ref()
            .and_then(|content| plain(content.body.as_ref()?, content.content_type.as_str()));
        let authors =
            if entry.authors.is_empty() && feed.feed_type == feed_rs::model::FeedType::Atom {
                &feed.authors
            } else {
                &entry.authors
            };
        let names: Vec<_> = authors
            .iter()
            .filter_map(|author| author.name.as_deref().or(author.email.as_deref()))
            .collect();
        let record = Entry {
            id: Some(&*entry.id).filter(|id| !id.is_empty()).or(url),
            url,
            author: (!names.is_empty()).then(|| names.join(", ")),
            date: entry.published.or(entry.updated).map(|date| date.to_rfc3339()),
            title: of_text(&entry.title),
            text: content.or_else(|| of_text(&entry.summary)),
        };
        json::write(&mut chunk.bytes, &record);
        chunk.bytes.push(b'\n');
    }
    Ok(chunk)
}
