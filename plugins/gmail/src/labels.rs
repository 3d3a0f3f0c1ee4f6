//! Labels as folders.

use mailbay_sdk::provider::mirror::{self, Standing};
use mailbay_sdk::provider::{Content, Folder, Message, find_folder};
use mailbay_sdk::{Result, Timestamp};
use serde::Deserialize;

use crate::api::{Call, fetch_all};
use crate::archive;
use crate::search::is_fatal;

/// Labels and their roles. A mail that has several is shown in the first.
const ROLES: [(&str, &str); 5] =
    [("TRASH", "trash"), ("SPAM", "junk"), ("DRAFT", "drafts"), ("INBOX", "inbox"), ("SENT", "sent")];
/// These are labels to Gmail, but no folders to a person.
const HIDDEN: [&str; 2] = ["UNREAD", "CHAT"];
const ARCHIVE: &str = "Archive";
/// The archive's key in a mirror, which is no label's id.
const ARCHIVE_KEY: &str = "(archive)";
const MARKS: [(&str, &str); 3] = [("unread", "UNREAD"), ("flagged", "STARRED"), ("draft", "DRAFT")];

#[derive(Clone)]
pub enum Place {
    Label(Label),
    /// Received mail that has left the inbox. Gmail has no label for it.
    Archive,
}

impl Place {
    pub fn find(wanted: &str) -> Result<Self> {
        // Gmail reserves the names of its own labels, so these need no look-up.
        if let Some((id, _)) = ROLES.iter().find(|(id, role)| id.eq_ignore_ascii_case(wanted) || *role == wanted) {
            return Ok(Self::Label(Label { id: id.to_string(), name: id.to_string(), ..Label::default() }));
        }
        let places: Vec<_> = list()?.into_iter().map(Self::Label).chain([Self::Archive]).collect();
        let by_id = places.iter().find(|place| matches!(place, Self::Label(label) if label.id == wanted));
        find_folder(&places, wanted, |place| (place.name(), place.role())).or_else(|error| by_id.ok_or(error)).cloned()
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Label(label) => &label.name,
            Self::Archive => ARCHIVE,
        }
    }

    fn role(&self) -> Option<&'static str> {
        match self {
            Self::Label(label) => role(&label.id),
            Self::Archive => Some("archive"),
        }
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Label {
    pub id: String,
    pub messages_unread: u64,
    messages_total: u64,
    pub name: String,
}

impl Label {
    /// Only the get of a single label has its counts.
    pub fn counted(&self) -> Call {
        Call::get(&format!("labels/{}", self.id), 1)
    }
}

pub fn folders() -> Result<Vec<Folder>> {
    let labels = in_order()?;
    let counted = fetch_all::<Label>(&labels.iter().map(Label::counted).collect::<Vec<_>>())?;
    let folder = |label: Label| Folder::new(label.name, role(&label.id), label.messages_total, label.messages_unread);
    let mut folders = counted.into_iter().map(|label| label.map(folder)).collect::<Result<Vec<_>>>()?;
    let archive = archive::folder(archive_name(&labels), &folders)?;
    folders.insert(folders.partition_point(|folder| folder.role.is_some()), archive);
    Ok(folders)
}

/// The same as [`folders`], for a mirror.
pub fn places(scope: &str) -> Result<Vec<mirror::Place>> {
    let labels = in_order()?;
    let place = |label: &Label| mirror::Place {
        aliases: vec![label.id.clone()],
        ..mirror::Place::new(&label.id, &label.name, role(&label.id), Some(scope))
    };
    let mut places: Vec<_> = labels.iter().map(place).collect();
    let archive = mirror::Place::new(ARCHIVE_KEY, archive_name(&labels), Some("archive"), Some(scope));
    places.insert(places.partition_point(|place| place.role.is_some()), archive);
    Ok(places)
}

/// The ids of the labels that a mail's [`standing`] depends on.
pub fn telling() -> Result<Vec<String>> {
    Ok(in_order()?.into_iter().map(|label| label.id).chain(["UNREAD".into()]).collect())
}

