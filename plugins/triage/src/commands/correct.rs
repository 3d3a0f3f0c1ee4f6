//! A person's verdict on a mail: kept for sorting later mail, and carried out as far as it still can be.

use jiff::Timestamp;
use mailbay_sdk::workflow::mail::{self, SendOptions};
use mailbay_sdk::{Error, ErrorKind, Result, store};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::business::playbook;
use crate::enquiry::Enquiry;
use crate::tools::{estimate, manager, meeting, question, sales, skip, support};
use crate::verdict::{self, Redo, Verdict};
use crate::{answer, cases, config, history, strings};

pub const PREFIX: &str = "correction/";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    /// A case's, or a mail's.
    id: String,
    category: String,
    high_priority: Option<bool>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Correction {
    id: String,
    from: String,
    subject: String,
    text: String,
    category: String,
    high_priority: Option<bool>,
    pub at: String,
}

pub fn run(Arguments { id, category, high_priority }: Arguments) -> Result<Value> {
    let playbook = playbook::document(&*config::business()?);
    let categories = playbook["categories"].as_array().map_or(&[][..], Vec::as_slice);
    let action = categories.iter().find(|known| known["name"] == *category).ok_or_else(|| {
        let names: Vec<_> = categories.iter().filter_map(|known| known["name"].as_str()).collect();
        Error::invalid(format!("{:?} is no category.", strings::clip(&category, 100)))
            .suggest(format!("Give one of {}.", names.join(", ")))
    })?;
    let (before, enquiry) = named(&id)?;
    let number = history::case_number(&before.fingerprint);
    let text = enquiry.as_ref().map(|mail| mail.body.as_str()).or(before.text.as_deref()).unwrap_or_default();
    let correction = Correction {
        id: number.clone(),
        from: before.from.clone(),
        subject: before.subject.clone(),
        text: strings::clip(text, history::MAX_TEXT_CHARS).into(),
        category: category.clone(),
        high_priority,
        at: Timestamp::now().to_string(),
    };
    store::save(&format!("{PREFIX}{}", before.fingerprint), &correction, Some(&before.customer))?;

    let mut told = vec![format!("Mail like {number} is sorted as {category} from the next pass on.")];
    let has_reply = mail::status(&answer::reply_key(&before.fingerprint))?.is_some();
    if before.action.is_some() || has_reply {
        if let Some(enquiry) = &enquiry {
            verdict::record(enquiry, |verdict| verdict.corrections += 1)?;
        }
        told.extend(escalate(&before, enquiry.as_ref(), &playbook["priority"], &correction));
        if before.category.as_ref() != Some(&category) || before.redo.is_some() {
            let redone = redo(&before, enquiry.as_ref(), action, &category, has_reply);
            told.push(redone.map_err(|error| Error {
                message: format!("The correction is recorded, but no new reply was written. {}", error.message),
                ..error
            })?);
        }
    }
    let reply = mail::status(&answer::reply_key(&before.fingerprint))?;
    Ok(
        json!({"id": number, "category": category, "highPriority": high_priority, "reply": reply, "message": told.join(" ")}),
    )
}

/// The mail's record, and the mail itself if it is still where it was.
fn named(id: &str) -> Result<(Verdict, Option<Enquiry>)> {
    let Some(verdict) = cases::find(id)? else {
        let enquiry = cases::fetch(id)?;
        return Ok((Verdict::blank(&enquiry), Some(enquiry)));
    };
    let is_case_number = id.eq_ignore_ascii_case(&history::case_number(&verdict.fingerprint));
    let email_id = if is_case_number { verdict.email_id.as_deref() } else { Some(id) };
    match email_id.map(Enquiry::fetch).transpose() {
        Err(error) if error.kind == ErrorKind::NotFound => Ok((verdict, None)),
        fetched => Ok((verdict, fetched?)),
    }
}

fn escalate(before: &Verdict, enquiry: Option<&Enquiry>, action: &Value, correction: &Correction) -> Option<String> {
    if !correction.high_priority? {
        return before.notice.as_ref().map(|_| "The notice to the manager stands.".into());
    }
    let Some(enquiry) = enquiry else { return Some("The manager was not told, since the mail is gone.".into()) };
    Some(match call(action, enquiry, &correction.category) {
        Ok(notice) => format!("The notice to the manager is {}.", notice["status"].as_str().unwrap_or_default()),
        Err(error) => format!("The manager was not told. {}", error.message),
    })
}

