//! Answers an invitation, by a mail to its organizer (RFC 6047).

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Found, address};
use crate::abi::{Invitation, InvitationAnswer, Person};
use crate::accounts::{Account, OwnAddresses};
use crate::compose::{Letter, deliverable};
use crate::decode::{Address, Envelope, WholeAddress};
use crate::digest::fingerprint;
use crate::error::{Error, Result};
use crate::mail::Service;
use crate::mail::letter::original;
use crate::mail::summary::written;
use crate::os::now;
use crate::outbox::{Addressing, Details, Identity, NewMail, Status};
use crate::runtime::Ability;

const MAX_COMMENT_CHARS: usize = 10_000;
const INSTEAD: &str = "To write to its sender, call send_email with reply_to_id.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InvitationArguments {
    account_name: String,
    email_id: String,
    answer: Answer,
    /// A note to the organizer.
    comment: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Answer {
    Accept,
    Decline,
    Tentative,
}

impl Answer {
    /// Its name, and how a subject says it.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Accept => ("accept", "Accepted"),
            Self::Decline => ("decline", "Declined"),
            Self::Tentative => ("tentative", "Tentatively accepted"),
        }
    }
}

impl Service {
    pub async fn respond_to_invitation(&self, arguments: InvitationArguments) -> Result<Value> {
        self.settings.require_writable()?;
        let account = self.accounts.named(&arguments.account_name)?;
        if arguments.comment.as_ref().is_some_and(|comment| comment.chars().count() > MAX_COMMENT_CHARS) {
            return Err(Error::invalid(format!("A comment may have {MAX_COMMENT_CHARS} characters.")));
        }
        let outcome = self.outbox.before_exit(account.track(self.submit_answer(&account, arguments))).await?;
        self.sends.lock().push(outcome.clone());
        Ok(outcome)
    }

    async fn submit_answer(&self, account: &Arc<Account>, arguments: InvitationArguments) -> Result<Value> {
        if !self.settings.demo {
            account.provider()?.require(Ability::Send, "send mail")?;
        }
        let InvitationArguments { email_id, answer, comment, .. } = arguments;
        let (mut message, text) = self.with_text(account, self.fetch_complete(account, &email_id).await?).await?;
        let found = self.fetch_invitation(account, &mut message).await?;
        let Found { calendar, invitation, shown, mut warnings } =
            found.ok_or_else(|| Error::invalid("This mail holds no invitation.").suggest(INSTEAD))?;
        let envelope = message.mail.envelope();
        let organizer = organizer(&invitation, envelope, &mut warnings)?;
        let own = account.own_addresses(self.deadline).await?;
        let mut attendee = attendee(&invitation, envelope, &own, &mut warnings);
        let from = self.chosen_sender(account, Some(&own), None, std::slice::from_ref(&attendee.address)).await?;
        attendee.name = from.name.clone().or_else(|| address(&attendee).name);
        warnings.extend(own.warning);

        let (answer, said) = answer.words();
        let comment = comment.filter(|comment| !comment.trim().is_empty());
        let identity = Identity {
            replaces: None,
            mailbox: account.mailbox(self.deadline).await?,
            sender: from.address.clone(),
            content_hash: fingerprint([calendar.as_str(), answer, comment.as_deref().unwrap_or_default()]),
            key: None,
            once: None,
        };
        let event = invitation.extras.iter().find(|(key, _)| key == "event").map_or(&calendar, |(_, event)| event);
        let series = fingerprint([event, &organizer.address.to_lowercase()]);
        let (identity, before) = self.outbox.next_in_series(series, identity).await?;
        if let Some(held) = before.filter(|item| item.status == Status::Held) {
            warnings.push(format!("An earlier answer is still held. Withdraw {} with manage_outbox.", held.id));
        }

        let subject = format!("{said}: {}", shown.summary);
        let words = comment.iter().chain([&subject]).map(String::as_str).collect::<Vec<_>>().join("\n\n");
        let answer = InvitationAnswer { attendee, answer: answer.into(), comment, now: now(), extras: Vec::new() };
        let letter = Letter {
            to: vec![organizer],
            subject,
            text: Some(words),
            calendar_reply: Some(self.extractors.reply(&calendar, &answer, self.deadline).await?),
            in_reply_to: envelope.message_id.iter().cloned().collect(),
            references: envelope.references.iter().chain(&envelope.message_id).cloned().collect(),
            ..Letter::default()
        };
        let details = Details {
            sender: from.address.clone(),
            recipients: letter.recipients(),
            blind: Vec::new(),
            subject: letter.subject.clone(),
            answers: Some(email_id.clone()),
            original: Some(original(&message, &text)),
            draft: None,
            mark_read: None,
            mark_answered: Some(email_id).filter(|_| !self.requester.is_workflow()),
            addressing: Some(Addressing { from: from.to_string(), to: written(&letter.to), cc: Vec::new() }),
            preview: Some(letter.preview()),
        };
        let mail =
            NewMail { composed: letter.compose(&from, false)?, details, about: Vec::new(), hold: None, warnings };
        self.outbox.submit(&self.caller(), account, identity, Some(mail)).await
    }
}

/// Whom the answer goes to, if the invitation can be answered.
fn organizer(invitation: &Invitation, envelope: &Envelope, warnings: &mut Vec<String>) -> Result<Address> {
    let refused = |reason: &str| Error::invalid(reason).suggest(INSTEAD);
    match invitation.method.as_str() {
        "REQUEST" | "ADD" => {}
        "PUBLISH" => warnings.push("The event asks for no answer, so its organizer may not see one.".into()),
        "CANCEL" => return Err(refused("The event is cancelled, so there is nothing to answer.")),
        _ => return Err(refused("This mail is someone's answer about an event, and no invitation.")),
    }
    let organizer = invitation.organizer.as_ref().and_then(|person| deliverable(&address(person)));
    let organizer = organizer.ok_or_else(|| refused("The invitation names no organizer that mail can be sent to."))?;
    if !WholeAddress::new(&organizer.address).is_among(&envelope.from) {
        let to = &organizer.address;
        warnings.push(format!("The answer goes to the organizer, {to}, who is not the sender of the invitation."));
    }
    Ok(organizer)
}

/// The own address that was invited. Of several, the one that the mail was written to.
fn attendee(invitation: &Invitation, envelope: &Envelope, own: &OwnAddresses, warnings: &mut Vec<String>) -> Person {
    let written_to: Vec<_> = envelope.to.iter().chain(&envelope.cc).filter(|to| own.has(&to.address)).collect();
    let is_usable = |person: &&Person| {
        own.has(&person.address) && deliverable(&Address { name: None, address: person.address.clone() }).is_some()
    };
    let invited = invitation.attendees.iter().filter(is_usable);
    let invited = invited.min_by_key(|person| !WholeAddress::new(&person.address).is_among(written_to.iter().copied()));
    invited.cloned().unwrap_or_else(|| {
        let address = written_to.first().map_or(&own.main, |to| &to.address).clone();
        warnings.push(format!("The invitation does not list {address}, so its organizer may ignore the answer."));
        Person { address, name: None }
    })
}
