//! What is set aside before statements are sought: thinking, end tokens and other sections.

use std::{borrow::Cow, ops::Range};

use super::lines::undecorated;
use crate::{parse::vocabulary::WORDS, text::fold::caseless};

pub fn without_end_tokens(mut text: &str) -> &str {
    while let Some(rest) =
        WORDS.end_tokens.iter().find_map(|token| text.trim_end().strip_suffix(token))
    {
        text = rest;
    }
    text
}

/// Drops `<think>` and `<thinking>` blocks: nested, unclosed (to the end) or only closed (from the start).
pub fn without_thinking(text: &str) -> Cow<'_, str> {
    let (mut kept, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        let closes = text[at + 1..].starts_with('/');
        let name = at + 1 + usize::from(closes);
        let is_tag = |tag: &&str| {
            text.get(name..name + tag.len()).is_some_and(|own| own.eq_ignore_ascii_case(tag))
        };
        let Some(tag) = ["think>", "thinking>"].into_iter().find(is_tag) else { continue };
        match (closes, depth) {
            (false, 0) => kept.push(&text[start..at]),
            (true, 0) => kept.clear(),
            _ => {}
        }
        depth = if closes { depth.saturating_sub(1) } else { depth + 1 };
        start = name + tag.len();
    }
    kept.extend((depth == 0).then(|| &text[start..]));
    kept.retain(|part| !part.trim().is_empty());
    match kept[..] {
        [] => "".into(),
        [only] => only.into(),
        _ => kept.join("\n").into(),
    }
}

/// The level of a Markdown heading, and its title.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start();
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    // Chinese headings often lack the space.
    ((1..=6).contains(&level) && !title.starts_with(|c: char| c.is_ascii_graphic()))
        .then(|| (level, title.trim()))
}

pub fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("```") || line.starts_with("~~~")
}

/// The last section whose heading starts with `wanted`, with its subsections.
pub fn section(text: &str, wanted: &str) -> Option<Range<usize>> {
    let wanted = caseless(heading(wanted).map_or(wanted, |(_, title)| title));
    let (mut found, mut open_level, mut fenced, mut at) = (None::<Range<usize>>, None, None, 0);
    for line in text.split_inclusive('\n') {
        // A fence is closed only by one at least as long.
        let ticks = line.trim_start().bytes().take_while(|byte| b"`~".contains(byte)).count();
        if is_fence(line) && !line.trim_start()[ticks..].contains("```") {
            fenced = fenced.map_or(Some(ticks), |open| (ticks < open).then_some(open));
        }
        let underline = text[at + line.len()..]
            .lines()
            .next()
            .map(str::trim_end)
            .filter(|next| next.len() > 2 && next.bytes().all(|byte| byte == b'='));
        let underlined = underline.filter(|_| !line.trim().is_empty()).map(|_| (1, line.trim()));
        if let Some((level, title)) = heading(line).or(underlined).filter(|_| fenced.is_none()) {
            if let (Some(_), Some(found)) = (open_level.take_if(|open| level <= *open), &mut found)
            {
                found.end = at;
            }
            let titles = [title.trim_start_matches(['*', '_', '`']), undecorated(title)];
            if titles.iter().any(|title| caseless(&title.replace("**", "")).starts_with(&*wanted)) {
                (found, open_level) = (Some(at..text.len()), Some(level));
            }
        }
        at += line.len();
    }
    found
}
