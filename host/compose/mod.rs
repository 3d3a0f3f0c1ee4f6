//! Writes outgoing mail, for every provider.

mod addresses;
mod quoting;

pub use addresses::{check_recipients, deliverable, parse_addresses};
use base64::prelude::*;
use mail_builder::MessageBuilder;
use mail_builder::headers::address::Address as Written;
use mail_builder::headers::content_type::ContentType;
use mail_builder::headers::raw::Raw;
use mail_builder::mime::MimePart;
pub use quoting::History;

use crate::decode::{Address, Attachment, Mail, Text, html_to_text};
use crate::digest::random;
use crate::error::{Error, Result};
use crate::text::first_chars;

/// Texts and attachments together, before encoding.
pub const MAX_CONTENT_BYTES: usize = 35 << 20;
const PREVIEW_CHARS: usize = 160;
const MAX_SUBJECT_CHARS: usize = 2000;
/// The bytes that fill one line of base64.
const BASE64_LINE: usize = 57;
/// RFC 5322, section 2.1.1.
const MAX_LINE_BYTES: usize = 998;

#[derive(Default)]
pub struct Letter {
    pub to: Vec<Address>,
    pub cc: Vec<Address>,
    pub bcc: Vec<Address>,
    pub reply_to: Vec<Address>,
    pub subject: String,
    pub text: Option<String>,
    pub html: Option<String>,
    pub files: Vec<File>,
    /// The answer to an invitation, which goes beside the text.
    pub calendar_reply: Option<String>,
    pub in_reply_to: Vec<String>,
    pub references: Vec<String>,
    pub auto_submitted: Option<String>,
}

pub struct File {
    pub name: String,
    pub media_type: String,
    /// For a picture that the HTML shows.
    pub content_id: Option<String>,
    pub content: Vec<u8>,
}

/// A message without its Date header, which [`dated`] adds when it leaves.
pub struct Composed {
    pub raw: Vec<u8>,
    pub message_id: String,
}

impl Letter {
    /// A mail that has been written before, to be changed and written again.
    pub fn reopened(mail: &Mail, text: Text, files: Vec<File>) -> Self {
        let envelope = mail.envelope();
        Self {
            to: envelope.to.clone(),
            cc: envelope.cc.clone(),
            bcc: envelope.bcc.clone(),
            reply_to: envelope.reply_to.iter().filter_map(deliverable).collect(),
            subject: envelope.subject.clone(),
            text: Some(text.plain),
            html: text.html,
            files,
            calendar_reply: None,
            in_reply_to: envelope.in_reply_to.clone(),
            references: envelope.references.clone(),
            auto_submitted: mail.headers().remove("Auto-Submitted"),
        }
    }

    /// Writes each address as servers take it, and fails unless there is someone to deliver to.
    pub fn settle_recipients(&mut self) -> Result<()> {
        for recipient in self.to.iter_mut().chain(&mut self.cc).chain(&mut self.bcc) {
            let unusable = || Error::invalid(format!("Mail cannot be sent to {:?}.", recipient.address));
            *recipient = deliverable(recipient).ok_or_else(unusable)?;
        }
        if self.recipients().is_empty() {
            return Err(Error::invalid("The mail has no recipient.").suggest("Give `to`."));
        }
        Ok(())
    }

