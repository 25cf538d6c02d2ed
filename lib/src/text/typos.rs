//! Whether two words are one word mistyped or misread.
//!
//! Two real words never are: `million` and `billion` are one edit apart.

use super::words::WORDING;

/// In a shorter word, one edit too often makes another word or a name.
const SHORTEST_TYPO: usize = 6;
const SHORTEST_MISREADING: usize = 4;

/// Whether the word list has the folded word. It is sorted, and searched where it lies.
pub fn is_real(word: &str) -> bool {
    let mut lines: &[u8] = include_bytes!("data/words.txt");
    while !lines.is_empty() {
        let start = memchr::memrchr(b'\n', &lines[..lines.len() / 2]).map_or(0, |at| at + 1);
        let end = memchr::memchr(b'\n', &lines[start..]).map_or(lines.len(), |at| start + at);
        match word.as_bytes().cmp(&lines[start..end]) {
            std::cmp::Ordering::Equal => return true,
            std::cmp::Ordering::Less => lines = &lines[..start],
            std::cmp::Ordering::Greater => lines = lines.get(end + 1..).unwrap_or_default(),
        }
    }
    false
}

/// One edit or transposition inside a long word.
///
/// A name, or a word that the list lacks on both sides, may differ only in ways that make no
/// other word: two letters swapped, or one doubled. `Andersen` is not `Anderson`.
pub fn is_typo(a: &str, b: &str, is_name: bool) -> bool {
    let (short, long) = if a.len() <= b.len() {
        (a.as_bytes(), b.as_bytes())
    } else {
        (b.as_bytes(), a.as_bytes())
    };
    if long.len() < SHORTEST_TYPO || long.len() - short.len() > 1 || !a.is_ascii() || !b.is_ascii()
    {
        return false;
    }
    let head = short.iter().zip(long).take_while(|(x, y)| x == y).count();
    let tail =
        short[head..].iter().rev().zip(long.iter().rev()).take_while(|(x, y)| x == y).count();
    let is_slip = match (&short[head..short.len() - tail], &long[head..long.len() - tail]) {
        _ if head == 0 || tail == 0 => return false,
        ([p, q], [r, s]) if p == s && q == r => true,
        ([], [added]) => *added == long[head - 1] && !is_name,
        ([_], [_]) => false,
        _ => return false,
    };
    match (is_real(a), is_real(b)) {
        (true, true) => false,
        (false, false) => is_slip && !is_name,
        _ => is_slip || !is_name,
    }
}

/// A word and what a scanner makes of it: `rn` for `m`, or `0` for `o`.
pub fn is_misreading(a: &str, b: &str) -> bool {
    let is_word = |text: &str| {
        text.len() >= SHORTEST_MISREADING && text.bytes().all(|byte| byte.is_ascii_alphabetic())
    };
    if !(is_word(a) || is_word(b)) || a.len().abs_diff(b.len()) > 3 {
        return false;
    }
    let (mut x, mut y) = (a, b);
    while let Some(c) = x.chars().next() {
        let mut pairs =
            WORDING.misreadings.iter().flat_map(|(seen, meant)| [(seen, meant), (meant, seen)]);
        let misread =
            || pairs.find_map(|(p, q)| x.strip_prefix(p.as_str()).zip(y.strip_prefix(q.as_str())));
        let Some(rests) = x.strip_prefix(c).zip(y.strip_prefix(c)).or_else(misread) else {
            return false;
        };
        (x, y) = rests;
    }
    y.is_empty() && !(is_real(a) && is_real(b))
}
