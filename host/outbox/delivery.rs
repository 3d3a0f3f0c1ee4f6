//! Carries out a claimed send and what follows it, and picks up after a process that died.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::task::JoinHandle;
use tokio::time::Instant;

use super::lease::Lease;
use super::{Details, Item, Outbox, Status};
use crate::compose::dated;
use crate::error::{Error, Kind, Result};
use crate::mail::{Account, SendLedger, Service};
use crate::runtime::abi::{Outgoing, note};
use crate::store::Ledger;

/// A send outlives its call: a large mail on a slow link needs minutes.
const SEND_TIME: Duration = Duration::from_secs(5 * 60);
const FOLLOW_UP_TIME: Duration = Duration::from_secs(2 * 60);

/// One process's work on one item. Every change that it makes checks that the item is still its own.
struct Attempt {
    outbox: Outbox,
    id: String,
    lease: Lease,
}

impl Outbox {
    /// Starts on the item, if `lease` is the one that has claimed it.
    pub(super) fn deliver(&self, account: Arc<Account>, item: &Item, lease: Lease) -> Option<JoinHandle<()>> {
        item.attempt.as_ref().filter(|attempt| **attempt == lease.name)?;
        let (attempt, item) = (Arc::new(Attempt { outbox: self.clone(), id: item.id.clone(), lease }), item.clone());
        Some(self.sends.spawn(async move {
            // Dropping the lease lets the next look at the item settle it.
            if let Err(error) = attempt.run(&account, item).await {
                tracing::error!(account = %account.name, item = %attempt.id, "{error}");
            }
        }))
    }

    /// Settles the sends of dead processes, and does what they left undone after sending.
    pub fn recover_in_background(&self, service: Service) {
        if self.store.exists() && !service.settings.read_only {
            let outbox = self.clone();
            self.sends.spawn(async move { outbox.recover(&service).await.map_err(|error| tracing::warn!("{error}")) });
        }
    }

    async fn recover(&self, service: &Service) -> Result<()> {
        self.settle_all().await?;
        let attempted = self.store.read_outbox(|ledger| ledger.attempted()).await?;
        for item in attempted.into_iter().filter(|item| item.status == Status::Sent && self.is_abandoned(item)) {
            let Ok(account) = account_of(service, &item).await else { continue };
            let (lease, outbox) = (Lease::take(&self.locks)?, self.clone());
            let attempt = lease.name.clone();
            let item = self.change(&item.id, move |ledger, item| outbox.adopt(ledger, item, &attempt)).await?;
            self.deliver(account, &item, lease);
        }
        Ok(())
    }

    pub(super) async fn settle_all(&self) -> Result<()> {
        for item in self.store.read_outbox(|ledger| ledger.attempted()).await? {
            self.present(&item.id).await?;
        }
        Ok(())
    }

    /// The item as it stands now, which is never `sending` if its sender is dead.
    pub(super) async fn present(&self, id: &str) -> Result<Item> {
        let wanted = id.to_owned();
        let item = self.store.read_outbox(move |ledger| find(ledger, &wanted)).await?;
        if item.status == Status::Sending && self.is_abandoned(&item) {
            return self.change(id, |_, item| Ok(item)).await;
        }
        Ok(item)
    }

    /// Runs `change` on the settled item, in one transaction.
    pub(super) async fn change<T: Send + 'static>(
        &self,
        id: &str,
        change: impl FnOnce(&Ledger, Item) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (outbox, id) = (self.clone(), id.to_owned());
        self.store.change_outbox(move |ledger| change(ledger, outbox.settled(ledger, find(ledger, &id)?)?)).await
    }

    pub(super) fn settled(&self, ledger: &Ledger, mut item: Item) -> Result<Item> {
        if item.status == Status::Sending && self.is_abandoned(&item) {
            item.sender_died();
            ledger.audit(&item.id, "mailbay", &item.status.to_string())?;
            ledger.save(&mut item)?;
        }
        Ok(item)
    }

    /// Takes over what follows a send, if its sender died before that was done.
    pub(super) fn adopt(&self, ledger: &Ledger, mut item: Item, attempt: &str) -> Result<Item> {
        if item.status == Status::Sent && self.is_abandoned(&item) {
            item.attempt = Some(attempt.into());
            ledger.save(&mut item)?;
        }
        Ok(item)
    }

    fn is_abandoned(&self, item: &Item) -> bool {
        item.attempt.as_ref().is_some_and(|name| Lease::is_abandoned(&self.locks, name))
    }
}

