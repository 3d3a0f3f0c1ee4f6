//! An account's mirror, when the account is added or removed.

use clap::Args;

use super::terminal;
use crate::accounts::Account;
use crate::app::Snapshot;
use crate::error::{Error, Result};
use crate::onboarding::{Candidate, slow_filling};
use crate::runtime::Ability;

const KEY: &str = "MIRROR";
const QUESTION: &str = "Keep a copy of its mail on this computer, for fast search and for reading offline? \
                        The copy is not encrypted";

#[derive(Args)]
pub struct Choice {
    /// Keep a local, searchable copy of its mail, which is not encrypted
    #[arg(long, conflicts_with = "no_mirror")]
    mirror: bool,
    /// Keep no such copy
    #[arg(long)]
    no_mirror: bool,
}

impl Choice {
    pub fn take_flags(&self, candidate: &mut Candidate, snapshot: &Snapshot) -> Result<()> {
        if self.mirror && !can_be_mirrored(candidate, snapshot)? {
            return Err(Error::invalid(format!("The {} provider cannot be mirrored.", candidate.manifest.name))
                .suggest("Leave out --mirror."));
        }
        if self.mirror || self.no_mirror { candidate.set(KEY, self.mirror.to_string()) } else { Ok(()) }
    }
}

/// Unless a flag or `MAILBAY_MIRROR` has decided, or there is nobody to ask.
pub fn ask(candidate: &mut Candidate, snapshot: &Snapshot) -> Result<()> {
    let is_decided = candidate.has(KEY) || snapshot.settings.mirror;
    if is_decided || !terminal::is_interactive() || !can_be_mirrored(candidate, snapshot)? {
        return Ok(());
    }
    candidate.set(KEY, dialoguer::Confirm::new().with_prompt(QUESTION).default(true).interact()?.to_string())
}

/// What happens next, if the account is to be mirrored. Fails on a key that the mirror cannot use.
pub fn outlook(candidate: &Candidate, snapshot: &Snapshot) -> Result<Option<String>> {
    let mirror = snapshot.mirrors.of(&candidate.account()?.into(), &snapshot.settings)?;
    let note = slow_filling(&candidate.manifest.name).unwrap_or_default();
    let outlook = format!("Its mirror fills while mailbay serves, or at once with `mailbay sync`. {note}");
    Ok(mirror.map(|_| outlook.trim_end().into()))
}

/// Unless the same mailbox is mirrored under another name too.
pub async fn erase(removed: &Account, snapshot: &Snapshot) -> Result<()> {
    let is_twin = |account: &Account| account.key == removed.key && account.name != removed.name;
    if snapshot.mirrored().iter().any(|mirror| is_twin(mirror.account())) {
        return Ok(());
    }
    snapshot.mirrors.erase(&removed.key).await
}

fn can_be_mirrored(candidate: &Candidate, snapshot: &Snapshot) -> Result<bool> {
    Ok(snapshot.serving(&candidate.manifest.name)?.plugin.can(Ability::Changes))
}
