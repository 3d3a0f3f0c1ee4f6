//! Searching many small folders together, in a few round trips for them all.

use std::cmp::Reverse;

use mailbay_sdk::Result;

use super::filter::Filter;
use super::scan::LARGE_FOLDER;
use super::{Found, words};
use crate::folders::Mailbox;
use crate::session::Session;
use crate::sweep::Swept;
use crate::wire::Command;
use crate::{counts, summary};

/// Up to this many folders are searched as quickly one by one.
const FEW: usize = 4;
/// A folder with more matches is searched by itself, which fetches only the newest.
const MAX_MATCHES: usize = 200;

/// Groups the folders so that no round has the server read more bodies than one search may.
pub fn rounds<'a>(session: &mut Session, folders: &'a [Mailbox], filter: &Filter) -> Result<Vec<Vec<&'a Mailbox>>> {
    if folders.len() <= FEW || !filter.reads_bodies() {
        return Ok(vec![folders.iter().collect()]);
    }
    let replies = session.status(folders, "(MESSAGES)")?;
    let size = |folder: &Mailbox| counts::value(folder, &replies, "MESSAGES").unwrap_or(LARGE_FOLDER);
    let mut by_size: Vec<_> = folders.iter().map(|folder| (size(folder), folder)).collect();
    by_size.sort_by_key(|(size, _)| *size);
    let (mut rounds, mut total) = (Vec::<Vec<_>>::new(), 0_u32);
    for (size, folder) in by_size {
        total = total.saturating_add(size);
        match rounds.last_mut() {
            Some(round) if total <= LARGE_FOLDER => round.push(folder),
            _ => {
                rounds.push(vec![folder]);
                total = size;
            }
        }
    }
    Ok(rounds)
}

/// The summaries that each folder adds to a page of `limit`. Those that are left out need a search of their own.
pub fn summaries<'a>(
    session: &mut Session,
    folders: &[&'a Mailbox],
    filter: &Filter,
    limit: usize,
) -> Result<Vec<(&'a Mailbox, Found)>> {
    if folders.len() <= FEW {
        return Ok(Vec::new());
    }
    let search = Command::search(&filter.keys());
    let mut swept = session.search_each(folders.iter().copied(), |_| vec![search.clone()])?;
    swept.retain(|one| one.uids.len() <= MAX_MATCHES);
    // A server that finds every word in every mail gives nothing for a negation.
    let is_doubtful = |one: &Swept| !one.uids.is_empty() || (filter.has_negation() && one.open.exists > 0);
    if let Some(one) = swept.iter().find(|one| is_doubtful(one)) {
        words::try_out(session, one.folder, filter)?;
    }
    if session.memory.heed.ignores(filter) {
        swept.retain(|one| !is_doubtful(one));
    }
    // One beyond the limit tells whether there is another page.
    let wanted = limit.saturating_add(1);
    if swept.iter().map(|one| one.uids.len()).sum::<usize>() > wanted {
        session.fetch_each(&mut swept, if filter.has_attachment.is_some() { "BODYSTRUCTURE" } else { "" })?;
        keep_newest(&mut swept, filter, wanted);
    }
    session.fetch_each(&mut swept, &summary::items(session))?;
    keep_newest(&mut swept, filter, wanted);
    session.add_sections_to_each(&mut swept, summary::wanted_start)?;
    Ok(swept.into_iter().map(|one| (one.folder, Found::new(one.open, one.messages, limit))).collect())
}

fn keep_newest(swept: &mut [Swept], filter: &Filter, count: usize) {
    let mut places = Vec::new();
    for Swept { open, messages, .. } in swept.iter_mut() {
        messages.retain(|message| filter.accepts(*open, message));
        places.extend(messages.iter().map(|message| (message.arrival, open.id(message.uid))));
    }
    places.sort_unstable_by_key(|&place| Reverse(place));
    let first_left_out = places.get(count).copied();
    for Swept { open, messages, uids, .. } in swept {
        messages.retain(|message| Some((message.arrival, open.id(message.uid))) > first_left_out);
        *uids = messages.iter().map(|message| message.uid).collect();
    }
}
