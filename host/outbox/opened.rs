//! An item with its mail, read back from the very bytes that would be sent.

use serde_json::{Value, json};

use super::results::timestamp;
use super::{Event, Item};
use crate::abi::Content;
use crate::decode::Mail;
use crate::error::Result;
use crate::store::Ledger;

pub struct Opened {
    pub item: Item,
    /// None once it has been forgotten, or is older than `MAILBAY_KEEP_DAYS`.
    pub mail: Option<Mail>,
    /// The text part and the HTML part as they are, with nothing tidied away.
    pub text: Option<String>,
    pub html: Option<String>,
    pub trail: Vec<Event>,
}

impl Ledger<'_> {
    pub fn open(&self, item: Item) -> Result<Opened> {
        let raw = self.mail(&item.id)?;
        let parsed = raw.as_ref().and_then(|raw| mail_parser::MessageParser::new().parse(raw));
        let text = parsed.as_ref().and_then(|mail| mail.body_text(0)).map(|text| text.replace("\r\n", "\n"));
        let html = parsed.as_ref().and_then(|mail| mail.html_part(0)).filter(|part| part.is_text_html());
        let html = html.and_then(|part| part.text_contents()).map(|html| html.replace("\r\n", "\n"));
        Ok(Opened {
            text,
            html,
            mail: raw.map(|raw| Mail::parse(Content::Raw(raw))),
            trail: self.trail(&item.id)?,
            item,
        })
    }
}

impl Opened {
    pub fn to_json(&self) -> Value {
        let mut json = self.item.to_json();
        let attachments = self.mail.iter().flat_map(Mail::attachments);
        let trail =
            self.trail.iter().map(|line| json!({ "at": timestamp(line.at), "by": line.actor, "event": line.event }));
        (json["text"], json["html"]) = (json!(self.text), json!(self.html));
        json["attachments"] = attachments.map(|file| json!({ "filename": file.filename, "size": file.size })).collect();
        json["original"] = json!(self.item.details.as_ref().and_then(|details| details.original.as_ref()));
        json["audit"] = trail.collect();
        json
    }
}
