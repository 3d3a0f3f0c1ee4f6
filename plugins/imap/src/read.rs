//! Reading whole messages and their parts.

use mailbay_sdk::provider::{Body, Content, Encoding, Message};
use mailbay_sdk::{Error, Result};

use crate::folders::Mailbox;
use crate::id::Id;
use crate::session::Session;
use crate::structure::{Structure, is_section};
use crate::summary;
use crate::wire::{Command, Fetched};

/// This much is fetched before the size is known. Most mail fits, and so takes one round trip.
pub const FIRST_BYTES: usize = 32 << 10;
/// Mail up to this size is given raw. Anything larger is given as parts.
const RAW_BYTES: u32 = 256 << 10;
/// How much is given of a large mail whose structure cannot be read.
pub const UNSTRUCTURED_BYTES: u32 = 1 << 20;
/// How many parts with undecodable labels get their own headers fetched.
const MAX_GARBLED_PARTS: usize = 100;

pub fn message(session: &mut Session, id: &str, whole: bool) -> Result<Message> {
    let id = Id::parse(id)?;
    if whole {
        let (folder, mut fetched) = fetch_one(session, id, "BODY.PEEK[]")?;
        let raw = fetched.take_section("").ok_or_else(|| unreadable(id))?;
        return Ok(summary::message(&folder, id, &fetched, Content::Raw(raw)));
    }
    let (folder, fetched) = fetch_one(session, id, &first_items())?;
    let mut found = [fetched];
    complete(session, &mut found)?;
    let [fetched] = found;
    assemble(&folder, id, fetched)
}

/// Several messages of the open folder, each as [`message`] would give it.
pub fn messages(session: &mut Session, folder: &Mailbox, ids: &[Id]) -> Result<Vec<Result<Message>>> {
    let mut found = session.fetch(&ids.iter().map(|id| id.uid).collect::<Vec<_>>(), &first_items())?;
    complete(session, &mut found)?;
    let read = |&id: &Id| {
        let index = found.iter().position(|fetched| fetched.uid == id.uid).ok_or_else(|| id.gone())?;
        assemble(folder, id, found.swap_remove(index))
    };
    Ok(ids.iter().map(read).collect())
}

pub fn parts(session: &mut Session, id: &str, sections: &[String]) -> Result<Vec<Body>> {
    let id = Id::parse(id)?;
    let no_part = |section: &str| Error::not_found(format!("Message {id} has no part {section:?}."));
    if let Some(section) = sections.iter().find(|section| !is_section(section)) {
        return Err(no_part(section));
    }
    let items: Vec<String> = sections.iter().map(|section| format!("BODY.PEEK[{section}]")).collect();
    let (_, mut fetched) = fetch_one(session, id, &items.join(" "))?;
    let body = |section: &String| {
        let bytes = fetched.take_section(section).ok_or_else(|| no_part(section))?;
        Ok(Body { bytes, encoding: Encoding::Wire })
    };
    sections.iter().map(body).collect()
}

/// Fetches from the message with this id, and leaves its folder open.
pub fn fetch_one(session: &mut Session, id: Id, items: &str) -> Result<(Mailbox, Fetched)> {
    let folder = session.folder_of(id)?;
    let command = Command::fetch(&id.uid.to_string(), items);
    // New mail matters only if it is the one asked for.
    let (open, replies) = session.read_in_unless(&folder, &[command], |replies| {
        replies.tell_of_change() || (replies.fetched.is_empty() && replies.exists().is_some())
    })?;
    if open.validity != id.validity {
        return Err(id.gone());
    }
    let refusal = replies.check();
    let (mut found, wanting) = replies.messages(&[id.uid]);
    if found.is_empty() {
        refusal?;
        found = session.fetch(&wanting, "")?;
    }
    Ok((folder, found.pop().ok_or_else(|| id.gone())?))
}

fn first_items() -> String {
    format!("RFC822.SIZE BODY.PEEK[]<0.{FIRST_BYTES}> BODYSTRUCTURE")
}

/// Exchange only estimates sizes, so the length of what came is what tells.
pub fn is_whole(fetched: &Fetched) -> bool {
    fetched.section("").is_some_and(|start| start.len() < FIRST_BYTES)
}

/// The structure of a message that is to be given as parts.
pub fn as_parts(fetched: &Fetched) -> Option<&Structure> {
    fetched.structure.as_ref().filter(|_| !is_whole(fetched) && fetched.size.is_none_or(|size| size > RAW_BYTES))
}

/// Fetches whatever the first bytes left wanting.
fn complete(session: &mut Session, messages: &mut [Fetched]) -> Result<()> {
    session.add_sections(messages, |fetched| Some(wanting(fetched).join(" ")).filter(|items| !items.is_empty()))
}

/// The items that a message needs besides its first bytes.
pub fn wanting(fetched: &Fetched) -> Vec<String> {
    let Some(structure) = as_parts(fetched) else {
        return Vec::from_iter((!is_whole(fetched)).then(|| format!("BODY.PEEK[]<0.{UNSTRUCTURED_BYTES}>")));
    };
    let garbled = structure.garbled_sections().take(MAX_GARBLED_PARTS);
    let items = garbled.map(|section| format!("BODY.PEEK[{section}.MIME]"));
    items.chain(header_of(fetched).is_none().then(|| "BODY.PEEK[HEADER]".into())).collect()
}

pub fn assemble(folder: &Mailbox, id: Id, mut fetched: Fetched) -> Result<Message> {
    let content = if let Some(structure) = as_parts(&fetched) {
        header_of(&fetched).ok_or_else(|| unreadable(id))?;
        let mut parts = structure.parts();
        for part in &mut parts {
            let written =
                if part.depth == 0 { header_of(&fetched) } else { fetched.section(&format!("{}.MIME", part.id)) };
            if let Some(headers) = written {
                part.headers = headers.to_vec();
            }
        }
        // Text usually comes first, and so has arrived already. That saves a round trip.
        let mut bodies = structure.bodies_in(fetched.section("").unwrap_or_default()).fuse();
        for part in &mut parts {
            let body = bodies.next().flatten().or_else(|| fetched.section(&part.id));
            part.body = body.map(|bytes| Body { bytes: bytes.into(), encoding: Encoding::Wire });
        }
        Content::Parts(parts)
    } else {
        let copies = std::iter::from_fn(|| fetched.take_section(""));
        Content::Raw(copies.max_by_key(Vec::len).ok_or_else(|| unreadable(id))?)
    };
    let is_cut =
        matches!(&content, Content::Raw(raw) if [FIRST_BYTES, UNSTRUCTURED_BYTES as usize].contains(&raw.len()));
    Ok(summary::message(folder, id, &fetched, content).marked("truncated", is_cut))
}

pub fn header_of(fetched: &Fetched) -> Option<&[u8]> {
    fetched.header().or_else(|| {
        let start = fetched.section("")?;
        start.get(..start.windows(4).position(|bytes| bytes == b"\r\n\r\n")? + 2)
    })
}

pub fn unreadable(id: Id) -> Error {
    Error::other(format!("The server did not give the content of message {id}.")).suggest("Open it in a mail program.")
}
