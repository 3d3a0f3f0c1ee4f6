//! The outbox's rows. The rules that move an item from one status to another are in `outbox`.

use rusqlite::{Connection, OptionalExtension, Params, Row, params};

use super::{Event, Item, State, Status, Store};
use crate::error::Result;
use crate::identity::Mailbox;
use crate::os::now;

/// The outbox within one transaction.
pub struct Ledger<'a>(pub(super) &'a Connection);

impl Store {
    pub async fn read_outbox<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Ledger) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.read(|connection| work(&Ledger(&*connection.transaction()?))).await
    }

    pub async fn change_outbox<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Ledger) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.write(|transaction| work(&Ledger(transaction))).await
    }
}

impl Ledger<'_> {
    pub fn item(&self, id: &str) -> Result<Option<Item>> {
        Ok(self.select("id = ?", [id])?.pop())
    }

    pub fn item_with_key(&self, key: &str) -> Result<Option<Item>> {
        Ok(self.select("id = (SELECT item FROM outbox_keys WHERE key = ?)", [key])?.pop())
    }

    /// The latest with this content that is still open, or has changed since then. A failed one counts
    /// as open: it can still be approved, so a second item beside it could make two copies.
    pub fn item_with_content(&self, hash: &str, since: i64) -> Result<Option<Item>> {
        let condition = "content_hash = ? AND (updated_at >= ? OR status NOT IN ('sent', 'rejected'))";
        Ok(self.select(condition, params![hash, since])?.pop())
    }

    pub fn open_or_changed_since(&self, since: i64) -> Result<Vec<Item>> {
        self.select("updated_at >= ? OR status NOT IN ('sent', 'rejected', 'failed')", [since])
    }

    /// What waits for a person, oldest first, or what is finished, newest first. With how many there are in all.
    pub fn page(&self, finished: bool, offset: u32, limit: u32) -> Result<(Vec<Item>, u32)> {
        let (condition, order) = if finished { ("", "DESC") } else { ("NOT", "") };
        let rows = format!("FROM outbox WHERE status {condition} IN ('sent', 'rejected')");
        let mut statement =
            self.0.prepare_cached(&format!("SELECT * {rows} ORDER BY rowid {order} LIMIT ? OFFSET ?"))?;
        let items = statement.query_and_then([limit, offset], item)?.collect::<Result<_>>()?;
        Ok((items, self.0.query_row(&format!("SELECT count(*) {rows}"), [], |row| row.get(0))?))
    }

    /// Grows with every step that any item takes.
    pub fn revision(&self) -> Result<i64> {
        Ok(self.0.query_row("SELECT ifnull(max(rowid), 0) FROM audit", [], |row| row.get(0))?)
    }

    pub fn has_sent_to(&self, address: &str) -> Result<bool> {
        let sent = self.select(
            "id IN (SELECT item FROM outbox_people WHERE address = ?) AND status = 'sent'",
            [address.to_lowercase()],
        )?;
        Ok(sent
            .iter()
            .flat_map(|item| &item.details)
            .flat_map(|it| &it.recipients)
            .any(|to| to.eq_ignore_ascii_case(address)))
    }

    pub fn held_in(&self, mailbox: &Mailbox, person: &str) -> Result<Vec<Item>> {
        let condition = "id IN (SELECT item FROM outbox_people WHERE address = ?) AND status = 'held' AND mailbox = ?";
        self.select(condition, [&person.to_lowercase(), mailbox.as_str()])
    }

    pub fn last_sent_with_content(&self, hash: &str) -> Result<Option<Item>> {
        Ok(self.select("content_hash = ? AND status = 'sent'", [hash])?.pop())
    }

    /// Keeps who wrote to whom about what, and the hashes that stop a repeat.
    pub fn drop_text_finished_before(&self, time: i64) -> Result<()> {
        let old = "id IN (SELECT item FROM outbox_mail) AND status IN ('sent', 'rejected')
                   AND attempt IS NULL AND updated_at < ?";
        let without_text = "iif(json_valid(details), json_remove(details, '$.original', '$.preview'), NULL)";
        self.execute(&format!("UPDATE outbox SET details = {without_text} WHERE {old}"), [time])?;
        self.execute(&format!("DELETE FROM outbox_mail WHERE item IN (SELECT id FROM outbox WHERE {old})"), [time])
    }

    /// Those that some process is working on, or was when it died.
    pub fn attempted(&self) -> Result<Vec<Item>> {
        self.select("id IN (SELECT id FROM outbox WHERE attempt IS NOT NULL)", [])
    }

    pub fn concerning(&self, address: &str) -> Result<Vec<Item>> {
        self.select("id IN (SELECT item FROM outbox_people WHERE address = ?)", [address])
    }

    pub fn count_sent_since(&self, since: i64) -> Result<u32> {
        // What a fast clock stamped would otherwise count until that time has passed.
        self.execute("UPDATE outbox SET counted_at = ?1 WHERE counted_at > ?1", [now()])?;
        Ok(self.0.query_row("SELECT count(*) FROM outbox WHERE counted_at >= ?", [since], |row| row.get(0))?)
    }

    pub fn save(&self, item: &mut Item) -> Result<()> {
        item.updated_at = now();
        let (state, details) =
            (serde_json::to_string(&item.state)?, item.details.as_ref().map(serde_json::to_string).transpose()?);
        let mut statement = self.0.prepare_cached(
            "INSERT INTO outbox VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT DO UPDATE
             SET status = ?5, attempt = ?6, counted_at = ?7, updated_at = ?9, state = ?10, details = ?11",
        )?;
        let Item { id, mailbox, account, content_hash, attempt, counted_at, created_at, updated_at, .. } = item;
        let status = item.status.to_string();
        let values = params![
            *id,
            mailbox.as_str(),
            *account,
            *content_hash,
            status,
            *attempt,
            *counted_at,
            *created_at,
            *updated_at,
            state,
            details
        ];
        Ok(statement.execute(values).map(drop)?)
    }

    pub fn mail(&self, id: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.0.query_row("SELECT raw FROM outbox_mail WHERE item = ?", [id], |row| row.get(0)).optional()?)
    }

    pub fn save_mail(&self, id: &str, raw: &[u8]) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO outbox_mail VALUES (?, ?)", params![id, raw])
    }

    pub fn add_key(&self, id: &str, key: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO outbox_keys VALUES (?, ?)", [key, id])
    }

    /// Takes the key from whichever item has it.
    pub fn move_key(&self, id: &str, key: &str) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO outbox_keys VALUES (?, ?)", [key, id])
    }

    pub fn add_person(&self, id: &str, address: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO outbox_people VALUES (?, ?)", [&address.trim().to_lowercase(), id])
    }

    pub fn audit(&self, id: &str, actor: &str, event: &str) -> Result<()> {
        self.execute("INSERT INTO audit VALUES (?, ?, ?, ?)", params![id, now(), actor, event])
    }

    pub fn trail(&self, id: &str) -> Result<Vec<Event>> {
        let mut statement =
            self.0.prepare_cached("SELECT at, actor, event FROM audit WHERE item = ? ORDER BY rowid")?;
        let events =
            statement.query_map([id], |row| Ok(Event { at: row.get(0)?, actor: row.get(1)?, event: row.get(2)? }))?;
        Ok(events.collect::<rusqlite::Result<_>>()?)
    }

    pub(super) fn execute(&self, statement: &str, values: impl Params) -> Result<()> {
        Ok(self.0.prepare_cached(statement)?.execute(values).map(drop)?)
    }

    /// Oldest first.
    fn select(&self, condition: &'static str, values: impl Params) -> Result<Vec<Item>> {
        let mut statement = self.0.prepare_cached(&format!("SELECT * FROM outbox WHERE {condition} ORDER BY rowid"))?;
        statement.query_and_then(values, item)?.collect()
    }
}

/// A damaged row is still an item, so that it is listed, stops a repeat, and can be rejected.
fn item(row: &Row) -> Result<Item> {
    let text = |column| row.get::<_, String>(column).ok();
    let status = text("status").and_then(|status| serde_json::from_value(status.into()).ok());
    let state = text("state").and_then(|state| serde_json::from_str::<State>(&state).ok());
    let details = row.get::<_, Option<String>>("details").ok();
    let details = details.and_then(|details| details.as_deref().map(serde_json::from_str).transpose().ok());
    let is_damaged = status.is_none() || state.is_none() || details.is_none();
    let mut item = Item {
        id: row.get("id")?,
        mailbox: Mailbox::stored(text("mailbox").unwrap_or_default()),
        account: text("account").unwrap_or_default(),
        content_hash: text("content_hash").unwrap_or_default(),
        status: status.unwrap_or(Status::Unknown),
        attempt: text("attempt"),
        counted_at: row.get("counted_at").unwrap_or_default(),
        created_at: row.get("created_at").unwrap_or_default(),
        updated_at: row.get("updated_at").unwrap_or_default(),
        state: state.unwrap_or_default(),
        details: details.flatten(),
    };
    if is_damaged {
        item.mark_damaged();
    }
    Ok(item)
}
