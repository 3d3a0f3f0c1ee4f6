//! Gmail's message resource, and its MIME tree as the host wants it.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_PAD_INDIFFERENT;
use mailbay_sdk::provider::{Body, Encoding, Headers, Part};
use mailbay_sdk::{Error, Result, Timestamp};
use serde::Deserialize;

use crate::api::Call;
use crate::refusal::RELIST;

const MAX_ID_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub enum Format {
    /// Ids, labels and size.
    Minimal,
    /// Also these headers, but no parts.
    Headers(&'static [&'static str]),
    Full,
    Raw,
}

impl Format {
    pub fn call(self, id: &str) -> Result<Call> {
        let (format, units, headers) = match self {
            Self::Minimal => ("minimal", 20, &[][..]),
            Self::Headers(headers) => ("metadata", 20, headers),
            Self::Full => ("full", 60, &[][..]),
            Self::Raw => ("raw", 60, &[][..]),
        };
        let call = Call::get(&message_path(id)?, units).param("format", format);
        Ok(call.params("metadataHeaders", headers.iter().copied()))
    }

    pub fn fetch(self, id: &str) -> Result<Resource> {
        self.call(id)?.fetch()
    }
}

/// Ids come from users, and must not reach another path.
pub fn message_path(id: &str) -> Result<String> {
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
    if is_plain && (1..=MAX_ID_BYTES).contains(&id.len()) {
        return Ok(format!("messages/{id}"));
    }
    Err(Error::not_found("That is not the id of a mail in Gmail.").suggest(RELIST))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Resource {
    pub id: String,
    pub thread_id: String,
    pub label_ids: Vec<String>,
    pub size_estimate: u64,
    pub payload: Payload,
    raw: String,
    snippet: String,
    internal_date: String,
}

impl Resource {
    pub fn arrival(&self) -> Result<Timestamp> {
        self.internal_date.parse().map_err(|_| Error::other("Gmail sent a mail without its time of arrival."))
    }

    pub fn raw(&self) -> Result<Vec<u8>> {
        let raw = Some(decode(&self.raw)?).filter(|raw| !raw.is_empty());
        raw.ok_or_else(|| Error::other("Gmail sent the mail without its content."))
    }

    pub fn preview(&self) -> String {
        html_escape::decode_html_entities(&self.snippet).into_owned()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Payload {
    pub part_id: String,
    pub mime_type: String,
    pub body: Data,
    filename: String,
    headers: Vec<Header>,
    parts: Vec<Payload>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Data {
    /// Stands in for `data`, for long text too. It changes with every get.
    pub attachment_id: Option<String>,
    pub data: String,
    size: u64,
}

impl Data {
    fn is_withheld(&self) -> bool {
        self.data.is_empty() && self.size > 0
    }
}

impl Payload {
    /// Each part with its depth, parents first. The parts of an attached message are left out.
    pub fn walk(&self) -> Vec<(u32, &Self)> {
        let (mut found, mut pending) = (Vec::new(), vec![(0, self)]);
        while let Some((depth, part)) = pending.pop() {
            found.push((depth, part));
            if part.is_multipart() {
                pending.extend(part.parts.iter().rev().map(|child| (depth + 1, child)));
            }
        }
        found
    }

    pub fn to_parts(&self) -> Result<Vec<Part>> {
        let parts = self.walk().into_iter().map(|(depth, part)| {
            let is_here = !part.is_multipart() && part.body.attachment_id.is_none() && !part.body.is_withheld();
            let body = is_here.then(|| part.to_body(&part.body)).transpose()?;
            Ok(Part { id: part.part_id.clone(), depth, headers: part.mime_headers(), size: part.body.size, body })
        });
        parts.collect()
    }

    /// Gmail turns body text into UTF-8 and leaves the old charset in the header. Files keep their bytes.
    pub fn to_body(&self, data: &Data) -> Result<Body> {
        if data.data.is_empty() && self.body.size > 0 {
            return Err(Error::other("Gmail sent a part of the mail without its content."));
        }
        Ok(Body {
            bytes: decode(&data.data)?,
            encoding: if self.is_body_text() { Encoding::Utf8 } else { Encoding::Unwrapped },
        })
    }

    pub fn is_body_text(&self) -> bool {
        self.mime_type.starts_with("text/") && self.filename.is_empty()
    }

    pub fn can_go_as_parts(&self) -> bool {
        !self.walk().iter().any(|(_, part)| part.is_only_in_pieces())
    }

    /// Gmail takes an attached message apart, and may keep no way to get it in one piece.
    fn is_only_in_pieces(&self) -> bool {
        !self.is_multipart() && !self.parts.is_empty() && self.body.attachment_id.is_none() && self.body.data.is_empty()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name)).map(|header| header.value.as_str())
    }

    pub fn headers(&self) -> Headers {
        let mut block = Headers::default();
        self.headers.iter().for_each(|header| block.add(&header.name, &header.value));
        block
    }

    fn mime_headers(&self) -> Vec<u8> {
        let mut block = self.headers();
        if self.header("Content-Type").is_none() {
            let name = (!self.filename.is_empty()).then_some(("name", &self.filename));
            block.add_with_parameters("Content-Type", &self.mime_type, name);
        }
        block.into_bytes()
    }

    fn is_multipart(&self) -> bool {
        self.mime_type.starts_with("multipart/")
    }
}

fn decode(base64: &str) -> Result<Vec<u8>> {
    URL_SAFE_PAD_INDIFFERENT.decode(base64).map_err(|error| Error::other(format!("Gmail sent bad base64: {error}")))
}
