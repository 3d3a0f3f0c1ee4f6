//! Exports and erases what is stored about one person.

use serde_json::{Value, json};

use super::Outbox;
use crate::error::Result;
use crate::store::Ledger;

impl Outbox {
    /// `{address, entries: [{plugin, key, value}], mail: [outbox items with their text]}`
    pub async fn export(&self, address: &str) -> Result<Value> {
        let address = address.trim().to_lowercase();
        let export = self.store.read_outbox(move |ledger| {
            let entries = ledger.entries_about(&address)?.into_iter().map(|(plugin, key, value)| {
                let value = serde_json::from_slice(&value).unwrap_or_else(|_| json!(String::from_utf8_lossy(&value)));
                json!({ "plugin": plugin, "key": key, "value": value })
            });
            let mail = ledger.concerning(&address)?.into_iter().map(|item| Ok(ledger.open(item)?.to_json()));
            Ok(json!({ "address": address, "entries": entries.collect::<Value>(), "mail": mail.collect::<Result<Value>>()? }))
        });
        export.await
    }

    /// Gives how many entries and outbox items it erased. Hashed marks stay, so that nothing is sent again.
    pub async fn forget(&self, address: &str) -> Result<usize> {
        let address = address.trim().to_lowercase();
        let erased = self.store.change_outbox(move |ledger| erase(ledger, &address)).await?;
        self.store.wipe_log().await.map(|()| erased)
    }
}

fn erase(ledger: &Ledger, address: &str) -> Result<usize> {
    let items = ledger.concerning(address)?;
    let erased = items.len() + ledger.erase_entries_about(address)?;
    for mut item in items {
        item.forget();
        ledger.save(&mut item)?;
        ledger.erase_mail_and_people(&item.id)?;
        ledger.audit(&item.id, "the command line", "forgotten")?;
    }
    Ok(erased)
}
