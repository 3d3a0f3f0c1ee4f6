//! The text of a message: which parts make it up, and which of their versions to believe.

use super::alternative::{Version, is_fair_copy, is_pointer, letters};
use super::html::{self, Links};
use super::invisible::{visible, visible_or_warn};
use super::tree::{Node, Role};
use super::{Mail, flowed, note};

/// The most of a message's text parts, taken together, that is read.
pub const MAX_TEXT_BYTES: usize = 16 << 20;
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
        let missing = self.nodes.iter().filter(|node| node.role == Role::Text && node.body.is_none());
        missing.map(|node| node.part_id.clone()).collect()
    }

    pub fn body(&self) -> Text {
        let mut reader = Reader::new(self, Purpose::Body);
        let version = reader.read(0);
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
    warnings: Vec<String>,
}

impl<'a> Reader<'a> {
    fn new(mail: &'a Mail, purpose: Purpose) -> Self {
        let bytes_left = if purpose == Purpose::Body { MAX_TEXT_BYTES } else { SNIPPET_HTML_BYTES };
        Self { nodes: &mail.nodes, subject: &mail.envelope.subject, purpose, bytes_left, warnings: Vec::new() }
    }

    fn read(&mut self, index: usize) -> Version {
        match self.nodes.get(index) {
            Some(node) if node.role == Role::Text => self.leaf(node),
            Some(node) if node.mime_type() == "multipart/alternative" => self.best_of(&node.children),
            Some(node) => self.all_of(&node.children),
            None => Version::default(),
        }
    }

    fn leaf(&mut self, node: &Node) -> Version {
        let is_brief = self.purpose == Purpose::Snippet && !node.is_html();
        let limit = if is_brief { self.bytes_left.min(SNIPPET_PLAIN_BYTES) } else { self.bytes_left };
        let size = node.body.as_ref().map_or(0, |body| body.bytes.len());
        if size > limit {
            note(&mut self.warnings, format!("Text past {} MiB, the limit, is left out.", MAX_TEXT_BYTES >> 20));
        }
        self.bytes_left -= size.min(limit);
        let Some(text) = node.text(limit) else { return Version::default() };
        if node.is_html() {
            let page = html::Page::read(&text, &mut self.warnings);
            let links = if self.purpose == Purpose::Body { Links::Kept } else { Links::Dropped };
            return Version { plain: page.text(links), html: Some(page.html(&text)), hidden: page.hidden };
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
