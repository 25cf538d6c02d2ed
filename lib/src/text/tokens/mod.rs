//! Folding a text into tokens that remember where they came from.
//!
//! Folding drops case, width, white space, punctuation, markup and script, and keeps whatever
//! gives a number its value. It keeps no state between tokens, so a long text can be folded again
//! from the start of any token, and only a few such places need to be stored.

mod signs;

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use super::{
    characters::{is_common_han, is_variation_selector, simplified},
    fold::{is_invisible, narrow},
    lexicon::is_unspaced,
    markup,
    words::WORDING,
};

/// A longer run is split, so that no token makes work that grows with the text.
const LONGEST_TOKEN: usize = 64;
/// Stands between two numbers, or `1, 2` would fold like `12`.
const NUMBER_BREAK: &str = ",";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// One character of a script without spaces.
    Han,
    Symbol,
    Emoji,
}

/// What stands between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// Nothing: they are one word or number.
    Glued,
    /// White space, a hyphen or markup, or the edge of a Han character.
    Space,
    /// Punctuation that ends a clause.
    Pause,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    /// Its bytes in the original text.
    pub start: u32,
    pub end: u32,
    /// Where its folded text ends. It starts where the previous token's ends.
    folded_end: u32,
    pub kind: Kind,
    pub gap: Gap,
    /// Whether a line or a page ends in the gap.
    pub opens_line: bool,
}

/// Some tokens of a text, with their folded text.
pub struct Tokens<'t> {
    pub original: &'t str,
    pub folded: String,
    pub list: Vec<Token>,
    /// Where folding goes on.
    at: usize,
    gap: Gap,
    opens_line: bool,
    last_kind: Option<Kind>,
}

impl<'t> Tokens<'t> {
    /// All tokens of a text.
    pub fn of(text: &'t str) -> Self {
        let mut tokens = Self::starting_at(text, 0);
        tokens.extend(usize::MAX);
        tokens
    }

    /// No tokens yet. `at` is 0, or the start of a token that [`Self::is_restart`] allows.
    pub fn starting_at(original: &'t str, at: usize) -> Self {
        let gap = if at == 0 { Gap::Pause } else { Gap::Space };
        Self {
            original,
            folded: String::new(),
            list: Vec::new(),
            at,
            gap,
            opens_line: false,
            last_kind: None,
        }
    }

    /// Whether folding from this token's start gives this token first.
    pub fn is_restart(&self, index: usize) -> bool {
        let own = self.list[index];
        own.start < own.end
            && index.checked_sub(1).is_none_or(|before| self.list[before].end <= own.start)
            && own.kind != Kind::Symbol
    }

    /// Forgets the tokens so far, and goes on after them.
    pub fn clear(&mut self) {
        self.list.clear();
        self.folded.clear();
    }

    pub fn is_finished(&self) -> bool {
        self.at >= self.original.len()
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Where a token's folded text starts; its end for the index after the last.
    pub fn offset(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.list[before].folded_end as usize)
    }

    /// The token whose folded text holds this offset.
    pub fn index_at(&self, offset: usize) -> usize {
        self.list.partition_point(|token| token.folded_end as usize <= offset)
    }

    /// The folded text of some tokens, as far as there are any.
    pub fn text(&self, tokens: Range<usize>) -> &str {
        &self.folded
            [self.offset(tokens.start.min(self.len()))..self.offset(tokens.end.min(self.len()))]
    }

    pub fn word(&self, index: usize) -> &str {
        self.text(index..index + 1)
    }

    /// The bytes of some tokens in the original text.
    pub fn span(&self, tokens: Range<usize>) -> Range<usize> {
        self.list[tokens.start].start as usize..self.list[tokens.end - 1].end as usize
    }

    /// The gap before a token. A text ends with a pause.
    pub fn gap(&self, index: usize) -> Gap {
        self.list.get(index).map_or(Gap::Pause, |token| token.gap)
    }

