//! Waiting for a folder to change: by IDLE, or else by NOOP.

use std::thread::sleep;
use std::time::{Duration, Instant};

use mailbay_sdk::Result;
use mailbay_sdk::host::time_left;

use super::ledger::Ledger;
use super::{review, scopes};
use crate::session::Session;
use crate::wire::{Command, Outcome};

const POLL_PAUSE: Duration = Duration::from_secs(3);
/// What is kept for a last round trip, and how long its answer shows that the link is alive.
const PROOF_TIME: Duration = Duration::from_secs(1);

/// The open folder was as this cursor says, and every response since then has been looked at.
pub struct Watch {
    scope: String,
    cursor: Vec<u8>,
    exists: u32,
}

pub fn wait(session: &mut Session, scope: &str, cursor: &[u8], time: Duration) -> Result<bool> {
    let began = Instant::now();
    let watch = match session.following.watch.take().filter(|watch| watch.scope == scope && watch.cursor == cursor) {
        Some(watch) => Some(watch),
        None => begin(session, scope, cursor)?,
    };
    let Some(watch) = watch else { return Ok(true) };
    let has_news = match session.link.offers("IDLE") {
        true => idle(session, watch.exists)?,
        false => poll(session, watch.exists, time.saturating_sub(began.elapsed()))?,
    };
    session.following.watch = Some(watch).filter(|_| !has_news);
    Ok(has_news)
}

/// A server tells only of what happens from here on, so the cursor is checked first. None if it is behind.
fn begin(session: &mut Session, key: &str, cursor: &[u8]) -> Result<Option<Watch>> {
    let Some(mut ledger) = Ledger::decode(cursor).filter(|ledger| ledger.untold() == 0) else { return Ok(None) };
    let scope = scopes::find(session, key)?;
    let reviewed = review::review(session, &scope, &mut ledger)?;
    let is_current = !ledger.has_changed && !reviewed.has_news;
    Ok(is_current.then(|| Watch { scope: key.into(), cursor: cursor.into(), exists: reviewed.exists }))
}

/// The host ends the read when the time is up. Renewing IDLE then proves the link, and serves the next wait too.
fn idle(session: &mut Session, exists: u32) -> Result<bool> {
    let is_proved = session.link.idle_for().is_some_and(|time| time < PROOF_TIME);
    Ok((!is_proved && session.idle(exists)?)
        || session.link.listen(exists)?
        || (time_left() > PROOF_TIME && session.idle(exists)?))
}

fn poll(session: &mut Session, exists: u32, time: Duration) -> Result<bool> {
    let time = time.min(time_left().saturating_sub(PROOF_TIME));
    let (began, pause) = (Instant::now(), POLL_PAUSE.min(time / 2));
    loop {
        sleep(pause);
        let replies = session.run(&[Command::new("NOOP")])?;
        replies.outcomes.iter().try_for_each(Outcome::check_basic)?;
        if replies.tell_of_change() || replies.data.iter().any(|data| data.is_news(exists)) {
            return Ok(true);
        }
        let rest = time.saturating_sub(began.elapsed());
        if rest < pause + PROOF_TIME {
            sleep(rest);
            return Ok(false);
        }
    }
}
