//! Open cases: the mail that waits for a person. A case is a mail's verdict, while that gives a reason for one.

mod answered;
pub mod digest;
pub mod replies;
pub mod threads;

use std::time::Duration;

use mailbay_sdk::host::{self, Level};
use mailbay_sdk::workflow::mail;
use mailbay_sdk::{Error, Result, store};

use crate::answer::{self, Draft};
use crate::enquiry::Enquiry;
use crate::verdict::lists::List;
use crate::verdict::{self, Verdict};
use crate::{history, strings};

const MAX_GAPS: usize = 10;
const MAX_GAP_CHARS: usize = 200;
const CAUGHT_UP: &str = "caught-up";
const FRESH_MS: i64 = 10_000;
/// For each of the two looks, at the outbox and at the sent mail.
const MAX_LOOK: Duration = Duration::from_secs(3);

/// What a reply of this kind promises that a person will do.
pub fn promise(kind: &str) -> Option<&'static str> {
    match kind {
        "support" => Some("it is a complaint"),
        "meeting" => Some("it asks for a booking, which a person must confirm"),
        _ => None,
    }
}

pub fn not_a_complaint(enquiry: &Enquiry, kind: &str) -> Option<String> {
    let is_manager = host::setting("MANAGER_EMAIL").is_some_and(|manager| manager.to_lowercase() == enquiry.customer);
    (kind == "support" && is_manager).then(|| "it comes from the manager".into())
}

/// Opens a case if the draft leaves work for a person. Tells whether the mail may be marked read.
pub fn open_for(enquiry: &Enquiry, kind: &str, draft: &Draft) -> Result<bool> {
    let gaps = |fact: &str| -> Vec<String> {
        let texts = draft.facts[fact].as_array().into_iter().flatten().filter_map(|text| text.as_str());
        texts
            .map(|text| strings::one_line(text, MAX_GAP_CHARS))
            .filter(|text| !text.is_empty())
            .take(MAX_GAPS)
            .collect()
    };
    let reason = promise(kind).or(draft.left_because.as_deref());
    verdict::record(enquiry, |verdict| {
        verdict.needs_person = reason.map(Into::into).or(verdict.needs_person.take());
        (verdict.unanswered_questions, verdict.not_found) = (gaps("unansweredQuestions"), gaps("notPriced"));
    })?;
    let is_escalated = verdict::of(&enquiry.fingerprint)?.is_some_and(|verdict| verdict.notice.is_some());
    let is_in_sight = (reason.is_none() && !is_escalated) || enquiry.flag();
    Ok(is_in_sight && draft.left_because.is_none())
}

/// The send's own error is the one to report.
pub fn open_if_failed(enquiry: &Enquiry) {
    let opened = mail::status(&answer::reply_key(&enquiry.fingerprint)).and_then(|reply| {
        let Some(failed) = reply.filter(|reply| reply.status == "failed") else { return Ok(()) };
        enquiry.flag();
        verdict::record(enquiry, |verdict| verdict.reply_status = Some(failed.status.clone()))
    });
    if let Err(error) = opened {
        host::log(Level::Warn, &format!("No case was opened for a reply that failed. {}", error.message));
    }
}

/// The open cases as they stand, newest first, with what could not be checked.
pub fn current() -> Result<(Vec<Verdict>, Vec<String>)> {
    let mut warnings: Vec<String> = replies::follow()?.into_iter().collect();
    let cases = List::Open.since(i64::MIN)?;
    if let Some(oldest) = cases.last() {
        let unchecked = |error: Error| Some(format!("Cases that were answered may still be listed. {}", error.message));
        warnings.extend(answered::read_sent_mail(oldest.received_ms).unwrap_or_else(unchecked));
    }
    let mut open = Vec::new();
    for case in cases {
        if answered::is_answered(&case)? {
            // A follow-up that has joined meanwhile is not answered.
            verdict::change(&case.fingerprint, |now| now.is_closed |= now.follow_ups == case.follow_ups)?;
        } else {
            open.push(case);
        }
    }
    Ok((open, warnings))
}

/// For the desk, which asks far more often than the mail server should be asked.
pub fn catch_up_now_and_then() -> Result<Vec<String>> {
    let (at, warnings): (i64, Vec<String>) = store::load(CAUGHT_UP)?.unwrap_or_default();
    if (at..at + FRESH_MS).contains(&host::now()) {
        return Ok(warnings);
    }
    let (_, warnings) = current()?;
    store::save(CAUGHT_UP, &(host::now(), &warnings), None)?;
    Ok(warnings)
}

/// The verdict with this case number, or else that of the mail with this id.
pub fn find(id: &str) -> Result<Option<Verdict>> {
    if id.len() == history::NUMBER_CHARS {
        match &store::scan(&format!("{}{}", verdict::PREFIX, id.to_lowercase()), None, 2)?[..] {
            [] => {}
            [(_, verdict)] => return Ok(Some(serde_json::from_slice(verdict)?)),
            _ => return Err(Error::invalid("Two cases have this number.").suggest("Give the mail's id instead.")),
        }
    }
    verdict::of(&fetch(id)?.fingerprint)
}

pub fn fetch(id: &str) -> Result<Enquiry> {
    use mailbay_sdk::ErrorKind::{Invalid, NotFound};
    Enquiry::fetch(id).map_err(|error| match error.kind {
        Invalid | NotFound => Error::invalid(format!("No case or mail has the id {:?}.", strings::clip(id, 100)))
            .suggest("`mailbay agent cases` lists the open cases."),
        _ => error,
    })
}

/// The time that the call will have left when a look must stop.
fn reserve() -> Duration {
    host::time_left().saturating_sub(MAX_LOOK.min(host::time_left() / 4))
}