    /// Whether the token only parts two numbers.
    pub fn is_break(&self, index: usize) -> bool {
        self.word(index) == NUMBER_BREAK
    }

    pub fn kind(&self, index: usize) -> Option<Kind> {
        self.list.get(index).map(|token| token.kind)
    }

    /// Folds on until the folded text has this length, or the text ends.
    pub fn extend(&mut self, length: usize) {
        while self.folded.len() < length && !self.is_finished() {
            let (start, byte) = (self.at, self.original.as_bytes()[self.at]);
            if byte == b' ' {
                self.skip(1, Gap::Space);
                continue;
            }
            let (c, width) = self.char_at(start);
            match c {
                _ if c.is_ascii_alphabetic() => self.take_word(),
                _ if is_common_han(c) => {
                    self.take(simplified(c).encode_utf8(&mut [0; 4]), width, Kind::Han)
                }
                '0'..='9' => self.take_number(),
                _ => self.take_other(c, width),
            }
            assert!(self.at > start, "folding is stuck at {c:?}");
        }
    }

    /// The character here, narrowed and with an entity read, and how many bytes it takes.
    #[inline]
    fn char_at(&self, at: usize) -> (char, usize) {
        match self.original.as_bytes().get(at) {
            None => ('\0', 0),
            Some(b'&') => markup::entity(&self.original[at..]).unwrap_or(('&', 1)),
            Some(&byte) if byte.is_ascii() => (byte.into(), 1),
            Some(_) => {
                self.original[at..].chars().next().map_or(('\0', 0), |c| (narrow(c), c.len_utf8()))
            }
        }
    }

    /// The next character that is seen, and the place after it.
    fn visible_at(&self, mut at: usize) -> (char, usize) {
        loop {
            let (c, width) = self.char_at(at);
            at += width;
            if !is_invisible(c) {
                return (c, at);
            }
        }
    }