/// Which lists show a mail with these labels, and how.
pub fn standing(labels: &[String]) -> Standing {
    let is_thrown_away = bin(labels).is_some();
    // Gmail leaves spam and trash out of every other label's list.
    let is_listed = |id: &&str| if is_thrown_away { matches!(*id, "TRASH" | "SPAM") } else { !HIDDEN.contains(id) };
    let is_archived = home(labels).and_then(role).is_none();
    let first = home(labels).unwrap_or(ARCHIVE_KEY);
    let others = labels.iter().map(String::as_str).filter(is_listed).chain(is_archived.then_some(ARCHIVE_KEY));
    let folders = [first].into_iter().chain(others.filter(|id| *id != first)).map(Into::into).collect();
    Standing { folders, marks: marks(labels) }.marked("unsearched", is_thrown_away).marked("unthreaded", is_thrown_away)
}

/// Trash or spam, if the mail is in one of them.
pub fn bin(labels: &[String]) -> Option<&str> {
    home(labels).filter(|id| matches!(*id, "TRASH" | "SPAM"))
}

/// The label under which a mail is shown, unless it is in the archive.
pub fn home(labels: &[String]) -> Option<&str> {
    let with_role = ROLES.iter().map(|(id, _)| *id).find(|id| labels.iter().any(|label| label == id));
    with_role.or_else(|| labels.iter().map(String::as_str).filter(|id| is_users(id)).min())
}

/// Gmail's own ids are all in capitals.
pub fn is_users(id: &str) -> bool {
    id.contains(char::is_lowercase)
}

/// Names messages' folders, asking Gmail for the user's labels at most once.
#[derive(Default)]
pub struct Folders {
    /// Where all of the messages are known to be.
    known: Option<String>,
    labels: Option<Vec<Label>>,
    /// A warning that labels are shown by their ids.
    pub doubt: Option<String>,
}

impl Folders {
    pub fn within(place: Option<&Place>) -> Self {
        Self { known: place.map(|place| place.name().into()), ..Self::default() }
    }

    pub fn message(&mut self, id: &str, labels: &[String], arrival: Timestamp, content: Content) -> Result<Message> {
        Ok(Message { marks: marks(labels), ..Message::new(id, self.name(labels)?, arrival, content) })
    }

    fn name(&mut self, labels: &[String]) -> Result<String> {
        let id = match (&self.known, home(labels)) {
            (Some(known), _) => return Ok(known.clone()),
            (None, None) => return Ok(ARCHIVE.into()),
            (None, Some(id)) if role(id).is_some() => return Ok(id.into()),
            (None, Some(id)) => id,
        };
        if self.labels.is_none() {
            self.labels = Some(match list() {
                Err(error) if !is_fatal(&error) => {
                    self.doubt = Some(format!("Some folders are shown by their ids. {}", error.message));
                    Vec::new()
                }
                listed => listed?,
            });
        }
        let label = self.labels.iter().flatten().find(|label| label.id == id);
        Ok(label.map_or(id, |label| &label.name).into())
    }
}

fn marks(labels: &[String]) -> Vec<String> {
    MARKS.iter().filter(|(_, label)| labels.iter().any(|own| own == label)).map(|(mark, _)| (*mark).into()).collect()
}

/// Its role finds it where a label has taken its name.
fn archive_name(labels: &[Label]) -> &'static str {
    if labels.iter().any(|label| label.name == ARCHIVE) { "archive" } else { ARCHIVE }
}

fn in_order() -> Result<Vec<Label>> {
    let mut labels = list()?;
    labels.sort_by_key(|label| (label.id != "INBOX", role(&label.id).is_none(), label.name.to_lowercase()));
    Ok(labels)
}

pub fn list() -> Result<Vec<Label>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Labels {
        labels: Vec<Label>,
    }
    let Labels { mut labels } = Call::get("labels", 1).fetch()?;
    labels.retain(|label| !HIDDEN.contains(&label.id.as_str()));
    Ok(labels)
}

fn role(id: &str) -> Option<&'static str> {
    ROLES.iter().find(|(known, _)| *known == id).map(|(_, role)| *role)
}
