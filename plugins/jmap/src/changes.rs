//! Following an account for its mirror: one listing of all mail, and from then on `Email/changes`.
//!
//! There is no `Push`. A request through the host cannot be given a time limit of its own, and shows nothing until it
//! ends, so a silent event source could not be told from a dead link.

use std::collections::{BTreeMap, BTreeSet};

use mailbay_sdk::provider::mirror::{Batch, Changes, Copied, Outline, Scope};
use mailbay_sdk::{ErrorKind, Result, Timestamp, host};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Jmap;
use crate::api::{Answers, Call};
use crate::email::{Email, no_such_message, with_content};
use crate::filter::date;
use crate::mailboxes::Mailboxes;
use crate::search::{Window, window};
use crate::session::Session;

const SCOPE: &str = "all";
/// How many are looked up in one call of `copy_many`, and downloaded between two looks at the clock.
const MAX_COPIES: usize = 100;
const WAVE: usize = 8;
const ENOUGH_BYTES: u64 = 4 << 20;

#[derive(Deserialize, Serialize)]
struct Cursor {
    state: String,
    /// See [`Mailboxes::order`].
    order: Vec<(String, usize)>,
    is_listing: bool,
    /// The last id that has been listed.
    anchor: Option<String>,
}

#[derive(Deserialize)]
struct State {
    state: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Changed {
    new_state: String,
    has_more_changes: bool,
    created: Vec<String>,
    updated: Vec<String>,
    destroyed: Vec<String>,
}

impl Changes for Jmap {
    fn survey(&mut self) -> Result<Outline> {
        let (state, mailboxes) = present(self.session()?)?;
        let state = json!([state, mailboxes.order()]).to_string();
        Ok(Outline::new(vec![Scope::new(SCOPE, Some(state))], mailboxes.places(SCOPE)))
    }

    fn since(&mut self, _scope: &str, cursor: Option<&[u8]>, oldest: Option<Timestamp>) -> Result<Batch> {
        let session = self.session()?;
        if let Some(cursor) = cursor.and_then(|bytes| serde_json::from_slice::<Cursor>(bytes).ok())
            && let Some(batch) = cursor.advance(session, oldest)?
        {
            return Ok(batch);
        }
        // The state comes before the listing, so whatever changes during that is told afterwards.
        let (state, mailboxes) = present(session)?;
        let start = Cursor { state, order: mailboxes.order(), is_listing: true, anchor: None };
        Ok(Batch { restart: true, more: true, ..Batch::new(serde_json::to_vec(&start)?) })
    }

    fn copy_many(&mut self, _scope: &str, ids: &[String]) -> Result<Vec<Result<Copied>>> {
        let (session, time_to_stop) = (self.session()?, host::time_left() / 2);
        let ids: Vec<_> = ids.iter().take(MAX_COPIES.min(session.batch_size())).map(String::as_str).collect();
        let mut answers = session.batch([Email::call_for_copy(&ids), Mailboxes::call()])?;
        let mut emails: BTreeMap<_, _> =
            Email::take(&mut answers, &ids)?.into_iter().map(|it| (it.id.clone(), it)).collect();
        let mailboxes = Mailboxes::take(&mut answers)?;

        let (mut copies, mut bytes) = (Vec::new(), 0);
        for ids in ids.chunks(WAVE) {
            let wave: Vec<_> = ids.iter().filter_map(|id| emails.remove(*id)).collect();
            let mut copied: BTreeMap<_, _> =
                wave.iter().map(|it| it.id.as_str()).zip(copy(session, &mailboxes, &wave)?).collect();
            copies.extend(ids.iter().map(|id| copied.remove(id).unwrap_or_else(|| Err(no_such_message(id)))));
            bytes += wave.iter().map(Email::download_size).sum::<u64>();
            if bytes >= ENOUGH_BYTES || host::time_left() < time_to_stop {
                break;
            }
        }
        Ok(copies)
    }
}

impl Cursor {
    /// None if the server cannot go on from here.
    fn advance(mut self, session: &Session, oldest: Option<Timestamp>) -> Result<Option<Batch>> {
        let mut answers = session.batch([self.call(session, oldest)?, Mailboxes::call()])?;
        // Cyrus calls a state that it cannot read an invalid argument.
        let is_lost = ["cannotCalculateChanges", "anchorNotFound"].iter().any(|name| answers.has_error(name))
            || !self.is_listing && answers.has_error("invalidArguments");
        if is_lost {
            return Ok(None);
        }
        let mut batch = Batch::new([]);
        let ids = self.take_ids(&mut answers, &mut batch)?;
        let mut mailboxes = Mailboxes::take(&mut answers)?;
        let emails = Email::get_all(session, &ids.iter().map(String::as_str).collect::<Vec<_>>(), Email::call)?;
        if emails.iter().any(|email| mailboxes.holding(&email.mailbox_ids).count() < email.mailbox_ids.len()) {
            mailboxes = Mailboxes::get(session)?;
        }
        if !self.take_order(mailboxes.order()) {
            return Ok(None);
        }
        batch.entries = emails.iter().map(|email| email.entry(&mailboxes)).collect();
        batch.entries.sort_by(|a, b| (b.arrival, &b.id).cmp(&(a.arrival, &a.id)));
        let found: BTreeSet<_> = emails.iter().map(|email| &email.id).collect();
        batch.removed.extend(ids.into_iter().filter(|id| !found.contains(id)));
        Ok(Some(Batch { cursor: serde_json::to_vec(&self)?, ..batch }))
    }

