//! Word lists that find the longest phrase at the start of a text.
//!
//! A match ignores letter case, width, invisible characters and the separators between words,
//! so `Risk-Off` is `risk_off`. A phrase in Latin letters or digits ends at a word boundary.

use super::fold::{is_invisible, narrow};

/// Phrases, each with a meaning.
#[derive(Clone, Debug)]
pub struct Lexicon<T> {
    /// A trie, whose root is first.
    nodes: Vec<Node<T>>,
}

#[derive(Clone, Debug)]
struct Node<T> {
    /// In order of character.
    next: Vec<(char, usize)>,
    meaning: Option<T>,
}

/// A list of phrases that all mean the same.
pub type Words = Lexicon<()>;

/// Whether the character is of a script whose words no spaces set apart, such as Chinese or Thai.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{2fdf}' | '\u{3040}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether the character is part of a word that ends at a space or at punctuation.
pub fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || !c.is_ascii() && !is_unspaced(c) && c.is_alphanumeric()
}

fn folded(c: char) -> char {
    match narrow(c) {
        '’' => '\'',
        '−' => '-',
        c if c.is_ascii() => c.to_ascii_lowercase(),
        c => c.to_lowercase().next().unwrap_or(c),
    }
}

fn is_separator(c: char) -> bool {
    matches!(c, ' ' | '_' | '-' | '*' | '`' | '\u{a0}' | '\u{2010}' | '\u{2011}')
}

impl<T> Default for Lexicon<T> {
    fn default() -> Self {
        Self { nodes: vec![Node { next: Vec::new(), meaning: None }] }
    }
}

impl<T: Copy> Lexicon<T> {
    /// The meaning of a phrase, to read or set.
    pub fn entry(&mut self, phrase: &str) -> &mut Option<T> {
        let chars: Vec<char> =
            phrase.trim().chars().filter(|&c| !is_invisible(c)).map(folded).collect();
        let mut at = 0;
        for (index, &c) in chars.iter().enumerate() {
            // At an end or between digits a separator carries meaning: `A-`, `-1`, `1-2`.
            let sides = index
                .checked_sub(1)
                .and_then(|before| Some((chars[before], *chars.get(index + 1)?)));
            if is_separator(c)
                && sides.is_some_and(|(a, b)| !a.is_ascii_digit() || !b.is_ascii_digit())
            {
                continue;
            }
            let fresh = self.nodes.len();
            at = self.step(at, c).unwrap_or_else(|place| {
                self.nodes[at].next.insert(place, (c, fresh));
                self.nodes.push(Node { next: Vec::new(), meaning: None });
                fresh
            });
        }
        &mut self.nodes[at].meaning
    }

    fn step(&self, from: usize, c: char) -> Result<usize, usize> {
        let next = &self.nodes[from].next;
        next.binary_search_by_key(&c, |&(c, _)| c).map(|place| next[place].1)
    }

    /// The meaning of the longest phrase that opens the text, and the text after it.
    pub fn opening<'t>(&self, text: &'t str) -> Option<(T, &'t str)> {
        let (mut at, mut last, mut skipped, mut best) = (0, ' ', 0, None);
        for (index, original) in text.char_indices().filter(|&(_, c)| !is_invisible(c)) {
            let c = folded(original);
            let may_follow =
                skipped == 0 || c != '-' && !(c.is_ascii_digit() && last.is_ascii_digit());
            match self.step(at, c).ok().filter(|_| may_follow) {
                Some(next) => (at, last, skipped) = (next, c, 0),
                None if at != 0 && is_separator(c) && skipped < 4 => {
                    skipped += 1;
                    continue;
                }
                None => break,
            }
            let rest = &text[index + original.len_utf8()..];
            let inside_a_word =
                is_letter(c) && rest.chars().find(|&c| !is_invisible(c)).is_some_and(is_letter);
            best = self.nodes[at]
                .meaning
                .filter(|_| !inside_a_word)
                .map(|meaning| (meaning, rest))
                .or(best);
        }
        best
    }
}

impl Words {
    /// The text after the phrase that opens it.
    pub fn strip<'t>(&self, text: &'t str) -> Option<&'t str> {
        self.opening(text).map(|((), rest)| rest)
    }

    pub fn opens(&self, text: &str) -> bool {
        self.opening(text).is_some()
    }

    pub fn occurs_in(&self, text: &str) -> bool {
        word_starts(text).any(|rest| self.opens(rest))
    }
}

/// The text from each place where a word or a sign may start.
pub fn word_starts(text: &str) -> impl Iterator<Item = &str> {
    let mut in_a_word = false;
    text.char_indices().filter_map(move |(at, c)| {
        let inside = std::mem::replace(&mut in_a_word, is_letter(c)) && in_a_word;
        (!inside && c != ' ').then(|| &text[at..])
    })
}

impl<T: Copy, S: AsRef<str>> FromIterator<(S, T)> for Lexicon<T> {
    fn from_iter<I: IntoIterator<Item = (S, T)>>(phrases: I) -> Self {
        let mut lexicon = Self::default();
        phrases
            .into_iter()
            .for_each(|(phrase, meaning)| *lexicon.entry(phrase.as_ref()) = Some(meaning));
        lexicon
    }
}

impl<'de> serde::Deserialize<'de> for Words {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::<String>::deserialize(deserializer)?
            .into_iter()
            .map(|phrase| (phrase, ()))
            .collect())
    }
}
