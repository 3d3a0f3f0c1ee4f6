//! Puts a query into JMAP's terms.

use jiff::Timestamp;
use mailbay_sdk::provider::{Criterion, Query, unknown_criterion};
use mailbay_sdk::{Error, Result};
use serde_json::{Value, json};

use crate::mailboxes::Mailboxes;

const SECOND: i64 = 1000;

/// Matches at least what the query does, leaving attachments to the caller.
pub fn filter(mailboxes: &Mailboxes, query: &Query) -> Result<Value> {
    let mut conditions = vec![scope(mailboxes, query)?];
    if let Some(position) = &query.after {
        conditions.push(json!({"before": date(position.arrival.saturating_add(1))?}));
    }
    for criterion in &query.criteria {
        conditions.push(match criterion {
            Criterion::Text(text) => json!({"text": phrase(text)}),
            Criterion::Sender(text) => json!({"from": phrase(text)}),
            Criterion::Recipient(text) => {
                json!({"operator": "OR", "conditions": [{"to": phrase(text)}, {"cc": phrase(text)}]})
            }
            Criterion::Subject(text) => json!({"subject": phrase(text)}),
            Criterion::Since(moment) => json!({"after": date(*moment)?}),
            Criterion::Before(moment) => json!({"before": date(*moment)?}),
            Criterion::Unread => json!({"notKeyword": "$seen"}),
            Criterion::HasAttachment(_) => continue,
            Criterion::Other((name, value)) => other(name, value)?,
        });
    }
    Ok(all_of(conditions))
}

fn other(name: &str, value: &str) -> Result<Value> {
    let text = |text| json!({"text": phrase(text)});
    Ok(match name {
        "flagged" => json!({"hasKeyword": "$flagged"}),
        "not-sender" => json!({"operator": "NOT", "conditions": [{"from": phrase(value)}]}),
        "not-text" => json!({"operator": "NOT", "conditions": [text(value)]}),
        "any-text" => json!({"operator": "OR", "conditions": value.lines().map(text).collect::<Vec<_>>()}),
        _ => return Err(unknown_criterion(name)),
    })
}

pub fn scope(mailboxes: &Mailboxes, query: &Query) -> Result<Value> {
    Ok(match (&query.folder, mailboxes.junk_and_trash()) {
        (Some(folder), _) => json!({"inMailbox": mailboxes.find(folder)?.id}),
        (None, left_out) if left_out.is_empty() => json!({}),
        (None, left_out) => json!({"inMailboxOtherThan": left_out}),
    })
}

pub fn all_of(mut conditions: Vec<Value>) -> Value {
    // Servers have a fast path for a plain mailbox listing.
    if conditions.len() == 1 { conditions.remove(0) } else { json!({"operator": "AND", "conditions": conditions}) }
}

/// Quoted where needed, so that the user's words stay together and none is an operator (RFC 8621, section 4.4.1).
/// Cyrus finds no address that is quoted or starts with `@`.
pub fn phrase(text: &str) -> String {
    let text = text.trim_start_matches('@').to_lowercase();
    let is_plain = |letter: char| letter.is_alphanumeric() || "@._+-".contains(letter);
    if text.starts_with(char::is_alphanumeric) && text.chars().all(is_plain) {
        return text;
    }
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Rounded up to the second, which is all that servers keep of an arrival time.
pub fn date(milliseconds: i64) -> Result<Timestamp> {
    let seconds = milliseconds.max(0).saturating_add(SECOND - 1) / SECOND;
    Timestamp::from_second(seconds).map_err(|_| Error::invalid("The date is too far in the future."))
}
