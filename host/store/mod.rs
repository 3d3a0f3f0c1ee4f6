//! The SQLite file that every process of one home shares. All SQL lives in this module.

mod entries;
mod file;
mod grants;
mod health;
mod item;
mod logins;
mod loss;
mod outbox;
mod people;

use std::path::PathBuf;
use std::sync::Arc;

pub use entries::Entries;
use file::BUSY_TIMEOUT;
pub use grants::Grant;
pub use item::{Addressing, Details, Event, Item, Original, State, Status};
pub use outbox::Ledger;
use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

use crate::error::{Error, Result};

const READERS: usize = 4;

/// Opens the file on first use, so that reading mail works even where it cannot be written.
#[derive(Clone)]
pub struct Store {
    path: PathBuf,
    /// Each with the identity of the file that it has open.
    idle: Arc<Mutex<Vec<(Option<u64>, Connection)>>>,
    readers: Arc<Semaphore>,
    /// A process's writers queue here, where they keep their order and hold no thread.
    writer: Arc<Semaphore>,
}

impl Store {
    /// Refuses a file from a newer release.
    pub fn new(path: PathBuf) -> Result<Self> {
        file::peek(&path)?;
        let (readers, writer) = (Arc::new(Semaphore::new(READERS)), Arc::new(Semaphore::new(1)));
        Ok(Self { path, idle: Arc::default(), readers, writer })
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    /// It waits for no writer.
    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.in_turn(&self.readers, work).await
    }

    /// One transaction, on disk before this returns. It takes the write lock first, so what it reads holds.
    async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Transaction) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let write = self.in_turn(&self.writer, |connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let outcome = work(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        });
        write.await
    }

    /// The wait for a turn and the wait for another process share one time limit.
    async fn in_turn<T: Send + 'static>(
        &self,
        queue: &Arc<Semaphore>,
        work: impl FnOnce(&mut Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (store, deadline) = (self.clone(), Instant::now() + BUSY_TIMEOUT);
        let turn = tokio::time::timeout_at(deadline, queue.clone().acquire_owned()).await;
        let turn: OwnedSemaphorePermit = turn.ok().and_then(Result::ok).ok_or_else(locked)?;
        let task = tokio::task::spawn_blocking(move || {
            let (_turn, (identity, mut connection)) = (turn, store.connection()?);
            connection.busy_timeout(deadline.duration_since(Instant::now()))?;
            let outcome = work(&mut connection);
            store.idle.lock().push((identity, connection));
            outcome
        });
        task.await?
    }

    /// Never one to a file that has been removed or emptied: what is written there is lost.
    fn connection(&self) -> Result<(Option<u64>, Connection)> {
        // Before the old connections close, which would write their log into an emptied file.
        loss::notice(&self.path)?;
        let (present, mut idle) = (file::identity(&self.path), self.idle.lock());
        idle.retain(|(identity, _)| present.is_some() && *identity == present);
        if let Some(found) = idle.pop() {
            return Ok(found);
        }
        drop(idle);
        let connection = file::open(&self.path)?;
        Ok((file::identity(&self.path), connection))
    }
}

const DAMAGE_CURE: &str = "Stop mailbay, and put back a copy of mailbay.db in MAILBAY_HOME, or remove the file. \
    Without it, held mail, grants and the record of what was sent are gone.";

fn locked() -> Error {
    Error::other("The database cannot be used: another program has kept it locked for 10 seconds.")
        .suggest("Close whatever else has mailbay.db in MAILBAY_HOME open, then try again.")
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let cure = match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => return locked(),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => DAMAGE_CURE,
            _ => "Check that mailbay.db in MAILBAY_HOME can be written, and that the disk has room.",
        };
        Self::other(format!("The database cannot be used: {error}.")).suggest(cure)
    }
}