    fn call(&self, session: &Session, oldest: Option<Timestamp>) -> Result<Call> {
        if !self.is_listing {
            return Ok(("Email/changes", json!({"sinceState": self.state, "maxChanges": session.batch_size()})));
        }
        let filter = oldest.map(date).transpose()?.map_or_else(|| json!({}), |moment| json!({"after": moment}));
        Ok(window(&filter, self.anchor.as_ref(), session.batch_size()))
    }

    /// Moves on past the answer to [`Self::call`], and gives the ids to look up. JMAP lets a message that was destroyed
    /// come back under its id, so those are among them.
    fn take_ids(&mut self, answers: &mut Answers, batch: &mut Batch) -> Result<BTreeSet<String>> {
        if self.is_listing {
            let found: Window = answers.take("Email/query")?;
            (self.is_listing, self.anchor, batch.more) = (!found.is_last(), found.ids.last().cloned(), true);
            return Ok(found.ids.into_iter().collect());
        }
        let changed: Changed = answers.take("Email/changes")?;
        (self.state, batch.more) = (changed.new_state, changed.has_more_changes);
        Ok([changed.created, changed.updated, changed.destroyed].into_iter().flatten().collect())
    }

    /// Tells whether the standings given so far still hold: whether the mailboxes that remain have kept their order.
    fn take_order(&mut self, order: Vec<(String, usize)>) -> bool {
        let shared = |own: &[(String, usize)], other: &[(String, usize)]| {
            let others: BTreeSet<_> = other.iter().map(|(id, _)| id).collect();
            own.iter().filter(|(id, _)| others.contains(id)).cloned().collect::<Vec<_>>()
        };
        let holds = shared(&self.order, &order) == shared(&order, &self.order);
        self.order = order;
        holds
    }
}

/// The state of the mail, and the mailboxes.
fn present(session: &Session) -> Result<(String, Mailboxes)> {
    let mut answers = session.batch([("Email/get", json!({"ids": [], "properties": ["id"]})), Mailboxes::call()])?;
    Ok((answers.take::<State>("Email/get")?.state, Mailboxes::take(&mut answers)?))
}

/// If one of them is at fault, each is fetched alone, so that it holds up no other.
fn copy(session: &Session, mailboxes: &Mailboxes, emails: &[Email]) -> Result<Vec<Result<Copied>>> {
    match with_content(session, mailboxes, emails, false) {
        Ok(messages) => {
            Ok(emails.iter().zip(messages).map(|(email, message)| Ok(email.copied(mailboxes, message))).collect())
        }
        Err(error) if error.kind != ErrorKind::Other => Err(error),
        Err(error) if emails.len() == 1 => Ok(vec![Err(error)]),
        Err(_) => emails.chunks(1).try_fold(Vec::new(), |mut copies, alone| {
            copies.extend(copy(session, mailboxes, alone)?);
            Ok(copies)
        }),
    }
}
