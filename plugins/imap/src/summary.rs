//! Messages as lists show them: a few headers, the parts' labels, and a preview or the start of the text.

use mailbay_sdk::Result;
use mailbay_sdk::provider::{Body, Content, Encoding, Message};

use crate::folders::Mailbox;
use crate::id::Id;
use crate::session::Session;
use crate::wire::{Fetched, Flags};

/// The headers come as they were written, since ENVELOPE loses what the server cannot parse.
const LABELS: &str = "BODY.PEEK[HEADER.FIELDS (FROM TO SUBJECT DATE)]<0.524288> BODYSTRUCTURE";
/// As in `LABELS`: a page of mail with huge headers would otherwise be too large to take in.
const HEADER_BYTES: usize = 524_288;
const PLAIN_START: u32 = 2048;
/// Styles come before the first word.
const HTML_START: u32 = 16_384;

/// What to fetch for a summary.
pub fn items(session: &Session) -> String {
    if session.link.offers("PREVIEW") { format!("{LABELS} PREVIEW") } else { LABELS.into() }
}

/// Fetches the start of each message that has no usable preview. Their folder must be open.
pub fn add_starts(session: &mut Session, messages: &mut [Fetched]) -> Result<()> {
    // After a timeout, matches without snippets are better than none.
    if !session.link.is_in_step() {
        return Ok(());
    }
    session.add_sections(messages, wanted_start)
}

/// What to fetch for a message's snippet, if anything is wanting.
pub fn wanted_start(message: &Fetched) -> Option<String> {
    let (section, length) = start_of(message).filter(|(section, _)| message.section(section).is_none())?;
    Some(format!("BODY.PEEK[{section}]<0.{length}>"))
}

/// The message for a list, with a warning if the server's description of it could not be read.
pub fn summarise(folder: &Mailbox, id: Id, fetched: &Fetched) -> (Message, Option<String>) {
    let start = start_of(fetched).and_then(|(section, _)| Some((section, fetched.section(section)?)));
    let header = fetched.header().unwrap_or_default();
    let Some(structure) = &fetched.structure else {
        let raw = start.map_or(header, |(_, bytes)| bytes).to_vec();
        let warning =
            format!("The server's description of message {id} is unreadable, so its summary may be incomplete.");
        return (message(folder, id, fetched, Content::Raw(raw)), Some(warning));
    };
    let mut parts = structure.parts();
    for part in &mut parts {
        if part.depth == 0 && !header.trim_ascii().is_empty() {
            part.headers = [header.trim_ascii_end(), b"\r\n", &part.headers].concat();
        }
        if let Some((_, bytes)) = start.filter(|(section, _)| *section == part.id) {
            part.body = Some(Body { bytes: bytes.to_vec(), encoding: Encoding::Wire });
        }
    }
    let mut message = message(folder, id, fetched, Content::Parts(parts));
    message.preview = preview(fetched).map(String::from);
    message.has_attachments = Some(structure.has_attachments());
    let is_wanting =
        fetched.header().is_none_or(|header| header.len() == HEADER_BYTES) || wanted_start(fetched).is_some();
    (message, is_wanting.then(|| format!("The server did not give all of the summary of message {id}.")))
}

pub fn message(folder: &Mailbox, id: Id, fetched: &Fetched, content: Content) -> Message {
    Message {
        marks: marks(folder, fetched.flags),
        ..Message::new(id.to_string(), &folder.name, fetched.arrival, content)
    }
}

pub fn marks(folder: &Mailbox, flags: Flags) -> Vec<String> {
    // A draft that was sent or replaced may linger, flagged deleted, and must not be sent from.
    let is_draft = !flags.deleted && (flags.draft || folder.role == Some("drafts"));
    let marks =
        [("unread", !flags.seen), ("flagged", flags.flagged), ("answered", flags.answered), ("draft", is_draft)];
    marks.into_iter().filter(|(_, applies)| *applies).map(|(mark, _)| mark.into()).collect()
}

/// The server's preview, unless it shows that the server could not decode the text.
pub fn preview(fetched: &Fetched) -> Option<&str> {
    fetched.preview.as_deref().filter(|text| !text.is_empty() && !text.contains([char::REPLACEMENT_CHARACTER, '\x1b']))
}

/// The section whose start is needed, and how much of it.
fn start_of(fetched: &Fetched) -> Option<(&str, u32)> {
    let Some(structure) = &fetched.structure else { return Some(("", HTML_START)) };
    let text = structure.first_text().filter(|_| preview(fetched).is_none())?;
    Some((&text.section, if text.media_type == "text/html" { HTML_START } else { PLAIN_START }))
}
