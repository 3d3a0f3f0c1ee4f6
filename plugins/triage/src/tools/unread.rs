use std::rc::Rc;

use mailbay_sdk::{Error, ErrorKind, Result, cache, host};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::business::Business;
use crate::enquiry::Enquiry;
use crate::inbox::{Inbox, concerns_all_mail};
use crate::{config, retention};

pub const NAME: &str = "get_unread_emails";

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 100;
/// A result holds its page twice, and may have 1 MB.
const FULL_PAGE_BYTES: usize = 350_000;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// 20 by default
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
    /// The last result's nextCursor
    cursor: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<Value> {
    let limit = arguments.limit.unwrap_or(DEFAULT_LIMIT);
    if !(1..=MAX_LIMIT).contains(&limit) {
        return Err(Error::invalid(format!("limit must be from 1 to {MAX_LIMIT}.")));
    }
    let reserve = host::time_left() / 2;
    let (business, inbox) = (config::business()?, Rc::new(Inbox::open()?));
    retention::tidy();
    let queue = queue(&inbox, &business, arguments.cursor.as_deref())?;

    let (mut emails, mut errors, mut next) = (Vec::new(), Vec::new(), None);
    let mut bytes = 0;
    for (position, id) in queue.lines().enumerate() {
        let is_full = emails.len() + errors.len() == limit || bytes >= FULL_PAGE_BYTES;
        if is_full || (position > 0 && host::time_left() < reserve) {
            next = Some(id);
            break;
        }
        if inbox.is_settled(id)? {
            continue;
        }
        match waiting(id, &inbox, &business) {
            Ok(email) => emails.extend(email.inspect(|email| bytes += email.to_string().len())),
            Err(error) if error.kind == ErrorKind::NotFound => {}
            Err(error) if concerns_all_mail(&error) && emails.is_empty() => return Err(error),
            Err(error) if concerns_all_mail(&error) => {
                next = Some(id);
                break;
            }
            Err(error) => errors.push(json!({"id": id, "message": error.message})),
        }
    }
    let mut page = json!({"emails": emails});
    if let Some(id) = next {
        page["nextCursor"] = json!(id);
    }
    if !errors.is_empty() {
        page["errors"] = json!(errors);
    }
    Ok(page)
}

/// The ids still to go, one a line. A cursor is the next id. The first page's list
/// is kept for the others, since searching anew for each would take quadratic time.
fn queue(inbox: &Inbox, business: &Business, cursor: Option<&str>) -> Result<String> {
    let key = format!("queue/{}", inbox.address());
    let from_cursor = |ids: &str| Some(ids[ids.find(&format!("\n{}\n", cursor?))? + 1..].to_owned());
    if let Some(rest) = cache::get(&key).and_then(|ids| from_cursor(str::from_utf8(&ids).ok()?)) {
        return Ok(rest);
    }
    let ids: String = inbox.candidates(&business.inbox)?.into_iter().map(|id| id + "\n").collect();
    let framed = format!("\n{ids}");
    cache::set(&key, framed.as_bytes());
    Ok(from_cursor(&framed).unwrap_or(ids))
}

fn waiting(id: &str, inbox: &Rc<Inbox>, business: &Rc<Business>) -> Result<Option<Value>> {
    let mail = inbox.read(id)?;
    let enquiry = Enquiry::of(&mail, Rc::clone(business), Rc::clone(inbox))?;
    let summary = mail.summary;
    if enquiry.is_too_old() || !(summary.is_unread || business.inbox.include_read) {
        return Ok(None);
    }
    if enquiry.is_handled()? || (!summary.is_unread && inbox.has_answered(id)?) {
        inbox.settle(id)?;
        return Ok(None);
    }
    let mut email = json!({
        "id": id,
        "from": summary.from,
        "subject": summary.subject,
        "body": mail.body,
        "date": summary.date,
        "automated": enquiry.automated.is_some(),
    });
    if let Some(reason) = enquiry.automated {
        email["automatedBecause"] = json!(reason);
    }
    let attachments = enquiry.attachments()?;
    if !attachments.is_empty() {
        email["attachments"] = json!(attachments);
    }
    Ok(Some(email))
}
