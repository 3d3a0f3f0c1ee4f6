//! Puts advice about the variables of an account that is not saved in terms of what the person was asked.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::config::{Keys, Variables};
use crate::error::Error;

static NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:the account's )?\b([A-Z0-9]+_[A-Z0-9_]+)\b").expect("a valid pattern"));

/// `term` gives a key's flag or field. A variable that is among `configured` keeps its name.
pub fn reworded(error: Error, keys: &Keys, configured: &Variables, term: impl Fn(&str) -> String) -> Error {
    let reword = |text: &str, bare_keys_too: bool| {
        let replacement = |found: &Captures| {
            let is_meant = |key: &&str| keys.spellings(key)[0] == found[1] || (bare_keys_too && **key == found[1]);
            let key = keys.all().find(is_meant).filter(|_| !configured.names().any(|name| *name == found[1]));
            key.map_or_else(|| found[0].to_owned(), &term)
        };
        NAME.replace_all(text, replacement).into_owned()
    };
    Error {
        message: reword(&error.message, false),
        suggestion: error.suggestion.as_deref().map(|advice| reword(advice, true)),
        ..error
    }
}
