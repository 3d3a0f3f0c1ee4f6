//! Warns of other mail that a new item may repeat or replace.

use super::results::timestamp;
use super::{Details, Item};
use crate::error::Result;
use crate::store::Ledger;

pub fn warnings(ledger: &Ledger, item: &Item, details: &Details) -> Result<Vec<String>> {
    let repeated = ledger.last_sent_with_content(&item.content_hash)?.map(|sent| {
        let left = timestamp(sent.state.dated);
        format!("The same mail has already left, at {left} (outbox item {}). This is a second copy.", sent.id)
    });
    let held = details.recipients.first().map(|first| ledger.held_in(&item.mailbox, first)).transpose()?;
    let is_alike = |other: &Details| other.recipients == details.recipients && other.subject == details.subject;
    let alike =
        held.into_iter().flatten().rfind(|held| held.id != item.id && held.details.as_ref().is_some_and(is_alike));
    let replaced = alike.map(|held| {
        format!(
            "Another mail with these recipients and this subject was held before it (outbox item {}). \
             If this one replaces it, withdraw or reject that.",
            held.id
        )
    });
    Ok(repeated.into_iter().chain(replaced).collect())
}
