//! IMAP on the wire: commands go out together, and their replies come back as values.

mod command;
mod fetch;
mod frame;
mod response;
pub mod utf7;

use std::mem;

pub use command::{Command, uid_set};
pub use fetch::Fetched;
pub use frame::Frames;
use mailbay_sdk::provider::socket::{self, Connection};
use mailbay_sdk::{Error, Result};
pub use response::{Data, Outcome, Response, unescape};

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
}

/// Servers may interleave the data of commands that were sent together, so it comes as one pool.
#[derive(Default)]
pub struct Replies {
    /// One for each command, in order.
    pub outcomes: Vec<Outcome>,
    pub fetched: Vec<Fetched>,
    pub data: Vec<Data>,
}

impl Link {
    pub fn connect() -> Result<Self> {
        let connection = socket::connect("imap")?;
        let capabilities = connection.capabilities();
        let owes_id = capabilities.iter().any(|capability| capability == "ID");
        Ok(Self { connection, capabilities, frames: Frames::default(), next_tag: 1, in_step: true, owes_id })
    }

    pub fn offers(&self, capability: &str) -> bool {
        self.capabilities.iter().any(|offered| offered == capability)
    }

    /// False once an exchange has broken off, since its late replies would be taken for the next one's.
    pub fn is_in_step(&self) -> bool {
        self.in_step
    }

    /// Sends the commands in one write where the server allows, and reads until each is answered.
    /// A refusal is no error here: see [`Replies::accepted`].
    pub fn exchange(&mut self, commands: &[Command]) -> Result<Replies> {
        if !mem::take(&mut self.in_step) {
            return Err(Error::other("The connection still owes replies to earlier commands."));
        }
        // NetEase opens no folder for a client that has not said who it is.
        let id = mem::take(&mut self.owes_id).then(|| Command::new(ID));
        let count = commands.len() + usize::from(id.is_some());
        let mut pending = Pending::new(self.next_tag, count);
        self.next_tag += count;

        let mut output = Vec::new();
        for (index, command) in id.iter().chain(commands).enumerate() {
            self.write_command(command, index, &mut output, &mut pending)?;
        }
        self.connection.write(&output)?;
        while pending.unanswered > 0 {
            pending.accept(self.next_frame(pending.bytes_left)?);
        }

        self.in_step = true;
        let outcomes = pending.outcomes.into_iter().flatten().skip(count - commands.len()).collect();
        Ok(Replies { outcomes, ..pending.replies })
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

impl Replies {
    /// Turns the first refusal into an error.
    pub fn accepted(self) -> Result<Self> {
        self.outcomes.iter().try_for_each(Outcome::check)?;
        Ok(self)
    }

    pub fn all_ok(&self) -> bool {
        self.outcomes.iter().all(|outcome| outcome.ok)
    }

    /// The results of every search, in the server's order. iCloud sends no line for an empty one.
    pub fn matches(&self) -> Vec<u32> {
        let lists = self.data.iter().filter_map(|data| if let Data::Matches(uids) = data { Some(uids) } else { None });
        lists.flatten().copied().collect()
    }

    /// Whether the server announced that flags changed or mail went away.
    pub fn tell_of_change(&self) -> bool {
        self.data.iter().any(|data| matches!(data, Data::Changed))
    }

    /// The folder's size, if the server announced it.
    pub fn exists(&self) -> Option<u32> {
        self.data.iter().rev().find_map(|data| if let Data::Exists(count) = data { Some(*count) } else { None })
    }
}

/// An exchange that is under way.
struct Pending {
    first_tag: usize,
    outcomes: Vec<Option<Outcome>>,
    unanswered: usize,
    may_continue: bool,
    bytes_left: usize,
    replies: Replies,
}

impl Pending {
    fn new(first_tag: usize, count: usize) -> Self {
        Self {
            first_tag,
            outcomes: (0..count).map(|_| None).collect(),
            unanswered: count,
            may_continue: false,
            bytes_left: MAX_REPLY_BYTES,
            replies: Replies::default(),
        }
    }

    fn is_answered(&self, index: usize) -> bool {
        matches!(self.outcomes.get(index), Some(Some(_)))
    }

    fn accept(&mut self, frame: Vec<u8>) {
        self.bytes_left -= frame.len();
        match Response::parse(&frame) {
            Response::Continue => self.may_continue = true,
            Response::Done { tag, outcome, code } => {
                self.replies.data.extend(code);
                let number = tag.strip_prefix('m').and_then(|number| number.parse::<usize>().ok());
                let slot = number.and_then(|number| self.outcomes.get_mut(number.checked_sub(self.first_tag)?));
                if let Some(slot @ None) = slot {
                    *slot = Some(outcome);
                    self.unanswered -= 1;
                }
            }
            Response::Fetch(fetched) => self.replies.fetched.push(fetched),
            Response::Data(data) => self.replies.data.push(data),
            Response::Ignored => {}
        }
    }
}
