//! Many messages with their text. Small plain mail, which is most of it, takes one round trip for a whole batch.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use mailbay_sdk::Result;
use mailbay_sdk::host::time_left;
use mailbay_sdk::provider::mirror::Copied;

use super::scopes::{self, Scope};
use crate::id::Id;
use crate::read::{self, FIRST_BYTES, UNSTRUCTURED_BYTES};
use crate::session::{Session, UIDS_PER_COMMAND};
use crate::structure::Structure;
use crate::summary;
use crate::wire::{Command, Fetched, uid_set, unreadable};

const BATCH_BYTES: usize = 4 << 20;
/// How many are asked for while nothing is known of their size or of the link.
const FIRST_COUNT: usize = 64;
/// For so few, a round trip costs more than describing them all.
const FEW: usize = 16;
const DESCRIPTION: &str = "RFC822.SIZE BODYSTRUCTURE";
/// A large mail with more text than this, or with more text parts, leaves it to the host to ask for.
const TEXT_BYTES: usize = 1 << 20;
const TEXT_PARTS: usize = 8;

/// What each mail of the last batch cost.
#[derive(Clone, Copy)]
pub struct Pace {
    bytes: usize,
    time: Duration,
}

impl Pace {
    /// Aims below the limit, since the starts of the mail past it are fetched in vain.
    fn count(self) -> usize {
        let in_time = (time_left() / 4).div_duration_f64(self.time) as usize;
        in_time.min(BATCH_BYTES * 3 / 4 / self.bytes.max(1)).clamp(FEW, UIDS_PER_COMMAND)
    }
}

pub fn copy_many(session: &mut Session, key: &str, ids: &[String]) -> Result<Vec<Result<Copied>>> {
    let (scope, began) = (scopes::find(session, key)?, Instant::now());
    let count = session.following.pace.map_or(FIRST_COUNT, Pace::count);
    let ids: Vec<Result<Id>> = ids.iter().take(count).map(|id| Id::parse(id)).collect();
    let mut found = starts(session, &scope, &ids.iter().flatten().copied().collect::<Vec<_>>())?;

    let (mut taken, mut messages, mut bytes) = (Vec::new(), Vec::new(), 0);
    for id in ids {
        if bytes >= BATCH_BYTES {
            break;
        }
        taken.push(id.and_then(|id| {
            let fetched = found.remove(&id).ok_or_else(|| id.gone())?;
            bytes += weight(&fetched);
            messages.push(fetched);
            Ok(id)
        }));
    }
    drop(found);
    let mut in_inbox = Vec::new();
    if !messages.is_empty() {
        session.add_sections(&mut messages, wanting)?;
        in_inbox = scope.in_inbox(session, &uid_set(&messages.iter().map(|one| one.uid).collect::<Vec<_>>()))?;
        let count = messages.len();
        session.following.pace = Some(Pace { bytes: bytes / count, time: began.elapsed() / count as u32 });
    }

    let mut messages = messages.into_iter();
    let mut copy = |id: Id| copied(&scope, id, messages.next().ok_or_else(|| id.gone())?, &in_inbox);
    Ok(taken.into_iter().map(|id| id.and_then(&mut copy)).collect())
}

