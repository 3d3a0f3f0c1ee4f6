//! How a mirror stands, for `list_accounts`, `sync` and `doctor`.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::answering::gaps;
use super::coverage::{Coverage, Freshness, Need};
use super::{Mirror, Mirrors, is_wanted};
use crate::accounts::Account;
use crate::config::Settings;
use crate::error::Result;
use crate::os::beside;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Off,
    Filling,
    Current,
    Stale,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub account_name: String,
    pub state: State,
    pub messages: u32,
    /// How many are yet to be fetched.
    pub waiting: u32,
    /// How many mails' attachments are yet to be read.
    pub attachments_waiting: u32,
    /// When the server was last known to agree with all of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub as_of: Option<Timestamp>,
    /// `MIRROR_DAYS`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days: Option<u32>,
    /// On disk.
    pub bytes: u64,
    /// Why it is not current.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Mirrors {
    pub async fn status(&self, account: &Arc<Account>, settings: &Settings) -> Status {
        let off = |reason| Status { account_name: account.name.clone(), reason, ..Status::default() };
        match self.of(account, settings) {
            Ok(Some(mirror)) => mirror.status().await,
            Ok(None) if is_wanted(account, settings).unwrap_or(false) => off(Some(match account.provider() {
                Ok(_) => format!("The {} plugin cannot be mirrored, so its server answers.", account.kind),
                Err(error) => error.to_string(),
            })),
            Ok(None) => off(None),
            Err(error) => off(Some(error.to_string())),
        }
    }
}

impl Mirror {
    pub async fn status(&self) -> Status {
        let mut status = Status {
            account_name: self.account.name.clone(),
            state: State::Filling,
            days: self.days,
            ..Status::default()
        };
        let path = &self.shared.paths.database;
        if !path.exists() {
            return status;
        }
        status.bytes =
            ["", "-wal"].iter().flat_map(|ending| beside(path, ending).metadata()).map(|file| file.len()).sum();
        let (freshness, mut found) = (Freshness::promised(self.account.changed_at()), status.clone());
        let read = self.shared.file.read(move |copies| {
            ((found.messages, found.waiting), found.reason) = (copies.counts()?, copies.progress()?.trouble);
            found.attachments_waiting = copies.count_unread_files()?;
            let Some(coverage) = Coverage::of(copies, &Need::Everything)? else { return Ok(found) };
            found.as_of = coverage.as_of();
            found.reason = found.reason.or(gaps(copies, &coverage)?);
            if coverage.is_filled() {
                let is_current = coverage.is_current(freshness) && !coverage.has_gaps();
                found.state = if is_current { State::Current } else { State::Stale };
                found.reason.take_if(|_| is_current);
            }
            Ok(found)
        });
        read.await.unwrap_or_else(|error| Status { state: State::Stale, reason: Some(error.to_string()), ..status })
    }

    /// Reads every page, and writes one. Gives what is worth a warning.
    pub async fn examine(&self) -> Result<Vec<String>> {
        // A damaged file is thrown away when that is found, and its successor tells why.
        drop(self.shared.file.read(|copies| copies.verify()).await);
        let rebuilt =
            self.shared.file.write(|copies| copies.prove_writable().and_then(|()| copies.progress())).await?.rebuilt;
        Ok(rebuilt.map(|cause| format!("The mirror was made anew, since {cause}.")).into_iter().collect())
    }
}
