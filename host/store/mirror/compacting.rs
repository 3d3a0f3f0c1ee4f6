//! Keeps the index in few pieces. A search looks for each of its words in each piece, and a part of a word may be
//! in hundreds of words: in the 21 pieces that a filling of 100,000 mails leaves, it takes six times as long as in one.

use super::{Copies, Outcome};

const MAX_PIECES: u32 = 8;
/// How many pages one step writes, so that other writers get their turn.
const STEP_PAGES: i64 = 2000;

impl Copies<'_> {
    /// Takes one step, and tells whether there may be more.
    pub fn compact(&self) -> Outcome<bool> {
        if self.value("SELECT is_scattered FROM about", [])? {
            // A negative number joins pieces of any size.
            if !(self.merge("search", -STEP_PAGES)? || self.merge("word_parts", -STEP_PAGES)?) {
                self.execute("UPDATE about SET is_scattered = 0", [])?;
                self.rows("PRAGMA incremental_vacuum", [], |_| Ok(()))?;
                return Ok(false);
            }
            return Ok(true);
        }
        let scatter = "UPDATE about SET is_scattered = 1 WHERE (SELECT count(DISTINCT segid) FROM search_idx) > ?";
        Ok(self.merge("search", STEP_PAGES)? || self.execute(scatter, [MAX_PIECES])? > 0)
    }

    /// Tells whether there was anything to join.
    fn merge(&self, index: &str, pages: i64) -> Outcome<bool> {
        let before = self.0.total_changes();
        self.execute(&format!("INSERT INTO {index} ({index}, rank) VALUES ('merge', ?)"), [pages])?;
        // The command counts as one change by itself.
        Ok(self.0.total_changes() - before > 1)
    }
}
