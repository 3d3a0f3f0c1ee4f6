//! Puts advice about an account's variables in terms of the flags of `account add`, which has saved none of them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::config::{Keys, Variables};
use crate::error::Error;

/// The keys that have a flag of the same name.
const WITH_FLAGS: [&str; 12] = [
    "HOST",
    "PORT",
    "SECURITY",
    "USER",
    "SMTP_HOST",
    "SMTP_PORT",
    "SMTP_SECURITY",
    "CA_FILE",
    "CERT_SHA256",
    "CLIENT_ID",
    "CLIENT_SECRET",
    "SENDER_NAME",
];

static NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:the account's )?\b([A-Z0-9]+_[A-Z0-9_]+)\b").expect("a valid pattern"));

/// A variable that is among `configured` keeps its name.
pub fn with_flags(error: Error, keys: &Keys, configured: &Variables) -> Error {
    let reword = |text: &str, bare_keys_too: bool| {
        let replacement = |found: &Captures| {
            let is_meant = |key: &&str| keys.spellings(key)[0] == found[1] || (bare_keys_too && **key == found[1]);
            let key = keys.all().find(is_meant).filter(|_| !configured.names().any(|name| *name == found[1]));
            key.map_or_else(|| found[0].to_owned(), |key| flag(key, keys))
        };
        NAME.replace_all(text, replacement).into_owned()
    };
    Error {
        message: reword(&error.message, false),
        suggestion: error.suggestion.as_deref().map(|advice| reword(advice, true)),
        ..error
    }
}

fn flag(key: &str, keys: &Keys) -> String {
    match key {
        _ if WITH_FLAGS.contains(&key) => format!("--{}", key.to_lowercase().replace('_', "-")),
        _ if keys.is_secret(key) => format!("--secret {key}"),
        _ => format!("--set {key}"),
    }
}
