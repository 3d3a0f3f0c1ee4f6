//! What a mail server would work out from a mail's content: search matches and conversations.

use mail_parser::{Address, Message, MessageParser, PartType};
use mailbay_sdk::Result;
use mailbay_sdk::provider::{Criterion, Position, unknown_criterion};

use crate::mailbox::Mail;

pub fn meets(mail: &Mail, criterion: &Criterion) -> Result<bool> {
    let has = |wanted: &str, texts: fn(&Message) -> Vec<String>| {
        texts(&parse(&mail.raw)).iter().any(|text| folded(text).contains(&folded(wanted)))
    };
    let mentions = |text: &str| [subject, senders, recipients, bodies].into_iter().any(|texts| has(text, texts));
    Ok(match criterion {
        Criterion::Text(text) => mentions(text),
        Criterion::Sender(text) => has(text, senders),
        Criterion::Recipient(text) => has(text, recipients),
        Criterion::Subject(text) => has(text, subject),
        Criterion::Since(moment) => mail.arrival >= *moment,
        Criterion::Before(moment) => mail.arrival < *moment,
        Criterion::Unread => mail.place.is_unread,
        Criterion::HasAttachment(wanted) => parse(&mail.raw).attachments().any(is_file) == *wanted,
        Criterion::Other((name, value)) => match name.as_str() {
            "flagged" => mail.place.is_flagged,
            "not-sender" => !has(value, senders),
            "not-text" => !mentions(value),
            "any-text" => value.lines().any(mentions),
            _ => return Err(unknown_criterion(name)),
        },
    })
}

pub fn comes_after(mail: &Mail, position: &Position) -> bool {
    mail.arrival < position.arrival
        || mail.arrival == position.arrival && position.id.as_ref().is_some_and(|id| mail.id < *id)
}

/// The `Message-ID` of the mail that started the conversation.
pub fn conversation(mail: &Mail) -> String {
    let message = parse(&mail.raw);
    let first_reference = message.references().as_text_list().and_then(|ids| ids.first());
    first_reference.map(AsRef::as_ref).or(message.message_id()).unwrap_or(&mail.id).to_owned()
}

pub fn first_recipient(raw: &[u8]) -> Option<String> {
    Some(parse(raw).to()?.first()?.address()?.to_lowercase())
}

fn parse(raw: &[u8]) -> Message<'_> {
    MessageParser::new().parse(raw).unwrap_or_default()
}

fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

fn subject(message: &Message) -> Vec<String> {
    message.subject().map(str::to_owned).into_iter().collect()
}

fn senders(message: &Message) -> Vec<String> {
    people(&[message.from()])
}

fn recipients(message: &Message) -> Vec<String> {
    people(&[message.to(), message.cc(), message.bcc()])
}

fn people(headers: &[Option<&Address>]) -> Vec<String> {
    let entries = headers.iter().flatten().flat_map(|header| header.iter());
    entries.map(|entry| format!("{} <{}>", entry.name().unwrap_or(""), entry.address().unwrap_or(""))).collect()
}

/// Skips tags itself: the parser's own conversion would add its table of entities to the component.
fn bodies(message: &Message) -> Vec<String> {
    let text = |body: &PartType| match body {
        PartType::Text(text) => text.to_string(),
        PartType::Html(html) => html.split('<').map(|tag| tag.split_once('>').map_or(tag, |(_, text)| text)).collect(),
        _ => String::new(),
    };
    message.text_bodies().map(|part| text(&part.body)).collect()
}

/// A calendar with no name is a version of the mail's text.
fn is_file(part: &mail_parser::MessagePart) -> bool {
    use mail_parser::MimeHeaders;
    part.attachment_name().is_some() || !part.is_content_type("text", "calendar")
}
