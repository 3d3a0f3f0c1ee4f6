//! What a service's response means. Its own messages are never repeated, since they can quote the key or the mail.

use std::time::Duration;

use serde_json::Value;

use crate::abi::Response;
use crate::error::{Error, Kind};

const MAX_RESPONSE_BYTES: usize = 1 << 20;

pub struct Failure {
    pub error: Error,
    /// Whether trying again within seconds may help.
    pub may_pass: bool,
    pub retry_after: Option<Duration>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let may_pass = matches!(error.kind, Kind::Unreachable | Kind::Interrupted | Kind::Busy);
        Self { error, may_pass, retry_after: None }
    }
}

/// What the model wrote.
pub fn text(response: &Response) -> Result<String, Failure> {
    if response.body.len() > MAX_RESPONSE_BYTES {
        return Err(Error::invalid("The model's answer is over 1 MiB.").into());
    }
    let body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    // Gemini wraps its errors in an array.
    let body = body.get(0).unwrap_or(&body);
    if response.status != 200 {
        return Err(refusal(response, &body["error"]));
    }
    if !["choices", "promptFeedback", "usage"].iter().any(|field| body.get(field).is_some()) {
        let error = Error::misconfigured("The model's service answered with something other than a chat completion.");
        return Err(error.suggest("Check MAILBAY_MODEL_URL, which usually ends in /v1.").into());
    }
    let choice = &body["choices"][0];
    match (choice["finish_reason"].as_str(), choice["message"]["content"].as_str()) {
        (Some("length"), _) => Err(Error::invalid("The model's answer was cut short.").into()),
        (Some("stop") | None, Some(text)) => Ok(text.to_owned()),
        _ => Err(Error::invalid("The model declined to answer, or its answer was blocked.").into()),
    }
}

fn refusal(response: &Response, error: &Value) -> Failure {
    let (status, details) = (response.status, error.to_string());
    let failed = |kind, what: &str| Error::new(kind, format!("The model's service {what} (HTTP {status})."));
    if ["location is not supported", "not available in your country", "unsupported_country"]
        .iter()
        .any(|words| details.contains(words))
    {
        let advice = "Turn on billing for the key's project, which some regions need, or set MAILBAY_MODEL_URL to \
            another service.";
        return failed(Kind::Other, "is not offered in this region").suggest(advice).into();
    }
    if matches!(status, 401 | 403)
        || details.contains("API_KEY_INVALID")
        || (status == 400 && details.contains("API key"))
    {
        return failed(Kind::Auth, "refused the key").suggest("Check GEMINI_API_KEY or MAILBAY_MODEL_KEY.").into();
    }
    let failure = match status {
        429 if details.contains("PerDay") || details.contains("insufficient_quota") => {
            let error =
                failed(Kind::Busy, "says that the quota is used up").suggest("Wait for a new one, or raise it.");
            Failure { may_pass: false, ..error.into() }
        }
        402 => failed(Kind::Other, "says that the credit is used up")
            .suggest("Add credit to the account that the key belongs to.")
            .into(),
        429 => failed(Kind::Busy, "limits the rate").into(),
        408 | 500.. => failed(Kind::Busy, "is down or overloaded").into(),
        404 => failed(Kind::Misconfigured, "has no such model")
            .suggest("Check MAILBAY_MODEL and MAILBAY_MODEL_URL.")
            .into(),
        _ => failed(Kind::Other, "refused the request")
            .suggest("Check that MAILBAY_MODEL names a model with structured output and room for the whole mail.")
            .into(),
    };
    Failure { retry_after: retry_after(response, error), ..failure }
}

fn retry_after(response: &Response, error: &Value) -> Option<Duration> {
    let header = response.headers.iter().find(|(name, _)| name == "retry-after").map(|(_, value)| value.as_str());
    let geminis = || error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str());
    Duration::try_from_secs_f64(header.or_else(geminis)?.trim_end_matches('s').parse().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::{Response, text};

    fn read(status: u16, body: &str) -> Result<String, String> {
        let response = Response { status, url: String::new(), headers: Vec::new(), body: body.into() };
        text(&response).map_err(|failure| failure.error.to_string())
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn an_answer_is_whole_or_refused_property(content in ".{0,20}", cut: prop::sample::Index) {
            let body = json!({"choices": [{"message": {"content": content}}]}).to_string();
            prop_assert_eq!(read(200, &body), Ok(content));
            prop_assert!(read(200, &body[..body.floor_char_boundary(cut.index(body.len()))]).is_err());
        }

        #[test]
        fn a_refusal_is_never_quoted_property(status in 201..600_u16, delay in "(-|1|e99|\\.|s|inf|NaN){0,5}") {
            let body = json!([{"error": {"message": "sk-secret", "details": [{"retryDelay": delay}]}}]);
            prop_assert!(read(status, &body.to_string()).is_err_and(|message| !message.contains("sk-secret")));
        }
    }
}
