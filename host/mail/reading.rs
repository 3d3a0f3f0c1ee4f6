//! One message, or its whole conversation, with the text that a person would see.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::summary::{Decoded, Summary, written};
use super::{Account, Service};
use crate::decode::{Text, without_quotes};
use crate::error::{Error, Result};
use crate::runtime::Ability;
use crate::runtime::abi::{Message, note};
use crate::util::first_chars;

const DEFAULT_CHARS: usize = 20_000;
const MAX_CHARS: usize = 1_000_000;
const MAX_THREAD_MESSAGES: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DetailArguments {
    email_id: String,
    account_name: String,
    /// List the attachments, without their content.
    #[serde(default)]
    include_attachments: bool,
    /// Default text.
    format: Option<Format>,
    /// The previous piece's nextOffset, to read on in a long body.
    offset: Option<usize>,
    /// Default 20000.
    #[schemars(range(min = 1, max = 1_000_000))]
    max_chars: Option<usize>,
    /// Leave out quoted history.
    #[serde(default)]
    strip_quotes: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    Text,
    Html,
    Both,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ThreadArguments {
    email_id: String,
    account_name: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Detail {
    #[serde(flatten)]
    summary: Summary,
    received_at: String,
    body: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    body_html: Option<String>,
    cc: Vec<String>,
    reply_to: Vec<String>,
    headers: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attachments: Option<Vec<Listed>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    filename: String,
    mime_type: String,
    size: u64,
    attachment_id: String,
}

#[derive(Serialize)]
pub struct Thread {
    emails: Vec<ThreadMessage>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct ThreadMessage {
    #[serde(flatten)]
    summary: Summary,
    body: String,
}

impl Service {
    pub async fn get_email_detail(&self, arguments: DetailArguments) -> Result<Detail> {
        let account = self.accounts.named(&arguments.account_name)?;
        let (offset, length) = (arguments.offset.unwrap_or(0), arguments.max_chars.unwrap_or(DEFAULT_CHARS));
        if !(1..=MAX_CHARS).contains(&length) {
            return Err(Error::invalid(format!("`max_chars` must be from 1 to {MAX_CHARS}.")));
        }
        let (message, text) = account.track(self.read(&account, &arguments.email_id)).await?;

        let plain = if arguments.strip_quotes { without_quotes(&text.plain) } else { text.plain };
        let html = text.html.filter(|_| arguments.format.is_some_and(|format| format != Format::Text));
        let (body, more_text) = piece(&plain, offset, length);
        let (body_html, more_html) = html.as_deref().map(|html| piece(html, offset, length)).unzip();
        let attachments = message.mail.attachments().into_iter().map(|attachment| Listed {
            filename: attachment.filename,
            mime_type: attachment.mime_type,
            size: attachment.size,
            attachment_id: attachment.id,
        });
        let mut warnings = message.mail.warnings().to_vec();
        warnings.extend(text.warnings);
        let cut = "Only the start of this mail was read, so text and attachments may be missing here.";
        warnings.extend(message.is_marked("truncated").then(|| cut.into()));
        warnings.dedup();
        let envelope = message.mail.envelope();
        Ok(Detail {
            summary: message.summary(&account),
            received_at: message.received_at(),
            body,
            body_html,
            cc: written(&envelope.cc),
            reply_to: written(&envelope.reply_to),
            headers: message.mail.headers(),
            attachments: arguments.include_attachments.then(|| attachments.collect()),
            next_offset: (more_text || more_html == Some(true)).then(|| offset + length),
            warnings,
        })
    }

    pub async fn get_thread(&self, arguments: ThreadArguments) -> Result<Thread> {
        let account = self.accounts.named(&arguments.account_name)?;
        account.track(self.thread(&account, &arguments.email_id)).await
    }

    async fn thread(&self, account: &Account, id: &str) -> Result<Thread> {
        let provider = account.provider()?;
        let (mut messages, mut warnings) = if provider.can(Ability::Threads) {
            let page = provider.thread(id, self.deadline).await?;
            (page.messages, page.warnings.iter().map(|warning| note(warning)).collect())
        } else {
            let alone = format!("The {} plugin cannot find threads, so this is the one message.", account.kind);
            (vec![provider.fetch(id, false, self.deadline).await?], vec![alone])
        };
        // Providers give the newest first, which settles the order within one moment.
        messages.reverse();
        messages.sort_by_key(|message| message.arrival);
        let left_out = messages.drain(..messages.len().saturating_sub(MAX_THREAD_MESSAGES)).count();
        warnings.extend((left_out > 0).then(|| format!("The {left_out} oldest messages are left out.")));

        let mut emails = Vec::new();
        for message in messages {
            let id = message.id.clone();
            match self.with_text(account, message).await {
                Ok((message, text)) => {
                    let (body, is_cut) = piece(&without_quotes(&text.plain), 0, DEFAULT_CHARS);
                    let cut = is_cut.then(|| "Its text is cut short. get_email_detail gives all of it.".to_owned());
                    warnings
                        .extend(text.warnings.into_iter().chain(cut).map(|warning| format!("Message {id}: {warning}")));
                    emails.push(ThreadMessage { summary: message.summary(account), body });
                }
                Err(error) => warnings.push(format!("Message {id} is left out. {error}")),
            }
        }
        Ok(Thread { emails, warnings })
    }

    pub(super) async fn read(&self, account: &Account, id: &str) -> Result<(Decoded, Text)> {
        self.with_text(account, account.provider()?.fetch(id, false, self.deadline).await?).await
    }

    /// Fetches the parts that the text needs, and no others.
    async fn with_text(&self, account: &Account, message: Message) -> Result<(Decoded, Text)> {
        let mut message = decode(message).await?;
        let missing = message.mail.missing_text_parts();
        self.supply(account, &mut message, &missing).await?;
        let render = move || {
            let text = message.mail.body();
            (message, text)
        };
        Ok(tokio::task::spawn_blocking(render).await?)
    }

    pub(super) async fn supply(&self, account: &Account, message: &mut Decoded, parts: &[String]) -> Result<()> {
        if !parts.is_empty() {
            let bodies = account.provider()?.fetch_parts(&message.id, parts, self.deadline).await?;
            parts.iter().zip(bodies).for_each(|(part, body)| message.mail.supply(part, body));
        }
        Ok(())
    }
}

/// Off the async workers, since a whole message can be tens of megabytes.
pub(super) async fn decode(message: Message) -> Result<Decoded> {
    Ok(tokio::task::spawn_blocking(|| message.into()).await?)
}

/// `length` characters from `offset` on, and whether more follow.
fn piece(text: &str, offset: usize, length: usize) -> (String, bool) {
    let rest = text.strip_prefix(first_chars(text, offset)).unwrap_or_default();
    let piece = first_chars(rest, length);
    (piece.into(), piece.len() < rest.len())
}