impl Attempt {
    async fn run(self: &Arc<Self>, account: &Account, mut item: Item) -> Result<()> {
        let id = self.id.clone();
        let raw = self.outbox.store.read_outbox(move |ledger| ledger.mail(&id)).await?;
        let content = item.details.take().zip(raw).map(|(details, raw)| (outgoing(&item, &details, &raw), details));
        if item.status == Status::Sending {
            let send = async {
                let (mail, _) = content.as_ref().ok_or_else(|| Error::denied("Its content was erased on request."))?;
                account.provider()?.send(mail.clone(), self.clone(), SEND_TIME).await
            };
            let outcome = send.await;
            let record = self.change(move |ledger, item| {
                match outcome {
                    Ok(receipt) => {
                        item.sent();
                        item.state.warnings = receipt.warnings.iter().map(|warning| note(warning)).collect();
                        if let Some(replaced) = receipt.message_id {
                            item.state.message_id = note(replaced.trim_matches(['<', '>']));
                        }
                    }
                    Err(error) => item.fail(&error),
                }
                ledger.audit(&item.id, "mailbay", &item.status.to_string())
            });
            item = record.await?;
            tracing::info!(account = %account.name, item = %item.id, "Outbox: {}", item.status);
        }
        if item.status == Status::Sent {
            let warnings = match &content {
                Some((mail, details)) => follow_up(account, mail, details).await?,
                None => Vec::new(),
            };
            let finish = self.change(move |_, item| {
                item.state.warnings.extend(warnings);
                item.attempt = None;
                Ok(())
            });
            finish.await?;
        }
        Ok(())
    }

    async fn change(&self, change: impl FnOnce(&Ledger, &mut Item) -> Result<()> + Send + 'static) -> Result<Item> {
        let ours = self.lease.name.clone();
        let change = self.outbox.change(&self.id, move |ledger, mut item| {
            if item.attempt != Some(ours) {
                return Err(Error::other("Another process has taken over this send."));
            }
            change(ledger, &mut item)?;
            ledger.save(&mut item).map(|()| item)
        });
        change.await
    }
}

#[async_trait]
impl SendLedger for Attempt {
    async fn record(&self, committing: bool) -> Result<()> {
        let record = self.change(move |_, item| {
            item.state.committing = committing;
            Ok(())
        });
        record.await.map(drop)
    }
}

/// Each step is safe to repeat, and a failed one is only a warning: the mail has gone.
async fn follow_up(account: &Account, mail: &Outgoing, details: &Details) -> Result<Vec<String>> {
    let (provider, deadline) = (account.provider()?, Instant::now() + FOLLOW_UP_TIME);
    let mut outcomes = Vec::new();
    if let Some(id) = &details.mark_read {
        let marked = provider.modify(std::slice::from_ref(id), "mark_read", None, deadline).await;
        let marked = marked.and_then(|outcomes| outcomes.into_iter().try_for_each(|outcome| outcome.map(drop)));
        outcomes.push(("the mail that it answers was not marked as read", marked));
    }
    outcomes.push(("no copy was filed in Sent", provider.file_copy(mail, deadline).await));
    if let Some(id) = &details.draft {
        let discarded = provider.discard_draft(id, deadline).await;
        outcomes.push((
            "its draft is still there",
            discarded.or_else(|error| if error.kind == Kind::NotFound { Ok(()) } else { Err(error) }),
        ));
    }
    let warning =
        |(effect, outcome): (&str, Result<()>)| Some(format!("The mail was sent, but {effect}. {}", outcome.err()?));
    Ok(outcomes.into_iter().filter_map(warning).collect())
}

fn outgoing(item: &Item, details: &Details, raw: &[u8]) -> Outgoing {
    Outgoing {
        sender: details.sender.clone(),
        recipients: details.recipients.clone(),
        blind: details.blind.clone(),
        raw: dated(raw, item.state.dated),
        message_id: item.state.message_id.clone(),
        answers: details.answers.clone(),
        extras: Vec::new(),
    }
}

/// The account that has the item's mailbox now, whatever it is called.
pub(super) async fn account_of(service: &Service, item: &Item) -> Result<Arc<Account>> {
    let mut candidates: Vec<_> =
        service.accounts.iter().filter(|account| item.mailbox.split('|').next() == Some(&account.kind)).collect();
    candidates.sort_by_key(|account| (account.key != item.mailbox, account.name != item.account));
    let mut trouble = None;
    for account in candidates {
        match account.provider().map(drop).and(account.mailbox(Instant::now() + service.settings.timeout).await) {
            Ok(mailbox) if mailbox == item.mailbox => return Ok(account.clone()),
            Err(error) if account.name == item.account => trouble = Some(error.concerning(account.tag())),
            _ => {}
        }
    }
    Err(trouble.unwrap_or_else(|| {
        Error::new(
            Kind::UnknownAccount,
            format!("No account has this mail's mailbox ({}) any more.", item.mailbox.replace('|', ", ")),
        )
        .suggest("Add that account again, or reject the mail.")
    }))
}

fn find(ledger: &Ledger, id: &str) -> Result<Item> {
    ledger.item(&id.trim().to_lowercase())?.ok_or_else(|| {
        Error::new(Kind::NotFound, format!("The outbox has no item {id:?}.")).suggest("See `mailbay outbox list`.")
    })
}
