//! Searches for mail that is known to be there, and for mail that cannot be.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::mailbox::{Mailbox, Page, Summary, ids};
use super::report::{Outcome, Report, require, skip};
use crate::decode::addresses_in;

const NONSENSE: &str = "qzxjvkwqzx";
const PAGE_SIZE: usize = 50;

pub async fn check(mailbox: &Mailbox<'_>, report: &mut Report) {
    report.check("search finds a word in any case", word(mailbox)).await;
    report.check("search finds a sender and a recipient", people(mailbox)).await;
    report.check("every criterion must hold", nonsense(mailbox)).await;
    report.check("`since` includes its moment, and `before` does not", dates(mailbox)).await;
    report.check("the attachment filter agrees with the list", attachments(mailbox)).await;
}

async fn word(mailbox: &Mailbox<'_>) -> Outcome {
    // The capitals of a letter such as ß are other letters.
    let is_word = |word: &&str| {
        word.len() > 3 && word.chars().all(|letter| letter.is_alphabetic() && letter.to_uppercase().len() == 1)
    };
    let found = mailbox.sample.iter().find_map(|email| Some((email, email.subject.split(' ').find(is_word)?)));
    let (email, word) = found.ok_or_else(|| skip("No subject of the newest mail has a plain word."))?;
    finds(mailbox, email, json!({"query": word.to_lowercase()})).await?;
    finds(mailbox, email, json!({"subject": word.to_uppercase(), "folder": "inbox"})).await
}

async fn people(mailbox: &Mailbox<'_>) -> Outcome {
    let found =
        mailbox.sample.iter().find_map(|email| Some((email, address(&email.from)?, address(email.to.first()?)?)));
    let (email, from, to) = found.ok_or_else(|| skip("None of the newest mail names both."))?;
    finds(mailbox, email, json!({"from": from, "folder": "inbox"})).await?;
    finds(mailbox, email, json!({"to": to, "folder": "inbox"})).await
}

async fn nonsense(mailbox: &Mailbox<'_>) -> Outcome {
    let unread_only = mailbox.newest()?.is_unread;
    for field in ["query", "from", "to", "subject"] {
        let page = search(mailbox, json!({field: NONSENSE, "folder": "inbox", "unread_only": unread_only})).await?;
        require!(page.emails.is_empty(), "A `{field}` of {NONSENSE:?} found {:?}.", ids(&page.emails));
    }
    Ok(())
}

async fn dates(mailbox: &Mailbox<'_>) -> Outcome {
    let email = mailbox.newest()?;
    let arrival = mailbox.fetch(&email.id, false).await?.arrival;
    let Ok(arrival) = jiff::Timestamp::from_millisecond(arrival) else { return Err(skip("Its arrival is no date.")) };
    let later = arrival.checked_add(SignedDuration::from_secs(1)).unwrap_or(arrival);
    finds(mailbox, email, json!({"since": arrival, "before": later, "folder": "inbox"})).await?;
    for filter in [json!({"before": arrival, "folder": "inbox"}), json!({"since": later, "folder": "inbox"})] {
        let page = search(mailbox, filter.clone()).await?;
        require!(!ids(&page.emails).contains(&&*email.id), "{filter} found {}, which arrived at {arrival}.", email.id);
    }
    Ok(())
}

async fn attachments(mailbox: &Mailbox<'_>) -> Outcome {
    mailbox.newest()?;
    for wanted in [true, false] {
        let Some(email) = mailbox.sample.iter().find(|email| email.has_attachments == wanted) else { continue };
        let filter = json!({"has_attachment": wanted, "folder": "inbox"});
        finds(mailbox, email, filter.clone()).await?;
        let wrong = search(mailbox, filter.clone()).await?.emails.into_iter().find(|it| it.has_attachments != wanted);
        require!(wrong.is_none(), "{filter} found {wrong:?}.");
    }
    Ok(())
}

async fn finds(mailbox: &Mailbox<'_>, email: &Summary, filter: Value) -> Outcome {
    let page = search(mailbox, filter.clone()).await?;
    let is_found = ids(&page.emails).contains(&&*email.id);
    // A provider that owns up to an incomplete search has done as it should. The host's hints name no account.
    let is_providers = |warning: &&String| warning.starts_with(&format!("{}: ", mailbox.account.name));
    if let Some(warning) = page.warnings.iter().find(is_providers).filter(|_| !is_found) {
        return Err(skip(warning));
    }
    if !is_found && page.emails.len() == PAGE_SIZE {
        return Err(skip(format!("{filter} matches too much newer mail to tell.")));
    }
    require!(is_found, "{filter} did not find {}, and gave no warning.", email.id);
    Ok(())
}

async fn search(mailbox: &Mailbox<'_>, mut filter: Value) -> Outcome<Page> {
    filter["limit"] = json!(PAGE_SIZE);
    Ok(mailbox.call("search_emails", filter).await?)
}

fn address(person: &str) -> Option<&str> {
    addresses_in(person).into_iter().find(|address| address.contains('@'))
}
