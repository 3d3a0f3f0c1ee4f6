//! Takes in a request to leave a list, which is made once however often and by whichever mail it is asked for.

use std::sync::Arc;

use serde_json::{Value, json};

use super::lease::Lease;
use super::results::timestamp;
use super::submission::{hold_or_claim, store};
use super::{Identity, Item, NewMail, Outbox, Status, guards};
use crate::accounts::{Account, Caller};
use crate::error::{Error, Result};
use crate::store::Ledger;

/// Hashes by which a list is known again.
pub struct ListKeys {
    /// What this request answers for.
    pub own: Vec<String>,
    /// Those of the other ways that the mail offers. Anyone can name another's list there, so they are only looked up.
    pub others: Vec<String>,
}

impl Outbox {
    pub async fn unsubscribe(
        &self,
        caller: &Caller,
        account: &Arc<Account>,
        identity: Identity,
        keys: ListKeys,
        mail: NewMail,
    ) -> Result<Value> {
        let (outbox, asker, account) = (self.clone(), caller.clone(), account.clone());
        // In a task of its own, so that a caller who gives up cannot come between the claim and the delivery.
        let admit = self.sends.spawn(async move {
            let lease = Lease::take(&outbox.locks)?;
            let (within, caller, name, attempt) =
                (outbox.clone(), asker.clone(), account.name.clone(), lease.name.clone());
            let change = outbox.store.change_outbox(move |ledger| {
                let item = match within.earlier_request(ledger, &identity, &keys)? {
                    Some(item) if item.status != Status::Failed => return Ok((item, true)),
                    Some(failed) => failed,
                    None => identity.new_item(name)?,
                };
                // Mail to the manager is outside the limits, but a stranger wrote this one.
                let hold = guards::is_for_manager(&caller.settings, &mail.details.recipients)
                    .then(|| "The list asks for a mail to MANAGER_EMAIL.".to_owned());
                let (mut item, _) = store(ledger, item, mail)?;
                keys.own.iter().try_for_each(|key| ledger.move_key(&item.id, key))?;
                hold_or_claim(ledger, &caller, &mut item, hold.or_else(|| within.loss()), &attempt)?;
                Ok((item, false))
            });
            let (item, is_repeat) = change.await?;
            Ok::<_, Error>((outbox.deliver(&asker, account, &item, lease), item, is_repeat))
        });
        let (delivery, item, is_repeat) = admit.await??;
        let mut item = match delivery {
            Some(delivery) => delivery.outcome(Some(caller.deadline)).await,
            None => self.wait_briefly(item, caller).await,
        };
        let repeat = format!("This was asked for at {}, and is not done again.", timestamp(item.created_at));
        item.state.warnings.extend(is_repeat.then_some(repeat));
        let mut outcome = item.outcome()?;
        outcome["subject"] = json!(item.details.as_ref().map(|details| &details.subject));
        Ok(outcome)
    }

    /// One that stands, or else a failed one of the same content. Other failed ones are closed, since they could
    /// still be approved beside the new one.
    fn earlier_request(&self, ledger: &Ledger, identity: &Identity, keys: &ListKeys) -> Result<Option<Item>> {
        let mut failed = Vec::<Item>::new();
        for key in keys.own.iter().chain(&keys.others) {
            let Some(item) = ledger.item_with_key(key)? else { continue };
            let item = self.settled(ledger, item)?;
            match item.status {
                Status::Rejected => {}
                Status::Failed if failed.iter().any(|other| other.id == item.id) => {}
                Status::Failed => failed.push(item),
                _ => return Ok(Some(item)),
            }
        }
        let same = failed.iter().position(|item| item.content_hash == identity.content_hash);
        let same = same.map(|place| failed.remove(place));
        for mut item in failed {
            item.withdraw();
            ledger.audit(&item.id, "mailbay", "replaced")?;
            ledger.save(&mut item)?;
        }
        Ok(same)
    }
}
