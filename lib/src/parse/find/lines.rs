//! Statements in lines: `KEY: value` under any Markdown, several to a line, a key or heading with
//! its value below, two-cell table rows, and `【KEY】value`.

use std::borrow::Cow;

use super::{
    Segment, Setting, Statement,
    preface::{heading, is_fence},
};
use crate::{
    parse::{
        fit::is_just_a_label,
        json::Node,
        schema::{Form, KeyMatch, Schema, fold_key, split_hint},
        vocabulary::WORDS,
    },
    text::{
        fold::narrow,
        lexicon::is_letter,
        places::{each_place, split_lines},
    },
};

/// How far before its colon a key may start.
const KEY_REACH: usize = 160;

/// A key in a line.
struct Keyed<'a> {
    found: KeyMatch,
    key: &'a str,
    /// Where the key's clause starts, and where its value does.
    start: usize,
    value: usize,
}

/// The text without the bullets, numbering, emphasis and emoji that open it.
pub fn undecorated(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        // What is left of `<b>`, `[x]` or `a)` once its first mark is gone.
        if let Some(rest) = ["b>", "strong>", "x] ", "X] "]
            .iter()
            .find_map(|mark| text.strip_prefix(mark))
            .or_else(|| text.strip_prefix(|c: char| c.is_ascii_lowercase())?.strip_prefix(") "))
        {
            text = rest;
            continue;
        }
        let after =
            text.trim_start_matches(|c: char| c.is_numeric() || "一二三四五六七八九十".contains(c));
        let dotted = after
            .strip_prefix('.')
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        match after
            .strip_prefix(['.', ')', '、', '）', '．', '\u{fe0f}'])
            .filter(|_| after.len() < text.len())
        {
            Some(rest) if dotted => {
                text = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.')
            }
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

/// A list item without its bullet or number.
pub fn bullet(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let after = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[&str] =
        if after.len() < line.len() { &[". ", ") ", "、"] } else { &["- ", "* ", "+ ", "• "] };
    marks.iter().find_map(|mark| after.strip_prefix(mark)).map(str::trim)
}

/// Adds the segment's statements, and says whether it is nothing but plain `KEY: value` lines.
pub fn collect<'a>(
    segment: &Segment<'a>,
    schema: &Schema,
    statements: &mut Vec<Statement<'a>>,
) -> bool {
    if segment.text.trim().is_empty() {
        return true;
    }
    let lines: Vec<_> = split_lines(segment.text).collect();
    let keys: Vec<Vec<Keyed<'_>>> = lines.iter().map(|line| keys_in(line, schema)).collect();
    let page = Page { lines: &lines, keys: &keys, segment, schema };
    for (index, keys) in keys.iter().enumerate() {
        statements.extend((0..keys.len()).filter_map(|place| page.statement(index, place)));
    }
    let unkeyed = lines.iter().zip(&keys).filter(|(_, keys)| keys.is_empty());
    statements.extend(unkeyed.filter_map(|(line, _)| correction(line, schema)));
    let is_plain = |line: &&str| {
        let key = line.split_once(':').map_or("*", |(key, _)| key);
        line.trim().is_empty()
            || key.chars().all(|c| c.is_alphanumeric() || c == '_' || c == ' ')
                && key.split(' ').count() < 4
    };
    lines.iter().all(is_plain)
}

/// `Correction: SELL`, whose key is only a mark of finality.
fn correction<'a>(line: &'a str, schema: &Schema) -> Option<Statement<'a>> {
    let property = schema.main_property()?;
    let Form::Label(labels) = schema.form_of(property) else { return None };
    let colon = line[..line.floor_char_boundary(KEY_REACH)].find([':', '：'])?;
    let (key, value) = (&line[..colon], &line[line.ceil_char_boundary(colon + 1)..]);
    let (key, value) = (fold_key(undecorated(key)), tidy(value, line));
    let is_marked = WORDS.final_marks.contains(&key) || WORDS.reversals.strip(&key) == Some("");
    (is_marked && is_just_a_label(value, labels)).then(|| {
        Statement::new(
            KeyMatch { property, is_final: true },
            Node::Bare(value.into()),
            Setting::Keyed,
        )
    })
}

