//! A provider's message, decoded, and the summary that every list shows of it.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::abi::{Message, note};
use crate::accounts::Account;
use crate::decode::{Address, Cutter, Gist, Mail};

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
    pub(super) id: String,
    account_name: String,
    account_type: String,
    folder: String,
    pub(super) subject: String,
    from: String,
    to: Vec<String>,
    date: String,
    pub(super) snippet: String,
    is_unread: bool,
    has_attachments: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_flagged: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_answered: bool,
    /// For a search that a mirror has answered.
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    pub(super) passage: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) matched_in: Option<String>,
}

impl From<Message> for Decoded {
    fn from(Message { id, folder, arrival, marks, content, preview, has_attachments, .. }: Message) -> Self {
        Self { id, arrival, mail: Mail::parse(content), folder: note(&folder), marks, preview, has_attachments }
    }
}

impl Decoded {
    /// For a result that holds several messages, with what is amiss or cut.
    pub fn summary(&self, account: &Account) -> (Summary, Vec<String>) {
        self.summary_within(account, &mut Cutter::for_list())
    }

    pub fn summary_within(&self, account: &Account, cutter: &mut Cutter) -> (Summary, Vec<String>) {
        let gist = Gist::of(&self.mail, self.preview.as_deref(), self.has_attachments, cutter);
        Summary::new(account, (&self.id, self.arrival), &self.folder, &self.marks, gist)
    }

    pub fn is_marked(&self, wanted: &str) -> bool {
        self.marks.iter().any(|mark| mark == wanted)
    }

    pub fn received_at(&self) -> String {
        local_time(self.arrival)
    }
}

impl Summary {
    /// With the gist's warnings.
    pub fn new(
        account: &Account,
        (id, arrival): (&str, i64),
        folder: &str,
        marks: &[String],
        gist: Gist,
    ) -> (Self, Vec<String>) {
        let is_marked = |wanted| marks.iter().any(|mark| mark == wanted);
        let summary = Self {
            id: id.into(),
            account_name: account.name.clone(),
            account_type: account.kind.clone(),
            folder: folder.into(),
            subject: gist.subject,
            from: gist.from,
            to: gist.to,
            date: gist.date.unwrap_or_else(|| local_time(arrival)),
            snippet: gist.snippet,
            is_unread: is_marked("unread"),
            has_attachments: gist.has_attachments,
            is_flagged: is_marked("flagged"),
            is_answered: is_marked("answered"),
            passage: None,
            matched_in: None,
        };
        (summary, gist.warnings)
    }
}

/// In RFC 3339, with the machine's offset.
pub fn local_time(arrival: i64) -> String {
    let arrival = Timestamp::from_second(arrival.div_euclid(1000)).unwrap_or(Timestamp::UNIX_EPOCH);
    arrival.display_with_offset(TimeZone::system().to_offset(arrival)).to_string()
}

pub fn written(addresses: &[Address]) -> Vec<String> {
    addresses.iter().map(ToString::to_string).collect()
}
