//! What an account's calls have shown so far in this process.

use std::collections::VecDeque;
use std::time::Duration;

use serde::Serialize;

use crate::error::{Error, Kind, Result};

/// The median is over this many of the latest calls.
const REMEMBERED_CALLS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Connected,
    AuthFailed,
    Unreachable,
    Misconfigured,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    pub calls: u64,
    pub upstream_requests: u64,
    pub errors: u64,
    pub median_ms: u128,
    pub worst_ms: u128,
}

#[derive(Default)]
pub struct Record {
    pub status: Option<Status>,
    calls: u64,
    errors: u64,
    latest: VecDeque<Duration>,
    worst: Duration,
}

impl Status {
    /// None for an error that says nothing about the account, such as a bad argument.
    pub fn of_error(error: &Error) -> Option<Self> {
        match error.kind {
            Kind::Auth => Some(Self::AuthFailed),
            Kind::Unreachable | Kind::Interrupted | Kind::Timeout | Kind::Busy => Some(Self::Unreachable),
            Kind::Misconfigured | Kind::Denied | Kind::Other => Some(Self::Misconfigured),
            Kind::Invalid | Kind::NotFound | Kind::Unsupported | Kind::UnknownAccount => None,
        }
    }
}

impl Record {
    pub fn note_call<T>(&mut self, took: Duration, outcome: &Result<T>) {
        self.note_status(outcome);
        self.calls += 1;
        self.errors += u64::from(outcome.is_err());
        self.worst = self.worst.max(took);
        self.latest.truncate(REMEMBERED_CALLS - 1);
        self.latest.push_front(took);
    }

    pub fn note_status<T>(&mut self, outcome: &Result<T>) {
        self.status = outcome.as_ref().map_or_else(Status::of_error, |_| Some(Status::Connected)).or(self.status);
    }

    pub fn stats(&self, upstream_requests: u64) -> Stats {
        let mut times = Vec::from(self.latest.clone());
        times.sort_unstable();
        Stats {
            calls: self.calls,
            upstream_requests,
            errors: self.errors,
            median_ms: times.get(times.len() / 2).map_or(0, Duration::as_millis),
            worst_ms: self.worst.as_millis(),
        }
    }
}
