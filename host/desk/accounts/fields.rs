//! A provider's settings as the fields of a form, and errors in terms of those fields.

use serde_json::{Value, json};

use crate::abi::note;
use crate::config::Variables;
use crate::error::Error;
use crate::onboarding::{Candidate, reworded};

/// The keys that the host gives a meaning, each with its label and a hint.
const KNOWN: [(&str, &str, &str); 19] = [
    ("HOST", "Incoming server", "IMAP, such as imap.example.com"),
    ("PORT", "Incoming port", "Usually 993"),
    ("SECURITY", "Incoming security", ""),
    ("USER", "User name", "Leave it empty to use the address"),
    ("SMTP_HOST", "Outgoing server", "SMTP. Leave it empty to use the incoming one"),
    ("SMTP_PORT", "Outgoing port", "Usually 465 or 587"),
    ("SMTP_SECURITY", "Outgoing security", ""),
    ("SMTP_USER", "User name for sending", "Only if it differs"),
    ("CERT_SHA256", "Certificate fingerprint", "SHA-256. Only the certificate that has it is accepted"),
    ("CA_FILE", "Certificate authority file", "The path of a PEM file on this computer"),
    ("EXTRA_ORIGINS", "Other servers", "More addresses that get the login, with commas"),
    ("AUTH_URL", "Sign-in page", "For a sign-in through the browser"),
    ("TOKEN_URL", "Token address", "For a sign-in through the browser"),
    ("OAUTH_SCOPES", "Sign-in scopes", "In place of the usual ones, with commas"),
    ("CLIENT_ID", "Client ID", ""),
    ("CLIENT_SECRET", "Client secret", ""),
    ("PASS", "Password", "Or an app password, if your mail service gives those"),
    ("SMTP_PASS", "Password for sending", "Only if it differs"),
    ("TOKEN", "API token", ""),
];
/// Shown without opening "More", like every required one.
const USUAL: [&str; 7] = ["HOST", "PORT", "SECURITY", "USER", "SMTP_HOST", "SMTP_PORT", "SMTP_SECURITY"];

/// Any other key is spelled as words.
pub fn label(key: &str) -> String {
    if let Some((_, label, _)) = KNOWN.iter().find(|(known, ..)| *known == key) {
        return (*label).into();
    }
    let word = |word: &str| if matches!(word, "URL" | "API" | "ID") { word.into() } else { word.to_lowercase() };
    let words = key.split('_').map(word).collect::<Vec<String>>().join(" ");
    words.chars().take(1).flat_map(char::to_uppercase).chain(words.chars().skip(1)).collect()
}

pub fn field(candidate: &Candidate, key: &str, is_required: bool) -> Value {
    let setting = candidate.manifest.settings.iter().find(|setting| setting.key == key);
    let hint = KNOWN.iter().find(|(known, ..)| *known == key).map(|(.., hint)| (*hint).to_owned());
    json!({
        "key": key,
        "label": label(key),
        "hint": hint.or(setting.map(|setting| note(&setting.description))),
        "default": setting.and_then(|setting| setting.default.as_ref()),
        "isRequired": is_required,
        "isUsual": is_required || USUAL.contains(&key),
    })
}

/// All that is neither secret nor asked for with the login.
pub fn of_servers(candidate: &Candidate) -> Vec<Value> {
    let (settings, logins) = (&candidate.manifest.settings, &candidate.manifest.logins);
    let declares = |key: &str| settings.iter().any(|setting| setting.key == key);
    let own = settings.iter().filter(|setting| !candidate.keys.is_secret(&setting.key) && setting.key != "CLIENT_ID");
    let own = own.map(|it| field(candidate, &it.key, it.required && it.default.is_none() && it.key != "USER"));
    let common = [
        ("OAUTH_SCOPES", declares("AUTH_URL")),
        ("EXTRA_ORIGINS", logins.iter().any(|login| login.url_setting.is_some())),
        ("CERT_SHA256", true),
        ("CA_FILE", true),
    ];
    let common = common.into_iter().filter(|(key, applies)| *applies && !declares(key));
    own.chain(common.map(|(key, _)| field(candidate, key, false))).collect()
}

pub fn unfilled(key: &str) -> Error {
    Error::invalid(format!("“{}” is empty.", label(key))).suggest("Fill it in.")
}

/// A variable that is among `configured` keeps its name, since no field changes it.
pub fn with_labels(error: Error, candidate: &Candidate, configured: &Variables) -> Error {
    let error = reworded(error, &candidate.keys, configured, |key| format!("“{}”", label(key)));
    if error.suggestion.is_some() { error } else { error.suggest("Check what you entered, and try again.") }
}
