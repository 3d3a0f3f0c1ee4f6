//! Keeps a mirror current: once, or for as long as the process leads it.

use std::time::Duration;

use tokio::time::Instant;

use super::answering::gaps;
use super::catching_up::Work;
use super::coverage::{Coverage, Freshness, Need};
use super::{Lead, Mirror};
use crate::accounts::Lane;
use crate::error::{Error, Kind, Result};
use crate::os::now;
use crate::runtime::Ability;
use crate::store::mirror::Scope;

/// Between two such stretches of a filling, the inbox gets its turn.
const MAILS_IN_A_STRETCH: usize = 4000;
const STRETCH_TIME: Duration = Duration::from_secs(10);
/// Well inside the 30 s that an inbox stays current.
const WAIT_TIME: Duration = Duration::from_secs(20);
const POLL_INTERVAL: Duration = Duration::from_secs(5);
const RETRY_TIMES: (Duration, Duration) = (Duration::from_millis(500), Duration::from_secs(60));
/// A provider that keeps to a quota for each minute is busy for up to this long, and has not failed.
const PACING_TIME: Duration = Duration::from_secs(75);
const PACING_PAUSE: Duration = Duration::from_secs(2);
/// What could not be had is asked for again at once, since its folder may just have been renamed, and then ever less often.
const MAX_GAP_PAUSE_MS: i64 = 10 * 60 * 1000;
/// With more than this waiting, `sync` leaves the fetching to the process that leads.
const SHARED_MAILS: u32 = 500;

struct Follower<'a> {
    work: Work<'a>,
    has_push: bool,
    /// Whether the index may have grown since it was last compacted.
    is_scattered: bool,
    /// Checks from before this do not count.
    due_since: i64,
    /// When it last asked for what could not be had, and how long it waits before the next time.
    retried_at: i64,
    gap_pause: i64,
    busy_since: Option<Instant>,
}

impl Mirror {
    /// Goes on until it is dropped.
    pub async fn follow(&self, _lead: &Lead) -> ! {
        let (mut follower, mut pause, mut logged) = (Follower::new(self), RETRY_TIMES.0, None);
        loop {
            let step = async {
                if !follower.advance().await? {
                    follower.wait().await?;
                }
                Ok(())
            };
            let Err::<(), Error>(error) = step.await else {
                (pause, logged) = (RETRY_TIMES.0, None);
                continue;
            };
            if logged.replace(error.message.clone()).is_none_or(|earlier| earlier != error.message) {
                tracing::warn!(account = %self.account.name, "The mirror has stopped following, and will try again. {error}");
            }
            self.note_failure(&error).await;
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(RETRY_TIMES.1);
        }
    }

    /// Takes in all that has happened up to now. It is an error if a folder or a mail could not be had.
    pub async fn sync(&self) -> Result<()> {
        let (mut follower, mut lead) = (Follower { due_since: now() - 1, ..Follower::new(self) }, None);
        let sync = async {
            loop {
                lead = lead.take().or_else(|| self.try_lead());
                let (_, waiting) = self.shared.file.read(|copies| copies.counts()).await?;
                if lead.is_none() && waiting > SHARED_MAILS {
                    tokio::time::sleep(Duration::from_millis(300)).await;
                } else if !follower.advance().await? {
                    return Ok(());
                }
            }
        };
        let outcome: Result<()> = sync.await;
        if let Err(error) = &outcome {
            self.note_failure(error).await;
        }
        let gaps = self.shared.file.read(|copies| match Coverage::of(copies, &Need::Everything)? {
            Some(coverage) => gaps(copies, &coverage),
            None => Ok(None),
        });
        let whole = async { outcome.and(gaps.await)?.map_or(Ok(()), |gaps| Err(Error::other(gaps))) };
        whole.await.map_err(|error| error.concerning(self.account.tag()))
    }

    /// From now on nobody takes the mirror for current, even if nothing can be written to it.
    async fn note_failure(&self, error: &Error) {
        self.account.note_change();
        let trouble = error.to_string();
        drop(self.shared.file.write(move |copies| copies.note_trouble(None, Some(&trouble))).await);
    }
}

impl<'a> Follower<'a> {
    fn new(mirror: &'a Mirror) -> Self {
        let has_push = mirror.account.provider().is_ok_and(|provider| provider.can(Ability::Push));
        Self {
            work: Work::new(mirror, Lane::Following, None),
            has_push,
            is_scattered: true,
            due_since: 0,
            retried_at: 0,
            gap_pause: 0,
            busy_since: None,
        }
    }

