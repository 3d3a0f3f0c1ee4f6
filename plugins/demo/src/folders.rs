//! The sample folders, and those that the user has made or renamed.

use mailbay_sdk::provider::{FolderChanges, find_folder, fixed_folder, taken_name};
use mailbay_sdk::{Result, store};

use crate::samples::FOLDERS;
use crate::{Demo, mailbox};

const KEY: &str = "folders";

/// A name, and a role.
pub type Named = (String, Option<String>);

pub fn all() -> Result<Vec<Named>> {
    let samples = || FOLDERS.map(|(name, role)| (name.into(), role.map(Into::into))).into();
    Ok(store::load(KEY)?.unwrap_or_else(samples))
}

pub fn name_of(wanted: &str) -> Result<String> {
    Ok(find(&all()?, wanted)?.0.clone())
}

fn find<'a>(folders: &'a [Named], wanted: &str) -> Result<&'a Named> {
    find_folder(folders, wanted, |(name, role)| (name, role.as_deref()))
}

impl FolderChanges for Demo {
    fn create_folder(&mut self, name: &str) -> Result<String> {
        let mut folders = all()?;
        if let Ok((known, _)) = find(&folders, name) {
            return Ok(known.clone());
        }
        folders.push((name.into(), None));
        store::save(KEY, &folders, None).map(|()| name.into())
    }

    fn rename_folder(&mut self, name: &str, new_name: &str) -> Result<String> {
        let folders = all()?;
        let (old, role) = find(&folders, name)?;
        if role.is_some() {
            return Err(fixed_folder(old));
        }
        let renamed = |name: &str| {
            let rest = name.strip_prefix(old.as_str()).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some(format!("{new_name}{rest}"))
        };
        for (name, wanted) in folders.iter().filter_map(|(name, _)| Some((name, renamed(name)?))) {
            if find(&folders, &wanted).is_ok_and(|(taken, _)| taken != name || *taken == wanted) {
                return Err(taken_name(&wanted));
            }
        }
        for mail in mailbox::all()? {
            if let Some(folder) = renamed(&mail.place.folder) {
                mailbox::change(&mail, |place| place.folder.clone_from(&folder))?;
            }
        }
        let after: Vec<_> = folders.iter().map(|(name, role)| (renamed(name).unwrap_or(name.clone()), role)).collect();
        store::save(KEY, &after, None).map(|()| new_name.into())
    }
}
