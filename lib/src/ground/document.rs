//! A source, folded once, with the means to get from a folded offset back to the original.

use std::ops::Range;

use crate::{
    figures::Span,
    text::tokens::{Gap, Tokens},
};

/// Folded bytes between the places where folding can start again.
const RESTART_EVERY: usize = 48;
/// Original bytes between the places whose position is stored.
const POSITION_EVERY: usize = 4096;

/// The code points, line feeds and form feeds before some byte.
#[derive(Clone, Copy, Default)]
struct Position([usize; 3]);

impl Position {
    fn after(self, bytes: &[u8]) -> Self {
        let count = |byte| memchr::memchr_iter(byte, bytes).count();
        let [chars, lines, pages] = self.0;
        Self([
            chars + bytes.iter().filter(|&&byte| byte as i8 >= -0x40).count(),
            lines + count(b'\n'),
            pages + count(b'\x0c'),
        ])
    }
}

pub struct Document {
    pub id: Option<String>,
    pub text: String,
    pub folded: Vec<u8>,
    /// A bit for each folded byte where a word starts.
    word_starts: Vec<u64>,
    /// Folded offsets, each with its offset in the text.
    restarts: Vec<(u32, u32)>,
    positions: Vec<Position>,
}

/// The tokens of a stretch of a document.
pub struct Window<'d> {
    pub tokens: Tokens<'d>,
    /// The folded offset of the first.
    pub base: usize,
}

impl Window<'_> {
    /// The token that holds a folded offset of the document.
    pub fn index_at(&self, offset: usize) -> usize {
        self.tokens.index_at(offset.saturating_sub(self.base))
    }

    /// The folded bytes of some tokens, as offsets in the document.
    pub fn folded(&self, tokens: Range<usize>) -> Range<usize> {
        self.base + self.tokens.offset(tokens.start)..self.base + self.tokens.offset(tokens.end)
    }
}

impl Document {
    pub fn new(id: Option<String>, text: String) -> Self {
        let (mut folded, mut word_starts, mut restarts) =
            (Vec::with_capacity(text.len()), Vec::new(), vec![(0, 0)]);
        let mut tokens = Tokens::starting_at(&text, 0);
        while !tokens.is_finished() {
            tokens.clear();
            tokens.extend(POSITION_EVERY);
            word_starts.resize((folded.len() + tokens.folded.len()) / 64 + 1, 0);
            for (index, token) in tokens.list.iter().enumerate() {
                let at = folded.len() + tokens.offset(index);
                word_starts[at / 64] |= u64::from(token.gap != Gap::Glued) << (at % 64);
                if at >= restarts[restarts.len() - 1].0 as usize + RESTART_EVERY
                    && tokens.is_restart(index)
                {
                    restarts.push((at as u32, token.start));
                }
            }
            folded.extend_from_slice(tokens.folded.as_bytes());
        }
        folded.shrink_to_fit();
        let mut positions = vec![Position::default()];
        text.as_bytes()
            .chunks_exact(POSITION_EVERY)
            .for_each(|block| positions.push(positions[positions.len() - 1].after(block)));
        Self { id, text, folded, word_starts, restarts, positions }
    }

    /// Whether the folded bytes are whole words.
    pub fn is_whole(&self, folded: &Range<usize>) -> bool {
        [folded.start, folded.end]
            .iter()
            .all(|&at| at == self.folded.len() || self.word_starts[at / 64] >> (at % 64) & 1 == 1)
    }

    /// The tokens of some folded bytes, and a few more on each side.
    pub fn window(&self, folded: Range<usize>) -> Window<'_> {
        let before = self
            .restarts
            .partition_point(|&(at, _)| at as usize + RESTART_EVERY / 2 <= folded.start);
        let (base, start) = self.restarts[before.saturating_sub(1)];
        let mut tokens = Tokens::starting_at(&self.text, start as usize);
        tokens.extend(folded.end.saturating_add(RESTART_EVERY / 2) - base as usize);
        Window { tokens, base: base as usize }
    }

    /// The text of some folded bytes, and a little more.
    pub fn text_around(&self, folded: Range<usize>) -> &str {
        let after = |offset| self.restarts.partition_point(|&(at, _)| at as usize <= offset);
        let end = self
            .restarts
            .get(after(folded.end))
            .map_or(self.text.len(), |&(_, start)| start as usize);
        &self.text[self.restarts[after(folded.start) - 1].1 as usize..end]
    }

    /// About the folded offset of a byte of the text, and never after it.
    pub fn folded_before(&self, byte: usize) -> usize {
        self.restarts
            [self.restarts.partition_point(|&(_, start)| start as usize <= byte).saturating_sub(1)]
        .0 as usize
    }

    pub fn span(&self, bytes: &Range<usize>) -> Span {
        let at = |byte: usize| {
            let block = byte / POSITION_EVERY;
            self.positions[block].after(&self.text.as_bytes()[block * POSITION_EVERY..byte]).0
        };
        let ([start, lines, pages], [end, ..]) = (at(bytes.start), at(bytes.end));
        Span {
            start,
            end,
            byte_start: bytes.start,
            byte_end: bytes.end,
            line: lines + 1,
            page: pages + 1,
        }
    }
}
