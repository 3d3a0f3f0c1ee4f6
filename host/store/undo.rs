//! What it takes to undo each change of the last week. It lies among the plugins' entries, under a name that none can have.

use std::collections::BTreeMap;

use rusqlite::{OptionalExtension, Transaction, params};
use serde::{Deserialize, Serialize};

use super::Store;
use crate::digest;
use crate::error::{Error, Kind, Result};
use crate::os::now;

const OWNER: &str = "(undo)";
const WEEK: i64 = 7 * 24 * 60 * 60 * 1000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct UndoRecord {
    pub mailbox: String,
    /// The mails' present ids, under the provider's note of how they are put back.
    pub changed: BTreeMap<String, Vec<String>>,
    /// The same for mails that may not have changed.
    pub uncertain: BTreeMap<String, Vec<String>>,
    /// How many changed mails have no note.
    pub unnoted: usize,
    /// Until when some call is undoing it.
    pub taken_until: i64,
}

#[derive(Clone)]
pub struct UndoRecords(Store);

impl Store {
    pub fn undo_records(&self) -> UndoRecords {
        UndoRecords(self.clone())
    }
}

impl UndoRecords {
    /// Gives its id.
    pub async fn add(&self, record: UndoRecord) -> Result<String> {
        let id = id_start(now()) + &hex::encode(digest::random::<6>()?);
        self.0
            .write(move |transaction| {
                expire(transaction).and_then(|()| put(transaction, &id, Some(&record))).map(|()| id)
            })
            .await
    }

    /// Keeps it from others until `until`, if it belongs to one of these mailboxes.
    pub async fn take(&self, id: String, mailboxes: Vec<String>, until: i64) -> Result<Option<UndoRecord>> {
        let take = self.0.write(move |transaction| {
            expire(transaction)?;
            let query = "SELECT value FROM entries WHERE owner = ? AND key = ?";
            let value: Option<Vec<u8>> = transaction.query_row(query, [OWNER, &id], |row| row.get(0)).optional()?;
            let record: Option<UndoRecord> = value.map(|value| serde_json::from_slice(&value)).transpose()?;
            let Some(record) = record.filter(|record| mailboxes.contains(&record.mailbox)) else { return Ok(None) };
            if record.taken_until > now() {
                return Err(Error::new(Kind::Busy, "Another call is undoing that change."));
            }
            put(transaction, &id, Some(&UndoRecord { taken_until: until, ..record.clone() }))?;
            Ok(Some(record))
        });
        take.await
    }

    /// Ends a turn, leaving what is still to be undone.
    pub async fn leave(&self, id: String, rest: Option<UndoRecord>) -> Result<()> {
        self.0.write(move |transaction| put(transaction, &id, rest.as_ref())).await
    }
}

/// Ids sort by their time.
fn id_start(time: i64) -> String {
    format!("{:09x}", time / 1000)
}

fn expire(transaction: &Transaction) -> Result<()> {
    transaction.execute("DELETE FROM entries WHERE owner = ? AND key < ?", [OWNER, &id_start(now() - WEEK)])?;
    Ok(())
}

fn put(transaction: &Transaction, id: &str, record: Option<&UndoRecord>) -> Result<()> {
    transaction.execute("DELETE FROM entries WHERE owner = ? AND key = ?", [OWNER, id])?;
    if let Some(record) = record {
        let value = serde_json::to_vec(record)?;
        transaction.execute("INSERT INTO entries VALUES (?, ?, ?, NULL)", params![OWNER, id, value])?;
    }
    Ok(())
}
