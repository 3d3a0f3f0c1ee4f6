//! Finds accounts by name, and runs work on several at once.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::{Account, Service};
use crate::error::{AccountTag, Error, Kind, Result};
use crate::util::first_chars;

/// With `ALL`, an account is given up just soon enough for the answer to be out within 10 s.
const FAN_OUT_LIMIT: Duration = Duration::from_millis(9700);

/// In order of name.
#[derive(Clone, Default)]
pub struct Accounts {
    all: Arc<[Arc<Account>]>,
    /// For a workflow whose grant leaves some accounts out: how to widen it.
    narrowed: Option<String>,
}

/// The results of the accounts that answered, and the errors of the others.
pub struct Gathered<T> {
    pub results: Vec<(Arc<Account>, T)>,
    pub errors: Vec<Error>,
}

impl Accounts {
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Account>> {
        self.all.iter()
    }

    pub fn names(&self) -> Vec<&str> {
        self.iter().map(|account| account.name.as_str()).collect()
    }

    #[must_use]
    pub fn narrowed(&self, keep: impl Fn(&Account) -> bool, how_to_widen: String) -> Self {
        let all: Arc<[_]> = self.iter().filter(|account| keep(account)).cloned().collect();
        Self { narrowed: (all.len() < self.all.len()).then_some(how_to_widen), all }
    }

    pub fn named(&self, name: &str) -> Result<Arc<Account>> {
        self.require_some()?;
        let name = first_chars(name.trim(), 100).to_uppercase();
        if let Some(account) = self.iter().find(|account| account.name == name) {
            return Ok(account.clone());
        }
        let error = match name.as_str() {
            "ALL" => Error::invalid("This needs the name of one account, not ALL."),
            _ => Error::new(Kind::UnknownAccount, format!("There is no account named {name:?}.")),
        };
        let choices =
            format!("Use one of {}. {}", self.names().join(", "), self.narrowed.as_deref().unwrap_or_default());
        Err(error.suggest(choices.trim_end()).concerning(AccountTag { name, ..AccountTag::default() }))
    }

    pub fn require_some(&self) -> Result<()> {
        let how_to_add = "Add one with `mailbay account add`, or try the sample mailbox with `mailbay --demo`.";
        let none = || Error::new(Kind::UnknownAccount, "There is no mail account yet.");
        self.all.first().map(drop).ok_or_else(|| none().suggest(self.narrowed.as_deref().unwrap_or(how_to_add)))
    }
}

impl FromIterator<Arc<Account>> for Accounts {
    fn from_iter<I: IntoIterator<Item = Arc<Account>>>(accounts: I) -> Self {
        Self { all: accounts.into_iter().collect(), narrowed: None }
    }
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
            None => (self.accounts.all.to_vec(), self.fan_out_deadline()),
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
