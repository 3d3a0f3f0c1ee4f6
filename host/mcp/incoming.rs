//! Decides whether a client's message can be read, and words the answer to one that cannot.

use std::fmt;

use rmcp::ErrorData;
use rmcp::model::{JsonRpcError, RequestId};
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};

use super::MAX_REQUEST_BYTES;
use crate::abi::note;
use crate::runtime::check_json;

pub struct Refusal {
    pub answer: JsonRpcError,
    /// No answer may be sent to one.
    pub is_notification: bool,
}

/// Passes a message that is JSON, and that takes bounded memory to parse.
pub fn check(message: &[u8]) -> Result<(), Box<Refusal>> {
    if message.len() > MAX_REQUEST_BYTES {
        return Err(Refusal::new(message, ErrorData::invalid_request(too_large(), None)));
    }
    check_json(message).map_err(|error| Refusal::unreadable(message, &error))
}

pub fn too_large() -> String {
    format!("A request may hold {} MiB. Attach a large file by its path.", MAX_REQUEST_BYTES >> 20)
}

impl Refusal {
    pub fn unreadable(message: &[u8], cause: &serde_json::Error) -> Box<Self> {
        let cause_text = note(&cause.to_string());
        let error = if cause.is_data() {
            ErrorData::invalid_request(format!("Invalid request: {cause_text}."), None)
        } else {
            let rules = "A request is JSON in UTF-8, with no half of a surrogate pair, nested under 128 deep.";
            ErrorData::parse_error(format!("Parse error: {cause_text}. {rules}"), None)
        };
        Self::new(message, error)
    }

    fn new(message: &[u8], error: ErrorData) -> Box<Self> {
        let mut envelope = Envelope::default();
        let is_whole = serde_json::Deserializer::from_slice(message).deserialize_map(&mut envelope).is_ok();
        let is_notification = is_whole && envelope.has_method && envelope.id.is_none();
        Box::new(Self { answer: JsonRpcError::new(envelope.id, error), is_notification })
    }
}

/// Keeps what it has read when the message breaks off. Skipping a value minds neither its depth nor its escapes.
#[derive(Default)]
struct Envelope {
    id: Option<RequestId>,
    has_method: bool,
}

impl<'de> Visitor<'de> for &mut Envelope {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(name) = fields.next_key::<String>()? {
            self.has_method |= name == "method";
            if name == "id" {
                self.id = Some(fields.next_value::<Id>()?.0);
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}

/// rmcp's own reading of an id would first build whatever stands in its place.
struct Id(RequestId);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_any(IdVisitor).map(Self)
    }
}

struct IdVisitor;

impl Visitor<'_> for IdVisitor {
    type Value = RequestId;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an integer or a string")
    }

    fn visit_i64<E>(self, number: i64) -> Result<RequestId, E> {
        Ok(RequestId::Number(number))
    }

    fn visit_u64<E: serde::de::Error>(self, number: u64) -> Result<RequestId, E> {
        number.try_into().map(RequestId::Number).map_err(E::custom)
    }

    fn visit_str<E>(self, text: &str) -> Result<RequestId, E> {
        Ok(RequestId::String(text.into()))
    }
}
