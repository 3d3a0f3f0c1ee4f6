//! Conversations. The server finds candidates by id and by subject, and their headers decide here
//! which belong, so that it also works where SEARCH HEADER finds nothing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use mailbay_sdk::provider::Page;
use mailbay_sdk::{ErrorKind, Result};

use crate::clock::{Batches, Clock};
use crate::folders::Mailbox;
use crate::id::{FolderKey, Id};
use crate::links::{LINK_ITEMS, Links};
use crate::read;
use crate::session::{Open, Session};
use crate::wire::{Command, Fetched, is_outage};

/// The most messages given of one conversation.
const MAX_MESSAGES: usize = 100;
/// The most messages of one folder that are looked at for sharing the subject, or for being recent.
const MAX_CANDIDATES: usize = 300;
const MAX_IDS_PER_SEARCH: usize = 15;
/// Replies that name only their parent are followed this far.
const MAX_PASSES: usize = 5;

struct Conversation {
    seed: Id,
    /// Empty if it cannot be searched for.
    subject: String,
    candidates: BTreeMap<Id, Links>,
    /// The Message-IDs known to belong.
    known: BTreeSet<String>,
    /// Those of them that are yet to be searched for, the most telling first.
    unsearched: Vec<String>,
    finds_headers: bool,
}

pub fn thread(session: &mut Session, id: &str) -> Result<Page> {
    let seed = Id::parse(id)?;
    let (home, fetched) = read::fetch_one(session, seed, LINK_ITEMS)?;
    fetched.header().ok_or_else(|| read::unreadable(seed))?;
    let mut folders = session.searchable_folders()?;
    folders.retain(|folder| folder.key != home.key && folder.role != Some("drafts"));
    folders.insert(0, home);

    let mut page = Page::new(Vec::new(), false);
    let mut conversation = Conversation::new(seed, Links::of(&fetched));
    conversation.gather(session, &folders, &mut page.warnings)?;
    let mut members = conversation.members();
    if members.len() > MAX_MESSAGES {
        page.warnings.push(format!("Only the newest {MAX_MESSAGES} of {} messages are given.", members.len()));
        members.truncate(MAX_MESSAGES);
    }

    for folder in &folders {
        let ids: Vec<Id> = members.iter().copied().filter(|id| id.folder == folder.key).collect();
        if ids.is_empty() {
            continue;
        }
        let open = session.state_of(folder).map_or_else(|| session.open(folder), Ok)?;
        if let Some(stale) = ids.iter().find(|id| id.validity != open.validity) {
            return Err(stale.gone());
        }
        for outcome in read::messages(session, folder, &ids)? {
            match outcome {
                Ok(message) => page.messages.push(message),
                Err(error) => page.warnings.push(error.message),
            }
        }
    }
    page.warnings.extend(std::mem::take(&mut session.doubts));
    page.messages.sort_by_cached_key(|message| members.iter().position(|id| id.to_string() == message.id));
    Ok(page)
}

impl Conversation {
    fn new(seed: Id, links: Links) -> Self {
        let mut conversation = Self {
            seed,
            subject: links.subject.clone(),
            known: links.ids().cloned().collect(),
            unsearched: links.ancestors.first().into_iter().chain(&links.own).cloned().collect(),
            candidates: BTreeMap::from([(seed, links)]),
            finds_headers: true,
        };
        let others = conversation.known.iter().filter(|id| !conversation.unsearched.contains(id));
        conversation.unsearched.extend(others.cloned().collect::<Vec<_>>());
        conversation
    }

    /// The seed's folder is the first.
    fn gather(&mut self, session: &mut Session, folders: &[Mailbox], warnings: &mut Vec<String>) -> Result<()> {
        let mut clock = Clock::default();
        for pass in 0..MAX_PASSES {
            let ids: Vec<String> = self.unsearched.drain(..self.unsearched.len().min(MAX_IDS_PER_SEARCH)).collect();
            if ids.is_empty() || !self.finds_headers {
                break;
            }
            let is_found = |id: &String| self.candidates.values().any(|links| links.own.as_ref() == Some(id));
            let seeks_only_replies = pass > 0 && ids.iter().all(is_found);
            let is_likely = |folder: &&Mailbox| {
                !seeks_only_replies || folder.role.is_some() || self.candidates.keys().any(|id| id.folder == folder.key)
            };
            let (folders, members) = (folders.iter().filter(is_likely).collect::<Vec<_>>(), self.members().len());
            // The seed's folder goes by itself, since it shows what the server can search for.
            let (home, others) = folders.split_at(1);
            for batch in [home].into_iter().chain(Batches::of(others)) {
                let is_sweepable = batch.len() > 1 && !clock.is_running_out();
                let swept = if is_sweepable { self.sweep(session, batch, &ids, pass == 0)? } else { Vec::new() };
                for folder in batch.iter().filter(|folder| !swept.contains(&folder.key)) {
                    if clock.is_running_out() {
                        warnings.push("Time ran out before every folder was searched for this conversation.".into());
                        self.link();
                        return Ok(());
                    }
                    match self.search(session, folder, &ids, pass == 0) {
                        Err(error) if session.link.is_in_step() && error.kind != ErrorKind::Interrupted => {
                            warnings.push(format!("{:?} was not searched. {}", folder.name, error.message));
                            if is_outage(&error) {
                                warnings.push("The server is busy, so the search went no further.".into());
                                self.link();
                                return Ok(());
                            }
                        }
                        outcome => outcome?,
                    }
                }
                self.link();
            }
            if pass + 1 == MAX_PASSES && self.members().len() > members {
                warnings.push("The chain of replies was not followed to its end.".into());
            }
        }
        if !self.finds_headers {
            warnings.push(
                "This server cannot search by header, so older replies under another subject may be missing.".into(),
            );
        }
        Ok(())
    }

