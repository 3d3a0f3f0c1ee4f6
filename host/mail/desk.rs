//! What the service has to do with the desk, which lies above it.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Service;
use crate::error::{Error, Result};

/// Lent by a server that runs for long enough to serve the page.
#[async_trait]
pub trait DeskOpener: Send + Sync {
    async fn open(&self) -> Result<()>;
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeskArguments {}

impl Service {
    pub async fn open_desk(&self, DeskArguments {}: DeskArguments) -> Result<Value> {
        let opened = match &self.desk {
            Some(desk) => desk.open().await,
            None => Err(Error::other("Only a server that keeps running can serve the page.")),
        };
        Ok(match opened {
            Ok(()) => json!({ "opened": true }),
            Err(error) => {
                json!({ "opened": false, "reason": format!("{} The user can run `mailbay desk` there.", error.message) })
            }
        })
    }

    /// By the outbox, and else by the account's Sent folder.
    pub async fn has_written_to(&self, account_name: &str, address: &str) -> Result<bool> {
        if self.outbox.has_sent_to(address).await? {
            return Ok(true);
        }
        let search = json!({ "account_name": account_name, "folder": "sent", "to": address, "limit": 1 });
        Ok(!self.search_emails(serde_json::from_value(search)?).await?.is_empty())
    }
}
