//! Calls into an account's provider plugin: what it is lent for each, and when one is tried again.

mod loan;
mod mirroring;
mod organising;
mod transfers;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use loan::Loan;
pub use mirroring::Lane;
use tokio::sync::Mutex;
use tokio::time::Instant;
use transfers::{Transfers, is_large};

use super::changes::ChangeMarker;
use crate::abi::{Alias, Body, Draft, Folder, Message, Outgoing, Page, Profile, Query, Receipt};
use crate::error::{Error, Kind, Result};
use crate::net::Gateway;
use crate::runtime::{Ability, Call, Pool};

pub struct Provider {
    pub(super) pool: Pool,
    pub(super) gateway: Arc<Gateway>,
    /// One instance, so that following a mirror never takes a caller's.
    following: Pool,
    changes: Arc<ChangeMarker>,
    transfers: Transfers,
    /// Sends queue here first, so that another transfer waits for one of them and not for all.
    sending: Mutex<()>,
}

/// Keeps a durable record of whether a send has passed its point of no return.
#[async_trait]
pub trait SendLedger: Send + Sync {
    async fn record(&self, committing: bool) -> Result<()>;
}

impl Provider {
    pub(super) fn new(pool: Pool, gateway: Arc<Gateway>, changes: Arc<ChangeMarker>) -> Self {
        Self {
            following: pool.another(1),
            changes,
            pool,
            gateway,
            transfers: Transfers::default(),
            sending: Mutex::default(),
        }
    }

    pub fn can(&self, ability: Ability) -> bool {
        self.pool.plugin.can(ability)
    }

    /// `action` completes the sentence "The plugin cannot …".
    pub fn require(&self, ability: Ability, action: &str) -> Result<()> {
        let lacking =
            || Error::new(Kind::Unsupported, format!("The {} plugin cannot {action}.", self.pool.plugin.name()));
        self.can(ability).then_some(()).ok_or_else(lacking)
    }

    pub async fn check(&self, deadline: Instant) -> Result<Profile> {
        self.retrying(deadline, |call| async move { self.pool.check(&call).await }).await
    }

    /// Logs in to the SMTP server, if there is one, and leaves. The plugin is not involved.
    pub async fn check_smtp(&self, deadline: Instant) -> Result<()> {
        if !self.gateway.declares_smtp() {
            return Ok(());
        }
        let outcome = tokio::time::timeout_at(deadline, self.gateway.connect("smtp")).await;
        outcome.map_err(|_| Error::new(Kind::Timeout, "The SMTP server does not answer."))?.map(drop)
    }

    pub fn destinations(&self) -> Result<Vec<(&'static str, String)>> {
        self.gateway.destinations()
    }

    pub async fn folders(&self, deadline: Instant) -> Result<Vec<Folder>> {
        self.retrying(deadline, |call| async move { self.pool.folders(&call).await }).await
    }

    pub async fn count_unread(&self, folder: &str, deadline: Instant) -> Result<u64> {
        self.retrying(deadline, |call| async move { self.pool.count_unread(&call, folder.into()).await }).await
    }

    pub async fn search(&self, query: &Query, deadline: Instant) -> Result<Page> {
        self.retrying(deadline, |call| async move { self.pool.search(&call, query.clone()).await }).await
    }

    pub async fn ids(&self, query: &Query, deadline: Instant) -> Result<Vec<String>> {
        self.retrying(deadline, |call| async move { self.pool.ids(&call, query.clone()).await }).await
    }

    pub async fn fetch(&self, id: &str, whole: bool, deadline: Instant) -> Result<Message> {
        let _turn = self.transfers.turn_if(whole, deadline).await?;
        let fetch = |call| async move { self.pool.fetch(&call, id.into(), whole).await };
        self.retrying(deadline, fetch).await.inspect(|message| self.transfers.note_sizes(message))
    }

    pub async fn fetch_parts(&self, id: &str, parts: &[String], deadline: Instant) -> Result<Vec<Body>> {
        let _turn = self.transfers.turn_if(self.transfers.has_large_part(id, parts), deadline).await?;
        self.retrying(deadline, |call| async move { self.pool.fetch_parts(&call, id.into(), parts.into()).await }).await
    }

    pub async fn thread(&self, id: &str, deadline: Instant) -> Result<Page> {
        let page = self.retrying(deadline, |call| async move { self.pool.thread(&call, id.into()).await }).await?;
        page.messages.iter().for_each(|message| self.transfers.note_sizes(message));
        Ok(page)
    }

    pub async fn aliases(&self, deadline: Instant) -> Result<Vec<Alias>> {
        self.retrying(deadline, |call| async move { self.pool.aliases(&call).await }).await
    }

    pub async fn save_draft(&self, draft: &Draft, deadline: Instant) -> Result<String> {
        self.require(Ability::Drafts, "keep drafts")?;
        let _changing = self.changes.changing();
        let _turn = self.transfers.turn_if(is_large(&draft.raw), deadline).await?;
        self.retrying(deadline, |call| async move { self.pool.save_draft(&call, draft.clone()).await }).await
    }

    pub async fn discard_draft(&self, id: &str, deadline: Instant) -> Result<()> {
        self.require(Ability::Drafts, "keep drafts")?;
        let _changing = self.changes.changing();
        self.retrying(deadline, |call| async move { self.pool.discard_draft(&call, id.into()).await }).await
    }

    /// The only call that is lent SMTP, and one that is never repeated here. `time` starts with its turn.
    pub async fn send(&self, mail: Outgoing, ledger: Arc<dyn SendLedger>, time: Duration) -> Result<Receipt> {
        // Even a small one is a transfer, since it may hold its instance for minutes.
        let _turn = (self.sending.lock().await, self.transfers.turn().await);
        let _changing = self.changes.changing();
        let powers = Loan::new(&self.gateway, Some(ledger)).powers();
        self.pool.send(&Call { deadline: Instant::now() + time, powers }, mail).await
    }

    /// No call waits for this, so the wait for its turn is added to `deadline`.
    pub async fn file_copy(&self, mail: &Outgoing, deadline: Instant) -> Result<()> {
        let (asked, _changing) = (Instant::now(), self.changes.changing());
        let _turn = if is_large(&mail.raw) { Some(self.transfers.turn().await) } else { None };
        let deadline = deadline + asked.elapsed();
        self.retrying(deadline, |call| async move { self.pool.file_copy(&call, mail.clone()).await }).await
    }

    /// A cut link gets one more try on a new one, unless something may already have changed on the server.
    async fn retrying<T, F: Future<Output = Result<T>>>(
        &self,
        deadline: Instant,
        attempt: impl Fn(Call) -> F,
    ) -> Result<T> {
        let loan = Loan::new(&self.gateway, None);
        let call = Call { deadline, powers: loan.powers() };
        match attempt(call.clone()).await {
            Err(error) if error.kind == Kind::Interrupted && !loan.has_committed() => attempt(call).await,
            outcome => outcome,
        }
    }
}
