//! What a list shows of a mail's content, with each field cut to size.

use serde::{Deserialize, Serialize};

use super::{Address, Mail};
use crate::text::first_chars;

/// How many characters a summary shows of a subject or a sender, and of the recipients.
const FIELD_CHARS: usize = 1_000;
const RECIPIENTS_CHARS: usize = 3_000;
/// A mail that is shown by itself has room for this many times as much.
const DETAIL_SCALE: usize = 20;
/// No real name is longer, and cutting it leaves room for the address.
const NAME_CHARS: usize = 300;

#[derive(Serialize, Deserialize)]
pub struct Gist {
    pub subject: String,
    pub from: String,
    pub to: Vec<String>,
    pub date: Option<String>,
    pub snippet: String,
    pub has_attachments: bool,
    /// Trouble with the headers or the structure, and what has been cut.
    pub warnings: Vec<String>,
}

/// Cuts the fields of one message to size, and tells which it has cut.
pub struct Cutter {
    scale: usize,
    cut: Vec<&'static str>,
}

impl Gist {
    /// What the provider has said of the preview and the attachments wins.
    pub fn of(mail: &Mail, preview: Option<&str>, has_attachments: Option<bool>, cutter: &mut Cutter) -> Self {
        let envelope = mail.envelope();
        Self {
            subject: cutter.text("subject", &envelope.subject),
            from: cutter.within("from", &envelope.from, FIELD_CHARS).join(", "),
            to: cutter.recipients("to", &envelope.to),
            date: envelope.date.clone(),
            snippet: mail.snippet(preview),
            has_attachments: has_attachments.unwrap_or_else(|| mail.has_attachments()),
            warnings: mail.warnings().iter().cloned().chain(cutter.warning()).collect(),
        }
    }
}

impl Cutter {
    pub fn for_list() -> Self {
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
