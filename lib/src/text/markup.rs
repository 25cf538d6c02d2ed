//! Markdown and HTML in a text, which a reader does not see as words.
//!
//! Each function looks at the start of a text, and only a bounded way ahead.

/// Link targets and tags are longer only when they embed an image.
const REACH: usize = 1000;
/// Marks in brackets that Wikipedia's text is full of.
const NOTES: [&str; 5] = ["citation needed", "edit", "来源请求", "來源請求", "sic"];

fn near(text: &str, reach: usize) -> &str {
    &text[..text.floor_char_boundary(reach)]
}

/// The character that an entity such as `&amp;` stands for, and the entity's length.
pub fn entity(text: &str) -> Option<(char, usize)> {
    let name = text.strip_prefix('&')?;
    let length = name.bytes().take(12).position(|byte| byte == b';')? + 2;
    let resolved =
        quick_xml::escape::unescape_with(&text[..length], quick_xml::escape::resolve_html5_entity)
            .ok()?;
    Some((resolved.chars().next()?, length))
}

/// The length of a tag, and its name. In `x<y and z>w` there is none.
pub fn tag(text: &str) -> Option<(usize, &str)> {
    let ahead = near(text, REACH).strip_prefix('<')?;
    let inside = &ahead[..memchr::memchr2(b'<', b'>', ahead.as_bytes())
        .filter(|&at| ahead[at..].starts_with('>'))?];
    let bare = inside.trim_start_matches('/').trim_end_matches(['/', ' ']);
    let rest = bare.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let name = &bare[..bare.len() - rest.len()];
    // Capitals are more often a name in angle brackets, unless attributes follow.
    let is_tag = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && (rest.is_empty() && (name.len() <= 3 || !name.contains(char::is_uppercase))
            || rest.starts_with([' ', '\n']) && rest.contains("=\""));
    (is_tag || inside.starts_with("!--")).then_some((inside.len() + 2, name))
}

/// The length of `](target)`.
pub fn link_target(text: &str) -> Option<usize> {
    let target = near(text, REACH).strip_prefix("](")?;
    let mut depth = 1;
    let end = target.bytes().take_while(|byte| !matches!(byte, b'\n' | b']')).position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    })?;
    let address = target[..end].split(" \"").next().unwrap_or_default();
    (!address.contains(' ') && address.contains(['/', '.', '#'])).then_some(end + 3)
}

/// The length of a footnote's mark: `[12]`, `[1, 2]`, `[^a]`, `[注 3]`.
pub fn footnote(text: &str) -> Option<usize> {
    let opened = near(text, 32).strip_prefix(['[', '［', '【'])?;
    let (inside, closed) = opened.split_once([']', '］', '】'])?;
    let numbers = inside.trim_start_matches("note ").trim_start_matches(['注', '註', ' ']);
    let is_mark = |number: &str| {
        (1..=3).contains(&number.chars().count())
            && number.chars().all(|c| c.is_ascii_digit() || matches!(c, '０'..='９'))
    };
    let is_note = numbers.split([',', '-', '–']).map(str::trim).all(is_mark)
        || inside.starts_with('^')
        || NOTES.contains(&inside);
    // `[12](…)` is a link whose text is a number.
    (is_note && text.get(near(text, 32).len() - closed.len() - 1..).and_then(link_target).is_none())
        .then(|| near(text, 32).len() - closed.len())
}
