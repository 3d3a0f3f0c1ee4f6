//! The rows of a CSV file or a sheet, each with its place in the text.

use csv::{ReaderBuilder, StringRecord, Trim};

pub const DELIMITERS: [u8; 4] = *b",;\t|";

#[derive(Clone, Copy)]
pub struct Format {
    pub delimiter: u8,
    /// A sheet's text has none.
    pub has_quotes: bool,
}

#[derive(Default)]
pub struct Row {
    pub offset: usize,
    pub end: usize,
    pub cells: Vec<String>,
}

impl Format {
    /// The rows from `start` on that hold anything.
    pub fn rows(self, text: &str, start: usize) -> impl Iterator<Item = Row> {
        let mut reader = ReaderBuilder::new()
            .delimiter(self.delimiter)
            .quoting(self.has_quotes)
            .has_headers(false)
            .flexible(true)
            .trim(Trim::All)
            .from_reader(text.as_bytes().get(start..).unwrap_or_default());
        let mut record = StringRecord::new();
        let rows = std::iter::from_fn(move || {
            let before = start + reader.position().byte() as usize;
            // With text in memory and rows of any length, reading cannot fail.
            reader.read_record(&mut record).ok().filter(|&has_row| has_row)?;
            let offset = text.len() - text.get(before..)?.trim_start_matches(['\r', '\n']).len();
            let end = start + reader.position().byte() as usize;
            Some(Row { offset, end, cells: record.iter().map(Into::into).collect() })
        });
        rows.filter(|row| row.filled() > 0)
    }
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// Counts lines up to ever later places.
#[derive(Default)]
pub struct Lines {
    offset: usize,
    breaks: usize,
}

impl Lines {
    pub fn at(&mut self, text: &str, offset: usize) -> usize {
        let bytes = text.as_bytes();
        let is_break = |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        self.breaks += (self.offset..offset).filter(is_break).count();
        self.offset = offset;
        self.breaks + 1
    }
}
