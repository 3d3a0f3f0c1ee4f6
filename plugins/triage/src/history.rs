//! What each customer has written before. Every entry is tagged, so that `mailbay agent forget` finds it.

use mailbay_sdk::{Result, store};
use serde::{Deserialize, Serialize};

use crate::enquiry::{self, Enquiry};
use crate::{retention, strings};

pub const PREFIX: &str = "case/";
/// The kind of a case whose text is why the mail was left to a person.
pub const SKIPPED: &str = "skipped";
pub const MAX_TEXT_CHARS: usize = 2_000;
pub const NUMBER_CHARS: usize = 8;

const MAX_CASES_READ: u32 = 100;
/// Keys count the days down to this one, so that the newest sort first.
const LAST_DAY: i64 = 999_999;

#[derive(Deserialize, Serialize)]
pub struct Case {
    pub number: String,
    pub kind: String,
    /// In the shop's time zone.
    pub date: String,
    pub from: String,
    pub subject: String,
    pub text: String,
    pub fingerprint: String,
    pub received_ms: i64,
    /// Why the reply does not settle it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_because: Option<String>,
}

/// Recording the same mail again changes nothing.
pub fn record(enquiry: &Enquiry, kind: &str, text: &str, left_because: Option<String>) -> Result<()> {
    retention::tidy();
    let case = Case {
        number: case_number(&enquiry.fingerprint),
        kind: kind.to_owned(),
        date: enquiry.business.local_time(enquiry.received),
        from: enquiry.sender.clone(),
        subject: enquiry.subject.clone(),
        text: strings::clip(text, MAX_TEXT_CHARS).to_owned(),
        fingerprint: enquiry.fingerprint.clone(),
        received_ms: enquiry.received.as_millisecond(),
        left_because,
    };
    store::save(&key(enquiry, kind), &case, Some(&enquiry.customer))
}

pub fn find(enquiry: &Enquiry, kind: &str) -> Result<Option<Case>> {
    store::load(&key(enquiry, kind))
}

/// This customer's other cases, newest first.
pub fn earlier(enquiry: &Enquiry) -> Result<Vec<Case>> {
    let mut cases = of(&enquiry.customer)?;
    cases.retain(|case| case.fingerprint != enquiry.fingerprint);
    Ok(cases)
}

/// Newest first.
pub fn of(customer: &str) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (_, entry) in store::scan(&prefix(customer), None, MAX_CASES_READ)? {
        let case: Case = serde_json::from_slice(&entry)?;
        cases.insert(cases.partition_point(|other: &Case| other.received_ms > case.received_ms), case);
    }
    Ok(cases)
}

/// The newest days first, with the cases of one mail side by side. Also gives where the next page starts.
pub fn page(customer: &str, after: Option<&str>, size: u32) -> Result<(Vec<Case>, Option<String>)> {
    let mut entries = store::scan(&prefix(customer), after, size + 1)?;
    let mut next = None;
    if let Some((beyond, _)) = entries.get(size as usize) {
        let same_mail = beyond.trim_end_matches(|letter| letter != '/').to_owned();
        entries.retain(|(key, _)| !key.starts_with(&same_mail));
        next = entries.last().map(|(key, _)| key.clone());
    }
    Ok((entries.iter().map(|(_, case)| serde_json::from_slice(case)).collect::<Result<_, _>>()?, next))
}

/// The day on which the mail of the case with this key arrived.
pub fn day_of(key: &str) -> Option<i64> {
    LAST_DAY.checked_sub(key.split('/').nth(2)?.parse().ok()?)
}

pub fn case_number(fingerprint: &str) -> String {
    strings::clip(fingerprint, NUMBER_CHARS).to_uppercase()
}

fn key(enquiry: &Enquiry, kind: &str) -> String {
    let (day, number) = (LAST_DAY - enquiry::day(enquiry.received), case_number(&enquiry.fingerprint));
    format!("{}{day:06}/{number}/{kind}", prefix(&enquiry.customer))
}

fn prefix(customer: &str) -> String {
    format!("{PREFIX}{}/", strings::digest(&[customer]))
}
