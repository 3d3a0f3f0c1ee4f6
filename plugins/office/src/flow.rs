//! Lays out paragraphs and tables as lines. In a cell, all of it goes on the row's line.

use std::mem;

use mailbay_sdk::Result;

use crate::job::{Job, on_one_line};

/// More columns than a word processor allows.
const MAX_SPAN: usize = 64;

pub struct Flow<'a> {
    pub job: &'a Job<'a>,
    line: String,
    /// A list's bullet or number, written only if its paragraph shows text.
    label: String,
    open_cells: usize,
    pieces: usize,
}

impl<'a> Flow<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        Self { job, line: String::new(), label: String::new(), open_cells: 0, pieces: 0 }
    }

    /// Collects everything on one line, for [`Self::into_line`].
    pub fn single_line(job: &'a Job<'a>) -> Self {
        Self { open_cells: 1, ..Self::new(job) }
    }

    pub fn into_line(self) -> String {
        self.line.trim().into()
    }

    /// Grows with each piece of text.
    pub fn progress(&self) -> usize {
        self.pieces
    }

    pub fn set_label(&mut self, label: String) -> Result<()> {
        self.job.hold(label.len())?;
        self.label = label;
        Ok(())
    }

    pub fn push(&mut self, text: &str) {
        self.pieces += 1;
        if !self.label.is_empty() && !text.trim().is_empty() {
            self.line.push_str(&on_one_line(&mem::take(&mut self.label)));
            self.line.push(' ');
        }
        if self.open_cells > 0 { self.line.push_str(&on_one_line(text)) } else { self.line.push_str(text) }
    }

    /// Also ends a table's row.
    pub fn end_paragraph(&mut self) {
        self.label.clear();
        self.break_line();
    }

    fn break_line(&mut self) {
        if self.open_cells == 0 {
            self.job.write_line(&mem::take(&mut self.line));
        } else if !self.line.is_empty() && !self.line.ends_with([' ', '\t']) {
            self.line.push(' ');
        }
    }

    pub fn start_cell(&mut self) {
        self.open_cells += 1;
    }

    pub fn end_cell(&mut self, columns: usize) -> Result<()> {
        self.open_cells -= 1;
        self.line.truncate(self.line.trim_end_matches(' ').len());
        self.skip_columns(columns.max(1))
    }

    pub fn skip_columns(&mut self, columns: usize) -> Result<()> {
        if self.open_cells > 0 {
            self.break_line();
            return Ok(());
        }
        let tabs = "\t".repeat(columns.min(MAX_SPAN));
        self.line.push_str(&tabs);
        self.job.hold(tabs.len())
    }

    /// Starts a text box, which comes before the paragraph that it is anchored in rather than splitting it.
    /// The result is for [`Self::end_box`].
    pub fn start_box(&mut self) -> (String, String) {
        let line = if self.open_cells == 0 { mem::take(&mut self.line) } else { String::new() };
        self.break_line();
        (line, mem::take(&mut self.label))
    }

    pub fn end_box(&mut self, (line, label): (String, String)) {
        self.break_line();
        if self.open_cells == 0 {
            self.line = line;
        }
        self.label = label;
    }
}
