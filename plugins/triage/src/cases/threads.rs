//! A customer's thread has one case, which each follow-up joins.

use mailbay_sdk::{Result, store};

use crate::enquiry::Enquiry;
use crate::verdict::{self, FollowUp, Verdict};
use crate::{history, strings};

const MAX_FOLLOW_UPS: usize = 20;

/// Why the mail's thread forbids an automatic reply, if it does.
pub fn refusal(enquiry: &Enquiry) -> Result<Option<String>> {
    let Some(id) = enquiry.id.as_ref().filter(|_| enquiry.root != enquiry.message) else { return Ok(None) };
    if let Some(case) = followed_by(enquiry)? {
        return Ok(Some(format!("it follows up case {}", history::case_number(&case.fingerprint))));
    }
    Ok(enquiry.inbox.has_person_written(id)?.then(|| "a person has written in its thread, so it is theirs".into()))
}

/// Adds the mail to its thread's case, which opens again if it was closed. Gives that case's fingerprint.
pub fn join(enquiry: &Enquiry) -> Result<Option<String>> {
    let Some(case) = followed_by(enquiry)?.filter(|_| enquiry.automated.is_none()) else { return Ok(None) };
    let is_urgent = verdict::of(&enquiry.fingerprint)?.is_some_and(|own| own.high_priority);
    let follow_up = FollowUp {
        fingerprint: enquiry.fingerprint.clone(),
        message: enquiry.message.clone(),
        received_ms: enquiry.received.as_millisecond(),
    };
    verdict::change(&case.fingerprint, |case| {
        if !case.follow_ups.contains(&follow_up) {
            case.follow_ups.push(follow_up.clone());
            case.follow_ups.drain(..case.follow_ups.len().saturating_sub(MAX_FOLLOW_UPS));
            // It stays a case even if its reply, which had failed, is sent after all.
            case.needs_person.get_or_insert_with(|| "the customer has written again".into());
            case.high_priority |= is_urgent;
            case.is_closed = false;
        }
    })?;
    Ok(Some(case.fingerprint))
}

/// Makes this the case of its thread, unless that has one.
pub fn claim(case: &Verdict) -> Result<()> {
    if case.root.is_empty() || case_of(&case.root, &case.customer)?.is_some() {
        return Ok(());
    }
    store::save(&key(&case.root, &case.customer), &case.fingerprint, Some(&case.customer))
}

pub fn release(case: &Verdict) -> Result<()> {
    let key = key(&case.root, &case.customer);
    store::swap(&key, Some(&serde_json::to_vec(&case.fingerprint)?), None, None).map(drop)
}

fn followed_by(enquiry: &Enquiry) -> Result<Option<Verdict>> {
    if enquiry.root == enquiry.message {
        return Ok(None);
    }
    Ok(case_of(&enquiry.root, &enquiry.customer)?.filter(|case| case.fingerprint != enquiry.fingerprint))
}

fn case_of(root: &str, customer: &str) -> Result<Option<Verdict>> {
    let Some(fingerprint) = store::load::<String>(&key(root, customer))? else { return Ok(None) };
    Ok(verdict::of(&fingerprint)?.filter(|case| case.case_reason().is_some()))
}

fn key(root: &str, customer: &str) -> String {
    format!("thread/{}", strings::digest(&[root, customer]))
}
