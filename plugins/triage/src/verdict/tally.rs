//! Each day's counts. They hold nothing personal, and so outlast the records.

use std::collections::{BTreeMap, VecDeque};

use jiff::civil::Date;
use mailbay_sdk::{Result, store};
use serde::{Deserialize, Serialize};

use super::Verdict;
use super::lists::List;
use crate::strings;

pub const HANDLED: &str = "handled";
pub const CATEGORY: &str = "category/";
pub const REPLY: &str = "reply/";

const PREFIX: &str = "tally/";
/// How many changes a day knows again, so that a retry or a second agent does not count one twice.
const REMEMBERED_CHANGES: usize = 32;

#[derive(Default, Deserialize, Serialize)]
pub struct Tally {
    /// By [`HANDLED`], a list's name, [`CATEGORY`] and a name, or [`REPLY`] and a status.
    pub counts: BTreeMap<String, u32>,
    changes: VecDeque<String>,
}

pub fn of(day: Date) -> Result<Tally> {
    Ok(store::load(&format!("{PREFIX}{day}"))?.unwrap_or_default())
}

pub(super) fn follow(before: &Verdict, after: &Verdict) -> Result<()> {
    let (old, new) = (marks(before), marks(after));
    if old == new {
        return Ok(());
    }
    let change =
        strings::digest(&[&after.fingerprint, &after.corrections.to_string(), &old.join("\n"), &new.join("\n")]);
    let shift = |tally: &mut Tally| tally.shift(strings::clip(&change, 12), &old, &new);
    store::update(&format!("{PREFIX}{}", after.day), None, shift)
}

fn marks(verdict: &Verdict) -> Vec<String> {
    let lists = [List::Left, List::Escalated, List::Automated].into_iter().filter(|list| list.holds(verdict));
    let mut marks: Vec<String> = lists.map(|list| list.name().into()).collect();
    marks.extend(verdict.reply_status.iter().map(|status| format!("{REPLY}{status}")));
    if verdict.action.is_some() {
        marks.push(HANDLED.into());
        marks.extend(verdict.category.iter().map(|name| format!("{CATEGORY}{name}")));
    }
    marks
}

impl Tally {
    pub fn count(&self, mark: &str) -> u32 {
        self.counts.get(mark).copied().unwrap_or_default()
    }

    fn shift(&mut self, change: &str, old: &[String], new: &[String]) {
        if self.changes.iter().any(|known| known == change) {
            return;
        }
        for mark in old {
            self.counts.insert(mark.clone(), self.count(mark).saturating_sub(1));
        }
        for mark in new {
            self.counts.insert(mark.clone(), self.count(mark) + 1);
        }
        self.counts.retain(|_, count| *count > 0);
        self.changes.push_front(change.to_owned());
        self.changes.truncate(REMEMBERED_CHANGES);
    }
}
