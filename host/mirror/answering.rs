//! Chooses who answers a call: the mirror if it is current, else the server, else the mirror with a warning.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::time::{Instant, timeout_at};

use super::Mirror;
use super::catching_up::Work;
use super::coverage::{Coverage, Freshness, Need, View};
use crate::accounts::Lane;
use crate::error::{Error, Kind, Result};
use crate::os::now;
use crate::store::mirror::{Copies, Outcome};

/// The most that a call spends on bringing the mirror up to date.
const CATCH_UP_TIME: Duration = Duration::from_secs(4);
/// The server is given up this long before the call is, so that the mirror can still answer.
const TIME_TO_FALL_BACK: Duration = Duration::from_millis(400);

pub struct Ask {
    pub need: Need,
    /// Whether the server must be asked first.
    pub is_fresh: bool,
    /// Whether a warning of mail that the mirror lacks serves better than the server's answer would.
    pub bears_gaps: bool,
    pub deadline: Instant,
}

pub struct Answer<T> {
    pub value: T,
    pub lag: Lag,
}

/// How an answer from a mirror may fall short.
#[derive(Default)]
pub struct Lag {
    pub as_of: Option<Timestamp>,
    pub warning: Option<String>,
}

/// Gives none if the mirror lacks what the answer needs.
type Read<T> = Arc<dyn Fn(&Copies, &View) -> Outcome<Option<T>> + Send + Sync>;

enum Look<T> {
    Answered(Answer<T>),
    /// It would answer once it has caught up.
    Behind(Coverage),
    Lacking,
}

impl Ask {
    pub fn new(need: Need, deadline: Instant) -> Self {
        Self { need, is_fresh: false, bears_gaps: false, deadline }
    }
}

impl<T> Answer<T> {
    pub fn of_server(value: T) -> Self {
        Self { value, lag: Lag::default() }
    }
}

