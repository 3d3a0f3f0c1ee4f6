//! Takes in a request to send: a repeat of an earlier one, or a new item that is held or claimed.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::delivery::Delivery;
use super::lease::Lease;
use super::{Details, Item, Outbox, State, Status, guards, lookalikes};
use crate::accounts::{Account, Caller};
use crate::compose::Composed;
use crate::digest::random;
use crate::error::{Error, Result};
use crate::identity::Mailbox;
use crate::os::now;
use crate::store::Ledger;

pub(super) const SAME_CONTENT_MS: i64 = 10 * 60 * 1000;
/// How often a repeated call looks at a send that another call is making.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How long it does so, before it answers `sending`.
const POLL_TIME: Duration = Duration::from_secs(3);

/// What makes two requests the same mail. All but the mailbox and the sender are hashes.
#[derive(Clone)]
pub struct Identity {
    pub mailbox: Mailbox,
    /// The account's present address, which does not make it another mail.
    pub sender: String,
    pub content_hash: String,
    /// The caller's `idempotency_key`.
    pub key: Option<String>,
    /// A workflow's key, which holds whatever the content is.
    pub once: Option<String>,
    /// The id of a rejected item that gives up its `once` key to this mail.
    pub replaces: Option<String>,
}

pub struct NewMail {
    pub composed: Composed,
    pub details: Details,
    /// Further people whom it concerns.
    pub about: Vec<String>,
    /// A workflow's reason to hold it.
    pub hold: Option<String>,
    /// What its writer may not have meant.
    pub warnings: Vec<String>,
}

impl Outbox {
    /// Whether an earlier item answers this request, with no need to compose the mail.
    pub async fn knows(&self, identity: &Identity) -> Result<bool> {
        let identity = identity.clone();
        self.store
            .read_outbox(move |ledger| Ok(identity.earlier(ledger)?.is_some_and(|item| !identity.outdates(&item))))
            .await
    }

    /// The other address that this request failed under, if it did.
    pub async fn outdated_sender(&self, identity: &Identity) -> Result<Option<String>> {
        let identity = identity.clone();
        let outdated = move |ledger: &Ledger| Ok(identity.earlier(ledger)?.filter(|item| identity.outdates(item)));
        Ok(self.store.read_outbox(outdated).await?.and_then(|item| item.details).map(|details| details.sender))
    }

    /// `mail` may be left out for a request that the outbox [`knows`](Self::knows).
    pub async fn submit(
        &self,
        caller: &Caller,
        account: &Arc<Account>,
        identity: Identity,
        mail: Option<NewMail>,
    ) -> Result<Value> {
        let (outbox, asker, sender, asked) = (self.clone(), caller.clone(), account.clone(), identity.clone());
        // In a task of its own, so that a caller who gives up cannot come between the claim and the delivery.
        let item = match self.sends.spawn(async move { outbox.admit(asker, sender, asked, mail).await }).await? {
            Ok((_, Some(delivery))) => delivery.outcome(Some(caller.deadline)).await,
            Ok((item, None)) => self.wait_briefly(item, caller).await,
            Err(error) => self.despite(error, identity).await?,
        };
        item.outcome()
    }

    /// When nothing can be written, a repeat is still told how its mail stands.
    async fn despite(&self, mut error: Error, identity: Identity) -> Result<Item> {
        match self.store.read_outbox(move |ledger| identity.earlier(ledger)).await {
            Ok(Some(item)) if item.status != Status::Failed => return Ok(self.present(&item.id).await.unwrap_or(item)),
            Ok(_) => error.message.insert_str(0, "The mail was not sent. "),
            Err(_) => {}
        }
        Err(error)
    }

    async fn admit(
        self,
        caller: Caller,
        account: Arc<Account>,
        identity: Identity,
        mail: Option<NewMail>,
    ) -> Result<(Item, Option<Delivery>)> {
        let lease = Lease::take(&self.locks)?;
        let (outbox, asker, name, attempt) = (self.clone(), caller.clone(), account.name.clone(), lease.name.clone());
        let item = self.store.change_outbox(move |ledger| {
            let (mut item, hold) = match (identity.earlier(ledger)?, mail) {
                (Some(earlier), Some(mail)) if identity.outdates(&earlier) => store(ledger, earlier, mail)?,
                (Some(earlier), _) => (outbox.settled(ledger, earlier)?, None),
                (None, Some(mail)) => store(ledger, identity.new_item(name)?, mail)?,
                (None, None) => {
                    return Err(Error::other("The ten minutes for a repeat ended just now.").suggest("Try again."));
                }
            };
            identity.key.iter().try_for_each(|key| ledger.add_key(&item.id, key))?;
            identity.once.iter().try_for_each(|key| ledger.move_key(&item.id, key))?;
            // A `once` key may stand for a mail of another mailbox, which this account must not send.
            if item.mailbox != identity.mailbox {
                return Ok(item);
            }
            if item.status == Status::Failed {
                hold_or_claim(ledger, &caller, &mut item, hold.or_else(|| outbox.loss()), &attempt)?;
            }
            outbox.adopt(ledger, item, &attempt)
        });
        let item = item.await?;
        let delivery = self.deliver(&asker, account, &item, lease);
        Ok((item, delivery))
    }

