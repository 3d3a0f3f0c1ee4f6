//! Lists and searches, newest first by arrival.
//!
//! A folder is searched in the cheapest way that gives a certain answer: from its [`recent`] mail,
//! as one [`saved`] page, together with [`many`] others, or by a [`scan`], which works on every server.

mod filter;
mod listing;
mod local;
mod many;
mod recent;
mod saved;
mod scan;
mod words;

use std::collections::BTreeMap;

use filter::Filter;
pub use filter::first_day;
pub use listing::page;
use mailbay_sdk::provider::Query;
use mailbay_sdk::{Error, ErrorKind, Result};
pub use scan::SILENT_CAP;

use crate::folders::Mailbox;
use crate::session::{Open, Session};
use crate::summary;
use crate::wire::Fetched;

/// What a session remembers from one search to the next.
#[derive(Default)]
pub struct Memory {
    recent: Option<recent::Recent>,
    /// Whether the server can save just a page of its results; unknown until tried.
    saves_pages: Option<bool>,
    heed: words::Heed,
}

/// The newest matches in one folder.
struct Found {
    open: Open,
    messages: Vec<Fetched>,
    /// Whether older matches may exist.
    more: bool,
    warnings: Vec<String>,
}

impl Found {
    /// `messages` holds more than `limit` if there are more.
    fn new(open: Open, mut messages: Vec<Fetched>, limit: usize) -> Self {
        let more = messages.len() > limit;
        messages.truncate(limit);
        Self { open, messages, more, warnings: Vec::new() }
    }
}

pub fn ids(session: &mut Session, query: Query) -> Result<Vec<String>> {
    let folder = session.folder(query.folder.as_deref().unwrap_or("INBOX"))?;
    let found = find(session, &folder, &Filter::new(query.criteria, None)?, query.limit as usize, "")?;
    // A list of ids has no room for a warning, and must not pass for complete.
    if let Some(warning) = found.warnings.into_iter().next() {
        return Err(Error::new(ErrorKind::Busy, warning));
    }
    Ok(found.messages.iter().map(|fetched| found.open.id(fetched.uid).to_string()).collect())
}

fn summaries(session: &mut Session, folder: &Mailbox, filter: &Filter, limit: usize) -> Result<Found> {
    if filter.is_empty()
        && let Some(found) = recent::newest(session, folder, limit)?
    {
        return Ok(found);
    }
    let mut found = find(session, folder, filter, limit, &summary::items(session))?;
    summary::add_starts(session, &mut found.messages)?;
    Ok(found)
}

/// The newest `limit` matches, each fetched with `items`.
fn find(session: &mut Session, folder: &Mailbox, filter: &Filter, limit: usize, items: &str) -> Result<Found> {
    let open = match session.state_of(folder).filter(|open| open.exists > 0) {
        Some(open) => open,
        None => saved::open(session, folder)?,
    };
    if open.exists == 0 {
        return Ok(Found::new(open, Vec::new(), limit));
    }
    match saved::matches(session, folder, open, filter, limit, items)? {
        Some(found) => Ok(found),
        None => scan::scan(session, folder, open, filter, limit, items),
    }
}

/// Whether the server's sorting, which put `uids` newest first, agrees with the dates of these messages.
fn is_in_order<'a>(uids: impl Iterator<Item = &'a u32>, messages: &[Fetched]) -> bool {
    let arrivals: BTreeMap<_, _> = messages.iter().map(|message| (message.uid, message.arrival)).collect();
    uids.filter_map(|uid| arrivals.get(uid)).is_sorted_by(|one, next| one >= next)
}
