//! Which mail a person has answered. Each sent mail is read once, so the cost does not grow with the open cases.

use jiff::Timestamp;
use jiff::tz::Offset;
use mailbay_sdk::workflow::mail::{self, Detail};
use mailbay_sdk::{ErrorKind, Result, host, store};
use serde_json::json;

use crate::enquiry::message_ids;
use crate::inbox::{self, Inbox};
use crate::strings;
use crate::verdict::Verdict;

/// From when to when all sent mail has been read.
const SPAN: &str = "sent-span";
const MAX_SENT_MAIL: u32 = 100_000;
const MAX_RECIPIENTS: usize = 20;
const DAY_MS: i64 = 24 * 60 * 60 * 1000;

/// Gives a warning if some is left for the next look.
pub fn read_sent_mail(oldest_case_ms: i64) -> Result<Option<String>> {
    let (inbox, reserve, now) = (Inbox::open()?, super::reserve(), host::now());
    let known = store::load::<(i64, i64)>(SPAN)?.filter(|(from, to)| (*from..=*to).contains(&oldest_case_ms));
    let (from, start) = known.unwrap_or((oldest_case_ms, oldest_case_ms));
    // Searches go by whole days in the machine's time zone, and a mail program may file its copy late.
    let since = Offset::UTC.to_datetime(Timestamp::from_millisecond(start - 2 * DAY_MS).unwrap_or_default()).date();
    let filter =
        json!({"account_name": inbox.account_name, "folder": "sent", "since": since.to_string(), "fresh": true});
    for id in mail::ids(&filter, MAX_SENT_MAIL)? {
        let seen = format!("sent/{}", strings::digest(&[&inbox.address(), &id]));
        if store::get(&seen)?.is_some() {
            continue;
        }
        match inbox.read(&id) {
            Ok(mail) if inbox::is_by_person(&mail) => note(&mail)?,
            Err(error) if error.kind != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        store::set(&seen, b"true", None)?;
        if host::time_left() < reserve {
            return Ok(Some("Not all sent mail has been read, so answered cases may be listed. Ask again.".into()));
        }
    }
    store::save(SPAN, &(from, now), None).map(|()| None)
}

/// By recipient, since a mail that is forwarded to a supplier has not been answered.
fn note(mail: &Detail) -> Result<()> {
    let sent_ms = mail.received_at.parse().map_or(0, |time: Timestamp| time.as_millisecond());
    let (parent, root) = (message_ids(mail, "In-Reply-To").next(), message_ids(mail, "References").next());
    for id in parent.into_iter().chain(root) {
        for recipient in mail.summary.to.iter().chain(&mail.cc).take(MAX_RECIPIENTS) {
            let key = key(&strings::digest(&[id]), &strings::address(recipient).to_lowercase());
            store::update(&key, None, |latest: &mut i64| *latest = sent_ms.max(*latest))?;
        }
    }
    Ok(())
}

/// Whether a person has answered the case's last mail, or written in its thread after that.
pub fn is_answered(case: &Verdict) -> Result<bool> {
    let last = case.follow_ups.iter().max_by_key(|mail| mail.received_ms);
    let (message, received_ms) =
        last.map_or((&case.message, case.received_ms), |mail| (&mail.message, mail.received_ms));
    let answered = |message| store::load::<i64>(&key(message, &case.customer));
    Ok(answered(message)?.is_some() || answered(&case.root)?.is_some_and(|sent_ms| sent_ms > received_ms))
}

fn key(message: &str, recipient: &str) -> String {
    format!("answered/{}", strings::digest(&[message, recipient]))
}
