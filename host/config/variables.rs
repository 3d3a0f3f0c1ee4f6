//! The variables themselves, each with where it came from, and typed ways to read one.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;

use secrecy::{ExposeSecret, SecretString};

use super::env_file;
use crate::error::{Error, Result};
use crate::secrets::Secret;

/// What the host keeps from plugins, whatever they declare. Each also has an `_ENCRYPTED` form.
pub(super) const SECRET_KEYS: [&str; 5] = ["PASS", "SMTP_PASS", "TOKEN", "CLIENT_SECRET", "REFRESH_TOKEN"];

const PREFIXES: [&str; 3] = ["EMAIL_", "MAILBAY_", "MCP_HTTP_"];
const OTHER_NAMES: [&str; 5] = ["SEND_REAL_EMAILS", "SENDER_EMAIL", "MANAGER_EMAIL", "USE_GMAIL", "GEMINI_API_KEY"];
const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Clone, Default)]
pub struct Variables {
    entries: BTreeMap<String, Entry>,
    pub(super) warnings: Vec<String>,
}

#[derive(Clone)]
struct Entry {
    value: Result<SecretString, &'static str>,
    /// Such as `line 3 of /path/.env`.
    place: String,
}

pub(super) fn is_ours(name: &str) -> bool {
    let name = name.to_uppercase();
    PREFIXES.iter().any(|prefix| name.starts_with(prefix)) || OTHER_NAMES.contains(&name.as_str())
}

/// Whether a key, or a variable that ends in one, holds a secret.
pub fn is_secret_key(name: &str) -> bool {
    let ends_in = |key: &str| name.strip_suffix(key).is_some_and(|rest| rest.is_empty() || rest.ends_with('_'));
    SECRET_KEYS.into_iter().chain(["ENCRYPTED", "ENCRYPTION_KEY", "API_KEY", "MODEL_KEY"]).any(ends_in)
}

impl Variables {
    pub fn from_environment() -> Self {
        let mut variables = Self::default();
        for (name, value) in std::env::vars_os() {
            let name = name.to_string_lossy().to_uppercase();
            if is_ours(&name) && !value.is_empty() {
                let value = value.into_string().map(Into::into).map_err(|_| "Give it as UTF-8.");
                variables.entries.insert(name, Entry { value, place: "the environment".into() });
            }
        }
        variables
    }

    /// Adds the file's variables, except those that are set already.
    pub(super) fn add_file(&mut self, path: &Path) -> Result<()> {
        if std::fs::metadata(path).is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
            return Err(Error::misconfigured(format!("{} is over 4 MiB, so it is no .env file.", path.display())));
        }
        let bytes = std::fs::read(path).map_err(|error| Error::file("read", path, error))?;
        let mut from_file = BTreeMap::new();
        for line in env_file::parse(&bytes) {
            let place = format!("line {} of {}", line.number, path.display());
            match (line.name, line.value) {
                (None, Err(fix)) => self.warnings.push(format!("Passed over {place}. {fix}")),
                (Some(name), value) if is_ours(&name) && !value.as_ref().is_ok_and(String::is_empty) => {
                    let entry = Entry { value: value.map(Into::into), place: place.clone() };
                    if let Some(earlier) = from_file.insert(name.clone(), entry) {
                        self.warnings.push(format!("{name} on {place} overrides {}. Remove one.", earlier.place));
                    }
                }
                _ => {}
            }
        }
        from_file.append(&mut self.entries);
        self.entries = from_file;
        Ok(())
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.entries.insert(name.to_uppercase(), Entry { value: Ok(value.into()), place: "the command line".into() });
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.entries.retain(|name, _| keep(name));
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// Where a variable is set, such as `line 3 of /path/.env`.
    pub fn place(&self, name: &str) -> &str {
        self.entries.get(name).map_or("the defaults", |entry| &entry.place)
    }

    pub fn text(&self, name: &str) -> Result<Option<String>> {
        Ok(self.value(name)?.map(|value| value.expose_secret().trim().to_owned()).filter(|text| !text.is_empty()))
    }

    /// `name` as it stands, or its `_ENCRYPTED` form, which wins.
    pub fn secret(&self, name: &str) -> Result<Option<Secret>> {
        let encrypted_name = format!("{name}_ENCRYPTED");
        if let Some(value) = self.value(&encrypted_name)? {
            return Ok(Some(Secret::encrypted(encrypted_name, value.clone())));
        }
        Ok(self.value(name)?.map(|value| Secret::plain(name.to_owned(), value.clone())))
    }

    pub fn list(&self, name: &str) -> Result<Vec<String>> {
        Ok(self.text(name)?.as_deref().map(split_list).unwrap_or_default())
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.read(name, "true or false", |text| match text.to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        })
    }

    /// `expected` completes the sentence "Set it to …".
    pub fn parsed<T: FromStr>(&self, name: &str, expected: &str) -> Result<Option<T>> {
        self.read(name, expected, |text| text.parse().ok())
    }

    pub fn read<T>(&self, name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let parse = |text: String| parse(&text).ok_or_else(|| self.unusable(name, &format!("Set it to {expected}.")));
        self.text(name)?.map(parse).transpose()
    }

    fn value(&self, name: &str) -> Result<Option<&SecretString>> {
        let value = self.entries.get(name).map(|entry| entry.value.as_ref());
        value.transpose().map_err(|fix| self.unusable(name, fix))
    }

    fn unusable(&self, name: &str, fix: &str) -> Error {
        Error::misconfigured(format!("{name} ({}) cannot be used.", self.place(name))).suggest(fix)
    }
}

pub(super) fn split_list(text: &str) -> Vec<String> {
    text.split([',', ';']).map(str::trim).filter(|item| !item.is_empty()).map(Into::into).collect()
}
