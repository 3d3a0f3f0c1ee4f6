//! Stopping a long job while there is still time to fetch what it has found.

use std::time::{Duration, Instant};

use mailbay_sdk::host::time_left;

/// The most that is kept back for the last fetches.
const TIME_RESERVE: Duration = Duration::from_millis(1500);

/// Supposes that the next step takes twice as long as the slowest so far.
pub struct Clock {
    step_began: Instant,
    slowest: Duration,
}

impl Default for Clock {
    fn default() -> Self {
        Self { step_began: Instant::now(), slowest: Duration::ZERO }
    }
}

impl Clock {
    /// Call this between steps.
    pub fn is_running_out(&mut self) -> bool {
        self.slowest = self.slowest.max(self.step_began.elapsed());
        self.step_began = Instant::now();
        time_left() < TIME_RESERVE.min(self.slowest * 10) + self.slowest * 2
    }
}

/// Deals out folders in batches that grow while the server is quick, so that a slow one wastes little of a call.
pub struct Batches<'a, T> {
    rest: &'a [T],
    /// The size of the last batch, and when it was given.
    last: Option<(usize, Instant)>,
}

impl<'a, T> Batches<'a, T> {
    const FIRST: usize = 16;
    const LARGEST: usize = 100;

    pub fn of(all: &'a [T]) -> Self {
        Self { rest: all, last: None }
    }
}

impl<'a, T> Iterator for Batches<'a, T> {
    type Item = &'a [T];

    fn next(&mut self) -> Option<Self::Item> {
        let size = self.last.map_or(Self::FIRST, |(size, began)| {
            let affordable = (time_left() / 6).div_duration_f64(began.elapsed()) * size as f64;
            (affordable as usize).clamp(1, Self::LARGEST)
        });
        let (batch, rest) = self.rest.split_at(size.min(self.rest.len()));
        (self.rest, self.last) = (rest, Some((size, Instant::now())));
        Some(batch).filter(|batch| !batch.is_empty())
    }
}
