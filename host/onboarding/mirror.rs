//! An account's mirror, when the account is added, changed or removed.

use super::{Candidate, Front};
use crate::accounts::Account;
use crate::app::Snapshot;
use crate::error::{Error, Result};
use crate::runtime::Ability;

const KEY: &str = "MIRROR";

pub fn is_possible(candidate: &Candidate, snapshot: &Snapshot) -> Result<bool> {
    Ok(snapshot.serving(&candidate.manifest.name)?.plugin.can(Ability::Changes))
}

/// By the account's own key, or by `MAILBAY_MIRROR`.
pub fn is_decided(candidate: &Candidate, snapshot: &Snapshot) -> bool {
    candidate.has(KEY) || snapshot.settings.mirror
}

pub fn set(candidate: &mut Candidate, snapshot: &Snapshot, is_on: bool, front: Front) -> Result<()> {
    if is_on && !is_possible(candidate, snapshot)? {
        return Err(Error::invalid(format!("The {} provider cannot be mirrored.", candidate.manifest.name))
            .suggest(front.says("Leave out --mirror.", "Leave the local copy off.")));
    }
    candidate.set(KEY, is_on.to_string())
}

/// Fails on a key that the mirror cannot use.
pub fn is_on(candidate: &Candidate, snapshot: &Snapshot) -> Result<bool> {
    Ok(snapshot.mirrors.of(&candidate.account()?.into(), &snapshot.settings)?.is_some())
}

/// Unless the same mailbox is mirrored under another name too.
pub async fn erase(account: &Account, snapshot: &Snapshot) -> Result<()> {
    let is_twin = |other: &Account| other.key == account.key && other.name != account.name;
    if snapshot.mirrored().iter().any(|mirror| is_twin(mirror.account())) {
        return Ok(());
    }
    snapshot.mirrors.erase(&account.key).await
}
