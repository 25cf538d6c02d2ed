//! The text in poppler's description of a PDF's layout.
//!
//! Its plain output drops a hyphen at the end of a line, which turns `10-` and `15%` into `1015%`.

use anyhow::Result;
use quick_xml::{Reader, escape::unescape, events::Event};

/// Each page's lines in reading order, with a blank line after each flow of text.
pub fn pages(xml: &str) -> Result<Vec<String>> {
    let (mut reader, mut pages, mut text) = (Reader::from_str(xml), Vec::new(), String::new());
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event()? {
            Event::Start(tag) if tag.name().into_inner() == "word" => {
                let span = reader.read_to_end(tag.name())?;
                text.extend((!text.is_empty() && !text.ends_with('\n')).then_some(' '));
                text += &unescape(&xml[span.start as usize..span.end as usize])?;
            }
            Event::End(tag) => match tag.name().into_inner() {
                "line" | "flow" => text.push('\n'),
                "page" => pages.push(std::mem::take(&mut text)),
                _ => {}
            },
            Event::Eof => return Ok(pages),
            _ => {}
        }
    }
}
