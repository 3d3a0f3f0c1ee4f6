//! Lists and searches: one page, merged over accounts.

use std::cmp::Reverse;
use std::sync::Arc;

use base64::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Service;
use super::filter::DateRange;
use super::folders::in_folder;
use super::matches::{self, Matches, People};
use super::summary::Summary;
use crate::abi::{Criterion, Position, Query};
use crate::accounts::Account;
use crate::error::{Error, Kind, Result};
use crate::runtime::Ability;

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
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchArguments {
    /// Words that must all occur in the subject, addresses or body; "a phrase" stays together. No operators.
    pub(super) query: Option<String>,
    account_name: Option<String>,
    /// Default 10.
    #[schemars(range(min = 1, max = 50))]
    limit: Option<u32>,
    pub(super) date_range: Option<DateRange>,
    /// YYYY-MM-DD or a time, included.
    pub(super) since: Option<String>,
    /// YYYY-MM-DD or a time, excluded.
    pub(super) before: Option<String>,
    pub(super) from: Option<String>,
    pub(super) to: Option<String>,
    pub(super) subject: Option<String>,
    pub(super) has_attachment: Option<bool>,
    #[serde(default)]
    pub(super) unread_only: bool,
    /// A folder's name or role. Default: all but junk and trash.
    pub(super) folder: Option<String>,
    /// The previous page's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Emails {
    emails: Vec<Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<Error>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

/// A place in the merged order: newest first, then by account, then in the provider's own order.
/// New mail lands before it, so paging neither skips nor repeats.
#[derive(Clone, Serialize, Deserialize)]
struct Cursor(i64, String, String);

impl Service {
    pub async fn list_emails(&self, arguments: ListArguments) -> Result<Emails> {
        let criteria = arguments.unread_only.then_some(Criterion::Unread).into_iter().collect();
        let query = query(arguments.folder.or(Some("INBOX".into())), criteria, limit(arguments.limit, 20, 100)?);
        self.page(arguments.account_name.as_deref(), query, People::default(), arguments.cursor.as_deref()).await
    }

    pub async fn search_emails(&self, arguments: SearchArguments) -> Result<Emails> {
        let (criteria, people) = arguments.criteria()?;
        if criteria.is_empty() && arguments.folder.is_none() {
            return Err(Error::invalid("A search needs a `query` or a filter.")
                .suggest("To see the newest mail, use list_emails."));
        }
        let query = query(arguments.folder.clone(), criteria, limit(arguments.limit, 10, 50)?);
        let mut page = self.page(arguments.account_name.as_deref(), query, people, arguments.cursor.as_deref()).await?;
        if page.emails.is_empty() && page.next_cursor.is_none() && arguments.cursor.is_none() {
            page.warnings.extend(arguments.hints());
        }
        Ok(page)
    }

    /// The ids of one account's matching mail, newest first.
    pub async fn ids(&self, arguments: SearchArguments, limit: u32) -> Result<Vec<String>> {
        let account = self.accounts.named(arguments.account_name.as_deref().unwrap_or("ALL"))?;
        let limit = limit.min(MAX_IDS);
        let (criteria, people) = arguments.criteria()?;
        let mut query = query(arguments.folder.or(Some("INBOX".into())), criteria, limit);
        let collect = async {
            let provider = account.provider()?;
            if provider.can(Ability::Index) && people.is_empty() {
                let ids = |folder| {
                    let query = Query { folder, ..query.clone() };
                    async move { provider.ids(&query, self.deadline).await }
                };
                return in_folder(&account, query.folder.clone(), self.deadline, ids).await;
            }
            let mut ids = Vec::new();
            query.limit = limit.min(IDS_PAGE);
            loop {
                let page = matches::find(&account, query.clone(), &people, self.deadline).await?;
                // A list of ids has no room for a warning, and must not pass for complete.
                if let Some(warning) = page.warnings.into_iter().next() {
                    return Err(Error::new(Kind::Busy, warning));
                }
                ids.extend(page.found.into_iter().map(|mail| mail.id));
                query.after = page.end;
                if query.after.is_none() || ids.len() >= limit as usize {
                    return Ok(ids);
                }
            }
        };
        Ok(account.track(collect).await?.into_iter().take(limit as usize).collect())
    }

    async fn page(
        &self,
        account_name: Option<&str>,
        query: Query,
        people: People,
        cursor: Option<&str>,
    ) -> Result<Emails> {
        let cursor = cursor.map(Cursor::decode).transpose()?;
        let ask = |account: Arc<Account>, deadline| {
            let after = cursor.as_ref().map(|cursor| cursor.position_in(&account.name));
            let (query, people) = (Query { after, ..query.clone() }, people.clone());
            async move { matches::find(&account, query, &people, deadline).await }
        };
        let gathered = self.gather(account_name, ask).await?;
        for (account, matches) in &gathered.results {
            self.accounts.note_listed(account, matches.found.iter().map(|mail| &*mail.id));
        }
        Ok(merge(gathered.results, query.limit as usize, gathered.errors))
    }
}

fn merge(pages: Vec<(Arc<Account>, Matches)>, limit: usize, errors: Vec<Error>) -> Emails {
    let (mut rows, mut ends, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for (account, page) in pages {
        let place = |arrival, id| Cursor(arrival, account.name.clone(), id);
        rows.extend(page.found.into_iter().map(|mail| (place(mail.arrival, mail.id.clone()), mail)));
        ends.extend(page.end.and_then(|end| Some(place(end.arrival, end.id?))));
        let cut = "Much mail of similar addresses was passed over, so this page is short. nextCursor continues it.";
        let troubles = page.warnings.into_iter().chain(page.is_cut_short.then(|| cut.into()));
        warnings.extend(troubles.map(|warning| format!("{}: {warning}", account.name)));
    }
    // Past the end of an account that has more, some of its mail would be missing.
    let horizon = ends.into_iter().min_by_key(Cursor::order);
    rows.sort_by_cached_key(|(place, _)| place.order());
    rows.retain(|(place, _)| horizon.as_ref().is_none_or(|horizon| place.order() <= horizon.order()));
    let is_cut = rows.len() > limit;
    rows.truncate(limit);

    let end = if is_cut { rows.last().map(|(place, _)| place) } else { horizon.as_ref() };
    let next_cursor = end.map(Cursor::encode);
    warnings.extend(rows.iter_mut().flat_map(|(_, mail)| std::mem::take(&mut mail.warnings)));
    Emails { emails: rows.into_iter().map(|(_, mail)| mail.summary).collect(), next_cursor, errors, warnings }
}

impl Cursor {
    fn order(&self) -> (Reverse<i64>, String) {
        (Reverse(self.0), self.1.clone())
    }

    fn position_in(&self, account: &str) -> Position {
        let Self(arrival, last_account, id) = self;
        match account.cmp(last_account) {
            std::cmp::Ordering::Less => Position { arrival: *arrival, id: None },
            std::cmp::Ordering::Equal => Position { arrival: *arrival, id: Some(id.clone()) },
            std::cmp::Ordering::Greater => Position { arrival: arrival.saturating_add(1), id: None },
        }
    }

    fn encode(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(serde_json::json!(self).to_string())
    }

    fn decode(text: &str) -> Result<Self> {
        let cursor = BASE64_URL_SAFE_NO_PAD.decode(text).ok().and_then(|json| serde_json::from_slice(&json).ok());
        cursor.ok_or_else(|| {
            Error::invalid("That is no cursor.").suggest("Pass the previous page's nextCursor unchanged.")
        })
    }
}

fn query(folder: Option<String>, criteria: Vec<Criterion>, limit: u32) -> Query {
    Query { folder, criteria, limit, after: None, extras: Vec::new() }
}

fn limit(given: Option<u32>, default: u32, most: u32) -> Result<u32> {
    let limit = Some(given.unwrap_or(default)).filter(|limit| (1..=most).contains(limit));
    limit.ok_or_else(|| Error::invalid(format!("`limit` must be from 1 to {most}.")).suggest("Use `cursor` for more."))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Cursor;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_cursor_is_whole_or_refused_property(arrival: i64, account: String, id: String, cut: prop::sample::Index) {
            let text = Cursor(arrival, account.clone(), id.clone()).encode();
            let read = Cursor::decode(&text).unwrap();
            prop_assert_eq!((read.0, read.1, read.2), (arrival, account, id));
            prop_assert!(Cursor::decode(&text[..cut.index(text.len())]).is_err());
        }
    }
}
