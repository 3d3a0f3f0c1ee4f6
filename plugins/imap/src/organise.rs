//! Flagging and moving. Each id is checked against the folder before anything is changed.

use std::collections::BTreeMap;

use mailbay_sdk::provider::{Action, commit};
use mailbay_sdk::{Error, ErrorKind, Result};

use crate::folders::Mailbox;
use crate::id::Id;
use crate::session::{Session, UIDS_PER_COMMAND};
use crate::wire::{Command, Fetched, is_outage, uid_set, unreadable};
use crate::{append, copies};

/// For each message that was there, its new id if it has one.
type Changed = BTreeMap<Id, Option<Id>>;

enum Change {
    Flags(&'static str),
    MoveTo(Mailbox),
}

pub fn modify(session: &mut Session, ids: &[String], action: &Action) -> Result<Vec<Result<Option<String>>>> {
    let change = match action {
        Action::MarkRead => Change::Flags(r"+FLAGS.SILENT (\Seen)"),
        Action::MarkUnread => Change::Flags(r"-FLAGS.SILENT (\Seen)"),
        Action::Flag => Change::Flags(r"+FLAGS.SILENT (\Flagged)"),
        Action::Unflag => Change::Flags(r"-FLAGS.SILENT (\Flagged)"),
        Action::Archive => Change::MoveTo(session.folder_for("archive")?),
        Action::Trash => Change::MoveTo(session.folder_for("trash")?),
        Action::Move(folder) => Change::MoveTo(session.folder(folder)?),
    };
    change_all(session, ids, &change)
}

pub fn mark_answered(session: &mut Session, ids: &[String]) -> Result<Vec<Result<Option<String>>>> {
    change_all(session, ids, &Change::Flags(r"+FLAGS.SILENT (\Answered)"))
}

/// A note is the opposite mark, or the folder's name after a slash.
pub fn ways_back(session: &mut Session, ids: &[String], action: &Action) -> Result<Vec<Result<Option<String>>>> {
    let ids: Vec<Result<Id>> = ids.iter().map(|id| Id::parse(id)).collect();
    let mut sorted: Vec<Id> = ids.iter().flatten().copied().collect();
    sorted.sort_unstable();
    let mut notes = BTreeMap::new();
    for batch in sorted.chunk_by(|one, next| one.folder == next.folder).flat_map(|ids| ids.chunks(UIDS_PER_COMMAND)) {
        match ways_back_in_folder(session, batch, action) {
            Ok(found) => notes.extend(found.into_iter().map(|(id, note)| (id, Ok(note)))),
            Err(error) if is_outage(&error) || !session.link.is_in_step() => return Err(error),
            Err(error) => notes.extend(batch.iter().map(|&id| (id, Err(error.clone())))),
        }
    }
    Ok(ids.into_iter().map(|id| id.and_then(|id| notes.get(&id).cloned().unwrap_or_else(|| Err(id.gone())))).collect())
}

fn ways_back_in_folder(session: &mut Session, ids: &[Id], action: &Action) -> Result<Vec<(Id, Option<String>)>> {
    let Some(&first) = ids.first() else { return Ok(Vec::new()) };
    let folder = session.folder_of(first)?;
    let (note, changes): (_, fn(&Fetched) -> bool) = match action {
        Action::MarkRead => ("unread", |mail| !mail.flags.seen),
        Action::MarkUnread => ("read", |mail| mail.flags.seen),
        Action::Flag => ("unflagged", |mail| !mail.flags.flagged),
        Action::Unflag => ("flagged", |mail| mail.flags.flagged),
        _ => return Ok(ids.iter().map(|&id| (id, Some(format!("/{}", folder.name)))).collect()),
    };
    let present = select(session, &folder, ids, "")?;
    Ok(present.into_iter().map(|(id, mail)| (id, changes(&mail).then(|| note.into()))).collect())
}

fn change_all(session: &mut Session, ids: &[String], change: &Change) -> Result<Vec<Result<Option<String>>>> {
    let ids: Vec<Result<Id>> = ids.iter().map(|id| Id::parse(id)).collect();
    let mut sorted: Vec<Id> = ids.iter().flatten().copied().collect();
    sorted.sort_unstable();
    sorted.dedup();

    let mut outcomes = BTreeMap::new();
    let mut mover = Mover { session, has_moved: false };
    for batch in sorted.chunk_by(|one, next| one.folder == next.folder).flat_map(|ids| ids.chunks(UIDS_PER_COMMAND)) {
        match mover.apply(batch, change) {
            Ok(changed) => outcomes.extend(changed.into_iter().map(|(id, new)| (id, Ok(new)))),
            Err(error) if error.kind == ErrorKind::Interrupted || !mover.session.link.is_in_step() => {
                return Err(error);
            }
            Err(error) => outcomes.extend(batch.iter().map(|&id| (id, Err(error.clone())))),
        }
    }
    let outcome = |id: Id| outcomes.get(&id).cloned().unwrap_or_else(|| Err(id.gone()));
    Ok(ids.into_iter().map(|id| Ok(outcome(id?)?.map(|new| new.to_string()))).collect())
}

/// Opens the folder for writing, and fetches those of its ids that still stand for a message.
pub fn select(session: &mut Session, folder: &Mailbox, ids: &[Id], items: &str) -> Result<Vec<(Id, Fetched)>> {
    let uids: Vec<u32> = ids.iter().map(|id| id.uid).collect();
    let (open, replies) = session.open_and_run(folder, true, &[Command::fetch(&uid_set(&uids), items)])?;
    let (present, wanting) = replies.accepted()?.messages(&uids);
    if !wanting.is_empty() {
        return Err(unreadable());
    }
    let present = present.into_iter().map(|fetched| (open.id(fetched.uid), fetched));
    Ok(present.filter(|(id, fetched)| ids.contains(id) && !fetched.flags.deleted).collect())
}

/// Takes messages out of the selected folder. A plain EXPUNGE would also erase other mail that is
/// flagged deleted, so without UIDPLUS they stay, flagged, and read so that they are not counted.
pub fn remove(session: &mut Session, uids: &str) -> Result<()> {
    let mut commands = vec![Command::new(format!(r"UID STORE {uids} +FLAGS.SILENT (\Deleted \Seen)"))];
    if session.link.offers("UIDPLUS") {
        commands.push(Command::new(format!("UID EXPUNGE {uids}")));
    }
    session.run(&commands)?.accepted().map(drop)
}

struct Mover<'a> {
    session: &'a mut Session,
    has_moved: bool,
}

