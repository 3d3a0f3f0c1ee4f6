//! A message's MIME tree as the server describes it, turned into the labelled parts that the host reads.

use imap_proto::{BodyContentCommon, BodyContentSinglePart, BodyParams, BodyStructure, ContentEncoding};
use mailbay_sdk::provider::{Headers, Part};

use crate::wire::unescape;

/// The id of a multipart message itself, which has no section number.
const ROOT: &str = "TEXT";
const SIGNATURES: [&str; 3] =
    ["application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature"];

/// Each part before its children.
#[derive(Clone, Debug)]
pub struct Structure(Vec<Node>);

#[derive(Clone, Debug)]
pub struct Node {
    pub section: String,
    pub media_type: String,
    depth: u32,
    labels: Vec<u8>,
    size: u64,
    /// On the wire, and so before decoding.
    octets: usize,
    /// For a multipart: a line break, two dashes and its boundary.
    delimiter: Option<Vec<u8>>,
    is_attachment: bool,
}

impl Structure {
    pub fn new(tree: &BodyStructure) -> Self {
        let mut structure = Self(Vec::new());
        let is_multipart = matches!(tree, BodyStructure::Multipart { .. });
        structure.add(tree, if is_multipart { ROOT } else { "1" }.into(), 0, "");
        structure
    }

    pub fn has_attachments(&self) -> bool {
        self.0.iter().any(|node| node.is_attachment)
    }

    /// The part that a snippet is best made from.
    pub fn first_text(&self) -> Option<&Node> {
        let first =
            |wanted| self.0.iter().find(|node| node.media_type == wanted && !node.is_attachment && node.size > 0);
        first("text/plain").or_else(|| first("text/html"))
    }

    /// The sections whose labels hold bytes that are not UTF-8, which imap-proto has replaced.
    pub fn garbled_sections(&self) -> impl Iterator<Item = &str> {
        let is_garbled = |node: &&Node| String::from_utf8_lossy(&node.labels).contains(char::REPLACEMENT_CHARACTER);
        self.0.iter().skip(1).filter(is_garbled).map(|node| &node.section[..])
    }

    /// The parts, without bodies, each with its labels for headers.
    pub fn parts(&self) -> Vec<Part> {
        let part = |node: &Node| Part {
            id: node.section.clone(),
            depth: node.depth,
            headers: node.labels.clone(),
            size: node.size,
            body: None,
        };
        self.0.iter().map(part).collect()
    }

    /// The bodies of the leading parts that lie whole in the message's `start`, in the order of [`Self::parts`].
    /// It stops at the first that does not end at a boundary exactly where the server's size says.
    pub fn bodies_in<'a>(&'a self, start: &'a [u8]) -> impl Iterator<Item = Option<&'a [u8]>> {
        let (mut rest, mut delimiters) = (start, Vec::<&[u8]>::new());
        let from = |bytes: &'a [u8], mark: &[u8]| bytes.get(bytes.windows(mark.len()).position(|at| at == mark)?..);
        self.0.iter().map_while(move |node| {
            delimiters.truncate(node.depth as usize);
            if let Some(delimiter) = delimiters.last() {
                rest = from(rest, delimiter)?.strip_prefix(*delimiter).filter(|line| line.starts_with(b"\r\n"))?;
            }
            rest = from(rest, b"\r\n\r\n")?.get(2..)?;
            if let Some(delimiter) = &node.delimiter {
                delimiters.push(delimiter);
                return Some(None);
            }
            let (body, after) = rest.get(2..)?.split_at_checked(node.octets)?;
            rest = after;
            after.starts_with(delimiters.last()?).then_some(Some(body))
        })
    }

    /// The section and size of each text part that does not lie whole in the message's `start`.
    pub fn text_beyond(&self, start: &[u8]) -> Vec<(&str, usize)> {
        let is_text = |node: &&Node| matches!(&*node.media_type, "text/plain" | "text/html") && !node.is_attachment;
        let beyond = self.0.iter().skip(self.bodies_in(start).count());
        beyond.filter(is_text).map(|node| (&node.section[..], node.octets)).collect()
    }

