//! Marking and moving, which to Gmail are both changes of labels. A mail keeps its id.

use mailbay_sdk::provider::{Action, Organise};
use mailbay_sdk::{Error, Result};
use serde_json::json;

use crate::Gmail;
use crate::api::{Call, fetch_built};
use crate::labels::{Place, home};
use crate::resource::{Format, Resource, message_path};
use crate::summary::Summary;

/// A mail that moves leaves all of these.
const EXCLUSIVE: [&str; 3] = ["INBOX", "SPAM", "TRASH"];
/// Only Gmail gives and takes these.
const FIXED: [&str; 2] = ["SENT", "DRAFT"];

impl Organise for Gmail {
    /// One call for each mail: `batchModify` would not say which ids are stale.
    fn modify(&mut self, ids: &[String], action: Action) -> Result<Vec<Result<Option<String>>>> {
        let each = |call: &dyn Fn(&str) -> Result<Call>| ids.iter().map(|id| call(id)).collect::<Vec<_>>();
        let calls = match action {
            Action::MarkRead => each(&|id| relabel(id, &[], &["UNREAD"])),
            Action::MarkUnread => each(&|id| relabel(id, &["UNREAD"], &[])),
            Action::Flag => each(&|id| relabel(id, &["STARRED"], &[])),
            Action::Unflag => each(&|id| relabel(id, &[], &["STARRED"])),
            Action::Archive => each(&archive),
            Action::Trash => each(&trash),
            Action::Move(folder) => match Place::find(&folder)? {
                Place::Archive => each(&archive),
                Place::Label(label) if label.id == "TRASH" => each(&trash),
                Place::Label(label) if FIXED.contains(&label.id.as_str()) => {
                    return Err(Error::invalid(format!("Gmail lets no mail be moved to {}.", label.id))
                        .suggest("Choose another folder."));
                }
                Place::Label(label) => {
                    let mails = fetch_built::<Resource>(each(&|id| Format::Minimal.call(id)))?;
                    mails.into_iter().map(|mail| move_to(&mail?, &label.id)).collect()
                }
            },
        };
        Ok(fetch_built(calls)?.into_iter().map(|changed| remember_labels(changed?).map(|()| None)).collect())
    }
}

fn archive(id: &str) -> Result<Call> {
    relabel(id, &[], &EXCLUSIVE)
}

fn trash(id: &str) -> Result<Call> {
    Ok(Call::new("POST", &format!("{}/trash", message_path(id)?), 20).json(&json!({})))
}

/// The mail leaves the folder that it is shown in, and keeps its other labels.
fn move_to(mail: &Resource, target: &str) -> Result<Call> {
    let source = home(&mail.label_ids).filter(|label| !FIXED.contains(label) && !EXCLUSIVE.contains(label));
    let remove: Vec<_> = EXCLUSIVE.into_iter().chain(source).filter(|label| *label != target).collect();
    relabel(&mail.id, &[target], &remove)
}

fn relabel(id: &str, add: &[&str], remove: &[&str]) -> Result<Call> {
    let change = json!({"addLabelIds": add, "removeLabelIds": remove});
    Ok(Call::new("POST", &format!("{}/modify", message_path(id)?), 5).json(&change))
}

fn remember_labels(changed: Resource) -> Result<()> {
    let Some(mut summary) = Summary::cached(&changed.id) else { return Ok(()) };
    summary.labels = changed.label_ids;
    summary.remember()
}
