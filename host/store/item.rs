//! One outgoing mail, and how its send stands. `State` and `Details` are stored as JSON: only add optional fields.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::Kind;
use crate::identity::Mailbox;

#[derive(Clone)]
pub struct Item {
    pub id: String,
    pub mailbox: Mailbox,
    pub account: String,
    pub content_hash: String,
    pub status: Status,
    /// The lease of whoever is sending it, or doing what follows a send.
    pub attempt: Option<String>,
    /// When it left, if it counts towards the hourly limit.
    pub counted_at: Option<i64>,
    pub created_at: i64,
    pub updated_at: i64,
    pub state: State,
    /// None once the people in it have been forgotten.
    pub details: Option<Details>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Held,
    Rejected,
    Sending,
    Sent,
    Unknown,
    Failed,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub message_id: String,
    /// For the Date header: when the latest attempt began.
    pub dated: i64,
    /// Whether the server may have accepted the mail.
    pub committing: bool,
    pub reason: Option<String>,
    pub failure: Option<(Kind, Option<String>)>,
    pub warnings: Vec<String>,
    /// Whether its row could not be read whole.
    #[serde(skip)]
    pub is_damaged: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Details {
    pub sender: String,
    pub recipients: Vec<String>,
    pub blind: Vec<String>,
    pub subject: String,
    pub answers: Option<String>,
    pub original: Option<Original>,
    /// The id of a draft to discard once the mail is sent.
    pub draft: Option<String>,
    /// The id of a message to mark as read once the mail is sent.
    pub mark_read: Option<String>,
    /// The id of a message to mark as answered then.
    pub mark_answered: Option<String>,
    /// None for mail that release 1 stored.
    pub addressing: Option<Addressing>,
    /// The start of its text.
    pub preview: Option<String>,
}

/// As the headers name them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Addressing {
    pub from: String,
    pub to: Vec<String>,
    pub cc: Vec<String>,
}

/// The mail that an item answers or forwards, for whoever approves it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Original {
    pub from: String,
    pub senders: Vec<String>,
    pub subject: String,
    pub text: String,
    /// The names of its files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<String>,
    /// What a workflow has sorted it as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
}

/// A line of the audit trail.
pub struct Event {
    pub at: i64,
    pub actor: String,
    pub event: String,
}

impl Details {
    /// The URL, if this is a request to leave a list and no mail. It stands as the only recipient, where release 1
    /// shows it and keeps it. Such an item has no stored mail, so that release has nothing to send.
    pub fn one_click(&self) -> Option<&str> {
        let [only] = &self.recipients[..] else { return None };
        ["https://", "http://"].iter().any(|start| only.starts_with(start)).then_some(only.as_str())
    }
}

impl Item {
    pub fn one_click(&self) -> Option<&str> {
        self.details.as_ref()?.one_click()
    }

    /// Nothing is sent from such a record, and a send that was under way may have gone through.
    pub(super) fn mark_damaged(&mut self) {
        let cure = match self.status {
            Status::Held | Status::Failed => format!("Run `mailbay outbox reject {}`, and write it again.", self.id),
            Status::Sending | Status::Unknown => format!("Run `mailbay outbox resolve {}`.", self.id),
            Status::Sent | Status::Rejected => "It is finished, so nothing needs doing.".into(),
        };
        (self.details, self.state.committing, self.state.is_damaged) = (None, true, true);
        self.state.reason = Some(format!("Its record in the database is damaged. {cure}"));
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