    /// `within` is the subtype of the multipart that holds it.
    fn add(&mut self, tree: &BodyStructure, section: String, depth: u32, within: &str) {
        match tree {
            BodyStructure::Multipart { common, bodies, .. } => {
                let prefix = if depth == 0 { String::new() } else { format!("{section}.") };
                self.0.push(Node::new(common, None, section, depth));
                for (index, child) in bodies.iter().enumerate() {
                    self.add(child, format!("{prefix}{}", index + 1), depth + 1, &common.ty.subtype);
                }
            }
            BodyStructure::Basic { common, other, .. }
            | BodyStructure::Text { common, other, .. }
            | BodyStructure::Message { common, other, .. } => {
                let node = Node::new(common, Some(other), section, depth);
                let is_attachment = is_attachment(common, other, &node.media_type, &within.to_ascii_lowercase());
                self.0.push(Node { is_attachment, ..node });
            }
        }
    }
}

impl Node {
    fn new(common: &BodyContentCommon, leaf: Option<&BodyContentSinglePart>, section: String, depth: u32) -> Self {
        let media_type = format!("{}/{}", common.ty.ty, common.ty.subtype).to_ascii_lowercase();
        let mut labels = Headers::default();
        labels.add_with_parameters("Content-Type", &media_type, parameters(&common.ty.params));
        if let Some(disposition) = &common.disposition {
            labels.add_with_parameters("Content-Disposition", &disposition.ty, parameters(&disposition.params));
        }
        let mut size = 0;
        if let Some(leaf) = leaf {
            let encoding = encoding_name(&leaf.transfer_encoding);
            labels.add("Content-Transfer-Encoding", encoding);
            if let Some(id) = &leaf.id {
                labels.add("Content-ID", id.as_bytes());
            }
            // A line of base64 takes 78 bytes and holds 57.
            size = if encoding == "base64" { u64::from(leaf.octets) * 57 / 78 } else { leaf.octets.into() };
        }
        let octets = leaf.map_or(0, |leaf| leaf.octets as usize);
        let boundary = common.ty.params.iter().flatten().find(|(name, _)| name.eq_ignore_ascii_case("boundary"));
        let delimiter = boundary.filter(|_| leaf.is_none()).map(|(_, boundary)| format!("\r\n--{boundary}").into());
        Self { section, media_type, depth, labels: labels.into_bytes(), size, octets, delimiter, is_attachment: false }
    }
}

/// Agrees with what the host says of the fetched message.
fn is_attachment(common: &BodyContentCommon, leaf: &BodyContentSinglePart, media_type: &str, within: &str) -> bool {
    let disposition = common.disposition.as_ref();
    let is_declared = disposition.is_some_and(|disposition| disposition.ty.eq_ignore_ascii_case("attachment"));
    let mut keys = common.ty.params.iter().chain(disposition.and_then(|given| given.params.as_ref())).flatten();
    let is_named = keys.any(|(key, _)| matches!(key.to_ascii_lowercase().split('*').next(), Some("name" | "filename")));
    let signs_of_embedding = [within == "related", leaf.id.is_some(), !is_declared];
    match media_type {
        "text/plain" | "text/html" if !is_declared => is_named && !matches!(within, "" | "alternative" | "related"),
        _ if SIGNATURES.contains(&media_type) || !is_named && matches!(within, "report" | "alternative") => false,
        _ => !media_type.starts_with("image/") || signs_of_embedding.into_iter().filter(|&sign| sign).count() < 2,
    }
}

/// Servers say `us-ascii` of a part that names no charset. Left out, the host detects the true one.
fn parameters<'a>(parameters: &'a BodyParams) -> impl Iterator<Item = (&'a [u8], Vec<u8>)> {
    let is_default =
        |key: &str, value: &str| key.eq_ignore_ascii_case("charset") && value.eq_ignore_ascii_case("us-ascii");
    let given = parameters.iter().flatten().filter(move |(key, value)| !is_default(key, value));
    given.map(|(key, value)| (key.as_bytes(), unescape(value.as_bytes())))
}

fn encoding_name<'a>(encoding: &'a ContentEncoding) -> &'a str {
    match encoding {
        ContentEncoding::SevenBit => "7bit",
        ContentEncoding::EightBit => "8bit",
        ContentEncoding::Binary => "binary",
        ContentEncoding::Base64 => "base64",
        ContentEncoding::QuotedPrintable => "quoted-printable",
        ContentEncoding::Other(name) => name,
    }
}

/// Whether this could be the id of a part, and so is safe to put in a command.
pub fn is_section(id: &str) -> bool {
    id == ROOT || id.split('.').all(|number| !number.starts_with(['0', '+']) && number.parse::<u16>().is_ok())
}
