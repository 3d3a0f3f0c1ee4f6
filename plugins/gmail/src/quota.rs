//! Counts the units spent in a sliding minute. A token bucket would overshoot Gmail's fixed window.

use std::time::Duration;

use mailbay_sdk::{Error, ErrorKind, Result, Timestamp, cache, host};
use serde::{Deserialize, Serialize};

pub const SETTING: &str = "QUOTA_PER_MINUTE";

const CACHE_KEY: &str = "quota";
/// A minute, and a second for the request to get there.
const WINDOW_MS: Timestamp = 61_000;
/// The cost of the dearest call, below which some call could never be made.
const SMALLEST_QUOTA: u32 = 120;

/// Books as many of the first `costs` as fit, and tells how many. Waits up to `patience` for room for one.
pub fn take(costs: impl IntoIterator<Item = u32> + Clone, patience: Duration) -> Result<usize> {
    let quota = quota()?;
    let give_up = host::now().saturating_add(patience.as_millis().try_into().unwrap_or(Timestamp::MAX));
    loop {
        let now = host::now();
        let saved = cache::get(CACHE_KEY).and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut ledger: Ledger = saved.unwrap_or_default();
        match ledger.book(costs.clone(), quota, now) {
            Ok(count) => {
                cache::set(CACHE_KEY, &serde_json::to_vec(&ledger)?);
                return Ok(count);
            }
            Err(free_at) if free_at <= give_up => std::thread::sleep(Duration::from_millis(free_at.abs_diff(now))),
            Err(free_at) => {
                return Err(Error::new(ErrorKind::Busy, "Gmail's quota for this minute is used up.")
                    .suggest(format!("Try again in {} seconds.", free_at.abs_diff(now).div_ceil(1000))));
            }
        }
    }
}

fn quota() -> Result<u32> {
    let quota = host::required_setting(SETTING)?.parse().ok().filter(|&quota| quota >= SMALLEST_QUOTA);
    quota.ok_or_else(|| {
        Error::misconfigured(format!("{SETTING} must be a whole number, at least {SMALLEST_QUOTA}."))
            .suggest("Remove the setting to get Gmail's usual 6000.")
    })
}

/// When units were spent, oldest first.
#[derive(Default, Deserialize, Serialize)]
struct Ledger(Vec<(Timestamp, u32)>);

impl Ledger {
    /// The error is the moment at which the first cost will fit.
    fn book(&mut self, costs: impl IntoIterator<Item = u32>, quota: u32, now: Timestamp) -> Result<usize, Timestamp> {
        // An entry from the future means that the clock was set back.
        self.0.retain(|&(when, _)| when <= now && now < when + WINDOW_MS);
        let room = quota.saturating_sub(self.0.iter().map(|(_, units)| units).sum());
        let (mut count, mut booked) = (0, 0);
        for cost in costs {
            if booked + cost > room {
                if count == 0 {
                    return Err(self.frees(cost - room).unwrap_or(now + WINDOW_MS));
                }
                break;
            }
            (count, booked) = (count + 1, booked + cost);
        }
        self.0.push((now, booked));
        Ok(count)
    }

    fn frees(&self, mut needed: u32) -> Option<Timestamp> {
        self.0.iter().find_map(|&(when, units)| {
            needed = needed.saturating_sub(units);
            (needed == 0).then_some(when + WINDOW_MS)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Ledger, WINDOW_MS};

    #[test]
    fn units_come_back_a_minute_after_they_were_spent() {
        let mut ledger = Ledger::default();
        assert_eq!(ledger.book([60], 200, 0), Ok(1));
        assert_eq!(ledger.book([60, 60, 60], 200, 30_000), Ok(2));
        assert_eq!(ledger.book([60], 200, 40_000), Err(WINDOW_MS));
        assert_eq!(ledger.book([100], 200, 40_000), Err(30_000 + WINDOW_MS));
        assert_eq!(ledger.book([60, 60], 200, WINDOW_MS), Ok(1));
    }
}