/// The old reply is withdrawn first, so a process that dies on the way leaves an open case and never two replies.
fn redo(
    before: &Verdict,
    enquiry: Option<&Enquiry>,
    action: &Value,
    category: &str,
    has_reply: bool,
) -> Result<String> {
    let withdrawal = SendOptions {
        extras: vec![("withdraw".into(), "true".into())],
        ..SendOptions::once(answer::reply_key(&before.fingerprint))
    };
    let old = has_reply.then(|| mail::send(&json!({}), &withdrawal)).transpose()?;
    let has_left = old.as_ref().is_some_and(|old| old.status != "rejected");
    let is_persons = before.is_closed
        || enquiry.and_then(|mail| Some(mail.inbox.has_person_written(mail.id.as_ref()?))).transpose()? == Some(true);
    let to_answer = enquiry.filter(|_| !has_left && !is_persons);
    verdict::change(&before.fingerprint, |verdict| {
        verdict.category = Some(category.into());
        verdict.reply_status = old.as_ref().map(|old| old.status.clone());
        verdict.redo = to_answer.map(|_| Redo { replaces: old.as_ref().map(|old| old.outbox_id.clone()) });
        if has_left {
            verdict.needs_person = Some(format!("it was corrected to {category} after its reply had left"));
        } else if to_answer.is_some() && verdict.follow_ups.is_empty() {
            verdict.needs_person = None;
        }
    })?;
    if has_left {
        enquiry.filter(|_| !is_persons).map(Enquiry::flag);
        return Ok("Its reply has left already, and stays. The customer gets no second one.".into());
    }
    let withdrawn = if has_reply { "The old reply is withdrawn. " } else { "" };
    let outcome = match to_answer {
        None if is_persons => "A person has dealt with the mail, so it gets no new reply.".into(),
        None => "The mail is not in the inbox, so it gets no new reply.".into(),
        Some(enquiry) => {
            let result = call(action, enquiry, category).inspect_err(|_| _ = enquiry.flag())?;
            let [status, id, reason] =
                ["status", "outboxId", "reason"].map(|it| result[it].as_str().unwrap_or_default());
            match status {
                "skipped" => format!("The mail is left to a person: {reason}."),
                _ => format!("The new reply is {status}, as outbox item {id}."),
            }
        }
    };
    Ok(format!("{withdrawn}{outcome}"))
}

/// Calls one of the playbook's actions, as the agent would.
fn call(action: &Value, enquiry: &Enquiry, category: &str) -> Result<Value> {
    let reason = format!("a person sorted it as {category}");
    let fact = |name: &Value| {
        Some(match name.as_str()? {
            "id" => json!(enquiry.id),
            "from" => json!(enquiry.sender),
            "subject" => json!(enquiry.subject),
            "body" => json!(enquiry.body),
            "text" => json!(format!("{}\n\n{}", enquiry.subject, enquiry.body)),
            "category" => json!(category),
            "reason" => json!(reason),
            "is_high_priority" => json!(true),
            _ => return None,
        })
    };
    let given = action["arguments"].as_object().into_iter().flatten();
    let mut arguments: Map<_, _> = given.filter_map(|(argument, name)| Some((argument.clone(), fact(name)?))).collect();
    // A shop's own list of arguments may lack these.
    arguments.extend([("email_id".into(), json!(enquiry.id)), ("category".into(), json!(category))]);
    let arguments = Value::Object(arguments);
    match action["tool"].as_str().unwrap_or_default() {
        support::NAME => support::run(serde_json::from_value(arguments)?),
        sales::NAME => sales::run(serde_json::from_value(arguments)?),
        estimate::NAME => estimate::run(serde_json::from_value(arguments)?),
        meeting::NAME => meeting::run(serde_json::from_value(arguments)?),
        question::NAME => question::run(serde_json::from_value(arguments)?),
        manager::NAME => manager::run(serde_json::from_value(arguments)?),
        skip::NAME => skip::run(serde_json::from_value(arguments)?),
        _ => answer::leave(enquiry, &reason),
    }
}
