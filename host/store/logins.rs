//! Refused logins, kept here so that the back-off holds across processes.

use std::time::Duration;

use rusqlite::{OptionalExtension, params};

use super::{Store, now};
use crate::error::Result;

impl Store {
    /// How many times in a row this login was refused, and how long ago the last time was.
    pub async fn refusals(&self, login: String) -> Result<Option<(u32, Duration)>> {
        if !self.exists() {
            return Ok(None);
        }
        self.read(move |connection| {
            let query = "SELECT refusals, last_at FROM refused_logins WHERE login = ?";
            let found = connection.query_row(query, [login], |row| <(u32, i64)>::try_from(row)).optional()?;
            Ok(found.map(|(refusals, last_at)| (refusals, Duration::from_millis(now().abs_diff(last_at)))))
        })
        .await
    }

    pub async fn add_refusal(&self, login: String) -> Result<()> {
        let statement = "INSERT INTO refused_logins VALUES (?1, 1, ?2)
                         ON CONFLICT DO UPDATE SET refusals = refusals + 1, last_at = ?2";
        self.write(move |transaction| Ok(transaction.execute(statement, params![login, now()]).map(drop)?)).await
    }

    pub async fn clear_refusals(&self, login: String) -> Result<()> {
        self.write(move |transaction| {
            Ok(transaction.execute("DELETE FROM refused_logins WHERE login = ?", [login]).map(drop)?)
        })
        .await
    }
}
