//! People, from the mail that was exchanged with them.

mod on_server;
mod ranking;

use std::sync::Arc;

use ranking::{Sought, contacts};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::Service;
use super::fan_out::Gathered;
use super::overview::with_caveats;
use super::sources::{Caveats, answer};
use crate::accounts::Account;
use crate::error::{Error, Result};
use crate::mirror::{Answer, Ask, Mirror, Need, View};
use crate::store::mirror::{Copies, Dealings};

const MAX_LIMIT: usize = 50;
const MAX_QUERY_CHARS: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ContactArguments {
    /// Part of a name or an address.
    query: String,
    account_name: Option<String>,
    /// Default 10.
    #[schemars(range(min = 1, max = 50))]
    limit: Option<usize>,
}

/// What one account knows, with warnings.
type Known = (Vec<Dealings>, Vec<String>);

impl Service {
    pub async fn find_contacts(&self, arguments: ContactArguments) -> Result<Value> {
        let limit = Some(arguments.limit.unwrap_or(10)).filter(|limit| (1..=MAX_LIMIT).contains(limit));
        let limit = limit.ok_or_else(|| Error::invalid(format!("`limit` must be from 1 to {MAX_LIMIT}.")))?;
        let sought = Sought::new(&arguments.query).filter(|_| arguments.query.chars().nth(MAX_QUERY_CHARS).is_none());
        let sought = sought.ok_or_else(|| {
            Error::invalid(format!(
                "`query` must be part of a name or an address, of up to {MAX_QUERY_CHARS} characters."
            ))
        })?;
        let ask = |account: Arc<Account>, deadline| known_to(self.mirror(&account), account, sought.clone(), deadline);
        let Gathered { results, errors } = self.gather(arguments.account_name.as_deref(), ask).await?;
        let (mut dealings, mut caveats) = (Vec::new(), Caveats::default());
        for (account, Answer { value: (found, warnings), lag }) in results {
            dealings.extend(found);
            caveats.add(&account, lag);
            caveats.warnings.extend(warnings.iter().map(|warning| format!("{}: {warning}", account.name)));
        }
        let mut contacts = contacts(dealings, &sought);
        if contacts.is_empty() {
            caveats.warnings.push("Nobody fits. Try a shorter part, or search_emails for a robot's address.".into());
        } else if contacts.len() > limit {
            caveats.warnings.push(format!("{} more people fit.", contacts.drain(limit..).count()));
        }
        with_caveats(json!({ "contacts": contacts }), &errors, &caveats)
    }
}

async fn known_to(
    mirror: Option<Mirror>,
    account: Arc<Account>,
    sought: Sought,
    deadline: Instant,
) -> Result<Answer<Known>> {
    // A mirror can answer while the server cannot even tell its own address.
    let own = account.own_addresses(deadline).await.ok();
    let is_other = move |address: &str| own.as_ref().is_none_or(|own| !own.has(address));
    let (part, is_wanted) = (sought.longest().to_owned(), is_other.clone());
    let read = move |copies: &Copies, view: &View| {
        let found = copies.dealings(&part, &is_wanted)?;
        let is_enough = view.is_whole_or_last_resort() || found.iter().any(|one| one.sent > 0);
        let recent = view.horizon.map(|_| "Only the mail within MIRROR_DAYS was counted.".to_owned());
        Ok(is_enough.then(|| (found, recent.into_iter().collect())))
    };
    let ask = Ask { bears_gaps: true, ..Ask::new(Need::Everything, deadline) };
    answer(mirror, ask, read, |deadline| on_server::dealings(&account, &sought, is_other, deadline)).await
}
