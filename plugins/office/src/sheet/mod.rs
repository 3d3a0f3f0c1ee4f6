//! Lays out a sheet as rows, the same for every format.

mod code;
mod formats;
mod merges;
mod strings;

use std::ops::RangeInclusive;

use mailbay_sdk::Result;

use crate::job::{Job, on_one_line};
pub use formats::Formats;
pub use merges::Area;
use merges::Merges;
pub use strings::Strings;

pub const COLUMNS: u32 = 16_384;
const MAX_EMPTY_COLUMNS: u32 = 1_000;
/// Cells wait, since Excel names the merged ones last. A larger sheet is written as it comes.
const MAX_WAITING_BYTES: usize = 8 << 20;

pub const HIDDEN_SHEETS: &str = "Sheets that are hidden are left out.";
pub const HIDDEN_CELLS: &str = "Cells that are hidden by their format, or behind a merged cell, are left out.";
pub const NO_STORED_VALUE: &str = "Formulas that have no stored value are left out.";
pub const DRAWINGS: &str = "Text boxes and charts on sheets are not read.";
const HIDDEN_ROWS: &str = "Rows that are hidden are left out.";
const HIDDEN_COLUMNS: &str = "Columns that are hidden are left out.";
const FAR_CELLS: &str = "Cells that stand after more than 1,000 empty columns are left out.";

pub struct Sheet<'a> {
    pub job: &'a Job<'a>,
    /// Row, column and text.
    cells: Vec<(u32, u32, String)>,
    waiting_bytes: usize,
    hidden_rows: std::collections::BTreeSet<u32>,
    hidden_columns: Vec<bool>,
    merged: Vec<Area>,
}

impl<'a> Sheet<'a> {
    /// Writes the cells that `fill` adds, even if it then fails.
    pub fn write(job: &'a Job<'a>, name: &str, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        job.set_heading(name);
        let mut sheet = Self {
            job,
            cells: Vec::new(),
            waiting_bytes: 0,
            hidden_rows: Default::default(),
            hidden_columns: Vec::new(),
            merged: Vec::new(),
        };
        let outcome = fill(&mut sheet);
        sheet.flush();
        outcome
    }

    pub fn hide_row(&mut self, row: u32) -> Result<()> {
        self.hidden_rows.insert(row);
        self.job.hold(8)
    }

    pub fn hide_columns(&mut self, columns: RangeInclusive<u32>) {
        let (first, last) = (*columns.start() as usize, (*columns.end()).min(COLUMNS - 1) as usize);
        if first <= last {
            self.hidden_columns.resize(self.hidden_columns.len().max(last + 1), false);
            self.hidden_columns[first..=last].fill(true);
        }
    }

    pub fn merge(&mut self, area: Area) -> Result<()> {
        self.merged.push(area);
        self.job.hold(size_of::<Area>())
    }

    /// `None` is a value that its format hides.
    pub fn add(&mut self, row: u32, column: u32, text: Option<String>) -> Result<()> {
        match text.as_deref().map(str::trim) {
            None => self.job.warn(HIDDEN_CELLS),
            Some("") => {}
            Some(_) if self.hidden_rows.contains(&row) => self.job.warn(HIDDEN_ROWS),
            Some(_) if self.hidden_columns.get(column as usize) == Some(&true) => self.job.warn(HIDDEN_COLUMNS),
            Some(_) if column >= COLUMNS => self.job.warn(FAR_CELLS),
            Some(text) => {
                let bytes = text.len() + 24;
                if self.waiting_bytes > MAX_WAITING_BYTES {
                    // One row must stay whole, however long it is.
                    match self.cells.last() {
                        Some(last) if last.0 == row => self.job.hold(bytes)?,
                        _ => self.flush(),
                    }
                }
                self.waiting_bytes += bytes;
                self.cells.push((row, column, on_one_line(text)));
            }
        }
        Ok(())
    }

    fn flush(&mut self) {
        let mut cells = std::mem::take(&mut self.cells);
        self.waiting_bytes = 0;
        cells.sort_by_key(|&(row, column, _)| (row, column));
        cells.dedup_by_key(|&mut (row, column, _)| (row, column));
        let mut hidden_before = vec![0];
        for (column, &is_hidden) in self.hidden_columns.iter().enumerate() {
            hidden_before.push(hidden_before[column] + u32::from(is_hidden));
        }
        let mut merges = Merges::new(&mut self.merged);
        for row in cells.chunk_by(|a, b| a.0 == b.0) {
            if self.job.should_stop() {
                return;
            }
            let (mut line, mut tabs) = (String::new(), 0);
            for (row, column, text) in row {
                let place = column - hidden_before[(*column as usize).min(hidden_before.len() - 1)];
                if merges.covers(*row, *column) {
                    self.job.warn(HIDDEN_CELLS);
                } else if place - tabs > MAX_EMPTY_COLUMNS {
                    self.job.warn(FAR_CELLS);
                } else {
                    line.extend((tabs..place).map(|_| '\t'));
                    line.push_str(text);
                    tabs = place;
                }
            }
            self.job.write_line(&line);
        }
    }
}
