//! Knows a mail again, wherever it is moved and whenever it comes back.

use jiff::Timestamp;
use jiff::tz::Offset;
use mailbay_sdk::workflow::mail::Detail;
use mailbay_sdk::{Result, store};

use crate::{history, strings};

const QUARTER_HOUR: i32 = 15 * 60;

/// Replies are stored under it, so how it is worked out may never change.
pub fn of(mail: &Detail, message_id: Option<&str>, sender: &str, customer: &str, subject: &str) -> Result<String> {
    let dated = |date: &str| match message_id {
        Some(message_id) => strings::digest(&[message_id, sender, date]),
        None => strings::digest(&[sender, date, subject, &mail.body]),
    };
    if mail.summary.date != mail.received_at {
        return Ok(dated(&mail.summary.date));
    }
    // The date may only be the arrival time, which a restore changes. So the first copy's fingerprint is kept.
    let key = format!("first/{}", dated(mail.header("Date").unwrap_or_default()));
    if let Some(first) = store::load(&key)? {
        return Ok(first);
    }
    // A store from release 1 has no such entries, but its cases tell when the first copy arrived.
    let is_this_mail = |case: &history::Case| {
        case.subject == subject && in_every_zone(case.received_ms).any(|date| dated(&date) == case.fingerprint)
    };
    let earlier = history::of(customer)?.into_iter().find(is_this_mail);
    let first = earlier.map_or_else(|| dated(&mail.summary.date), |case| case.fingerprint);
    store::update(&key, None, |kept: &mut Option<String>| kept.get_or_insert_with(|| first.clone()).clone())
}

/// Each way in which the host may have written this arrival time.
fn in_every_zone(milliseconds: i64) -> impl Iterator<Item = String> {
    let arrival = Timestamp::from_millisecond(milliseconds).ok();
    let offsets = (-12 * 4..=14 * 4).filter_map(|quarters| Offset::from_seconds(quarters * QUARTER_HOUR).ok());
    offsets.filter_map(move |offset| Some(arrival?.display_with_offset(offset).to_string()))
}
