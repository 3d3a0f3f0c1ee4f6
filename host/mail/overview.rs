//! Accounts, folders and unread counts.

use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::Service;
use super::folders::in_folder;
use crate::abi::note;
use crate::accounts::Account;
use crate::error::{Error, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UnreadArguments {
    account_name: Option<String>,
    /// A folder's name or role. Default INBOX.
    folder: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FoldersArguments {
    account_name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AccountsArguments {
    /// Check each connection and add statistics. Default true.
    include_status: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AccountArguments {
    account_name: String,
}

impl Service {
    pub async fn get_unread_count(&self, arguments: UnreadArguments) -> Result<Value> {
        let gathered = self.gather(arguments.account_name.as_deref(), |account, deadline| {
            let folder = arguments.folder.clone();
            async move {
                let provider = account.provider()?;
                let count = |folder: Option<String>| async move {
                    provider.count_unread(folder.as_deref().unwrap_or("INBOX"), deadline).await
                };
                in_folder(&account, folder, deadline, count).await
            }
        });
        let gathered = gathered.await?;
        let total = gathered.results.iter().fold(0, |total: u64, (_, count)| total.saturating_add(*count));
        let accounts = gathered.results.iter().map(|(account, count)| {
            json!({ "accountName": account.name, "accountType": account.kind, "unreadCount": count })
        });
        Ok(with_errors(json!({ "accounts": accounts.collect::<Value>(), "total": total }), &gathered.errors))
    }

    pub async fn list_folders(&self, arguments: FoldersArguments) -> Result<Value> {
        let ask =
            |account: std::sync::Arc<Account>, deadline| async move { account.provider()?.folders(deadline).await };
        let gathered = self.gather(arguments.account_name.as_deref(), ask).await?;
        let folders = gathered.results.iter().flat_map(|(account, folders)| {
            folders.iter().map(|folder| {
                let mut entry = json!({ "accountName": account.name, "name": note(&folder.name) });
                if let Some(role) = &folder.role {
                    entry["role"] = note(role).into();
                }
                (entry["total"], entry["unread"]) = (folder.total.into(), folder.unread.into());
                if folder.extras.iter().any(|(name, _)| name == "estimated") {
                    entry["estimated"] = true.into();
                }
                entry
            })
        });
        let warnings = gathered.results.iter().flat_map(|(account, folders)| {
            let given = folders.iter().flat_map(|folder| &folder.extras).filter(|(name, _)| name == "warning");
            given.take(20).map(move |(_, warning)| format!("{}: {}", account.name, note(warning)))
        });
        let (mut result, warnings) = (json!({ "folders": folders.collect::<Value>() }), warnings.collect::<Vec<_>>());
        if !warnings.is_empty() {
            result["warnings"] = json!(warnings);
        }
        Ok(with_errors(result, &gathered.errors))
    }

    pub async fn list_accounts(&self, arguments: AccountsArguments) -> Result<Value> {
        self.accounts.require_some()?;
        let (with_status, deadline) = (arguments.include_status.unwrap_or(true), self.fan_out_deadline());
        let accounts = join_all(self.accounts.iter().map(|account| describe(account, with_status, deadline))).await;
        Ok(json!({ "accounts": accounts }))
    }

    pub async fn test_connection(&self, arguments: AccountArguments) -> Result<Value> {
        let account = self.accounts.named(&arguments.account_name)?;
        let started = Instant::now();
        account.track(account.check(self.deadline)).await?;
        let latency = started.elapsed().as_millis();
        Ok(
            json!({ "accountName": account.name, "accountType": account.kind, "status": "connected", "latencyMs": latency }),
        )
    }
}

/// Looking at the statistics is no call in them.
async fn describe(account: &Account, with_status: bool, deadline: Instant) -> Value {
    let must_ask = with_status || (account.known_address().is_none() && account.config.get("USER").is_none());
    let failure = if must_ask { account.check(deadline).await.err() } else { None };
    let mut entry = json!({
        "accountName": account.name,
        "accountType": account.kind,
        "displayName": account.display_name(),
        "address": account.known_address().or(account.config.get("USER")).unwrap_or_default(),
    });
    if with_status {
        entry["status"] = json!(account.status().unwrap_or(crate::accounts::Status::Misconfigured));
        entry["stats"] = json!(account.stats());
    }
    if let Some(error) = failure {
        entry["error"] = error.to_json();
    }
    entry
}

pub(super) fn with_errors(mut result: Value, errors: &[Error]) -> Value {
    if !errors.is_empty() {
        result["errors"] = json!(errors);
    }
    result
}
