//! Whole messages, their parts, and threads.

use mailbay_sdk::provider::{Body, Content, Message, Page, Threads};
use mailbay_sdk::{Error, Result, cache};
use serde::Deserialize;

use crate::Gmail;
use crate::api::{Call, fetch_all};
use crate::labels::{Folders, bin};
use crate::resource::{Data, Format, Payload, Resource, message_path};
use crate::summary::{Summary, thread_of};

/// Raw costs the same as parts and is exact, but it includes the attachments.
pub const MAX_RAW_BYTES: u64 = 1 << 20;
const MAX_CACHED_BYTES: usize = 128 << 10;

pub fn fetch(id: &str, whole: bool) -> Result<Message> {
    let key = format!("raw/{id}");
    if let Some(raw) = cache::get(&key) {
        return message(&mut Folders::default(), &Format::Minimal.fetch(id)?, Content::Raw(raw));
    }
    if !whole && size_of(id)? > MAX_RAW_BYTES {
        let full = Format::Full.fetch(id)?;
        if full.payload.can_go_as_parts() {
            return message(&mut Folders::default(), &full, Content::Parts(full.payload.to_parts()?));
        }
    }
    let resource = Format::Raw.fetch(id)?;
    let raw = resource.raw()?;
    if raw.len() <= MAX_CACHED_BYTES && !resource.label_ids.iter().any(|label| label == "DRAFT") {
        cache::set(&key, &raw);
    }
    message(&mut Folders::default(), &resource, Content::Raw(raw))
}

pub fn fetch_parts(id: &str, part_ids: &[String]) -> Result<Vec<Body>> {
    let full = Format::Full.fetch(id)?;
    let tree = full.payload.walk();
    let find = |wanted: &String| {
        let found = tree.iter().map(|(_, part)| *part).find(|part| part.part_id == *wanted);
        found.ok_or_else(|| Error::not_found(format!("The mail has no part {wanted:?}.")))
    };
    let parts: Vec<&Payload> = part_ids.iter().map(find).collect::<Result<_>>()?;
    bodies(id, &parts, false)
}

/// Downloads those that Gmail has left out of the message.
pub fn bodies(id: &str, parts: &[&Payload], is_spare: bool) -> Result<Vec<Body>> {
    let path = message_path(id)?;
    let elsewhere = parts.iter().filter_map(|part| part.body.attachment_id.as_ref());
    let calls: Vec<_> = elsewhere
        .map(|attachment| Call::get(&format!("{path}/attachments/{attachment}"), 20).spare(is_spare))
        .collect();
    let mut fetched = fetch_all::<Data>(&calls)?.into_iter();
    let body = |part: &Payload| match part.body.attachment_id.as_ref().and_then(|_| fetched.next()) {
        Some(data) => part.to_body(&data?),
        None => part.to_body(&part.body),
    };
    parts.iter().copied().map(body).collect()
}

impl Threads for Gmail {
    /// The whole thread as parts costs as much as two messages raw.
    fn thread(&mut self, id: &str) -> Result<Page> {
        #[derive(Deserialize)]
        struct Thread {
            messages: Vec<Resource>,
        }
        let thread: Thread = Call::get(&format!("threads/{}", thread_of(id)?), 120).param("format", "full").fetch()?;
        let own_bin = thread.messages.iter().find(|mail| mail.id == id).and_then(|mail| bin(&mail.label_ids));
        let is_shown = |mail: &&Resource| bin(&mail.label_ids).is_none_or(|bin| Some(bin) == own_bin);
        let mut folders = Folders::default();
        let shown = thread.messages.iter().filter(is_shown);
        let messages = shown.map(|mail| message(&mut folders, mail, Content::Parts(mail.payload.to_parts()?)));
        let mut messages = messages.collect::<Result<Vec<_>>>()?;
        messages.sort_by(|a, b| (b.arrival, &b.id).cmp(&(a.arrival, &a.id)));
        Ok(Page::new(messages, false))
    }
}

fn size_of(id: &str) -> Result<u64> {
    match Summary::cached(id) {
        Some(summary) => Ok(summary.size),
        None => Ok(Format::Minimal.fetch(id)?.size_estimate),
    }
}

fn message(folders: &mut Folders, resource: &Resource, content: Content) -> Result<Message> {
    folders.message(&resource.id, &resource.label_ids, resource.arrival()?, content)
}
