//! The resource in which the server says how its mail is to be sorted.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::Deserialize;

use super::learning::{Correction, Lessons, Neighbours};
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
    /// Takes the place of `unsure` for a person's ordinary mail, and may find an answer after all.
    pub second_look: Option<Action>,
    pub details: BTreeMap<String, Detail>,
    pub reading: Reading,
    #[serde(default)]
    pub sorting: Sorting,
    #[serde(default)]
    lacks_manager: bool,
    /// Newest first.
    #[serde(default)]
    corrections: Vec<Correction>,
    #[serde(skip)]
    lessons: OnceLock<Lessons>,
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
    #[serde(default)]
    pub notify_without_model: bool,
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
    /// No calm word outweighs its strong keywords, and the reply is held.
    #[serde(default)]
    pub danger: bool,
    /// It counts only beside a complaint or pressure.
    #[serde(default, rename = "needsGrievance")]
    pub needs_grievance: bool,
    pub keywords: Keywords,
}

#[derive(Deserialize)]
pub struct Keywords {
    pub strong: Phrases,
    pub likely: Phrases,
    pub weak: Phrases,
    /// Words within one of these are no keywords.
    #[serde(default)]
    pub except: Phrases,
    /// Mail of the category that holds one of these is left to a person.
    #[serde(default)]
    pub unless: Phrases,
}

/// How many points a category needs, and how many more than the next.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sorting {
    pub min_points: f32,
    pub min_lead: f32,
}

/// For the playbook of a server that names none.
impl Default for Sorting {
    fn default() -> Self {
        Self { min_points: 2.5, min_lead: 1.5 }
    }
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

    /// Adds corrections, which count as the newest.
    pub fn learn(&mut self, corrections: Vec<Correction>) {
        self.corrections.splice(..0, corrections);
        self.lessons.take();
    }

    pub fn corrected_like(&self, subject: &str, body: &str) -> Neighbours<'_> {
        if self.corrections.is_empty() {
            return Neighbours::default();
        }
        let lessons = self.lessons.get_or_init(|| Lessons::new(&self.reading, &self.corrections));
        lessons.nearest(&self.reading, &self.corrections, subject, body)
    }

    /// A shop that would send the manager ordinary mail too must work without one. In any other, urgent mail waits.
    pub fn goes_without_manager(&self) -> bool {
        self.lacks_manager && self.categories.iter().any(|category| category.notify_without_model)
    }

    /// The category whose mail gets no answer.
    pub fn unanswered(&self) -> Option<&Category> {
        self.categories.iter().find(|category| category.action.tool == self.unsure.tool)
    }
}
