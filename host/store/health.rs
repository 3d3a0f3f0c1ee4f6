//! What `doctor` asks of the database.

use super::entries::MAX_STORE_BYTES;
use super::{DAMAGE_CURE, Store, file};
use crate::error::{Error, Result};

impl Store {
    /// Whether every page can be read, and one can be written.
    pub async fn check(&self) -> Result<()> {
        let verdict =
            self.read(|connection| Ok(connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?));
        let verdict: String = verdict.await?;
        if verdict != "ok" {
            return Err(Error::other(format!("It is damaged: {}.", verdict.replace('\n', " "))).suggest(DAMAGE_CURE));
        }
        self.write(|file| Ok(file.pragma_update(None, "user_version", file::version(file)? as u32)?)).await
    }

    /// A warning for each plugin's store that is over half full.
    pub async fn filling_stores(&self) -> Result<Vec<String>> {
        let warning = |(owner, bytes): (String, i64)| {
            format!(
                "The store of {owner} holds {} of its {} MiB, and takes nothing more once it is full. \
                 MAILBAY_KEEP_DAYS drops old text.",
                bytes >> 20,
                MAX_STORE_BYTES >> 20
            )
        };
        let read = self.read(move |connection| {
            let mut statement = connection.prepare("SELECT owner, bytes FROM usage WHERE bytes > ?")?;
            let rows = statement.query_map([MAX_STORE_BYTES / 2], |row| row.try_into().map(warning))?;
            Ok(rows.collect::<rusqlite::Result<_>>()?)
        });
        read.await
    }
}
