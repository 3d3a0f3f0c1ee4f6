//! The part of a message that holds an invitation. An extractor interprets it.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::attachments::id_of;
use super::tree::{Node, Role};
use super::{Mail, charset, likely_type};

pub const MAX_CALENDAR_BYTES: usize = 1 << 20;

/// Some programs fold a line inside a character, which then fits no charset.
static SPLIT_CHARACTER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\r?\n[ \t]([\x80-\xBF])").expect("the pattern is valid"));

pub struct CalendarPart {
    pub attachment_id: String,
    /// None until the part is fetched, or if it is too large.
    pub text: Option<String>,
    pub is_too_large: bool,
    /// Whether further calendars are attached, beyond the copy that often goes with an invitation.
    pub has_others: bool,
}

impl Mail {
    pub fn calendar(&self) -> Option<CalendarPart> {
        let node = self.calendar_node()?;
        let bytes = node.bytes(usize::MAX);
        // An estimate may count the transfer encoding too.
        let size = bytes.as_ref().map_or(node.estimated_size / 3, |bytes| bytes.len() as u64);
        let is_too_large = size > MAX_CALENDAR_BYTES as u64;
        let text = bytes
            .filter(|_| !is_too_large)
            .map(|bytes| charset::decode_part(&SPLIT_CHARACTER.replace_all(&bytes, &b"$1"[..]), node.charset(), false));
        let has_others = self.calendar_nodes().filter(|node| node.filename.is_some()).count() > 1;
        Some(CalendarPart { attachment_id: id_of(node).into(), text, is_too_large, has_others })
    }

    /// The calendar of a mail that answers an invitation.
    pub fn calendar_reply(&self) -> Option<CalendarPart> {
        let method = self.calendar_node().filter(|node| node.role == Role::Accessory)?.content_type.get("method")?;
        method.eq_ignore_ascii_case("REPLY").then(|| self.calendar())?
    }

    /// The one that is a version of the mail's text comes before an attached one.
    pub(super) fn calendar_node(&self) -> Option<&Node> {
        self.calendar_nodes().min_by_key(|node| (node.role != Role::Accessory, node.filename.is_some()))
    }

    fn calendar_nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| {
            let name = node.filename.as_deref().unwrap_or_default();
            matches!(likely_type(name, node.mime_type()), "text/calendar" | "application/ics")
        })
    }
}
