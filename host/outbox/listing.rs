//! The outbox in pages, for a screen that must open as quickly with much mail as with little.

use super::{Item, Outbox};
use crate::error::Result;

pub struct Standing {
    /// How many items are not finished.
    pub waiting: u32,
    /// Changes whenever any item has.
    pub revision: i64,
}

impl Outbox {
    /// What waits, oldest first, or what is finished, newest first. With how many there are in all.
    pub async fn page(&self, finished: bool, offset: u32, limit: u32) -> Result<(Vec<Item>, u32)> {
        self.settle_all().await?;
        self.store.read_outbox(move |ledger| ledger.page(finished, offset, limit)).await
    }

    pub async fn standing(&self) -> Result<Standing> {
        self.settle_all().await?;
        self.store
            .read_outbox(|ledger| Ok(Standing { waiting: ledger.page(false, 0, 0)?.1, revision: ledger.revision()? }))
            .await
    }

    pub async fn has_sent_to(&self, address: &str) -> Result<bool> {
        let address = address.to_owned();
        self.store.read_outbox(move |ledger| ledger.has_sent_to(&address)).await
    }
}
