//! The calls by which a mirror follows its account.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Provider;
use crate::abi::{Batch, Body, Copied, Outline};
use crate::error::Result;
use crate::runtime::powers::socket::Alarm;
use crate::runtime::{Call, Pool};

/// How long after its time a wait may take to prove that the link is alive.
const WAIT_MARGIN: Duration = Duration::from_secs(8);

/// Whose instance, and so whose connection, a call uses.
#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    Caller,
    Following,
}

impl Provider {
    pub async fn survey(&self, lane: Lane, deadline: Instant) -> Result<Outline> {
        self.retrying(deadline, |call| async move { self.pool_of(lane).survey(&call).await }).await
    }

    pub async fn since(
        &self,
        lane: Lane,
        scope: &str,
        cursor: Option<Vec<u8>>,
        oldest: Option<i64>,
        deadline: Instant,
    ) -> Result<Batch> {
        let cursor = &cursor;
        self.retrying(deadline, |call| async move {
            self.pool_of(lane).since(&call, scope.into(), cursor.clone(), oldest).await
        })
        .await
    }

    /// An outcome for each of the first ids.
    pub async fn copy_many(
        &self,
        lane: Lane,
        scope: &str,
        ids: Vec<String>,
        deadline: Instant,
    ) -> Result<Vec<Result<Copied>>> {
        let ids = &ids;
        let copy = |call| async move { self.pool_of(lane).copy_many(&call, scope.into(), ids.clone()).await };
        Ok(self.retrying(deadline, copy).await?.into_iter().map(|outcome| Ok(outcome?)).collect())
    }

    pub async fn fetch_parts_in(&self, lane: Lane, id: &str, parts: &[String], deadline: Instant) -> Result<Vec<Body>> {
        self.retrying(
            deadline,
            |call| async move { self.pool_of(lane).fetch_parts(&call, id.into(), parts.into()).await },
        )
        .await
    }

    /// Whether the scope may have changed since `cursor`.
    pub async fn wait(&self, scope: &str, cursor: Vec<u8>, time: Duration) -> Result<bool> {
        let (cursor, end) = (&cursor, Instant::now() + time);
        let left = || end.duration_since(Instant::now()).as_millis() as u32;
        let wait = |call: Call| async move {
            let call = Call { powers: call.powers.with(Arc::new(Alarm(Some(end).into()))), ..call };
            self.following.wait(&call, scope.into(), cursor.clone(), left()).await
        };
        self.retrying(end + WAIT_MARGIN, wait).await
    }

    fn pool_of(&self, lane: Lane) -> &Pool {
        if lane == Lane::Following { &self.following } else { &self.pool }
    }
}
