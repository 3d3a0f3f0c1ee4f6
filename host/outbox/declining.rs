//! A person's no to a mail as it was shown, which says nothing about a later version.

use super::decisions::{require, require_unchanged};
use super::{Item, Outbox, Status};
use crate::accounts::Caller;
use crate::error::Result;

impl Outbox {
    /// Rejects the mail that was `shown`, if it is still held and unchanged.
    pub async fn decline(&self, caller: &Caller, shown: &Item) -> Result<Item> {
        let (actor, shown_id) = (caller.requester.to_string(), shown.state.message_id.clone());
        let decline = self.change(&shown.id, move |ledger, mut item| {
            require(&item, &[Status::Held], "rejected")?;
            require_unchanged(&item, &shown_id)?;
            item.reject();
            item.state.reason = Some("The user was asked, and said no.".into());
            ledger.audit(&item.id, &actor, "rejected")?;
            ledger.save(&mut item).map(|()| item)
        });
        decline.await
    }
}
