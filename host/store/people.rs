//! Exports and erases what is stored about one person.

use serde_json::{Value, json};

use super::{Ledger, Store};
use crate::error::{Error, Result};

/// An entry has one tag, but can concern two people, such as a mail's From and its Reply-To.
const CONCERNS: &str = r#"about = ?1 OR (about IS NOT NULL AND instr(value, CAST('"' || ?1 || '"' AS BLOB)))"#;

impl Store {
    /// `{address, entries: [{plugin, key, value}], mail: [outbox items with their text]}`
    pub async fn export(&self, address: &str) -> Result<Value> {
        let address = address.trim().to_lowercase();
        self.read_outbox(move |ledger| {
            let mut statement = ledger
                .0
                .prepare(&format!("SELECT owner, key, value FROM entries WHERE {CONCERNS} ORDER BY owner, key"))?;
            let entries = statement.query_map([&address], |row| {
                let (plugin, key, value) = <(String, String, Vec<u8>)>::try_from(row)?;
                let value = serde_json::from_slice(&value).unwrap_or_else(|_| json!(String::from_utf8_lossy(&value)));
                Ok(json!({ "plugin": plugin, "key": key, "value": value }))
            })?;
            let entries = entries.collect::<rusqlite::Result<Value>>()?;
            let mail = ledger.concerning(&address)?.into_iter().map(|item| Ok(ledger.open(item)?.to_json()));
            Ok(json!({ "address": address, "entries": entries, "mail": mail.collect::<Result<Value>>()? }))
        })
        .await
    }

    /// Gives how many entries and outbox items it erased. Hashed marks stay, so that nothing is sent again.
    pub async fn forget(&self, address: &str) -> Result<usize> {
        let address = address.trim().to_lowercase();
        let erased = self.change_outbox(move |ledger| erase(ledger, &address)).await?;
        // The write-ahead log still holds the old pages.
        let checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)";
        let blocked = self.read(move |connection| Ok(connection.query_row(checkpoint, [], |row| row.get(0))?)).await?;
        if blocked {
            return Err(
                Error::other("Another process kept the database's log from being wiped.").suggest("Run this again.")
            );
        }
        Ok(erased)
    }
}

fn erase(ledger: &Ledger, address: &str) -> Result<usize> {
    let items = ledger.concerning(address)?;
    let erased = items.len() + ledger.0.execute(&format!("DELETE FROM entries WHERE {CONCERNS}"), [address])?;
    for mut item in items {
        item.forget();
        ledger.save(&mut item)?;
        ledger.execute("DELETE FROM outbox_mail WHERE item = ?", [&item.id])?;
        ledger.execute("DELETE FROM outbox_people WHERE item = ?", [&item.id])?;
        ledger.audit(&item.id, "the command line", "forgotten")?;
    }
    Ok(erased)
}
