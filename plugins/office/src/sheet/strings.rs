//! The strings that a workbook's cells refer to by index, in one buffer since there can be millions.

use mailbay_sdk::Result;
use mailbay_sdk::extractor::damaged;

#[derive(Default)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    pub fn get(&self, index: usize) -> Result<&str> {
        let end = *self.ends.get(index).ok_or_else(|| damaged("a cell's text is missing"))?;
        Ok(&self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..end])
    }
}
