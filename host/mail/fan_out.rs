//! Runs work on several accounts at once.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::Service;
use crate::accounts::Account;
use crate::error::{Error, Result};

/// With `ALL`, an account is given up just soon enough for the answer to be out within 10 s.
const FAN_OUT_LIMIT: Duration = Duration::from_millis(9700);

/// The results of the accounts that answered, and the errors of the others.
pub struct Gathered<T> {
    pub results: Vec<(Arc<Account>, T)>,
    pub errors: Vec<Error>,
}

impl Service {
    /// Runs `work` on the named account, or on all at once. It is an error only if no account answers.
    pub(super) async fn gather<T, F>(
        &self,
        name: Option<&str>,
        work: impl Fn(Arc<Account>, Instant) -> F,
    ) -> Result<Gathered<T>>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.accounts.require_some()?;
        let (accounts, deadline) = match name.filter(|name| !name.trim().eq_ignore_ascii_case("ALL")) {
            Some(name) => (vec![self.accounts.named(name)?], self.deadline),
            None => (self.accounts.iter().cloned().collect(), self.fan_out_deadline()),
        };
        // Each in a task of its own: they decode in parallel, and a panic ends only one.
        let tasks = accounts.iter().cloned().map(|account| {
            let work = work(account.clone(), deadline);
            AbortOnDropHandle::new(tokio::spawn(async move { account.track(work).await }))
        });
        let outcomes = join_all(tasks).await;
        let mut gathered = Gathered { results: Vec::new(), errors: Vec::new() };
        for (account, outcome) in accounts.into_iter().zip(outcomes) {
            match outcome.unwrap_or_else(|panic| Err(Error::from(panic).concerning(account.tag()))) {
                Ok(result) => gathered.results.push((account, result)),
                Err(error) => gathered.errors.push(error),
            }
        }
        if gathered.results.is_empty() { Err(combined(gathered.errors)) } else { Ok(gathered) }
    }

    pub fn fan_out_deadline(&self) -> Instant {
        self.deadline.min(Instant::now() + FAN_OUT_LIMIT)
    }
}

/// The first error, telling of the others too.
fn combined(errors: Vec<Error>) -> Error {
    let mut errors = errors.into_iter();
    let mut first = errors.next().unwrap_or_else(|| Error::other("No account answered."));
    let others: Vec<_> = errors.map(|error| error.to_string()).collect();
    if !others.is_empty() {
        first.message = format!("{} Every other account failed too. {}", first.message, others.join(" "));
    }
    first
}
