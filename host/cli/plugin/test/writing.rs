//! The checks that change a mailbox. Each runs only when the command line allows it.

use std::time::Duration;

use serde_json::{Value, json};

use super::Arguments;
use super::feed::Feed;
use super::mailbox::{Mailbox, Page, Summary, ids};
use super::mirroring::opened;
use super::report::{Outcome, Report, require, skip};
use crate::digest::random;
use crate::error::Error;
use crate::runtime::Ability;

const DELIVERY_POLLS: usize = 60;
const POLL_PAUSE: Duration = Duration::from_millis(500);

pub async fn check(mailbox: &Mailbox<'_>, feed: Option<Feed<'_>>, arguments: &Arguments, report: &mut Report) {
    let gate = |ability, allowed: bool, flag: &str| {
        mailbox.needs(ability)?;
        allowed.then_some(()).ok_or_else(|| skip(format!("Add {flag} to allow it.")))
    };
    let (organise, draft) = (Ability::Organise, Ability::Drafts);
    let write = |ability| gate(ability, arguments.write, "--write");
    report.check("marks are set and cleared", when(write(organise), marks(mailbox))).await;
    report.check("a change reaches the mirror", when(write(organise), followed(mailbox, feed))).await;
    report.check("mail moves to the archive and back", when(write(organise), moves(mailbox))).await;
    report.check("a draft is saved, replaced and trashed", when(write(draft), drafts(mailbox))).await;
    let send = gate(Ability::Send, arguments.send, "--send");
    report.check("mail is sent once, with one copy in Sent", when(send, sending(mailbox))).await;
}

async fn when(gate: Outcome, check: impl Future<Output = Outcome>) -> Outcome {
    gate?;
    check.await
}

async fn marks(mailbox: &Mailbox<'_>) -> Outcome {
    let id = &mailbox.newest()?.id;
    let has = async |mark| mailbox.fetch(id, false).await.map(|message| message.marks.iter().any(|it| it == mark));
    for (mark, set, clear) in [("unread", "mark_unread", "mark_read"), ("flagged", "flag", "unflag")] {
        let before = has(mark).await?;
        for wanted in [!before, before] {
            let action = if wanted { set } else { clear };
            modify(mailbox, id, action, None).await?;
            require!(has(mark).await? == wanted, "`{action}` did not change {id}.");
        }
    }
    let arguments = json!({"email_ids": ["nosuchmessage"], "action": "mark_read"});
    let outcome = mailbox.call::<Value>("modify_emails", arguments).await;
    require!(!outcome.is_ok_and(|result| result["errors"].is_null()), "An unknown id was reported as changed.");
    Ok(())
}

async fn followed(mailbox: &Mailbox<'_>, mut feed: Option<Feed<'_>>) -> Outcome {
    let (feed, email) = (opened(mailbox, &mut feed)?, mailbox.newest()?);
    let (action, undo) = if email.is_unread { ("mark_read", "mark_unread") } else { ("mark_unread", "mark_read") };
    feed.catch_up().await?;
    let before = feed.state().await?;
    modify(mailbox, &email.id, action, None).await?;
    let (has_news, after, entries) = (feed.wait().await, feed.state().await, feed.catch_up().await);
    modify(mailbox, &email.id, undo, None).await?;

    require!(has_news? != Some(false), "A wait told of no change after `{action}`.");
    require!(before.is_none() || after? != before, "The scope's state is still {before:?} after `{action}`.");
    let entry = entries?.remove(&email.id).ok_or_else(|| feed.missed(&email.id))?;
    let is_unread = entry.standing.map(|standing| standing.marks.iter().any(|mark| mark == "unread"));
    require!(is_unread != Some(email.is_unread), "The standing of {} does not show `{action}`.", email.id);
    Ok(())
}

