//! Lists and searches, newest first.

use jiff::Timestamp;
use mailbay_sdk::provider::{Criterion, Page, Query, unknown_criterion};
use mailbay_sdk::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{Call, Found, result_of};
use crate::email::Email;
use crate::mailboxes::Mailboxes;
use crate::session::Session;

const SECOND: i64 = 1000;

/// How far the first window looks beyond the page, to spare a round trip when a few messages share a moment.
const LOOK_AHEAD: usize = 20;

pub fn page(session: &Session, query: &Query) -> Result<Page> {
    let mailboxes = Mailboxes::get(session)?;
    let filter = filter(&mailboxes, query)?;
    let (hits, more) = query.select(candidates(session, &filter, query)?, Hit::key);

    let ids: Vec<_> = hits.iter().map(|hit| hit.id.as_str()).collect();
    let emails = Email::get_all(session, &ids, Email::call_with_summary)?;
    let mut page = Page { more, ..query.page(emails.iter().map(|email| email.summary(&mailboxes))) };
    if let Some(folder) = query.folder.as_deref() {
        // A message that is in several mailboxes was found in this one.
        let path = &mailboxes.find(folder)?.path;
        page.messages.iter_mut().for_each(|message| message.folder.clone_from(path));
    }
    if query.after.is_none() && query.criteria.iter().any(needs_index) && index_lags(session, &mailboxes, query)? {
        page.warnings
            .push("The server has not indexed the newest mail yet, so the search may have missed some.".into());
    }
    Ok(page)
}

pub fn ids(session: &Session, query: &Query) -> Result<Vec<String>> {
    let filter = filter(&Mailboxes::get(session)?, query)?;
    let mut ids = Vec::new();
    while ids.len() < query.limit as usize {
        let (method, arguments) = window(&filter, ids.last(), query.limit as usize - ids.len());
        let found: Window = session.call(method, arguments)?;
        let is_last = found.is_last();
        ids.extend(found.ids);
        if is_last {
            break;
        }
    }
    Ok(ids)
}

/// Enough matches to fill the page. A server orders the messages of one moment as it likes, and cannot go on from one
/// that is gone, so the moments at both ends of the page are read in full, to be ordered here.
fn candidates(session: &Session, filter: &Value, query: &Query) -> Result<Vec<Hit>> {
    let mut size = query.limit as usize + LOOK_AHEAD;
    let (mut hits, mut anchor) = (Vec::<Hit>::new(), None);
    loop {
        let mut answers = session.batch([
            window(filter, anchor.as_ref(), size.min(session.batch_size())),
            ("Email/get", json!({"#ids": result_of(0, "Email/query", "/ids"), "properties": ["receivedAt"]})),
        ])?;
        let mut found: Window = answers.take("Email/query")?;
        let mut new = answers.take::<Found<Hit>>("Email/get")?.list;
        new.retain(|hit| query.continues_with(hit.key()));
        new.sort_by_key(|hit| std::cmp::Reverse(hit.received_at));
        hits.extend(new);

        let page_end = hits.get((query.limit as usize).saturating_sub(1)).map(|hit| hit.received_at);
        if found.is_last() || page_end > hits.last().map(|hit| hit.received_at) {
            return Ok(hits);
        }
        (anchor, size) = (found.ids.pop(), session.batch_size());
    }
}

fn window(filter: &Value, anchor: Option<&String>, size: usize) -> Call {
    let sort = json!([{"property": "receivedAt", "isAscending": false}]);
    let mut arguments = json!({"filter": filter, "sort": sort, "limit": size, "calculateTotal": true});
    if let Some(anchor) = anchor {
        (arguments["anchor"], arguments["anchorOffset"]) = (json!(anchor), json!(1));
    }
    ("Email/query", arguments)
}

#[derive(Deserialize)]
struct Window {
    ids: Vec<String>,
    position: usize,
    total: Option<usize>,
}

impl Window {
    fn is_last(&self) -> bool {
        self.ids.is_empty() || self.total.is_some_and(|total| self.position.saturating_add(self.ids.len()) >= total)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hit {
    id: String,
    received_at: Timestamp,
}

impl Hit {
    fn key(&self) -> (i64, &str) {
        (self.received_at.as_millisecond(), &self.id)
    }
}

fn filter(mailboxes: &Mailboxes, query: &Query) -> Result<Value> {
    let mut conditions = vec![scope(mailboxes, query)?];
    if let Some(position) = &query.after {
        conditions.push(json!({"before": date(position.arrival.saturating_add(1))?}));
    }
    for criterion in &query.criteria {
        conditions.push(match criterion {
            Criterion::Text(text) => json!({"text": phrase(text)}),
            Criterion::Sender(text) => json!({"from": phrase(text)}),
            Criterion::Recipient(text) => {
                json!({"operator": "OR", "conditions": [{"to": phrase(text)}, {"cc": phrase(text)}]})
            }
            Criterion::Subject(text) => json!({"subject": phrase(text)}),
            Criterion::Since(moment) => json!({"after": date(*moment)?}),
            Criterion::Before(moment) => json!({"before": date(*moment)?}),
            Criterion::Unread => json!({"notKeyword": "$seen"}),
            Criterion::HasAttachment(has) => json!({"hasAttachment": has}),
            Criterion::Other((name, _)) => return Err(unknown_criterion(name)),
        });
    }
    Ok(all_of(conditions))
}

fn scope(mailboxes: &Mailboxes, query: &Query) -> Result<Value> {
    Ok(match (&query.folder, mailboxes.junk_and_trash()) {
        (Some(folder), _) => json!({"inMailbox": mailboxes.find(folder)?.id}),
        (None, left_out) if left_out.is_empty() => json!({}),
        (None, left_out) => json!({"inMailboxOtherThan": left_out}),
    })
}

fn all_of(mut conditions: Vec<Value>) -> Value {
    // Servers have a fast path for a plain mailbox listing.
    if conditions.len() == 1 { conditions.remove(0) } else { json!({"operator": "AND", "conditions": conditions}) }
}

/// Quoted, so that the user's words stay together and none is an operator (RFC 8621, section 4.4.1).
fn phrase(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\'', "\\'"))
}

/// Rounded up to the second, which is all that servers keep of an arrival time.
fn date(milliseconds: i64) -> Result<Timestamp> {
    let seconds = milliseconds.max(0).saturating_add(SECOND - 1) / SECOND;
    Timestamp::from_second(seconds).map_err(|_| Error::invalid("The date is too far in the future."))
}

fn needs_index(criterion: &Criterion) -> bool {
    matches!(criterion, Criterion::Text(_) | Criterion::Sender(_) | Criterion::Recipient(_) | Criterion::Subject(_))
}

/// A server such as Cyrus silently leaves out mail that it has not indexed. Looking for the newest message shows that.
fn index_lags(session: &Session, mailboxes: &Mailboxes, query: &Query) -> Result<bool> {
    let scope = scope(mailboxes, query)?;
    let get = json!({"#ids": result_of(0, "Email/query", "/ids"), "properties": ["from", "receivedAt"]});
    let newest: Value = session.batch([window(&scope, None, 1), ("Email/get", get)])?.take("Email/get")?;
    let newest = &newest["list"][0];
    let Some(sender) = newest["from"][0]["email"].as_str().filter(|sender| sender.contains('@')) else {
        return Ok(false);
    };
    let probe = all_of(vec![scope, json!({"from": phrase(sender), "after": newest["receivedAt"]})]);
    let (method, arguments) = window(&probe, None, 1);
    Ok(session.call::<Window>(method, arguments)?.ids.is_empty())
}
