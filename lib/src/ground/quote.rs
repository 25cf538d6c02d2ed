//! A quote, folded, and cut into pieces at its ellipses.

use std::ops::Range;

use crate::text::tokens::Tokens;

/// Below this many folded bytes, about four words or seven Han characters, a quote is never fuzzy.
const SHORTEST_FUZZY: usize = 20;

pub struct Quote<'q> {
    /// Without the space around it.
    pub text: &'q str,
    pub tokens: Tokens<'q>,
    /// The tokens between its ellipses.
    pub pieces: Vec<Range<usize>>,
}

impl<'q> Quote<'q> {
    pub fn new(text: &'q str) -> Self {
        let text = text.trim();
        let tokens = Tokens::of(text);
        let follows_ellipsis = |&at: &usize| {
            let gap = text
                .get(tokens.list[at - 1].end as usize..tokens.list[at].start as usize)
                .unwrap_or_default();
            gap.len() > 2
                && ["...", "…", ". . .", "⋯", "。。。"].iter().any(|mark| gap.contains(mark))
        };
        let mut pieces = Vec::new();
        let mut start = 0;
        for end in (1..tokens.len()).filter(follows_ellipsis).chain([tokens.len()]) {
            pieces.push(std::mem::replace(&mut start, end)..end);
            // The break between two numbers belongs to neither piece.
            start += usize::from(tokens.word(end) == ",");
        }
        Self { text, tokens, pieces }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    pub fn folded(&self) -> &[u8] {
        self.tokens.folded.as_bytes()
    }

    pub fn may_be_fuzzy(&self) -> bool {
        self.folded().len() >= SHORTEST_FUZZY
    }

    /// The punctuation before its first token and after its last.
    pub fn ends(&self) -> (&'q str, &'q str) {
        let words = self.tokens.span(self.all());
        (&self.text[..words.start], &self.text[words.end..])
    }
}
