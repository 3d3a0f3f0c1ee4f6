//! Flagging and moving. Each id is checked against the folder before anything is changed.

use std::collections::BTreeMap;

use mailbay_sdk::provider::{Action, commit};
use mailbay_sdk::{ErrorKind, Result};

use crate::append;
use crate::folders::Mailbox;
use crate::id::Id;
use crate::session::{Session, UIDS_PER_COMMAND};
use crate::threads::LINK_ITEMS;
use crate::wire::{Command, Data, Fetched, uid_set};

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
    let ids: Vec<Result<Id>> = ids.iter().map(|id| Id::parse(id)).collect();
    let mut sorted: Vec<Id> = ids.iter().flatten().copied().collect();
    sorted.sort_unstable();
    sorted.dedup();

    let mut outcomes = BTreeMap::new();
    let mut mover = Mover { session, has_moved: false };
    for batch in sorted.chunk_by(|one, next| one.folder == next.folder).flat_map(|ids| ids.chunks(UIDS_PER_COMMAND)) {
        match mover.apply(batch, &change) {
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
    let fetch = Command::fetch(&uid_set(&ids.iter().map(|id| id.uid).collect::<Vec<_>>()), items);
    let (open, replies) = session.open_and_run(folder, true, &[fetch])?;
    let present = replies.accepted()?.fetched.into_iter().map(|fetched| (open.id(fetched.uid), fetched));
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
        let present = select(self.session, folder, ids, if uid_next.is_some() { LINK_ITEMS } else { "" })?;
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
        let replies = replies.accepted()?;
        self.has_moved = true;
        if !can_move {
            remove(self.session, &uids).map_err(|mut error| {
                error.message =
                    format!("The mail was copied to {:?}, but is still here. {}", target.name, error.message);
                error
            })?;
        }

        let mut copies = BTreeMap::new();
        for data in replies.data {
            if let Data::Copied { validity, uids } = data {
                copies.extend(uids.into_iter().map(|(old, uid)| (old, Id { folder: target.key, validity, uid })));
            }
        }
        if let Some(uid_next) = uid_next {
            let mut added = append::added_since(self.session, target, uid_next)?;
            for (id, original) in &present {
                let index = added.iter().position(|(_, copy)| copy.header() == original.header());
                copies.extend(index.map(|index| (id.uid, added.remove(index).0)));
            }
        }
        Ok(present.into_iter().map(|(id, _)| (id, copies.get(&id.uid).copied())).collect())
    }
}

fn uids_of(messages: &[(Id, Fetched)]) -> String {
    uid_set(&messages.iter().map(|(id, _)| id.uid).collect::<Vec<_>>())
}