    fn search(&mut self, session: &mut Session, folder: &Mailbox, ids: &[String], is_first_pass: bool) -> Result<()> {
        let is_trial = is_first_pass && folder.key == self.seed.folder;
        let (open, replies) = session.read_in(folder, &[header_search(ids)])?;
        let mut uids = match replies.matches() {
            Err(error) if !is_outage(&error) && (is_trial || !self.finds_headers) => {
                self.finds_headers = false;
                Vec::new()
            }
            uids => uids?,
        };
        if is_trial && self.candidates.get(&self.seed).is_some_and(|links| links.own.is_some()) {
            self.finds_headers = uids.contains(&self.seed.uid);
        }
        if is_first_pass && open.exists > 0 {
            if let Some(search) = self.subject_search() {
                match session.run(&[search])?.matches() {
                    // Exchange searches only for ASCII. The ids find the same mail, in more passes.
                    Err(error) if !is_outage(&error) && !self.subject.is_ascii() => self.subject.clear(),
                    matches => {
                        let mut matches = matches?;
                        matches.sort_unstable();
                        uids.extend(matches.iter().rev().take(MAX_CANDIDATES));
                    }
                }
            }
            if !self.finds_headers {
                uids.extend(session.run(&[last_messages(open.exists)])?.matches()?);
            }
        }
        uids.retain(|&uid| !self.candidates.contains_key(&open.id(uid)));
        let found = session.fetch(&uids, LINK_ITEMS)?;
        self.take_in(session, folder, open, &found);
        Ok(())
    }

    /// Searches the folders together, and gives those that need no search of their own.
    fn sweep(
        &mut self,
        session: &mut Session,
        folders: &[&Mailbox],
        ids: &[String],
        is_first_pass: bool,
    ) -> Result<Vec<FolderKey>> {
        let by_header = self.finds_headers.then(|| header_search(ids));
        let searches: Vec<_> = by_header.into_iter().chain(self.subject_search().filter(|_| is_first_pass)).collect();
        let mut swept = session.search_each(folders.iter().copied(), |_| searches.clone())?;
        if !self.finds_headers {
            // The last messages of a small folder are all of them.
            let small = swept.iter().filter(|one| one.open.exists as usize <= MAX_CANDIDATES).map(|one| one.folder);
            swept = session.search_each(small.collect::<Vec<_>>(), |_| vec![Command::new("UID SEARCH ALL")])?;
        }
        swept.retain(|one| one.uids.len() <= MAX_CANDIDATES);
        for one in &mut swept {
            one.uids.retain(|&uid| !self.candidates.contains_key(&one.open.id(uid)));
        }
        session.fetch_each(&mut swept, LINK_ITEMS)?;
        for one in &swept {
            self.take_in(session, one.folder, one.open, &one.messages);
        }
        Ok(swept.iter().map(|one| one.folder.key).collect())
    }

    fn subject_search(&self) -> Option<Command> {
        (!self.subject.is_empty()).then(|| Command::search(&Command::new("SUBJECT").string(&self.subject)))
    }

    fn take_in(&mut self, session: &mut Session, folder: &Mailbox, open: Open, found: &[Fetched]) {
        session.doubt_if_full(folder, open);
        for fetched in found.iter().filter(|fetched| !fetched.flags.deleted) {
            if fetched.header().is_none() {
                session
                    .doubts
                    .insert(format!("The server did not give the headers of some mail in {:?}.", folder.name));
            }
            self.candidates.insert(open.id(fetched.uid), Links::of(fetched));
        }
    }

    /// Takes in every candidate that shares an id with the conversation.
    fn link(&mut self) {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for links in self.candidates.values() {
                if links.ids().any(|id| self.known.contains(id)) {
                    let new: Vec<&String> = links.ids().filter(|id| self.known.insert((*id).clone())).collect();
                    has_grown |= !new.is_empty();
                    self.unsearched.extend(new.into_iter().cloned());
                }
            }
        }
    }

    /// Newest first, and each mail once, though several folders may hold it.
    fn members(&self) -> Vec<Id> {
        let belongs = |(id, links): &(&Id, &Links)| **id == self.seed || links.ids().any(|id| self.known.contains(id));
        let mut members: Vec<(&Id, &Links)> = self.candidates.iter().filter(belongs).collect();
        members.sort_by_key(|(id, _)| (**id != self.seed, id.folder != self.seed.folder));
        let mut seen = BTreeSet::new();
        members.retain(|(_, links)| links.own.as_ref().is_none_or(|own| seen.insert(own)));
        // Within one second, a reply comes after what it answers.
        members.sort_by_key(|(id, links)| Reverse((links.arrival, links.ancestors.len(), **id)));
        members.into_iter().map(|(id, _)| *id).collect()
    }
}

/// A search for the last messages that were added to a folder of this size.
fn last_messages(exists: u32) -> Command {
    Command::new(format!("UID SEARCH {}:*", exists.saturating_sub(MAX_CANDIDATES as u32) + 1))
}

fn header_search(ids: &[String]) -> Command {
    let key = |name, id| Command::new("HEADER").syntax(name).string(id);
    let keys = ids.iter().flat_map(|id| ["Message-ID", "In-Reply-To", "References"].map(|name| key(name, id)));
    Command::search(&Command::any_of(&keys.collect::<Vec<_>>()))
}
