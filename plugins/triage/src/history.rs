//! What each customer has written before. Every entry is tagged, so that `mailbay agent forget` finds it.

use mailbay_sdk::{Result, store};
use serde::{Deserialize, Serialize};

use crate::enquiry::{self, Enquiry};
use crate::{retention, strings};

pub const PREFIX: &str = "case/";

const MAX_TEXT_CHARS: usize = 2_000;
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
}

/// Recording the same mail again changes nothing.
pub fn record(enquiry: &Enquiry, kind: &str, text: &str) -> Result<()> {
    retention::tidy();
    let case = Case {
        number: case_number(enquiry),
        kind: kind.to_owned(),
        date: enquiry.business.local_time(enquiry.received),
        from: enquiry.sender.clone(),
        subject: enquiry.subject.clone(),
        text: strings::clip(text, MAX_TEXT_CHARS).to_owned(),
        fingerprint: enquiry.fingerprint.clone(),
        received_ms: enquiry.received.as_millisecond(),
    };
    let key =
        format!("{}{:06}/{}/{kind}", prefix(&enquiry.customer), LAST_DAY - enquiry::day(enquiry.received), case.number);
    store::save(&key, &case, Some(&enquiry.customer))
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

/// The day on which the mail of the case with this key arrived.
pub fn day_of(key: &str) -> Option<i64> {
    LAST_DAY.checked_sub(key.split('/').nth(2)?.parse().ok()?)
}

pub fn case_number(enquiry: &Enquiry) -> String {
    strings::clip(&enquiry.fingerprint, 8).to_uppercase()
}

fn prefix(customer: &str) -> String {
    format!("{PREFIX}{}/", strings::digest(&[customer]))
}
