//! The text of a message: which parts make it up, and which of their versions to believe.

use super::alternative::{Version, is_fair_copy, is_pointer, letters};
use super::html::{self, Links};
use super::sealed::{PGP_START, Seal, seal_of, signed_content};
use super::tree::{Node, Role};
use super::{Mail, flowed, note};
use crate::abi::Content;
use crate::decode::visible_or_warn;
use crate::text::visible;

/// The most of a message's text parts, taken together, that is read.
pub const MAX_TEXT_BYTES: usize = 16 << 20;
/// A signed wrapping holds the attachments too, and showing a text downloads no large attachment.
const MAX_SIGNED_BYTES: u64 = 4 << 20;
const MAX_WRAPPINGS: usize = 3;
/// Reading HTML takes about this many times the memory that plain text takes.
pub const HTML_WEIGHT: usize = 8;
const SNIPPET_CHARS: usize = 160;
/// A snippet comes from this much of the text; HTML may open with a long style sheet.
const SNIPPET_HTML_BYTES: usize = 32 << 10;
const SNIPPET_PLAIN_BYTES: usize = 4 << 10;
/// Apple Mail leaves this in the text where an attachment stands.
const ATTACHMENT_MARK: char = '\u{fffc}';

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    /// What a person would see.
    pub plain: String,
    /// The HTML parts, without what they hide.
    pub html: Option<String>,
    pub warnings: Vec<String>,
}

impl Mail {
    /// The provider's ids of the parts to [`supply`](Self::supply) before [`Self::body`] is complete.
    pub fn missing_text_parts(&self) -> Vec<String> {
        let missing = self.nodes.iter().filter(|node| holds_text(node) && node.body.is_none());
        missing.map(|node| node.part_id.clone()).collect()
    }

    /// What [`Self::body`] costs, as bytes of plain text.
    pub fn weight(&self) -> usize {
        let may_be_html = |node: &Node| node.is_html() || seal_of(node).is_some();
        let weight = |node: &Node| node.fetched_size() * if may_be_html(node) { HTML_WEIGHT } else { 1 };
        self.nodes.iter().filter(|node| holds_text(node)).map(weight).sum()
    }

    pub fn body(&self) -> Text {
        let mut reader = Reader::new(self, Purpose::Body);
        let version = reader.read(0);
        let is_unread_text = |node: &Node| {
            node.filename.is_none() && node.role != Role::Text && node.mime_type().starts_with("text/")
                || matches!(node.mime_type(), "application/ms-tnef" | "application/vnd.ms-tnef")
        };
        if version.plain.is_empty() && self.nodes.iter().any(is_unread_text) {
            note(&mut reader.warnings, "The text may be in a form that is not read here. It is among the attachments.");
        }
        Text { plain: version.plain, html: version.html, warnings: reader.warnings }
    }

    /// The start of the text on one line: the server's preview if it has a sound one, else from what was fetched.
    pub fn snippet(&self, preview: Option<&str>) -> String {
        let from_text = || Reader::new(self, Purpose::Snippet).read(0).plain;
        let preview = preview.unwrap_or_default().trim();
        let is_sound = !preview.is_empty() && !preview.contains(['\u{fffd}', '\u{1b}']) && !is_pointer(preview);
        let own = (!is_sound).then(from_text).filter(|text| !text.is_empty());
        let text = own.unwrap_or_else(|| visible(preview).replace(ATTACHMENT_MARK, ""));
        let words = text.trim_end_matches('\u{fffd}').split_whitespace().flat_map(|word| word.chars().chain([' ']));
        words.take(SNIPPET_CHARS).collect::<String>().trim_end().to_owned()
    }
}

pub fn holds_text(node: &Node) -> bool {
    node.role == Role::Text || seal_of(node) == Some(Seal::Signed) && node.estimated_size <= MAX_SIGNED_BYTES
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Body,
    Snippet,
}

struct Reader<'a> {
    nodes: &'a [Node],
    subject: &'a str,
    purpose: Purpose,
    bytes_left: usize,
    allowance: html::Allowance,
    wrappings_left: usize,
    has_warned_of_links: bool,
    warnings: Vec<String>,
}

impl<'a> Reader<'a> {
    fn new(mail: &'a Mail, purpose: Purpose) -> Self {
        let (bytes_left, allowance) = match purpose {
            Purpose::Body => (MAX_TEXT_BYTES, html::Allowance::MAIL),
            Purpose::Snippet => (SNIPPET_HTML_BYTES, html::Allowance::SNIPPET),
        };
        let (nodes, subject) = (&mail.nodes, &mail.envelope.subject);
        Self {
            nodes,
            subject,
            purpose,
            bytes_left,
            allowance,
            wrappings_left: MAX_WRAPPINGS,
            has_warned_of_links: false,
            warnings: Vec::new(),
        }
    }

