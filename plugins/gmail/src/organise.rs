//! Marking and moving, which to Gmail are both changes of labels. A mail keeps its id.

use std::collections::BTreeMap;

use mailbay_sdk::provider::{Action, Organise};
use mailbay_sdk::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Gmail;
use crate::api::{Call, fetch_built};
use crate::labelled::{self, labels_of};
use crate::labels::{self, Place, home, is_users};
use crate::resource::{Resource, message_path};
use crate::summary::Summary;

/// A mail that moves leaves all of these.
const EXCLUSIVE: [&str; 3] = ["INBOX", "SPAM", "TRASH"];
/// Only Gmail gives and takes these.
const FIXED: [&str; 2] = ["SENT", "DRAFT"];
/// The most that `batchModify` takes.
const BATCH: usize = 1000;
/// Up to so many mails are put back one by one, which tells of any that are gone.
const RESTORED_SINGLY: usize = 50;

type Outcomes = Vec<Result<Option<String>>>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
struct Change {
    #[serde(rename = "addLabelIds")]
    add: Vec<String>,
    #[serde(rename = "removeLabelIds")]
    remove: Vec<String>,
}

enum Plan {
    Same(Change),
    Trash,
    MoveTo(String),
}

impl Organise for Gmail {
    /// One call for each mail: `batchModify` would not say which ids are stale.
    fn modify(&mut self, ids: &[String], action: Action) -> Result<Outcomes> {
        let plan = Plan::of(action)?;
        singly(match &plan {
            Plan::Same(change) => ids.iter().map(|id| change.call(id)).collect(),
            Plan::Trash => ids.iter().map(|id| trash(id)).collect(),
            Plan::MoveTo(_) => {
                ids.iter().zip(labelled::fetched(ids)?).map(|(id, labels)| plan.change(&labels?).call(id)).collect()
            }
        })
    }

    fn modify_listed(&mut self, ids: &[String], action: Action) -> Result<Outcomes> {
        let plan = Plan::of(action)?;
        let changes = match plan {
            Plan::MoveTo(_) => plan.labels(ids)?.into_iter().map(|labels| Ok(plan.change(&labels?))).collect(),
            _ => vec![Ok(plan.change(&[])); ids.len()],
        };
        Ok(in_batches(ids, changes))
    }

    /// A note is the opposite change.
    fn ways_back(&mut self, ids: &[String], action: Action) -> Result<Outcomes> {
        let plan = Plan::of(action)?;
        let note = |labels: Vec<String>| {
            let Change { add: mut remove, remove: mut add } = plan.change(&labels);
            add.retain(|label| labels.contains(label));
            remove.retain(|label| !labels.contains(label));
            (!add.is_empty() || !remove.is_empty()).then(|| json!(Change { add, remove }).to_string())
        };
        Ok(plan.labels(ids)?.into_iter().map(|labels| labels.map(note)).collect())
    }

    fn restore(&mut self, ids: &[String], way_back: &str) -> Result<Outcomes> {
        let change: Change = serde_json::from_str(way_back)?;
        if ids.len() <= RESTORED_SINGLY {
            return singly(ids.iter().map(|id| change.call(id)).collect());
        }
        Ok(in_batches(ids, vec![Ok(change); ids.len()]))
    }
}

impl Plan {
    fn of(action: Action) -> Result<Self> {
        Ok(match action {
            Action::MarkRead => Self::Same(Change::new(&[], &["UNREAD"])),
            Action::MarkUnread => Self::Same(Change::new(&["UNREAD"], &[])),
            Action::Flag => Self::Same(Change::new(&["STARRED"], &[])),
            Action::Unflag => Self::Same(Change::new(&[], &["STARRED"])),
            Action::Archive => Self::Same(Change::new(&[], &EXCLUSIVE)),
            Action::Trash => Self::Trash,
            Action::Move(folder) => match Place::find(&folder)? {
                Place::Archive => Self::of(Action::Archive)?,
                Place::Label(label) if label.id == "TRASH" => Self::Trash,
                Place::Label(label) if FIXED.contains(&label.id.as_str()) => {
                    return Err(Error::invalid(format!("Gmail lets no mail be moved to {}.", label.id))
                        .suggest("Choose another folder."));
                }
                Place::Label(label) => Self::MoveTo(label.id),
            },
        })
    }

