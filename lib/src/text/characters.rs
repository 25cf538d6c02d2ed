//! The tables of Chinese characters in `data`, and the characters that text may not need.

use std::sync::LazyLock;

use foldhash::HashMap;

/// Each line is a character, what it stands for, and perhaps a mark.
fn table(lines: &str) -> HashMap<char, (char, bool)> {
    let entry = |line: &str| {
        let mut chars = line.chars();
        Some((chars.next()?, (chars.next()?, chars.next().is_some())))
    };
    lines.lines().filter_map(entry).collect()
}

static RADICALS: LazyLock<HashMap<char, (char, bool)>> =
    LazyLock::new(|| table(include_str!("data/radicals.txt")));
static SIMPLIFIED: LazyLock<HashMap<char, (char, bool)>> =
    LazyLock::new(|| table(include_str!("data/simplified.txt")));

/// The ordinary ideograph for a look-alike radical, as PDFs yield them. NFKC misses `⻓` and `⻔`.
pub fn from_radical(c: char) -> char {
    if matches!(c, '\u{2e80}'..='\u{2fdf}') {
        RADICALS.get(&c).map_or(c, |entry| entry.0)
    } else {
        c
    }
}

pub fn simplified(c: char) -> char {
    SIMPLIFIED.get(&c).map_or(c, |entry| entry.0)
}

/// Whether only traditional text has the character.
pub fn is_traditional(c: char) -> bool {
    SIMPLIFIED.get(&c).is_some_and(|&(_, also_simplified)| !also_simplified)
}

/// The common ideographs, which no normalisation changes.
pub fn is_common_han(c: char) -> bool {
    matches!(c, '\u{4e00}'..='\u{9fff}')
}

pub fn is_emoji(c: char) -> bool {
    matches!(c, '\u{2600}'..='\u{27bf}' | '\u{2b05}'..='\u{2b55}' | '\u{1f000}'..='\u{1faff}')
}

/// A choice of glyph for the character before it.
pub fn is_variation_selector(c: char) -> bool {
    matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

/// A digit or sign of an exponent, so that `10²` does not become `102` in plain text.
pub fn raised(c: char) -> char {
    "0123456789-−+"
        .chars()
        .zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺".chars())
        .find(|&(plain, _)| plain == c)
        .map_or(c, |(_, raised)| raised)
}
