//! How much mail folders hold. STATUS also counts the mail that is flagged deleted, which lists leave
//! out, so that is searched for and taken off.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use mailbay_sdk::provider::Folder;
use mailbay_sdk::{Error, ErrorKind, Result};

use crate::clock::Batches;
use crate::folders::Mailbox;
use crate::id::FolderKey;
use crate::search::SILENT_CAP;
use crate::session::Session;
use crate::wire::{Command, Data, Replies, is_outage};

pub const STATUSES_PER_WRITE: usize = 200;
/// How long a list of folders may go on opening them to find deleted mail.
const TIME_FOR_DELETED: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
struct Counts {
    total: u32,
    unread: u32,
}

pub fn unread(session: &mut Session, folder: &str) -> Result<u64> {
    let folder = session.folder(folder)?;
    let status = Command::new("STATUS").string(&folder.wire_name).syntax("(UNSEEN)");
    let (_, mut replies) = session.open_and_run(&folder, false, &[status, search("DELETED UNSEEN")])?;
    let unread =
        match folder.check(&replies.outcomes.remove(0)).and_then(|()| value::<u32>(&folder, &replies, "UNSEEN")) {
            Ok(0) => 0,
            Ok(unread) => unread.saturating_sub(count(&replies)?),
            Err(error) if is_outage(&error) => return Err(error),
            Err(_) => by_search(session, &folder)?.unread,
        };
    Ok(unread.into())
}

pub fn folders(session: &mut Session) -> Result<Vec<Folder>> {
    let folders = session.list()?.to_vec();
    let mut counted = BTreeMap::new();
    for batch in folders.chunks(STATUSES_PER_WRITE) {
        let replies = session.status(batch, "(MESSAGES UNSEEN)")?;
        for (folder, outcome) in batch.iter().zip(&replies.outcomes) {
            if let Some(outage) = folder.check(outcome).err().filter(is_outage) {
                return Err(outage);
            }
            if let (true, Ok(total), Ok(unread)) =
                (outcome.ok, value(folder, &replies, "MESSAGES"), value(folder, &replies, "UNSEEN"))
            {
                counted.insert(folder.key, Counts { total, unread });
            }
        }
    }
    let is_exact = take_off_deleted(session, &folders, &mut counted)?;

    let mut listed = Vec::new();
    for folder in &folders {
        let counts = counted.get(&folder.key).map_or_else(|| by_search(session, folder), |counts| Ok(*counts));
        let entry = |total: u32, unread: u32| Folder::new(&folder.name, folder.role, total.into(), unread.into());
        listed.push(match counts {
            Ok(counts) if folder.is_inbox() && !is_exact => warned(
                entry(counts.total, counts.unread),
                "Some counts may include mail that is flagged deleted.".into(),
            ),
            Ok(counts) => entry(counts.total, counts.unread),
            Err(error) if !folder.is_inbox() && !is_outage(&error) && session.link.is_in_step() => {
                warned(entry(0, 0), uncounted(folder, &error))
            }
            Err(error) => return Err(Error { message: uncounted(folder, &error), ..error }),
        });
    }
    Ok(listed)
}

/// One figure of a folder's STATUS, which may have come in several responses.
pub fn value<T: TryFrom<u64>>(folder: &Mailbox, replies: &Replies, wanted: &str) -> Result<T> {
    let given = replies.data.iter().rev().find_map(|data| match data {
        Data::Status { name, values } if *name == folder.wire_name => values.iter().find(|(name, _)| name == wanted),
        _ => None,
    });
    let value = given.and_then(|&(_, value)| value.try_into().ok());
    value.ok_or_else(|| Error::other(format!("The server did not count {:?}.", folder.name)))
}

/// Tells whether there was time for every folder. One that gives no clear answer loses its counts.
fn take_off_deleted(session: &mut Session, all: &[Mailbox], counted: &mut BTreeMap<FolderKey, Counts>) -> Result<bool> {
    // Gmail opens labels slowly, and by default keeps no mail that is flagged deleted.
    if session.link.offers("X-GM-EXT-1") {
        return Ok(true);
    }
    let filled = all.iter().filter(|folder| counted.get(&folder.key).is_some_and(|counts| counts.total > 0));
    let (filled, began) = (filled.collect::<Vec<_>>(), Instant::now());
    for batch in Batches::of(&filled) {
        if began.elapsed() > TIME_FOR_DELETED {
            return Ok(false);
        }
        let deleted = match deleted_in(session, batch) {
            Err(error) if error.kind == ErrorKind::Timeout => return Ok(false),
            deleted => deleted?,
        };
        for folder in batch {
            if let (Some(counts), Some(deleted)) = (counted.remove(&folder.key), deleted.get(&folder.key)) {
                let total = counts.total.saturating_sub(deleted.total);
                counted.insert(folder.key, Counts { total, unread: counts.unread.saturating_sub(deleted.unread) });
            }
        }
    }
    Ok(true)
}

fn deleted_in(session: &mut Session, folders: &[&Mailbox]) -> Result<BTreeMap<FolderKey, Counts>> {
    let deleted = session.search_each(folders.iter().copied(), |_| vec![search("DELETED")])?;
    let with_some = deleted.iter().filter(|one| !one.uids.is_empty()).map(|one| one.folder);
    let unread = session.search_each(with_some, |_| vec![search("DELETED UNSEEN")])?;
    let counts = deleted.iter().filter_map(|one| {
        let unread = match one.uids.len() {
            0 => 0,
            _ => unread.iter().find(|other| other.folder.key == one.folder.key)?.uids.len(),
        };
        Some((one.folder.key, Counts { total: one.uids.len() as u32, unread: unread as u32 }))
    });
    Ok(counts.collect())
}

/// For a folder that STATUS does not count.
fn by_search(session: &mut Session, folder: &Mailbox) -> Result<Counts> {
    let (open, unread) = session.open_and_run(folder, false, &[search("UNDELETED UNSEEN")])?;
    let (unread, deleted) = (count(&unread)?, count(&session.run(&[search("DELETED")])?)?);
    if unread as usize == SILENT_CAP && open.exists > unread {
        return Err(Error::other(format!("The server may have stopped counting {:?} at {unread}.", folder.name)));
    }
    Ok(Counts { total: open.exists.saturating_sub(deleted), unread })
}

fn search(keys: &str) -> Command {
    Command::search(&Command::new(keys))
}

fn count(replies: &Replies) -> Result<u32> {
    Ok(replies.matches()?.len() as u32)
}

fn uncounted(folder: &Mailbox, cause: &Error) -> String {
    format!("The mail in {:?} was not counted. {}", folder.name, cause.message)
}

fn warned(folder: Folder, warning: String) -> Folder {
    Folder { extras: vec![("warning".into(), warning)], ..folder }
}
