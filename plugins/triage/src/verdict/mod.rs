//! What was decided and done about each mail, whichever client decided. A record and its places on the
//! lists are tagged with the customer and name the sender, so that `mailbay agent forget` finds them by either.

pub mod lists;
pub mod tally;

use mailbay_sdk::{Result, store};
use serde::{Deserialize, Serialize};

use self::lists::List;
use crate::enquiry::Enquiry;
use crate::history::MAX_TEXT_CHARS;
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
    let key = key(&enquiry.fingerprint);
    loop {
        let stored = store::get(&key)?;
        let before = stored.as_deref().map_or_else(|| Ok(Verdict::blank(enquiry)), serde_json::from_slice)?;
        let mut after = before.clone();
        change(&mut after);
        if after == before {
            return Ok(());
        }
        if List::ALL.iter().any(|list| list.holds(&after)) {
            after.text.get_or_insert_with(|| strings::clip(&enquiry.body, MAX_TEXT_CHARS).to_owned());
        }
        lists::follow(&before, &after)?;
        tally::follow(&before, &after)?;
        if store::swap(&key, stored.as_deref(), Some(&serde_json::to_vec(&after)?), Some(&after.customer))? {
            return Ok(());
        }
    }
}

/// The day's counts stay.
pub fn delete(verdict: &Verdict) -> Result<()> {
    lists::follow(verdict, &Verdict::default())?;
    store::delete(&key(&verdict.fingerprint))
}

impl Verdict {
    fn blank(enquiry: &Enquiry) -> Self {
        Self {
            fingerprint: enquiry.fingerprint.clone(),
            received_ms: enquiry.received.as_millisecond(),
            day: enquiry.business.local_date(enquiry.received).to_string(),
            email_id: enquiry.id.clone(),
            from: enquiry.sender.clone(),
            customer: enquiry.customer.clone(),
            subject: enquiry.subject.clone(),
            automated: enquiry.automated.is_some(),
            ..Self::default()
        }
    }
}

fn key(fingerprint: &str) -> String {
    format!("{PREFIX}{fingerprint}")
}
