//! One outgoing mail, and how its send stands. `State` and `Details` are stored as JSON: only add optional fields.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, Kind, Result};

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

    /// The result of `send_email`, for which `failed` is an error.
    pub fn outcome(&self) -> Result<Value> {
        let (mut outcome, reason) = (self.standing(), self.state.reason.as_deref().unwrap_or_default());
        if self.status == Status::Failed {
            let (kind, suggestion) = self.state.failure.clone().unwrap_or((Kind::Other, None));
            let error = Error::new(kind, format!("The mail was not sent. {reason}"));
            return Err(Error { suggestion, outbox_id: Some(self.id.clone()), ..error });
        }
        if self.status == Status::Held {
            outcome["reason"] = json!(format!("{reason} A person decides with `mailbay outbox review`."));
        }
        Ok(outcome)
    }

    pub fn standing(&self) -> Value {
        let mut standing = json!({ "status": self.status, "outboxId": self.id });
        if matches!(self.status, Status::Sent | Status::Unknown) {
            standing["messageId"] = json!(format!("<{}>", self.state.message_id));
        }
        if let Some(reason) = &self.state.reason {
            standing["reason"] = json!(reason);
        }
        if !self.state.warnings.is_empty() {
            standing["warnings"] = json!(self.state.warnings);
        }
        standing
    }

    /// A row of `outbox list`.
    pub fn to_json(&self) -> Value {
        let details = self.details.as_ref();
        let mut row = json!({
            "id": self.id,
            "accountName": self.account,
            "to": details.map_or(&[][..], |details| &details.recipients),
            "subject": details.map(|details| &details.subject),
            "createdAt": timestamp(self.created_at),
            "updatedAt": timestamp(self.updated_at),
        });
        for (name, value) in self.standing().as_object().into_iter().flatten().filter(|(name, _)| *name != "outboxId") {
            row[name] = value.clone();
        }
        row
    }
}

pub(super) fn timestamp(milliseconds: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_second(milliseconds / 1000).unwrap_or_default()
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
