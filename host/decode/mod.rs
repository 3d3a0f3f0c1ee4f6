//! Interprets what providers fetch: headers, charsets, the MIME tree and HTML, once for all of them.
//!
//! A raw message is first split into the parts that a provider could have given, so both forms share one path.

mod addresses;
mod alternative;
mod attachments;
mod authentication;
mod body;
mod bulk;
mod calendar;
mod charset;
mod envelope;
mod fields;
mod file;
mod flowed;
mod gist;
mod html;
mod list;
mod parameters;
mod people;
#[cfg(test)]
mod properties;
mod quotes;
mod sealed;
mod sender;
mod sites;
mod split;
mod transfer;
mod tree;
mod words;

use std::collections::BTreeMap;

pub use addresses::Address;
pub use attachments::Attachment;
pub use authentication::Authserv;
pub use body::{HTML_WEIGHT, Text};
pub use bulk::list_id;
pub use calendar::CalendarPart;
pub use envelope::Envelope;
use fields::Fields;
pub use file::{File, UNKNOWN_TYPE, is_read_by_host, is_textual, likely_type};
pub use gist::{Cutter, Gist};
pub use html::{escape_html, html_to_text, quotable_html};
pub use list::{List, Mailto};
pub use people::{WholeAddress, addresses_in};
pub use quotes::{without_history, without_repeats};
pub use sender::{SenderCheck, Verdict};
pub use sites::site;
use tree::Node;

use crate::abi::{Body, Content, Part};
use crate::text::visible;

const NO_HEADERS: &str = "This message's headers are missing or unreadable.";

/// One message, or as much of it as has been fetched.
#[derive(Default)]
pub struct Mail {
    /// The MIME tree, each node before its children.
    nodes: Vec<Node>,
    fields: Fields,
    envelope: Envelope,
    warnings: Vec<String>,
}

impl Mail {
    /// Makes what it can of `content`, which may be cut short or malformed; see [`Self::warnings`].
    pub fn parse(content: Content) -> Mail {
        let parts = into_parts(content);
        let mut warnings = Vec::new();
        let fields = Fields::parse(parts.first().map_or(&[], |root| &root.headers));
        if ["from", "to", "subject", "date"].iter().all(|name| fields.first(name).is_none()) {
            note(&mut warnings, NO_HEADERS);
        }
        let envelope = Envelope::read(&fields, &mut warnings);
        let nodes = tree::build(parts, &mut warnings);
        Mail { nodes, fields, envelope, warnings }
    }

    pub fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    /// The decoded headers, without those that only tell how the mail travelled.
    pub fn headers(&self) -> BTreeMap<String, String> {
        self.fields.readable()
    }

    /// Every `Authentication-Results`, topmost first.
    pub fn authentication_results(&self) -> Vec<String> {
        self.fields.all("authentication-results").map(fields::readable).collect()
    }

    /// How many bytes of its parts have been fetched.
    pub fn size(&self) -> usize {
        self.nodes.iter().map(Node::fetched_size).sum()
    }

    /// Hands over a part that was missing.
    pub fn supply(&mut self, part_id: &str, body: Body) {
        if let Some(node) = self.nodes.iter_mut().find(|node| node.part_id == part_id && !node.is_multipart()) {
            node.body = Some(body);
        }
    }

    /// Trouble with the headers or the structure. Trouble with the text is in [`Text::warnings`].
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

pub fn into_parts(content: Content) -> Vec<Part> {
    match content {
        Content::Raw(raw) => split::into_parts(&raw),
        Content::Parts(parts) => parts,
    }
}

fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is valid")
}

/// [`visible`], with a warning if more than carriage returns went.
pub fn visible_or_warn(text: &str, warnings: &mut Vec<String>) -> String {
    let kept = visible(text);
    if kept.len() + text.matches('\r').count() < text.len() {
        note(warnings, "Invisible control characters were removed.");
    }
    kept
}

/// Adds a warning, unless it has been given already.
pub fn note(warnings: &mut Vec<String>, warning: impl Into<String>) {
    let warning = warning.into();
    if !warnings.contains(&warning) {
        warnings.push(warning);
    }
}
