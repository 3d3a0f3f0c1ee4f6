//! The variables themselves, each with where it came from, and typed ways to read one.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;

use secrecy::{ExposeSecret, SecretString};

use super::doubt::GUARDS;
use super::names::is_ours;
use super::{Doubt, env_file};
use crate::error::{Error, Result};
use crate::secrets::Secret;

#[derive(Clone, Default)]
pub struct Variables {
    entries: BTreeMap<String, Entry>,
    pub(super) warnings: Vec<String>,
    pub(super) doubts: Vec<Doubt>,
}

#[derive(Clone)]
struct Entry {
    value: Result<SecretString, &'static str>,
    /// Such as `line 3 of /path/.env`.
    place: String,
}

impl Variables {
    pub fn from_environment() -> Self {
        let mut variables = Self::default();
        for (name, value) in std::env::vars_os().filter(|(_, value)| !value.is_empty()) {
            let name = name.to_string_lossy().to_uppercase();
            variables.doubts.extend(Doubt::of_name(&name, "the environment"));
            if is_ours(&name) {
                let value = value.into_string().map(Into::into).map_err(|_| "Give it as UTF-8.");
                variables.entries.insert(name, Entry { value, place: "the environment".into() });
            }
        }
        variables
    }

    /// Adds the file's variables, except those that are set already.
    pub(super) fn add_file(&mut self, path: &Path, content: &[u8]) {
        let (mut from_file, mut guard_above) = (BTreeMap::new(), None);
        for line in env_file::parse(content) {
            let place = format!("line {} of {}", line.number, path.display());
            self.doubts.extend(doubt_about(&line, &place, guard_above));
            guard_above = GUARDS.into_iter().find(|guard| line.name.as_deref() == Some(guard));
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

    /// Of items that hold no space, so that one separates them as a comma does.
    pub fn list(&self, name: &str) -> Result<Vec<String>> {
        Ok(self.text(name)?.iter().flat_map(|text| text.split_whitespace()).flat_map(split_list).collect())
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.read(name, "true or false", read_flag)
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

pub fn read_flag(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

fn doubt_about(line: &env_file::Line, place: &str, guard_above: Option<&str>) -> Option<Doubt> {
    let name = line.name.as_deref();
    if line.value.as_ref().is_ok_and(String::is_empty) || name.is_some_and(|name| GUARDS.contains(&name)) {
        return None;
    }
    let slip = name.and_then(|name| Doubt::of_name(name, place).or_else(|| Doubt::of_bare_name(name, place)));
    let unread = || line.value.is_err().then(|| Doubt::of_unread_line(&line.text, place)).flatten();
    let continued = |guard| Doubt::about(guard, format!("Cannot read {place}. Write all of {guard} on one line."));
    slip.or_else(unread).or_else(|| guard_above.filter(|_| name.is_none()).map(continued))
}

pub(super) fn split_list(text: &str) -> Vec<String> {
    text.split([',', ';']).map(str::trim).filter(|item| !item.is_empty()).map(Into::into).collect()
}
