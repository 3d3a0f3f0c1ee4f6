//! A provider's message, decoded, and the summary that every list shows of it.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::abi::{Message, note};
use crate::accounts::Account;
use crate::decode::{Address, Mail};
use crate::text::first_chars;

/// How many characters a summary shows of a subject or a sender, and of the recipients.
const FIELD_CHARS: usize = 1_000;
const RECIPIENTS_CHARS: usize = 3_000;
/// A mail that is shown by itself has room for this many times as much.
const DETAIL_SCALE: usize = 20;
/// No real name is longer, and cutting it leaves room for the address.
const NAME_CHARS: usize = 300;

pub struct Decoded {
    pub id: String,
    pub arrival: i64,
    pub mail: Mail,
    folder: String,
    marks: Vec<String>,
    preview: Option<String>,
    has_attachments: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub(super) id: String,
    account_name: String,
    account_type: String,
    folder: String,
    pub(super) subject: String,
    from: String,
    to: Vec<String>,
    date: String,
    pub(super) snippet: String,
    is_unread: bool,
    has_attachments: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_flagged: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_answered: bool,
}

/// Cuts the fields of one message to size, and tells which it has cut.
pub struct Cutter {
    scale: usize,
    cut: Vec<&'static str>,
}

impl From<Message> for Decoded {
    fn from(Message { id, folder, arrival, marks, content, preview, has_attachments, .. }: Message) -> Self {
        Self { id, arrival, mail: Mail::parse(content), folder: note(&folder), marks, preview, has_attachments }
    }
}

impl Decoded {
    /// For a result that holds several messages. [`Self::warnings`] tells what is cut.
    pub fn summary(&self, account: &Account) -> Summary {
        self.summary_within(account, &mut Cutter::for_list())
    }

    pub fn summary_within(&self, account: &Account, cutter: &mut Cutter) -> Summary {
        let envelope = self.mail.envelope();
        let (subject, from, to) = self.long_fields(cutter);
        Summary {
            id: self.id.clone(),
            account_name: account.name.clone(),
            account_type: account.kind.clone(),
            folder: self.folder.clone(),
            subject,
            from,
            to,
            date: envelope.date.clone().unwrap_or_else(|| self.received_at()),
            snippet: self.mail.snippet(self.preview.as_deref()),
            is_unread: self.is_marked("unread"),
            has_attachments: self.has_attachments.unwrap_or_else(|| self.mail.has_attachments()),
            is_flagged: self.is_marked("flagged"),
            is_answered: self.is_marked("answered"),
        }
    }

    fn long_fields(&self, cutter: &mut Cutter) -> (String, String, Vec<String>) {
        let envelope = self.mail.envelope();
        let subject = cutter.text("subject", &envelope.subject);
        let from = cutter.within("from", &envelope.from, FIELD_CHARS).join(", ");
        (subject, from, cutter.recipients("to", &envelope.to))
    }

    /// Trouble with the headers or the structure, and what [`Self::summary`] cuts.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let mut cutter = Cutter::for_list();
        self.long_fields(&mut cutter);
        self.mail.warnings().iter().cloned().chain(cutter.warning())
    }

    pub fn is_marked(&self, wanted: &str) -> bool {
        self.marks.iter().any(|mark| mark == wanted)
    }

    /// In RFC 3339, with the machine's offset.
    pub fn received_at(&self) -> String {
        let arrival = Timestamp::from_second(self.arrival.div_euclid(1000)).unwrap_or(Timestamp::UNIX_EPOCH);
        arrival.display_with_offset(TimeZone::system().to_offset(arrival)).to_string()
    }

    /// The message's own troubles, worded for a result that holds several messages.
    pub fn named_warnings(&self, account: &Account) -> impl Iterator<Item = String> {
        self.warnings().map(|warning| format!("{}: message {}: {warning}", account.name, self.id))
    }
}

impl Cutter {
    fn for_list() -> Self {
        Self { scale: 1, cut: Vec::new() }
    }

    pub fn for_detail() -> Self {
        Self { scale: DETAIL_SCALE, cut: Vec::new() }
    }

    pub fn text(&mut self, field: &'static str, text: &str) -> String {
        self.shortened(field, text, FIELD_CHARS)
    }

    pub fn recipients(&mut self, field: &'static str, addresses: &[Address]) -> Vec<String> {
        self.within(field, addresses, RECIPIENTS_CHARS)
    }

    pub fn warning(&self) -> Option<String> {
        let advice = if self.scale == 1 { " get_email_detail gives more." } else { "" };
        (!self.cut.is_empty())
            .then(|| format!("These are too long, and are cut short: {}.{advice}", self.cut.join(", ")))
    }

    /// The first of the addresses, as many as fit.
    fn within(&mut self, field: &'static str, addresses: &[Address], chars: usize) -> Vec<String> {
        let (mut shown, mut used) = (Vec::new(), 0);
        for Address { name, address } in addresses {
            if used >= chars * self.scale {
                self.note(field);
                break;
            }
            let name = name.as_ref().map(|name| self.shortened(field, name, NAME_CHARS));
            let entry = Address { name, address: self.text(field, address) }.to_string();
            used += entry.chars().count() + ", ".len();
            shown.push(entry);
        }
        shown
    }

    fn shortened(&mut self, field: &'static str, text: &str, chars: usize) -> String {
        let start = first_chars(text, chars * self.scale);
        if start.len() == text.len() {
            return text.into();
        }
        self.note(field);
        format!("{start}…")
    }

    fn note(&mut self, field: &'static str) {
        if !self.cut.contains(&field) {
            self.cut.push(field);
        }
    }
}

pub fn written(addresses: &[Address]) -> Vec<String> {
    addresses.iter().map(ToString::to_string).collect()
}
