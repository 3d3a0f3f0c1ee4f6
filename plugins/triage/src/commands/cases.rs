//! Lists and closes the open cases.

use jiff::Timestamp;
use mailbay_sdk::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::verdict::lists::List;
use crate::verdict::{self, Verdict};
use crate::{cases, config, history, retention};

#[derive(Deserialize)]
pub struct Named {
    /// A case's, or a mail's.
    id: String,
}

/// Oldest first.
pub fn list(_: Value) -> Result<Value> {
    let business = config::business()?;
    retention::tidy();
    let (cases, warnings) = cases::current()?;
    let row = |case: &Verdict| {
        json!({
            "id": history::case_number(&case.fingerprint),
            "emailId": case.email_id,
            "from": case.customer,
            "subject": case.subject,
            "reason": case.case_reason(),
            "received": business.local_time(Timestamp::from_millisecond(case.received_ms).unwrap_or_default()),
            "category": case.category,
            "highPriority": case.high_priority,
            "replyStatus": case.reply_status,
            "followUps": case.follow_ups.len(),
        })
    };
    Ok(json!({"cases": cases.iter().rev().map(row).collect::<Value>(), "warnings": warnings}))
}

pub fn close(Named { id }: Named) -> Result<Value> {
    let no_case = || Error::invalid("That mail is no case.").suggest("`mailbay agent cases` lists the open ones.");
    let named = cases::find(&id)?.ok_or_else(no_case)?;
    cases::replies::update(&named)?;
    let case = verdict::of(named.joined.as_ref().unwrap_or(&named.fingerprint))?;
    let case = case.filter(|case| case.case_reason().is_some()).ok_or_else(no_case)?;
    verdict::change(&case.fingerprint, |case| case.is_closed = true)?;
    let number = history::case_number(&case.fingerprint);
    let mut message =
        format!("Case {number} {}.", if List::Open.holds(&case) { "is closed" } else { "was closed already" });
    if case.reply_status.as_deref() == Some("held") {
        message.push_str(" Its reply is still held in the outbox.");
    }
    Ok(json!({"id": number, "message": message}))
}
