//! What Sent has lately received, and whether two messages there are copies of one mail.

use mail_parser::{Address, MessageParser};
use mailbay_sdk::{Result, Timestamp};

use crate::folders::Mailbox;
use crate::id::Id;
use crate::session::Session;
use crate::wire::{Command, is_outage, unreadable};

/// How many of Sent's last messages are looked at, since SEARCH HEADER fails or finds nothing on some servers.
const LAST_MESSAGES: u32 = 20;
/// Where Exchange keeps the Message-ID that it has replaced.
const ORIGINAL_ID: &str = "X-Microsoft-Original-Message-ID";

pub struct SentMail {
    pub id: Id,
    pub arrival: Timestamp,
    pub identity: Identity,
}

#[derive(Default)]
pub struct Identity {
    pub message_id: Option<String>,
    original_id: Option<String>,
    /// The date, the subject and the addresses in To.
    looks: Option<(i64, String, Vec<String>)>,
}

/// The folder's last messages and any with this Message-ID, in the order of their UIDs.
pub fn recent(session: &mut Session, folder: &Mailbox, message_id: &str) -> Result<Vec<SentMail>> {
    let open = session.open(folder)?;
    if open.exists == 0 {
        return Ok(Vec::new());
    }
    let items = format!("BODY.PEEK[HEADER.FIELDS (MESSAGE-ID {ORIGINAL_ID} DATE SUBJECT TO)]");
    let by_header = Command::search(&Command::new("HEADER Message-ID").string(message_id));
    let mut replies = session.run(&[Command::fetch_last(open.exists, LAST_MESSAGES, &items), by_header])?;
    let mut older = match replies.matches() {
        Err(error) if is_outage(&error) => return Err(error),
        matches => matches.unwrap_or_default(),
    };
    replies.outcomes.pop();
    let mut messages = replies.all_messages()?;
    older.retain(|&uid| messages.iter().all(|message| message.uid != uid));
    messages.extend(session.fetch(&older, &items)?);
    messages.sort_by_key(|message| message.uid);
    let sent = messages.iter().filter(|message| !message.flags.deleted).map(|message| {
        let identity = Identity::of(message.header().ok_or_else(unreadable)?);
        Ok(SentMail { id: open.id(message.uid), arrival: message.arrival, identity })
    });
    sent.collect()
}

impl Identity {
    pub fn of(raw: &[u8]) -> Self {
        let Some(message) = MessageParser::new().parse_headers(raw) else { return Self::default() };
        let to = message.to().into_iter().flat_map(Address::iter).filter_map(|one| Some(one.address()?.to_lowercase()));
        let subject = message.subject().unwrap_or_default().into();
        Self {
            message_id: message.message_id().map(String::from),
            original_id: message.header_raw(ORIGINAL_ID).map(|id| id.trim().trim_matches(['<', '>']).into()),
            looks: message.date().map(|date| (date.to_timestamp(), subject, to.collect())),
        }
    }

    pub fn has_id(&self, message_id: &str) -> bool {
        self.message_id.iter().chain(&self.original_id).any(|id| id == message_id)
    }

    /// Whether this is a copy of our mail, perhaps under the server's own Message-ID. Another mail of ours
    /// may look the same, but its id is of our domain.
    pub fn is_of(&self, ours: &Self) -> bool {
        let is_renamed = self.original_id.is_none() && self.domain() != ours.domain();
        ours.message_id.as_ref().is_some_and(|id| self.has_id(id))
            || (is_renamed && self.looks.is_some() && self.looks == ours.looks)
    }

    fn domain(&self) -> Option<&str> {
        Some(self.message_id.as_ref()?.rsplit_once('@')?.1)
    }
}
