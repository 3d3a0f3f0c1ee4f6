//! Spaces out logins after refusals, since servers lock an account that keeps trying.

use std::time::Duration;

use crate::error::{Error, Kind, Result};
use crate::store::Store;

const FREE_TRIES: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);

/// Runs `attempt` unless this login is pausing. `login` changes with the secret, so a mended one is tried at once.
pub async fn guarded<T>(store: &Store, login: String, attempt: impl Future<Output = Result<T>>) -> Result<T> {
    // Reading mail goes on when the database is unusable.
    let note = |error: Error| tracing::warn!("Refused logins are not being counted. {error}");
    let refusals = store.refusals(login.clone()).await.map_err(note).ok().flatten();
    if let Some(wait) = refusals.and_then(|(count, since)| pause_after(count)?.checked_sub(since)) {
        let seconds = wait.as_secs() + 1;
        let message = format!(
            "The server refused the login. So that it does not lock the account, the next try waits {seconds} s."
        );
        return Err(Error::new(Kind::Auth, message));
    }
    let outcome = attempt.await;
    match &outcome {
        Ok(_) if refusals.is_some() => store.clear_refusals(login).await.unwrap_or_else(note),
        Err(error) if error.kind == Kind::Auth => store.add_refusal(login).await.unwrap_or_else(note),
        _ => {}
    }
    outcome
}

fn pause_after(refusals: u32) -> Option<Duration> {
    let doublings = refusals.checked_sub(FREE_TRIES)?;
    Some(FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(doublings)).min(LONGEST_PAUSE))
}
