//! Whether the server heeds a search's words. QQ Mail gives every mail as a match, so the first search under
//! each key travels with one for a word that no mail holds.

use mailbay_sdk::Result;

use super::filter::{Filter, Term, any_holds};
use crate::folders::Mailbox;
use crate::session::{Open, Session};
use crate::wire::{Command, Data, Replies, is_outage};

const NONSENSE: &str = "zqxj7vkw3mailbay9fhq";

#[derive(Default)]
pub struct Heed {
    /// The search keys that have been tried.
    tried: Vec<&'static str>,
    /// Those of them that were among some which matched nonsense.
    ignored: Vec<&'static str>,
}

impl Heed {
    pub fn ignores(&self, filter: &Filter) -> bool {
        names(filter).iter().any(|name| self.ignored.contains(name))
    }

    fn untried(&self, filter: &Filter) -> Vec<&'static str> {
        names(filter).into_iter().filter(|name| !self.tried.contains(name)).collect()
    }
}

/// As [`Session::read_in`], for commands that search by this filter.
pub fn search_in(
    session: &mut Session,
    folder: &Mailbox,
    filter: &Filter,
    commands: &[Command],
) -> Result<(Open, Replies)> {
    let untried = session.memory.heed.untried(filter);
    if untried.is_empty() {
        return session.read_in(folder, commands);
    }
    let (open, mut replies) = session.read_in(folder, &[&[trial(&untried)], commands].concat())?;
    replies.outcomes.remove(0);
    if replies.match_lists().next().is_none_or(Vec::is_empty) {
        if let Some(index) = replies.data.iter().position(|data| matches!(data, Data::Matches(_))) {
            replies.data.remove(index);
        }
        session.memory.heed.tried.extend(untried);
        return Ok((open, replies));
    }
    // A server that sends no line for an empty result looks the same, so the trial is repeated by itself.
    try_out(session, folder, filter)?;
    session.read_in(folder, commands)
}

/// Tries the filter's keys, if that is still to do, on a folder that holds mail.
pub fn try_out(session: &mut Session, folder: &Mailbox, filter: &Filter) -> Result<()> {
    let untried = session.memory.heed.untried(filter);
    if untried.is_empty() {
        return Ok(());
    }
    match session.read_in(folder, &[trial(&untried)])?.1.matches() {
        Ok(uids) if !uids.is_empty() => session.memory.heed.ignored.extend(&untried),
        Err(error) if is_outage(&error) => return Err(error),
        // A server that refuses a key does not ignore it.
        _ => {}
    }
    session.memory.heed.tried.extend(untried);
    Ok(())
}

/// Only the last message is looked at, which costs the server next to nothing.
fn trial(names: &[&str]) -> Command {
    Command::search(&Command::new("UID *").then(&any_holds(names, NONSENSE)))
}

fn names(filter: &Filter) -> Vec<&'static str> {
    let mut names: Vec<_> = filter.terms.iter().flat_map(Term::names).collect();
    names.sort_unstable();
    names.dedup();
    names
}
