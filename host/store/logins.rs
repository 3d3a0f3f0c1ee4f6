//! Refused logins, kept here so that the back-off holds across processes.

use std::time::Duration;

use rusqlite::{Connection, OpenFlags, OptionalExtension, params};

use super::Store;
use crate::error::Result;
use crate::os::now;

/// How long a login waits for a locked file.
const PATIENCE: Duration = Duration::from_millis(250);

impl Store {
    /// How many times in a row this login was refused, and how long ago the last time was.
    pub async fn refusals(&self, login: String) -> Result<Option<(u32, Duration)>> {
        if !self.exists() {
            return Ok(None);
        }
        self.without_queueing(move |connection| {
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
        self.without_queueing(move |connection| {
            Ok(connection.execute("DELETE FROM refused_logins WHERE login = ?", [login]).map(drop)?)
        })
        .await
    }

    /// On a connection of its own, since the shared one may be waiting for a lock, and reading mail must not.
    async fn without_queueing<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let path = self.path.clone();
        tokio::task::spawn_blocking(move || {
            let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            connection.busy_timeout(PATIENCE)?;
            work(&connection)
        })
        .await?
    }
}
