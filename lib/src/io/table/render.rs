//! A table's rows as lines of JSON.

use anyhow::Result;
use indexmap::IndexMap;

use super::{
    blocks::{Row, Rows},
    header::Header,
    typing::{Evidence, Type, file_mark},
};
use crate::{
    io::read::ReadOptions,
    records::{
        chunk::{BadLine, Chunk},
        json,
    },
    text::{fold::field_name, names::Names},
};

struct Column {
    index: usize,
    /// `"name":`.
    prefix: Vec<u8>,
    holds: Type,
}

impl Column {
    #[inline(always)]
    fn write(&self, row: &Row, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.prefix);
        self.holds.write(row.cell(self.index), row.is_plain, out);
        out.push(b',');
    }
}

/// Writes the records of one table.
pub struct Renderer {
    header: Header,
    /// The columns that every record has.
    shared: Vec<Column>,
    /// Under yfinance's header, each asset's `"asset":"MSFT",` and its own columns.
    assets: Vec<(Vec<u8>, Vec<Column>)>,
}

impl Renderer {
    pub fn new(header: Header, evidence: &[Evidence], options: &ReadOptions) -> Result<Self> {
        let mark = file_mark(evidence);
        // Keyed by the ticker, which is empty for the shared columns.
        let mut groups: IndexMap<String, (Vec<Column>, Names)> =
            IndexMap::from([Default::default()]);
        for (index, evidence) in evidence.iter().enumerate() {
            // A workbook merges the cells of yfinance's header, which leaves all but the first empty.
            let merged = |row: &'_ Row| {
                (1..=index)
                    .rev()
                    .map(|column| row.cell(column))
                    .find(|cell| !cell.is_empty())
                    .unwrap_or_default()
                    .to_owned()
            };
            let (ticker, name) = match &header.tickers {
                Some(_) if index == 0 => (String::new(), "date".into()),
                Some(_) if evidence.is_empty() && header.names.cell(index).is_empty() => continue,
                Some(tickers) => (merged(tickers), field_name(&merged(&header.names))),
                None => (String::new(), field_name(header.names.cell(index))),
            };
            // A flag may spell a column as the file does.
            let name = options
                .wanted
                .iter()
                .filter(|_| !options.wanted.contains(&name))
                .find(|wanted| field_name(wanted) == name)
                .cloned()
                .unwrap_or(name);
            if name.is_empty() && evidence.is_empty() {
                continue;
            }
            let (columns, names) = groups.entry(ticker).or_default();
            let name =
                names.unique(if name.is_empty() { format!("column_{}", index + 1) } else { name });
            let holds = evidence.settle(&name, mark, header.delimiter, options)?;
            columns.push(Column { index, prefix: json::member_prefix(&name), holds });
        }
        let mut groups = groups.into_iter().map(|(ticker, (columns, _))| {
            let mut member = json::member_prefix("asset");
            json::write(&mut member, &ticker);
            member.push(b',');
            (member, columns)
        });
        let shared = groups.next().map(|(_, columns)| columns).unwrap_or_default();
        let assets = groups.collect();
        Ok(Self { header, shared, assets })
    }

    pub fn render(&self, rows: &Rows) -> Result<Chunk> {
        let mut chunk = Chunk { rendered: true, ..Chunk::default() };
        rows.each(|row| {
            if !self.header.is_data(row) {
                return;
            }
            if !self.header.fits(row) {
                return chunk.bad.push(self.too_wide(row));
            }
            if self.assets.is_empty() {
                self.write(row, &[], &[], &mut chunk);
            }
            for (asset, columns) in &self.assets {
                if columns.iter().any(|column| !row.cell(column.index).is_empty()) {
                    self.write(row, asset, columns, &mut chunk);
                }
            }
        })?;
        Ok(chunk)
    }

    fn write(&self, row: &Row, asset: &[u8], own: &[Column], chunk: &mut Chunk) {
        let out = &mut *chunk.bytes;
        out.push(b'{');
        self.shared.iter().for_each(|column| column.write(row, out));
        out.extend_from_slice(asset);
        own.iter().for_each(|column| column.write(row, out));
        json::close(out, b'}');
        out.push(b'\n');
        chunk.places.push(row.line);
    }

    fn too_wide(&self, row: &Row) -> BadLine {
        let (cells, width, delimiter) = (row.extent(), self.header.width(), self.header.delimiter);
        let cause = format!(
            "{cells} cells under a header of {width}; put quotes around any cell that holds {:?}{}",
            char::from(delimiter),
            if cells == width + 1 && row.cell(0) == (row.line - self.header.line).to_string() {
                ", or leave out R's row names"
            } else {
                ""
            }
        );
        BadLine { line: row.line, cause, text: row.text(delimiter) }
    }
}
