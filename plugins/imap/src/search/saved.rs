//! A page in one round trip: the server sorts, saves just that page as `$` (RFC 5182 and 5267), and
//! a FETCH of `$` follows in the same write. Each function gives none where the answer is not certain.

use std::cmp::Reverse;

use mailbay_sdk::Result;

use super::filter::Filter;
use super::{Found, is_in_order, scan, words};
use crate::folders::Mailbox;
use crate::session::{Open, Session, UIDS_PER_COMMAND};
use crate::wire::{Command, Fetched, Replies};

/// Opens the folder afresh, and takes the chance to learn whether pages can be saved.
pub fn open(session: &mut Session, folder: &Mailbox) -> Result<Open> {
    if !is_untried(session) {
        return session.open(folder);
    }
    let (open, replies) = session.open_and_run(folder, false, &probe())?;
    if open.exists > 0 {
        session.memory.saves_pages = Some(passed(&replies));
    }
    Ok(open)
}

/// The newest messages of a folder that has just been opened.
pub fn newest(session: &mut Session, open: Open, limit: usize, items: &str) -> Result<Option<Found>> {
    if !saves_pages(session) || open.exists == 0 {
        return Ok(None);
    }
    // SORT breaks ties by ascending UID even under REVERSE, so only the ascending order ends as ours begins.
    let count = open.exists.min(u32::try_from(limit).unwrap_or(u32::MAX));
    let commands = page(open.exists - count + 1, open.exists, "ARRIVAL", &Filter::everything(), items);
    let replies = session.run(&commands)?;
    let has_changed = replies.exists().is_some() || replies.tell_of_change();
    let messages =
        summaries(session, replies, false).filter(|messages| !has_changed && messages.len() == count as usize);
    Ok(messages.map(|messages| Found { more: open.exists > count, ..Found::new(open, messages, limit) }))
}

pub fn matches(
    session: &mut Session,
    folder: &Mailbox,
    open: Open,
    filter: &Filter,
    limit: usize,
    items: &str,
) -> Result<Option<Found>> {
    let is_apt = filter.before.is_none() && filter.has_attachment.is_none() && limit < UIDS_PER_COMMAND;
    if !is_apt || session.memory.heed.ignores(filter) || scan::is_slow(open, filter) {
        return Ok(None);
    }
    if is_untried(session) {
        session.memory.saves_pages = Some(passed(&session.run(&probe())?));
    }
    if !saves_pages(session) {
        return Ok(None);
    }
    let commands = page(1, limit as u32 + 1, "REVERSE ARRIVAL", filter, items);
    let (open, replies) = words::search_in(session, folder, filter, &commands)?;
    let Some(mut messages) = summaries(session, replies, true) else { return Ok(None) };
    if session.memory.heed.ignores(filter) || !messages.iter().all(|message| filter.accepts_flags(message)) {
        return Ok(None);
    }
    // If the page ends among messages of one second, the server has given the wrong ones of them.
    if let Some([last, next]) = messages.get(limit.saturating_sub(1)..)
        && last.arrival == next.arrival
    {
        return Ok(None);
    }
    messages.retain(|message| filter.accepts(open, message));
    Ok(Some(Found::new(open, messages, limit)))
}

fn page(first: u32, last: u32, order: &str, filter: &Filter, items: &str) -> [Command; 2] {
    [scan::sort(&format!("RETURN (SAVE PARTIAL {first}:{last}) ({order})"), filter), Command::fetch("$", items)]
}

/// The page, newest first, if every message of it came and the server did sort them.
fn summaries(session: &mut Session, replies: Replies, is_reversed: bool) -> Option<Vec<Fetched>> {
    let mut uids = replies.matches().ok().filter(|uids| uids.len() == replies.fetched.len())?;
    replies.match_lists().next()?;
    let mut messages = replies.messages(&uids).0;
    if !is_reversed {
        uids.reverse();
    }
    if !is_in_order(uids.iter(), &messages) {
        session.link.withdraw("ESORT");
        return None;
    }
    messages.sort_by_key(|message| Reverse(message.order()));
    Some(messages).filter(|messages| messages.len() == uids.len())
}

fn saves_pages(session: &Session) -> bool {
    session.memory.saves_pages == Some(true) && session.link.offers("ESORT")
}

fn is_untried(session: &Session) -> bool {
    let offers = |capability| session.link.offers(capability);
    let has_partial = offers("CONTEXT=SEARCH") || offers("CONTEXT=SORT");
    session.memory.saves_pages.is_none() && offers("ESORT") && offers("SEARCHRES") && has_partial
}

/// Some servers save every match, whatever the page, and would then send the whole folder. This
/// saves the second page of a single match, which should be nothing.
fn probe() -> [Command; 2] {
    ["UID SORT RETURN (SAVE PARTIAL 2:2) (ARRIVAL) US-ASCII 1", "UID SEARCH UID $"].map(Command::new)
}

fn passed(probe: &Replies) -> bool {
    probe.matches().is_ok_and(|uids| uids.is_empty())
}
