//! The rows that concern one person.

use super::{Ledger, Store};
use crate::error::{Error, Result};

/// An entry has one tag, but can concern two people, such as a mail's From and its Reply-To.
const CONCERNS: &str = r#"about = ?1 OR (about IS NOT NULL AND instr(value, CAST('"' || ?1 || '"' AS BLOB)))"#;

impl Ledger<'_> {
    /// The plugin, key and value of each.
    pub fn entries_about(&self, address: &str) -> Result<Vec<(String, String, Vec<u8>)>> {
        let query = format!("SELECT owner, key, value FROM entries WHERE {CONCERNS} ORDER BY owner, key");
        Ok(self.0.prepare(&query)?.query_map([address], |row| row.try_into())?.collect::<rusqlite::Result<_>>()?)
    }

    /// Gives how many there were.
    pub fn erase_entries_about(&self, address: &str) -> Result<usize> {
        Ok(self.0.execute(&format!("DELETE FROM entries WHERE {CONCERNS}"), [address])?)
    }

    pub fn erase_mail_and_people(&self, id: &str) -> Result<()> {
        self.execute("DELETE FROM outbox_mail WHERE item = ?", [id])?;
        self.execute("DELETE FROM outbox_people WHERE item = ?", [id])
    }
}

impl Store {
    /// The write-ahead log still holds the pages of what has been erased.
    pub async fn wipe_log(&self) -> Result<()> {
        let checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)";
        let blocked = self.read(move |connection| Ok(connection.query_row(checkpoint, [], |row| row.get(0))?)).await?;
        if blocked {
            return Err(
                Error::other("Another process kept the database's log from being wiped.").suggest("Run this again.")
            );
        }
        Ok(())
    }
}
