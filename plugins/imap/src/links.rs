//! The headers that tie a message to others.

use mail_parser::{HeaderValue, MessageParser};
use mailbay_sdk::Timestamp;

use crate::wire::Fetched;

pub const LINK_ITEMS: &str = "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID IN-REPLY-TO REFERENCES SUBJECT)]";

#[derive(Clone, Default)]
pub struct Links {
    pub own: Option<String>,
    /// Oldest first.
    pub ancestors: Vec<String>,
    /// Without `Re:` and the like.
    pub subject: String,
    pub arrival: Timestamp,
}

impl Links {
    pub fn of(fetched: &Fetched) -> Self {
        let Some(message) = fetched.header().and_then(|header| MessageParser::new().parse_headers(header)) else {
            return Self { arrival: fetched.arrival, ..Self::default() };
        };
        let ids = |header: &HeaderValue| -> Vec<String> {
            header.as_text_list().unwrap_or_default().iter().map(ToString::to_string).collect()
        };
        let mut ancestors = [ids(message.references()), ids(message.in_reply_to())].concat();
        ancestors.retain(|id| is_searchable(id));
        ancestors.dedup();
        Self {
            own: message.message_id().filter(|id| is_searchable(id)).map(String::from),
            ancestors,
            subject: message.thread_name().unwrap_or_default().into(),
            arrival: fetched.arrival,
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = &String> {
        self.own.iter().chain(&self.ancestors)
    }
}

fn is_searchable(id: &str) -> bool {
    (3..=250).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic())
}
