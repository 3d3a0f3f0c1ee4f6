//! The SQLite file that every process of one home shares. All SQL lives in this module.

mod entries;
mod grants;
mod logins;
mod outbox;
mod people;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub use entries::Entries;
pub use outbox::Ledger;
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

use crate::config::{Home, private_file};
use crate::error::{Error, Result};
use crate::util::lock;

/// The format version is the number of these that a file has had. Add to the list; never edit one.
const MIGRATIONS: [&str; 1] = [include_str!("migrations/1.sql")];
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

/// Opens the file on first use, so that reading mail works even where it cannot be written.
#[derive(Clone)]
pub struct Store {
    path: PathBuf,
    connection: Arc<Mutex<Option<Connection>>>,
}

impl Store {
    /// Refuses a file from a newer release.
    pub fn new(path: PathBuf) -> Result<Self> {
        let peek =
            Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE).and_then(|file| version(&file));
        peek.map_or(Ok(()), |version| refuse_newer(&path, version))?;
        Ok(Self { path, connection: Arc::default() })
    }

    pub async fn check(&self) -> Result<()> {
        self.write(|_| Ok(())).await
    }

    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.clone();
        tokio::task::spawn_blocking(move || match &mut *lock(&store.connection) {
            Some(connection) => work(connection),
            empty => work(empty.insert(open(&store.path)?)),
        })
        .await?
    }

    /// One transaction, on disk before this returns. It takes the write lock first, so what it reads holds.
    async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Transaction) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.read(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let outcome = work(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        })
        .await
    }
}

fn open(path: &Path) -> Result<Connection> {
    path.parent().map_or(Ok(()), Home::ensure)?;
    // SQLite gives its journal the permissions of this file. Closing a file drops the process's
    // locks on it, so one that exists is left alone.
    if !path.exists() {
        private_file().open(path).map_err(|error| Error::file("create the database", path, error))?;
    }
    let mut connection = Connection::open(path)?;
    configure(&connection)?;
    refuse_newer(path, migrate(&mut connection)?)?;
    Ok(connection)
}

fn configure(connection: &Connection) -> rusqlite::Result<()> {
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // FULL, because a send that the file forgot would be made again. Secure delete, so that forgetting erases.
    let pragmas =
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON";
    let started = Instant::now();
    loop {
        // The switch to WAL ignores the busy timeout when two processes make it at once.
        match connection.execute_batch(pragmas) {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && started.elapsed() < BUSY_TIMEOUT =>
            {
                std::thread::sleep(Duration::from_millis(10));
            }
            outcome => return outcome,
        }
    }
}

/// Gives the version that the file had.
fn migrate(connection: &mut Connection) -> rusqlite::Result<usize> {
    let found = version(connection)?;
    if found < MIGRATIONS.len() {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for (migration, number) in MIGRATIONS.iter().zip(1_u32..).skip(version(&transaction)?) {
            transaction.execute_batch(migration)?;
            transaction.pragma_update(None, "user_version", number)?;
        }
        transaction.commit()?;
    }
    Ok(found)
}

fn version(connection: &Connection) -> rusqlite::Result<usize> {
    connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).map(|version| version as usize)
}

fn refuse_newer(path: &Path, version: usize) -> Result<()> {
    if version <= MIGRATIONS.len() {
        return Ok(());
    }
    let (path, known) = (path.display(), MIGRATIONS.len());
    Err(Error::other(format!(
        "{path} is from a newer mailbay: its format is {version}, and this release knows {known}."
    ))
    .suggest("Upgrade mailbay. The file has not been changed."))
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::other(format!("The database cannot be used: {error}."))
            .suggest("Check that mailbay.db in MAILBAY_HOME can be written, and that the disk has room.")
    }
}

/// In milliseconds since 1970, like every time in the file.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
