//! What a provider may use during one call.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;

use super::SendLedger;
use crate::abi::{Request, Response};
use crate::error::{Error, Result};
use crate::net::{Batch, Gateway, Wire};
use crate::runtime::Powers;
use crate::runtime::powers::commit::Commit;
use crate::runtime::powers::http::Http;
use crate::runtime::powers::socket::Socket;

pub struct Loan {
    gateway: Arc<Gateway>,
    /// Present during a send that the outbox has claimed.
    ledger: Option<Arc<dyn SendLedger>>,
    committed: AtomicBool,
}

impl Loan {
    pub fn new(gateway: &Arc<Gateway>, ledger: Option<Arc<dyn SendLedger>>) -> Arc<Self> {
        Arc::new(Self { gateway: gateway.clone(), ledger, committed: AtomicBool::new(false) })
    }

    pub fn powers(self: &Arc<Self>) -> Powers {
        Powers::default()
            .with::<dyn Socket>(self.clone())
            .with::<dyn Http>(self.clone())
            .with::<dyn Commit>(self.clone())
    }

    pub fn has_committed(&self) -> bool {
        self.committed.load(Ordering::SeqCst)
    }
}

#[async_trait]
impl Socket for Loan {
    async fn connect(&self, protocol: &str) -> Result<Wire> {
        if protocol == "smtp" && self.ledger.is_none() {
            return Err(Error::denied("SMTP is offered only during a send that the outbox has claimed."));
        }
        self.gateway.connect(protocol).await
    }
}

#[async_trait]
impl Http for Loan {
    async fn send(&self, request: &Request, batch: &Batch) -> Result<Response> {
        self.gateway.http(request, batch).await
    }
}

#[async_trait]
impl Commit for Loan {
    async fn begin(&self) -> Result<()> {
        self.committed.store(true, Ordering::SeqCst);
        match &self.ledger {
            Some(ledger) => ledger.record(true).await,
            None => Ok(()),
        }
    }

    async fn abandon(&self) {
        // If this is not recorded the send ends as `unknown`, which is the safe side.
        if let Some(ledger) = &self.ledger
            && let Err(error) = ledger.record(false).await
        {
            tracing::warn!("{error}");
        }
    }
}
