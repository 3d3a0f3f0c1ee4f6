//! Notices new mail between passes, by two calls that cost far less than a pass.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{Agent, Server};
use crate::error::{Kind, Result};

/// A current mirror answers without asking the mail server.
const MIRRORED_PAUSE: Duration = Duration::from_secs(1);
const SERVER_PAUSE: Duration = Duration::from_secs(5);
const FAULT_PAUSE: Duration = Duration::from_secs(15);
/// How long it goes by what the server last said of its accounts and their mirrors.
const INBOXES_LAST: Duration = Duration::from_secs(15);

pub struct Watch {
    /// The address of the account that triage serves. If none has it, all are watched.
    served: Option<String>,
    inboxes: Option<Inboxes>,
    /// The newest unread mail and the unread counts at the last look. None if that failed.
    seen: Option<[Value; 2]>,
}

struct Inboxes {
    account_name: String,
    are_mirrored: bool,
    listed_at: Instant,
}

impl Watch {
    pub fn new(served: Option<String>) -> Self {
        Self { served, inboxes: None, seen: None }
    }

    /// Until the inbox differs from the last look, or for about `longest`.
    pub async fn wait(&mut self, agent: &mut Agent<'_>, longest: Duration) {
        let end = Instant::now() + longest;
        loop {
            sleep(self.pause().min(end.duration_since(Instant::now()))).await;
            if self.look(agent).await || Instant::now() >= end {
                return;
            }
        }
    }

    /// Tells whether anything differs. A new fault does, so that a pass reports it. Look before a pass and not
    /// after it, or mail that comes meanwhile would count as seen.
    pub async fn look(&mut self, agent: &mut Agent<'_>) -> bool {
        let seen = async { self.probe(agent.server().await?).await }.await;
        if seen.as_ref().is_err_and(|error| error.kind == Kind::Interrupted) {
            agent.disconnect().await;
        }
        let seen = seen.map_err(|error| tracing::debug!("The inbox cannot be watched. {error}")).ok();
        std::mem::replace(&mut self.seen, seen) != self.seen
    }

    fn pause(&self) -> Duration {
        match &self.inboxes {
            Some(inboxes) if inboxes.are_mirrored => MIRRORED_PAUSE,
            Some(_) => SERVER_PAUSE,
            None => FAULT_PAUSE,
        }
    }

    async fn probe(&mut self, server: &Server) -> Result<[Value; 2]> {
        let inboxes = match self.inboxes.take() {
            Some(inboxes) if inboxes.listed_at.elapsed() < INBOXES_LAST => inboxes,
            _ => self.list_inboxes(server).await?,
        };
        let account = ("account_name", json!(inboxes.account_name));
        let newest = [account.clone(), ("unread_only", json!(true)), ("limit", json!(1))];
        let mut newest = call(server, "list_emails", newest).await?;
        let mut counts = call(server, "get_unread_count", [account]).await?;
        self.inboxes = Some(inboxes);
        let newest = newest.pointer_mut("/emails/0/id").map(Value::take);
        let counts = counts.get_mut("accounts").map(Value::take);
        Ok([newest, counts].map(Option::unwrap_or_default))
    }

    async fn list_inboxes(&self, server: &Server) -> Result<Inboxes> {
        let listed = call(server, "list_accounts", [("include_status", json!(false))]).await?;
        let accounts = listed["accounts"].as_array().map(Vec::as_slice).unwrap_or_default();
        let is_served = |account: &&Value| {
            let addresses = account["address"].as_str().zip(self.served.as_deref());
            addresses.is_some_and(|(address, served)| address.eq_ignore_ascii_case(served))
        };
        let served = accounts.iter().find(is_served);
        let watched = served.map_or(accounts, std::slice::from_ref);
        Ok(Inboxes {
            account_name: served.and_then(|account| account["accountName"].as_str()).unwrap_or("ALL").into(),
            are_mirrored: watched.iter().all(|account| answers_alone(&account["mirror"])),
            listed_at: Instant::now(),
        })
    }
}

/// One that keeps only some days leaves counts to the mail server.
fn answers_alone(mirror: &Value) -> bool {
    mirror["state"] == "current" && mirror["days"].is_null()
}

async fn call<const N: usize>(server: &Server, tool: &str, arguments: [(&str, Value); N]) -> Result<Value> {
    server.call(tool, arguments.into_iter().map(|(name, value)| (name.into(), value)).collect()).await
}
