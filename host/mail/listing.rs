//! Lists and searches: one page, merged over accounts.

use std::cmp::Reverse;
use std::sync::Arc;

use base64::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::filter::DateRange;
use super::summary::{Decoded, Summary};
use super::{Account, Service};
use crate::error::{Error, Result};
use crate::runtime::Ability;
use crate::runtime::abi::{Criterion, Position, Query, note};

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
    /// YYYY-MM-DD, included.
    pub(super) since: Option<String>,
    /// YYYY-MM-DD, excluded.
    pub(super) before: Option<String>,
    pub(super) from: Option<String>,
    pub(super) to: Option<String>,
    pub(super) subject: Option<String>,
    pub(super) has_attachment: Option<bool>,
    #[serde(default)]
    pub(super) unread_only: bool,
    /// A folder's name or role. Default: all but junk and trash.
    folder: Option<String>,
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

struct Row {
    place: Cursor,
    summary: Summary,
    warnings: Vec<String>,
}

struct AccountPage {
    rows: Vec<Row>,
    more: bool,
    warnings: Vec<String>,
}

impl Service {
    pub async fn list_emails(&self, arguments: ListArguments) -> Result<Emails> {
        let criteria = arguments.unread_only.then_some(Criterion::Unread).into_iter().collect();
        let query = query(arguments.folder.or(Some("INBOX".into())), criteria, limit(arguments.limit, 20, 100)?);
        self.page(arguments.account_name, query, arguments.cursor).await
    }

    pub async fn search_emails(&self, arguments: SearchArguments) -> Result<Emails> {
        let criteria = arguments.criteria()?;
        if criteria.is_empty() && arguments.folder.is_none() {
            return Err(Error::invalid("A search needs a `query` or a filter.")
                .suggest("To see the newest mail, use list_emails."));
        }
        let query = query(arguments.folder, criteria, limit(arguments.limit, 10, 50)?);
        self.page(arguments.account_name, query, arguments.cursor).await
    }

    /// The ids of one account's matching mail, newest first.
    pub async fn ids(&self, arguments: SearchArguments, limit: u32) -> Result<Vec<String>> {
        let account = self.accounts.named(arguments.account_name.as_deref().unwrap_or("ALL"))?;
        let limit = limit.min(MAX_IDS);
        let mut query = query(arguments.folder.clone().or(Some("INBOX".into())), arguments.criteria()?, limit);
        let collect = async {
            let provider = account.provider()?;
            if provider.can(Ability::Index) {
                return provider.ids(&query, self.deadline).await;
            }
            let mut ids = Vec::new();
            query.limit = limit.min(IDS_PAGE);
            loop {
                let page = provider.search(&query, self.deadline).await?;
                query.after =
                    page.messages.last().map(|last| Position { arrival: last.arrival, id: Some(last.id.clone()) });
                ids.extend(page.messages.into_iter().map(|message| message.id));
                if !page.more || query.after.is_none() || ids.len() >= limit as usize {
                    return Ok(ids);
                }
            }
        };
        Ok(account.track(collect).await?.into_iter().take(limit as usize).collect())
    }

    async fn page(&self, account_name: Option<String>, query: Query, cursor: Option<String>) -> Result<Emails> {
        let cursor = cursor.as_deref().map(Cursor::decode).transpose()?;
        let ask = |account: Arc<Account>, deadline| {
            let after = cursor.as_ref().map(|cursor| cursor.position_in(&account.name));
            account_page(account, Query { after, ..query.clone() }, deadline)
        };
        let gathered = self.gather(account_name.as_deref(), ask).await?;
        let pages = gathered.results.into_iter().map(|(_, page)| page).collect();
        Ok(merge(pages, query.limit as usize, gathered.errors))
    }
}

async fn account_page(account: Arc<Account>, query: Query, deadline: Instant) -> Result<AccountPage> {
    let page = account.provider()?.search(&query, deadline).await?;
    let more = page.more || page.messages.len() > query.limit as usize;
    let rows = page.messages.into_iter().take(query.limit as usize).map(Decoded::from).map(|message| Row {
        place: Cursor(message.arrival, account.name.clone(), message.id.clone()),
        summary: message.summary(&account),
        warnings: message.named_warnings(&account).collect(),
    });
    let warnings = page.warnings.iter().take(20).map(|warning| format!("{}: {}", account.name, note(warning)));
    Ok(AccountPage { rows: rows.collect(), more, warnings: warnings.collect() })
}

fn merge(pages: Vec<AccountPage>, limit: usize, errors: Vec<Error>) -> Emails {
    // Past the last row of an account that has more, some of its mail would be missing.
    let unfinished = pages.iter().filter(|page| page.more).filter_map(|page| page.rows.last());
    let horizon = unfinished.map(|row| row.place.order()).min();
    let (mut rows, mut warnings) = (Vec::new(), Vec::new());
    for page in pages {
        rows.extend(page.rows);
        warnings.extend(page.warnings);
    }
    rows.sort_by_cached_key(|row| row.place.order());
    let more = horizon.is_some() || rows.len() > limit;
    rows.retain(|row| horizon.as_ref().is_none_or(|horizon| row.place.order() <= *horizon));
    rows.truncate(limit);

    let next_cursor = rows.last().filter(|_| more).map(|last| last.place.encode());
    warnings.extend(rows.iter_mut().flat_map(|row| std::mem::take(&mut row.warnings)));
    Emails { emails: rows.into_iter().map(|row| row.summary).collect(), next_cursor, errors, warnings }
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
        #![proptest_config(crate::util::seeded())]

        #[test]
        fn a_cursor_is_whole_or_refused_property(arrival: i64, account: String, id: String, cut: prop::sample::Index) {
            let text = Cursor(arrival, account.clone(), id.clone()).encode();
            let read = Cursor::decode(&text).unwrap();
            prop_assert_eq!((read.0, read.1, read.2), (arrival, account, id));
            prop_assert!(Cursor::decode(&text[..cut.index(text.len())]).is_err());
        }
    }
}
