//! Which folders are mirrored, how their mail stands in searches and threads, and whether they have changed.

use std::time::{Duration, Instant};

use mailbay_sdk::provider::mirror::{self, Outline, Place, Standing};
use mailbay_sdk::{Error, Result};

use crate::counts::{self, STATUSES_PER_WRITE};
use crate::folders::Mailbox;
use crate::session::Session;
use crate::wire::{Command, Flags, Replies, is_outage};
use crate::{exchange, summary};

/// A folder's role can change, so the list of folders is trusted only for this long.
const LIST_LIFE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Scope {
    pub folder: Mailbox,
    /// Whether a search without a folder covers it.
    is_searched: bool,
    /// Gmail's All Mail, where such a search leaves out what the inbox has.
    repeats_inbox: bool,
}

pub struct Known {
    scopes: Vec<Scope>,
    listed: Instant,
}

impl Scope {
    pub fn standing(&self, flags: Flags, is_in_inbox: bool) -> Standing {
        Standing { folders: vec![self.folder.wire_name.clone()], marks: summary::marks(&self.folder, flags) }
            .marked("unsearched", !self.is_searched || (self.repeats_inbox && is_in_inbox))
            .marked("unthreaded", !self.is_searched || self.holds_drafts())
    }

    /// All that [`Self::standing`] takes from the folder, as a number.
    pub fn traits(&self) -> u8 {
        u8::from(self.is_searched) | u8::from(self.repeats_inbox) << 1 | u8::from(self.holds_drafts()) << 2
    }

    /// Those of `uids` that the inbox has too, sorted. The folder must be open.
    pub fn in_inbox(&self, session: &mut Session, uids: &str) -> Result<Vec<u32>> {
        if !self.repeats_inbox {
            return Ok(Vec::new());
        }
        let keys = Command::new(format!("UID {uids} X-GM-RAW")).string("in:inbox");
        let mut found = session.run(&[Command::search(&keys)])?.matches()?;
        found.sort_unstable();
        Ok(found)
    }

    fn holds_drafts(&self) -> bool {
        self.folder.role == Some("drafts")
    }
}

pub fn survey(session: &mut Session) -> Result<Outline> {
    let (scopes, folders) = (list(session)?, session.folders.clone());
    let mut followed = Vec::new();
    for batch in scopes.chunks(STATUSES_PER_WRITE) {
        let replies = statuses(session, batch)?;
        for scope in batch {
            let exists = counts::value(&scope.folder, &replies, "MESSAGES");
            if !exists.is_ok_and(|exists| session.is_full(exists)) {
                followed.push(mirror::Scope::new(&scope.folder.wire_name, state(scope, &replies)));
            } else if scope.is_searched {
                // Without this folder, a search of everything would silently miss its mail.
                return Err(too_full(&scope.folder));
            }
        }
    }
    let place = |folder: &Mailbox| {
        let scope = followed.iter().map(|scope| &*scope.key).find(|key| *key == folder.wire_name);
        let aliases = Vec::from_iter((folder.short_name != folder.name).then(|| folder.short_name.clone()));
        Place { aliases, ..Place::new(&folder.wire_name, &folder.name, folder.role, scope) }
    };
    let places = folders.iter().map(place).collect();
    let extras = session.doubts.iter().map(|doubt| ("warning".into(), doubt.clone())).collect();
    Ok(Outline { numeric_ids: true, extras, ..Outline::new(followed, places) })
}

pub fn find(session: &mut Session, key: &str) -> Result<Scope> {
    if key == "INBOX" {
        return Ok(Scope { folder: session.inbox(), is_searched: true, repeats_inbox: false });
    }
    let among = |scopes: &[Scope]| scopes.iter().find(|scope| scope.folder.wire_name == key).cloned();
    let known = session.following.scopes.as_ref().filter(|known| known.listed.elapsed() < LIST_LIFE);
    match known.and_then(|known| among(&known.scopes)) {
        Some(scope) => Ok(scope),
        None => {
            among(&list(session)?).ok_or_else(|| Error::not_found(format!("There is no folder {key:?} to mirror.")))
        }
    }
}

pub fn too_full(folder: &Mailbox) -> Error {
    Error::unsupported(format!(
        "This server may show only the newest mail of {:?}, so it cannot be mirrored.",
        folder.name
    ))
    .suggest("Move some of that folder's mail to others, or turn the account's mirror off.")
}

/// In the order of filling: the inbox, the rest of what a search covers, and then the others.
fn list(session: &mut Session) -> Result<Vec<Scope>> {
    let (searched, folders) = (session.searchable_folders()?, session.folders.clone());
    let has_all_mail = searched.iter().any(Mailbox::shows_all);
    let stubs = if has_all_mail { Vec::new() } else { exchange::folders_without_mail(session, &folders) };
    let is_other = |folder: &&Mailbox| {
        let is_label = has_all_mail && !matches!(folder.role, Some("junk" | "trash"));
        !is_label
            && !stubs.iter().any(|stub| folder.is_within(stub))
            && searched.iter().all(|one| one.key != folder.key)
    };
    let scope = |folder: &Mailbox, is_searched| Scope {
        folder: folder.clone(),
        is_searched,
        repeats_inbox: is_searched && folder.shows_all(),
    };
    let others = folders.iter().filter(is_other).map(|folder| scope(folder, false));
    let scopes: Vec<Scope> = searched.iter().map(|folder| scope(folder, true)).chain(others).collect();
    session.following.scopes = Some(Known { scopes: scopes.clone(), listed: Instant::now() });
    Ok(scopes)
}

/// A folder whose STATUS is refused has no state, and so is always looked into.
fn statuses(session: &mut Session, scopes: &[Scope]) -> Result<Replies> {
    let items = match session.link.offered_number("MESSAGELIMIT") {
        _ if session.link.offers("CONDSTORE") => "(UIDVALIDITY UIDNEXT MESSAGES HIGHESTMODSEQ)",
        Some(_) => "(MESSAGES)",
        None => return Ok(Replies::default()),
    };
    let replies = session.status(&scopes.iter().map(|scope| scope.folder.clone()).collect::<Vec<_>>(), items)?;
    let outage = replies.outcomes.iter().filter_map(|outcome| outcome.check().err()).find(is_outage);
    outage.map_or(Ok(replies), Err)
}

fn state(scope: &Scope, replies: &Replies) -> Option<String> {
    let value = |name| counts::value::<u64>(&scope.folder, replies, name).ok();
    let modseq = value("HIGHESTMODSEQ").filter(|&modseq| modseq > 0)?;
    let (validity, uid_next, exists) = (value("UIDVALIDITY")?, value("UIDNEXT")?, value("MESSAGES")?);
    Some(format!("{validity} {uid_next} {exists} {modseq} {}", scope.traits()))
}
