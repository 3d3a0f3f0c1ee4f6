//! Sending, which always goes through the outbox, and drafts.

use std::sync::Arc;

use serde_json::{Value, json};

use super::letter::Written;
use super::{Account, Service, WriteArguments};
use crate::compose::{self, File, deliverable};
use crate::decode::Address;
use crate::error::{Error, Result};
use crate::outbox::{Details, Identity, NewMail};
use crate::runtime::Ability;
use crate::runtime::abi::{Draft, SendOptions, note};
use crate::store::now;
use crate::util::fingerprint;

impl Service {
    pub async fn send_email(&self, arguments: WriteArguments) -> Result<Value> {
        let (about, extras) = (Vec::new(), Vec::new());
        self.send(
            arguments,
            SendOptions { once: None, about, hold: None, auto_submitted: None, mark_read: None, extras },
        )
        .await
    }

    /// `options.once` must be a hash already.
    pub async fn send(&self, arguments: WriteArguments, options: SendOptions) -> Result<Value> {
        self.require_writable()?;
        let account = self.accounts.named(&arguments.account_name)?;
        self.outbox.before_exit(account.track(self.submit(&account, arguments, options))).await
    }

    async fn submit(&self, account: &Arc<Account>, arguments: WriteArguments, options: SendOptions) -> Result<Value> {
        if !self.settings.demo {
            account.provider()?.require(Ability::Send, "send mail")?;
        }
        let files = self.given_files(&arguments)?;
        let (mailbox, sender) = (account.mailbox(self.deadline).await?, self.sender(account).await?.address);
        let identity = identify(mailbox, sender, &arguments, files.as_deref(), options.once.clone())?;
        // A repeat is recognised by its arguments alone: the draft or the original may be gone by now.
        let is_new = !self.outbox.knows(&identity).await?;
        let mail = if is_new { Some(self.new_mail(account, arguments, files, options).await?) } else { None };
        self.outbox.submit(self, account, identity, mail).await
    }

    async fn new_mail(
        &self,
        account: &Account,
        arguments: WriteArguments,
        files: Option<Vec<File>>,
        options: SendOptions,
    ) -> Result<NewMail> {
        let draft = arguments.draft_id.clone();
        let Written { mut letter, answers, original } = self.letter(account, arguments, files).await?;
        for recipient in letter.to.iter_mut().chain(&mut letter.cc).chain(&mut letter.bcc) {
            let unusable = || Error::invalid(format!("Mail cannot be sent to {:?}.", recipient.address));
            *recipient = deliverable(recipient).ok_or_else(unusable)?;
        }
        let recipients = letter.recipients();
        if recipients.is_empty() {
            return Err(Error::invalid("The mail has no recipient.").suggest("Give `to`."));
        }
        if letter.subject.is_empty() && letter.text.is_none() && letter.html.is_none() && letter.files.is_empty() {
            return Err(Error::invalid("The mail is empty.").suggest("Give `subject` and `text`."));
        }
        letter.auto_submitted = options.auto_submitted;
        let is_named = |address: &String| {
            letter.to.iter().chain(&letter.cc).any(|named| named.address.eq_ignore_ascii_case(address))
        };
        let blind = recipients.iter().filter(|address| !is_named(address)).cloned().collect();
        let (sender, subject) = (self.sender(account).await?, letter.subject.clone());
        let composed = letter.compose(&sender, false)?;
        let (sender, mark_read) = (sender.address, options.mark_read);
        let details = Details { sender, recipients, blind, subject, answers, original, draft, mark_read };
        Ok(NewMail { composed, details, about: options.about, hold: options.hold.as_deref().map(note) })
    }

    pub async fn save_draft(&self, arguments: WriteArguments) -> Result<Value> {
        let account = self.accounts.named(&arguments.account_name)?;
        let save = async {
            let (replaces, files) = (arguments.draft_id.clone(), self.given_files(&arguments)?);
            let Written { letter, answers, .. } = self.letter(&account, arguments, files).await?;
            let raw = compose::dated(&letter.compose(&self.sender(&account).await?, true)?.raw, now());
            account.provider()?.save_draft(&Draft { raw, replaces, answers, extras: Vec::new() }, self.deadline).await
        };
        Ok(json!({ "id": account.track(save).await? }))
    }

    async fn sender(&self, account: &Account) -> Result<Address> {
        let sender = Address {
            name: account.config.get("SENDER_NAME").map(Into::into),
            address: account.address(self.deadline).await?,
        };
        deliverable(&sender)
            .ok_or_else(|| account.config.unusable("ADDRESS", "a bare address, such as name@example.com"))
    }
}

fn identify(
    mailbox: String,
    sender: String,
    arguments: &WriteArguments,
    files: Option<&[File]>,
    once: Option<String>,
) -> Result<Identity> {
    let Value::Object(mut given) = serde_json::to_value(arguments)? else { return Err(Error::other("No arguments.")) };
    // Only what is given counts, so that an argument added in a later release changes no stored hash.
    given.retain(|_, value| !(value.is_null() || *value == false));
    given.sort_keys();
    let given = Value::Object(given).to_string();
    let files = files.into_iter().flatten().flat_map(|file| [file.name.as_bytes(), &file.content]);
    Ok(Identity {
        content_hash: fingerprint([mailbox.as_bytes(), given.as_bytes()].into_iter().chain(files)),
        key: arguments.idempotency_key.as_deref().map(|key| fingerprint(["idempotency", key])),
        once,
        mailbox,
        sender,
    })
}
