//! One outgoing mail, and how its send stands. `State` and `Details` are stored as JSON: only add optional fields.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Kind};

const DIED_EARLY: &str = "mailbay stopped before the server had taken the mail.";
const DIED_LATE: &str = "mailbay stopped while the server was taking the mail.";

#[derive(Clone)]
pub struct Item {
    pub id: String,
    pub mailbox: String,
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

#[derive(Clone, Serialize, Deserialize)]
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
}

/// A line of the audit trail.
pub struct Event {
    pub at: i64,
    pub actor: String,
    pub event: String,
}

impl Item {
    pub fn hold(&mut self, reason: String) {
        self.enter(Status::Held, Some(reason));
    }

    pub fn reject(&mut self) {
        self.enter(Status::Rejected, Some("It was rejected on the command line.".into()));
    }

    pub fn withdraw(&mut self) {
        self.enter(Status::Rejected, Some("It was withdrawn.".into()));
    }

    /// Nothing is sent from such a record, and a send that was under way may have gone through.
    pub fn mark_damaged(&mut self) {
        let cure = match self.status {
            Status::Held | Status::Failed => format!("Run `mailbay outbox reject {}`, and write it again.", self.id),
            Status::Sending | Status::Unknown => format!("Run `mailbay outbox resolve {}`.", self.id),
            Status::Sent | Status::Rejected => "It is finished, so nothing needs doing.".into(),
        };
        (self.details, self.state.committing, self.state.is_damaged) = (None, true, true);
        self.state.reason = Some(format!("Its record in the database is damaged. {cure}"));
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.status, Status::Sent | Status::Rejected)
    }

    pub fn claim(&mut self, attempt: &str, counts: bool, now: i64) {
        self.enter(Status::Sending, None);
        (self.attempt, self.counted_at, self.state.dated) = (Some(attempt.into()), counts.then_some(now), now);
    }

    /// The attempt stays, until what follows a send is done.
    pub fn sent(&mut self) {
        self.enter(Status::Sent, None);
    }

    /// What a fault means depends on whether the point of no return had been reached.
    pub fn fail(&mut self, error: &Error) {
        // The cause may name a recipient who has been forgotten since the send began.
        let cause = if self.details.is_some() { error.message.as_str() } else { "The send broke off." };
        self.attempt = None;
        if self.state.committing {
            let id = &self.id;
            let advice = format!(
                "It may have been sent, so it is not tried again. Find out, then run `mailbay outbox resolve {id}`."
            );
            self.enter(Status::Unknown, Some(format!("{cause} {advice}")));
        } else {
            self.enter(Status::Failed, Some(cause.into()));
            (self.counted_at, self.state.failure) = (None, Some((error.kind, error.suggestion.clone())));
        }
    }

    pub fn sender_died(&mut self) {
        self.fail(&Error::other(if self.state.committing { DIED_LATE } else { DIED_EARLY }));
    }

    pub fn forget(&mut self) {
        if matches!(self.status, Status::Held | Status::Failed) {
            self.reject();
        }
        self.details = None;
        self.state = State {
            reason: Some("Its content was erased on request.".into()),
            failure: None,
            warnings: Vec::new(),
            ..self.state.clone()
        };
    }

    fn enter(&mut self, status: Status, reason: Option<String>) {
        self.status = status;
        (self.state.reason, self.state.failure, self.state.committing) = (reason, None, false);
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
