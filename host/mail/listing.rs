//! Lists and searches.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::Instant;

use super::filter_arguments::with_filters;
use super::folders::in_folder;
use super::merging::{Emails, Paging};
use super::mirrored::{Purpose, Request};
use super::sources::answer;
use super::{Service, matches};
use crate::abi::Query;
use crate::accounts::Account;
use crate::error::{Error, Kind, Result};
use crate::mirror::{Ask, View};
use crate::runtime::Ability;
use crate::store::mirror::{Copies, Filter, Window};

const MAX_IDS: u32 = 100_000;
/// The page size when a provider can list ids only by listing messages.
const IDS_PAGE: u32 = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListArguments {
    account_name: Option<String>,
    /// Default 20.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<u32>,
    /// A folder's name or role (inbox, sent, drafts, archive, junk, trash). Default INBOX.
    folder: Option<String>,
    #[serde(default)]
    unread_only: bool,
    /// The previous page's nextCursor.
    cursor: Option<String>,
    /// Ask the server first, even if the local mirror is current.
    #[serde(default)]
    fresh: bool,
}

with_filters! {
    pub struct SearchArguments {
        account_name: Option<String>,
        /// Default 10.
        #[schemars(range(min = 1, max = 50))]
        limit: Option<u32>,
        /// Default newest.
        sort: Option<Sort>,
        /// The previous page's nextCursor.
        cursor: Option<String>,
        /// Ask the server first, even if the local mirror is current.
        #[serde(default)]
        fresh: bool,
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Sort {
    Newest,
    Relevance,
}

impl Service {
    pub async fn list_emails(&self, arguments: ListArguments) -> Result<Emails> {
        let request = Request {
            folder: arguments.folder.or(Some("INBOX".into())),
            filter: Filter { is_unread: arguments.unread_only, ..Filter::default() },
            limit: limit(arguments.limit, 20, 100)?,
            is_fresh: arguments.fresh,
            ..Request::default()
        };
        self.page(arguments.account_name.as_deref(), request, arguments.cursor.as_deref()).await
    }

    pub async fn search_emails(&self, arguments: SearchArguments) -> Result<Emails> {
        let filter = arguments.filter()?;
        if filter == Filter::default() && arguments.folder.is_none() {
            return Err(Error::invalid("A search needs a `query` or a filter.")
                .suggest("To see the newest mail, use list_emails."));
        }
        let request = Request {
            folder: arguments.folder.clone(),
            filter,
            limit: limit(arguments.limit, 10, 50)?,
            after: None,
            kind: if arguments.sort == Some(Sort::Relevance) { Purpose::Ranking } else { Purpose::Search },
            is_fresh: arguments.fresh,
        };
        let mut page = self.page(arguments.account_name.as_deref(), request, arguments.cursor.as_deref()).await?;
        if page.is_empty() && arguments.cursor.is_none() {
            page.caveats.warnings.extend(arguments.hints());
        }
        Ok(page)
    }

    pub(super) async fn page(
        &self,
        account_name: Option<&str>,
        request: Request,
        cursor: Option<&str>,
    ) -> Result<Emails> {
        let paging = Paging::new(cursor, request.kind == Purpose::Ranking, request.limit)?;
        let ask = |account: Arc<Account>, deadline| {
            let (after, limit) = paging.window_in(&account.name);
            let mirror = self.mirror(&account);
            Request { after, limit, ..request.clone() }.find(account, mirror, deadline)
        };
        let gathered = self.gather(account_name, ask).await?;
        for (account, matches) in &gathered.results {
            self.accounts.note_listed(account, matches.value.found.iter().map(|mail| &*mail.id));
        }
        Ok(paging.merge(gathered))
    }

    /// The ids of one account's matching mail, newest first.
    pub async fn ids(&self, arguments: SearchArguments, limit: u32) -> Result<Vec<String>> {
        let account = self.accounts.named(arguments.account_name.as_deref().unwrap_or("ALL"))?;
        let (filter, limit) = (arguments.filter()?, limit.min(MAX_IDS));
        let folder = arguments.folder.or(Some("INBOX".into()));
        let request =
            Request { folder, filter: filter.clone(), limit, is_fresh: arguments.fresh, ..Request::default() };
        // A list of ids has no room for a warning, so only a mirror that is whole and current may give one.
        let read = move |copies: &Copies, view: &View| {
            let window = Window { folder: view.folder, after: None, limit: limit as usize, is_counted: false };
            let is_whole = view.horizon.is_none() && !view.is_last_resort && filter.awaiting.is_none();
            let hits = is_whole.then(|| copies.newest(&filter, &window)).transpose()?;
            Ok(hits
                .filter(|hits| hits.warnings.is_empty())
                .map(|hits| hits.hits.into_iter().map(|hit| hit.id).collect()))
        };
        let ask = Ask { bears_gaps: false, ..request.ask(self.deadline) };
        let found =
            answer(self.mirror(&account), ask, read, |deadline| ids_on_server(&account, &request, IDS_PAGE, deadline));
        Ok(account.track(found).await?.value.into_iter().take(limit as usize).collect())
    }
}

pub async fn ids_on_server(
    account: &Arc<Account>,
    request: &Request,
    page_size: u32,
    deadline: Instant,
) -> Result<Vec<String>> {
    let ((mut query, people), provider) = (request.query()?, account.provider()?);
    if provider.can(Ability::Index) && people.is_empty() && query.folder.is_some() {
        let ids = |folder| {
            let query = Query { folder, ..query.clone() };
            async move { provider.ids(&query, deadline).await }
        };
        return in_folder(account, query.folder.clone(), deadline, ids).await;
    }
    let mut ids = Vec::new();
    query.limit = request.limit.min(page_size);
    loop {
        let page = matches::find(account, query.clone(), &people, deadline).await?;
        if let Some(warning) = page.warnings.into_iter().next() {
            return Err(Error::new(Kind::Busy, warning));
        }
        ids.extend(page.found.into_iter().map(|mail| mail.id));
        query.after = page.end;
        if query.after.is_none() || ids.len() >= request.limit as usize {
            return Ok(ids);
        }
    }
}

fn limit(given: Option<u32>, default: u32, most: u32) -> Result<u32> {
    let limit = Some(given.unwrap_or(default)).filter(|limit| (1..=most).contains(limit));
    limit.ok_or_else(|| Error::invalid(format!("`limit` must be from 1 to {most}.")).suggest("Use `cursor` for more."))
}
