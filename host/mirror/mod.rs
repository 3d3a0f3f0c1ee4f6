//! Local, searchable copies of accounts. The server stays the truth.
//!
//! One process leads a mailbox's mirror, and follows the server. Any process reads it, and brings it up to date
//! by itself when it is a little behind: every step is stored only if nobody else has taken that step first.

mod answering;
mod attachments;
mod catching_up;
mod copying;
mod coverage;
mod following;
mod passage;
mod status;
mod thread;

use std::collections::BTreeMap;
use std::fs::File;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

pub use answering::{Answer, Ask, Lag};
pub use attachments::unsearched_files;
pub use coverage::{Need, View};
use parking_lot::Mutex;
pub use passage::passage;
pub use status::{State, Status};
pub use thread::conversation;
use tokio::sync::watch;

use crate::accounts::Account;
use crate::config::{Settings, read_flag};
use crate::error::{Error, Result};
use crate::extract::Extractors;
use crate::identity::Mailbox;
use crate::os::{Home, MirrorPaths, ensure_folder, private_file};
use crate::runtime::Ability;
use crate::store::mirror::MirrorFile;

const LOCK_POLL: Duration = Duration::from_secs(1);
/// How long erasing waits for a follower to hear that its account is gone, so that it makes no new file.
const PARTING_TIME: Duration = Duration::from_secs(2);
const ARRIVALS_AT_ONCE: u32 = 100;

/// The mirrors of one home.
#[derive(Clone)]
pub struct Mirrors {
    home: Home,
    extractors: Extractors,
    known: Arc<Mutex<BTreeMap<Mailbox, Arc<Shared>>>>,
}

/// What all users of one mailbox's mirror in this process have between them.
struct Shared {
    file: MirrorFile,
    paths: MirrorPaths,
    /// Callers catch up one at a time, since the first does it for all.
    catching_up: tokio::sync::Mutex<()>,
    checks: watch::Sender<()>,
}

#[derive(Clone)]
pub struct Mirror {
    shared: Arc<Shared>,
    account: Arc<Account>,
    extractors: Extractors,
    /// How far back it is to go.
    days: Option<u32>,
}

/// The right to follow a mailbox. It passes on when this is dropped, or its process dies.
pub struct Lead {
    _locked: File,
}

impl Mirrors {
    pub fn new(home: Home) -> Self {
        Self { home, extractors: Extractors::default(), known: Arc::default() }
    }

    #[must_use]
    pub fn reading_with(&self, extractors: Extractors) -> Self {
        Self { extractors, ..self.clone() }
    }

    /// None if the account is not mirrored, or its provider cannot be.
    pub fn of(&self, account: &Arc<Account>, settings: &Settings) -> Result<Option<Mirror>> {
        let can_be = account.provider().is_ok_and(|provider| provider.can(Ability::Changes));
        if !is_wanted(account, settings)? || !can_be {
            return Ok(None);
        }
        let read_days = |text: &str| match text.parse::<NonZeroU32>() {
            Ok(days) => Ok(Some(days.get())),
            Err(_) if text.eq_ignore_ascii_case("all") => Ok(None),
            Err(_) => Err(account.config.unusable("MIRROR_DAYS", "a number of days, from 1")),
        };
        let days = account.host_setting("MIRROR_DAYS").map(read_days).transpose()?.flatten();
        Ok(Some(Mirror {
            shared: self.shared(&account.key),
            account: account.clone(),
            extractors: self.extractors.clone(),
            days,
        }))
    }

    /// Deletes what is stored of a mailbox. A process that goes on following it starts again.
    pub async fn erase(&self, mailbox: &Mailbox) -> Result<()> {
        let shared = self.shared(mailbox);
        if !shared.paths.database.exists() {
            return Ok(());
        }
        let _lead = tokio::time::timeout(PARTING_TIME, shared.lead()).await;
        MirrorFile::erase(&shared.paths.database)
    }

    fn shared(&self, mailbox: &Mailbox) -> Arc<Shared> {
        let new = || {
            let paths = self.home.mirror(mailbox.as_str());
            let file = MirrorFile::new(paths.database.clone(), mailbox.clone());
            Arc::new(Shared { file, paths, catching_up: Default::default(), checks: watch::Sender::new(()) })
        };
        self.known.lock().entry(mailbox.clone()).or_insert_with(new).clone()
    }
}

fn is_wanted(account: &Account, settings: &Settings) -> Result<bool> {
    let own = |text| read_flag(text).ok_or_else(|| account.config.unusable("MIRROR", "true or false"));
    account.host_setting("MIRROR").map_or(Ok(settings.mirror), own)
}

impl Shared {
    async fn lead(&self) -> Lead {
        loop {
            if let Ok(Some(lead)) = self.try_lead() {
                return lead;
            }
            tokio::time::sleep(LOCK_POLL).await;
        }
    }

    fn try_lead(&self) -> Result<Option<Lead>> {
        let path = &self.paths.lock;
        path.parent().map_or(Ok(()), ensure_folder)?;
        let file = private_file().open(path).map_err(|error| Error::file("lock", path, error))?;
        Ok(file.try_lock().ok().map(|()| Lead { _locked: file }))
    }
}

impl Mirror {
    pub fn account(&self) -> &Arc<Account> {
        &self.account
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.account, &other.account)
            && self.days == other.days
            && self.extractors.is_same_as(&other.extractors)
    }

    /// Waits until no other process leads.
    pub async fn lead(&self) -> Lead {
        self.shared.lead().await
    }

    pub fn try_lead(&self) -> Option<Lead> {
        self.shared.try_lead().ok().flatten()
    }

    /// Changes whenever this process has checked the inbox, or stored mail.
    pub fn checks(&self) -> watch::Receiver<()> {
        self.shared.checks.subscribe()
    }

    /// From now on, new inbox mail is kept for these workflows until they have been woken.
    pub async fn enrol(&self, workflows: Vec<String>) -> Result<()> {
        self.shared.file.write(move |copies| copies.enrol(&workflows)).await
    }

    /// The number and id of the oldest arrivals that this workflow has not been woken for.
    pub async fn arrivals_for(&self, workflow: &str) -> Result<Vec<(i64, String)>> {
        let workflow = workflow.to_owned();
        self.shared.file.read(move |copies| copies.arrivals_for(&workflow, ARRIVALS_AT_ONCE)).await
    }

    pub async fn note_woken(&self, workflow: &str, number: i64) -> Result<()> {
        let workflow = workflow.to_owned();
        self.shared.file.write(move |copies| copies.note_woken(&workflow, number)).await
    }
}
