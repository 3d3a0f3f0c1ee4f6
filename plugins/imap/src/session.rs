//! A connection, and the folder that is open on it.

use std::collections::BTreeSet;

use mailbay_sdk::host::required_setting;
use mailbay_sdk::{Error, ErrorKind, Result};

use crate::folders::Mailbox;
use crate::id::{FolderKey, Id};
use crate::mirror::Following;
use crate::search::Memory;
use crate::wire::{Command, Data, Fetched, Link, Replies, is_outage, uid_set, unreadable};

/// Keeps a command under the 8,000 bytes that RFC 7162 advises, however scattered its UIDs.
pub const UIDS_PER_COMMAND: usize = 500;
/// Keeps a write within the socket's buffers, so that neither side waits for the other to read.
const FETCHES_PER_WRITE: usize = 10;

pub struct Session {
    pub link: Link,
    /// The host and user.
    pub account: String,
    /// As last listed; empty before that.
    pub folders: Vec<Mailbox>,
    pub memory: Memory,
    pub following: Following,
    /// Why the present call's answer may be incomplete.
    pub doubts: BTreeSet<String>,
    /// Opening a large folder is slow, so it stays open between calls.
    open: Option<Open>,
    /// Whether an IDLE may have taken in news of the open folder, so that it must be opened afresh.
    has_idled: bool,
}

/// What the server has said about the open folder.
#[derive(Clone, Copy)]
pub struct Open {
    pub key: FolderKey,
    pub validity: u32,
    pub exists: u32,
    /// As of when the folder was opened.
    pub uid_next: Option<u32>,
}

impl Open {
    pub fn id(self, uid: u32) -> Id {
        Id { folder: self.key, validity: self.validity, uid }
    }
}

impl Session {
    pub fn connect() -> Result<Self> {
        let account = format!("{}\0{}", required_setting("HOST")?, required_setting("USER")?).to_lowercase();
        let mut link = Link::connect()?;
        // iCloud's SORT does not sort, its ESEARCH may only count, and its QRESYNC misses changes.
        if link.offers("XAPPLEPUSHSERVICE") {
            ["ESORT", "ESEARCH", "CONDSTORE", "QRESYNC"].into_iter().for_each(|faulty| link.withdraw(faulty));
        }
        Ok(Self {
            link,
            account,
            folders: Vec::new(),
            memory: Memory::default(),
            following: Following::default(),
            doubts: BTreeSet::new(),
            open: None,
            has_idled: false,
        })
    }

    /// Runs commands where the session stands.
    pub fn run(&mut self, commands: &[Command]) -> Result<Replies> {
        let replies = self.exchange(&[commands])?.pop().ok_or_else(unreadable)?;
        // What could not be read may have been the folder's new size.
        self.open = self.open.filter(|_| !replies.data.contains(&Data::Unreadable));
        if let (Some(open), Some(exists)) = (&mut self.open, replies.exists()) {
            open.exists = exists;
        }
        Ok(replies)
    }

    fn exchange(&mut self, groups: &[&[Command]]) -> Result<Vec<Replies>> {
        self.following.stop_watching();
        let replies = self.link.exchange(groups)?;
        if replies.iter().flat_map(|group| &group.fetched).any(Fetched::is_undated) {
            self.doubts.insert("The arrival time of some mail is unreadable, so it is placed as the oldest.".into());
        }
        Ok(replies)
    }

    /// As [`Link::idle`], on the open folder.
    pub fn idle(&mut self, exists: u32) -> Result<bool> {
        self.has_idled = true;
        self.link.idle(exists)
    }

    /// Whether a folder of this size may hold more than it shows, as on Yahoo.
    pub fn is_full(&self, exists: u32) -> bool {
        self.link.offered_number("MESSAGELIMIT").is_some_and(|limit| exists >= limit)
    }

