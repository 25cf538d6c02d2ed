//! What a quote may skip without an ellipsis: page numbers and running headers, subtitle cues,
//! and the prefixes of chat messages. Two speakers' words are never one quote.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::text::{harmless::At, tokens::Tokens};

/// No line of layout is longer.
const LONGEST_LINE: usize = 160;
/// How far a message's prefix, or another page's header, is sought.
const REACH: usize = 2000;
const PAGES_REACH: usize = 20_000;
/// How many lines of other speakers, or of page furniture, one gap may hold.
const MOST_LINES: usize = 8;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the built-in patterns are well formed")
}

static PAGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^[-–—\[( ]*(?:[Pp]age |[Pp]\. ?|第 ?)?(?:[0-9]{1,4}|[ivx]{1,6})(?: ?(?:/|of) ?[0-9]{1,4})?(?: ?页)?(?:[ ,，/]*共 ?[0-9]{1,4} ?页)?[-–—\]) ]*$",
    )
});

/// A time, with any date before it, as messengers export them.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    let date =
        r"(?:[0-9]{1,4}[-/.年][0-9]{1,2}[-/.月][0-9]{1,4}日?[,T ]*|(?:Today|Yesterday) at )?";
    regex(&format!(
        r"[\[(]?{date}(?:[上下]午 ?)?[0-9]{{1,2}}:[0-9]{{2}}(?::[0-9]{{2}})?(?:[ \x{{202f}}]?[AaPp][Mm])?[\])]?"
    ))
});

/// The start of the line that holds a byte, if it is near.
fn line_start(text: &str, at: usize) -> Option<usize> {
    let from = at.saturating_sub(REACH);
    memchr::memrchr2(b'\n', b'\x0c', &text.as_bytes()[from..at])
        .map(|offset| from + offset + 1)
        .or((from == 0).then_some(0))
}

/// The line from here, as far as layout could reach, and the start of the next if that is near.
fn line_at(text: &str, start: usize) -> (&str, Option<usize>) {
    let near = &text[start..text.floor_char_boundary(start + REACH)];
    match memchr::memchr2(b'\n', b'\x0c', near.as_bytes()) {
        Some(end) => (near[..end].trim_end(), Some(start + end + 1)),
        None => (near, None),
    }
}

/// The lines from here on that are not blank, each with its start and the start of the next.
fn lines_from(text: &str, start: usize) -> impl Iterator<Item = (&str, Range<usize>)> {
    let mut next = Some(start);
    let all = std::iter::from_fn(move || {
        let start = next?;
        let line;
        (line, next) = line_at(text, start);
        Some((line, start..next.unwrap_or(start + line.len())))
    });
    all.take(16 * MOST_LINES).filter(|(line, _)| !line.trim().is_empty())
}

/// Whether a text may hold any layout that a quote can skip.
pub fn may_be_in(text: &str) -> bool {
    let marked =
        |line: &str| line[..line.floor_char_boundary(LONGEST_LINE / 2)].contains([':', '：']);
    text.contains('\u{c}') || text.split('\n').skip(1).any(marked)
}

/// The places where a quote may go on, when its words so far end at `end` and the source's next
/// word, at `next`, is on a later line.
pub fn resumptions(text: &str, end: usize, next: usize) -> Vec<usize> {
    let Some(start) = line_start(text, next).filter(|&start| start >= end) else {
        return Vec::new();
    };
    let mut places = after_page_furniture(text, end, start);
    places.extend(after_cue(text, start));
    places.extend(after_prefix(text, end, start));
    places
}

fn after_cue(text: &str, start: usize) -> Option<usize> {
    let mut lines = lines_from(text, start).peekable();
    lines.next_if(|(line, _)| line.trim().bytes().all(|byte| byte.is_ascii_digit()));
    lines
        .next()
        .filter(|(line, _)| {
            line.contains(" --> ") && line.trim_start().starts_with(|c: char| c.is_ascii_digit())
        })
        .map(|(_, span)| span.end)
}

fn after_page_furniture(text: &str, end: usize, start: usize) -> Vec<usize> {
    let ahead = &text.as_bytes()[end..text.len().min(start + 3 * LONGEST_LINE)];
    let Some(feed) = memchr::memchr(b'\x0c', ahead).map(|at| end + at) else { return Vec::new() };
    let furniture = lines_from(text, start)
        .take(4)
        .take_while(|(line, span)| is_furniture(text, line.trim(), span, feed));
    // What is skipped must reach the form feed, or it is not beside it.
    let reaches = |&after: &usize| after > feed || text[after..feed].trim().is_empty();
    furniture.map(|(_, span)| span.end).filter(reaches).collect()
}

fn is_furniture(text: &str, line: &str, span: &Range<usize>, feed: usize) -> bool {
    if line.len() > LONGEST_LINE {
        return false;
    }
    let tokens = Tokens::of(line);
    let is_prose = line.ends_with(['.', '。', ',', '，', '!', '?', '！', '？', ';', '；'])
        || (0..tokens.len()).any(|at| At(&tokens, at).denies());
    let is_title = line.split(' ').filter(|word| word.starts_with(char::is_uppercase)).count() * 3
        >= 2 * line.split(' ').count().max(2);
    // A blank line parts it from the body, which is on the side away from the form feed.
    let set_apart = if span.start > feed {
        line_at(text, span.end).0.trim().is_empty()
    } else {
        text[..span.start].trim_end_matches([' ', '\r']).ends_with("\n\n")
            || text[..span.start].ends_with("\n\r\n")
    };
    let is_heading =
        set_apart && !line.starts_with(char::is_lowercase) && !line.contains(['，', '。']);
    PAGE_NUMBER.is_match(line)
        || !is_prose && (is_title || is_heading || recurs_beside_a_feed(text, line, feed))
}

