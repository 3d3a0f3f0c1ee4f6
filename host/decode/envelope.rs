//! Who wrote to whom, when and about what.

use std::fmt;

use mail_parser::parsers::MessageStream;
use mail_parser::{DateTime, HeaderValue};

use super::fields::Fields;
use super::invisible::{one_line, visible_or_warn};
use super::words;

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub name: Option<String>,
    pub address: String,
}

impl Envelope {
    pub(super) fn read(fields: &Fields, warnings: &mut Vec<String>) -> Envelope {
        let subject = words::decode(fields.first("subject").unwrap_or_default());
        let addresses = |name| fields.all(name).flat_map(addresses).collect();
        let ids = |name| fields.first(name).map(ids).unwrap_or_default();
        Envelope {
            subject: one_line(&visible_or_warn(&subject, warnings)),
            from: addresses("from"),
            to: addresses("to"),
            cc: addresses("cc"),
            bcc: addresses("bcc"),
            reply_to: addresses("reply-to"),
            date: fields.first("date").and_then(date),
            message_id: ids("message-id").into_iter().next(),
            in_reply_to: ids("in-reply-to"),
            references: ids("references"),
        }
    }
}

impl fmt::Display for Address {
    /// Quotes a name that could pass for an address, or for two people.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = &self.address;
        match &self.name {
            Some(name) if name.contains(['<', '>', ',', '"']) => {
                write!(formatter, "\"{}\" <{address}>", name.replace('\\', "\\\\").replace('"', "\\\""))
            }
            Some(name) => write!(formatter, "{name} <{address}>"),
            None => formatter.write_str(address),
        }
    }
}

fn addresses(value: &str) -> Vec<Address> {
    let line = words::mend(value) + "\n";
    let HeaderValue::Address(list) = MessageStream::new(line.as_bytes()).parse_address() else { return Vec::new() };
    let clean = |text: Option<&str>| text.map(one_line).filter(|text| !text.is_empty());
    let mut found = Vec::new();
    let mut loose_name = None;
    for entry in list.iter() {
        match (clean(entry.name()), clean(entry.address())) {
            (name, Some(address)) => {
                // `Berg, Anna <anna@…>` with its quotes left out.
                let name = name.map(|name| loose_name.iter().chain([&name]).cloned().collect::<Vec<_>>().join(", "));
                found.push(Address { name: name.filter(|name| *name != address), address });
                loose_name = None;
            }
            (name, None) => loose_name = name,
        }
    }
    // A local sender, such as `MAILER-DAEMON`, has no domain.
    if found.is_empty() && value.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter)) {
        found.extend(loose_name.map(|address| Address { name: None, address }));
    }
    found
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
