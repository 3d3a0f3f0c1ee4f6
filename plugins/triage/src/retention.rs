//! Drops cases, corrections and verdicts older than `KEEP_DAYS`, but for the verdict of an open case.
//! What stops a second reply is kept elsewhere, as hashes, and stays.

use std::time::Duration;

use jiff::Timestamp;
use mailbay_sdk::host::{self, Level};
use mailbay_sdk::workflow::mail;
use mailbay_sdk::{Error, Result, store};
use serde::{Deserialize, Serialize};

use crate::commands::correct::{self, Correction};
use crate::history::{self, Case};
use crate::verdict::lists::List;
use crate::verdict::{self, Verdict};
use crate::{answer, enquiry};

const KEY: &str = "sweep";
const BATCH: u32 = 200;
const MAX_TIME: Duration = Duration::from_secs(1);

/// The latest sweep through the cases, the corrections and the verdicts, in the order of their keys.
#[derive(Default, Deserialize, Serialize)]
struct Sweep {
    day: i64,
    /// Where it stopped, if it ran out of time.
    after: Option<String>,
}

/// Sweeps once a day, a little in each call. A failure must not keep mail waiting.
pub fn tidy() {
    if let Some(Err(error)) = host::setting("KEEP_DAYS").map(|days| sweep(&days)) {
        host::log(Level::Warn, &format!("Old cases were not dropped. {}", error.message));
    }
}

fn sweep(days: &str) -> Result<()> {
    let days: u32 = days.parse().map_err(|_| Error::misconfigured("MAILBAY_KEEP_DAYS is no number of days."))?;
    let today = enquiry::day(Timestamp::now());
    let Sweep { day, mut after } = store::load(KEY)?.unwrap_or_default();
    if day == today && after.is_none() {
        return Ok(());
    }
    let reserve = host::time_left().saturating_sub(MAX_TIME.min(host::time_left() / 10));
    loop {
        let mut entries = store::scan(history::PREFIX, after.as_deref(), BATCH)?;
        for prefix in [correct::PREFIX, verdict::PREFIX] {
            if entries.is_empty() {
                entries = store::scan(prefix, after.as_deref(), BATCH)?;
            }
        }
        if entries.is_empty() {
            return store::save(KEY, &Sweep { day: today, after: None }, None);
        }
        for (key, entry) in entries {
            drop_if_before(today - i64::from(days), &key, &entry)?;
            after = Some(key);
            if host::time_left() < reserve {
                return store::save(KEY, &Sweep { day: today, after }, None);
            }
        }
    }
}

fn drop_if_before(first_day: i64, key: &str, entry: &[u8]) -> Result<()> {
    if key.starts_with(verdict::PREFIX) {
        let verdict: Verdict = serde_json::from_slice(entry)?;
        let day = enquiry::day(Timestamp::from_millisecond(verdict.received_ms).unwrap_or_default());
        if day < first_day && !List::Open.holds(&verdict) && is_finished(&verdict.fingerprint)? {
            verdict::delete(&verdict)?;
        }
    } else if key.starts_with(correct::PREFIX) {
        let correction: Correction = serde_json::from_slice(entry)?;
        if enquiry::day(correction.at.parse().unwrap_or_default()) < first_day {
            store::delete(key)?;
        }
    } else if history::day_of(key).is_some_and(|day| day < first_day)
        && is_finished(&serde_json::from_slice::<Case>(entry)?.fingerprint)?
    {
        store::delete(key)?;
    }
    Ok(())
}

fn is_finished(fingerprint: &str) -> Result<bool> {
    let reply = mail::status(&answer::reply_key(fingerprint))?;
    Ok(reply.is_none_or(|reply| !matches!(&*reply.status, "held" | "sending")))
}
