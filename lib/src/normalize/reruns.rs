//! `--last-by`: screening out all but the last record of each key, which only the end can tell.

use anyhow::Result;
use foldhash::HashMap;

use super::edit::{Book, Exclusion};
use crate::{
    io::{output::RecordWriter, spool::Spooled},
    records::{fields::Fields, scan::Scanner, splice::Splice},
};

/// Marks a spooled line as competing under a key. JSON has no raw tab, so one can part them.
pub fn write_key(key: &str, book: Book, out: &mut Vec<u8>) {
    out.push(if book == Book::Repaired { b'r' } else { b'o' });
    out.extend_from_slice(key.as_bytes());
    out.push(b'\t');
}

/// The key of a line that has one, whether it was repaired, and its record.
fn split(line: &str) -> (Option<(&str, bool)>, &str) {
    match line.split_once('\t').filter(|_| !line.starts_with('{')) {
        Some((key, record)) => (Some((&key[1..], key.starts_with('r'))), record),
        None => (None, line),
    }
}

/// Writes the spooled records. Returns how many were superseded, of those unchanged and of those repaired.
pub fn write(spooled: &Spooled, writer: &mut RecordWriter) -> Result<[u64; 2]> {
    let mut remaining: HashMap<String, u64> = HashMap::default();
    spooled.each(|lines| {
        lines
            .iter()
            .filter_map(|line| split(line).0)
            .for_each(|(key, _)| *remaining.entry(key.into()).or_default() += 1);
        Ok(())
    })?;
    let mut fields = Fields::default();
    let book = fields.book("normalize");
    let (mut scanner, mut splice, mut superseded) =
        (Scanner::new(&fields), Splice::default(), [0; 2]);
    spooled.each(|lines| {
        let mut out = Vec::new();
        for (key, line) in lines.iter().map(|line| split(line)) {
            let record = scanner.known(line)?;
            match key.and_then(|(key, repaired)| {
                Some((remaining.get_mut(key).filter(|left| **left > 1)?, repaired))
            }) {
                Some((left, repaired)) => {
                    *left -= 1;
                    superseded[usize::from(repaired)] += 1;
                    splice.write_with_book(
                        &record,
                        book,
                        &Book::Excluded { reason: Exclusion::Superseded },
                        &mut out,
                    );
                }
                None => record.copy_to(&mut out),
            }
        }
        writer.put(&out)
    })?;
    Ok(superseded)
}
