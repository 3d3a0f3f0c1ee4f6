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
