//! How each mirror stands, as a table or as JSON.

use std::sync::Arc;

use futures::future::join_all;
use indicatif::DecimalBytes;
use serde::Serialize;
use serde_json::json;

use crate::accounts::Account;
use crate::app::Snapshot;
use crate::cli::terminal;
use crate::error::Error;
use crate::mirror::{State, Status};

#[derive(Serialize)]
pub struct Entry {
    #[serde(skip)]
    pub account: Arc<Account>,
    #[serde(flatten)]
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

impl Entry {
    pub async fn of_all(snapshot: &Snapshot, accounts: &[Arc<Account>]) -> Vec<Self> {
        let entry = async |account: &Arc<Account>| Self {
            account: account.clone(),
            status: snapshot.mirrors.status(account, &snapshot.settings).await,
            error: None,
        };
        join_all(accounts.iter().map(entry)).await
    }

    fn row(&self) -> Vec<String> {
        let Status { state, messages, waiting, bytes, reason, .. } = &self.status;
        let figures = [messages.to_string(), waiting.to_string(), DecimalBytes(*bytes).to_string()];
        let figures = figures.map(|figure| if *state == State::Off { String::new() } else { figure });
        let note = reason.clone().filter(|_| self.error.is_none()).unwrap_or_default();
        [self.account.name.clone(), state_name(*state).into()].into_iter().chain(figures).chain([note]).collect()
    }
}

pub fn state_name(state: State) -> &'static str {
    match state {
        State::Off => "off",
        State::Filling => "filling",
        State::Current => "current",
        State::Stale => "stale",
    }
}

pub fn print_json(entries: &[Entry]) {
    terminal::print_json(&json!({"accounts": entries}));
}

pub fn print_table(entries: &[Entry]) {
    terminal::print_table(&["account", "state", "mails", "waiting", "size", "note"], entries.iter().map(Entry::row));
    if entries.iter().all(|entry| entry.status.state == State::Off && entry.status.reason.is_none()) {
        terminal::print("\nTo keep a local copy of the mail, set MAILBAY_MIRROR=true, or an account's own MIRROR key.");
    }
}

pub fn print_erased(entries: &[Entry]) {
    for Entry { account, status, .. } in entries.iter().filter(|entry| entry.error.is_none()) {
        let next = if status.state == State::Off { "" } else { " It is still turned on, and will be filled again." };
        terminal::print(format!("Deleted the mirror of {}.{next}", account.name));
    }
}
