//! An account's mirror, when the account is added.

use clap::Args;

use super::terminal;
use crate::app::Snapshot;
use crate::error::Result;
use crate::onboarding::{Candidate, Front, mirror, slow_filling};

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
        if self.mirror || self.no_mirror {
            mirror::set(candidate, snapshot, self.mirror, Front::Terminal)
        } else {
            Ok(())
        }
    }
}

/// Unless a flag or `MAILBAY_MIRROR` has decided, or there is nobody to ask.
pub fn ask(candidate: &mut Candidate, snapshot: &Snapshot) -> Result<()> {
    let is_decided = mirror::is_decided(candidate, snapshot);
    if is_decided || !terminal::is_interactive() || !mirror::is_possible(candidate, snapshot)? {
        return Ok(());
    }
    let is_on = dialoguer::Confirm::new().with_prompt(QUESTION).default(true).interact()?;
    mirror::set(candidate, snapshot, is_on, Front::Terminal)
}

/// What happens next, if the account is to be mirrored. Fails on a key that the mirror cannot use.
pub fn outlook(candidate: &Candidate, snapshot: &Snapshot) -> Result<Option<String>> {
    let note = slow_filling(&candidate.manifest.name).unwrap_or_default();
    let outlook = format!("Its mirror fills while mailbay serves, or at once with `mailbay sync`. {note}");
    Ok(mirror::is_on(candidate, snapshot)?.then(|| outlook.trim_end().into()))
}
