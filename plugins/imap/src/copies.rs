//! The ids that moved mail has in its new folder. The server's own pairing of old and new UIDs is wrong
//! on Yahoo, so several messages are told apart by their headers.

use mailbay_sdk::Result;

use crate::append::added_since;
use crate::folders::Mailbox;
use crate::id::Id;
use crate::links::Links;
use crate::session::Session;
use crate::wire::{Command, Data, Fetched, Replies};

/// What is fetched of originals and copies to pair them.
pub const ITEMS: &str = "RFC822.SIZE BODY.PEEK[HEADER.FIELDS (MESSAGE-ID FROM TO SUBJECT DATE)]";
/// How much other mail may have reached the folder since the copies.
const LATER_MAIL: u32 = 20;

/// The copy of each original, where that is certain. `uid_next` is the target's from before they were made.
pub fn find(
    session: &mut Session,
    target: &Mailbox,
    originals: &[(Id, Fetched)],
    copying: &Replies,
    uid_next: Option<u32>,
) -> Result<Vec<Option<Id>>> {
    let mut told = Vec::new();
    for data in &copying.data {
        if let Data::Copied { validity, uids } = data {
            told.extend(uids.iter().map(|&uid| Id { folder: target.key, validity: *validity, uid }));
        }
    }
    if let ([_], [only]) = (originals, &told[..]) {
        return Ok(vec![Some(*only)]);
    }
    let mut copies = match told.iter().map(|id| id.uid).min().or(uid_next) {
        Some(first) => added_since(session, target, first, ITEMS)?,
        None => last_added(session, target, originals.len() as u32 + LATER_MAIL)?,
    };
    let copy_of = |(_, original): &(Id, Fetched)| {
        let is_alone = originals.iter().filter(|(_, other)| other.header() == original.header()).count() == 1;
        let is_copy = |(_, copy): &(Id, Fetched)| {
            copy.header() == original.header()
                && (is_alone || (copy.arrival, copy.size) == (original.arrival, original.size))
        };
        // Of messages that look alike, only those with a Message-ID are certainly the same mail.
        let is_certain = Links::of(original).own.is_some() || copies.iter().filter(|copy| is_copy(copy)).count() == 1;
        let index = copies.iter().rposition(is_copy).filter(|_| is_certain && original.header().is_some())?;
        Some(copies.remove(index).0)
    };
    let mut found: Vec<_> = originals.iter().rev().map(copy_of).collect();
    found.reverse();
    Ok(found)
}

fn last_added(session: &mut Session, folder: &Mailbox, count: u32) -> Result<Vec<(Id, Fetched)>> {
    let open = session.open(folder)?;
    let messages = session.run(&[Command::fetch_last(open.exists, count, ITEMS)])?.all_messages()?;
    Ok(messages.into_iter().map(|fetched| (open.id(fetched.uid), fetched)).collect())
}
