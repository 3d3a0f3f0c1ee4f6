//! Takes in what a provider reports, and queues the mail that is to be fetched.

use rusqlite::{OptionalExtension, params};

use super::packing::to_json;
use super::{Copies, Outcome, Scope};
use crate::abi::{Batch, Entry};

/// A mail in the queue. If it changes meanwhile it gets another ticket, and what was fetched on this one is void.
#[derive(Clone)]
pub struct Waiting {
    pub ticket: i64,
    pub id: String,
}

impl Copies<'_> {
    /// Stores the batch with its cursor. Does nothing, and says so, if another process has gone on from `scope` first.
    ///
    /// `check` is when the check began, and the scope's state then.
    pub fn take_batch(
        &self,
        scope: &Scope,
        batch: &Batch,
        check: (i64, Option<&str>),
        oldest: Option<i64>,
    ) -> Outcome<bool> {
        let advance = "UPDATE scopes SET step = step + 1, round = round + ?1, is_listing = is_listing OR ?1
                       WHERE scope = ?2 AND step = ?3 RETURNING round, is_listing";
        let advanced = self.rows(advance, params![batch.restart, scope.number, scope.step], |row| row.try_into())?;
        let Some(&(round, is_listing)): Option<&(i64, bool)> = advanced.first() else { return Ok(false) };
        // After a new start every id may be new, so only the time tells what has just arrived.
        let news_after = scope.checked_at.map(|last| if is_listing { last - 1000 } else { i64::MIN });

        let mut removed = Vec::new();
        for id in &batch.removed {
            self.execute("DELETE FROM waiting WHERE id = ? AND scope = ?", params![id, scope.number])?;
            removed.extend(
                self.column::<i64>("SELECT mail FROM mails WHERE id = ? AND scope = ?", params![id, scope.number])?,
            );
        }
        self.remove_mails(&removed)?;
        for entry in batch.entries.iter().filter(|entry| entry.arrival.is_none() || entry.arrival >= oldest) {
            self.take_entry(entry, scope.number, round, news_after)?;
        }
        if self.cursor(scope.number)?.as_ref() != Some(&batch.cursor) {
            self.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?)", params![scope.number, batch.cursor])?;
        }
        if !batch.more {
            if is_listing {
                self.drop_rounds_before(scope.number, round)?;
            }
            let finish = "UPDATE scopes SET is_listing = 0, checked_at = ?, state = ?, trouble = NULL WHERE scope = ?";
            self.execute(finish, params![check.0, check.1, scope.number])?;
            self.note_if_filled(scope.number)?;
        }
        Ok(true)
    }

    fn take_entry(&self, entry: &Entry, scope: i64, round: i64, news_after: Option<i64>) -> Outcome<()> {
        let known: Option<i64> = self.value("SELECT mail FROM mails WHERE id = ?", [&entry.id]).optional()?;
        if let Some(mail) = known {
            self.execute("UPDATE mails SET scope = ?, round = ? WHERE mail = ?", [scope, round, mail])?;
            if let Some(standing) = &entry.standing {
                self.execute("DELETE FROM waiting WHERE id = ?", [&entry.id])?;
                return self.file(mail, standing).map(drop);
            }
        }
        // What a first filling has found does not become news by being flagged before it is fetched.
        let earlier = self.value("SELECT news_after FROM waiting WHERE id = ?", [&entry.id]).optional()?;
        let queue = "INSERT OR REPLACE INTO waiting (id, scope, round, news_after, standing) VALUES (?, ?, ?, ?, ?)";
        self.execute(queue, params![entry.id, scope, round, earlier.unwrap_or(news_after), to_json(&entry.standing)?])
            .map(drop)
    }

    pub(super) fn drop_rounds_before(&self, scope: i64, round: i64) -> Outcome<()> {
        self.execute("DELETE FROM waiting WHERE scope = ? AND round < ?", [scope, round])?;
        self.remove_mails(&self.column("SELECT mail FROM mails WHERE scope = ? AND round < ?", [scope, round])?)
    }

    pub(super) fn note_if_filled(&self, scope: i64) -> Outcome<()> {
        let note = "UPDATE scopes SET is_filled = 1 WHERE scope = ?1 AND NOT is_filled AND NOT is_listing
                    AND checked_at NOTNULL AND NOT EXISTS (SELECT 1 FROM waiting WHERE scope = ?1 AND failure IS NULL)";
        if self.execute(note, [scope])? > 0 {
            self.execute("UPDATE about SET is_scattered = 1", [])?;
        }
        Ok(())
    }

    /// The next to fetch: news if there is any. Those in `taken` are on their way already.
    pub fn next_waiting(&self, scope: i64, limit: usize, taken: &[i64]) -> Outcome<Vec<Waiting>> {
        let next = |condition: &str| {
            let query = format!(
                "SELECT ticket, id FROM waiting WHERE scope = ? AND failure IS NULL {condition} ORDER BY ticket LIMIT ?"
            );
            let read = |row: &rusqlite::Row| Ok(Waiting { ticket: row.get(0)?, id: row.get(1)? });
            let found = self.rows(&query, [scope, (limit + taken.len()) as i64], read)?.into_iter();
            Ok(found.filter(|waiting| !taken.contains(&waiting.ticket)).take(limit).collect::<Vec<_>>())
        };
        next("AND news_after IS NOT NULL").and_then(|news| if news.is_empty() { next("") } else { Ok(news) })
    }

    /// The ids of the first mails that could not be fetched, each with the reason.
    pub fn failures(&self, limit: u32) -> Outcome<Vec<(String, String)>> {
        let query = "SELECT id, failure FROM waiting INDEXED BY waiting_failed WHERE failure IS NOT NULL LIMIT ?";
        self.rows(query, [limit], |row| row.try_into())
    }

    pub fn retry_failures(&self) -> Outcome<()> {
        self.execute("UPDATE waiting SET failure = NULL WHERE failure IS NOT NULL", []).map(drop)
    }
}
