//! Handled mail, a page at a time, with how its reply and its notice stand at present.

use mailbay_sdk::workflow::mail;
use mailbay_sdk::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::history::{self, Case};
use crate::verdict::lists::List;
use crate::verdict::{self, Notice, Verdict};
use crate::{answer, cases, retention, strings};

const PAGE: u32 = 20;

#[derive(Deserialize)]
pub struct Listing {
    list: List,
    /// The last page's `next`.
    after: Option<String>,
}

#[derive(Deserialize)]
pub struct Customer {
    address: String,
    after: Option<String>,
}

pub fn list(Listing { list, after }: Listing) -> Result<Value> {
    retention::tidy();
    let is_open = matches!(list, List::Open);
    let warnings = if is_open && after.is_none() { cases::catch_up_now_and_then()? } else { Vec::new() };
    let (verdicts, next) = list.page(after.as_deref(), PAGE)?;
    let mails = verdicts.iter().map(if is_open { open_row } else { row }).collect::<Result<Value>>()?;
    Ok(json!({"mails": mails, "next": next, "warnings": warnings}))
}

pub fn history(Customer { address, after }: Customer) -> Result<Value> {
    let address = strings::one_address(&address).ok_or_else(|| {
        Error::invalid("That is not one mail address.").suggest("Give the whole address, such as ada@example.com.")
    })?;
    retention::tidy();
    let (cases, next) = history::page(&address, after.as_deref(), PAGE)?;
    let mut mails = Vec::new();
    for cases in cases.chunk_by(|one, other| one.fingerprint == other.fingerprint) {
        mails.push(verdict_of(cases, &address)?);
    }
    mails.sort_by_key(|mail| -mail.received_ms);
    Ok(json!({"mails": mails.iter().map(row).collect::<Result<Value>>()?, "next": next}))
}

/// `cases` are those of one mail. A store from release 1 has nothing else.
fn verdict_of(cases: &[Case], customer: &str) -> Result<Verdict> {
    let skipped = cases.iter().find(|case| case.kind == history::SKIPPED);
    let answered = cases.iter().find(|case| case.kind != history::SKIPPED);
    let case = answered.unwrap_or(&cases[0]);
    let verdict = verdict::of(&case.fingerprint)?.unwrap_or_else(|| Verdict {
        fingerprint: case.fingerprint.clone(),
        received_ms: case.received_ms,
        from: case.from.clone(),
        customer: customer.into(),
        subject: case.subject.clone(),
        action: Some(case.kind.clone()),
        left_because: skipped.map(|case| case.text.clone()),
        ..Verdict::default()
    });
    Ok(Verdict { text: verdict.text.or_else(|| answered.map(|case| case.text.clone())), ..verdict })
}

pub fn row(verdict: &Verdict) -> Result<Value> {
    let notice = match (outgoing(&answer::notice_key(&verdict.fingerprint))?, &verdict.notice) {
        (None, Some(Notice::StoppedBecause(reason))) => Some(answer::skipped(reason)),
        (notice, _) => notice,
    };
    Ok(json!({
        "id": history::case_number(&verdict.fingerprint),
        "emailId": verdict.email_id,
        "receivedMs": verdict.received_ms,
        "from": verdict.from,
        "customer": verdict.customer,
        "subject": verdict.subject,
        "text": verdict.text,
        "isCut": verdict.text.as_ref().is_some_and(|text| text.chars().count() >= history::MAX_TEXT_CHARS),
        "category": verdict.category,
        "highPriority": verdict.high_priority,
        "action": verdict.action,
        "reason": verdict.left_because,
        "reply": outgoing(&answer::reply_key(&verdict.fingerprint))?,
        "notice": notice,
    }))
}

fn open_row(case: &Verdict) -> Result<Value> {
    let mut follow_ups = Vec::new();
    for follow_up in &case.follow_ups {
        let mail = verdict::of(&follow_up.fingerprint)?;
        follow_ups.extend(mail.map(|mail| json!({"receivedMs": mail.received_ms, "text": mail.text})));
    }
    let mut row = row(case)?;
    (row["reason"], row["followUps"]) = (json!(case.case_reason()), json!(follow_ups));
    Ok(row)
}

fn outgoing(once: &str) -> Result<Option<Value>> {
    Ok(mail::status(once)?.map(
        |sent| json!({"status": sent.status, "outboxId": sent.outbox_id, "reason": sent.reason, "text": sent.text}),
    ))
}
