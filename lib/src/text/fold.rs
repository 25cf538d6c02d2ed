//! Foldings under which two spellings count as one.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Whether a character takes no room and carries no meaning in a name or label.
pub fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}'
    )
}

/// The ASCII twin of a full-width character; any other character as it is.
pub fn narrow(c: char) -> char {
    // Unicode lays out U+FF01 to U+FF5E in the order of ASCII's printable characters.
    match c {
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        '\u{3000}' => ' ',
        _ => c,
    }
}

/// The text with full-width characters narrowed.
pub fn narrowed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || text.chars().all(|c| narrow(c) == c) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.chars().map(narrow).collect())
    }
}

/// The text without letter case, width, invisible characters or surrounding space.
pub fn caseless(text: &str) -> Cow<'_, str> {
    if !text.is_ascii() {
        let visible: String = text.nfkc().filter(|&c| !is_invisible(c)).collect();
        return Cow::Owned(visible.trim().to_lowercase());
    }
    match text.trim() {
        upper if upper.bytes().any(|b| b.is_ascii_uppercase()) => upper.to_ascii_lowercase().into(),
        lower => lower.into(),
    }
}

/// A column heading as a field name: `Adj Close` is `adj_close`.
pub fn field_name(heading: &str) -> String {
    let visible: String = heading.nfc().filter(|&c| !is_invisible(c)).collect();
    let words: Vec<&str> = visible.split_whitespace().collect();
    words.join("_").to_lowercase()
}