fn keys_in<'a>(line: &'a str, schema: &Schema) -> Vec<Keyed<'a>> {
    let find = |key: &str| schema.root().keys.find(key);
    let mut keys: Vec<Keyed<'_>> = Vec::new();
    if line.is_empty() {
        return keys;
    }
    // 0x9a and 0x91 end the full-width colon and `】`.
    let is_mark = |byte| (byte == b':') | (byte == b'=') | (byte == 0x9a) | (byte == 0x91);
    each_place(line.as_bytes(), is_mark, |last| {
        let end = last + 1;
        let Some(mark) = line.get(..end).and_then(|before| before.chars().next_back()) else {
            return;
        };
        let (from, at) = (keys.last().map_or(0, |last| last.value), end - mark.len_utf8());
        let reach = line.ceil_char_boundary(at.saturating_sub(KEY_REACH).max(from));
        let before = &line[reach.min(at)..at];
        let found = match mark {
            '】' => before
                .rfind('【')
                .and_then(|open| Some((open, find(undecorated(&before[open..]))?))),
            '=' if line[end..].starts_with('=') => None,
            ':' | '：' | '=' => key_before(before, reach == from, keys.last(), schema),
            _ => None,
        };
        // In free text, a key followed by a whole sentence is part of that text.
        let in_text = keys
            .last()
            .is_some_and(|last| matches!(schema.form_of(last.found.property), Form::Text(_)));
        let is_prose = |found: KeyMatch| {
            let words = line[end..line.floor_char_boundary(end + KEY_REACH)]
                .split([',', ';', '|', '('])
                .next()
                .unwrap_or_default();
            in_text
                && !matches!(schema.form_of(found.property), Form::Text(_))
                && words.split_whitespace().nth(3).is_some()
        };
        if let Some((offset, found)) = found.filter(|&(_, found)| !is_prose(found)) {
            let value = line.len()
                - line[end..]
                    .strip_prefix([':', '：'])
                    .filter(|_| mark == '】')
                    .unwrap_or(&line[end..])
                    .len();
            keys.push(Keyed {
                found,
                key: undecorated(&before[offset..]),
                start: reach + offset,
                value,
            });
        }
    });
    if keys.is_empty() {
        keys.extend(
            table_row(line, schema)
                .or_else(|| tabbed_row(line, schema))
                .or_else(|| title(line, schema)),
        );
    }
    keys
}

/// The key that ends the text, and where its clause starts. `is_whole` says that the text reaches
/// back to the start of the line or to the value of the `previous` key.
fn key_before(
    before: &str,
    is_whole: bool,
    previous: Option<&Keyed<'_>>,
    schema: &Schema,
) -> Option<(usize, KeyMatch)> {
    let find =
        |start: usize| Some((start, schema.root().keys.find(undecorated(&before[start..]))?));
    let name = split_hint(before).0;
    let ends_clause = |&(at, c): &(usize, char)| match narrow(c) {
        ',' | ';' | '|' | '。' | '—' | '·' => true,
        '>' => name[..at].ends_with(is_letter) && !name[at + c.len_utf8()..].trim().is_empty(),
        ':' => {
            name[..at].ends_with(|c: char| c.is_ascii_digit())
                && undecorated(name).starts_with("Step ")
        }
        '.' | '!' | '-' | '–' | '/' => name[at + c.len_utf8()..].starts_with(' ') && at > 0,
        _ => false,
    };
    let clause = name.char_indices().rev().find(ends_clause).map(|(at, c)| at + c.len_utf8());
    let start = clause.or((is_whole && previous.is_none()).then_some(0));
    if let Some((start, found)) = start.and_then(find) {
        let sentence = before[..start].rsplit(['.', '。']).next().unwrap_or_default();
        return (!WORDS.conditions.occurs_in(sentence)).then_some((start, found));
    }
    // After a value of one word, or in brackets, the next property needs no punctuation.
    let previous = previous.filter(|previous| {
        is_whole && !matches!(schema.form_of(previous.found.property), Form::Text(_))
    })?;
    let value = name.len() - name.trim_start_matches([' ', '*']).len();
    let starts = name
        .rfind(['(', '（'])
        .into_iter()
        .chain(name[value..].find([' ', '\t', '\u{3000}']).map(|at| value + at));
    starts.filter_map(find).find(|(_, found)| found.property != previous.found.property)
}

