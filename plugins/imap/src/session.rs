//! A connection, and the folder that is open on it.

use mailbay_sdk::host::required_setting;
use mailbay_sdk::{Error, ErrorKind, Result};

use crate::folders::Mailbox;
use crate::id::{FolderKey, Id};
use crate::search::Memory;
use crate::wire::{Command, Data, Fetched, Link, Replies, uid_set};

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
    /// Opening a large folder is slow, so it stays open between calls.
    open: Option<Open>,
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
        Ok(Self { link: Link::connect()?, account, folders: Vec::new(), memory: Memory::default(), open: None })
    }

    /// Runs commands where the session stands.
    pub fn run(&mut self, commands: &[Command]) -> Result<Replies> {
        let replies = self.link.exchange(commands)?;
        if let (Some(open), Some(exists)) = (&mut self.open, replies.exists()) {
            open.exists = exists;
        }
        Ok(replies)
    }

    /// The folder's state, if it is the open one. Mail may have come or gone since.
    pub fn state_of(&self, folder: &Mailbox) -> Option<Open> {
        self.open.filter(|open| open.key == folder.key)
    }

    /// Opens the folder afresh, for reading.
    pub fn open(&mut self, folder: &Mailbox) -> Result<Open> {
        Ok(self.open_and_run(folder, false, &[])?.0)
    }

    /// Opens the folder afresh and runs the commands in the same round trip. They must change
    /// nothing, since they leave before the folder's UIDVALIDITY is known.
    pub fn open_and_run(&mut self, folder: &Mailbox, writable: bool, commands: &[Command]) -> Result<(Open, Replies)> {
        self.open = None;
        let open = Command::new(if writable { "SELECT" } else { "EXAMINE" }).string(&folder.wire_name);
        let mut replies = self.link.exchange(&[&[open], commands].concat())?;
        let opened = replies.outcomes.remove(0);
        if let Err(error) = opened.check() {
            self.folders.clear();
            return Err(Error { message: format!("Cannot open {:?}. {}", folder.name, error.message), ..error });
        }
        let exists = replies.exists().unwrap_or_default();
        let mut open = Open { key: folder.key, validity: 0, exists, uid_next: None };
        for data in &replies.data {
            match *data {
                Data::UidValidity(validity) => open.validity = validity,
                Data::UidNext(uid) => open.uid_next = Some(uid),
                _ => {}
            }
        }
        self.open = Some(open);
        // There a server may answer OK to a change, and not make it.
        if writable && opened.text.to_ascii_uppercase().starts_with("[READ-ONLY]") {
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
            let is_alive = replies.outcomes.remove(0).ok;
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
        match folders.iter().find(|folder| self.state_of(folder).is_some()) {
            None => self.run(&commands),
            Some(_) if self.link.offers("UNSELECT") => {
                self.open = None;
                let mut replies = self.run(&[&[Command::new("UNSELECT")], &commands[..]].concat())?;
                replies.outcomes.remove(0);
                Ok(replies)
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
            let refusal = replies.outcomes.iter().find_map(|outcome| outcome.check().err());
            let is_damaged = refusal.is_some() || replies.fetched.iter().any(|fetched| !fetched.is_placed());
            let mut missing = std::collections::BTreeSet::from_iter(batch.iter().copied());
            found.extend(
                replies.fetched.into_iter().filter(|fetched| fetched.is_placed() && missing.remove(&fetched.uid)),
            );
            match refusal {
                Some(error) if error.kind == ErrorKind::Busy || items.is_empty() => return Err(error),
                _ if is_damaged && !items.is_empty() => found.extend(self.fetch(&Vec::from_iter(missing), "")?),
                _ => {}
            }
        }
        found.sort_by_key(|fetched| std::cmp::Reverse(fetched.order()));
        Ok(found)
    }

    /// Fetches other items for each message of the open folder, and adds the sections to it.
    pub fn add_sections(&mut self, messages: &mut [Fetched], items: impl Fn(&Fetched) -> Option<String>) -> Result<()> {
        let wanted =
            messages.iter().filter_map(|message| Some(Command::fetch(&message.uid.to_string(), &items(message)?)));
        let commands: Vec<Command> = wanted.collect();
        if commands.is_empty() {
            return Ok(());
        }
        for fetched in self.run(&commands)?.fetched {
            if let Some(message) = messages.iter_mut().find(|message| message.uid == fetched.uid) {
                message.sections.extend(fetched.sections);
            }
        }
        Ok(())
    }
}
