//! IMAP on the wire: commands go out together, and their replies come back as values.

mod command;
mod fetch;
mod frame;
mod idle;
mod items;
mod outcome;
mod pending;
mod replies;
mod response;
pub mod utf7;

use std::mem;
use std::time::Instant;

pub use command::{Command, uid_set};
pub use fetch::{Fetched, Flags};
pub use frame::Frames;
pub use items::unescape;
use mailbay_sdk::provider::socket::{self, Connection};
use mailbay_sdk::{Error, ErrorKind, Result};
pub use outcome::{Outcome, is_outage};
use pending::Pending;
pub use replies::{Replies, unreadable};
pub use response::{Data, Response};

/// The most bytes that the replies to one batch of commands may hold.
const MAX_REPLY_BYTES: usize = 64 << 20;
/// RFC 7888: the largest literal that LITERAL- lets a client send without waiting.
const SMALL_LITERAL: usize = 4096;
const ID: &str = concat!("ID (\"name\" \"mailbay\" \"version\" \"", env!("CARGO_PKG_VERSION"), "\")");

pub struct Link {
    connection: Connection,
    capabilities: Vec<String>,
    frames: Frames,
    next_tag: usize,
    in_step: bool,
    owes_id: bool,
    has_enabled: bool,
    /// An ENABLE that leaves with the next commands.
    owed_enable: Option<Command>,
    /// When the server took up the IDLE that is under way, which has the last tag.
    idle_since: Option<Instant>,
}

impl Link {
    pub fn connect() -> Result<Self> {
        let connection = socket::connect("imap")?;
        let capabilities = connection.capabilities();
        let owes_id = capabilities.iter().any(|capability| capability == "ID");
        Ok(Self {
            connection,
            capabilities,
            frames: Frames::default(),
            next_tag: 1,
            in_step: true,
            owes_id,
            has_enabled: false,
            owed_enable: None,
            idle_since: None,
        })
    }

    pub fn offers(&self, capability: &str) -> bool {
        self.capabilities.iter().any(|offered| offered == capability)
    }

    /// The number in a capability such as `MESSAGELIMIT=1000`.
    pub fn offered_number(&self, name: &str) -> Option<u32> {
        self.capabilities.iter().find_map(|offered| offered.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
    }

    /// Does without an extension that the server offers but has failed at.
    pub fn withdraw(&mut self, capability: &str) {
        self.capabilities.retain(|offered| offered != capability);
    }

    /// Turns one extension on, with the next commands. A refusal shows when the extension is used.
    pub fn enable(&mut self, extension: &str) {
        if self.offers("ENABLE") && !mem::replace(&mut self.has_enabled, true) {
            self.owed_enable = Some(Command::new("ENABLE").syntax(extension));
        }
    }

    /// False once an exchange has broken off, since its late replies would be taken for the next one's.
    pub fn is_in_step(&self) -> bool {
        self.in_step
    }

    /// Sends the commands in one write where the server allows, and reads until each is answered. Each group
    /// gets the data that came until its commands were answered, so all but the first must start by opening a folder.
    /// A refusal is no error here, unless it shows that the connection is lost: see [`Replies::accepted`].
    pub fn exchange(&mut self, groups: &[&[Command]]) -> Result<Vec<Replies>> {
        self.begin()?;
        // What comes until IDLE has ended and ENABLE is answered may be about another folder, and is set aside.
        let (ends_idle, enable) = (self.idle_since.take().is_some(), self.owed_enable.take());
        let aside = usize::from(ends_idle) + usize::from(enable.is_some());
        // NetEase opens no folder for a client that has not said who it is.
        let id = mem::take(&mut self.owes_id).then(|| Command::new(ID));
        let added = |index| usize::from(index == 0 && id.is_some());
        let sizes = groups.iter().enumerate().map(|(index, group)| group.len() + added(index));
        let sizes = (aside > 0).then_some(aside).into_iter().chain(sizes);
        let mut pending = Pending::new(self.next_tag - usize::from(ends_idle), sizes);
        self.next_tag = pending.first_tag + pending.unanswered;

        let mut output = if ends_idle { idle::DONE.to_vec() } else { Vec::new() };
        let commands = enable.iter().chain(&id).chain(groups.iter().copied().flatten());
        for (index, command) in (usize::from(ends_idle)..).zip(commands) {
            self.write_command(command, index, &mut output, &mut pending)?;
        }
        self.connection.write(&output)?;
        while pending.unanswered > 0 {
            pending.accept(self.next_frame(pending.bytes_left)?);
        }

        let mut replies = pending.finish();
        replies.drain(..aside.min(1));
        if let Some(first) = replies.first_mut() {
            first.outcomes.drain(..added(0));
        }
        let mut refusals = replies.iter().flat_map(|group| &group.outcomes).filter_map(|outcome| outcome.check().err());
        if let Some(lost) = refusals.find(|error| error.kind == ErrorKind::Interrupted) {
            return Err(lost);
        }
        self.in_step = true;
        Ok(replies)
    }

    /// The link is out of step from here until the work has ended well.
    fn begin(&mut self) -> Result<()> {
        let was_in_step = mem::take(&mut self.in_step);
        was_in_step.then_some(()).ok_or_else(|| Error::other("The connection still owes replies to earlier commands."))
    }

    fn write_command(
        &mut self,
        command: &Command,
        index: usize,
        output: &mut Vec<u8>,
        pending: &mut Pending,
    ) -> Result<()> {
        output.extend(format!("m{} ", pending.first_tag + index).bytes());
        for (text, literal) in command.pieces() {
            output.extend(text);
            let Some(literal) = literal else { continue };
            if self.offers("LITERAL+") || (self.offers("LITERAL-") && literal.len() <= SMALL_LITERAL) {
                output.extend(format!("{{{}+}}\r\n", literal.len()).bytes());
            } else {
                output.extend(format!("{{{}}}\r\n", literal.len()).bytes());
                self.connection.write(&mem::take(output))?;
                while !mem::take(&mut pending.may_continue) {
                    if pending.is_answered(index) {
                        return Ok(());
                    }
                    pending.accept(self.next_frame(pending.bytes_left)?);
                }
            }
            output.extend(literal);
        }
        output.extend(b"\r\n");
        Ok(())
    }

    fn next_frame(&mut self, limit: usize) -> Result<Vec<u8>> {
        loop {
            match self.frames.next_response() {
                Some(frame) if frame.len() <= limit => return Ok(frame),
                None if self.frames.expected_len() <= limit => self.frames.push(&self.connection.read()?),
                _ => {
                    let message = format!("The server's reply is larger than {} MiB.", MAX_REPLY_BYTES >> 20);
                    return Err(Error::invalid(message).suggest("Open this mail in a mail program."));
                }
            }
        }
    }
}
