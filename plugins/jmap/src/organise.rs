//! Marks and moves messages. A JMAP message keeps its id wherever it goes.

use std::collections::BTreeMap;

use mailbay_sdk::Result;
use mailbay_sdk::provider::Action;
use serde_json::{Value, json};

use crate::api::Changes;
use crate::email::{Email, no_such_message};
use crate::mailboxes::Mailboxes;
use crate::session::Session;

type Patches = BTreeMap<String, Value>;

pub fn modify(session: &Session, ids: &[String], action: &Action) -> Result<Vec<Result<Option<String>>>> {
    update(session, ids, |emails| patches(session, emails, action))
}

pub fn mark_answered(session: &Session, ids: &[String]) -> Result<Vec<Result<Option<String>>>> {
    update(session, ids, |emails| {
        Ok(emails.iter().map(|email| (email.id.clone(), json!({"keywords/$answered": true}))).collect())
    })
}

/// A note is the patch that reverses the action's own.
pub fn ways_back(session: &Session, ids: &[String], action: &Action) -> Result<Vec<Result<Option<String>>>> {
    let mut notes = Vec::new();
    for ids in ids.chunks(session.batch_size()) {
        let ids: Vec<_> = ids.iter().map(String::as_str).collect();
        let emails = Email::get_all(session, &ids, Email::call)?;
        let patches = patches(session, &emails, action)?;
        let note = |id: &str| {
            let (email, patch) = emails.iter().find(|email| email.id == id).zip(patches.get(id))?;
            Some(Some(reversed(email, patch)).filter(|back| !back.is_empty()).map(|back| json!(back).to_string()))
        };
        notes.extend(ids.into_iter().map(|id| note(id).ok_or_else(|| no_such_message(id))));
    }
    Ok(notes)
}

pub fn restore(session: &Session, ids: &[String], way_back: &str) -> Result<Vec<Result<Option<String>>>> {
    let patch: Value = serde_json::from_str(way_back)?;
    update(session, ids, |emails| Ok(emails.iter().map(|email| (email.id.clone(), patch.clone())).collect()))
}

/// It names only what changes, so that later changes to the rest stay.
fn reversed(email: &Email, patch: &Value) -> BTreeMap<String, Option<bool>> {
    let mut back = BTreeMap::new();
    for (path, value) in patch.as_object().into_iter().flatten() {
        if let Some(keyword) = path.strip_prefix("keywords/") {
            let had = email.keywords.contains_key(keyword);
            back.extend((had == value.is_null()).then(|| (path.clone(), had.then_some(true))));
        } else if let Some(after) = value.as_object() {
            let left = email.mailbox_ids.keys().filter(|id| !after.contains_key(*id)).map(|id| (id, Some(true)));
            let joined = after.keys().filter(|id| !email.mailbox_ids.contains_key(*id)).map(|id| (id, None));
            back.extend(left.chain(joined).map(|(id, value)| (format!("{path}/{id}"), value)));
        }
    }
    back
}

fn update(
    session: &Session,
    ids: &[String],
    patches: impl Fn(&[Email]) -> Result<Patches>,
) -> Result<Vec<Result<Option<String>>>> {
    let mut outcomes = Vec::new();
    for ids in ids.chunks(session.batch_size()) {
        let ids: Vec<_> = ids.iter().map(String::as_str).collect();
        let patches = patches(&Email::get_all(session, &ids, Email::call)?)?;
        let changes: Changes = session.call("Email/set", json!({"update": patches}))?;
        let outcome = |id| if patches.contains_key(id) { changes.outcome(id) } else { Err(no_such_message(id)) };
        outcomes.extend(ids.into_iter().map(|id| outcome(id).map(|()| None)));
    }
    Ok(outcomes)
}

fn patches(session: &Session, emails: &[Email], action: &Action) -> Result<Patches> {
    let each = |patch: Value| emails.iter().map(|email| (email.id.clone(), patch.clone())).collect();
    Ok(match action {
        Action::MarkRead => each(json!({"keywords/$seen": true})),
        Action::MarkUnread => each(json!({"keywords/$seen": null})),
        Action::Flag => each(json!({"keywords/$flagged": true})),
        Action::Unflag => each(json!({"keywords/$flagged": null})),
        Action::Trash => {
            each(json!({"mailboxIds": {Mailboxes::get(session)?.find_or_create(session, "Trash")?: true}}))
        }
        Action::Archive => {
            let mailboxes = Mailboxes::get(session)?;
            moves(&mailboxes, emails, &mailboxes.find_or_create(session, "Archive")?)
        }
        Action::Move(folder) => {
            let mailboxes = Mailboxes::get(session)?;
            moves(&mailboxes, emails, &mailboxes.find(folder)?.id)
        }
    })
}

/// Each message leaves the folder that it is shown in. Its other mailboxes are labels, and stay.
fn moves(mailboxes: &Mailboxes, emails: &[Email], target: &str) -> Patches {
    let patch = |email: &Email| {
        let mut membership = email.mailbox_ids.clone();
        if let Some(shown) = mailboxes.foremost(&membership) {
            membership.remove(&shown.id);
        }
        membership.insert(target.into(), true);
        (email.id.clone(), json!({"mailboxIds": membership}))
    };
    emails.iter().map(patch).collect()
}