    /// The characters that are seen before here, the nearest first.
    fn before(&self) -> impl Iterator<Item = char> + use<'t> {
        self.original[..self.at].chars().rev().take(16).filter(|&c| !is_invisible(c)).map(narrow)
    }

    fn skip(&mut self, width: usize, gap: Gap) {
        self.at += width;
        self.gap = self.gap.max(gap);
    }

    /// Makes a token of what was added to the folded text.
    #[inline]
    fn push(&mut self, span: Range<usize>, kind: Kind) {
        let joins = |kind| matches!(kind, Kind::Word | Kind::Number);
        let gap = if joins(kind) && self.last_kind.is_some_and(joins) {
            self.gap
        } else {
            self.gap.max(Gap::Space)
        };
        let (start, end, folded_end) =
            (span.start as u32, span.end as u32, self.folded.len() as u32);
        self.list.push(Token { start, end, folded_end, kind, gap, opens_line: self.opens_line });
        (self.at, self.gap, self.opens_line, self.last_kind) =
            (span.end, Gap::Glued, false, Some(kind));
    }

    #[inline]
    fn take(&mut self, folded: &str, width: usize, kind: Kind) {
        self.folded += folded;
        self.push(self.at..self.at + width, kind);
    }

    /// Adds a further token for a character or word that gives several.
    fn push_part(&mut self, folded: &str, span: Range<usize>, kind: Kind) {
        self.folded += folded;
        self.push(span, kind);
    }

    fn break_numbers(&mut self) {
        if self.last_kind == Some(Kind::Number) && self.gap != Gap::Glued {
            let (gap, opens_line) = (self.gap, self.opens_line);
            self.take(NUMBER_BREAK, 0, Kind::Symbol);
            (self.gap, self.opens_line) = (gap, opens_line);
        }
    }

    fn take_word(&mut self) {
        let (start, mark, bytes) = (self.at, self.folded.len(), self.original.as_bytes());
        let (mut at, mut end) = (start, start);
        while self.folded.len() - mark < LONGEST_TOKEN {
            let run = bytes[at..]
                .iter()
                .take(LONGEST_TOKEN)
                .take_while(|byte| byte.is_ascii_alphabetic())
                .count();
            self.folded.extend(bytes[at..at + run].iter().map(|byte| char::from(byte | 0x20)));
            at += run;
            end = if run > 0 { at } else { end };
            let (c, width) = self.char_at(at);
            match c {
                ' ' => break,
                _ if is_alphabetic(c) || is_combining_mark(c) && !is_variation_selector(c) => {
                    if run == LONGEST_TOKEN {
                        break;
                    }
                    fold_letter(c, &mut self.folded);
                    at += width;
                    end = at;
                }
                '-' | '\u{ad}' | '\u{2010}' | '\u{2011}'
                    if let Some(next) = self.after_line_break(at + width) =>
                {
                    at = next
                }
                _ if is_invisible(c) => at += width,
                _ => break,
            }
        }
        if !self.take_contraction(mark, start..end) {
            self.push(start..end, Kind::Word);
        }
    }

    /// The start of the next line's word, where a hyphen just before `at` ends a line.
    fn after_line_break(&self, at: usize) -> Option<usize> {
        let rest = &self.original[at..];
        let blank: usize = rest
            .chars()
            .take(LONGEST_TOKEN)
            .take_while(|&c| c.is_whitespace() && c != '\u{c}')
            .map(char::len_utf8)
            .sum();
        let next = Some(&rest[blank..])
            .filter(|_| rest[..blank].trim_start_matches([' ', '\r']).starts_with('\n'))?;
        next.starts_with(|c: char| {
            is_alphabetic(c) && !c.is_uppercase()
                || c.is_uppercase()
                    && self.original[..at].chars().rev().nth(1).is_some_and(char::is_uppercase)
        })
        .then(|| self.original.len() - next.len())
    }

    /// Writes `didn't` as `did not`. The word's folded text starts at `mark`.
    fn take_contraction(&mut self, mark: usize, word: Range<usize>) -> bool {
        let (c, width) = self.char_at(word.end);
        let (mut whole, mut end) = (String::new(), word.end);
        if matches!(c, '\'' | '’' | 'ʼ') {
            let rest = &self.original[word.end + width..];
            let ending = &rest[..rest.bytes().take(4).take_while(u8::is_ascii_alphabetic).count()];
            (whole, end) = (
                format!("{}'{}", &self.folded[mark..], ending.to_ascii_lowercase()),
                end + width + ending.len(),
            );
        } else if &self.folded[mark..] == "cannot" {
            whole += "cannot";
        } else {
            return false;
        }
        let listed = WORDING.contractions.get(&whole).and_then(|words| words.split_once(' '));
        let regular = || {
            WORDING.endings.iter().find_map(|(ending, word)| {
                Some((whole.strip_suffix(ending.as_str())?, word.as_str()))
            })
        };
        let Some((first, mut second)) =
            listed.or_else(regular).filter(|(first, _)| !first.is_empty())
        else {
            return false;
        };
        if self.original[end..].starts_with(" been") {
            second = match second {
                "is" => "has",
                "would" => "had",
                other => other,
            };
        }
        self.folded.truncate(mark);
        [first, second]
            .into_iter()
            .for_each(|part| self.push_part(part, word.start..end, Kind::Word));
        true
    }
}

/// Whether the character is a letter of a script with spaces.
fn is_alphabetic(c: char) -> bool {
    c.is_ascii_alphabetic()
        || !c.is_ascii()
            && c.is_alphabetic()
            && !is_unspaced(c)
            && !matches!(c, '々' | '〇' | '\u{ff66}'..='\u{ff9f}')
}

fn fold_letter(c: char, folded: &mut String) {
    decompose_compatible(c, |part| match part {
        'ß' | 'ẞ' => *folded += "ss",
        'ς' => folded.push('σ'),
        // The dot that `İ` leaves behind.
        '\u{307}' if folded.ends_with('i') => {}
        // Russian is mostly written with е for ё.
        '\u{308}' if folded.ends_with('е') => {}
        _ => folded.extend(part.to_lowercase()),
    });
}