impl Mover<'_> {
    /// The ids are of one folder.
    fn apply(&mut self, ids: &[Id], change: &Change) -> Result<Changed> {
        let Some(&first) = ids.first() else { return Ok(Changed::new()) };
        let folder = self.session.folder_of(first)?;
        match change {
            Change::MoveTo(target) if target.key != folder.key => self.move_to(&folder, ids, target),
            _ => {
                let present = select(self.session, &folder, ids, "")?;
                if let (Change::Flags(flags), false) = (change, present.is_empty()) {
                    self.session
                        .run(&[Command::new(format!("UID STORE {} {flags}", uids_of(&present)))])?
                        .accepted()?;
                }
                Ok(present.into_iter().map(|(id, _)| (id, None)).collect())
            }
        }
    }

    fn move_to(&mut self, folder: &Mailbox, ids: &[Id], target: &Mailbox) -> Result<Changed> {
        let uid_next = append::uid_next_if_needed(self.session, target)?;
        let present = select(self.session, folder, ids, copies::ITEMS)?;
        if present.is_empty() {
            return Ok(Changed::new());
        }
        let (uids, can_move) = (uids_of(&present), self.session.link.offers("MOVE"));
        let command =
            Command::new(if can_move { "UID MOVE" } else { "UID COPY" }).syntax(&uids).string(&target.wire_name);

        commit::begin()?;
        let replies = self.session.run(&[command])?;
        if !replies.all_ok() && !self.has_moved {
            commit::abandon();
        }
        if can_move
            && replies.outcomes.iter().any(|outcome| outcome.is_bad)
            && !replies.check().is_err_and(|error| is_outage(&error))
        {
            self.session.link.withdraw("MOVE");
            return self.move_to(folder, ids, target);
        }
        let replies = replies.accepted()?;
        self.has_moved = true;
        if !can_move {
            remove(self.session, &uids).map_err(|mut error| {
                error.message =
                    format!("The mail was copied to {:?}, but is still here. {}", target.name, error.message);
                error
            })?;
        }

        let copies = copies::find(self.session, target, &present, &replies, uid_next).map_err(|error| {
            let message =
                format!("The mail was moved to {:?}, but its new id is unknown. {}", target.name, error.message);
            Error { message, ..error }.suggest("List that folder to find it.")
        })?;
        Ok(present.into_iter().map(|(id, _)| id).zip(copies).collect())
    }
}

fn uids_of(messages: &[(Id, Fetched)]) -> String {
    uid_set(&messages.iter().map(|(id, _)| id.uid).collect::<Vec<_>>())
}
