//! The one mail service. MCP tools, the command line and workflow plugins all come through here.

mod account;
mod accounts;
mod attachment;
mod files;
mod filter;
mod folders;
mod hints;
mod letter;
mod listing;
mod matches;
mod organise;
mod outbox;
mod overview;
mod people;
mod provider;
mod reading;
mod reply;
mod stats;
mod summary;
mod writing;

use std::sync::{Arc, Mutex};

pub use account::Account;
pub use accounts::Accounts;
pub use attachment::{AttachmentArguments, Download};
pub use letter::WriteArguments;
pub use listing::{ListArguments, SearchArguments};
pub use organise::ModifyArguments;
pub use outbox::OutboxArguments;
pub use overview::{AccountArguments, AccountsArguments, FoldersArguments, UnreadArguments};
pub use people::addresses_in;
pub use provider::SendLedger;
pub use reading::{DetailArguments, ThreadArguments};
use serde_json::Value;
pub use stats::Status;
use tokio::time::Instant;

use crate::app::Setup;
use crate::config::Settings;
use crate::error::{Error, Result};
use crate::outbox::Outbox;
use crate::secrets::Keyring;

/// The service as one call sees it.
#[derive(Clone)]
pub struct Service {
    pub accounts: Accounts,
    pub settings: Arc<Settings>,
    pub keyring: Keyring,
    pub outbox: Outbox,
    /// Who is calling, for the audit trail.
    pub requester: String,
    pub deadline: Instant,
    /// What each send of this call has answered.
    sends: Arc<Mutex<Vec<Value>>>,
}

impl Service {
    /// With every account, and `MAILBAY_TIMEOUT` from now.
    pub fn new(setup: &Setup) -> Self {
        let settings = setup.settings.clone();
        Self {
            accounts: setup.accounts.clone(),
            keyring: setup.keyring.clone(),
            outbox: setup.outbox.clone(),
            requester: "the command line".into(),
            deadline: Instant::now() + settings.timeout,
            sends: Arc::default(),
            settings,
        }
    }

    #[must_use]
    pub fn requested_by(self, requester: String) -> Self {
        Self { requester, ..self }
    }

    pub fn require_writable(&self) -> Result<()> {
        if !self.settings.read_only {
            return Ok(());
        }
        Err(Error::denied("mailbay is read-only, so it changes no mailbox and sends nothing.")
            .suggest("To allow that, remove MAILBAY_READ_ONLY from the settings."))
    }
}
