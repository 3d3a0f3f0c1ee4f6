//! A provider's message, decoded, and the summary that every list shows of it.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::Account;
use crate::decode::{Address, Mail};
use crate::runtime::abi::{Message, note};

pub struct Decoded {
    pub id: String,
    pub arrival: i64,
    pub mail: Mail,
    folder: String,
    marks: Vec<String>,
    preview: Option<String>,
    has_attachments: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    id: String,
    account_name: String,
    account_type: String,
    folder: String,
    subject: String,
    from: String,
    to: Vec<String>,
    date: String,
    snippet: String,
    is_unread: bool,
    has_attachments: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_flagged: bool,
}

impl From<Message> for Decoded {
    fn from(Message { id, folder, arrival, marks, content, preview, has_attachments, .. }: Message) -> Self {
        Self { id, arrival, mail: Mail::parse(content), folder: note(&folder), marks, preview, has_attachments }
    }
}

impl Decoded {
    pub fn summary(&self, account: &Account) -> Summary {
        let envelope = self.mail.envelope();
        Summary {
            id: self.id.clone(),
            account_name: account.name.clone(),
            account_type: account.kind.clone(),
            folder: self.folder.clone(),
            subject: envelope.subject.clone(),
            from: written(&envelope.from).join(", "),
            to: written(&envelope.to),
            date: envelope.date.clone().unwrap_or_else(|| self.received_at()),
            snippet: self.mail.snippet(self.preview.as_deref()),
            is_unread: self.is_marked("unread"),
            has_attachments: self.has_attachments.unwrap_or_else(|| self.mail.has_attachments()),
            is_flagged: self.is_marked("flagged"),
        }
    }

    pub fn is_marked(&self, wanted: &str) -> bool {
        self.marks.iter().any(|mark| mark == wanted)
    }

    /// In RFC 3339, with the machine's offset.
    pub fn received_at(&self) -> String {
        let arrival = Timestamp::from_second(self.arrival.div_euclid(1000)).unwrap_or(Timestamp::UNIX_EPOCH);
        arrival.display_with_offset(TimeZone::system().to_offset(arrival)).to_string()
    }

    /// The message's own troubles, worded for a result that holds several messages.
    pub fn named_warnings(&self, account: &Account) -> impl Iterator<Item = String> {
        self.mail.warnings().iter().map(|warning| format!("{}: message {}: {warning}", account.name, self.id))
    }
}

pub fn written(addresses: &[Address]) -> Vec<String> {
    addresses.iter().map(ToString::to_string).collect()
}