/// Whether the same words, but for a page number, stand beside another page's form feed.
fn recurs_beside_a_feed(text: &str, line: &str, feed: usize) -> bool {
    let words = line.trim_matches(|c: char| !c.is_alphabetic());
    let (from, bytes) = (feed.saturating_sub(PAGES_REACH), text.as_bytes());
    let feeds = memchr::memchr_iter(b'\x0c', &bytes[from..bytes.len().min(feed + PAGES_REACH)])
        .map(|at| from + at);
    let mut others = feeds
        .chain([0, bytes.len()])
        .filter(|other| other.abs_diff(feed) > 2 * line.len() + 16)
        .take(16);
    let near = |at: usize| {
        &bytes[at.saturating_sub(line.len() + 16)..bytes.len().min(at + line.len() + 16)]
    };
    words.len() > 3
        && others.any(|other| memchr::memmem::find(near(other), words.as_bytes()).is_some())
}

fn name(label: &str) -> Option<&str> {
    let name = label.trim_matches(|c: char| c.is_whitespace() || "-–—,<>*\u{200e}".contains(c));
    let is_name = name.split(' ').count() <= 4
        && (1..=32).contains(&name.chars().count())
        && !name.contains(['。', '，', ',', '!', '?', '<']);
    is_name.then_some(name)
}

/// The speaker that a line's prefix names, and the prefix's length.
fn prefix<'t>(text: &'t str, line: &'t str, start: usize) -> Option<(&'t str, usize)> {
    let head = &line[..line.floor_char_boundary(LONGEST_LINE)];
    let colon = |from: usize| {
        head[from..]
            .match_indices([':', '：', '>'])
            .next()
            .map(|(at, mark)| (from + at, from + at + mark.len()))
    };
    let has_time = head
        .as_bytes()
        .array_windows()
        .any(|[a, b, c]: &[u8; 3]| a.is_ascii_digit() && *b == b':' && c.is_ascii_digit());
    let stamp = has_time.then(|| STAMP.find(head)).flatten();
    let stamped = stamp.and_then(|stamp| match name(&head[..stamp.start()]) {
        Some(_) if head[..stamp.start()].contains([':', '：']) => None,
        Some(speaker) if head[stamp.end()..].trim().is_empty() => Some((speaker, line.len())),
        Some(speaker) => colon(stamp.end())
            .filter(|&(at, _)| head[stamp.end()..at].trim().is_empty())
            .map(|(_, end)| (speaker, end)),
        None if stamp.start() > 4 => None,
        None => match colon(stamp.end()) {
            Some((at, end)) => Some((name(&head[stamp.end()..at])?, end)),
            None => name(&line[stamp.end()..])
                .filter(|name| !name.starts_with(char::is_lowercase))
                .map(|speaker| (speaker, line.len())),
        },
    });
    // With no time, only a label that opens several lines is taken for a speaker.
    stamped.or_else(|| {
        let (at, end) = colon(0)
            .filter(|&(at, _)| !head[..at].ends_with(|c: char| c.is_ascii_digit()) || !has_time)?;
        let is_markup = head[at..].starts_with('>')
            && (!head.starts_with('<') || at <= 3 || line.contains("</"));
        let speaker = name(&head[..at]).filter(|_| !is_markup)?;
        let near = &text[text.floor_char_boundary(start.saturating_sub(REACH))
            ..text.floor_char_boundary(start + REACH)];
        (near.lines().filter(|other| other.starts_with(&head[..end])).count() > 1)
            .then_some((speaker, end))
    })
}

/// Who speaks at each of two bytes, where that is not one person.
pub fn two_speakers(text: &str, places: [usize; 2]) -> Option<[&str; 2]> {
    // Where each speaks only once, the labels of their own lines show it.
    let label = |at| {
        let (label, _) = text[line_start(text, at)?..at].split_once([':', '：'])?;
        name(label).filter(|name| {
            name.split(' ')
                .all(|word| !word.starts_with(|c: char| c.is_lowercase() || c.is_numeric()))
        })
    };
    let both = |[first, second]: [_; 2]| Option::zip(first, second);
    let (first, second) =
        both(places.map(|at| speaker_at(text, at))).or_else(|| both(places.map(label)))?;
    (first != second).then_some([first, second])
}

/// Who speaks at a byte, where the text is a chat.
fn speaker_at(text: &str, at: usize) -> Option<&str> {
    let starts = std::iter::successors(line_start(text, at), |&start| {
        line_start(text, start.checked_sub(1)?)
    });
    starts
        .take(4 * MOST_LINES)
        .take_while(|start| at - start < REACH)
        .find_map(|start| Some(prefix(text, line_at(text, start).0, start)?.0))
}

/// The start of the speaker's next message, past any interjections.
fn after_prefix(text: &str, end: usize, start: usize) -> Option<usize> {
    let first = line_at(text, start).0;
    // An interjector who speaks only once is known by the colon alone.
    first.contains([':', '：', '>']).then_some(())?;
    let own = speaker_at(text, end)?;
    let mut lines = lines_from(text, start)
        .take(MOST_LINES)
        .map(|(line, span)| (prefix(text, line, span.start), line, span.start))
        .peekable();
    lines.peek().filter(|(found, line, _)| {
        found.is_some()
            || line.split_once([':', '：']).is_some_and(|(label, _)| label.chars().count() <= 16)
    })?;
    lines.find_map(|(found, _, start)| {
        found.filter(|&(speaker, _)| speaker == own).map(|(_, length)| start + length)
    })
}
