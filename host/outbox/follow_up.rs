//! What follows a send. Each step is safe to repeat, and a failed one is only a warning: the mail has gone.

use std::time::Duration;

use tokio::time::Instant;

use super::Details;
use crate::abi::Outgoing;
use crate::accounts::Account;
use crate::error::{Kind, Result};

const FOLLOW_UP_TIME: Duration = Duration::from_secs(2 * 60);

/// Gives the warnings.
pub async fn follow_up(account: &Account, mail: &Outgoing, details: &Details) -> Vec<String> {
    let deadline = Instant::now() + FOLLOW_UP_TIME;
    let mut outcomes = Vec::new();
    if let Some(id) = &details.mark_read {
        outcomes
            .push(("the mail that it answers was not marked as read", mark(account, id, "mark_read", deadline).await));
    }
    if let Some(id) = &details.mark_answered {
        let marked = unless(mark(account, id, "mark_answered", deadline).await, &[Kind::Unsupported, Kind::NotFound]);
        outcomes.push(("the mail that it answers was not marked as answered", marked));
    }
    outcomes.push(("no copy was filed in Sent", async { account.provider()?.file_copy(mail, deadline).await }.await));
    if let Some(id) = &details.draft {
        let discarded = async { account.provider()?.discard_draft(id, deadline).await }.await;
        outcomes.push(("its draft is still there", unless(discarded, &[Kind::NotFound])));
    }
    let warning =
        |(effect, outcome): (&str, Result<()>)| Some(format!("The mail was sent, but {effect}. {}", outcome.err()?));
    outcomes.into_iter().filter_map(warning).collect()
}

async fn mark(account: &Account, id: &str, action: &str, deadline: Instant) -> Result<()> {
    let outcomes = account.provider()?.modify(&[id.into()], action, None, deadline).await?;
    outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))
}

fn unless(outcome: Result<()>, harmless: &[Kind]) -> Result<()> {
    outcome.or_else(|error| if harmless.contains(&error.kind) { Ok(()) } else { Err(error) })
}
