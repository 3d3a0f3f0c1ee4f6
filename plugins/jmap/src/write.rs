//! Drafts and sending. JMAP sends only stored mail, so a send is a draft that is then submitted.

use mailbay_sdk::provider::{Draft, Outgoing, Receipt, commit};
use mailbay_sdk::{Error, ErrorKind, Result};
use serde_json::json;

use crate::api::{Answers, Changes, Found, successful};
use crate::email::Email;
use crate::identities::{Identity, choose_identity};
use crate::mailboxes::Mailboxes;
use crate::session::Session;

pub fn save_draft(session: &Session, draft: Draft) -> Result<String> {
    if let Some(old) = &draft.replaces {
        require_draft(session, old)?;
    }
    let drafts = Mailboxes::get(session)?.find_or_create(session, "Drafts")?;
    let blob_id = session.upload(draft.raw)?;
    commit::begin()?;
    let id = import(session, &blob_id, &drafts)?.id;
    if let Some(old) = draft.replaces.filter(|old| *old != id) {
        destroy(session, &old)?;
    }
    Ok(id)
}

pub fn discard_draft(session: &Session, id: &str) -> Result<()> {
    require_draft(session, id)?;
    destroy(session, id)
}

pub fn send(session: &Session, mail: Outgoing) -> Result<Receipt> {
    if !session.can_send() {
        return Err(Error::unsupported("This login may not send mail.").suggest("Give the token access to sending."));
    }
    let mut answers = session.batch([Mailboxes::call(), ("Identity/get", json!({}))])?;
    let mailboxes = Mailboxes::take(&mut answers)?;
    let identity = choose_identity(answers.take::<Found<Identity>>("Identity/get")?.list, &mail.sender)?;
    let (drafts, sent) = (mailboxes.find_or_create(session, "Drafts")?, mailboxes.find_or_create(session, "Sent")?);
    let draft = import(session, &session.upload(mail.raw)?, &drafts)?;

    let recipients: Vec<_> = mail.recipients.iter().map(|address| json!({"email": address})).collect();
    let envelope = json!({"mailFrom": {"email": mail.sender}, "rcptTo": recipients});
    let submission = json!({
        "create": {"mail": {"identityId": identity, "emailId": draft.id, "envelope": envelope}},
        "onSuccessUpdateEmail": {"#mail": {"mailboxIds": {sent: true}, "keywords/$draft": null}},
    });
    commit::begin()?;
    let response = session.post([("EmailSubmission/set", submission)]);
    // A gateway that gives up does not know what the server behind it did.
    let is_in_doubt = response.as_ref().is_ok_and(|response| response.status >= 500);
    let submitted = response.and_then(|response| {
        let mut answers: Answers = successful(response)?.json()?;
        answers.take::<Changes>("EmailSubmission/set")?.created()?;
        Ok(answers)
    });
    let mut answers = submitted.inspect_err(|error| {
        if !is_in_doubt && certainly_unsent(error) {
            commit::abandon();
            if draft.is_new {
                // The refusal matters more than a leftover draft.
                destroy(session, &draft.id).ok();
            }
        }
    })?;

    let mut receipt = Receipt::new(None);
    if let Err(error) = answers.take::<Changes>("Email/set").and_then(|filing| filing.outcome(&draft.id)) {
        receipt.warnings.push(format!("The mail was sent, but its copy is still in Drafts. {}", error.message));
    }
    Ok(receipt)
}

/// After any other failure, the server may have passed the mail on.
fn certainly_unsent(error: &Error) -> bool {
    matches!(
        error.kind,
        ErrorKind::Auth
            | ErrorKind::Unreachable
            | ErrorKind::Busy
            | ErrorKind::Invalid
            | ErrorKind::Denied
            | ErrorKind::Unsupported
    )
}

struct Imported {
    id: String,
    is_new: bool,
}

fn import(session: &Session, blob_id: &str, mailbox_id: &str) -> Result<Imported> {
    let email =
        json!({"blobId": blob_id, "mailboxIds": {mailbox_id: true}, "keywords": {"$draft": true, "$seen": true}});
    match session.call::<Changes>("Email/import", json!({"emails": {"draft": email}}))?.created() {
        Ok(id) => Ok(Imported { id, is_new: true }),
        // A server may keep identical messages once.
        Err(refusal) => Ok(Imported { id: refusal.existing_id.clone().ok_or(refusal)?, is_new: false }),
    }
}

/// Drafts are the only mail that is ever erased.
fn require_draft(session: &Session, id: &str) -> Result<()> {
    if Email::get(session, id)?.has("$draft") {
        return Ok(());
    }
    Err(Error::invalid(format!("The message {id:?} is not a draft.")))
}

fn destroy(session: &Session, id: &str) -> Result<()> {
    session.call::<Changes>("Email/set", json!({"destroy": [id]}))?.outcome(id)
}
