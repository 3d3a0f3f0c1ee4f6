//! Asks a provider what has changed, and stores that.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::time::Instant;

use super::Mirror;
use super::answering::is_outage;
use super::coverage::{Coverage, Freshness, horizon};
use crate::accounts::Lane;
use crate::error::{Error, Kind, Result};
use crate::os::now;
use crate::store::mirror::{MirrorFile, Scope};

/// For one call into the provider, when nobody waits for it.
const STEP_TIME: Duration = Duration::from_secs(120);
/// A caller leaves more than this to the follower.
const CALLER_MAILS: usize = 300;
const MAX_CURSOR_BYTES: usize = 8 << 20;

/// One process's work on a mirror.
pub struct Work<'a> {
    pub(super) mirror: &'a Mirror,
    pub(super) lane: Lane,
    limit: Option<Instant>,
    /// How many times it has stored something.
    stores: AtomicUsize,
}

impl<'a> Work<'a> {
    pub fn new(mirror: &'a Mirror, lane: Lane, limit: Option<Instant>) -> Self {
        Self { mirror, lane, limit, stores: AtomicUsize::new(0) }
    }

    /// For a caller: checks what it needs, and fetches a little.
    pub async fn catch_up(&self, coverage: Coverage, freshness: Freshness) -> Result<()> {
        if coverage.needs_outline() {
            self.check_all(freshness).await?;
        }
        let scopes = if coverage.needs_outline() { self.scopes().await? } else { coverage.scopes };
        // From here on the server is known to answer, or is asked for the first time.
        let mut has_answered = scopes.len() != 1 || freshness.of_scope(&scopes[0]);
        for scope in scopes.into_iter().filter(|scope| scope.trouble.is_none()) {
            let is_due = !freshness.of_scope(&scope);
            if is_due {
                self.check(scope.clone(), None)
                    .await
                    .map_err(|error| if has_answered { slow(error) } else { error })?;
                has_answered = true;
            }
            if is_due || scope.is_behind {
                self.fetch(&scope, CALLER_MAILS).await.map_err(slow)?;
            }
        }
        Ok(())
    }

    /// Takes in the folders as they are now, and checks each that is due.
    pub async fn check_all(&self, freshness: Freshness) -> Result<()> {
        let (at, days) = (now(), self.mirror.days);
        let outline = self.mirror.account.provider()?.survey(self.lane, self.deadline()).await?;
        let states: HashMap<_, _> =
            outline.scopes.iter().map(|scope| (scope.key.clone(), scope.state.clone())).collect();
        let is_following = self.lane == Lane::Following;
        let sort = self.file().write(move |copies| {
            if is_following || copies.progress()?.outlined_at.is_none() {
                copies.keep(days, horizon(days))?;
            }
            copies.take_outline(&outline, at, now())?;
            let mut changed = Vec::new();
            for scope in copies.scopes(None)? {
                let state = states.get(&scope.key).cloned().flatten();
                if state.is_some() && state == scope.state && !scope.is_behind {
                    copies.confirm(&scope, at)?;
                } else if state.is_some() || !freshness.of_scope(&scope) || scope.is_listing || scope.trouble.is_some()
                {
                    changed.push((scope, state));
                }
            }
            Ok(changed)
        });
        for (scope, state) in sort.await? {
            let (number, key) = (scope.number, scope.key.clone());
            match self.check(scope, state).await {
                Err(error) if is_outage(&error) => return Err(if self.limit.is_some() { slow(error) } else { error }),
                Err(error) => {
                    tracing::warn!(account = %self.mirror.account.name, "{key} is not mirrored. {error}");
                    self.file().write(move |copies| copies.note_trouble(Some(number), Some(&error.message))).await?;
                }
                Ok(()) => {}
            }
        }
        Ok(())
    }

    /// Hears of all that has happened in a scope. `state` is what an outline has just given for it.
    pub async fn check(&self, scope: Scope, state: Option<String>) -> Result<()> {
        let (number, started) = (scope.number, now());
        loop {
            let read = self.file().read(move |copies| {
                Ok((copies.scopes(Some(number))?.pop(), copies.cursor(number)?, horizon(copies.progress()?.days)))
            });
            let (Some(present), cursor, oldest) = read.await? else { return Ok(()) };
            // Another process has done it meanwhile, or the file is a new one.
            if present.checked_at.is_some_and(|at| at > started && at <= now()) || present.key != scope.key {
                return Ok(());
            }
            let (at, is_first) = (now(), cursor.is_none());
            let provider = self.mirror.account.provider()?;
            let mut batch = provider.since(self.lane, &present.key, cursor, oldest, self.deadline()).await?;
            if batch.cursor.len() > MAX_CURSOR_BYTES {
                return Err(Error::other("The provider's cursor is over the limit of 8 MiB."));
            }
            batch.restart |= is_first;
            let (more, state) = (batch.more, state.clone());
            let store =
                self.file().write(move |copies| copies.take_batch(&present, &batch, (at, state.as_deref()), oldest));
            let is_stored = store.await?;
            if is_stored && more {
                self.note_stored();
            } else if is_stored {
                self.mirror.shared.checks.send_replace(());
                return Ok(());
            }
        }
    }

    pub(super) fn note_stored(&self) {
        self.stores.fetch_add(1, Ordering::Relaxed);
        self.mirror.shared.checks.send_replace(());
    }

    pub(super) fn stores(&self) -> usize {
        self.stores.load(Ordering::Relaxed)
    }

    pub(super) async fn scopes(&self) -> Result<Vec<Scope>> {
        self.file().read(|copies| copies.scopes(None)).await
    }

    pub(super) fn file(&self) -> &MirrorFile {
        &self.mirror.shared.file
    }

    pub(super) fn deadline(&self) -> Instant {
        self.limit.unwrap_or_else(|| Instant::now() + STEP_TIME)
    }
}

/// A caller's time that runs out after the server has answered is no outage.
fn slow(error: Error) -> Error {
    if error.kind == Kind::Timeout { Error { kind: Kind::Busy, ..error } } else { error }
}
