//! Counts of mail, by sender and the like.

use std::cmp::Reverse;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::Service;
use super::criteria::{needs_mirror, with_mirror_advice};
use super::fan_out::Gathered;
use super::filter_arguments::{undescribed, with_filters};
use super::folders::in_folder;
use super::mirrored::Request;
use super::overview::with_caveats;
use super::sources::{Caveats, answer};
use super::summary::local_time;
use crate::abi::note;
use crate::accounts::Account;
use crate::error::{Error, Result};
use crate::mirror::{Answer, Ask, Mirror, View, unsearched_files};
use crate::store::mirror::{Copies, Counts, Filter, Grouping, Tally};

const MAX_LIMIT: usize = 200;

with_filters! {
    #[schemars(transform = undescribed)]
    pub struct CountArguments {
        group_by: Grouping,
        account_name: Option<String>,
        #[schemars(range(min = 1, max = 200))]
        limit: Option<usize>,
        #[serde(default)]
        fresh: bool,
    }
}

impl Service {
    pub async fn count_emails(&self, arguments: CountArguments) -> Result<Value> {
        let limit = Some(arguments.limit.unwrap_or(20)).filter(|limit| (1..=MAX_LIMIT).contains(limit));
        let limit = limit.ok_or_else(|| Error::invalid(format!("`limit` must be from 1 to {MAX_LIMIT}.")))?;
        let (filter, folder) = (arguments.filter()?, arguments.folder.clone());
        let request = Request { folder, filter, is_fresh: arguments.fresh, ..Request::default() };
        let ask = |account: Arc<Account>, deadline| {
            count(self.mirror(&account), account, request.clone(), arguments.group_by, deadline)
        };
        let Gathered { results, errors } = self.gather(arguments.account_name.as_deref(), ask).await?;
        let (mut all, mut caveats) = (Counts::default(), Caveats::default());
        for (account, Answer { value: counts, lag }) in results {
            counts.groups.iter().for_each(|(key, tally)| all.add(key, *tally));
            all.total += counts.total;
            caveats.add(&account, lag);
            caveats.warnings.extend(counts.warnings.iter().map(|warning| format!("{}: {warning}", account.name)));
        }
        let mut groups: Vec<_> = all.groups.iter().collect();
        groups.sort_unstable_by_key(|(key, tally)| (Reverse((tally.count, tally.newest)), *key));
        if groups.len() > limit {
            caveats.warnings.push(format!("`limit` left out {} more groups.", groups.drain(limit..).count()));
        }
        let shown = |(key, &Tally { count, unread, newest }): (&String, &Tally)| json!({ "key": note(key), "count": count, "unread": unread, "newest": local_time(newest) });
        let groups: Vec<_> = groups.into_iter().map(shown).collect();
        with_caveats(json!({ "groups": groups, "total": all.total }), &errors, &caveats)
    }
}

async fn count(
    mirror: Option<Mirror>,
    account: Arc<Account>,
    mut request: Request,
    grouping: Grouping,
    deadline: Instant,
) -> Result<Answer<Counts>> {
    let lacking = || with_mirror_advice(&account, needs_mirror("count_emails"));
    let mirror = mirror.ok_or_else(lacking)?;
    request.learn_own_addresses(&account, deadline).await?;
    let filter = request.filter.clone();
    let read = move |copies: &Copies, view: &View| {
        let recent = Filter { since: filter.since.max(view.horizon), ..filter.clone() };
        let mut counts = copies.count(&recent, view.folder, grouping)?;
        if recent.since != filter.since {
            counts.warnings.push("Only the mail within MIRROR_DAYS was counted.".into());
        }
        if view.folder.is_none() {
            counts.warnings.extend(copies.progress()?.warning);
        }
        if !filter.all_of.is_empty() || !filter.any_of.is_empty() {
            counts.warnings.extend(unsearched_files(copies, counts.total > 0)?);
        }
        Ok(Some(counts))
    };
    // The server cannot count, but it can tell that there is no such folder.
    let server = |deadline| {
        let (account, folder) = (&account, request.folder.clone());
        let check = move |folder: Option<String>| async move {
            let Some(folder) = folder else { return Ok(0) };
            account.provider()?.count_unread(&folder, deadline).await
        };
        async move { in_folder(account, folder, deadline, check).await.and_then(|_| Err(lacking())) }
    };
    answer(Some(mirror), Ask { bears_gaps: true, ..request.ask(deadline) }, read, server).await
}