    /// How the mail with this `once` key stands, with its text.
    pub async fn status_of(&self, once: &str) -> Result<Option<Value>> {
        let once = once.to_owned();
        let Some(item) = self.store.read_outbox(move |ledger| ledger.item_with_key(&once)).await? else {
            return Ok(None);
        };
        let opened = self.open(&item.id).await?;
        let mut standing = opened.item.standing();
        standing["text"] = opened.text.into();
        Ok(Some(standing))
    }

    pub(super) async fn wait_briefly(&self, mut item: Item, caller: &Caller) -> Item {
        let until = caller.deadline.min(tokio::time::Instant::now() + POLL_TIME);
        while item.attempt.is_some() && tokio::time::Instant::now() + POLL_INTERVAL < until {
            tokio::time::sleep(POLL_INTERVAL).await;
            item = self.present(&item.id).await.unwrap_or(item);
        }
        item
    }
}

impl Identity {
    fn earlier(&self, ledger: &Ledger) -> Result<Option<Item>> {
        if let Some(once) = &self.once {
            let gives_way = |item: &Item| item.status == Status::Rejected && self.replaces.as_ref() == Some(&item.id);
            return Ok(ledger.item_with_key(once)?.filter(|item| !gives_way(item)));
        }
        match self.key.as_deref().map(|key| ledger.item_with_key(key)).transpose()?.flatten() {
            Some(item) if item.content_hash != self.content_hash => {
                let message =
                    format!("This idempotency_key belongs to another mail (outbox item {}, {}).", item.id, item.status);
                Err(Error::invalid(message).suggest("Use a new key for a new mail."))
            }
            Some(item) => Ok(Some(item)),
            None => ledger.item_with_content(&self.content_hash, now() - SAME_CONTENT_MS),
        }
    }

    /// Whether the item failed under an address that has since been corrected, and so would only fail again.
    fn outdates(&self, item: &Item) -> bool {
        let is_from_another = item.details.as_ref().is_some_and(|details| details.sender != self.sender);
        item.status == Status::Failed && item.mailbox == self.mailbox && is_from_another
    }

    /// A new item starts as `failed`: certainly not sent, and ready to be tried.
    pub(super) fn new_item(&self, account: String) -> Result<Item> {
        Ok(Item {
            id: hex::encode(random::<6>()?),
            mailbox: self.mailbox.clone(),
            account,
            content_hash: self.content_hash.clone(),
            status: Status::Failed,
            attempt: None,
            counted_at: None,
            created_at: now(),
            updated_at: now(),
            state: State::default(),
            details: None,
        })
    }
}

/// Puts the mail in the item. Gives it back with the workflow's reason to hold it.
pub(super) fn store(ledger: &Ledger, mut item: Item, mail: NewMail) -> Result<(Item, Option<String>)> {
    let NewMail { composed, details, about, hold, mut warnings } = mail;
    let senders = details.original.iter().flat_map(|original| &original.senders);
    let people: Vec<_> = details.recipients.iter().chain(senders).cloned().chain(about).collect();
    warnings.extend(lookalikes::warnings(ledger, &item, &details)?);
    (item.state.message_id, item.state.warnings, item.details) = (composed.message_id, warnings, Some(details));
    ledger.save(&mut item)?;
    if item.one_click().is_none() {
        ledger.save_mail(&item.id, &composed.raw)?;
    }
    people.iter().try_for_each(|address| ledger.add_person(&item.id, address))?;
    Ok((item, hold))
}

pub(super) fn hold_or_claim(
    ledger: &Ledger,
    caller: &Caller,
    item: &mut Item,
    asked: Option<String>,
    attempt: &str,
) -> Result<()> {
    let recipients = item.details.as_ref().map(|details| details.recipients.clone()).unwrap_or_default();
    let asked = asked.or_else(|| guards::reason_to_hold_request(&caller.settings, item));
    ledger.audit(&item.id, &caller.requester.to_string(), "requested")?;
    match guards::reason_to_hold(ledger, &caller.settings, &recipients, asked)? {
        Some(reason) => {
            item.hold(reason);
            ledger.audit(&item.id, "mailbay", "held")?;
        }
        None => item.claim(attempt, !guards::is_for_manager(&caller.settings, &recipients), now()),
    }
    ledger.save(item)
}
