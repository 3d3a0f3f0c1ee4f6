//! Accounts, folders and unread counts.

use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::Service;
use super::fan_out::Gathered;
use super::folders::in_folder;
use super::sources::{Caveats, answer};
use crate::abi::{Folder, note};
use crate::accounts::Account;
use crate::error::{Error, Result};
use crate::mirror::{Answer, Ask, Need, View};
use crate::store::mirror::{Copies, Outcome, Place};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UnreadArguments {
    account_name: Option<String>,
    /// A folder's name or role. Default INBOX.
    folder: Option<String>,
    /// Ask the server first, even if the local mirror is current.
    #[serde(default)]
    fresh: bool,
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
            let folder = arguments.folder.clone().unwrap_or("INBOX".into());
            let ask = Ask { is_fresh: arguments.fresh, ..Ask::new(Need::Folder(folder.clone()), deadline) };
            let read = |copies: &Copies, view: &View| {
                let folder = view.folder.filter(|_| view.is_whole_or_last_resort());
                folder.map(|folder| copies.count_unread(folder).map(u64::from)).transpose()
            };
            answer(self.mirror(&account), ask, read, |deadline| async move {
                let provider = account.provider()?;
                let count = |folder: Option<String>| async move {
                    provider.count_unread(&folder.unwrap_or_default(), deadline).await
                };
                in_folder(&account, Some(folder), deadline, count).await
            })
        });
        let Gathered { results, errors } = gathered.await?;
        let (mut accounts, mut total, mut caveats) = (Vec::new(), 0_u64, Caveats::default());
        for (account, Answer { value: count, lag }) in results {
            accounts.push(json!({ "accountName": account.name, "accountType": account.kind, "unreadCount": count }));
            total = total.saturating_add(count);
            caveats.add(&account, lag);
        }
        with_caveats(json!({ "accounts": accounts, "total": total }), &errors, &caveats)
    }

    pub async fn list_folders(&self, arguments: FoldersArguments) -> Result<Value> {
        let gathered = self.gather(arguments.account_name.as_deref(), |account, deadline| {
            let (mirror, ask) = (self.mirror(&account), Ask::new(Need::Everything, deadline));
            answer(mirror, ask, mirrored_folders, |deadline| async move { account.provider()?.folders(deadline).await })
        });
        let Gathered { results, errors } = gathered.await?;
        let (mut entries, mut caveats) = (Vec::new(), Caveats::default());
        for (account, Answer { value: folders, lag }) in results {
            caveats.add(&account, lag);
            let warnings = folders.iter().flat_map(|folder| &folder.extras).filter(|(name, _)| name == "warning");
            caveats
                .warnings
                .extend(warnings.take(20).map(|(_, warning)| format!("{}: {}", account.name, note(warning))));
            entries.extend(folders.iter().map(|folder| folder_entry(&account, folder)));
        }
        with_caveats(json!({ "folders": entries }), &errors, &caveats)
    }

    pub async fn list_accounts(&self, arguments: AccountsArguments) -> Result<Value> {
        self.accounts.require_some()?;
        let (with_status, deadline) = (arguments.include_status.unwrap_or(true), self.fan_out_deadline());
        let entries = self.accounts.iter().map(|account| async move {
            let mut entry = describe(account, with_status, deadline).await;
            entry["mirror"] = json!(self.mirrors.status(account, &self.settings).await);
            entry
        });
        Ok(json!({ "accounts": join_all(entries).await }))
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

fn mirrored_folders(copies: &Copies, view: &View) -> Outcome<Option<Vec<Folder>>> {
    let places = copies.places()?;
    if !(view.is_last_resort || view.horizon.is_none() && places.iter().all(|place| place.scope.is_some())) {
        return Ok(None);
    }
    let folder = |Place { number, name, role, scope, .. }| {
        let extras = scope
            .is_none()
            .then(|| ("warning".into(), format!("{name:?} is not mirrored, so its counts are unknown.")));
        let (total, unread) = (copies.count_all(number)?.into(), copies.count_unread(number)?.into());
        Ok(Folder { name, role, total, unread, extras: extras.into_iter().collect() })
    };
    places.into_iter().map(folder).collect::<Outcome<_>>().map(Some)
}

fn folder_entry(account: &Account, folder: &Folder) -> Value {
    let mut entry = json!({ "accountName": account.name, "name": note(&folder.name) });
    if let Some(role) = &folder.role {
        entry["role"] = note(role).into();
    }
    (entry["total"], entry["unread"]) = (folder.total.into(), folder.unread.into());
    if folder.extras.iter().any(|(name, _)| name == "estimated") {
        entry["estimated"] = true.into();
    }
    entry
}

pub(super) fn with_caveats(result: Value, errors: &[Error], caveats: &Caveats) -> Result<Value> {
    let mut result = with_errors(result, errors);
    if let (Value::Object(result), Value::Object(caveats)) = (&mut result, serde_json::to_value(caveats)?) {
        result.extend(caveats);
    }
    Ok(result)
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
