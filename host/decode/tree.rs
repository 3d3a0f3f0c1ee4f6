//! The MIME tree, and what each of its parts is for.

use std::borrow::Cow;

use super::fields::{Fields, MAX_HEADER_BYTES, has_stray_lines};
use super::parameters::Parameterised;
use super::{charset, note, transfer, words};
use crate::abi::{Body, Encoding, Part};
use crate::text::one_line;

/// How deep parts may nest. Real mail stays under ten.
pub const MAX_DEPTH: u32 = 32;
pub const MAX_PARTS: usize = 2_000;

pub struct Node {
    /// What the provider calls it.
    pub part_id: String,
    /// Its place in the tree, such as `2.1`.
    pub position: String,
    pub children: Vec<usize>,
    pub role: Role,
    pub content_type: Parameterised,
    pub filename: Option<String>,
    pub content_id: Option<String>,
    pub estimated_size: u64,
    pub body: Option<Body>,
    is_attached: bool,
    transfer_encoding: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Container,
    /// Shown as the body, or as one version of it.
    Text,
    /// What the sender would call an attachment.
    File,
    /// A picture that the HTML shows.
    Embedded,
    /// Added by software: a signature, the mail that a report returns, an invitation's calendar data.
    Accessory,
}

pub fn build(parts: Vec<Part>, warnings: &mut Vec<String>) -> Vec<Node> {
    if parts.len() > MAX_PARTS {
        note(warnings, format!("This message has more than {MAX_PARTS} parts, the limit; the rest are left out."));
    }
    let mut nodes: Vec<Node> = Vec::new();
    let mut ancestors: Vec<usize> = Vec::new();
    let mut parts = parts.into_iter().take(MAX_PARTS).peekable();
    while let Some(part) = parts.next() {
        if part.depth > MAX_DEPTH {
            note(warnings, format!("Parts nested deeper than {MAX_DEPTH} levels, the limit, are left out."));
            continue;
        }
        if part.headers.len() > MAX_HEADER_BYTES {
            note(warnings, format!("Headers past {} MiB, the limit, are left out.", MAX_HEADER_BYTES >> 20));
        } else if has_stray_lines(&part.headers) {
            note(warnings, "Some lines among this message's headers are no headers, and are left out.");
        }
        let has_children = parts.peek().is_some_and(|next| next.depth > part.depth);
        ancestors.truncate(part.depth.max(1) as usize);
        let index = nodes.len();
        let parent = ancestors.last().and_then(|&parent| nodes.get_mut(parent));
        if parent.as_ref().is_some_and(|parent| !parent.is_multipart()) {
            continue;
        }
        let mut node = Node::new(part, parent.as_deref());
        if node.is_multipart() && !has_children && node.body.as_ref().is_some_and(|body| !body.bytes.is_empty()) {
            note(warnings, "This message's MIME structure is damaged, so some of it is shown as it came.");
            node.content_type.value = "text/plain".into();
        }
        node.role = node.role_under(parent.as_deref());
        if let Some(parent) = parent {
            parent.children.push(index);
        }
        ancestors.push(index);
        nodes.push(node);
    }
    nodes
}

impl Node {
    fn new(part: Part, parent: Option<&Node>) -> Node {
        let fields = Fields::parse(&part.headers);
        let disposition = fields.parameterised("content-disposition");
        let mut content_type = fields.parameterised("content-type");
        content_type.value = one_line(&content_type.value);
        if !content_type.value.contains('/') {
            let in_digest = parent.is_some_and(|parent| parent.mime_type() == "multipart/digest");
            content_type.value = if in_digest { "message/rfc822" } else { "text/plain" }.into();
        }
        let filename = disposition.get("filename").or_else(|| content_type.get("name"));
        let position = match parent {
            Some(parent) => format!("{}.{}", parent.position, parent.children.len() + 1),
            None => String::new(),
        };
        Node {
            part_id: part.id,
            position: position.trim_start_matches('.').to_owned(),
            children: Vec::new(),
            role: Role::Container,
            filename: filename.map(|name| one_line(&words::decode(&name))).filter(|name| !name.is_empty()),
            content_id: fields.first("content-id").map(|id| one_line(id.trim_matches(['<', '>']))),
            content_type,
            estimated_size: part.size,
            body: part.body,
            is_attached: disposition.value == "attachment",
            transfer_encoding: fields.parameterised("content-transfer-encoding").value,
        }
    }

    fn role_under(&self, parent: Option<&Node>) -> Role {
        let within = parent.map_or("", Node::mime_type);
        // Some mailers give even the body a file name.
        let must_be_body = matches!(within, "" | "multipart/alternative" | "multipart/related");
        let is_unnamed = self.filename.is_none();
        match self.mime_type() {
            _ if self.is_multipart() => Role::Container,
            "text/plain" | "text/html" if !self.is_attached && (is_unnamed || must_be_body) => Role::Text,
            "message/delivery-status"
            | "message/global-delivery-status"
            | "message/disposition-notification"
            | "message/feedback-report"
                if is_unnamed =>
            {
                Role::Text
            }
            "application/pgp-signature" | "application/pkcs7-signature" | "application/x-pkcs7-signature" => {
                Role::Accessory
            }
            _ if is_unnamed && matches!(within, "multipart/report" | "multipart/alternative") => Role::Accessory,
            kind if kind.starts_with("image/") && self.is_shown_in(within) => Role::Embedded,
            _ => Role::File,
        }
    }

    fn is_shown_in(&self, container: &str) -> bool {
        let signs = [container == "multipart/related", self.content_id.is_some(), !self.is_attached];
        signs.into_iter().filter(|&sign| sign).count() >= 2
    }

    pub fn mime_type(&self) -> &str {
        &self.content_type.value
    }

    pub fn is_multipart(&self) -> bool {
        self.mime_type().starts_with("multipart/")
    }

    pub fn is_html(&self) -> bool {
        self.mime_type() == "text/html"
    }

    /// The content with its transfer encoding undone, reading at most `limit` bytes of what was fetched.
    pub fn bytes(&self, limit: usize) -> Option<Cow<'_, [u8]>> {
        let body = self.body.as_ref()?;
        let bytes = body.bytes.get(..limit).unwrap_or(&body.bytes);
        Some(match body.encoding {
            Encoding::Wire => transfer::decode(bytes, &self.transfer_encoding),
            Encoding::Unwrapped | Encoding::Utf8 => bytes.into(),
        })
    }

    /// How many bytes of it have been fetched.
    pub fn fetched_size(&self) -> usize {
        self.body.as_ref().map_or(0, |body| body.bytes.len())
    }

    /// See [`transfer::trouble`].
    pub fn trouble(&self) -> Option<&'static str> {
        let body = self.body.as_ref().filter(|body| matches!(body.encoding, Encoding::Wire))?;
        transfer::trouble(&body.bytes, &self.transfer_encoding)
    }

    /// [`Self::bytes`] with the charset undone too.
    pub fn text(&self, limit: usize) -> Option<String> {
        Some(charset::decode_part(&self.bytes(limit)?, self.charset(), self.is_html()))
    }

    pub fn charset(&self) -> Option<String> {
        match self.body.as_ref()?.encoding {
            Encoding::Utf8 => Some("utf-8".to_owned()),
            _ => self.content_type.get("charset"),
        }
    }
}
