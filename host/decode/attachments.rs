//! The parts of a message that are not its text.

use std::collections::HashMap;

use super::body::holds_text;
use super::calendar::MAX_CALENDAR_BYTES;
use super::tree::{Node, Role};
use super::{Address, File, Mail};
use crate::abi::Part;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// The part's place in the MIME tree, so it does not depend on how the message was fetched.
    pub id: String,
    /// As the sender gave it, so not safe as a path. Empty for a part that has no name.
    pub filename: String,
    pub mime_type: String,
    /// Exact once the part is fetched, and the provider's estimate until then.
    pub size: u64,
    pub content_id: Option<String>,
    /// A picture that the HTML shows.
    pub embedded: bool,
}

impl Attachment {
    pub fn name_or_default(&self) -> String {
        File::new(&self.filename, &self.mime_type, Vec::new()).name_or_default()
    }
}

impl Mail {
    pub fn attachments(&self) -> Vec<Attachment> {
        let describe = |node: &Node| Attachment {
            id: id_of(node).to_owned(),
            filename: node.filename.clone().unwrap_or_default(),
            mime_type: node.mime_type().to_owned(),
            size: node.bytes(usize::MAX).map_or(node.estimated_size, |bytes| bytes.len() as u64),
            content_id: node.content_id.clone(),
            embedded: node.role == Role::Embedded,
        };
        self.attached().map(describe).collect()
    }

    /// The parts that this mail was made from, with only the size of what is attached, but for an invitation.
    pub fn without_attachments(&self, mut parts: Vec<Part>) -> Vec<Part> {
        let nodes: HashMap<_, _> = self.nodes.iter().map(|node| (&node.part_id, node)).collect();
        let is_small = |node: &&Node| node.fetched_size() <= MAX_CALENDAR_BYTES;
        let calendar = self.calendar_node().filter(is_small).map(|node| &node.part_id);
        for part in parts.iter_mut().filter(|part| Some(&part.id) != calendar) {
            let node = nodes.get(&part.id);
            if !node.is_some_and(|node| holds_text(node)) && part.body.take().is_some() {
                part.size = node.and_then(|node| node.bytes(usize::MAX)).map_or(part.size, |bytes| bytes.len() as u64);
            }
        }
        parts
    }

    /// Whether the sender attached anything; embedded pictures and signatures do not count.
    pub fn has_attachments(&self) -> bool {
        self.nodes.iter().any(|node| node.role == Role::File)
    }

    /// The provider's id of the part to [`supply`](Self::supply) before this attachment can be read.
    pub fn missing_attachment_part(&self, attachment_id: &str) -> Option<String> {
        self.attachment(attachment_id).filter(|node| node.body.is_none()).map(|node| node.part_id.clone())
    }

    /// The file as it was attached, byte for byte.
    pub fn attachment_bytes(&self, attachment_id: &str) -> Option<Vec<u8>> {
        Some(self.attachment(attachment_id)?.bytes(usize::MAX)?.into_owned())
    }

    /// Says so if [`Self::attachment_bytes`] may not be what was sent.
    pub fn attachment_warning(&self, attachment_id: &str) -> Option<String> {
        Some(format!("The attachment {}.", self.attachment(attachment_id)?.trouble()?))
    }

    /// The same, with what it takes to read it.
    pub fn attached_file(&self, attachment_id: &str) -> Option<File> {
        let node = self.attachment(attachment_id)?;
        let file = File::new(
            node.filename.as_deref().unwrap_or_default(),
            node.mime_type(),
            self.attachment_bytes(attachment_id)?,
        );
        Some(File { charset: node.charset(), ..file })
    }

    /// The main headers and the text, as a mail program shows an attached message.
    pub(super) fn transcript(&self, warnings: &mut Vec<String>) -> String {
        let text = self.body();
        warnings.extend(self.warnings.iter().cloned().chain(text.warnings));
        let people = |list: &[Address]| list.iter().map(Address::to_string).collect::<Vec<_>>().join(", ");
        let files: Vec<_> = self.attached().filter_map(|node| node.filename.as_deref()).collect();
        let lines = [
            ("From", people(&self.envelope.from)),
            ("To", people(&self.envelope.to)),
            ("Cc", people(&self.envelope.cc)),
            ("Date", self.envelope.date.clone().unwrap_or_default()),
            ("Subject", self.envelope.subject.clone()),
            ("Attachments", files.join(", ")),
        ];
        let filled = lines.iter().filter(|(_, value)| !value.is_empty());
        filled.map(|(name, value)| format!("{name}: {value}\n")).collect::<String>() + "\n" + &text.plain
    }

    fn attached(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| !matches!(node.role, Role::Container | Role::Text))
    }

    fn attachment(&self, id: &str) -> Option<&Node> {
        self.attached().find(|node| id_of(node) == id)
    }
}

pub(super) fn id_of(node: &Node) -> &str {
    if node.position.is_empty() { "1" } else { &node.position }
}
