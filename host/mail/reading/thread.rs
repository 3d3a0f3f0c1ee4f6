//! A whole conversation, in which each passage is shown once.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use super::GRACE;
use crate::abi::{Message, note};
use crate::accounts::Account;
use crate::decode::without_repeats;
use crate::error::{Error, Result};
use crate::heavy;
use crate::mail::Service;
use crate::mail::piece::{DEFAULT_CHARS, start_of};
use crate::mail::sources::{Caveats, answer};
use crate::mail::summary::{Decoded, Summary};
use crate::mirror::{Ask, Need, View, conversation};
use crate::runtime::Ability;
use crate::store::mirror::Copies;

const MAX_MESSAGES: usize = 100;
/// How much of each text, with its history, is compared with the others.
const COMPARED_CHARS: usize = 100_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ThreadArguments {
    email_id: String,
    account_name: String,
    /// Only the newest so many. Default 100.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
}

#[derive(Serialize)]
pub struct Thread {
    emails: Vec<ThreadMessage>,
    #[serde(flatten)]
    caveats: Caveats,
}

#[derive(Serialize)]
struct ThreadMessage {
    #[serde(flatten)]
    summary: Summary,
    body: String,
}

/// A message on its way into the result.
struct Entry {
    summary: Summary,
    /// The snippet, until the text has been read.
    text: String,
    is_cut: bool,
    warnings: Vec<String>,
}

impl Service {
    pub async fn get_thread(&self, arguments: ThreadArguments) -> Result<Thread> {
        let account = self.accounts.named(&arguments.account_name)?;
        let limit = Some(arguments.limit.unwrap_or(MAX_MESSAGES)).filter(|limit| (1..=MAX_MESSAGES).contains(limit));
        let limit = limit.ok_or_else(|| Error::invalid(format!("`limit` must be from 1 to {MAX_MESSAGES}.")))?;
        account.track(self.thread(&account, &arguments.email_id, limit)).await
    }

    async fn thread(&self, account: &Arc<Account>, id: &str, most: usize) -> Result<Thread> {
        let (messages, caveats) = self.messages(account, id, most).await?;
        let (size, owner) = (messages.iter().map(|message| message.content.size()).sum(), account.clone());
        let summarise = move || messages.into_iter().map(|message| Entry::of(message.into(), &owner)).unzip();
        let (mut entries, messages): (Vec<Entry>, Vec<Decoded>) = self.in_time(heavy::run(size, summarise)).await?;

        // The lightest go first, so that one heavy mail does not take the others' time.
        let mut unread: Vec<_> = entries.iter_mut().zip(messages).collect();
        unread.sort_by_cached_key(|(_, message)| message.mail.weight());
        let limit = self.deadline.max(Instant::now() + GRACE);
        for (entry, message) in unread {
            let outcome = if Instant::now() < limit {
                timeout_at(limit, self.with_text(account, message)).await.ok()
            } else {
                None
            };
            match outcome {
                Some(Ok((message, text))) => {
                    // A large mail may have come without the text that its snippet is made of.
                    if entry.summary.snippet.is_empty() {
                        entry.summary.snippet = message.mail.snippet(None);
                    }
                    (entry.text, entry.is_cut) = start_of(&text.plain, COMPARED_CHARS);
                    entry.warnings.extend(text.warnings);
                }
                Some(Err(error)) => entry.warnings.push(format!("Its text is left out, but for the snippet. {error}")),
                None => entry.warnings.push(
                    "The time limit came first, so its text is left out, but for the snippet. Use get_email_detail."
                        .into(),
                ),
            }
        }
        // Not in the queue of large work: what has been read in time must not wait there past the limit.
        heavy::run(0, move || assemble(entries, caveats)).await
    }

    /// Oldest first.
    async fn messages(&self, account: &Arc<Account>, id: &str, most: usize) -> Result<(Vec<Message>, Caveats)> {
        let wanted = id.to_owned();
        let read = move |copies: &Copies, view: &View| {
            let found = view.is_whole_or_last_resort().then(|| conversation(copies, &wanted, most)).transpose()?;
            Ok(found.flatten().map(|(messages, count)| (messages, left_out(count.saturating_sub(most)))))
        };
        let ask = Ask::new(Need::Everything, self.deadline);
        let found = answer(self.mirror(account), ask, read, |deadline| on_server(account, id, deadline)).await?;
        let (mut messages, warnings) = found.value;
        let mut caveats = Caveats { as_of: None, warnings };
        caveats.add(account, found.lag);
        // They come newest first, which settles the order within one moment.
        messages.reverse();
        messages.sort_by_key(|message| message.arrival);
        caveats.warnings.extend(left_out(messages.drain(..messages.len().saturating_sub(most)).count()));
        Ok((messages, caveats))
    }
}

async fn on_server(account: &Account, id: &str, deadline: Instant) -> Result<(Vec<Message>, Vec<String>)> {
    let provider = account.provider()?;
    if !provider.can(Ability::Threads) {
        let alone = format!("The {} plugin cannot find threads, so this is the one message.", account.kind);
        return Ok((vec![provider.fetch(id, false, deadline).await?], vec![alone]));
    }
    let page = provider.thread(id, deadline).await?;
    Ok((page.messages, page.warnings.iter().map(|warning| note(warning)).collect()))
}

fn left_out(count: usize) -> Vec<String> {
    (count > 0).then(|| format!("The {count} oldest messages are left out.")).into_iter().collect()
}

impl Entry {
    fn of(message: Decoded, account: &Account) -> (Self, Decoded) {
        let (summary, warnings) = message.summary(account);
        (Self { text: summary.snippet.clone(), summary, is_cut: false, warnings }, message)
    }
}

fn assemble(entries: Vec<Entry>, mut caveats: Caveats) -> Thread {
    let mails: Vec<_> = entries.iter().map(|entry| (entry.summary.subject.as_str(), entry.text.as_str())).collect();
    let texts = without_repeats(&mails, DEFAULT_CHARS);
    let mut emails = Vec::new();
    for (entry, text) in entries.into_iter().zip(texts) {
        let (body, is_cut) = start_of(&text, DEFAULT_CHARS);
        let cut = (is_cut || entry.is_cut).then(|| "Its text is cut short. get_email_detail gives all of it.".into());
        let id = &entry.summary.id;
        caveats
            .warnings
            .extend(entry.warnings.into_iter().chain(cut).map(|warning| format!("Message {id}: {warning}")));
        emails.push(ThreadMessage { summary: entry.summary, body });
    }
    Thread { emails, caveats }
}
