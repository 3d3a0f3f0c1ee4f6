//! Puts advice about an account's variables in terms of the flags of `account add`, which has saved none of them.

use crate::config::{Keys, Variables};
use crate::error::Error;
use crate::onboarding::reworded;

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

/// A variable that is among `configured` keeps its name.
pub fn with_flags(error: Error, keys: &Keys, configured: &Variables) -> Error {
    reworded(error, keys, configured, |key| flag(key, keys))
}

fn flag(key: &str, keys: &Keys) -> String {
    match key {
        _ if WITH_FLAGS.contains(&key) => format!("--{}", key.to_lowercase().replace('_', "-")),
        _ if keys.is_secret(key) => format!("--secret {key}"),
        _ => format!("--set {key}"),
    }
}
