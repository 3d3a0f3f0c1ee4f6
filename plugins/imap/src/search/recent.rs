//! The newest messages of the folder that was listed last. Sorting a large folder is slow, so the
//! next list asks the server only what has become of these, and what has arrived since.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mailbay_sdk::Result;

use super::filter::Filter;
use super::{Found, saved, scan};
use crate::folders::Mailbox;
use crate::session::{Open, Session};
use crate::summary;
use crate::wire::{Command, Fetched, uid_set};

/// Kept beyond the page, so that it still fills after a few have been moved away.
const SPARE: usize = 4;
/// With more new UIDs than this, sorting again is the cheaper way.
const MAX_NEW: u32 = 50;

pub struct Recent {
    open: Open,
    /// Newest first. No other message with a UID below `uid_next` is newer than any of these.
    messages: Vec<Fetched>,
    /// Whether the folder holds older ones.
    more: bool,
    uid_next: u32,
    capacity: usize,
}

/// The newest `limit` messages, unless too many of those are flagged deleted.
pub fn newest(session: &mut Session, folder: &Mailbox, limit: usize) -> Result<Option<Found>> {
    let kept = session.memory.recent.take().filter(|recent| recent.open.key == folder.key && recent.fills(limit));
    let refreshed = match kept {
        Some(recent) => recent.refresh(session, folder)?.filter(|recent| recent.fills(limit)),
        None => None,
    };
    let (mut recent, warnings) = match refreshed {
        Some(recent) => (recent, Vec::new()),
        None => Recent::fetch(session, folder, limit + SPARE)?,
    };
    summary::add_starts(session, &mut recent.messages)?;
    if !recent.fills(limit) {
        return Ok(None);
    }
    let found = Found::new(recent.open, recent.shown().take(limit + 1).cloned().collect(), limit);
    if warnings.is_empty()
        && recent.messages.iter().all(|message| message.header().is_some())
        && session.doubts.is_empty()
        && recent.uid_next > 0
    {
        session.memory.recent = Some(recent);
    }
    Ok(Some(Found { warnings, ..found }))
}

impl Recent {
    fn fetch(session: &mut Session, folder: &Mailbox, count: usize) -> Result<(Self, Vec<String>)> {
        let open = saved::open(session, folder)?;
        let items = summary::items(session);
        let Found { messages, more, warnings, .. } = match saved::newest(session, open, count, &items)? {
            Some(found) => found,
            None if open.exists == 0 => Found::new(open, Vec::new(), count),
            None => scan::scan(session, folder, open, &Filter::everything(), count, &items)?,
        };
        Ok((Self { open, messages, more, uid_next: open.uid_next.unwrap_or_default(), capacity: count }, warnings))
    }

    /// Brings this up to date, or gives none if it is easier to start again. The flags are asked
    /// for, since not every server announces their changes.
    fn refresh(mut self, session: &mut Session, folder: &Mailbox) -> Result<Option<Self>> {
        let known = uid_set(&self.messages.iter().map(|message| message.uid).collect::<Vec<_>>());
        let last_new = self.uid_next.saturating_add(MAX_NEW);
        let commands = [
            // The highest UID tells whether the range below took in all the new mail.
            Command::fetch(format!("{known},*").trim_start_matches(','), ""),
            Command::fetch(&format!("{}:{last_new}", self.uid_next), &summary::items(session)),
        ];
        let (open, replies) = session.read_in(folder, &commands)?;
        let is_sound = !replies.is_damaged() && replies.notices.is_empty();
        if open.validity != self.open.validity || !is_sound || replies.fetched.iter().any(|new| new.uid > last_new) {
            return Ok(None);
        }

        // The last message can come twice, and then the one with its summary counts.
        let mut fetched = replies.fetched;
        fetched.sort_by_key(|message| message.sections.len());
        let mut present: BTreeMap<u32, Fetched> = fetched.into_iter().map(|message| (message.uid, message)).collect();
        let new = present.split_off(&self.uid_next);
        let oldest = self.messages.last().filter(|_| self.more).map(Fetched::order);
        self.messages.retain_mut(|message| present.get(&message.uid).map(|now| message.flags = now.flags).is_some());
        self.uid_next = new.keys().last().map_or(self.uid_next, |uid| uid.saturating_add(1));
        self.messages.extend(new.into_values().filter(|message| Some(message.order()) >= oldest));
        self.messages.sort_by_key(|message| Reverse(message.order()));
        self.more |= self.messages.len() > self.capacity;
        self.messages.truncate(self.capacity);
        Ok(Some(Self { open, ..self }))
    }

    fn shown(&self) -> impl Iterator<Item = &Fetched> {
        self.messages.iter().filter(|message| !message.flags.deleted)
    }

    /// Whether this holds a page, and knows if another follows.
    fn fills(&self, limit: usize) -> bool {
        !self.more || self.shown().count() > limit
    }
}