/// `| KEY | value |`.
fn table_row<'a>(line: &'a str, schema: &Schema) -> Option<Keyed<'a>> {
    let (key, value) = line.trim().strip_prefix('|')?.trim_end_matches('|').split_once('|')?;
    let is_header = || schema.root().keys.find(value.trim()).is_some();
    let found = schema
        .root()
        .keys
        .find(undecorated(key))
        .filter(|_| !value.contains('|') && !is_header())?;
    Some(Keyed { found, key: key.trim(), start: 0, value: line.find('|')? + key.len() + 2 })
}

/// Two cells with a tab between them, as `ingest` writes the rows of a web page's table.
fn tabbed_row<'a>(line: &'a str, schema: &Schema) -> Option<Keyed<'a>> {
    let tab = memchr::memchr(b'\t', line.as_bytes())?;
    let (key, value) = (&line[..tab], line.trim_end().get(tab + 1..)?);
    let find = |key: &str| schema.root().keys.find(key.trim());
    let found = find(key).filter(|_| !value.contains('\t') && find(value).is_none())?;
    Some(Keyed { found, key: key.trim(), start: 0, value: key.len() + 1 })
}

/// A heading, or a line in bold, that is only a key.
fn title<'a>(line: &'a str, schema: &Schema) -> Option<Keyed<'a>> {
    let is_title = heading(line).is_some()
        || line.trim_start().starts_with("**") && line.trim_end().ends_with("**");
    let key = Some(line)
        .filter(|line| is_title && line.len() < KEY_REACH)
        .map(undecorated)?
        .trim_end_matches(['#', ' ', '\r']);
    Some(Keyed { found: schema.root().keys.find(key)?, key, start: 0, value: line.len() })
}

/// A segment's lines, each with its keys.
struct Page<'p, 'a> {
    lines: &'p [&'a str],
    keys: &'p [Vec<Keyed<'a>>],
    segment: &'p Segment<'a>,
    schema: &'p Schema,
}

