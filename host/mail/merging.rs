//! Merges the accounts' matches into one page, and says where the next begins.

use std::cmp::Reverse;

use base64::prelude::*;
use serde::{Deserialize, Serialize};

use super::fan_out::Gathered;
use super::matches::{Match, Matches};
use super::sources::Caveats;
use super::summary::Summary;
use crate::abi::Position;
use crate::error::{Error, Result};
use crate::mirror::Answer;
use crate::os::now;

/// Stands in a cursor's place for the account, whose names are in upper case.
const RANKED: &str = "relevance";
/// How far pages by relevance go.
const MAX_RANK: u32 = 500;
const MAX_NEAR_WORDS: usize = 5;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Emails {
    emails: Vec<Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    total_is_lower_bound: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    did_you_mean: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<Error>,
    #[serde(flatten)]
    pub(super) caveats: Caveats,
}

/// A place in the merged order: newest first, then by account, then in the provider's own order.
/// New mail lands before it, so paging neither skips nor repeats.
#[derive(Clone, Serialize, Deserialize)]
struct Cursor(i64, String, String);

pub struct Paging {
    cursor: Option<Cursor>,
    /// For pages by relevance: how many have been given before. The cursor's time then keeps new mail out.
    skipped: Option<u32>,
    limit: u32,
}

type Rows = Vec<(Cursor, Match)>;

impl Paging {
    pub fn new(cursor: Option<&str>, is_ranked: bool, limit: u32) -> Result<Self> {
        let cursor = cursor.map(Cursor::decode).transpose()?;
        let skipped = match &cursor {
            None => is_ranked.then_some(0),
            Some(Cursor(_, kind, rank)) => rank.parse().ok().filter(|rank| kind == RANKED && *rank <= MAX_RANK),
        };
        if skipped.is_some() != is_ranked {
            return Err(
                Error::invalid("That cursor is for another `sort`.").suggest("Pass the same arguments for each page.")
            );
        }
        Ok(Self { cursor, skipped, limit })
    }

    /// Where an account's part begins, and how many it must give.
    pub fn window_in(&self, account: &str) -> (Option<Position>, u32) {
        match self.skipped {
            Some(skipped) => {
                (self.cursor.as_ref().map(|cursor| Position { arrival: cursor.0, id: None }), skipped + self.limit)
            }
            None => (self.cursor.as_ref().map(|cursor| cursor.position_in(account)), self.limit),
        }
    }

    pub fn merge(&self, Gathered { results, errors }: Gathered<Answer<Matches>>) -> Emails {
        let is_counted = results.iter().any(|(_, answer)| answer.value.total.is_some());
        let total_is_lower_bound = is_counted && !errors.is_empty();
        let mut page = Emails { total: is_counted.then_some(0), total_is_lower_bound, errors, ..Emails::default() };
        let (mut rows, mut ends) = (Vec::new(), Vec::new());
        for (account, Answer { value: matches, lag }) in results {
            if let Some(total) = &mut page.total {
                let is_short = self.cursor.is_some() || matches.end.is_some() || !matches.warnings.is_empty();
                let (count, is_lower_bound) = matches.total.unwrap_or((matches.found.len(), is_short));
                *total += count;
                page.total_is_lower_bound |= is_lower_bound || lag.warning.is_some();
            }
            page.caveats.add(&account, lag);
            let near_words: Vec<_> =
                matches.near_words.into_iter().filter(|word| !page.did_you_mean.contains(word)).collect();
            page.did_you_mean.extend(near_words);
            let place = |arrival, id| Cursor(arrival, account.name.clone(), id);
            rows.extend(matches.found.into_iter().map(|mail| (place(mail.arrival, mail.id.clone()), mail)));
            ends.extend(matches.end.and_then(|end| Some(place(end.arrival, end.id?))));
            let cut = "Much mail of similar addresses was passed over, so this page is short. nextCursor continues it.";
            let troubles = matches.warnings.into_iter().chain(matches.is_cut_short.then(|| cut.into()));
            page.caveats.warnings.extend(troubles.map(|warning| format!("{}: {warning}", account.name)));
        }
        let end = match self.skipped {
            Some(skipped) => self.cut_by_rank(&mut rows, skipped, !ends.is_empty(), &mut page.caveats.warnings),
            None => self.cut_by_time(&mut rows, ends),
        };
        page.next_cursor = end.as_ref().map(Cursor::encode);
        page.did_you_mean.truncate(if rows.is_empty() { MAX_NEAR_WORDS } else { 0 });
        page.caveats.warnings.extend(rows.iter_mut().flat_map(|(_, mail)| std::mem::take(&mut mail.warnings)));
        Emails { emails: rows.into_iter().map(|(_, mail)| mail.summary).collect(), ..page }
    }

    fn cut_by_time(&self, rows: &mut Rows, ends: Vec<Cursor>) -> Option<Cursor> {
        // Past the end of an account that has more, some of its mail would be missing.
        let horizon = ends.into_iter().min_by_key(Cursor::order);
        rows.sort_by_cached_key(|(place, _)| place.order());
        rows.retain(|(place, _)| horizon.as_ref().is_none_or(|horizon| place.order() <= horizon.order()));
        let is_cut = rows.len() > self.limit as usize;
        rows.truncate(self.limit as usize);
        if is_cut { rows.last().map(|(place, _)| place.clone()) } else { horizon }
    }

    fn cut_by_rank(&self, rows: &mut Rows, skipped: u32, has_more: bool, warnings: &mut Vec<String>) -> Option<Cursor> {
        let newest = rows.iter().map(|(place, _)| place.0).fold(now(), i64::max);
        rows.sort_by_cached_key(|(place, mail)| (Reverse(mail.score), place.order()));
        let end = skipped + self.limit;
        let has_more = has_more || rows.len() > end as usize;
        rows.truncate(end as usize);
        rows.drain(..rows.len().min(skipped as usize));
        warnings.extend(
            (has_more && end > MAX_RANK).then(|| "Pages by relevance end here. Add a word or a filter.".into()),
        );
        let time = self.cursor.as_ref().map_or(newest, |cursor| cursor.0);
        (has_more && end <= MAX_RANK).then(|| Cursor(time, RANKED.into(), end.to_string()))
    }
}

impl Emails {
    pub(super) fn is_empty(&self) -> bool {
        self.emails.is_empty() && self.next_cursor.is_none()
    }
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
