//! What every provider must do when it lists and fetches.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::mailbox::{Mailbox, Page, SAMPLE_SIZE, ids};
use super::report::{Outcome, Report, require, skip};
use crate::abi::Content;
use crate::error::Error;
use crate::runtime::Ability;

pub async fn check(mailbox: &Mailbox<'_>, report: &mut Report) {
    report.check("folders have names, roles and counts", folders(mailbox)).await;
    report.check("a folder is found by its name in any case", folder_names(mailbox)).await;
    report.check("paging neither skips nor repeats", paging(mailbox)).await;
    report.check("the unread count and filter agree with the list", unread(mailbox)).await;
    report.check("messages match the list, which is newest first", details(mailbox)).await;
    report.check("a message can be had whole", whole(mailbox)).await;
    report.check("an attachment downloads", attachment(mailbox)).await;
    report.check("ids come in the order of the list", index(mailbox)).await;
    report.check("a thread holds its message", thread(mailbox)).await;
    report.check("an unknown id or folder is refused", unknowns(mailbox)).await;
}

async fn folders(mailbox: &Mailbox<'_>) -> Outcome {
    let folders = mailbox.folders().await?;
    let mut names = BTreeSet::new();
    for folder in &folders {
        require!(names.insert(&folder.name), "Two folders are named {:?}.", folder.name);
        require!(folder.unread <= folder.total, "{:?} has more unread mail than mail.", folder.name);
    }
    let inbox = folders.iter().find(|folder| folder.role.as_deref() == Some("inbox"));
    let total = inbox.ok_or_else(|| Error::other("No folder has the role `inbox`."))?.total;
    let listed = mailbox.sample.len();
    require!(listed == total.min(SAMPLE_SIZE), "The inbox counts {total}, but a list of {SAMPLE_SIZE} gave {listed}.");
    Ok(())
}

async fn folder_names(mailbox: &Mailbox<'_>) -> Outcome {
    let folders = mailbox.folders().await?;
    for folder in folders.iter().filter(|folder| folder.total > 0).take(SAMPLE_SIZE) {
        let exact = mailbox.list(&folder.name).await?;
        require!(!exact.is_empty(), "{:?} counts {} mails, but lists none.", folder.name, folder.total);
        let lower = folder.name.to_lowercase();
        // A folder's exact name wins over any other reading of it.
        let aliases = [Some(&lower), folder.role.as_ref()].into_iter().flatten();
        for alias in aliases.filter(|alias| folders.iter().all(|other| other.name != **alias)) {
            require!(mailbox.list(alias).await? == exact, "{alias:?} and {:?} list different mail.", folder.name);
        }
    }
    Ok(())
}

async fn paging(mailbox: &Mailbox<'_>) -> Outcome {
    if mailbox.sample.len() < 3 {
        return Err(skip("The inbox needs three mails."));
    }
    let (mut paged, mut cursor) = (Vec::new(), None);
    for _ in 0..SAMPLE_SIZE / 2 {
        let page: Page = mailbox.call("list_emails", json!({"limit": 2, "cursor": cursor})).await?;
        paged.extend(page.emails);
        cursor = page.next_cursor;
        if cursor.is_none() {
            break;
        }
    }
    let (paged, listed) = (ids(&paged), ids(&mailbox.sample));
    require!(paged == listed, "Pages of two gave {paged:?}, but one page gave {listed:?}.");
    require!(BTreeSet::from_iter(&listed).len() == listed.len(), "An id occurs twice in {listed:?}.");
    Ok(())
}

