//! The text of a Word file, with tracked changes accepted, and its notes at the end.

use std::fs::File;

use anyhow::{Context, Result, ensure};
use quick_xml::{Reader, escape::unescape, events::Event};
use zip::ZipArchive;

use crate::{io::decode::copy_within_limit, text::characters::raised};

/// Deleted or moved text, a drawing's second copy, and a paragraph's settings, which list tab stops.
const UNSEEN: [&str; 5] = ["del", "moveFrom", "Fallback", "pPr", "rPrChange"];

pub fn text(file: File) -> Result<String> {
    const DAMAGED: &str = "it is no Word file, or has a password; save it as .docx again";
    let (mut archive, mut text) = (ZipArchive::new(file).ok().context(DAMAGED)?, String::new());
    ensure!(archive.index_for_name("word/document.xml").is_some(), DAMAGED);
    for name in ["word/document.xml", "word/footnotes.xml", "word/endnotes.xml"] {
        let Some(index) = archive.index_for_name(name) else { continue };
        let mut xml = Vec::new();
        copy_within_limit(archive.by_index(index)?, &mut xml, "unpacked, it")?;
        read(str::from_utf8(&xml)?, &mut text).context(DAMAGED)?;
    }
    Ok(text.trim_end().into())
}

fn read(xml: &str, text: &mut String) -> Result<()> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut is_raised, mut is_hidden) = (false, false);
    loop {
        match reader.read_event()? {
            Event::Start(tag) => match tag.local_name().into_inner() {
                name if UNSEEN.contains(&name) => _ = reader.read_to_end(tag.name())?,
                "r" => (is_raised, is_hidden) = (false, false),
                "vertAlign" => is_raised = tag.contains("superscript"),
                // Plain text could not show that struck text no longer holds.
                "vanish" | "strike" | "dstrike" => {
                    let value = tag.try_get_attribute("w:val")?;
                    is_hidden |=
                        value.is_none_or(|own| !matches!(&*own.value, "0" | "false" | "off"));
                }
                "t" if !is_hidden => {
                    let span = reader.read_to_end(tag.name())?;
                    let piece = unescape(&xml[span.start as usize..span.end as usize])?;
                    text.extend(piece.chars().map(|c| if is_raised { raised(c) } else { c }));
                }
                "tab" => text.push('\t'),
                "br" | "cr" => text.push('\n'),
                "noBreakHyphen" => text.push('-'),
                // The parts of an equation, whose digits would run together.
                "den" => text.push('/'),
                "sup" => text.push('^'),
                // A character of a symbol font, which has no meaning outside it.
                "sym" => text.push(char::REPLACEMENT_CHARACTER),
                _ => {}
            },
            Event::End(tag) if tag.local_name().into_inner() == "p" => text.push('\n'),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
