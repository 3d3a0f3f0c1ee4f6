//! Who wrote to whom, when and about what.

use mail_parser::DateTime;
use mail_parser::parsers::MessageStream;

use super::addresses::{self, Address};
use super::fields::Fields;
use super::{note, words};
use crate::decode::visible_or_warn;
use crate::text::one_line;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Envelope {
    pub subject: String,
    pub from: Vec<Address>,
    pub to: Vec<Address>,
    pub cc: Vec<Address>,
    pub bcc: Vec<Address>,
    pub reply_to: Vec<Address>,
    /// RFC 3339, with the sender's offset.
    pub date: Option<String>,
    /// Without angle brackets, like the other ids.
    pub message_id: Option<String>,
    pub in_reply_to: Vec<String>,
    pub references: Vec<String>,
}

impl Envelope {
    pub(super) fn read(fields: &Fields, warnings: &mut Vec<String>) -> Envelope {
        let subject = words::decode(fields.first("subject").unwrap_or_default());
        let addresses = |name| fields.all(name).flat_map(addresses::parse).collect();
        let ids = |name| fields.first(name).map(ids).unwrap_or_default();
        if ["subject", "from", "to", "cc"].iter().flat_map(|name| fields.all(name)).any(words::is_damaged) {
            note(warnings, "The subject or a name has damaged base64, so some of it may be missing or garbled.");
        }
        let written = fields.first("date").filter(|written| !written.is_empty());
        let date = written.and_then(date);
        if written.is_some() && date.is_none() {
            note(warnings, "The Date header cannot be understood, so the time of arrival stands in.");
        }
        Envelope {
            subject: one_line(&visible_or_warn(&subject, warnings)),
            from: addresses("from"),
            to: addresses("to"),
            cc: addresses("cc"),
            bcc: addresses("bcc"),
            reply_to: addresses("reply-to"),
            date,
            message_id: ids("message-id").into_iter().next(),
            in_reply_to: ids("in-reply-to"),
            references: ids("references"),
        }
    }
}

fn ids(value: &str) -> Vec<String> {
    let line = format!("{value}\n");
    let parsed = MessageStream::new(line.as_bytes()).parse_id();
    parsed.as_text_list().unwrap_or_default().iter().map(|id| one_line(id)).filter(|id| !id.is_empty()).collect()
}

fn date(value: &str) -> Option<String> {
    let real = |date: DateTime| Some(date.to_rfc3339()).filter(|text| text.parse::<jiff::Timestamp>().is_ok());
    let line = format!("{value}\n");
    let parsed = MessageStream::new(line.as_bytes()).parse_date().into_datetime();
    parsed.and_then(real).or_else(|| DateTime::parse_rfc3339(value).and_then(real))
}
