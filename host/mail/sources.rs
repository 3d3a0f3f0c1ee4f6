//! The service's reads come from an account's mirror where there is one, and else from its server.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use tokio::time::Instant;

use super::Service;
use crate::accounts::Account;
use crate::error::Result;
use crate::mirror::{Answer, Ask, Lag, Mirror, View};
use crate::store::mirror::{Copies, Outcome};

/// What a result says of itself when some of it is old or missing.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Caveats {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub as_of: Option<Timestamp>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl Caveats {
    pub fn add(&mut self, account: &Account, lag: Lag) {
        self.as_of = self.as_of.into_iter().chain(lag.as_of).min();
        self.warnings.extend(lag.warning.map(|warning| format!("{}: {warning}", account.name)));
    }
}

impl Service {
    /// A mirror whose settings are wrong is none. `doctor` and `list_accounts` say so.
    pub(super) fn mirror(&self, account: &Arc<Account>) -> Option<Mirror> {
        self.mirrors.of(account, &self.settings).ok().flatten()
    }
}

/// See [`Mirror::answer`].
pub async fn answer<T: Send + 'static, F: Future<Output = Result<T>>>(
    mirror: Option<Mirror>,
    ask: Ask,
    read: impl Fn(&Copies, &View) -> Outcome<Option<T>> + Send + Sync + 'static,
    server: impl FnOnce(Instant) -> F,
) -> Result<Answer<T>> {
    match mirror {
        Some(mirror) => mirror.answer(ask, read, server).await,
        None => server(ask.deadline).await.map(Answer::of_server),
    }
}
