//! Conversations. The server finds candidates by id and by subject, and their headers decide here
//! which belong, so that it also works where SEARCH HEADER finds nothing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use mail_parser::{HeaderValue, MessageParser};
use mailbay_sdk::provider::Page;
use mailbay_sdk::{Result, Timestamp};

use crate::clock::Clock;
use crate::folders::Mailbox;
use crate::id::Id;
use crate::read;
use crate::session::Session;
use crate::wire::{Command, Fetched};

pub const LINK_ITEMS: &str = "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID IN-REPLY-TO REFERENCES SUBJECT)]";
/// The most messages given of one conversation.
const MAX_MESSAGES: usize = 100;
/// The most messages of one folder that are looked at for sharing the subject, or for being recent.
const MAX_CANDIDATES: usize = 300;
const MAX_IDS_PER_SEARCH: usize = 15;
/// Replies that name only their parent are followed this far.
const MAX_PASSES: usize = 5;

/// What ties a message to others.
#[derive(Clone, Default)]
pub struct Links {
    pub own: Option<String>,
    /// Oldest first.
    ancestors: Vec<String>,
    /// Without `Re:` and the like.
    subject: String,
    arrival: Timestamp,
}

struct Conversation {
    seed: Id,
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
            for folder in folders {
                let is_likely = folder.role.is_some() || self.candidates.keys().any(|id| id.folder == folder.key);
                if seeks_only_replies && !is_likely {
                    continue;
                }
                if clock.is_running_out() {
                    warnings.push("Time ran out before every folder was searched for this conversation.".into());
                    return Ok(());
                }
                match self.search(session, folder, &ids, pass == 0) {
                    Err(error) if session.link.is_in_step() => {
                        warnings.push(format!("{:?} was not searched. {}", folder.name, error.message));
                    }
                    outcome => outcome?,
                }
                self.link();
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
        let (open, replies) = session.read_in(folder, &[Command::search(&header_keys(ids))])?;
        let mut uids = replies.matches();
        if is_first_pass && open.exists > 0 {
            let is_named = self.candidates.get(&self.seed).is_some_and(|links| links.own.is_some());
            if folder.key == self.seed.folder && is_named {
                self.finds_headers = uids.contains(&self.seed.uid);
            }
            let mut searches = Vec::new();
            if !self.subject.is_empty() {
                searches.push(Command::search(&Command::new("SUBJECT").string(&self.subject)));
            }
            if !self.finds_headers {
                searches.push(last_messages(open.exists, MAX_CANDIDATES as u32));
            }
            for search in searches {
                let mut matches = session.run(&[search])?.matches();
                matches.sort_unstable();
                uids.extend(matches.iter().rev().take(MAX_CANDIDATES));
            }
        }
        uids.retain(|&uid| !self.candidates.contains_key(&open.id(uid)));
        let found = session.fetch(&uids, LINK_ITEMS)?.into_iter().filter(|fetched| !fetched.flags.deleted);
        self.candidates.extend(found.map(|fetched| (open.id(fetched.uid), Links::of(&fetched))));
        Ok(())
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

impl Links {
    pub fn of(fetched: &Fetched) -> Self {
        let Some(message) = MessageParser::new().parse_headers(fetched.header()) else {
            return Self { arrival: fetched.arrival, ..Self::default() };
        };
        let ids = |header: &HeaderValue| -> Vec<String> {
            header.as_text_list().unwrap_or_default().iter().map(ToString::to_string).collect()
        };
        let mut ancestors = [ids(message.references()), ids(message.in_reply_to())].concat();
        ancestors.retain(|id| is_searchable(id));
        ancestors.dedup();
        Self {
            own: message.message_id().filter(|id| is_searchable(id)).map(String::from),
            ancestors,
            subject: message.thread_name().unwrap_or_default().into(),
            arrival: fetched.arrival,
        }
    }

    fn ids(&self) -> impl Iterator<Item = &String> {
        self.own.iter().chain(&self.ancestors)
    }
}

/// A search for the last `count` messages that were added to a folder of this size.
pub fn last_messages(exists: u32, count: u32) -> Command {
    Command::new(format!("UID SEARCH {}:*", exists.saturating_sub(count) + 1))
}

fn is_searchable(id: &str) -> bool {
    (3..=250).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic())
}

fn header_keys(ids: &[String]) -> Command {
    let keys: Vec<_> =
        ids.iter().flat_map(|id| ["Message-ID", "In-Reply-To", "References"].map(|name| (name, id))).collect();
    let ors = (1..keys.len()).fold(Command::default(), |command, _| command.syntax("OR"));
    keys.iter().fold(ors, |command, (name, id)| command.syntax("HEADER").syntax(name).string(id))
}