async fn unread(mailbox: &Mailbox<'_>) -> Outcome {
    let page: Page = mailbox.call("list_emails", json!({"unread_only": true, "limit": SAMPLE_SIZE})).await?;
    let expected: Vec<_> = mailbox.sample.iter().filter(|email| email.is_unread).cloned().collect();
    let filtered = ids(&page.emails);
    let fits = page.emails.starts_with(&expected) && page.emails.iter().all(|email| email.is_unread);
    require!(fits, "The filter gave {filtered:?}, but the list's unread mail is {:?}.", ids(&expected));

    let count = mailbox.call::<Value>("get_unread_count", json!({})).await?["total"].as_u64().unwrap_or_default();
    require!(filtered.len() as u64 == count.min(SAMPLE_SIZE as u64), "It counts {count}, but lists {filtered:?}.");
    Ok(())
}

async fn details(mailbox: &Mailbox<'_>) -> Outcome {
    mailbox.newest()?;
    let mut arrivals = Vec::new();
    for listed in &mailbox.sample {
        let detail = mailbox.detail(&listed.id).await?;
        require!(detail.summary == *listed, "The list shows {listed:?}, but a fetch {:?}.", detail.summary);
        arrivals.push(detail.received_at);
    }
    require!(arrivals.iter().rev().is_sorted(), "The list's arrival times are {arrivals:?}.");
    Ok(())
}

async fn whole(mailbox: &Mailbox<'_>) -> Outcome {
    let message = mailbox.fetch(&mailbox.newest()?.id, true).await?;
    require!(matches!(message.content, Content::Raw(raw) if !raw.is_empty()), "With `whole`, content must be `raw`.");
    Ok(())
}

async fn attachment(mailbox: &Mailbox<'_>) -> Outcome {
    let email = mailbox.sample.iter().find(|email| email.has_attachments);
    let id = &email.ok_or_else(|| skip("None of the newest mail has one."))?.id;
    let listed = mailbox.detail(id).await?.attachments.pop();
    let listed = listed.ok_or_else(|| Error::other(format!("{id} is said to have attachments, but lists none.")))?;
    let arguments = json!({"email_id": id, "attachment_id": listed["attachmentId"], "save": true});
    let saved: Value = mailbox.call("get_attachment", arguments).await?;
    // The listed size may be an estimate.
    let [expected, size] = [&listed, &saved].map(|attachment| attachment["size"].as_u64().unwrap_or_default());
    require!(size.abs_diff(expected) <= expected / 10 + 64, "{id} lists {expected} bytes, but gave {size}.");
    Ok(())
}

async fn index(mailbox: &Mailbox<'_>) -> Outcome {
    mailbox.needs(Ability::Index)?;
    let arguments = serde_json::from_value(json!({"account_name": mailbox.account.name})).map_err(Error::from)?;
    let (indexed, listed) = (mailbox.service().ids(arguments, SAMPLE_SIZE as u32).await?, ids(&mailbox.sample));
    require!(indexed == listed, "`ids` gave {indexed:?}, but the list {listed:?}.");
    Ok(())
}

async fn thread(mailbox: &Mailbox<'_>) -> Outcome {
    mailbox.needs(Ability::Threads)?;
    let id = mailbox.newest()?.id.as_str();
    let thread: Page = mailbox.call("get_thread", json!({"email_id": id})).await?;
    let members = ids(&thread.emails);
    require!(members.iter().filter(|member| **member == id).count() == 1, "The thread of {id} is {members:?}.");
    Ok(())
}

async fn unknowns(mailbox: &Mailbox<'_>) -> Outcome {
    mailbox.refuses("get_email_detail", json!({"email_id": "nosuchmessage"})).await?;
    mailbox.refuses("list_emails", json!({"folder": "No such \"folder\""})).await?;
    mailbox.refuses("get_unread_count", json!({"folder": "No such folder"})).await
}

pub async fn nothing_is_marked(mailbox: &Mailbox<'_>) -> Outcome {
    if !mailbox.sample.iter().any(|email| email.is_unread) {
        return Err(skip("None of the newest mail is unread."));
    }
    for email in mailbox.sample.iter().filter(|email| email.is_unread) {
        require!(mailbox.detail(&email.id).await?.summary.is_unread, "{} is now marked as read.", email.id);
    }
    Ok(())
}
