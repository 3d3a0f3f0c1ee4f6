//! What Gmail's errors mean, and which of them may pass.

use std::time::Duration;

use mailbay_sdk::http::Response;
use mailbay_sdk::{Error, ErrorKind};
use serde_json::Value;

const MAX_QUOTED_CHARS: usize = 300;

pub fn explain(response: &Response) -> Error {
    let (message, reason) = details(response);
    let (kind, suggestion) = match (response.status, reason.as_str()) {
        (403, "dailyLimitExceeded") => (ErrorKind::Busy, "The Cloud project's quota for the day is used up. Wait."),
        _ if is_rate_limit(response.status, &reason) => {
            (ErrorKind::Busy, "Try again in a minute. Gmail's daily limits on sending and downloads last for hours.")
        }
        (500.., _) => (ErrorKind::Busy, "Gmail has trouble of its own. Try again later."),
        (403, "accessNotConfigured") => {
            (ErrorKind::Misconfigured, "Enable the Gmail API in the Google Cloud project that the OAuth client is in.")
        }
        (403, "insufficientPermissions") => {
            (ErrorKind::Auth, "Run `mailbay account login` for this account, and tick the box for Gmail.")
        }
        (403, _) => (ErrorKind::Denied, "Ask the domain's administrator to allow this OAuth client to use Gmail."),
        (400, "failedPrecondition") => (ErrorKind::Invalid, "Check that Gmail is switched on for this Google account."),
        (400, _) if message == "Invalid id value" => (ErrorKind::NotFound, RELIST),
        (404, _) => (ErrorKind::NotFound, RELIST),
        (400..500, _) => (ErrorKind::Invalid, "Correct the request and try again."),
        _ => (ErrorKind::Other, "Check the account's API_URL."),
    };
    Error::new(kind, format!("Gmail answered {}: {message}", response.status)).suggest(suggestion)
}

pub const RELIST: &str = "The mail may be gone. List or search again for a current id.";

/// For a refusal that is worth another try: the least that Gmail wants us to wait.
pub fn may_pass_after(response: &Response) -> Option<Duration> {
    let may_pass =
        response.status >= 500 || (!response.is_success() && is_rate_limit(response.status, &details(response).1));
    let seconds = response.header("retry-after").and_then(|value| value.parse().ok());
    may_pass.then(|| Duration::from_secs(seconds.unwrap_or(0)))
}

fn is_rate_limit(status: u16, reason: &str) -> bool {
    status == 429 || (status == 403 && matches!(reason, "rateLimitExceeded" | "userRateLimitExceeded"))
}

/// The message and the reason.
fn details(response: &Response) -> (String, String) {
    let body: Value = response.json().unwrap_or_default();
    let text = |pointer| body.pointer(pointer).and_then(Value::as_str);
    let message = text("/error/message").unwrap_or("no reason given").chars().take(MAX_QUOTED_CHARS).collect();
    (message, text("/error/errors/0/reason").unwrap_or_default().into())
}
