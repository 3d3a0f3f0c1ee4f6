//! Spaces out logins after refusals, since servers lock an account that keeps trying.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::error::{Error, Kind, Result};
use crate::store::Store;

const FREE_TRIES: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);
/// How long the news of a refusal waits for a locked database.
const TIME_TO_RECORD: Duration = Duration::from_secs(2);

/// One credential at one server.
pub struct Backoff {
    store: Store,
    /// Changes with the secret, so a mended one is tried at once.
    login: String,
    /// One login at a time, so that calls made together cannot outrun the pause.
    turn: tokio::sync::Mutex<()>,
    is_accepted: AtomicBool,
    latest: Mutex<Option<Refusal>>,
}

struct Refusal {
    error: Error,
    at: Instant,
    /// How many in a row, if the database could not be told.
    unrecorded: Option<u32>,
}

/// How many refusals in a row, and how long ago the last one was.
type Count = Option<(u32, Duration)>;

impl Backoff {
    pub fn new(store: Store, login: String) -> Self {
        let (turn, is_accepted, latest) = Default::default();
        Self { store, login, turn, is_accepted, latest }
    }

    /// Logs in on a new connection, unless this login is pausing.
    pub async fn log_in<T>(&self, attempt: impl Future<Output = Result<T>>) -> Result<T> {
        let _turn = self.turn.lock().await;
        self.try_alone(attempt).await
    }

    /// Makes a request that carries the credential. Requests that began together at `asked` share one refusal.
    ///
    /// Until the server has accepted a credential that `may_be_wrong`, they go one at a time.
    pub async fn request<T>(
        &self,
        asked: Instant,
        may_be_wrong: bool,
        attempt: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        if !self.is_accepted.load(Ordering::Relaxed) {
            let _turn = self.turn.lock().await;
            self.refused_since(asked).map_or(Ok(()), Err)?;
            if !self.is_accepted.load(Ordering::Relaxed) {
                if may_be_wrong || self.unless_pausing().await?.is_some() {
                    return self.try_alone(attempt).await;
                }
                self.is_accepted.store(true, Ordering::Relaxed);
            }
        }
        let outcome = attempt.await;
        if let Some(error) = outcome.as_ref().err().filter(|error| is_refusal(error))
            && self.is_accepted.swap(false, Ordering::Relaxed)
        {
            self.note_refusal(error, 1).await;
        }
        outcome
    }

    async fn try_alone<T>(&self, attempt: impl Future<Output = Result<T>>) -> Result<T> {
        let count = self.unless_pausing().await?;
        let outcome = attempt.await;
        match &outcome {
            Ok(_) => {
                self.is_accepted.store(true, Ordering::Relaxed);
                *self.latest.lock() = None;
                if count.is_some() {
                    self.store.clear_refusals(self.login.clone()).await.unwrap_or_else(warn);
                }
            }
            Err(error) if is_refusal(error) => self.note_refusal(error, count.map_or(0, |(count, _)| count) + 1).await,
            Err(_) => {}
        }
        outcome
    }

    async fn unless_pausing(&self) -> Result<Count> {
        let recorded = self.store.refusals(self.login.clone()).await.map_err(warn).ok().flatten();
        let own = self.latest.lock().as_ref().and_then(|latest| Some((latest.unrecorded?, latest.at.elapsed())));
        let count = own.or(recorded);
        let Some(wait) = count.and_then(|(count, since)| pause_after(count)?.checked_sub(since)) else {
            return Ok(count);
        };
        let seconds = wait.as_secs() + 1;
        let message = format!(
            "The server refused the login. So that it does not lock the account, the next try waits {seconds} s."
        );
        Err(Error::new(Kind::Auth, message))
    }

    fn refused_since(&self, asked: Instant) -> Option<Error> {
        self.latest.lock().as_ref().filter(|latest| latest.at >= asked).map(|latest| latest.error.clone())
    }

    async fn note_refusal(&self, error: &Error, count: u32) {
        *self.latest.lock() = Some(Refusal { error: error.clone(), at: Instant::now(), unrecorded: Some(count) });
        let recorded = tokio::time::timeout(TIME_TO_RECORD, self.store.add_refusal(self.login.clone())).await;
        match recorded.unwrap_or_else(|_| Err(Error::other("The database is locked."))) {
            Ok(()) => self.latest.lock().iter_mut().for_each(|latest| latest.unrecorded = None),
            Err(error) => warn(error),
        }
    }
}

/// A refusal that comes with advice has a known cause, which is not a wrong credential.
pub fn is_refusal(error: &Error) -> bool {
    error.kind == Kind::Auth && error.suggestion.is_none()
}

/// Reading mail goes on when the database is unusable.
fn warn(error: Error) {
    tracing::warn!("Refused logins are counted in this process alone. {error}");
}

fn pause_after(refusals: u32) -> Option<Duration> {
    let doublings = refusals.checked_sub(FREE_TRIES)?;
    Some(FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(doublings)).min(LONGEST_PAUSE))
}