    /// Everyone to deliver to, each once.
    pub fn recipients(&self) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        let all = self.to.iter().chain(&self.cc).chain(&self.bcc).map(|recipient| recipient.address.clone());
        all.filter(|address| seen.insert(address.to_lowercase())).collect()
    }

    /// The start of its text, on one line.
    pub fn preview(&self) -> String {
        let from_html = || self.html.as_deref().map(|html| html_to_text(first_chars(html, 20_000)));
        let text = self.text.as_deref().map(|text| first_chars(text, 2000).into()).or_else(from_html);
        let words: Vec<_> = text.iter().flat_map(|text| text.split_whitespace()).collect();
        first_chars(&words.join(" "), PREVIEW_CHARS).into()
    }

    pub fn is_empty(&self) -> bool {
        self.subject.is_empty() && self.text.is_none() && self.html.is_none() && self.files.is_empty()
    }

    /// Of its texts and attachments, before encoding.
    pub fn size(&self) -> usize {
        let texts = self.text.iter().chain(&self.html).map(String::len);
        texts.chain(self.files.iter().map(|file| file.content.len())).sum()
    }

    /// Only a draft has a `Bcc` header.
    pub fn compose(mut self, from: &Address, is_draft: bool) -> Result<Composed> {
        self.check()?;
        let domain = from.address.rsplit('@').next().unwrap_or_default();
        let message_id = format!("{}@{domain}", hex::encode(random::<16>()?));
        let mut builder = MessageBuilder::new().date(0_i64).message_id(message_id.clone()).from(written(from));
        let blind = if is_draft { &self.bcc[..] } else { &[] };
        for (header, addresses) in
            [("To", &self.to[..]), ("Cc", &self.cc), ("Bcc", blind), ("Reply-To", &self.reply_to)]
        {
            if !addresses.is_empty() {
                builder = builder.header(header, Written::new_list(addresses.iter().map(written).collect()));
            }
        }
        builder = builder.subject(std::mem::take(&mut self.subject));
        for (header, ids) in [("In-Reply-To", &self.in_reply_to), ("References", &self.references)] {
            let ids: Vec<_> = ids.iter().filter(|id| is_token(id)).cloned().collect();
            if !ids.is_empty() {
                builder = builder.header(header, mail_builder::headers::message_id::MessageId::from(ids));
            }
        }
        if let Some(kind) = self.auto_submitted.take() {
            builder =
                builder.header("Auto-Submitted", Raw::new(kind)).header("X-Auto-Response-Suppress", Raw::new("All"));
        }
        let raw = builder.body(self.body()).write_to_vec().map_err(|error| Error::other(error.to_string()))?;
        // The builder insists on a date, so a placeholder went first.
        let raw = raw.splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default().to_vec();
        Ok(Composed { raw, message_id })
    }

    fn check(&self) -> Result<()> {
        if self.subject.contains(|character: char| character.is_control() && character != '\t') {
            return Err(Error::invalid("The subject holds a line break or a control character."));
        }
        if self.files.iter().any(|file| file.name.contains(char::is_control) || !is_token(&file.media_type)) {
            return Err(Error::invalid("An attachment's name or type holds a line break or a control character."));
        }
        if self.auto_submitted.as_deref().is_some_and(|kind| !is_token(kind)) {
            return Err(Error::invalid("Auto-Submitted must be auto-replied or auto-generated."));
        }
        if self.subject.chars().count() > MAX_SUBJECT_CHARS {
            return Err(Error::invalid(format!("A mail may have a subject of {MAX_SUBJECT_CHARS} characters.")));
        }
        check_recipients(self.to.len() + self.cc.len() + self.bcc.len())?;
        check_size(self.size())
    }

    fn body(self) -> MimePart<'static> {
        let text = self.text.or_else(|| self.html.as_deref().map(html_to_text)).unwrap_or_default();
        let mut body = MimePart::new("text/plain", text);
        let (pictures, files): (Vec<_>, Vec<_>) = self
            .files
            .into_iter()
            .partition(|file| self.html.is_some() && file.content_id.as_deref().is_some_and(is_token));
        if let Some(html) = self.html {
            let html = enclosed(
                "multipart/related",
                MimePart::new("text/html", html),
                pictures.into_iter().map(File::embedded),
            );
            body = MimePart::new("multipart/alternative", vec![body, html]);
        }
        if let Some(calendar) = self.calendar_reply {
            let kind = ContentType::new("text/calendar").attribute("method", "REPLY").attribute("charset", "utf-8");
            body = MimePart::new("multipart/alternative", vec![body, in_base64(kind, calendar.as_bytes())]);
        }
        enclosed("multipart/mixed", body, files.into_iter().map(File::attached))
    }
}

impl File {
    pub fn of(attachment: Attachment, content: Vec<u8>) -> Self {
        let content_id = attachment.content_id.clone().filter(|_| attachment.embedded);
        Self { name: attachment.name_or_default(), media_type: attachment.mime_type, content_id, content }
    }

    fn attached(self) -> MimePart<'static> {
        self.part().attachment(self.name)
    }

    fn embedded(self) -> MimePart<'static> {
        self.part().inline().cid(self.content_id.unwrap_or_default())
    }

    /// In base64: the builder would send a text file as text, and servers may then change its line ends.
    /// A `message` part may not be encoded (RFC 2046, section 5.2), so it goes as it is, or else as a mere file.
    fn part(&self) -> MimePart<'static> {
        let is_message = self.media_type.starts_with("message/");
        if is_message && is_seven_bit(&self.content) {
            return MimePart::new(self.media_type.clone(), self.content.clone()).transfer_encoding("7bit");
        }
        let media_type = if is_message { "application/octet-stream" } else { &self.media_type };
        let mut kind = ContentType::new(media_type.to_owned());
        if kind.is_text() && !self.content.is_ascii() && str::from_utf8(&self.content).is_ok() {
            kind = kind.attribute("charset", "utf-8");
        }
        in_base64(kind, &self.content)
    }
}

fn in_base64(kind: ContentType<'static>, content: &[u8]) -> MimePart<'static> {
    let lines: Vec<_> = content.chunks(BASE64_LINE).map(|line| BASE64_STANDARD.encode(line)).collect();
    MimePart::new(kind, lines.join("\r\n").into_bytes()).transfer_encoding("base64")
}

pub fn check_size(bytes: usize) -> Result<()> {
    let too_large = || Error::invalid("The mail is too large: its text and attachments may hold 35 MiB in all.");
    (bytes <= MAX_CONTENT_BYTES).then_some(()).ok_or_else(too_large)
}

/// `at` is in milliseconds since 1970.
pub fn dated(raw: &[u8], at: i64) -> Vec<u8> {
    let date =
        jiff::Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(jiff::tz::TimeZone::system());
    [format!("Date: {}\r\n", date.strftime("%a, %d %b %Y %T %z")).as_bytes(), raw].concat()
}

fn enclosed(
    kind: &'static str,
    first: MimePart<'static>,
    others: impl ExactSizeIterator<Item = MimePart<'static>>,
) -> MimePart<'static> {
    if others.len() == 0 {
        first
    } else {
        MimePart::new(kind, std::iter::once(first).chain(others).collect::<Vec<_>>())
    }
}

fn written(address: &Address) -> Written<'static> {
    Written::new_address(address.name.as_ref().map(|name| name.replace(char::is_control, " ")), address.address.clone())
}

/// Whether every server passes it on unchanged.
fn is_seven_bit(content: &[u8]) -> bool {
    let is_plain = |line: &str| line.len() <= MAX_LINE_BYTES && line.is_ascii() && !line.contains(['\0', '\r', '\n']);
    str::from_utf8(content).is_ok_and(|text| text.split("\r\n").all(is_plain))
}

/// Whether it can stand in a header as it is.
fn is_token(text: &str) -> bool {
    (1..=900).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>".contains(&byte))
}
