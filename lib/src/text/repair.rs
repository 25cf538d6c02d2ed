//! Repairing text without losing anything: NFKC, radicals to ideographs, and no invisible
//! characters. What NFKC would corrupt is left alone, and so is the script.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, char::decompose_compatible};

use super::{
    characters::{from_radical, is_common_han, is_emoji, is_traditional},
    fold::is_invisible,
    lexicon::is_unspaced,
};

/// How many characters on each side show whether text is traditional.
const CONTEXT: usize = 60;

/// The marks that NFKC would make ASCII.
fn is_chinese_punctuation(c: char) -> bool {
    matches!(c, '，' | '！' | '？' | '：' | '；' | '（' | '）' | '～')
}

/// Whether no repair touches the character, whatever stands around it.
fn is_sound(c: char) -> bool {
    matches!(c, ' '..='~' | '\n' | '\t' | '\r' | '\u{c}' | '\u{3001}'..='\u{3011}' | '—' | '–' | '‘' | '’' | '“' | '”' | '·')
        || is_common_han(c)
        || is_chinese_punctuation(c)
}

/// The repaired text. Repairing it again changes nothing.
pub fn repaired(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    // One repair can change what stands beside another character, and so what becomes of that.
    while let Some(changed) = repaired_once(&text).filter(|changed| *changed != text) {
        text = changed.into();
    }
    text
}

/// `None` when there is nothing to look at.
fn repaired_once(text: &str) -> Option<String> {
    let next_doubt = |from: usize| text[from..].find(|c| !is_sound(c)).map(|at| from + at);
    let mut doubt = Some(next_doubt(0)?);
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    // Characters to normalise together, since an accent joins the letter before it.
    let mut run = String::new();
    while let Some(start) = doubt {
        out += &text[copied..start];
        run.extend(out.ends_with(|c: char| c.is_ascii_alphabetic()).then(|| out.pop()).flatten());
        copied = text[start..].find(is_sound).map_or(text.len(), |at| start + at);
        let mut in_flag = false;
        for (at, c) in text[start..copied].char_indices() {
            let (before, after) = (&text[..start + at], &text[start + at + c.len_utf8()..]);
            // The flags of Scotland and Wales are spelled in tag characters.
            in_flag = c == '🏴' || in_flag && matches!(c, '\u{e0020}'..='\u{e007f}');
            if in_flag || is_needed_joiner(c, before, after) || would_be_corrupted(c, before, after)
            {
                out.extend(run.drain(..).nfkc());
                out.push(c);
            } else if !is_invisible(c) && (!c.is_control() || c.is_whitespace()) {
                run.push(ideograph(c, before, after));
            }
        }
        out.extend(run.drain(..).nfkc());
        doubt = next_doubt(copied);
    }
    Some(out + &text[copied..])
}

fn ideograph(c: char, before: &str, after: &str) -> char {
    // Unicode sends this radical to traditional 戶, but PDFs use it for 户 too.
    let around = || before.chars().rev().take(CONTEXT).chain(after.chars().take(CONTEXT));
    if c == '\u{2f3e}' && !around().any(is_traditional) { '户' } else { from_radical(c) }
}

/// A joiner inside an emoji, or in a script whose letters it shapes.
fn is_needed_joiner(c: char, before: &str, after: &str) -> bool {
    let shaped = |c: char| matches!(c, '\u{600}'..='\u{dff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{18af}' | '\u{fb50}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
    let in_emoji = || {
        before.ends_with(|c| is_emoji(c) || c == '\u{fe0f}')
            && after.starts_with(|c| is_emoji(c) || matches!(c, '↔' | '↕'))
    };
    matches!(c, '\u{200c}' | '\u{200d}') && before.ends_with(shaped)
        || c == '\u{200d}' && in_emoji()
}

fn would_be_corrupted(c: char, before: &str, after: &str) -> bool {
    let (mut first, mut has_digit, mut length) = (None, false, 0);
    decompose_compatible(c, |part| {
        (first, has_digit, length) =
            (first.or(Some(part)), has_digit || part.is_ascii_digit(), length + 1);
    });
    let plain_digit = matches!(c, '０'..='９' | '\u{1d7ce}'..='\u{1d7ff}');
    let raised = matches!(c, '\u{2070}'..='\u{209f}' | '\u{2b0}'..='\u{2b8}' | '\u{1d2c}'..='\u{1d6a}' | 'ª' | 'º' | '™' | '℠');
    let beside_chinese = |c| is_unspaced(c) || c == '…' || is_chinese_punctuation(c);
    // `10²`, `1½` and `①5` would become other numbers, and `´` a space with an accent.
    has_digit && !plain_digit
        || raised
        // Thai and Lao vowels, lone Korean letters, primes and emoji that are typed as one character.
        || matches!(c, '\u{e33}' | '\u{eb3}' | '\u{3131}'..='\u{3163}' | '″' | '‴' | '\u{1f200}'..='\u{1f251}')
        // An invisible plus or comma keeps two numbers apart.
        || matches!(c, '\u{2061}'..='\u{2064}') && before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric)
        || first == Some(' ') && length > 1
        || c == '…' && (before.ends_with(beside_chinese) || after.starts_with(beside_chinese))
        || first != Some(c) && after.starts_with('\u{fe0f}')
}
