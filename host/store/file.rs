//! Opens the database file, and brings it to this release's format.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::loss;
use crate::error::{Error, Result};
use crate::os::{ensure_folder, private_file};

/// The format version is the number of these that a file has had. Add to the list; never edit one.
const MIGRATIONS: [&str; 1] = [include_str!("migrations/1.sql")];
pub const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

/// Refuses a file from a newer release, and creates none.
pub fn peek(path: &Path) -> Result<()> {
    // A locked file must not hold up the start. Its format is checked again when it is opened.
    let file = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE);
    let found = file.and_then(|file| file.busy_timeout(Duration::from_millis(100)).and_then(|()| version(&file)));
    if found.as_ref().is_ok_and(|version| *version > 0) {
        loss::watch_for(path);
    }
    found.map_or(Ok(()), |version| refuse_newer(path, version))
}

/// Tells one file from another that has taken its name. None if there is none, or it is empty.
pub fn identity(path: &Path) -> Option<u64> {
    let file = std::fs::metadata(path).ok().filter(|file| file.len() > 0)?;
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::ino(&file));
    // Windows lets nobody remove or replace a file that is open.
    #[cfg(not(unix))]
    file.is_file().then_some(0)
}

pub fn open(path: &Path) -> Result<Connection> {
    path.parent().map_or(Ok(()), ensure_folder)?;
    // SQLite gives its journal the permissions of this file. Closing a file drops the process's
    // locks on it, so one that exists is left alone.
    if !path.exists() {
        private_file().open(path).map_err(|error| Error::file("create the database", path, error))?;
    }
    let mut connection = Connection::open(path)?;
    configure(&connection)?;
    refuse_newer(path, migrate(&mut connection)?)?;
    loss::watch_for(path);
    Ok(connection)
}

fn configure(connection: &Connection) -> rusqlite::Result<()> {
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // FULL, because a send that the file forgot would be made again. Secure delete, so that forgetting erases.
    let pragmas = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
                   PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON";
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

pub fn version(connection: &Connection) -> rusqlite::Result<usize> {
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
