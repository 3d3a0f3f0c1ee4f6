//! Follows the replies that wait in the outbox, since one that never leaves makes its mail a case.

use mailbay_sdk::workflow::mail;
use mailbay_sdk::{Result, host, store};

use crate::answer;
use crate::inbox::Inbox;
use crate::verdict::lists::List;
use crate::verdict::{self, Verdict};

/// Where the last look stopped, if it ran out of time.
const CURSOR: &str = "pending-after";
const BATCH: u32 = 50;

/// Gives a warning if some are left for the next look.
pub fn follow() -> Result<Option<String>> {
    let (reserve, start) = (super::reserve(), store::load::<String>(CURSOR)?);
    let (mut after, mut is_whole) = (start.clone(), start.is_none());
    loop {
        let (verdicts, next) = List::Pending.page(after.as_deref(), BATCH)?;
        verdicts.iter().try_for_each(update)?;
        match next {
            None if is_whole => return start.map_or(Ok(()), |_| store::delete(CURSOR)).map(|()| None),
            None => (after, is_whole) = (None, true),
            Some(next) if host::time_left() < reserve => {
                store::save(CURSOR, &next, None)?;
                return Ok(Some("So many replies are held that not all were checked. Ask again for the rest.".into()));
            }
            next => after = next,
        }
    }
}

pub fn update(verdict: &Verdict) -> Result<()> {
    let Some(reply) = mail::status(&answer::reply_key(&verdict.fingerprint))? else { return Ok(()) };
    if verdict.reply_status.as_ref() == Some(&reply.status) {
        return Ok(());
    }
    let changed = Verdict { reply_status: Some(reply.status), ..verdict.clone() };
    if let Some(id) = verdict.email_id.as_ref().filter(|_| List::Open.holds(&changed) && !List::Open.holds(verdict)) {
        Inbox::open()?.flag(id);
    }
    verdict::change(&verdict.fingerprint, |now| {
        // A correction may have replaced the reply meanwhile.
        if now.reply_id == verdict.reply_id {
            now.reply_status.clone_from(&changed.reply_status);
        }
    })
}