    /// A mail that moves leaves the folder that it is shown in, and keeps its other labels.
    fn change(&self, labels: &[String]) -> Change {
        match self {
            Self::Same(change) => change.clone(),
            Self::Trash => Change::new(&["TRASH"], &["INBOX", "SPAM"]),
            Self::MoveTo(target) => {
                let source = home(labels).filter(|label| is_users(label));
                let remove: Vec<_> = EXCLUSIVE.into_iter().chain(source).filter(|label| label != target).collect();
                Change::new(&[target], &remove)
            }
        }
    }

    /// Those of each mail's labels that the change depends on or touches.
    fn labels(&self, ids: &[String]) -> Result<Vec<Result<Vec<String>>>> {
        let Change { add, remove } = self.change(&[]);
        let mut wanted: Vec<_> = add.iter().chain(&remove).map(String::as_str).collect();
        let found = labels_of(ids, &wanted)?;
        let is_placed = |labels: &Vec<String>| labels.iter().any(|label| EXCLUSIVE.contains(&label.as_str()));
        if !matches!(self, Self::MoveTo(_)) || ids.len() <= labelled::FEW || found.iter().flatten().all(is_placed) {
            return Ok(found);
        }
        let all = labels::list()?;
        wanted.extend(all.iter().map(|label| label.id.as_str()).filter(|id| is_users(id) || FIXED.contains(id)));
        labels_of(ids, &wanted)
    }
}

impl Change {
    fn new(add: &[&str], remove: &[&str]) -> Self {
        let owned = |labels: &[&str]| labels.iter().map(|label| (*label).into()).collect();
        Self { add: owned(add), remove: owned(remove) }
    }

    fn call(&self, id: &str) -> Result<Call> {
        Ok(Call::new("POST", &format!("{}/modify", message_path(id)?), 5).json(&json!(self)))
    }

    fn make_for_all(&self, ids: &[&String]) -> Result<()> {
        let body = json!({"ids": ids, "addLabelIds": self.add, "removeLabelIds": self.remove});
        Call::new("POST", "messages/batchModify", 50).json(&body).fetch::<Value>()?;
        for mut summary in ids.iter().filter_map(|id| Summary::cached(id)) {
            self.add.iter().for_each(|label| summary.set(label, true));
            self.remove.iter().for_each(|label| summary.set(label, false));
            summary.remember()?;
        }
        Ok(())
    }
}

fn trash(id: &str) -> Result<Call> {
    Ok(Call::new("POST", &format!("{}/trash", message_path(id)?), 20).json(&json!({})))
}

fn singly(calls: Vec<Result<Call>>) -> Result<Outcomes> {
    Ok(fetch_built(calls)?.into_iter().map(|changed| remember_labels(changed?).map(|()| None)).collect())
}

fn in_batches(ids: &[String], changes: Vec<Result<Change>>) -> Outcomes {
    let mut groups: BTreeMap<&Change, Vec<&String>> = BTreeMap::new();
    for (id, change) in ids.iter().zip(&changes) {
        change.iter().for_each(|change| groups.entry(change).or_default().push(id));
    }
    let mut failures = BTreeMap::new();
    for (change, batch) in groups.iter().flat_map(|(change, ids)| ids.chunks(BATCH).map(move |ids| (change, ids))) {
        if let Err(error) = change.make_for_all(batch) {
            failures.extend(batch.iter().map(|id| (*id, error.clone())));
        }
    }
    let outcome = |(id, change): (&String, &Result<Change>)| {
        change.as_ref().err().or(failures.get(id)).cloned().map_or(Ok(None), Err)
    };
    ids.iter().zip(&changes).map(outcome).collect()
}

fn remember_labels(changed: Resource) -> Result<()> {
    let Some(mut summary) = Summary::cached(&changed.id) else { return Ok(()) };
    summary.labels = changed.label_ids;
    summary.remember()
}
