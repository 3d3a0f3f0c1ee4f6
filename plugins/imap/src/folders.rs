//! The account's folders: finding and making them.

use mailbay_sdk::provider::find_folder;
use mailbay_sdk::{Error, Result};

use crate::id::{FolderKey, Id};
use crate::session::Session;
use crate::wire::{Command, Data, Outcome, is_outage, utf7};
use crate::{exchange, roles};

/// A folder that can hold mail.
#[derive(Clone, Debug)]
pub struct Mailbox {
    pub key: FolderKey,
    pub wire_name: String,
    pub name: String,
    /// The name without a leading `INBOX.` or `[Gmail]/`.
    pub short_name: String,
    pub role: Option<&'static str>,
    attributes: Vec<String>,
    delimiter: Option<char>,
}

impl Mailbox {
    fn new(account: &str, wire_name: &str, delimiter: Option<char>, attributes: Vec<String>) -> Self {
        let name = utf7::decode(wire_name).unwrap_or_else(|| wire_name.into());
        let short_name = match delimiter.and_then(|delimiter| name.split_once(delimiter)) {
            Some(("INBOX" | "[Gmail]" | "[Google Mail]", rest)) => rest.into(),
            _ => name.clone(),
        };
        let (key, role) = (FolderKey::new(account, wire_name), (wire_name == "INBOX").then_some("inbox"));
        Self { key, wire_name: wire_name.into(), name, short_name, role, attributes, delimiter }
    }

    pub fn is_inbox(&self) -> bool {
        self.role == Some("inbox")
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|given| given.eq_ignore_ascii_case(attribute))
    }

    /// Checks the outcome of a command that names only this folder. Every account has an inbox.
    pub fn check(&self, outcome: &Outcome) -> Result<()> {
        if self.is_inbox() { outcome.check_basic() } else { outcome.check() }
    }

    /// Whether it shows every message of the account, like Gmail's All Mail.
    pub fn shows_all(&self) -> bool {
        self.has("\\All")
    }

    pub fn is_within(&self, other: &Self) -> bool {
        let below = self.wire_name.strip_prefix(&other.wire_name);
        below.is_some_and(|below| below.is_empty() || below.chars().next() == other.delimiter)
    }

    /// Whether it only shows mail that other folders hold.
    fn is_view(&self) -> bool {
        self.shows_all() || self.has("\\Flagged") || self.has("\\Important")
    }
}

impl Session {
    /// The folder with this name or role.
    pub fn folder(&mut self, wanted: &str) -> Result<Mailbox> {
        if wanted.eq_ignore_ascii_case("INBOX") {
            return Ok(self.inbox());
        }
        self.look_up(|folders| {
            find_folder(folders, wanted, |folder| (&folder.name, folder.role))
                .or_else(|_| find_folder(folders, wanted, |folder| (&folder.short_name, None)))
        })
    }

    pub fn folder_of(&mut self, id: Id) -> Result<Mailbox> {
        let inbox = self.inbox();
        if id.folder == inbox.key {
            return Ok(inbox);
        }
        self.look_up(|folders| folders.iter().find(|folder| folder.key == id.folder).ok_or_else(|| id.gone()))
    }

    /// The folder with this role, which is made if the account has none.
    pub fn folder_for(&mut self, role: &str) -> Result<Mailbox> {
        let find = |folders: &[Mailbox]| folders.iter().find(|folder| folder.role == Some(role)).cloned();
        // A folder that was renamed since the last listing must not be written to.
        if let Some(folder) = find(self.list()?) {
            return Ok(folder);
        }
        let name = self.personal_prefix()? + roles::usual_name(role);
        let created = self.run(&[Command::new("CREATE").string(&name), Command::new("SUBSCRIBE").string(&name)])?;
        find(self.list()?).ok_or_else(|| {
            let reason = created.outcomes.first().map_or("", |outcome| &outcome.text);
            Error::invalid(format!("The account has no {role} folder, and {name:?} could not be made: {reason}"))
                .suggest("Make that folder in a mail program.")
        })
    }

    /// The folders that together hold each message once, but for junk and trash. The inbox is first.
    pub fn searchable_folders(&mut self) -> Result<Vec<Mailbox>> {
        let is_gmail = self.link.offers("X-GM-EXT-1");
        let folders = self.list()?.to_vec();
        let all_mail = folders.iter().find(|folder| is_gmail && folder.shows_all());
        let mut chosen: Vec<Mailbox> = match all_mail {
            Some(all_mail) => vec![all_mail.clone()],
            None => {
                // Mail programs delete a folder by moving it into the trash.
                let bins = folders.iter().filter(|bin| matches!(bin.role, Some("junk" | "trash")));
                let left_out: Vec<_> = bins.chain(exchange::folders_without_mail(self, &folders)).collect();
                let is_wanted =
                    |folder: &&Mailbox| !folder.is_inbox() && !left_out.iter().any(|other| folder.is_within(other));
                folders.iter().filter(is_wanted).filter(|folder| !folder.is_view()).cloned().collect()
            }
        };
        chosen.sort_by_key(|folder| folder.role.is_none());
        chosen.insert(0, self.inbox());
        Ok(chosen)
    }

    pub fn inbox(&self) -> Mailbox {
        Mailbox::new(&self.account, "INBOX", None, Vec::new())
    }

    /// Looks among the known folders, and then among the present ones.
    fn look_up(&mut self, find: impl Fn(&[Mailbox]) -> Result<&Mailbox>) -> Result<Mailbox> {
        match find(&self.folders) {
            Ok(folder) => Ok(folder.clone()),
            Err(_) => find(self.list()?).cloned(),
        }
    }

    pub fn list(&mut self) -> Result<&[Mailbox]> {
        let replies = self.run(&[Command::new(r#"LIST "" "*""#)])?;
        replies.outcomes.iter().try_for_each(Outcome::check_basic)?;
        replies.check_whole()?;
        let mut folders = vec![self.inbox()];
        for data in replies.data {
            if let Data::Folder { name, delimiter, attributes } = data {
                folders.push(Mailbox::new(&self.account, &name, delimiter, attributes));
            }
        }
        folders.retain(|folder| !folder.has("\\Noselect") && !folder.has("\\NonExistent"));
        folders.sort_by(|one, other| (!one.is_inbox(), &one.name).cmp(&(!other.is_inbox(), &other.name)));
        folders.dedup_by_key(|folder| folder.key);
        roles::assign(&mut folders, self.link.offers("X-GM-EXT-1"));
        self.folders = folders;
        Ok(&self.folders)
    }

    /// Courier and some others keep every folder below `INBOX.`.
    pub fn personal_prefix(&mut self) -> Result<String> {
        if !self.link.offers("NAMESPACE") {
            return Ok(String::new());
        }
        let replies = self.run(&[Command::new("NAMESPACE")])?;
        if let Some(outage) = replies.check().err().filter(is_outage) {
            return Err(outage);
        }
        // Without an answer the plain name is tried, and a server that needs a prefix refuses it.
        let mut data = replies.data.into_iter();
        Ok(data
            .find_map(|data| if let Data::Namespace(prefix) = data { Some(prefix) } else { None })
            .unwrap_or_default())
    }
}
