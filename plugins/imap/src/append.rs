//! Adding mail to a folder, and drafts.

use mail_parser::MessageParser;
use mailbay_sdk::provider::{Draft, commit};
use mailbay_sdk::{Error, Result};

use crate::folders::Mailbox;
use crate::id::Id;
use crate::links::{LINK_ITEMS, Links};
use crate::session::Session;
use crate::wire::{Command, Data, Fetched};
use crate::{counts, organise};

pub fn save_draft(session: &mut Session, draft: &Draft) -> Result<String> {
    let folder = session.folder_for("drafts")?;
    if let Some(old) = &draft.replaces {
        select_draft(session, old)?;
    }
    let uid_next = uid_next_if_needed(session, &folder)?;
    let mut id = append(session, &folder, r"(\Draft \Seen)", &draft.raw)?;
    if let Some(uid_next) = uid_next {
        let headers = MessageParser::new().parse_headers(&draft.raw);
        let message_id = headers.as_ref().and_then(|headers| headers.message_id());
        let mut added = added_since(session, &folder, uid_next, LINK_ITEMS)?.into_iter();
        id = added.rfind(|(_, fetched)| Links::of(fetched).own.as_deref() == message_id).map(|(id, _)| id);
    }
    let id = id.ok_or_else(|| {
        Error::other("The draft was saved, but the server did not tell its id.").suggest("List the drafts folder.")
    })?;
    // The old one goes last, so that a fault leaves two drafts rather than none.
    if let Some(old) = &draft.replaces {
        discard_draft(session, old)?;
    }
    Ok(id.to_string())
}

pub fn discard_draft(session: &mut Session, id: &str) -> Result<()> {
    let id = select_draft(session, id)?;
    organise::remove(session, &id.uid.to_string())
}

/// Gives the new message's id, if the server tells it.
pub fn append(session: &mut Session, folder: &Mailbox, flags: &str, raw: &[u8]) -> Result<Option<Id>> {
    let command = Command::new("APPEND").string(&folder.wire_name).syntax(flags).literal(raw.to_vec());
    commit::begin()?;
    let replies = session.run(&[command])?.accepted().inspect_err(|_| commit::abandon())?;
    Ok(replies.data.iter().find_map(|data| match *data {
        Data::Appended { validity, uid } => Some(Id { folder: folder.key, validity, uid }),
        _ => None,
    }))
}

/// Without UIDPLUS a server does not tell the UIDs of what it adds. They are then looked for among
/// those [`added_since`] this one.
pub fn uid_next_if_needed(session: &mut Session, folder: &Mailbox) -> Result<Option<u32>> {
    if session.link.offers("UIDPLUS") {
        return Ok(None);
    }
    let replies = session.status(std::slice::from_ref(folder), "(UIDNEXT)")?.accepted()?;
    // Without the figure, the whole folder is looked through.
    Ok(Some(counts::value(folder, &replies, "UIDNEXT").unwrap_or(1).max(1)))
}

/// In the order of their UIDs.
pub fn added_since(session: &mut Session, folder: &Mailbox, uid_next: u32, items: &str) -> Result<Vec<(Id, Fetched)>> {
    let (open, replies) = session.read_in(folder, &[Command::fetch(&format!("{uid_next}:*"), items)])?;
    // `n:*` takes in the last message even if its UID is lower.
    let added = replies.all_messages()?.into_iter().filter(|fetched| fetched.uid >= uid_next);
    Ok(added.map(|fetched| (open.id(fetched.uid), fetched)).collect())
}

fn select_draft(session: &mut Session, id: &str) -> Result<Id> {
    let id = Id::parse(id)?;
    let folder = session.folder_of(id)?;
    let (_, fetched) = organise::select(session, &folder, &[id], "")?.pop().ok_or_else(|| id.gone())?;
    if fetched.flags.draft || folder.role == Some("drafts") {
        return Ok(id);
    }
    Err(Error::invalid(format!("Message {id} is not a draft.")).suggest("Give an id from the drafts folder."))
}