impl Mirror {
    /// `server` is given its deadline. If it is `unsupported`, only the mirror can answer.
    pub async fn answer<T: Send + 'static, F: Future<Output = Result<T>>>(
        &self,
        ask: Ask,
        read: impl Fn(&Copies, &View) -> Outcome<Option<T>> + Send + Sync + 'static,
        server: impl FnOnce(Instant) -> F,
    ) -> Result<Answer<T>> {
        let read: Read<T> = Arc::new(read);
        let outage = match self.if_current(&ask, &read).await {
            Ok(Some(answer)) => return Ok(answer),
            // Asking a second time would only keep the caller waiting.
            Err(error) if error.kind == Kind::Unreachable || (error.kind == Kind::Timeout && !ask.is_fresh) => {
                Some(error)
            }
            Err(error) => {
                tracing::debug!(account = %self.account.name, "{error}");
                None
            }
            Ok(None) => None,
        };
        if let Some(error) = &outage
            && let Some(answer) = self.as_it_is(&ask.need, &read, error).await
        {
            return Ok(answer);
        }
        let margin = TIME_TO_FALL_BACK.min(ask.deadline.duration_since(Instant::now()) / 10);
        match server(ask.deadline - margin).await {
            Err(error) if is_outage(&error) || error.kind == Kind::Unsupported => {
                self.as_it_is(&ask.need, &read, &error).await.ok_or(error)
            }
            outcome => outcome.map(Answer::of_server),
        }
    }

    /// For when a folder has been made or renamed, which no change of mail need show.
    pub async fn note_new_folders(&self) -> Result<()> {
        if self.shared.paths.database.exists() {
            self.shared.file.write(|copies| copies.doubt_outline()).await
        } else {
            Ok(())
        }
    }

    async fn if_current<T: Send + 'static>(&self, ask: &Ask, read: &Read<T>) -> Result<Option<Answer<T>>> {
        let asked_at = if ask.is_fresh { now() - 1 } else { 0 };
        let limit = Instant::now() + CATCH_UP_TIME.min(ask.deadline.duration_since(Instant::now()) / 3);
        let mut turn = None;
        // A look, another once it is this call's turn, and one after each of two tries: the first may meet a new folder.
        for tries_left in (0..4).rev() {
            let freshness = Freshness::promised(self.account.changed_at().max(asked_at));
            match self.look(ask, read, freshness).await? {
                Look::Answered(answer) => return Ok(Some(answer)),
                // The server gives one mail as quickly as it would tell what has changed.
                Look::Behind(_) if matches!(ask.need, Need::Mail(_)) || tries_left == 0 => break,
                Look::Behind(_) if turn.is_none() => match timeout_at(limit, self.shared.catching_up.lock()).await {
                    Ok(taken) => turn = Some(taken),
                    Err(_) => break,
                },
                Look::Behind(coverage) => {
                    Work::new(self, Lane::Caller, Some(limit)).catch_up(coverage, freshness).await?
                }
                Look::Lacking => break,
            }
        }
        Ok(None)
    }

    async fn look<T: Send + 'static>(&self, ask: &Ask, read: &Read<T>, freshness: Freshness) -> Result<Look<T>> {
        if !self.shared.paths.database.exists() {
            return Ok(Look::Lacking);
        }
        let (need, bears_gaps, read) = (ask.need.clone(), ask.bears_gaps, read.clone());
        let look = self.shared.file.read(move |copies| {
            let usable = |coverage: &Coverage| coverage.is_filled() && (bears_gaps || !coverage.has_gaps());
            let Some(coverage) = Coverage::of(copies, &need)?.filter(usable) else { return Ok(Look::Lacking) };
            // A folder that cannot be followed is a gap in the whole, but by itself it is only old.
            if !matches!(need, Need::Everything) && coverage.scopes.iter().any(|scope| scope.trouble.is_some()) {
                return Ok(Look::Lacking);
            }
            if !coverage.is_current(freshness) {
                return Ok(Look::Behind(coverage));
            }
            let lag = Lag { as_of: None, warning: gaps(copies, &coverage)? };
            Ok(read(copies, &coverage.view)?.map_or(Look::Lacking, |value| Look::Answered(Answer { value, lag })))
        });
        look.await
    }

    async fn as_it_is<T: Send + 'static>(&self, need: &Need, read: &Read<T>, cause: &Error) -> Option<Answer<T>> {
        let (need, read) = (need.clone(), read.clone());
        let cause = match cause.kind {
            Kind::Unsupported => "Only the mirror can answer this.".into(),
            _ => format!("The server could not answer: {}", cause.message),
        };
        let answer = self.shared.file.read(move |copies| {
            let Some(mut coverage) = Coverage::of(copies, &need)? else { return Ok(None) };
            coverage.view.is_last_resort = true;
            let as_of = coverage.as_of();
            let Some((as_of, value)) = as_of.zip(read(copies, &coverage.view)?) else { return Ok(None) };
            let lacks = if !coverage.is_filled() || coverage.scopes.iter().any(|scope| scope.is_behind) {
                " It is still filling, so mail is missing."
            } else if coverage.view.horizon.is_some() {
                " It has no mail older than MIRROR_DAYS."
            } else {
                ""
            };
            let gaps = gaps(copies, &coverage)?.map(|gaps| format!(" {gaps}")).unwrap_or_default();
            let warning = format!("This is from the mirror, as of {as_of}.{lacks}{gaps} {cause}");
            Ok(Some(Answer { value, lag: Lag { as_of: Some(as_of), warning: Some(warning) } }))
        });
        if self.shared.paths.database.exists() { answer.await.ok().flatten() } else { None }
    }
}

/// What the mirror could not get from the server.
pub(super) fn gaps(copies: &Copies, coverage: &Coverage) -> Outcome<Option<String>> {
    if !coverage.has_gaps() {
        return Ok(None);
    }
    let folders = coverage.scopes.iter().filter_map(|scope| scope.trouble.clone());
    let mails = copies.failures(4)?.into_iter().map(|(id, reason)| format!("Message {id}: {reason}"));
    let causes: Vec<_> = folders.chain(mails).take(4).collect();
    let more = if causes.len() > 3 { " There are more." } else { "" };
    Ok(Some(format!("Some mail could not be mirrored. {}{more}", causes[..causes.len().min(3)].join(" "))))
}

/// Whether the account as a whole is out of reach, rather than one folder or mail at fault.
pub(super) fn is_outage(error: &Error) -> bool {
    matches!(error.kind, Kind::Auth | Kind::Unreachable | Kind::Interrupted | Kind::Timeout | Kind::Busy)
}
