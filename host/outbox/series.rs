//! Mails of which each takes the place of the one before, such as the answers to one invitation.

use super::submission::SAME_CONTENT_MS;
use super::{Identity, Item, Outbox};
use crate::digest::fingerprint;
use crate::error::Result;
use crate::os::now;

impl Outbox {
    /// Makes `identity` a repeat only of the latest mail in the series. If it is none, gives that mail too.
    pub async fn next_in_series(&self, series: String, identity: Identity) -> Result<(Identity, Option<Item>)> {
        let numbered = move |number: u32| {
            let key = fingerprint(["series", identity.mailbox.as_str(), &series, &number.to_string()]);
            Identity { content_hash: fingerprint([&key, &identity.content_hash]), key: Some(key), ..identity.clone() }
        };
        let find = self.store.read_outbox(move |ledger| {
            let (mut count, mut latest) = (0, None);
            while let Some(item) = ledger.item_with_key(&numbered(count).key.unwrap_or_default())? {
                (count, latest) = (count + 1, Some(item));
            }
            let repeat = numbered(count.saturating_sub(1));
            Ok(match ledger.item_with_content(&repeat.content_hash, now() - SAME_CONTENT_MS)? {
                Some(_) => (repeat, None),
                None => (numbered(count), latest),
            })
        });
        find.await
    }
}
