//! Creates and renames mailboxes.

use mailbay_sdk::Result;
use mailbay_sdk::provider::{FolderChanges, fixed_folder, taken_name};
use serde_json::json;

use crate::Jmap;
use crate::api::Changes;
use crate::mailboxes::Mailboxes;
use crate::session::Session;

impl FolderChanges for Jmap {
    fn create_folder(&mut self, name: &str) -> Result<String> {
        let session = self.session()?;
        Ok(ensure(session, &Mailboxes::get(session)?, name)?.1)
    }

    fn rename_folder(&mut self, name: &str, new_name: &str) -> Result<String> {
        let session = self.session()?;
        let mailboxes = Mailboxes::get(session)?;
        let mailbox = mailboxes.find(name)?;
        if mailbox.role().is_some() {
            return Err(fixed_folder(&mailbox.path));
        }
        if let Some(taken) = mailboxes.at(new_name).filter(|other| other.id != mailbox.id || other.path == new_name) {
            return Err(taken_name(&taken.path));
        }
        let (parent, own_name, path) = place(session, &mailboxes, new_name)?;
        let update = json!({"update": {&mailbox.id: {"name": own_name, "parentId": parent}}});
        session.call::<Changes>("Mailbox/set", update)?.outcome(&mailbox.id)?;
        Ok(path)
    }
}

/// The mailbox's id and path. It is made if it is missing.
fn ensure(session: &Session, mailboxes: &Mailboxes, path: &str) -> Result<(String, String)> {
    if let Some(mailbox) = mailboxes.at(path) {
        return Ok((mailbox.id.clone(), mailbox.path.clone()));
    }
    let (parent, name, path) = place(session, mailboxes, path)?;
    let create = json!({"create": {"new": {"name": name, "parentId": parent, "isSubscribed": true}}});
    Ok((session.call::<Changes>("Mailbox/set", create)?.created()?, path))
}

/// The parent's id, the mailbox's own name, and its path as it will be shown.
fn place<'a>(session: &Session, mailboxes: &Mailboxes, path: &'a str) -> Result<(Option<String>, &'a str, String)> {
    let Some((parent, name)) = path.rsplit_once('/') else { return Ok((None, path, path.into())) };
    let (id, parent) = ensure(session, mailboxes, parent)?;
    Ok((Some(id), name, format!("{parent}/{name}")))
}
