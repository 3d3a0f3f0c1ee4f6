//! Lists and searches, newest first by arrival.
//!
//! A folder is searched in the cheapest way that gives a certain answer: from its [`recent`] mail,
//! as one [`saved`] page, or by a [`scan`], which works on every server.

mod filter;
mod local;
mod recent;
mod saved;
mod scan;

use std::cmp::Reverse;

use filter::Filter;
use mailbay_sdk::provider::{Message, Page, Query};
use mailbay_sdk::{Error, ErrorKind, Result};

use crate::folders::Mailbox;
use crate::id::Id;
use crate::session::{Open, Session};
use crate::summary;
use crate::wire::Fetched;

/// What a session remembers from one search to the next.
#[derive(Default)]
pub struct Memory {
    recent: Option<recent::Recent>,
    /// Whether the server can save just a page of its results; unknown until tried.
    saves_pages: Option<bool>,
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

pub fn page(session: &mut Session, query: Query) -> Result<Page> {
    let limit = query.limit.max(1) as usize;
    let mut filter = Filter::new(query.criteria, query.after)?;
    let folders = match &query.folder {
        Some(name) => vec![session.folder(name)?],
        None => session.searchable_folders()?,
    };
    let mut page = Page::new(Vec::new(), false);
    let mut listed: Vec<(Id, Message, Option<String>)> = Vec::new();
    for (index, folder) in folders.iter().enumerate() {
        // The host ends a read just before the call's time is up, which leaves the link out of step.
        if !session.link.is_in_step() {
            page.warnings.push(unsearched(folders.iter().skip(index)));
            break;
        }
        filter.outside_inbox = index > 0 && folder.shows_all();
        let found = match summaries(session, folder, &filter, limit) {
            Ok(found) => found,
            Err(error) if index == 0 || error.kind == ErrorKind::Interrupted => return Err(error),
            Err(error) => {
                page.warnings.push(format!("{:?} was not searched. {}", folder.name, error.message));
                continue;
            }
        };
        listed.extend(found.messages.iter().map(|fetched| {
            let id = found.open.id(fetched.uid);
            let (message, warning) = summary::summarise(folder, id, fetched);
            (id, message, warning)
        }));
        listed.sort_by_key(|(id, message, _)| Reverse((message.arrival, *id)));
        page.more |= found.more || listed.len() > limit;
        page.warnings.extend(found.warnings);
        listed.truncate(limit);
        // Other folders need only be asked for mail that could displace some of this.
        if let Some((_, oldest, _)) = listed.get(limit - 1).filter(|_| page.more) {
            filter.since = filter.since.max(Some(oldest.arrival));
        }
    }
    for (_, message, warning) in listed {
        page.messages.push(message);
        page.warnings.extend(warning);
    }
    Ok(page)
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

fn unsearched<'a>(mut folders: impl Iterator<Item = &'a Mailbox>) -> String {
    let names: Vec<String> = folders.by_ref().take(10).map(|folder| format!("{:?}", folder.name)).collect();
    let others = match folders.count() {
        0 => String::new(),
        count => format!(" and {count} other folders"),
    };
    format!("Time ran out before searching {}{others}. Name a folder to search it.", names.join(", "))
}
