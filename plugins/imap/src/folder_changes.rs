//! Creating and renaming folders.

use mailbay_sdk::provider::{FolderChanges, commit, fixed_folder, taken_name};
use mailbay_sdk::{Error, Result};

use crate::Imap;
use crate::folders::Mailbox;
use crate::session::Session;
use crate::wire::{Command, Data, utf7};

impl FolderChanges for Imap {
    fn create_folder(&mut self, name: &str) -> Result<String> {
        let session = self.session()?;
        let wire_name = wire_name(session, name)?;
        if let Some(folder) = named(session, &wire_name)? {
            return Ok(folder.name);
        }
        session.run(&[Command::new("CREATE").string(&wire_name)])?.accepted()?;
        session.run(&[Command::new("SUBSCRIBE").string(&wire_name)])?;
        shown(session, &wire_name)
    }

    fn rename_folder(&mut self, name: &str, new_name: &str) -> Result<String> {
        let session = self.session()?;
        let (old, new) = (wire_name(session, name)?, wire_name(session, new_name)?);
        let folder = named(session, &old)?.map_or_else(|| session.folder(name), Ok)?;
        let moving: Vec<_> = session.folders.iter().filter(|other| other.is_within(&folder)).cloned().collect();
        if let Some(fixed) = moving.iter().find(|folder| folder.role.is_some()) {
            return Err(fixed_folder(&fixed.name));
        }
        if let Some(taken) = named(session, &new)?.filter(|other| other.key != folder.key || other.wire_name == new) {
            return Err(taken_name(&taken.name));
        }
        // A server may hang up on a client whose open folder goes away.
        session.open(&session.inbox())?;
        commit::begin()?;
        session.run(&[Command::new("RENAME").string(&folder.wire_name).string(&new)])?.accepted()?;
        let subscriptions = moving.iter().flat_map(|moved| {
            let now = moved.wire_name.replacen(&folder.wire_name, &new, 1);
            [Command::new("UNSUBSCRIBE").string(&moved.wire_name), Command::new("SUBSCRIBE").string(&now)]
        });
        session.run(&subscriptions.collect::<Vec<_>>())?;
        shown(session, &new)
    }
}

/// With the server's own delimiter, and the prefix that it wants.
fn wire_name(session: &mut Session, name: &str) -> Result<String> {
    let root = session.run(&[Command::new(r#"LIST "" """#)])?;
    let delimiter = root.data.into_iter().find_map(|data| match data {
        Data::Folder { delimiter, .. } => delimiter,
        _ => None,
    });
    let name = utf7::encode(&name.replace('/', &delimiter.unwrap_or('/').to_string()));
    let prefix = session.personal_prefix()?;
    Ok(if name.starts_with(&prefix) || name.eq_ignore_ascii_case("INBOX") { name } else { prefix + &name })
}

/// In any letter case, as folders are named everywhere else.
fn named(session: &mut Session, wire_name: &str) -> Result<Option<Mailbox>> {
    let lower = utf7::decode(wire_name).unwrap_or_default().to_lowercase();
    let alike = session.list()?.iter().filter(|folder| folder.name.to_lowercase() == lower);
    Ok(alike.max_by_key(|folder| folder.wire_name == wire_name).cloned())
}

fn shown(session: &mut Session, wire_name: &str) -> Result<String> {
    named(session, wire_name)?.map(|folder| folder.name).ok_or_else(|| {
        Error::other("The server agreed, but lists no folder of that name.").suggest("Call list_folders to find it.")
    })
}
