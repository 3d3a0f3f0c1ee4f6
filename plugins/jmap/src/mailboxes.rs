//! The account's mailboxes, as mailbay's folders.

use std::collections::BTreeMap;
use std::iter::successors;

use mailbay_sdk::Result;
use mailbay_sdk::provider::mirror::Place;
use mailbay_sdk::provider::{Folder, ROLES, find_folder};
use serde::Deserialize;
use serde_json::json;

use crate::api::{Answers, Call, Changes, Found};
use crate::session::Session;

/// Longer paths are cut, so that parents in a circle cannot hang the plugin.
const MAX_DEPTH: usize = 32;

/// The ids of the mailboxes that hold a message, each with `true`.
pub type Membership = BTreeMap<String, bool>;

/// Those with a role first, in the order of [`ROLES`].
pub struct Mailboxes(Vec<Mailbox>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mailbox {
    pub id: String,
    /// With its parents' names, as in `Projects/2026`.
    #[serde(skip)]
    pub path: String,
    pub unread_emails: u64,
    total_emails: u64,
    name: String,
    parent_id: Option<String>,
    role: Option<String>,
}

impl Mailboxes {
    pub fn get(session: &Session) -> Result<Self> {
        Self::take(&mut session.batch([Self::call()])?)
    }

    pub fn call() -> Call {
        ("Mailbox/get", json!({"properties": ["name", "parentId", "role", "totalEmails", "unreadEmails"]}))
    }

    pub fn take(answers: &mut Answers) -> Result<Self> {
        let mut list = answers.take::<Found<Mailbox>>("Mailbox/get")?.list;
        let by_id: BTreeMap<_, _> = list.iter().map(|mailbox| (&mailbox.id, mailbox)).collect();
        let path = |mailbox| {
            let lineage = successors(Some(mailbox), |child: &&Mailbox| by_id.get(child.parent_id.as_ref()?).copied());
            let mut names: Vec<_> = lineage.take(MAX_DEPTH).map(Mailbox::own_name).collect();
            names.reverse();
            names.join("/")
        };
        let paths: Vec<_> = list.iter().map(path).collect();
        for (mailbox, path) in list.iter_mut().zip(paths) {
            mailbox.path = path;
        }
        list.sort_by_cached_key(|mailbox| (mailbox.rank(), mailbox.path.clone()));
        Ok(Self(list))
    }

    pub fn folders(&self) -> Vec<Folder> {
        self.0.iter().map(|it| Folder::new(&it.path, it.role(), it.total_emails, it.unread_emails)).collect()
    }

    pub fn places(&self, scope: &str) -> Vec<Place> {
        self.0.iter().map(|it| Place::new(&it.id, &it.path, it.role(), Some(scope))).collect()
    }

    /// Differs when the order of the mailboxes or their roles do, on which every message's standing depends.
    pub fn order(&self) -> Vec<(String, usize)> {
        self.0.iter().map(|mailbox| (mailbox.id.clone(), mailbox.rank())).collect()
    }

    pub fn find(&self, folder: &str) -> Result<&Mailbox> {
        find_folder(&self.0, folder, |mailbox| (&mailbox.path, mailbox.role()))
    }

    /// By its path alone, in any letter case.
    pub fn at(&self, path: &str) -> Option<&Mailbox> {
        find_folder(&self.0, path, |mailbox| (&mailbox.path, None)).ok()
    }

    /// The id of the mailbox for a role such as `Archive`, which a new account may lack.
    pub fn find_or_create(&self, session: &Session, name: &str) -> Result<String> {
        let role = name.to_lowercase();
        if let Ok(mailbox) = self.find(&role) {
            return Ok(mailbox.id.clone());
        }
        let create = json!({"create": {"new": {"name": name, "role": role, "isSubscribed": true}}});
        Ok(session.call::<Changes>("Mailbox/set", create)?.created()?)
    }

    pub fn junk_and_trash(&self) -> Vec<&str> {
        let found = self.0.iter().filter(|mailbox| matches!(mailbox.role(), Some("junk" | "trash")));
        found.map(|mailbox| mailbox.id.as_str()).collect()
    }

    /// The one to name as a message's folder: it can be in several.
    pub fn foremost(&self, membership: &Membership) -> Option<&Mailbox> {
        self.holding(membership).next()
    }

    pub fn holding<'a>(&'a self, membership: &Membership) -> impl Iterator<Item = &'a Mailbox> {
        self.0.iter().filter(|mailbox| membership.contains_key(&mailbox.id))
    }
}

impl Mailbox {
    pub fn role(&self) -> Option<&str> {
        ROLES.get(self.rank()).copied()
    }

    fn rank(&self) -> usize {
        ROLES.iter().position(|role| self.role.as_deref() == Some(role)).unwrap_or(ROLES.len())
    }

    /// The inbox has the name that it has on other providers.
    fn own_name(&self) -> &str {
        if self.role() == Some("inbox") { "INBOX" } else { &self.name }
    }
}
