//! One mailbox's mirror: a SQLite file that can be thrown away, and is when it is damaged or not ours.

mod arrivals;
mod attached;
mod batches;
mod compacting;
mod counting;
mod file;
mod filter;
mod mails;
mod marks;
mod packing;
mod people;
mod progress;
mod ranking;
mod reading;
mod search;
mod terms;
mod vocabulary;
mod words;

use std::path::{Path, PathBuf};

pub use attached::{FileTexts, Reading, Unread};
pub use batches::Waiting;
pub use counting::{Counts, Grouping, Tally};
pub use filter::{Awaiting, Filter, Person};
pub use mails::{Fetched, Links, NewCopy, Wording};
pub use people::{Dealings, Named};
pub use progress::{Place, Scope};
pub use reading::Member;
use rusqlite::{Connection, Params, TransactionBehavior};
pub use search::{Hit, Hits, MAX_TOTAL, Window};

use super::connections::Connections;
use crate::error::{Error, Result};
use crate::identity::Mailbox;

pub type Outcome<T> = rusqlite::Result<T>;

#[derive(Clone)]
pub struct MirrorFile {
    path: PathBuf,
    connections: Connections,
}

/// The mirror within one transaction.
pub struct Copies<'a>(&'a Connection);

impl MirrorFile {
    /// Creates nothing until it is used.
    pub fn new(path: PathBuf, mailbox: Mailbox) -> Self {
        Self { connections: Connections::new(path.clone(), file::Opening { mailbox }), path }
    }

    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Copies) -> Outcome<T> + Send + 'static,
    ) -> Result<T> {
        let path = self.path.clone();
        self.connections.read(move |connection| within(&path, connection, TransactionBehavior::Deferred, work)).await
    }

    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Copies) -> Outcome<T> + Send + 'static,
    ) -> Result<T> {
        let path = self.path.clone();
        self.connections.write(move |connection| within(&path, connection, TransactionBehavior::Immediate, work)).await
    }

    /// Others who have it open notice, and start a new one.
    pub fn erase(path: &Path) -> Result<()> {
        file::remove(path).map_err(|error| Error::file("remove", path, error))
    }
}

fn within<T>(
    path: &Path,
    connection: &mut Connection,
    behaviour: TransactionBehavior,
    work: impl FnOnce(&Copies) -> Outcome<T>,
) -> Result<T> {
    let identity = super::connections::identity(path);
    let run = || {
        let transaction = connection.transaction_with_behavior(behaviour)?;
        let outcome = work(&Copies(&transaction))?;
        transaction.commit().map(|()| outcome)
    };
    run().map_err(|error| {
        if file::is_damage(&error) && identity == super::connections::identity(path) {
            file::discard(path, &format!("it was damaged ({error})"));
        }
        file::unusable(&error)
    })
}

impl Copies<'_> {
    /// Reads every page.
    pub fn verify(&self) -> Outcome<()> {
        let verdict: String = self.value("PRAGMA quick_check(1)", [])?;
        if verdict == "ok" { Ok(()) } else { Err(packing::damage(verdict)) }
    }

    /// Has the folders asked for again before the next answer.
    pub fn doubt_outline(&self) -> Outcome<()> {
        self.execute("UPDATE about SET outlined_at = 0 WHERE outlined_at IS NOT NULL", []).map(drop)
    }

    pub fn prove_writable(&self) -> Outcome<()> {
        self.0.pragma_update(None, "user_version", file::FORMAT)
    }

    fn execute(&self, statement: &str, values: impl Params) -> Outcome<usize> {
        self.0.prepare_cached(statement)?.execute(values)
    }

    fn value<T: rusqlite::types::FromSql>(&self, query: &str, values: impl Params) -> Outcome<T> {
        self.0.prepare_cached(query)?.query_row(values, |row| row.get(0))
    }

    fn rows<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnMut(&rusqlite::Row) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        self.0.prepare_cached(query)?.query_map(values, read)?.collect()
    }

    fn column<T: rusqlite::types::FromSql>(&self, query: &str, values: impl Params) -> Outcome<Vec<T>> {
        self.rows(query, values, |row| row.get(0))
    }
}
