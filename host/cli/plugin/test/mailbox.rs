//! The account under test, reached through the same tools that a client uses.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::report::{Outcome, require, skip};
use crate::abi::Message;
use crate::accounts::Account;
use crate::app::Snapshot;
use crate::error::{Error, Kind, Result};
use crate::mail::Service;
use crate::runtime::Ability;

/// The checks work with this many of the newest mails, so that they take no longer on a large mailbox.
pub const SAMPLE_SIZE: usize = 12;

pub struct Mailbox<'a> {
    pub account: Arc<Account>,
    /// The start of the inbox, as it was before any check.
    pub sample: Vec<Summary>,
    snapshot: &'a Snapshot,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub emails: Vec<Summary>,
    pub next_cursor: Option<String>,
    #[serde(default)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub id: String,
    pub subject: String,
    pub from: String,
    pub to: Vec<String>,
    pub date: String,
    pub is_unread: bool,
    pub has_attachments: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Detail {
    #[serde(flatten)]
    pub summary: Summary,
    pub received_at: Timestamp,
    pub attachments: Vec<Value>,
}

#[derive(Deserialize)]
pub struct Folder {
    pub name: String,
    pub role: Option<String>,
    pub total: usize,
    pub unread: usize,
}

impl<'a> Mailbox<'a> {
    pub async fn open(snapshot: &'a Snapshot, account: Arc<Account>) -> Outcome<Self> {
        let mut mailbox = Self { account, sample: Vec::new(), snapshot };
        mailbox.call::<Value>("test_connection", json!({})).await?;
        mailbox.sample = mailbox.list("inbox").await?;
        Ok(mailbox)
    }

    /// Runs a tool on this account.
    pub async fn call<T: DeserializeOwned>(&self, tool: &str, mut arguments: Value) -> Result<T> {
        arguments["account_name"] = json!(self.account.name);
        let output = self
            .snapshot
            .toolbox()
            .call(self.service(), tool, arguments)
            .await
            .ok_or_else(|| self.snapshot.toolbox().unknown_tool(tool))?;
        Ok(serde_json::from_value(output?.result)?)
    }

    pub async fn list(&self, folder: &str) -> Result<Vec<Summary>> {
        Ok(self.call::<Page>("list_emails", json!({"folder": folder, "limit": SAMPLE_SIZE})).await?.emails)
    }

    pub async fn detail(&self, id: &str) -> Result<Detail> {
        self.call("get_email_detail", json!({"email_id": id, "include_attachments": true})).await
    }

    /// The message as the provider gives it, for what no tool shows.
    pub async fn fetch(&self, id: &str, whole: bool) -> Result<Message> {
        self.account.provider()?.fetch(id, whole, self.service().deadline).await
    }

    pub async fn folders(&self) -> Result<Vec<Folder>> {
        Ok(serde_json::from_value(self.call::<Value>("list_folders", json!({})).await?["folders"].take())?)
    }

    pub fn service(&self) -> Service {
        self.snapshot.service()
    }

    pub fn newest(&self) -> Outcome<&Summary> {
        self.sample.first().ok_or_else(|| skip("The inbox is empty."))
    }

    pub fn needs(&self, ability: Ability) -> Outcome {
        let missing = || skip(format!("The plugin does not export `{}`.", format!("{ability:?}").to_lowercase()));
        self.account.provider()?.can(ability).then_some(()).ok_or_else(missing)
    }

    /// Requires the call to be refused as naming something that does not exist.
    pub async fn refuses(&self, tool: &str, arguments: Value) -> Outcome {
        let kind = self.call::<Value>(tool, arguments.clone()).await.err().as_ref().map(|error: &Error| error.kind);
        let is_refusal = matches!(kind, Some(Kind::NotFound | Kind::Invalid));
        require!(is_refusal, "{tool} {arguments} should fail as `not-found`, but its error was {kind:?}.");
        Ok(())
    }
}

pub fn ids(emails: &[Summary]) -> Vec<&str> {
    emails.iter().map(|email| email.id.as_str()).collect()
}
