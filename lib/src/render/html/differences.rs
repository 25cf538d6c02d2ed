//! Marking the words in which a quote and its source differ.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{element, escaped};
use crate::text::tokens::Tokens;

/// Comparing takes quadratic time at worst, and nobody reads marks in a longer text.
const MOST_WORDS: usize = 2000;

static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\d+(?:[.,]\d+)*|[\w--[\p{Han}\p{Hiragana}\p{Katakana}\d]]+|[\w%\p{S}]")
        .expect("the pattern is valid")
});

/// Each text as HTML. Where there are three, the first two are compared.
pub fn marked(texts: &[&str]) -> Vec<String> {
    let mut html: Vec<_> = texts.iter().map(|text| escaped(text)).collect();
    let [quote, source, _] = *texts else { return html };
    let words = [quote, source].map(|text| WORD.find_iter(text).collect::<Vec<_>>());
    if words.iter().any(|words| words.len() > MOST_WORDS) {
        return html;
    }
    let [old, new] = words
        .each_ref()
        .map(|words| words.iter().map(|word| Tokens::of(word.as_str()).folded).collect::<Vec<_>>());
    let changes = capture_diff_slices(Algorithm::Myers, &old, &new);
    let changes = || changes.iter().filter(|change| change.tag() != DiffTag::Equal);
    html[0] = with_marks(quote, &words[0], changes().map(|change| change.old_range()));
    html[1] = with_marks(source, &words[1], changes().map(|change| change.new_range()));
    html
}

fn with_marks(
    text: &str,
    words: &[regex::Match<'_>],
    runs: impl Iterator<Item = Range<usize>>,
) -> String {
    let (mut html, mut written) = (String::new(), 0);
    for run in runs.filter(|run| !run.is_empty()) {
        let (start, end) = (words[run.start].start(), words[run.end - 1].end());
        html += &escaped(&text[written..start]);
        html += &element("mark", "", &escaped(&text[start..end]));
        written = end;
    }
    html + &escaped(&text[written..])
}