    /// Does the most urgent thing, and tells whether there was any.
    async fn advance(&mut self) -> Result<bool> {
        let stores = self.work.stores();
        match self.take_step().await {
            Err(error) if error.kind == Kind::Busy => {
                if self.work.stores() != stores {
                    self.busy_since = None;
                }
                if self.busy_since.get_or_insert_with(Instant::now).elapsed() > PACING_TIME {
                    return Err(error);
                }
                tokio::time::sleep(PACING_PAUSE).await;
                Ok(true)
            }
            outcome => outcome.inspect(|_| self.busy_since = None),
        }
    }

    async fn take_step(&mut self) -> Result<bool> {
        let freshness = Freshness::kept(self.work.mirror.account.changed_at().max(self.due_since));
        let read = self.work.file().read(|copies| Ok((copies.progress()?, copies.scopes(None)?)));
        let (progress, mut scopes) = read.await?;
        self.is_scattered |= scopes.iter().any(|scope| scope.is_behind);
        // News is fetched before anything else is asked, since someone may be waiting to see it.
        if let Some(inbox) =
            scopes.iter().find(|scope| scope.has_inbox && scope.is_filled && scope.is_behind && !scope.is_listing)
            && self.work.fetch(inbox, SHARED_MAILS as usize).await?
            && freshness.of_scope(inbox)
        {
            return Ok(true);
        }
        let is_due = |scope: &Scope| scope.trouble.is_none() && (scope.is_listing || !freshness.of_scope(scope));
        let has_other_days = progress.days != self.work.mirror.days;
        if self.retry_gaps(&scopes).await?
            || has_other_days
            || !freshness.of_outline(progress.outlined_at)
            || scopes.iter().any(|scope| !scope.has_inbox && is_due(scope))
        {
            self.work.check_all(freshness).await?;
            scopes = self.work.scopes().await?;
        } else if let Some(inbox) = scopes.iter().find(|scope| is_due(scope)) {
            self.work.check(inbox.clone(), None).await?;
            scopes = self.work.scopes().await?;
        }
        if progress.trouble.is_some() {
            self.work.file().write(|copies| copies.note_trouble(None, None)).await?;
        }
        // What has been whole before lacks only news, and so goes before a filling.
        scopes.sort_by_key(|scope| !scope.is_filled);
        for scope in scopes.iter().filter(|scope| scope.is_behind) {
            if self.work.fetch_for(scope, MAILS_IN_A_STRETCH, STRETCH_TIME).await? {
                self.is_scattered = true;
                return Ok(true);
            }
        }
        if self.work.read_attachments().await? {
            self.is_scattered = true;
            return Ok(true);
        }
        if self.is_scattered {
            self.is_scattered = self.work.file().write(|copies| copies.compact()).await?;
            return Ok(true);
        }
        Ok(self.gap_pause == 0 && scopes.iter().any(Scope::lacks_something))
    }

    /// Tells whether everything is to be checked: at the start, and when it is time to ask for the gaps again.
    async fn retry_gaps(&mut self, scopes: &[Scope]) -> Result<bool> {
        let has_gaps = scopes.iter().any(Scope::lacks_something);
        if self.retried_at == 0 {
            self.work.review_attachments().await?;
        }
        let is_due = self.retried_at == 0 || (has_gaps && now().abs_diff(self.retried_at) >= self.gap_pause as u64);
        if is_due {
            self.work.file().write(|copies| copies.retry_failures()).await?;
            self.gap_pause = if has_gaps { (self.gap_pause * 4).clamp(2000, MAX_GAP_PAUSE_MS) } else { 0 };
            self.retried_at = now();
        } else if !has_gaps && !scopes.iter().any(|scope| scope.is_behind) {
            self.gap_pause = 0;
        }
        Ok(is_due)
    }

    /// Until the inbox has been checked once more.
    async fn wait(&mut self) -> Result<()> {
        let read = self.work.file().read(|copies| {
            let inbox = copies.scopes(None)?.into_iter().find(|scope| scope.has_inbox && scope.trouble.is_none());
            inbox.map(|inbox| Ok((copies.cursor(inbox.number)?.unwrap_or_default(), inbox))).transpose()
        });
        let Some((cursor, inbox)) = read.await? else {
            tokio::time::sleep(WAIT_TIME).await;
            return Ok(());
        };
        let began = Instant::now();
        let provider = self.work.mirror.account.provider()?;
        match if self.has_push { Some(provider.wait(&inbox.key, cursor, WAIT_TIME).await) } else { None } {
            Some(Ok(true)) => {}
            Some(Ok(false)) => {
                self.work.file().write(move |copies| copies.confirm(&inbox, now())).await?;
                self.work.mirror.shared.checks.send_replace(());
                // A provider that does not wait must not make this spin.
                tokio::time::sleep_until(began + POLL_INTERVAL).await;
                return Ok(());
            }
            Some(Err(error)) if error.kind == Kind::Unsupported => self.has_push = false,
            Some(Err(error)) => return Err(error),
            None => tokio::time::sleep(POLL_INTERVAL).await,
        }
        self.work.check(inbox, None).await
    }
}
