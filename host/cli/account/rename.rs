//! `mailbay account rename`

use super::terminal;
use crate::app::{App, Snapshot};
use crate::error::Result;
use crate::onboarding::{Candidate, Front, check_name};

/// Held mail, grants and the provider's store belong to the mailbox, so only the variables have to move.
pub fn run(app: &App, snapshot: &Snapshot, old: &str, new: &str) -> Result<()> {
    let (account, old) = (snapshot.accounts.named(old)?, Candidate::existing(app, snapshot, old)?);
    let new = Candidate::new(app, snapshot, &account.kind, new.trim())?;
    check_name(&new, snapshot, "Pass another name", Front::Terminal)?;
    old.rename(&new)?;
    terminal::print(format!("Renamed {} to {} ({}).", old.name, new.name, snapshot.settings.env_file.display()));

    if account.problem().is_none() && !["USER", "ADDRESS", "TOKEN", "REFRESH_TOKEN"].iter().any(|key| old.has(key)) {
        terminal::print(
            "Warning: only its name told this mailbox from others. Run `mailbay plugin allow` again for each plugin \
             that was limited to it.",
        );
    }
    // What a workflow's setting means is known to the workflow alone, so none is changed.
    let variables = &snapshot.settings.variables;
    let names_it = |variable: &&str| {
        variables.list(variable).is_ok_and(|values| values.iter().any(|value| value.eq_ignore_ascii_case(&old.name)))
    };
    for variable in variables.names().filter(|name| name.starts_with("MAILBAY_PLUGIN_")).filter(names_it) {
        terminal::print(format!("Warning: {variable} ({}) still says {}.", variables.place(variable), old.name));
    }
    terminal::print(format!("Scripts, prompts and plugins' files that name {} need the new name.", old.name));
    Ok(())
}
