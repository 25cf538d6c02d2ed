//! Bytes to UTF-8, by a byte-order mark or by the encoding that the user names.
//!
//! Nothing is guessed, and bytes that do not decode are an error, never replacement characters.

use std::{
    io::{self, BufRead, BufReader, Cursor, Read},
    sync::Arc,
};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::source::{Source, Stream};
use crate::records::{NOT_UTF8, SIZE_LIMIT};

/// The stream as UTF-8 without a byte-order mark.
///
/// UTF-8 passes unchecked, so that its reader can refuse one line and keep the others.
pub fn utf8(mut stream: Stream, named: Option<&'static Encoding>) -> Box<dyn Read + Send> {
    let (encoding, mark) = Encoding::for_bom(stream.head()).unwrap_or((named.unwrap_or(UTF_8), 0));
    stream.skip(mark);
    if encoding == UTF_8 {
        return Box::new(stream);
    }
    Box::new(Decoded {
        bytes: BufReader::with_capacity(64 << 10, stream),
        decoder: Some(encoding.new_decoder_without_bom_handling()),
        text: Cursor::default(),
        line: 1,
    })
}

/// All of a source's text.
pub fn whole_text(
    source: &Arc<Source>,
    named: Option<&'static Encoding>,
) -> anyhow::Result<String> {
    let mut bytes = Vec::with_capacity(source.size.unwrap_or(0).min(SIZE_LIMIT as u64) as usize);
    copy_within_limit(utf8(source.open()?, named), &mut bytes, "the document")?;
    Ok(checked(&bytes, 1)?.to_owned())
}

/// Copies all of something that may be no larger than a document. `what` opens the refusal.
pub fn copy_within_limit(
    from: impl Read,
    to: &mut impl io::Write,
    what: &str,
) -> anyhow::Result<()> {
    let size = io::copy(&mut from.take(SIZE_LIMIT as u64 + 1), to)?;
    anyhow::ensure!(
        size <= SIZE_LIMIT as u64,
        "{what} is larger than the limit of 64 MiB; split it"
    );
    Ok(())
}

/// The bytes as text, or an error that gives their line, counted from `first_line`.
pub fn checked(bytes: &[u8], first_line: u64) -> anyhow::Result<&str> {
    simdutf8::compat::from_utf8(bytes).map_err(|error| {
        let line = first_line + line_ends(&bytes[..error.valid_up_to()]);
        anyhow::anyhow!("line {line}: {NOT_UTF8}")
    })
}

/// How many lines end in the bytes, with any of `\n`, `\r\n` and `\r`.
pub fn line_ends(bytes: &[u8]) -> u64 {
    let lone_returns =
        memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', bytes).count() + lone_returns.count()) as u64
}

struct Decoded {
    bytes: BufReader<Stream>,
    /// `None` after the end.
    decoder: Option<Decoder>,
    text: Cursor<Vec<u8>>,
    line: u64,
}

impl Read for Decoded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.fill_buf()?.is_empty() {
            let Some(decoder) = &mut self.decoder else { break };
            let bytes = self.bytes.fill_buf()?;
            let last = bytes.is_empty();
            let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
            let mut text = vec![0; room.unwrap_or_default()];
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(bytes, &mut text, last);
            text.truncate(written);
            self.line += memchr::memchr_iter(b'\n', &text).count() as u64;
            if let DecoderResult::Malformed(..) = result {
                let (line, encoding) = (self.line, decoder.encoding().name());
                let cause =
                    format!("line {line}: the bytes are not {encoding}; name the right --encoding");
                return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
            }
            self.bytes.consume(read);
            self.text = Cursor::new(text);
            self.decoder.take_if(|_| last);
        }
        self.text.read(buffer)
    }
}
