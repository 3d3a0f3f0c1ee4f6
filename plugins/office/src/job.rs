//! What the readers of one file share: its output, and the limit of memory.

use std::cell::{Cell, RefCell};

use mailbay_sdk::extractor::Output;
use mailbay_sdk::{Error, Result};

/// Of text, styles and the like. A growing buffer takes up to three times its size.
const MAX_HELD_BYTES: usize = 64 << 20;

pub const HIDDEN_TEXT: &str = "Text that is marked as hidden is left out.";
pub const TRACKED_CHANGES: &str = "The file has tracked changes. The text is given as if all were accepted.";
pub const COMMENTS: &str = "The file has comments, which are left out.";
pub const OBJECTS: &str = "Charts, diagrams and embedded files are not read.";
pub const HIDDEN_SLIDES: &str = "Slides that are hidden are left out.";

pub struct Job<'a> {
    output: RefCell<&'a mut Output>,
    held: Cell<usize>,
    /// Written before the next line, so that nothing empty gets a heading.
    heading: Cell<Option<String>>,
    has_text: Cell<bool>,
    has_pictures: Cell<bool>,
}

impl<'a> Job<'a> {
    pub fn new(output: &'a mut Output) -> Self {
        Self {
            output: RefCell::new(output),
            held: Cell::new(0),
            heading: Cell::new(None),
            has_text: Cell::new(false),
            has_pictures: Cell::new(false),
        }
    }

    pub fn set_heading(&self, heading: &str) {
        self.heading.set(Some(format!("## {}", on_one_line(heading))));
    }

    /// Leaves out a line that is blank.
    pub fn write_line(&self, line: &str) {
        let line = line.trim_end();
        if line.is_empty() {
            return;
        }
        let mut output = self.output.borrow_mut();
        let follows_text = self.has_text.replace(true);
        if let Some(heading) = self.heading.take() {
            output.write(if follows_text { "\n" } else { "" });
            output.write_line(&heading);
        }
        output.write_line(line);
    }

    pub fn warn(&self, warning: &str) {
        self.output.borrow_mut().warn(warning);
    }

    pub fn should_stop(&self) -> bool {
        self.output.borrow_mut().should_stop()
    }

    pub fn note_picture(&self) {
        self.has_pictures.set(true);
    }

    /// Counts something that is about to be kept in memory.
    pub fn hold(&self, bytes: usize) -> Result<()> {
        self.held.set(self.held.get().saturating_add(bytes));
        if self.held.get() > MAX_HELD_BYTES {
            return Err(over_limit("It unpacks to more than 64 MiB of text and styles"));
        }
        Ok(())
    }

    /// Counts an entry in a table of names.
    pub fn hold_entry(&self, names: &[&str]) -> Result<()> {
        self.hold(names.iter().map(|name| name.len()).sum::<usize>() + 256)
    }

    pub fn finish(&self) {
        if self.has_text.get() || self.should_stop() {
            return;
        }
        self.warn(if self.has_pictures.get() {
            "The file has only pictures, and text in pictures is not read."
        } else {
            "The file shows no text."
        });
    }
}

pub fn over_limit(cause: &str) -> Error {
    Error::unsupported(format!("{cause}, which is over the limit."))
}

/// For a cell, in which a tab or a line break would pass for the start of another.
pub fn on_one_line(text: &str) -> String {
    text.replace("\r\n", " ").replace(['\t', '\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'], " ")
}