    /// Notes that older mail may be out of reach, since Yahoo shows only so much of a folder.
    pub fn doubt_if_full(&mut self, folder: &Mailbox, open: Open) {
        if self.is_full(open.exists) {
            self.doubts.insert(format!(
                "This server may show only the newest {} messages of {:?}. Look for older mail in its webmail.",
                open.exists, folder.name
            ));
        }
    }

    /// The folder's state, if it is the open one. Mail may have come or gone since.
    pub fn state_of(&self, folder: &Mailbox) -> Option<Open> {
        self.open.filter(|open| open.key == folder.key && !self.has_idled)
    }

    /// Opens the folder afresh, for reading.
    pub fn open(&mut self, folder: &Mailbox) -> Result<Open> {
        Ok(self.open_and_run(folder, false, &[])?.0)
    }

    /// Opens the folder afresh and runs the commands in the same round trip. They must change
    /// nothing, since they leave before the folder's UIDVALIDITY is known.
    pub fn open_and_run(&mut self, folder: &Mailbox, writable: bool, commands: &[Command]) -> Result<(Open, Replies)> {
        self.open_each(&[(folder, commands)], writable)?.pop().ok_or_else(unreadable)?
    }

    /// The same for several folders, one after another, still in one round trip.
    pub fn open_each(
        &mut self,
        visits: &[(&Mailbox, &[Command])],
        writable: bool,
    ) -> Result<Vec<Result<(Open, Replies)>>> {
        (self.open, self.has_idled) = (None, false);
        let open =
            |folder: &Mailbox| Command::new(if writable { "SELECT" } else { "EXAMINE" }).string(&folder.wire_name);
        let groups: Vec<_> = visits.iter().map(|&(folder, commands)| [&[open(folder)], commands].concat()).collect();
        let replies = self.exchange(&groups.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        Ok(visits.iter().zip(replies).map(|((folder, _), replies)| self.opened(folder, writable, replies)).collect())
    }

    fn opened(&mut self, folder: &Mailbox, writable: bool, mut replies: Replies) -> Result<(Open, Replies)> {
        self.open = None;
        let opened = replies.outcomes.remove(0);
        let exists = folder.check(&opened).and_then(|()| replies.exists().ok_or_else(unreadable)).map_err(|error| {
            self.folders.clear();
            Error { message: format!("Cannot open {:?}. {}", folder.name, error.message), ..error }
        })?;
        let (mut validity, mut uid_next) = (None, None);
        for data in &replies.data {
            match *data {
                Data::UidValidity(given) => validity = Some(given),
                Data::UidNext(uid) => uid_next = Some(uid),
                _ => {}
            }
        }
        if validity.is_none() {
            self.doubts.insert("The server gave no readable UIDVALIDITY, so these ids may not last.".into());
        }
        let open = Open { key: folder.key, validity: validity.unwrap_or(0), exists, uid_next };
        // Ids that cannot be checked are doubted afresh in each call.
        self.open = Some(open).filter(|_| validity.is_some() && !replies.data.contains(&Data::Unreadable));
        // There a server may answer OK to a change, and not make it.
        if writable && opened.text.to_ascii_uppercase().replace(' ', "").starts_with("[READ-ONLY]") {
            return Err(Error::new(ErrorKind::Denied, format!("The server lets {:?} only be read.", folder.name)));
        }
        Ok((open, replies))
    }

    /// Runs reading commands on the folder as it is now.
    pub fn read_in(&mut self, folder: &Mailbox, commands: &[Command]) -> Result<(Open, Replies)> {
        self.read_in_unless(folder, commands, |replies| replies.exists().is_some() || replies.tell_of_change())
    }

    /// Dovecot tells of changes only after the commands in hand have run on the folder as it was.
    /// So they go out with a NOOP, and once more if `is_stale` finds that its news matter.
    pub fn read_in_unless(
        &mut self,
        folder: &Mailbox,
        commands: &[Command],
        is_stale: impl Fn(&Replies) -> bool,
    ) -> Result<(Open, Replies)> {
        if self.state_of(folder).is_some() {
            let mut replies = self.run(&[&[Command::new("NOOP")], commands].concat())?;
            let is_alive = match replies.outcomes.remove(0).check_basic() {
                Err(error) if is_outage(&error) => return Err(error),
                outcome => outcome.is_ok(),
            };
            if is_alive && is_stale(&replies) {
                replies = self.run(commands)?;
            }
            if let Some(open) = self.open.filter(|_| is_alive) {
                return Ok((open, replies));
            }
        }
        self.open_and_run(folder, false, commands)
    }

    /// Runs STATUS commands. Their counts lag for the open folder, so that one is left or reopened first.
    pub fn status(&mut self, folders: &[Mailbox], items: &str) -> Result<Replies> {
        let commands = folders.iter().map(|folder| Command::new("STATUS").string(&folder.wire_name).syntax(items));
        let commands: Vec<Command> = commands.collect();
        match folders.iter().find(|folder| self.open.is_some_and(|open| open.key == folder.key)) {
            None => self.run(&commands),
            Some(_) if self.link.offers("UNSELECT") => {
                let mut replies = self.run(&[&[Command::new("UNSELECT")], &commands[..]].concat())?;
                if replies.outcomes.remove(0).ok {
                    self.open = None;
                    return Ok(replies);
                }
                self.link.withdraw("UNSELECT");
                self.status(folders, items)
            }
            // CLOSE is no substitute: it may erase the mail that is flagged deleted.
            Some(open) => Ok(self.open_and_run(open, false, &commands)?.1),
        }
    }

    /// Fetches from the open folder, newest first. A message that is gone is left out, and one whose
    /// reply cannot be read has only its flags and date.
    pub fn fetch(&mut self, uids: &[u32], items: &str) -> Result<Vec<Fetched>> {
        let mut found = Vec::new();
        for batch in uids.chunks(UIDS_PER_COMMAND * FETCHES_PER_WRITE) {
            let commands = batch.chunks(UIDS_PER_COMMAND).map(|uids| Command::fetch(&uid_set(uids), items));
            let replies = self.run(&commands.collect::<Vec<_>>())?;
            let refusal = replies.check().err();
            let (messages, wanting) = replies.messages(batch);
            found.extend(messages);
            match (refusal, items.strip_suffix(" PREVIEW")) {
                (Some(error), _) if is_outage(&error) || items.is_empty() => return Err(error),
                _ if wanting.is_empty() => {}
                _ if items.is_empty() => return Err(unreadable()),
                (Some(_), Some(others)) => {
                    self.link.withdraw("PREVIEW");
                    found.extend(self.fetch(&wanting, others)?);
                }
                _ => found.extend(self.fetch(&wanting, "")?),
            }
        }
        found.sort_by_key(|fetched| std::cmp::Reverse(fetched.order()));
        Ok(found)
    }

    /// Fetches other items for each message of the open folder, and adds the sections that come to it.
    pub fn add_sections(&mut self, messages: &mut [Fetched], items: impl Fn(&Fetched) -> Option<String>) -> Result<()> {
        let commands = section_fetches(messages, items);
        if commands.is_empty() {
            return Ok(());
        }
        let replies = self.run(&commands)?;
        match replies.check() {
            Err(error) if is_outage(&error) => return Err(error),
            _ => join_sections(messages, replies),
        }
        Ok(())
    }
}

pub fn section_fetches(messages: &[Fetched], items: impl Fn(&Fetched) -> Option<String>) -> Vec<Command> {
    messages.iter().filter_map(|message| Some(Command::fetch(&message.uid.to_string(), &items(message)?))).collect()
}

pub fn join_sections(messages: &mut [Fetched], replies: Replies) {
    for fetched in replies.fetched {
        if let Some(message) = messages.iter_mut().find(|message| message.uid == fetched.uid) {
            message.sections.extend(fetched.sections);
        }
    }
}
