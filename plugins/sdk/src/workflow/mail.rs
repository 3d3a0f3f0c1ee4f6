//! The host's mail service. Arguments are those of mailbay's MCP tools, easily written with `json!`.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Result;
use crate::bindings::imports::mailbay::plugin::mail;
pub use crate::bindings::imports::mailbay::plugin::mail::SendOptions;

/// Runs any of mailbay's own tools.
pub fn call<T: DeserializeOwned>(tool: &str, arguments: &Value) -> Result<T> {
    Ok(serde_json::from_str(&mail::call(tool, &arguments.to_string())?)?)
}

/// `list_emails`.
pub fn list(arguments: &Value) -> Result<Emails> {
    call("list_emails", arguments)
}

/// `search_emails`.
pub fn search(arguments: &Value) -> Result<Emails> {
    call("search_emails", arguments)
}

/// `get_email_detail`.
pub fn detail(arguments: &Value) -> Result<Detail> {
    call("get_email_detail", arguments)
}

/// The ids of one account's mail that matches the filters of `search_emails`, newest first.
pub fn ids(arguments: &Value, limit: u32) -> Result<Vec<String>> {
    mail::ids(&arguments.to_string(), limit)
}

/// `send_email`, with more options.
pub fn send(arguments: &Value, options: &SendOptions) -> Result<Sent> {
    Ok(serde_json::from_str(&mail::send(&arguments.to_string(), options)?)?)
}

/// The state of the mail that was sent with this [`SendOptions::once`] key, if there is one.
pub fn status(once: &str) -> Result<Option<Sent>> {
    Ok(mail::status(once)?.as_deref().map(serde_json::from_str).transpose()?)
}

impl SendOptions {
    /// Options under which at most one mail ever goes out for `key`.
    pub fn once(key: impl Into<String>) -> Self {
        Self {
            once: Some(key.into()),
            about: Vec::new(),
            hold: None,
            auto_submitted: None,
            mark_read: None,
            extras: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Emails {
    pub emails: Vec<Summary>,
    pub next_cursor: Option<String>,
    /// The accounts that failed.
    #[serde(default)]
    pub errors: Vec<Value>,
    /// What could not be searched or read, and hints when nothing was found.
    #[serde(default)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Summary {
    pub id: String,
    pub account_name: String,
    pub account_type: String,
    pub folder: String,
    pub subject: String,
    /// `Name <address>`, or the bare address.
    pub from: String,
    pub to: Vec<String>,
    /// The Date header, in RFC 3339.
    pub date: String,
    pub snippet: String,
    pub is_unread: bool,
    pub has_attachments: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Detail {
    #[serde(flatten)]
    pub summary: Summary,
    /// When the server received it, in RFC 3339.
    pub received_at: String,
    pub body: String,
    pub cc: Vec<String>,
    pub reply_to: Vec<String>,
    pub headers: BTreeMap<String, String>,
    /// None from a host that makes no such check.
    pub sender_check: Option<SenderCheck>,
    pub next_offset: Option<u64>,
    #[serde(default)]
    pub warnings: Vec<String>,
}

/// Whether a mail is from the domain that its From names.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct SenderCheck {
    /// `verified`, `failed` or `unknown`.
    pub status: String,
    pub domain: Option<String>,
    pub reason: String,
}

impl Detail {
    /// A header's decoded value, by its name in any letter case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }
}

/// An item of the outbox.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Sent {
    /// `held`, `rejected`, `sending`, `sent`, `unknown` or `failed`.
    pub status: String,
    pub outbox_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The mail's text, from [`status`] only.
    #[serde(skip_serializing)]
    pub text: Option<String>,
}