impl<'a> Page<'_, 'a> {
    fn statement(&self, index: usize, place: usize) -> Option<Statement<'a>> {
        let (line, keyed) = (self.lines[index], &self.keys[index][place]);
        let following = self.keys[index].get(place + 1);
        let form = self.schema.form_of(keyed.found.property);
        let mut value = tidy(
            &line[keyed.value..following.map_or(line.len(), |next| next.start.max(keyed.value))],
            line,
        );
        // YAML's marks for a block of text below.
        if matches!(value, "|" | "|-" | ">" | ">-") {
            value = "";
        }
        if following.is_some() {
            value = value.trim_end_matches([',', ';', '，', '；', '|', '—', '·', '/', '-', ' ']);
        }
        let (value, last_line, setting) = match form {
            _ if following.is_some() => (Node::bare(value.into()), None, Setting::Keyed),
            _ if value.is_empty() => {
                let (value, last_line) = self.below(index, form)?;
                (value, last_line, Setting::Below)
            }
            Form::Text(None) if !line.trim_start().starts_with('|') => {
                let more = self.run_from(index + 1).take_while(|&(_, line)| {
                    !line.trim().is_empty() && bullet(line).is_none() && !has_key_like_start(line)
                });
                let (last, text) = more
                    .fold((index, Cow::from(value)), |(_, text), (last, line)| {
                        (last, text + "\n" + line.trim_end())
                    });
                (Node::bare(text), Some(last), Setting::Keyed)
            }
            _ => (Node::bare(value.into()), Some(index), Setting::Keyed),
        };
        let cut = self.segment.cut && last_line == Some(self.lines.len() - 1);
        let value = match value {
            Node::List { mut items, .. } if cut => {
                items.last_mut().into_iter().for_each(|last| *last = Node::Cut("".into()));
                Node::List { items, cut }
            }
            value if cut => Node::Cut(value.words().unwrap_or_default().to_owned().into()),
            value => value,
        };
        let name = &self.schema.root().properties[keyed.found.property].name;
        let key = keyed.key.trim_end_matches(['*', '_', '`', ' ']);
        Some(Statement {
            alias: (!key.eq_ignore_ascii_case(name)).then(|| key.to_owned()),
            ..Statement::new(keyed.found, value, setting)
        })
    }

    /// The lines from here to the next key, heading or fence.
    fn run_from(&self, start: usize) -> impl Iterator<Item = (usize, &'a str)> {
        let lines = self.lines.iter().copied().enumerate().skip(start);
        lines.take_while(|&(index, line)| {
            self.keys[index].is_empty() && heading(line).is_none() && !is_fence(line)
        })
    }

    /// The value under a key or heading, and its last line.
    fn below(&self, index: usize, form: &Form) -> Option<(Node<'a>, Option<usize>)> {
        let Some(first) = (index + 1..self.lines.len())
            .find(|&at| !self.lines[at].trim().is_empty() && !is_fence(self.lines[at]))
        else {
            let cut = self.segment.cut.then(|| Node::Cut("".into()));
            return self.segment.then.clone().or(cut).map(|node| (node, None));
        };
        let run = || self.run_from(first).filter(|(_, line)| !line.trim().is_empty());
        let (_, line) = run().next()?;
        if let Form::Text(None) = form {
            let lines: Vec<_> = self
                .run_from(first)
                .take_while(|(at, line)| *at == first || !is_other_key(line))
                .collect();
            let text = lines.iter().map(|(_, line)| line.trim_end()).collect::<Vec<_>>().join("\n");
            return Some((
                Node::bare(text.trim().to_owned().into()),
                lines.last().map(|&(at, _)| at),
            ))
            .filter(|_| !is_other_key(line));
        }
        // A list of options, one to a line, is no choice among them.
        let is_option = |(_, line): (usize, &str)| matches!(form, Form::Label(labels) if is_just_a_label(line.split_inclusive(['.', ')']).next().unwrap_or_default(), labels));
        if run().take(2).filter(|&line| is_option(line)).count() == 2 {
            return None;
        }
        let items: Vec<_> =
            run().map_while(|(at, line)| Some((at, Node::bare(bullet(line)?.into())))).collect();
        match items.last().map(|&(at, _)| at) {
            Some(last) => Some((
                Node::List { items: items.into_iter().map(|(_, item)| item).collect(), cut: false },
                Some(last),
            )),
            None => {
                Some((Node::bare(line.trim().into()), Some(first))).filter(|_| !is_other_key(line))
            }
        }
    }
}

fn has_key_like_start(line: &str) -> bool {
    line.split_once([':', '：'])
        .is_some_and(|(key, _)| key.chars().count() < 40 && key.split_whitespace().count() < 4)
}

/// `RISK_PLAN:`, a key that the schema lacks.
fn is_other_key(line: &str) -> bool {
    line.split_once(':').is_some_and(|(key, _)| {
        key.len() > 2 && key.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    })
}

/// The value without the emphasis that closes its key or its line, or a table's last bar.
fn tidy<'a>(value: &'a str, line: &str) -> &'a str {
    let mut value = value.trim();
    if line.trim_start().starts_with('|') {
        value = value.split('|').next().unwrap_or_default().trim_end();
    }
    let after_key = value.trim_start_matches(['*', '_']);
    if after_key.is_empty()
        || after_key.starts_with(char::is_whitespace)
        || value.matches("**").count() % 2 == 1
    {
        value = after_key.trim_start();
    }
    if value.ends_with("**") && value.matches("**").count() % 2 == 1 {
        value.trim_end_matches('*').trim_end()
    } else {
        value
    }
}
