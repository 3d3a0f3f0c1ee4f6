//! What the agent shows of a pass: progress on a terminal, then a table; or JSON, as each mail is done.

use std::collections::BTreeMap;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use crate::agent::Outcome;
use crate::agent::eval::Judged;
use crate::cli::terminal;
use crate::text::{first_chars, visible};

const MAX_CELL_CHARS: usize = 36;
const UNSURE: &str = "unsure";

pub struct Report {
    json: bool,
    demo: bool,
    progress: ProgressBar,
    rows: Vec<Vec<String>>,
    statuses: BTreeMap<String, usize>,
    /// How many mails each fault delayed.
    delays: BTreeMap<String, usize>,
    left_to_person: usize,
    notices: usize,
    any_held: bool,
}

impl Report {
    pub fn start(json: bool, demo: bool) -> Self {
        let progress = if json { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        if let Ok(style) = ProgressStyle::with_template("{spinner} {pos} handled  {wide_msg}") {
            progress.set_style(style);
        }
        if !progress.is_hidden() {
            progress.set_message("Reading the inbox");
            progress.enable_steady_tick(Duration::from_millis(100));
        }
        let (statuses, delays) = Default::default();
        Self {
            json,
            demo,
            progress,
            rows: Vec::new(),
            statuses,
            delays,
            left_to_person: 0,
            notices: 0,
            any_held: false,
        }
    }

    pub fn add(&mut self, outcome: Outcome) {
        self.progress.inc(1);
        self.progress.set_message(visible(&cell(&outcome.subject)).replace(['\n', '\t'], " "));
        *self.statuses.entry(outcome.status.clone()).or_default() += 1;
        if outcome.is_delayed() {
            *self.delays.entry(outcome.reason.clone().unwrap_or_default()).or_default() += 1;
        }
        self.left_to_person += usize::from(outcome.left_to_person);
        self.notices += usize::from(outcome.notice.as_deref().is_some_and(|notice| notice != "skipped"));
        self.any_held |= outcome.status == "held" || outcome.notice.as_deref() == Some("held");
        if self.json { terminal::print_json(&json!(outcome)) } else { self.rows.push(row(&outcome)) }
    }

    /// Tells whether no mail was delayed.
    pub fn finish(self, mention_empty: bool) -> bool {
        self.progress.finish_and_clear();
        let flag = if self.demo { " --demo" } else { "" };
        if !self.rows.is_empty() {
            let total = self.rows.len();
            terminal::print_table(&["from", "subject", "category", "priority", "status", "note"], self.rows);
            let counts: Vec<_> = self.statuses.iter().map(|(status, count)| format!("{count} {status}")).collect();
            terminal::print(format!(
                "\n{}: {}. Escalated: {}. Left unread for a person: {}.",
                mails(total),
                counts.join(", "),
                self.notices,
                self.left_to_person
            ));
            if self.any_held {
                terminal::print(format!("Held mail has not been sent. To read it, run `mailbay{flag} outbox review`."));
            }
        } else if mention_empty && !self.json {
            terminal::print(format!("No mail is waiting. Earlier replies are in `mailbay{flag} outbox list`."));
        }
        for (reason, count) in &self.delays {
            tracing::warn!("{} will be tried again. {}", mails(*count), visible(reason));
        }
        self.delays.is_empty()
    }
}

fn row(outcome: &Outcome) -> Vec<String> {
    let notice = outcome.notice.as_ref().map(|status| format!("manager's notice {status}"));
    let reason = outcome.reason.as_ref().filter(|_| outcome.left_to_person).map(|reason| format!("left: {reason}"));
    let sender = outcome.from.split(" <").next().filter(|name| !name.is_empty()).unwrap_or(&outcome.id);
    vec![
        cell(sender.trim_matches('"')),
        cell(&outcome.subject),
        outcome.category.clone().unwrap_or_else(|| if outcome.is_delayed() { "" } else { UNSURE }.into()),
        priority(outcome.high_priority),
        outcome.status.clone(),
        notice.into_iter().chain(reason).collect::<Vec<_>>().join("; "),
    ]
}

pub fn case_row(case: Judged) -> Vec<String> {
    let (category, high_priority) = case.labelled;
    let category = category.filter(|label| Some(label) != case.category.as_ref());
    let urgency =
        high_priority.filter(|&label| label != case.high_priority).map(|high| if high { "high" } else { "not high" });
    vec![
        case.id.as_str().map_or_else(|| case.id.to_string(), Into::into),
        case.category.unwrap_or_else(|| UNSURE.into()),
        priority(case.high_priority),
        category.as_deref().into_iter().chain(urgency).collect::<Vec<_>>().join(", "),
    ]
}

fn priority(is_high: bool) -> String {
    if is_high { "high".into() } else { String::new() }
}

fn cell(text: &str) -> String {
    let start = first_chars(text, MAX_CELL_CHARS);
    if start.len() < text.len() { format!("{start}…") } else { text.into() }
}

fn mails(count: usize) -> String {
    format!("{count} mail{}", if count == 1 { "" } else { "s" })
}