async fn moves(mailbox: &Mailbox<'_>) -> Outcome {
    let email = mailbox.newest()?;
    let archived = modify(mailbox, &email.id, "archive", None).await?;
    let inbox_meanwhile = mailbox.list("inbox").await;
    let back = modify(mailbox, &archived, "move", Some("inbox")).await.map_err(|error| {
        error.suggest(format!("The mail {:?} is still in the archive. Move it back by hand.", email.subject))
    })?;
    require!(!ids(&inbox_meanwhile?).contains(&&*email.id), "{} stayed in the inbox when archived.", email.id);
    let expected = Summary { id: back, ..email.clone() };
    require!(mailbox.list("inbox").await?.contains(&expected), "The inbox does not show {expected:?} again.");
    Ok(())
}

async fn drafts(mailbox: &Mailbox<'_>) -> Outcome {
    let subject = unique_subject()?;
    let save = async |text, replaces: Option<&str>| {
        let saved =
            mailbox.call::<Value>("save_draft", json!({"subject": subject, "text": text, "draft_id": replaces}));
        saved.await.map(|saved| saved["id"].as_str().unwrap_or_default().to_owned())
    };
    let id = save("Second wording.", Some(&save("First wording.", None).await?)).await?;
    let saved = titled(mailbox, "drafts", &subject).await?;
    require!(ids(&saved) == [&id], "Drafts should hold {id} alone, but holds {:?}.", ids(&saved));

    if mailbox.needs(Ability::Organise).is_ok() {
        modify(mailbox, &id, "trash", None).await?;
        require!(titled(mailbox, "drafts", &subject).await?.is_empty(), "The trashed draft is still in Drafts.");
        require!(titled(mailbox, "trash", &subject).await?.len() == 1, "The trashed draft is not in the trash.");
    }
    Ok(())
}

async fn sending(mailbox: &Mailbox<'_>) -> Outcome {
    let own_address = mailbox.account.known_address().ok_or_else(|| skip("Set the account's ADDRESS."))?;
    let subject = unique_subject()?;
    let mail = json!({"to": own_address, "subject": subject, "text": "Sent by `mailbay plugin test`.\n.\nÅäö 日本語"});
    let outcome: Value = mailbox.call("send_email", mail).await?;
    if outcome["status"] == "held" {
        return Err(skip(format!("The outbox holds it as {}: {}", outcome["outboxId"], outcome["reason"])));
    }
    require!(outcome["status"] == "sent" && outcome["warnings"].is_null(), "The outcome was {outcome}.");
    let copies = titled(mailbox, "sent", &subject).await?.len();
    require!(copies == 1, "Sent holds {copies} copies.");

    for _ in 0..DELIVERY_POLLS {
        let arrived = titled(mailbox, "inbox", &subject).await?.len();
        require!(arrived <= 1, "It arrived {arrived} times.");
        if arrived == 1 {
            return Ok(());
        }
        tokio::time::sleep(POLL_PAUSE).await;
    }
    Err(skip("It was sent and filed, but has not reached the inbox yet."))
}

/// Gives the message's id after the change.
async fn modify(mailbox: &Mailbox<'_>, id: &str, action: &str, folder: Option<&str>) -> Result<String, Error> {
    let arguments = json!({"email_ids": [id], "action": action, "folder": folder});
    let result: Value = mailbox.call("modify_emails", arguments).await?;
    let changed = result["changed"].get(0).ok_or_else(|| Error::other(format!("`{action}` gave {result}.")))?;
    Ok(changed["newId"].as_str().unwrap_or(id).into())
}

/// By listing, since a server's search may lag.
async fn titled(mailbox: &Mailbox<'_>, folder: &str, subject: &str) -> Outcome<Vec<Summary>> {
    let page: Page = mailbox.call("list_emails", json!({"folder": folder})).await?;
    Ok(page.emails.into_iter().filter(|email| email.subject == subject).collect())
}

fn unique_subject() -> Outcome<String> {
    Ok(format!("mailbay plugin test {}", hex::encode(random::<4>()?)))
}
