//! The inbox's scope, followed as a mirror would, but only as far back as the sample goes.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::Instant;

use super::mailbox::Mailbox;
use super::report::{Outcome, Stop, require, skip};
use crate::abi::{Copied, Entry, Message, Outline};
use crate::accounts::Lane;
use crate::error::{Error, Kind, Result};
use crate::runtime::Ability;

/// These bound the work where the scope is a large account.
const MAX_BATCHES: usize = 100;
const MAX_ENTRIES: usize = 50_000;
const WAIT_TIME: Duration = Duration::from_secs(1);
/// A provider may be busy until a minute's quota comes back.
const BUSY_TIME: Duration = Duration::from_secs(70);
const BUSY_PAUSE: Duration = Duration::from_secs(2);

pub struct Feed<'a> {
    pub outline: Outline,
    pub scope: String,
    /// The inbox's key.
    pub inbox: String,
    /// The sample, as `fetch` gives it.
    pub messages: Vec<Message>,
    cursor: Option<Vec<u8>>,
    mailbox: &'a Mailbox<'a>,
}

impl<'a> Feed<'a> {
    pub async fn open(mailbox: &'a Mailbox<'a>) -> Outcome<Self> {
        let outline = survey(mailbox).await?;
        let inbox = outline.folders.iter().find(|place| place.role.as_deref() == Some("inbox"));
        let found = inbox.and_then(|inbox| Some((inbox.key.clone(), inbox.scope.clone()?)));
        let (inbox, scope) = found.ok_or_else(|| Error::other("The outline has no inbox with a scope."))?;
        let mut messages = Vec::new();
        for email in &mailbox.sample {
            messages.push(mailbox.fetch(&email.id, false).await?);
        }
        Ok(Self { outline, scope, inbox, messages, cursor: None, mailbox })
    }

    /// The scope's state as it is now.
    pub async fn state(&self) -> Result<Option<String>> {
        let scopes = survey(self.mailbox).await?.scopes;
        Ok(scopes.into_iter().find(|scope| scope.key == self.scope).and_then(|scope| scope.state))
    }

    /// The latest entry of each message that has been named since the last time, and not removed.
    pub async fn catch_up(&mut self) -> Outcome<BTreeMap<String, Entry>> {
        let (provider, mut entries) = (self.mailbox.account.provider()?, BTreeMap::new());
        let oldest = Some(self.messages.iter().map(|message| message.arrival).min().unwrap_or_else(crate::os::now));
        for _ in 0..MAX_BATCHES {
            let since = |deadline| provider.since(Lane::Following, &self.scope, self.cursor.clone(), oldest, deadline);
            let batch = patiently(self.mailbox, since).await?;
            if batch.restart {
                entries.clear();
            }
            for id in &batch.removed {
                entries.remove(id);
            }
            entries.extend(batch.entries.into_iter().map(|entry| (entry.id.clone(), entry)));
            self.cursor = Some(batch.cursor);
            if !batch.more {
                return Ok(entries);
            }
            if entries.len() > MAX_ENTRIES {
                break;
            }
        }
        Err(skip(format!("The listing goes on after {} mails, which is too long for this test.", entries.len())))
    }

    /// An outcome for each id.
    pub async fn copy(&self, ids: &[&str]) -> Outcome<Vec<Result<Copied>>> {
        let (provider, mut copies) = (self.mailbox.account.provider()?, Vec::new());
        while copies.len() < ids.len() {
            let rest: Vec<_> = ids[copies.len()..].iter().map(ToString::to_string).collect();
            let copy = |deadline| provider.copy_many(Lane::Following, &self.scope, rest.clone(), deadline);
            let given = patiently(self.mailbox, copy).await?;
            require!((1..=rest.len()).contains(&given.len()), "{} ids gave {} outcomes.", rest.len(), given.len());
            copies.extend(given);
        }
        Ok(copies)
    }

    /// Whether a short wait tells of a change. None where there is no push.
    pub async fn wait(&self) -> Result<Option<bool>> {
        let provider = self.mailbox.account.provider()?;
        let Some(cursor) = self.cursor.clone().filter(|_| provider.can(Ability::Push)) else { return Ok(None) };
        match provider.wait(&self.scope, cursor, WAIT_TIME).await {
            Err(error) if error.kind == Kind::Unsupported => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    pub fn missed(&self, id: &str) -> Stop {
        Error::other(format!("`since` did not name {id} in the scope {:?}.", self.scope)).into()
    }
}

async fn survey(mailbox: &Mailbox<'_>) -> Result<Outline> {
    let provider = mailbox.account.provider()?;
    patiently(mailbox, |deadline| provider.survey(Lane::Following, deadline)).await
}

async fn patiently<T, F: Future<Output = Result<T>>>(mailbox: &Mailbox<'_>, call: impl Fn(Instant) -> F) -> Result<T> {
    let began = Instant::now();
    loop {
        match call(mailbox.service().deadline).await {
            Err(error) if error.kind == Kind::Busy && began.elapsed() < BUSY_TIME => {
                tokio::time::sleep(BUSY_PAUSE).await
            }
            outcome => return outcome,
        }
    }
}
