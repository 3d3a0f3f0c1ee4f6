//! Method calls and blobs, with the server's refusals put into mailbay's terms.

use std::collections::{BTreeMap, BTreeSet};

use mailbay_sdk::http::{self, Request, Response};
use mailbay_sdk::{Error, ErrorKind, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::session::{CORE, MAIL, SUBMISSION, Session};

/// The least that RFC 8620 suggests a server should allow at once.
const CONCURRENT_REQUESTS: usize = 4;

/// A method's name and its arguments, less the account.
pub type Call = (&'static str, Value);

impl Session {
    pub fn call<T: DeserializeOwned>(&self, method: &'static str, arguments: Value) -> Result<T> {
        self.batch([(method, arguments)])?.take(method)
    }

    /// Makes several calls in one round trip. Each call's id is its position.
    pub fn batch(&self, calls: impl IntoIterator<Item = Call>) -> Result<Answers> {
        successful(self.post(calls)?)?.json()
    }

    /// [`Self::batch`], for a caller that needs the HTTP status.
    pub fn post(&self, calls: impl IntoIterator<Item = Call>) -> Result<Response> {
        let mut using = vec![CORE, MAIL];
        using.extend(self.can_send().then_some(SUBMISSION));
        let numbered = calls.into_iter().enumerate().map(|(position, (method, mut arguments))| {
            arguments["accountId"] = json!(self.account_id);
            json!([method, arguments, position.to_string()])
        });
        let request = json!({"using": using, "methodCalls": numbered.collect::<Vec<_>>()});
        Request::post(self.api_url()).json(&request)?.send()
    }

    pub fn download(&self, blob_ids: &[&str]) -> Result<Vec<Vec<u8>>> {
        let requests: Vec<_> = blob_ids.iter().map(|id| Request::get(self.download_url(id))).collect();
        let responses = requests.chunks(CONCURRENT_REQUESTS).flat_map(http::send_all);
        responses.map(|response| Ok(successful(response?)?.body)).collect()
    }

    /// Gives the blob's id.
    pub fn upload(&self, raw: Vec<u8>) -> Result<String> {
        let response = Request::post(self.upload_url()).body("message/rfc822", raw).send()?;
        Ok(serde_json::from_value(successful(response)?.json::<Value>()?["blobId"].clone())?)
    }
}

/// An argument that the server takes from the result of an earlier call of the batch.
pub fn result_of(position: usize, method: &str, path: &str) -> Value {
    json!({"resultOf": position.to_string(), "name": method, "path": path})
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answers {
    method_responses: Vec<(String, Value, String)>,
}

impl Answers {
    /// Whether a method was refused with this error.
    pub fn has_error(&self, name: &str) -> bool {
        self.method_responses.iter().any(|(method, answer, _)| method == "error" && answer["type"] == name)
    }

    /// The first answer left from this method, or an error that came before it.
    pub fn take<T: DeserializeOwned>(&mut self, method: &str) -> Result<T> {
        let position = self.method_responses.iter().position(|(name, ..)| name == method || name == "error");
        let position = position.ok_or_else(|| Error::other(format!("The server did not answer {method}.")))?;
        let (name, answer, _) = self.method_responses.remove(position);
        if name == "error" {
            return Err(serde_json::from_value::<Refusal>(answer)?.into());
        }
        Ok(serde_json::from_value(answer)?)
    }
}

/// The answer to a `/get`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Found<T> {
    pub list: Vec<T>,
    not_found: Option<Vec<String>>,
}

impl<T> Found<T> {
    /// The list, provided that each id that was asked for is in it or is said to be gone.
    pub fn covering(self, asked: &[impl AsRef<str>]) -> Result<Vec<T>> {
        let asked = asked.iter().map(AsRef::as_ref).collect::<BTreeSet<&str>>().len();
        match asked.saturating_sub(self.list.len() + self.not_found.map_or(0, |gone| gone.len())) {
            0 => Ok(self.list),
            missing => {
                Err(Error::other(format!("The JMAP server left {missing} of {asked} messages out of its answer.")))
            }
        }
    }
}

#[derive(Deserialize)]
pub struct Identified {
    pub id: String,
}

/// The answer to a `/set` or an import.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    created: Option<BTreeMap<String, Identified>>,
    updated: Option<BTreeMap<String, Value>>,
    destroyed: Option<Vec<String>>,
    not_created: Option<BTreeMap<String, Refusal>>,
    not_updated: Option<BTreeMap<String, Refusal>>,
    not_destroyed: Option<BTreeMap<String, Refusal>>,
}

impl Changes {
    /// The id of the one object that was to be created.
    pub fn created(self) -> Result<String, Refusal> {
        let created = self.created.into_iter().flatten().next().map(|(_, object)| object.id);
        let refusal = self.not_created.into_iter().flatten().next().map(|(_, refusal)| refusal);
        created.ok_or_else(|| refusal.unwrap_or_else(Refusal::silence))
    }

    /// Whether this object was updated or destroyed.
    pub fn outcome(&self, id: &str) -> Result<()> {
        let refusal = [&self.not_updated, &self.not_destroyed].into_iter().flatten().find_map(|ids| ids.get(id));
        let mut done = self.updated.iter().flat_map(BTreeMap::keys).chain(self.destroyed.iter().flatten());
        match refusal {
            None if done.any(|done| done == id) => Ok(()),
            refusal => Err(refusal.cloned().unwrap_or_else(Refusal::silence).into()),
        }
    }
}

/// A method's error, or one object's.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Refusal {
    #[serde(rename = "type")]
    pub name: String,
    pub existing_id: Option<String>,
    description: Option<String>,
    invalid_recipients: Option<Vec<String>>,
}

impl Refusal {
    fn silence() -> Self {
        Self { name: "neither that it was done, nor that it was refused".into(), ..Self::default() }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let kind = match refusal.name.as_str() {
            "notFound" => ErrorKind::NotFound,
            "serverUnavailable" | "rateLimit" => ErrorKind::Busy,
            // The message that a window started from has just gone, so a repeat will work.
            "anchorNotFound" => ErrorKind::Interrupted,
            "unknownMethod" | "unsupportedFilter" | "unsupportedSort" => ErrorKind::Unsupported,
            "accountReadOnly" | "forbidden" | "forbiddenToSend" => ErrorKind::Denied,
            "invalidArguments" | "invalidProperties" | "invalidEmail" | "invalidRecipients" | "noRecipients"
            | "tooManyRecipients" | "tooLarge" | "overQuota" | "forbiddenFrom" | "forbiddenMailFrom" => {
                ErrorKind::Invalid
            }
            _ => ErrorKind::Other,
        };
        let details = refusal.invalid_recipients.into_iter().flatten().chain(refusal.description);
        let details: Vec<_> = std::iter::once(refusal.name).chain(details).collect();
        Self::new(kind, format!("The JMAP server answered: {}", details.join(", ")))
    }
}

pub fn successful(response: Response) -> Result<Response> {
    let kind = match response.status {
        200..300 => return Ok(response),
        403 => ErrorKind::Denied,
        413 => ErrorKind::Invalid,
        429 | 502..=504 => ErrorKind::Busy,
        _ => ErrorKind::Other,
    };
    let problem = response.json::<Value>().unwrap_or_default();
    let detail = problem["detail"].as_str().or(problem["type"].as_str()).unwrap_or_default();
    Err(Error::new(kind, format!("The JMAP server answered HTTP {}. {detail}", response.status).trim_end()))
}
