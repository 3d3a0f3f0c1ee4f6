//! Sorts a mail by its attachments' keywords, when its own words do not decide.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::classifier::classify;
use super::playbook::Playbook;
use crate::text::first_chars;

/// A document says at its start what it is. Terms and conditions come further down.
const OPENING_CHARS: usize = 1_000;

#[derive(Deserialize, Serialize)]
pub struct Attachment {
    pub filename: String,
    pub text: String,
    /// Why `text` is not all that the file says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

/// The category that the attachments agree on.
pub fn category(playbook: &Playbook, subject: &str, attachments: &[Attachment]) -> Option<String> {
    let vote = |file: &Attachment| {
        // Rules and blank lines between a table's rows would pass for the start of a signature.
        let lines = file.text.lines().filter(|line| line.contains(char::is_alphanumeric));
        let verdict = classify(playbook, subject, first_chars(&lines.collect::<Vec<_>>().join("\n"), OPENING_CHARS));
        // Keywords cannot tell a threat from terms of purchase, so neither gets a complaint's reply.
        let is_grave = verdict.high_priority && verdict.category == playbook.priority.suggests;
        verdict.category.filter(|_| !is_grave)
    };
    let mut votes: BTreeSet<String> =
        attachments.iter().filter(|file| !file.text.is_empty()).filter_map(vote).collect();
    votes.pop_first().filter(|_| votes.is_empty())
}
