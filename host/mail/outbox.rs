//! The outbox as an assistant may see it. It can take mail back, but approve none.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Service;
use crate::error::{Error, Result};
use crate::outbox::Item;

const MAX_LISTED: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OutboxArguments {
    action: Action,
    /// An outboxId, for status and withdraw.
    outbox_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Status,
    Withdraw,
}

impl Service {
    pub async fn manage_outbox(&self, OutboxArguments { action, outbox_id }: OutboxArguments) -> Result<Value> {
        let id =
            outbox_id.ok_or_else(|| Error::invalid("This action needs `outbox_id`.").suggest("`list` gives the ids."));
        let item = match action {
            Action::List => return self.open_mail().await,
            Action::Status => self.outbox.present(&id?).await,
            Action::Withdraw => self.outbox.withdraw(&self.caller(), &id?).await,
        };
        let with_loss = |error: Error| Error { suggestion: self.outbox.loss().or(error.suggestion), ..error };
        Ok(item.map_err(with_loss)?.overview())
    }

    async fn open_mail(&self) -> Result<Value> {
        let mut open = self.outbox.list(false).await?;
        open.retain(|item| !item.is_finished());
        let older = open.len().saturating_sub(MAX_LISTED);
        let cut = (older > 0).then(|| format!("{older} older items are left out. `mailbay outbox list` shows all."));
        let mut listed = json!({ "items": open[older..].iter().map(Item::overview).collect::<Value>() });
        let warnings: Vec<_> = self.outbox.loss().into_iter().chain(cut).collect();
        if !warnings.is_empty() {
            listed["warnings"] = json!(warnings);
        }
        Ok(listed)
    }
}
