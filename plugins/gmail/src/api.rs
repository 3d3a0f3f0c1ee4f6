//! Calls to Gmail: many at once, within the quota, and again after a refusal that may pass.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use mailbay_sdk::http::{self, Request, Response};
use mailbay_sdk::provider::commit;
use mailbay_sdk::{Error, ErrorKind, Result, host};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{quota, refusal};

/// The waits before them are 1, 2, 4 and 8 seconds, each with up to a second of jitter.
const MAX_RETRIES: u32 = 4;
/// The most that the host takes at once.
const MAX_WAVE: usize = 200;
/// What a wait must leave of the call's time, for the request and the answer.
const TIME_RESERVE: Duration = Duration::from_millis(1500);

pub struct Call {
    /// Its URL is a path until it is sent.
    request: Request,
    units: u32,
}

impl Call {
    pub fn new(method: &str, path: &str, units: u32) -> Self {
        Self { request: Request::new(method, format!("/gmail/v1/users/me/{path}")), units }
    }

    pub fn get(path: &str, units: u32) -> Self {
        Self::new("GET", path, units)
    }

    pub fn param(mut self, name: &str, value: &str) -> Self {
        let url = &mut self.request.url;
        url.push(if url.contains('?') { '&' } else { '?' });
        *url += &form_urlencoded::Serializer::new(String::new()).append_pair(name, value).finish();
        self
    }

    pub fn params<'a>(self, name: &str, values: impl IntoIterator<Item = &'a str>) -> Self {
        values.into_iter().fold(self, |call, value| call.param(name, value))
    }

    pub fn json(self, body: &Value) -> Self {
        Self { request: self.request.body("application/json", body.to_string()), ..self }
    }

    pub fn upload(mut self, upload_type: &str, media_type: &str, body: Vec<u8>) -> Self {
        self.request.url.insert_str(0, "/upload");
        Self { request: self.request.body(media_type, body), ..self }.param("uploadType", upload_type)
    }

    /// For a call that is safe to repeat.
    pub fn fetch<T: DeserializeOwned>(self) -> Result<T> {
        parse(&wave(&[self])?.pop().ok_or_else(|| Error::other("The host gave no response."))??)
    }

    /// One attempt, with no waiting.
    pub fn try_once<T: DeserializeOwned>(self) -> Result<T> {
        quota::take([self.units], Duration::ZERO)?;
        parse(&accepted(at(&origin()?, self.request).send()?)?)
    }

    /// For a call that must never be repeated. The host learns whether it may have had an effect.
    pub fn commit(self) -> Result<Response> {
        quota::take([self.units], patience())?;
        let request = at(&origin()?, self.request);
        commit::begin()?;
        let outcome = request.send();
        let had_no_effect = match &outcome {
            Ok(response) => (400..500).contains(&response.status),
            Err(error) => matches!(error.kind, ErrorKind::Unreachable | ErrorKind::Auth),
        };
        if had_no_effect {
            commit::abandon();
        }
        accepted(outcome?)
    }
}

/// Sends calls that are safe to repeat, all at once, and gives the outcomes in the same order.
pub fn wave(calls: &[Call]) -> Result<Vec<Result<Response>>> {
    let origin = origin()?;
    let mut outcomes: Vec<_> = calls.iter().map(|_| Err(Error::other("The host gave no response."))).collect();
    let mut pending: Vec<_> = calls.iter().zip(&mut outcomes).collect();
    for retry in 0..=MAX_RETRIES {
        let responses = within_quota(&origin, &pending.iter().map(|(call, _)| *call).collect::<Vec<_>>());
        let mut wait = Duration::from_secs(1 << retry) + jitter();
        let mut refused = Vec::new();
        for ((call, outcome), response) in pending.into_iter().zip(responses) {
            let asked_wait = response.as_ref().ok().and_then(refusal::may_pass_after);
            *outcome = response.and_then(accepted);
            if let Some(asked_wait) = asked_wait {
                wait = wait.max(asked_wait);
                refused.push((call, outcome));
            }
        }
        if refused.is_empty() || retry == MAX_RETRIES || wait > patience() {
            break;
        }
        host::log(host::Level::Debug, &format!("Gmail put off {} requests; waiting {wait:?}", refused.len()));
        std::thread::sleep(wait);
        pending = refused;
    }
    Ok(outcomes)
}

/// [`wave`] for calls with one kind of answer.
pub fn fetch_all<T: DeserializeOwned>(calls: &[Call]) -> Result<Vec<Result<T>>> {
    Ok(wave(calls)?.into_iter().map(|outcome| parse(&outcome?)).collect())
}

/// Gmail may give no body at all in place of an empty object.
pub fn parse<T: DeserializeOwned>(response: &Response) -> Result<T> {
    if response.body.is_empty() { Ok(serde_json::from_str("{}")?) } else { response.json() }
}

fn within_quota(origin: &str, calls: &[&Call]) -> Vec<Result<Response>> {
    let mut responses = Vec::with_capacity(calls.len());
    while responses.len() < calls.len() {
        let next = calls.iter().skip(responses.len()).take(MAX_WAVE);
        match quota::take(next.clone().map(|call| call.units), patience()) {
            Ok(count) => {
                let requests: Vec<_> = next.take(count).map(|call| at(origin, call.request.clone())).collect();
                responses.extend(http::send_all(&requests));
            }
            Err(error) => responses.resize(calls.len(), Err(error)),
        }
    }
    responses
}

fn accepted(response: Response) -> Result<Response> {
    if response.is_success() { Ok(response) } else { Err(refusal::explain(&response)) }
}

fn origin() -> Result<String> {
    host::required_setting("API_URL")
}

fn at(origin: &str, mut request: Request) -> Request {
    request.url.insert_str(0, origin.trim_end_matches('/'));
    request
}

/// The longest wait that still leaves time to answer.
pub fn patience() -> Duration {
    host::time_left().saturating_sub(TIME_RESERVE)
}

fn jitter() -> Duration {
    Duration::from_millis(random() % 1000)
}

pub fn random() -> u64 {
    RandomState::new().hash_one(())
}
