//! Which property a key in an answer names. Keys match whole: "previous rating" is another key.

use foldhash::HashMap;

use crate::{
    parse::vocabulary::WORDS,
    text::fold::{is_invisible, narrow},
};

/// No key is longer, and looking at longer text would cost time for nothing.
const LONGEST_KEY: usize = 160;

#[derive(Default)]
pub struct Keys {
    exact: HashMap<String, usize>,
    folded: HashMap<String, usize>,
    /// A [`bit`] for each character that a folded key may end in. Most prose fails this test.
    endings: u128,
}

#[derive(Clone, Copy, Debug)]
pub struct KeyMatch {
    pub property: usize,
    /// Marked as final, revised or corrected.
    pub is_final: bool,
}

/// A key without letter case, width, spaces, separators or emphasis.
pub fn fold_key(key: &str) -> String {
    let mut folded = String::with_capacity(key.len());
    for c in kept(key) {
        if c.is_ascii() {
            folded.push(c.to_ascii_lowercase());
        } else {
            folded.extend(c.to_lowercase());
        }
    }
    folded
}

/// The characters of a key that count, narrowed.
fn kept(key: &str) -> impl DoubleEndedIterator<Item = char> {
    let mut key = key.trim_end();
    if key.ends_with('>') {
        key = key.trim_end_matches("</b>").trim_end_matches("</strong>");
    }
    key.chars().map(narrow).filter(|&c| {
        let is_dress = || matches!(c, '_' | '-' | '*' | '`' | '"' | '\'' | '“' | '”');
        c.is_ascii_alphanumeric() || !(c.is_whitespace() || is_dress() || is_invisible(c))
    })
}

/// Different characters may share one.
fn bit(c: char) -> u128 {
    1 << (u32::from(c) % u128::BITS)
}

/// A key and the hint in brackets after it: `Score (1-10)`.
pub fn split_hint(key: &str) -> (&str, Option<&str>) {
    let inside = key.trim_end_matches(['*', '_', ' ']).strip_suffix([')', '）', ']']);
    match inside.and_then(|inside| inside.rsplit_once(['(', '（', '['])) {
        Some((name, hint)) if !name.trim().is_empty() => (name, Some(hint)),
        _ => (key, None),
    }
}

impl Keys {
    /// `properties` are names with their aliases. A name wins over another property's alias.
    pub fn new(properties: &[(&str, Vec<String>)]) -> Self {
        let mut keys = Self::default();
        for (index, (name, _)) in properties.iter().enumerate() {
            keys.exact.insert((*name).to_owned(), index);
            keys.folded.entry(fold_key(name)).or_insert(index);
        }
        for (index, (_, aliases)) in properties.iter().enumerate() {
            aliases
                .iter()
                .for_each(|alias| _ = keys.folded.entry(fold_key(alias)).or_insert(index));
        }
        keys.folded.remove("");
        let words = keys.folded.keys().chain(&WORDS.final_marks);
        keys.endings = words.filter_map(|word| word.chars().last()).fold(0, |all, c| all | bit(c));
        keys
    }

    pub fn find(&self, key: &str) -> Option<KeyMatch> {
        if let Some(&property) = self.exact.get(key) {
            return Some(KeyMatch { property, is_final: false });
        }
        if key.len() > LONGEST_KEY {
            return None;
        }
        self.find_by_folding(key).or_else(|| {
            let (name, Some(hint)) = split_hint(key) else { return None };
            let found =
                self.find_by_folding(name).filter(|_| !WORDS.other_hints.occurs_in(hint))?;
            let is_final = found.is_final || WORDS.final_marks.contains(&fold_key(hint));
            Some(KeyMatch { is_final, ..found })
        })
    }

    fn find_by_folding(&self, key: &str) -> Option<KeyMatch> {
        if self.endings & bit(kept(key).next_back()?.to_lowercase().last()?) == 0 {
            return None;
        }
        let mut key = &*fold_key(key);
        let mut is_final = false;
        loop {
            if let Some(&property) = self.folded.get(key) {
                return Some(KeyMatch { property, is_final });
            }
            // Most keys are prose, and one byte settles that sooner than a call to compare.
            let after = |word: &String| {
                (key.bytes().next() == word.bytes().next()).then(|| key.strip_prefix(word))?
            };
            let before = |word: &String| {
                (key.bytes().last() == word.bytes().last()).then(|| key.strip_suffix(word))?
            };
            let marked = WORDS.final_marks.iter().find_map(|mark| after(mark).or(before(mark)));
            is_final |= marked.is_some();
            key = marked.or_else(|| WORDS.key_leads.iter().find_map(after))?;
        }
    }
}
