//! The resource in which the server says how its mail is to be sorted.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::phrases::Phrases;

pub const URI: &str = "triage://playbook";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Playbook {
    pub business: Business,
    pub inbox_tool: String,
    /// To be called after each pass.
    pub upkeep_tool: Option<String>,
    pub categories: Vec<Category>,
    pub priority: Priority,
    /// Leaves a mail to a person.
    pub unsure: Action,
    pub details: BTreeMap<String, Detail>,
    pub reading: Reading,
}

#[derive(Deserialize)]
pub struct Business {
    pub name: String,
    pub description: String,
}

#[derive(Deserialize)]
pub struct Action {
    pub tool: String,
    /// For each argument, the name of the fact that fills it.
    pub arguments: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Category {
    pub name: String,
    pub description: String,
    #[serde(flatten)]
    pub action: Action,
    pub always_notify: bool,
    pub keywords: Keywords,
}

#[derive(Deserialize)]
pub struct Priority {
    #[serde(flatten)]
    pub action: Action,
    pub rules: Vec<Rule>,
    /// Signs of anger or a deadline, which make a rule's keyword more likely to be meant.
    pub pressure: Keywords,
    /// Signs that it is not.
    pub calm: Keywords,
    pub exceptions: String,
    /// The category of complaints, which high-priority mail leans towards.
    pub suggests: Option<String>,
}

#[derive(Deserialize)]
pub struct Rule {
    pub description: String,
    pub keywords: Keywords,
}

#[derive(Deserialize)]
pub struct Keywords {
    pub strong: Phrases,
    pub likely: Phrases,
    pub weak: Phrases,
}

/// A fact to pick out of a mail.
#[derive(Deserialize)]
pub struct Detail {
    pub description: String,
    pub phrases: Phrases,
    pub joiners: Phrases,
    pub unless: Phrases,
}

/// Which words of a mail do not count.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    pub negations: Phrases,
    pub denials_before: Phrases,
    pub denials_after: Phrases,
    pub closings: Phrases,
    pub footers: Phrases,
}

impl Playbook {
    pub fn category(&self, name: &str) -> Option<&Category> {
        self.categories.iter().find(|category| category.name == name)
    }

    /// The category whose mail gets no answer.
    pub fn unanswered(&self) -> Option<&Category> {
        self.categories.iter().find(|category| category.action.tool == self.unsure.tool)
    }
}