/// The first bytes of each message that is there, and its description where that is needed.
fn starts(session: &mut Session, scope: &Scope, ids: &[Id]) -> Result<BTreeMap<Id, Fetched>> {
    let uids: Vec<u32> = ids.iter().filter(|id| id.folder == scope.folder.key).map(|id| id.uid).collect();
    if uids.is_empty() {
        return Ok(BTreeMap::new());
    }
    let description = if uids.len() <= FEW { format!("{DESCRIPTION} ") } else { String::new() };
    let preview = if session.link.offers("PREVIEW") { " PREVIEW" } else { "" };
    let items = format!("{description}BODY.PEEK[]<0.{FIRST_BYTES}>{preview}");
    // New mail matters only if some of it was asked for.
    let (open, replies) =
        session.read_in_unless(&scope.folder, &[Command::fetch(&uid_set(&uids), &items)], |replies| {
            replies.tell_of_change() || (replies.fetched.len() < uids.len() && replies.exists().is_some())
        })?;
    if open.validity == 0 {
        return Err(unreadable());
    }
    let (mut found, missed) = replies.messages(&uids);
    found.extend(session.fetch(&missed, &items)?);
    let mut found: BTreeMap<Id, Fetched> = found.into_iter().map(|fetched| (open.id(fetched.uid), fetched)).collect();

    let undescribed = found.values().filter(|fetched| description.is_empty() && !is_plain(fetched));
    for described in session.fetch(&undescribed.map(|fetched| fetched.uid).collect::<Vec<_>>(), DESCRIPTION)? {
        if let Some(fetched) = found.get_mut(&open.id(described.uid)) {
            (fetched.size, fetched.structure) = (described.size, described.structure);
        }
    }
    Ok(found)
}

/// Whether all of it has come, and is one text that nobody could take for an attachment.
fn is_plain(fetched: &Fetched) -> bool {
    let is_harmless = |line: &[u8]| {
        let starts =
            |start: &str| line.get(..start.len()).is_some_and(|its| its.eq_ignore_ascii_case(start.as_bytes()));
        let is_text = starts("Content-Type: text/plain") || starts("Content-Type: text/html");
        is_text || !(starts("Content-Type") || starts("Content-Disposition"))
    };
    let header = read::header_of(fetched).filter(|_| read::is_whole(fetched));
    header.is_some_and(|header| header.split(|&byte| byte == b'\n').all(is_harmless))
}

/// The text parts of a large mail that did not come with its start, each with its size.
fn missing_text(fetched: &Fetched) -> Vec<(&str, usize)> {
    let text = read::as_parts(fetched).map(|parts| parts.text_beyond(fetched.section("").unwrap_or_default()));
    let size = |text: &[(&str, usize)]| text.iter().fold(0_usize, |sum, (_, size)| sum.saturating_add(*size));
    text.filter(|text| text.len() <= TEXT_PARTS && size(text) <= TEXT_BYTES).unwrap_or_default()
}

fn wanting(fetched: &Fetched) -> Option<String> {
    let mut items = read::wanting(fetched);
    items.extend(missing_text(fetched).into_iter().map(|(section, _)| format!("BODY.PEEK[{section}]")));
    (!items.is_empty()).then(|| items.join(" "))
}

/// About how many bytes are downloaded of it.
fn weight(fetched: &Fetched) -> usize {
    let rest = match read::as_parts(fetched) {
        _ if read::is_whole(fetched) => 0,
        Some(_) => missing_text(fetched).iter().map(|(_, size)| size).sum(),
        None => fetched.size.map_or(UNSTRUCTURED_BYTES, |size| size.min(UNSTRUCTURED_BYTES)) as usize,
    };
    fetched.section("").map_or(0, <[u8]>::len) + rest
}

/// Mail that is flagged deleted is copied too: the cursor has it as shown until `since` says otherwise.
fn copied(scope: &Scope, id: Id, fetched: Fetched, in_inbox: &[u32]) -> Result<Copied> {
    // A copy lasts, so it must not be made of the first bytes alone because the rest was refused.
    let starts = fetched.sections.iter().filter(|(section, _)| section.is_empty()).count();
    if !read::is_whole(&fetched) && read::as_parts(&fetched).is_none() && starts < 2 {
        return Err(read::unreadable(id));
    }
    let standing = scope.standing(fetched.flags, in_inbox.binary_search(&id.uid).is_ok());
    let preview = summary::preview(&fetched).map(String::from);
    let has_attachments = fetched.structure.as_ref().map(Structure::has_attachments);
    Ok(Copied { preview, has_attachments, ..Copied::new(read::assemble(&scope.folder, id, fetched)?, standing) })
}
