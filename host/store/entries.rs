//! The plugins' key-value stores.

use rusqlite::{Connection, OptionalExtension, params};

use super::Store;
use crate::error::{Error, Result};

const MAX_KEY_BYTES: usize = 1 << 10;
const MAX_VALUE_BYTES: usize = 1 << 20;
pub(super) const MAX_STORE_BYTES: i64 = 256 << 20;
const MAX_SCAN_ENTRIES: u32 = 1000;
const MAX_SCAN_BYTES: usize = 32 << 20;

/// One plugin's store. It cannot reach another's.
#[derive(Clone)]
pub struct Entries {
    store: Store,
    owner: String,
}

impl Store {
    pub fn entries(&self, owner: String) -> Entries {
        Entries { store: self.clone(), owner }
    }
}

impl Entries {
    pub async fn get(&self, key: String) -> Result<Option<Vec<u8>>> {
        let owner = self.owner.clone();
        self.store.read(move |connection| get(connection, &owner, &key)).await
    }

    /// Writes `value`, or removes the entry if that is none, provided that `accept` likes the present value.
    pub async fn replace(
        &self,
        key: String,
        value: Option<Vec<u8>>,
        about: Option<String>,
        accept: impl FnOnce(Option<Vec<u8>>) -> bool + Send + 'static,
    ) -> Result<bool> {
        let longest_label = key.len().max(about.as_ref().map_or(0, String::len));
        if longest_label > MAX_KEY_BYTES || value.as_ref().is_some_and(|value| value.len() > MAX_VALUE_BYTES) {
            return Err(Error::invalid("A store's key may hold 1 KiB, and its value 1 MiB."));
        }
        let owner = self.owner.clone();
        let write = self.store.write(move |transaction| {
            if !accept(get(transaction, &owner, &key)?) {
                return Ok(false);
            }
            let used = transaction.query_row("SELECT bytes FROM usage WHERE owner = ?", [&owner], |row| row.get(0));
            if value.is_some() && used.optional()?.is_some_and(|bytes: i64| bytes > MAX_STORE_BYTES) {
                return Err(Error::denied("The plugin's store is full: it may hold 256 MiB."));
            }
            transaction.execute("DELETE FROM entries WHERE owner = ? AND key = ?", [&owner, &key])?;
            if let Some(value) = value {
                let about = about.map(|address| address.trim().to_lowercase());
                transaction.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", params![owner, key, value, about])?;
            }
            Ok(true)
        });
        write.await
    }

    pub async fn scan(&self, prefix: String, after: Option<String>, limit: u32) -> Result<Vec<(String, Vec<u8>)>> {
        let owner = self.owner.clone();
        let scan = self.store.read(move |connection| {
            let mut statement = connection.prepare_cached(
                "SELECT key, value FROM entries
                 WHERE owner = ?1 AND key >= max(?2, ifnull(?3, '')) AND key < ?2 || char(0x10FFFF) AND key IS NOT ?3
                 ORDER BY key LIMIT ?4",
            )?;
            let mut rows = statement.query(params![owner, prefix, after, limit.min(MAX_SCAN_ENTRIES)])?;
            let (mut entries, mut bytes) = (Vec::new(), 0);
            while let Some(row) = rows.next()? {
                let value: Vec<u8> = row.get(1)?;
                bytes += value.len();
                if bytes > MAX_SCAN_BYTES {
                    return Err(Error::invalid("These entries hold over 32 MiB.").suggest("Scan with a lower limit."));
                }
                entries.push((row.get(0)?, value));
            }
            Ok(entries)
        });
        scan.await
    }
}

fn get(connection: &Connection, owner: &str, key: &str) -> Result<Option<Vec<u8>>> {
    let mut statement = connection.prepare_cached("SELECT value FROM entries WHERE owner = ? AND key = ?")?;
    Ok(statement.query_row([owner, key], |row| row.get(0)).optional()?)
}
