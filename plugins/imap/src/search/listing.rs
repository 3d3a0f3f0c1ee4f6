//! One page out of any number of folders, with a warning for each that was not searched.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use mailbay_sdk::provider::{Message, Page, Query};
use mailbay_sdk::{Error, ErrorKind, Result};

use super::filter::Filter;
use super::{Found, local, many, summaries};
use crate::clock::Batches;
use crate::folders::Mailbox;
use crate::id::{FolderKey, Id};
use crate::session::Session;
use crate::summary;

struct Listing<'a> {
    session: &'a mut Session,
    filter: Filter,
    limit: usize,
    listed: Vec<(Id, Message, Option<String>)>,
    page: Page,
    /// The folders that have been searched or warned of.
    done: BTreeSet<FolderKey>,
    was_busy: bool,
}

pub fn page(session: &mut Session, query: Query) -> Result<Page> {
    let filter = Filter::new(query.criteria, query.after)?;
    let folders = match &query.folder {
        Some(name) => vec![session.folder(name)?],
        None => session.searchable_folders()?,
    };
    let mut listing = Listing {
        session,
        filter,
        limit: query.limit.max(1) as usize,
        listed: Vec::new(),
        page: Page::new(Vec::new(), false),
        done: BTreeSet::new(),
        was_busy: false,
    };
    let outcome = listing.search_all(&folders);
    let Listing { session, listed, mut page, done, .. } = listing;
    match outcome {
        Err(error) if done.is_empty() || error.kind == ErrorKind::Interrupted => return Err(error),
        // First, since the host passes on only so many warnings.
        Err(error) => {
            page.warnings.insert(0, unsearched(folders.iter().filter(|one| !done.contains(&one.key)), &error))
        }
        Ok(()) => {}
    }
    page.warnings.extend(std::mem::take(&mut session.doubts));
    for (_, message, warning) in listed {
        page.messages.push(message);
        page.warnings.extend(warning);
    }
    Ok(page)
}

impl Listing<'_> {
    /// The folders with a role come first. They are the large ones, and so are searched one by one.
    fn search_all(&mut self, folders: &[Mailbox]) -> Result<()> {
        let (large, others) = folders.split_at(folders.iter().take_while(|folder| folder.role.is_some()).count());
        large.iter().try_for_each(|folder| self.search(folder))?;
        for batch in Batches::of(others) {
            self.require_link()?;
            for round in many::rounds(self.session, batch, &self.filter)? {
                self.require_link()?;
                for (folder, found) in many::summaries(self.session, &round, &self.filter, self.limit)? {
                    self.add(folder, found);
                }
                round.into_iter().try_for_each(|folder| self.search(folder))?;
            }
        }
        Ok(())
    }

    fn search(&mut self, folder: &Mailbox) -> Result<()> {
        if self.done.contains(&folder.key) {
            return Ok(());
        }
        self.require_link()?;
        self.filter.outside_inbox = !self.done.is_empty() && folder.shows_all();
        let outcome = summaries(self.session, folder, &self.filter, self.limit);
        // One folder may be busy. Two in a row mean that the server is, and should be left in peace.
        let is_busy = outcome.as_ref().is_err_and(|error| error.kind == ErrorKind::Busy);
        let must_stop = std::mem::replace(&mut self.was_busy, is_busy) && is_busy || !self.session.link.is_in_step();
        match outcome {
            Ok(found) => self.add(folder, found),
            Err(error) if must_stop || self.done.is_empty() || error.kind == ErrorKind::Interrupted => {
                return Err(error);
            }
            Err(error) => {
                self.done.insert(folder.key);
                self.page.warnings.push(format!("{:?} was not searched. {}", folder.name, error.message));
            }
        }
        Ok(())
    }

    /// The host ends a read just before the call's time is up, which leaves the link out of step.
    fn require_link(&self) -> Result<()> {
        if self.session.link.is_in_step() { Ok(()) } else { Err(Error::new(ErrorKind::Timeout, "Time ran out.")) }
    }

    fn add(&mut self, folder: &Mailbox, found: Found) {
        self.done.insert(folder.key);
        if !found.more {
            self.session.doubt_if_full(folder, found.open);
        }
        if found.messages.iter().any(|fetched| local::plainly_lacks(&self.filter.terms, fetched)) {
            let doubt = "Some of this mail lacks the words that were asked for, so the server may not filter by them.";
            self.session.doubts.insert(doubt.into());
        }
        self.listed.extend(found.messages.iter().map(|fetched| {
            let id = found.open.id(fetched.uid);
            let (message, warning) = summary::summarise(folder, id, fetched);
            (id, message, warning)
        }));
        self.listed.sort_by_key(|(id, message, _)| Reverse((message.arrival, *id)));
        self.page.more |= found.more || self.listed.len() > self.limit;
        self.page.warnings.extend(found.warnings);
        self.listed.truncate(self.limit);
        // Other folders need only be asked for mail that could displace some of this.
        if let Some((_, oldest, _)) = self.listed.get(self.limit - 1).filter(|_| self.page.more) {
            self.filter.since = self.filter.since.max(Some(oldest.arrival));
        }
    }
}

fn unsearched<'a>(mut folders: impl Iterator<Item = &'a Mailbox>, cause: &Error) -> String {
    let names: Vec<String> = folders.by_ref().take(10).map(|folder| format!("{:?}", folder.name)).collect();
    let names = match folders.count() {
        0 => names.join(", "),
        count => format!("{} and {count} other folders", names.join(", ")),
    };
    match cause.kind {
        ErrorKind::Timeout => format!("Time ran out before searching {names}. Name a folder to search it."),
        _ => format!("The search stopped before {names}. {}", cause.message),
    }
}
