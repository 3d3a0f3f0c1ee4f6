//! What a provider that exports `changes` must do, so that a mirror answers as the provider would.

use std::collections::BTreeSet;

use super::feed::Feed;
use super::mailbox::{Mailbox, SAMPLE_SIZE, ids};
use super::report::{Outcome, Report, require, skip};
use crate::abi::{Content, Message, Standing};
use crate::decode::Mail;
use crate::error::Kind;
use crate::runtime::Ability;

/// A wait may end early now and then, but not always.
const WAITS: usize = 3;

/// Gives the inbox's feed, for the check that changes mail.
pub async fn check<'a>(mailbox: &'a Mailbox<'a>, report: &mut Report) -> Option<Feed<'a>> {
    let mut feed = report.prerequisite("the mirror's outline agrees with the folders", outline(mailbox)).await;
    report.check("changes from the start name what the list shows", listing(mailbox, &mut feed)).await;
    report.check("copies agree with the list and a fetch", copies(mailbox, &mut feed)).await;
    report.check("a copy of an unknown id is refused", unknown(mailbox, &mut feed)).await;
    report.check("waiting ends quietly when nothing changes", quiet(mailbox, &mut feed)).await;
    feed
}

pub fn opened<'a, 'b>(mailbox: &Mailbox, feed: &'b mut Option<Feed<'a>>) -> Outcome<&'b mut Feed<'a>> {
    mailbox.needs(Ability::Changes)?;
    feed.as_mut().ok_or_else(|| skip("The outline gave no scope for the inbox."))
}

async fn outline<'a>(mailbox: &'a Mailbox<'a>) -> Outcome<Feed<'a>> {
    mailbox.needs(Ability::Changes)?;
    let (feed, folders) = (Feed::open(mailbox).await?, mailbox.folders().await?);
    let outlined: Vec<_> = feed.outline.folders.iter().map(|place| (&place.name, &place.role)).collect();
    let listed: Vec<_> = folders.iter().map(|folder| (&folder.name, &folder.role)).collect();
    require!(outlined == listed, "The outline has {outlined:?}, but `folders` gives {listed:?}.");

    let (scopes, mut keys) = (&feed.outline.scopes, BTreeSet::new());
    require!(scopes.first().is_some_and(|scope| scope.key == feed.scope), "The inbox's scope is not the first.");
    for place in &feed.outline.folders {
        require!(keys.insert(&place.key), "Two folders have the key {:?}.", place.key);
        let is_known = place.scope.iter().all(|key| scopes.iter().any(|scope| scope.key == *key));
        require!(is_known, "{:?} names a scope that the outline lacks.", place.name);
    }
    Ok(feed)
}

async fn listing(mailbox: &Mailbox<'_>, feed: &mut Option<Feed<'_>>) -> Outcome {
    let feed = opened(mailbox, feed)?;
    let entries = feed.catch_up().await?;
    for message in &feed.messages {
        let Some(entry) = entries.get(&message.id) else { return Err(feed.missed(&message.id)) };
        let fits = entry.arrival.is_none_or(|arrival| arrival == message.arrival);
        require!(fits, "{} arrived at {}, but its entry says {:?}.", message.id, message.arrival, entry.arrival);
        entry.standing.iter().try_for_each(|standing| stands(feed, standing, message))?;
    }
    let listed = ids(&mailbox.sample);
    let filed =
        entries.values().filter(|entry| entry.standing.as_ref().is_some_and(|it| it.folders.contains(&feed.inbox)));
    let surplus: Vec<_> = filed.map(|entry| entry.id.as_str()).filter(|id| !listed.contains(id)).collect();
    require!(surplus.is_empty() || listed.len() == SAMPLE_SIZE, "{surplus:?} stand in the inbox, but not in its list.");

    let digits = |part: &str| if feed.outline.numeric_ids { part.len() } else { 0 };
    let is_gap = |letter| feed.outline.numeric_ids && letter == '-';
    let rank = |id: &str| id.split(is_gap).map(|part| (digits(part), part.to_owned())).collect::<Vec<_>>();
    let is_in_order = feed.messages.iter().rev().is_sorted_by_key(|message| (message.arrival, rank(&message.id)));
    require!(is_in_order, "The list is {listed:?}, which is not by falling id as `numeric-ids` has it.");
    Ok(())
}

async fn copies(mailbox: &Mailbox<'_>, feed: &mut Option<Feed<'_>>) -> Outcome {
    let feed = opened(mailbox, feed)?;
    mailbox.newest()?;
    let copies = feed.copy(&ids(&mailbox.sample)).await?;
    for ((copy, fetched), listed) in copies.into_iter().zip(&feed.messages).zip(&mailbox.sample) {
        let (copy, id) = (copy?, &fetched.id);
        let (given, wanted) = ((&copy.message.id, copy.message.arrival), (id, fetched.arrival));
        require!(given == wanted, "The copy's id and arrival are {given:?}, but a fetch gives {wanted:?}.");
        stands(feed, &copy.standing, fetched)?;
        let is_raw = |message: &Message| matches!(message.content, Content::Raw(_));
        require!(!is_raw(&copy.message) || is_raw(fetched), "{id} is copied whole, though a fetch gives its parts.");

        let (mail, original) = (Mail::parse(copy.message.content), Mail::parse(fetched.content.clone()));
        require!(mail.headers() == original.headers(), "The copy of {id} has other headers than a fetch.");
        let is_whole = mail.missing_text_parts().is_empty() && original.missing_text_parts().is_empty();
        require!(!is_whole || mail.body().plain == original.body().plain, "The copy of {id} has another text.");
        let has_attachments = copy.has_attachments.or(copy.message.has_attachments).unwrap_or(mail.has_attachments());
        require!(has_attachments == listed.has_attachments, "The copy and the list disagree on {id}'s attachments.");
    }
    Ok(())
}

fn stands(feed: &Feed, standing: &Standing, fetched: &Message) -> Outcome {
    let id = &fetched.id;
    require!(standing.folders.contains(&feed.inbox), "{id} is in the inbox, but stands in {:?}.", standing.folders);
    for mark in ["unread", "flagged", "answered", "draft"].map(String::from) {
        let agrees = standing.marks.contains(&mark) == fetched.marks.contains(&mark);
        require!(agrees, "{id} stands as {:?}, but a fetch gives {:?}.", standing.marks, fetched.marks);
    }
    Ok(())
}

async fn unknown(mailbox: &Mailbox<'_>, feed: &mut Option<Feed<'_>>) -> Outcome {
    let copies = opened(mailbox, feed)?.copy(&["nosuchmessage", &mailbox.newest()?.id]).await?;
    let kinds: Vec<_> = copies.iter().map(|copy| copy.as_ref().err().map(|error| error.kind)).collect();
    require!(kinds == [Some(Kind::NotFound), None], "An unknown and a known id gave the errors {kinds:?}.");
    Ok(())
}

async fn quiet(mailbox: &Mailbox<'_>, feed: &mut Option<Feed<'_>>) -> Outcome {
    mailbox.needs(Ability::Push)?;
    let feed = opened(mailbox, feed)?;
    let mut has_news = true;
    for _ in 0..WAITS {
        feed.catch_up().await?;
        has_news = feed.wait().await?.ok_or_else(|| skip("The server has no push."))?;
        if !has_news {
            break;
        }
    }
    require!(!has_news, "{WAITS} waits in a row told of a change.");
    Ok(())
}
