//! What people and programs write where there is no value.

/// In any letter case.
const WORDS: [&str; 7] = ["n/a", "na", "n.a.", "k.a.", "nan", "null", "none"];
/// As R, Excel, SQL and pandas save an empty cell.
const SAVED: [&str; 7] = ["NA", "#N/A", "\\N", "NULL", "NaN", "nan", "<NA>"];

/// Empty, a stand-in, a spreadsheet's error, or only punctuation.
pub fn is_missing(text: &str) -> bool {
    let is_error = text.starts_with('#')
        && text.len() < 10
        && !text.contains(char::is_lowercase)
        && text.ends_with(['!', '?', 'A']);
    is_error
        || !text.contains(char::is_alphanumeric)
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// The same, or an answer that there is nothing to tell.
pub fn says_nothing(text: &str) -> bool {
    let text = text.trim().trim_end_matches(['.', '。']);
    is_missing(text) || ["false", "no", "无"].iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether a label is far more likely an empty cell that some program filled.
pub fn is_saved_gap(label: &str) -> bool {
    SAVED.contains(&label)
}
