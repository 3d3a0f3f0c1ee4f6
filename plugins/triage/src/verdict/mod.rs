//! What was decided and done about each mail, whichever client decided. A record and its places on the
//! lists are tagged with the customer and name the sender, so that `mailbay agent forget` finds them by either.

pub mod lists;
pub mod tally;

use mailbay_sdk::{Result, store};
use serde::{Deserialize, Serialize};

use self::lists::List;
use crate::cases::threads;
use crate::enquiry::Enquiry;
use crate::history::{MAX_TEXT_CHARS, SKIPPED};
use crate::strings;

pub const PREFIX: &str = "verdict/";

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Verdict {
    pub fingerprint: String,
    pub received_ms: i64,
    /// The day of arrival in the shop's time zone, under which it is counted.
    pub day: String,
    pub email_id: Option<String>,
    pub from: String,
    pub customer: String,
    pub subject: String,
    /// Only of mail that is on a list. The case has that of any other.
    pub text: Option<String>,
    pub category: Option<String>,
    pub high_priority: bool,
    pub automated: bool,
    /// The kind of its case. None while the mail has only been escalated.
    pub action: Option<String>,
    pub left_because: Option<String>,
    pub reply_id: Option<String>,
    pub notice: Option<Notice>,
    /// The reply's status in the outbox, when it was last looked at.
    pub reply_status: Option<String>,
    /// Why a person must act, whatever the reply says.
    pub needs_person: Option<String>,
    pub is_closed: bool,
    /// As in [`Enquiry`].
    pub message: String,
    pub root: String,
    /// The fingerprint of the mail whose case this one is part of.
    pub joined: Option<String>,
    pub follow_ups: Vec<FollowUp>,
    pub unanswered_questions: Vec<String>,
    pub not_found: Vec<String>,
    pub corrections: u32,
    /// Set while a correction waits for its reply.
    pub redo: Option<Redo>,
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct FollowUp {
    pub fingerprint: String,
    pub message: String,
    pub received_ms: i64,
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Redo {
    /// The outbox id of the reply that was withdrawn, if there was one.
    pub replaces: Option<String>,
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    OutboxId(String),
    StoppedBecause(String),
}

pub fn of(fingerprint: &str) -> Result<Option<Verdict>> {
    store::load(&key(fingerprint))
}

/// Makes or changes the mail's record. Each step can be repeated, and the record comes last,
/// so the next try finishes what a process that died has left.
pub fn record(enquiry: &Enquiry, change: impl Fn(&mut Verdict)) -> Result<()> {
    write(&enquiry.fingerprint, Some(enquiry), change)
}

/// Like [`record`], but does nothing if there is no record, as when the customer has been forgotten.
pub fn change(fingerprint: &str, change: impl Fn(&mut Verdict)) -> Result<()> {
    write(fingerprint, None, change)
}

fn write(fingerprint: &str, enquiry: Option<&Enquiry>, change: impl Fn(&mut Verdict)) -> Result<()> {
    let key = key(fingerprint);
    loop {
        let stored = store::get(&key)?;
        let before = stored.as_deref().map(serde_json::from_slice::<Verdict>).transpose()?;
        let Some(before) = before.or_else(|| enquiry.map(Verdict::blank)) else { return Ok(()) };
        let mut after = before.clone();
        change(&mut after);
        if after == before {
            return Ok(());
        }
        if let Some(enquiry) = enquiry.filter(|_| List::ALL.iter().any(|list| list.holds(&after))) {
            after.text.get_or_insert_with(|| strings::clip(&enquiry.body, MAX_TEXT_CHARS).to_owned());
        }
        lists::follow(&before, &after)?;
        tally::follow(&before, &after)?;
        if !List::Open.holds(&before) && List::Open.holds(&after) {
            threads::claim(&after)?;
        }
        if store::swap(&key, stored.as_deref(), Some(&serde_json::to_vec(&after)?), Some(&after.customer))? {
            return Ok(());
        }
        // Another process came first, and this one may have taken the record off a list that it is still on.
        if let Some(theirs) = of(fingerprint)? {
            lists::follow(&after, &theirs)?;
        }
    }
}

/// The day's counts stay.
pub fn delete(verdict: &Verdict) -> Result<()> {
    lists::follow(verdict, &Verdict::default())?;
    threads::release(verdict)?;
    store::delete(&key(&verdict.fingerprint))
}

impl Verdict {
    /// Why the mail is a case, open or closed.
    pub fn case_reason(&self) -> Option<&str> {
        if self.automated || self.joined.is_some() || self.category.as_deref() == Some("spam") {
            return None;
        }
        let of_reply = match self.reply_status.as_deref() {
            Some("rejected") => Some("its reply was rejected or withdrawn"),
            Some("failed") => Some("its reply could not be sent"),
            Some("unknown") => Some("its reply may not have been sent"),
            _ => None,
        };
        let escalated = self.notice.as_ref().map(|_| "it was escalated to the manager");
        self.left_because.as_deref().or(of_reply).or(self.needs_person.as_deref()).or(escalated)
    }

    pub fn is_unsorted(&self) -> bool {
        self.category.is_none() && self.action.as_deref() == Some(SKIPPED) && !self.automated && self.joined.is_none()
    }

    pub fn blank(enquiry: &Enquiry) -> Self {
        Self {
            fingerprint: enquiry.fingerprint.clone(),
            received_ms: enquiry.received.as_millisecond(),
            day: enquiry.business.local_date(enquiry.received).to_string(),
            email_id: enquiry.id.clone(),
            from: enquiry.sender.clone(),
            customer: enquiry.customer.clone(),
            subject: enquiry.subject.clone(),
            message: enquiry.message.clone(),
            root: enquiry.root.clone(),
            automated: enquiry.automated.is_some(),
            ..Self::default()
        }
    }
}

fn key(fingerprint: &str) -> String {
    format!("{PREFIX}{fingerprint}")
}
