//! One message, with the text that a person would see.

mod thread;

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use thread::ThreadArguments;
use tokio::time::{Instant, timeout_at};

use super::Service;
use super::invitation::Shown;
use super::piece::Piece;
use super::sources::{Caveats, answer};
use super::summary::{Decoded, Summary};
use crate::abi::Message;
use crate::accounts::Account;
use crate::decode::{Attachment, Cutter, SenderCheck, Text, without_history};
use crate::error::{Error, Kind, Result};
use crate::heavy;
use crate::mirror::{Ask, Need};

/// What a server gave at the last moment still gets this long to be decoded.
const GRACE: Duration = Duration::from_secs(1);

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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Detail {
    #[serde(flatten)]
    summary: Summary,
    received_at: String,
    body: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    body_html: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    invitation: Option<Shown>,
    cc: Vec<String>,
    reply_to: Vec<String>,
    headers: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    authentication_results: Vec<String>,
    sender_check: SenderCheck,
    #[serde(skip_serializing_if = "Option::is_none")]
    attachments: Option<Vec<Listed>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(flatten)]
    caveats: Caveats,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    filename: String,
    mime_type: String,
    size: u64,
    attachment_id: String,
}

impl Service {
    pub async fn get_email_detail(&self, arguments: DetailArguments) -> Result<Detail> {
        let account = &self.accounts.named(&arguments.account_name)?;
        let piece = Piece::new(arguments.offset, arguments.max_chars)?;
        let (id, wanted) = (&arguments.email_id, arguments.email_id.clone());
        let ask = Ask { bears_gaps: true, ..Ask::new(Need::Mail(id.clone()), self.deadline) };
        let read = async {
            let on_server = |deadline| async move { account.provider()?.fetch(id, false, deadline).await };
            let found = answer(self.mirror(account), ask, move |copies, _| copies.message(&wanted), on_server).await?;
            Ok((self.with_text(account, self.decode(found.value).await?).await?, found.lag))
        };
        let ((mut message, mut text), lag) = account.track(read).await?;
        let attachments = match arguments.include_attachments {
            true => Some(self.list_attachments(account, &mut message, &mut text.warnings).await?),
            false => None,
        };
        let invitation = self.shown_invitation(account, &message, &mut text.warnings).await;
        let (weight, owner) = (text.plain.len() + message.mail.size(), account.clone());
        let describe = heavy::run(weight, move || detail(&owner, &message, (text, attachments), &arguments, piece));
        let mut detail = Detail { invitation, ..self.in_time(describe).await? };
        // What the mirror lacks of other mail does not concern this one.
        if lag.as_of.is_some() {
            detail.caveats.add(account, lag);
        }
        Ok(detail)
    }

    pub(super) async fn read(&self, account: &Account, id: &str) -> Result<(Decoded, Text)> {
        let message = self.decode(account.provider()?.fetch(id, false, self.deadline).await?).await?;
        self.with_text(account, message).await
    }

    pub(super) async fn decode(&self, message: Message) -> Result<Decoded> {
        self.in_time(heavy::run(message.content.size(), || message.into())).await
    }

    /// Fetches the parts that the text needs, and no others.
    pub(super) async fn with_text(&self, account: &Account, mut message: Decoded) -> Result<(Decoded, Text)> {
        let missing = message.mail.missing_text_parts();
        self.supply(account, &mut message, &missing).await?;
        let weight = message.mail.weight();
        let render = move || {
            let mut text = message.mail.body();
            let cut = "Only the start of this mail was read, so text and attachments may be missing here.";
            text.warnings.extend(message.is_marked("truncated").then(|| cut.into()));
            (message, text)
        };
        self.in_time(heavy::run(weight, render)).await
    }

    pub(super) async fn supply(&self, account: &Account, message: &mut Decoded, parts: &[String]) -> Result<()> {
        if !parts.is_empty() {
            let bodies = account.provider()?.fetch_parts(&message.id, parts, self.deadline).await?;
            parts.iter().zip(bodies).for_each(|(part, body)| message.mail.supply(part, body));
        }
        Ok(())
    }

    /// Gives up on `work` at the call's limit.
    pub(super) async fn in_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let outcome = timeout_at(self.deadline.max(Instant::now() + GRACE), work).await;
        outcome.map_err(|_| {
            Error::new(Kind::Timeout, "The mail could not be decoded within the time limit.")
                .suggest("Try again, or raise MAILBAY_TIMEOUT.")
        })?
    }
}

fn detail(
    account: &Account,
    message: &Decoded,
    (text, attachments): (Text, Option<Vec<Attachment>>),
    arguments: &DetailArguments,
    piece: Piece,
) -> Detail {
    let (mail, envelope) = (&message.mail, message.mail.envelope());
    let plain = if arguments.strip_quotes { without_history(&envelope.subject, &text.plain) } else { text.plain };
    let html = text.html.filter(|_| arguments.format.is_some_and(|format| format != Format::Text));
    let (body, more_text) = piece.of(&plain);
    let (body_html, more_html) = html.as_deref().map(|html| piece.of(html)).unzip();
    let mut cutter = Cutter::for_detail();
    let attachments = attachments.map(|attachments| {
        let listed = attachments.into_iter().map(|attachment| Listed {
            filename: cutter.text("attachments", &attachment.filename),
            mime_type: cutter.text("attachments", &attachment.mime_type),
            size: attachment.size,
            attachment_id: attachment.id,
        });
        listed.collect()
    });
    let results = mail.authentication_results();
    let sender_check = mail.sender_check(&account.authserv());
    let of_mail = mail.sender_warnings(&sender_check).into_iter().chain(mail.warnings().iter().cloned());
    Detail {
        summary: message.summary_within(account, &mut cutter).0,
        received_at: message.received_at(),
        body,
        body_html,
        invitation: None,
        cc: cutter.recipients("cc", &envelope.cc),
        reply_to: cutter.recipients("replyTo", &envelope.reply_to),
        headers: mail.headers().into_iter().map(|(name, value)| (name, cutter.text("headers", &value))).collect(),
        authentication_results: results.iter().map(|value| cutter.text("authenticationResults", value)).collect(),
        sender_check,
        attachments,
        next_offset: more_text.or(more_html.flatten()),
        caveats: Caveats { as_of: None, warnings: of_mail.chain(text.warnings).chain(cutter.warning()).collect() },
    }
}
