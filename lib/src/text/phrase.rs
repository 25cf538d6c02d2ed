//! Counts, lists and users' text, worded for people.

/// How much of a user's value a message repeats.
const EXCERPT_CHARS: usize = 60;

/// `12345` as `12,345`.
pub fn grouped(n: u64) -> String {
    match n {
        0..1000 => n.to_string(),
        _ => format!("{},{:03}", grouped(n / 1000), n % 1000),
    }
}

/// `1 record`, `2 records`.
pub fn counted(n: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(n), if n == 1 { "" } else { "s" })
}

/// The non-zero counts, as `3 ok, 1 pending`.
pub fn breakdown<'a>(counts: impl IntoIterator<Item = (u64, &'a str)>) -> String {
    let parts = counts.into_iter().filter(|(n, _)| *n > 0);
    let parts: Vec<_> = parts.map(|(n, what)| format!("{} {what}", grouped(n))).collect();
    parts.join(", ")
}

/// At most `most` characters of the text, with an ellipsis where it was cut.
pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The start of a user's value, for a message.
pub fn excerpt(text: &str) -> String {
    shortened(text, EXCERPT_CHARS)
}

/// The first `most` names, and a sign that there are more.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>, most: usize) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(most).map(|name| excerpt(name.as_ref())).collect();
    if names.next().is_some() {
        shown.push("…".into());
    }
    shown.join(", ")
}

/// The text on one line, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let shown = |c| match c {
        '\n' | '\r' | '\t' | '\u{2028}' | '\u{2029}' => ' ',
        _ if c.is_control() || reorders(c) => '\u{fffd}',
        _ => c,
    };
    text.chars().map(shown).collect()
}
