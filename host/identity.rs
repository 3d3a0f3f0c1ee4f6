//! Whose mailbox it is.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Provider, host and user. Grants, stores and held mail belong to this, so they outlast an account's name.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Mailbox(String);

impl Mailbox {
    pub fn new(provider: &str, host: Option<&str>, user: &str) -> Self {
        Self(format!("{provider}|{}|{user}", host.unwrap_or_default()).to_lowercase())
    }

    /// From what [`as_str`](Self::as_str) gave.
    pub fn stored(text: String) -> Self {
        Self(text)
    }

    /// Its stored form, which may never change.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn provider(&self) -> &str {
        self.0.split('|').next().unwrap_or_default()
    }
}

impl fmt::Display for Mailbox {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.replace('|', ", "))
    }
}
