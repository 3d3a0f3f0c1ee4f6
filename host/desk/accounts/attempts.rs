//! Logins under way. One that goes through the browser outlasts the request that began it.

use std::num::NonZeroUsize;
use std::sync::Arc;

use axum::extract::Path;
use axum::{Extension, Json};
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use lru::LruCache;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::desk::answer::Answer;
use crate::digest::random;
use crate::error::{Error, Kind, Result};

/// One more gives up the oldest.
const KEPT: NonZeroUsize = NonZeroUsize::new(8).expect("not zero");

type Outcome = Shared<BoxFuture<'static, Result<Value>>>;

pub struct Attempts(Mutex<LruCache<String, (Outcome, DropGuard)>>);

/// An attempt's line to the person.
pub struct Person {
    /// Takes the address of the sign-in page.
    pub consent_page: oneshot::Sender<String>,
    pub gives_up: CancellationToken,
}

impl Default for Attempts {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(KEPT)))
    }
}

impl Attempts {
    /// Gives the outcome, or else `{attempt, signInPage}` as soon as the person has to sign in.
    pub async fn run<F>(&self, work: impl FnOnce(Person) -> F) -> Answer
    where
        F: Future<Output = Result<Value>> + Send + 'static,
    {
        let ((consent_page, page), gives_up) = (oneshot::channel(), CancellationToken::new());
        let (id, guard) = (hex::encode(random::<8>()?), gives_up.clone().drop_guard());
        let task = tokio::spawn(work(Person { consent_page, gives_up }));
        let outcome: Outcome = task.map(|joined| joined.unwrap_or_else(|error| Err(error.into()))).boxed().shared();
        let Ok(page) = page.await else { return Ok(Json(outcome.await?)) };
        self.0.lock().put(id.clone(), (outcome, guard));
        Ok(Json(json!({ "attempt": id, "signInPage": page })))
    }
}

/// Waits for it.
pub async fn outcome(Extension(attempts): Extension<Arc<Attempts>>, Path(id): Path<String>) -> Answer {
    let outcome = attempts.0.lock().peek(&id).map(|(outcome, _)| outcome.clone());
    Ok(Json(outcome.ok_or_else(given_up)?.await?))
}

pub async fn cancel(Extension(attempts): Extension<Arc<Attempts>>, Path(id): Path<String>) -> Answer {
    attempts.0.lock().pop(&id);
    Ok(Json(json!({})))
}

pub fn given_up() -> Error {
    Error::new(Kind::NotFound, "The sign-in was cancelled, and nothing was saved.").suggest("You can start it again.")
}