    fn read(&mut self, index: usize) -> Version {
        let Some(node) = self.nodes.get(index) else { return Version::default() };
        match seal_of(node) {
            Some(Seal::Encrypted(means)) => self.unread(&format!("is encrypted with {means}")),
            Some(Seal::Signed) => self
                .signed(node)
                .unwrap_or_else(|| self.unread("is wrapped in S/MIME that is encrypted, damaged or too large to open")),
            None if node.role == Role::Text => self.leaf(node),
            None if node.mime_type() == "multipart/alternative" => self.best_of(&node.children),
            None => self.all_of(&node.children),
        }
    }

    fn unread(&mut self, why: &str) -> Version {
        note(&mut self.warnings, format!("Text that {why} was not read. Open this mail in a mail program."));
        Version::default()
    }

    fn signed(&mut self, node: &Node) -> Option<Version> {
        self.wrappings_left = self.wrappings_left.checked_sub(1).filter(|_| holds_text(node))?;
        let inner = Mail::parse(Content::Raw(signed_content(&node.bytes(MAX_TEXT_BYTES)?)?));
        if inner.nodes.iter().any(|node| node.role == Role::File && seal_of(node).is_none()) {
            note(&mut self.warnings, "The files inside this mail's S/MIME wrapping are not listed.");
        }
        inner
            .warnings
            .iter()
            .filter(|warning| *warning != super::NO_HEADERS)
            .for_each(|warning| note(&mut self.warnings, warning));
        let mut reader = Reader { nodes: &inner.nodes, warnings: std::mem::take(&mut self.warnings), ..*self };
        let version = reader.read(0);
        Reader {
            bytes_left: self.bytes_left,
            allowance: self.allowance,
            wrappings_left: self.wrappings_left,
            warnings: self.warnings,
            ..
        } = reader;
        Some(version)
    }

    fn leaf(&mut self, node: &Node) -> Version {
        let is_brief = self.purpose == Purpose::Snippet && !node.is_html();
        let limit = if is_brief { self.bytes_left.min(SNIPPET_PLAIN_BYTES) } else { self.bytes_left };
        let size = node.fetched_size();
        if size > limit {
            note(&mut self.warnings, format!("Text past {} MiB, the limit, is left out.", MAX_TEXT_BYTES >> 20));
        }
        self.bytes_left -= size.min(limit);
        let Some(text) = node.text(limit) else { return self.unread("the server did not give") };
        if let Some(trouble) = node.trouble() {
            note(&mut self.warnings, format!("The text {trouble}."));
        } else if size <= limit && text.contains(char::REPLACEMENT_CHARACTER) {
            note(&mut self.warnings, "Some characters could not be decoded, and are shown as \u{fffd}.");
        }
        if node.is_html() {
            let page = html::Page::read(&text, &mut self.allowance, &mut self.warnings);
            let links = if self.purpose == Purpose::Body { Links::Kept } else { Links::Dropped };
            if links == Links::Kept
                && !self.has_warned_of_links
                && let Some(warning) = page.misleading_links()
            {
                self.has_warned_of_links = true;
                note(&mut self.warnings, warning);
            }
            return Version { plain: page.text(links), html: Some(page.html(&text)), hidden: page.hidden };
        }
        if text.lines().any(|line| line.trim_end() == PGP_START) {
            self.unread("is encrypted with PGP");
        }
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n") }.replace(ATTACHMENT_MARK, "");
        let mut text = visible_or_warn(&text, &mut self.warnings);
        if node.content_type.is("format", "flowed") {
            text = flowed::unwrap(&text, node.content_type.is("delsp", "yes"));
        }
        Version { plain: text.trim_start_matches('\n').trim_end().to_owned(), ..Version::default() }
    }

    fn all_of(&mut self, children: &[usize]) -> Version {
        let mut whole = Version::default();
        for &child in children {
            let piece = self.read(child);
            if !whole.plain.is_empty() && !piece.plain.is_empty() {
                whole.plain.push_str("\n\n");
            }
            whole.plain.push_str(&piece.plain);
            whole.hidden.extend(piece.hidden);
            if let Some(html) = piece.html {
                whole.html.get_or_insert_default().push_str(&html);
            }
        }
        whole
    }

    /// The sender's own plain text, unless it is no fair copy of the HTML that a person would be shown.
    fn best_of(&mut self, children: &[usize]) -> Version {
        let (mut plain, mut rich) = (String::new(), Version::default());
        for &child in children {
            let version = self.read(child);
            if version.html.is_some() {
                rich = version;
            } else if plain.is_empty() {
                plain = version.plain;
            }
            if self.purpose == Purpose::Snippet && letters(&plain) > SNIPPET_CHARS && !is_pointer(&plain) {
                break;
            }
        }
        if rich.plain.is_empty() || is_fair_copy(&plain, &rich, self.subject) {
            rich.plain = plain;
        }
        rich
    }
}
