//! Brings a ledger up to date, in the cheapest way that the server allows. An answer counts only if it accounts for
//! as many messages as the folder says it holds, so that a partial one cannot pass for removals.

use mailbay_sdk::{Error, Result};

use super::ledger::Ledger;
use super::scopes::{Scope, too_full};
use crate::folders::Mailbox;
use crate::session::{Open, Session};
use crate::wire::{Command, Data, Flags, Replies, is_outage, unreadable};

/// Up to this size, fetching a folder's flags is cheaper than searching for each.
const SMALL_FOLDER: usize = 2000;
/// Mail that comes or goes while the flags are fetched can spoil the count.
const TRIES: usize = 3;

/// The folder as it was left open.
pub struct Reviewed {
    pub exists: u32,
    /// Whether the server spoke of changes that the ledger may lack.
    pub has_news: bool,
}

struct Review<'a> {
    session: &'a mut Session,
    folder: &'a Mailbox,
    ledger: &'a mut Ledger,
    /// The folder's size, as last heard of.
    size: usize,
}

/// Leaves the folder open.
pub fn review(session: &mut Session, scope: &Scope, ledger: &mut Ledger) -> Result<Reviewed> {
    if let Some(extension) = ["QRESYNC", "CONDSTORE"].into_iter().find(|extension| session.link.offers(extension)) {
        session.link.enable(extension);
    }
    let reviewed = Review { session, folder: &scope.folder, size: ledger.exists(), ledger }.run()?;
    ledger.set_traits(scope.traits());
    if reviewed.exists > 0 {
        ledger.set_in_inbox(&scope.in_inbox(session, "1:*")?);
    }
    Ok(reviewed)
}

impl Review<'_> {
    fn run(mut self) -> Result<Reviewed> {
        if self.ledger.validity == 0 {
            self.open(&[])?;
        } else if self.ledger.modseq > 0
            && self.session.link.offers("CONDSTORE")
            && let Some(reviewed) = self.by_changes()?
        {
            return Ok(reviewed);
        }
        if self.size > SMALL_FOLDER
            && let Some(reviewed) = self.by_searches()?
        {
            return Ok(reviewed);
        }
        for _ in 0..TRIES {
            if let Some(reviewed) = self.by_flags()? {
                return Ok(reviewed);
            }
        }
        Err(Error::other(format!("The server did not account for every message in {:?}.", self.folder.name)))
    }

    /// RFC 7162. Without QRESYNC, a count that is too high shows that mail was removed.
    fn by_changes(&mut self) -> Result<Option<Reviewed>> {
        let (known, has_qresync) = (self.ledger.modseq, self.session.link.offers("QRESYNC"));
        // For `1:*`, Cyrus leaves out the removals above its last message.
        let (uids, vanished) = if has_qresync { ("1:4294967295", " VANISHED") } else { ("1:*", "") };
        let fetch = Command::new(format!("UID FETCH {uids} (UID FLAGS) (CHANGEDSINCE {known}{vanished})"));
        let (open, replies) = self.open(&[fetch])?;
        match replies.check() {
            Err(error) if is_outage(&error) => return Err(error),
            Err(_) if replies.outcomes.iter().any(|outcome| outcome.is_bad) && open.exists > 0 => {
                self.session.link.withdraw(if has_qresync { "QRESYNC" } else { "CONDSTORE" });
            }
            _ => {}
        }
        let is_sound = !replies.is_damaged() && !self.ledger.is_new && modseq(&replies) >= known;
        let Some(changed) = flags(&replies).filter(|_| is_sound) else { return Ok(None) };

        changed.into_iter().for_each(|(uid, flags)| self.ledger.set(uid, flags));
        for data in &replies.data {
            if let Data::Vanished(ranges) = data {
                ranges.iter().for_each(|range| self.ledger.expunge(range.clone()));
            }
        }
        let mut reviewed = Reviewed::of(open, &replies);
        if self.ledger.exists() > open.exists as usize && !has_qresync {
            let listing = self.session.run(&[self.search("ALL")])?;
            let Some(uids) = matches(&listing)?.filter(|uids| uids.len() == open.exists as usize) else {
                return Ok(None);
            };
            self.ledger.expunge_all_but(&uids);
            reviewed.has_news |= listing.tell_of_change() || Reviewed::of(open, &listing).has_news;
        }
        if !accounts_for(self.ledger.exists(), &replies) {
            return Ok(None);
        }
        self.ledger.modseq = modseq(&replies);
        Ok(Some(reviewed))
    }

    /// Servers may answer searches in any order, so the folder is opened for each, which keeps them apart.
    fn by_searches(&mut self) -> Result<Option<Reviewed>> {
        let searches = ["ALL", "UNSEEN", "FLAGGED", "ANSWERED", "DRAFT", "DELETED"].map(|key| [self.search(key)]);
        let visits: Vec<_> = searches.iter().map(|search| (self.folder, &search[..])).collect();
        let answers = self.session.open_each(&visits, false)?.into_iter().collect::<Result<Vec<_>>>()?;
        let (Some((open, first)), Some((last, _))) = (answers.first(), answers.last()) else { return Ok(None) };
        self.note(*open)?;
        let found = answers.iter().map(|(_, replies)| matches(replies)).collect::<Result<Option<Vec<_>>>>()?;
        let Some([all, unread, flagged, answered, draft, deleted]) = found.as_deref() else { return Ok(None) };
        // A server that caps its results gives too few for ALL, and one that ignores keys gives all as deleted.
        if !accounts_for(all.len(), first) || deleted.len() >= all.len() || last.validity != open.validity {
            return Ok(None);
        }

        self.ledger.expunge_all_but(all);
        for &uid in all {
            let [unread, flagged, answered, draft, deleted] =
                [unread, flagged, answered, draft, deleted].map(|uids| uids.binary_search(&uid).is_ok());
            self.ledger.set(uid, Flags { seen: !unread, flagged, answered, draft, deleted });
        }
        self.ledger.modseq = modseq(first);
        let has_news = |(later, replies): &(Open, Replies)| {
            later.uid_next != open.uid_next || replies.tell_of_change() || Reviewed::of(*open, replies).has_news
        };
        Ok(Some(Reviewed { exists: last.exists, has_news: answers.iter().any(has_news) }))
    }

    fn by_flags(&mut self) -> Result<Option<Reviewed>> {
        let (open, replies) = self.open(&[Command::new("UID FETCH 1:* (UID FLAGS)")])?;
        match replies.check_whole() {
            // Some servers refuse `*` in an empty folder.
            Err(error) if open.exists > 0 || is_outage(&error) => return Err(error),
            _ => {}
        }
        let Some(all) = flags(&replies) else { return Ok(None) };
        let mut uids: Vec<u32> = all.iter().map(|(uid, _)| *uid).collect();
        uids.sort_unstable();
        uids.dedup();
        if !accounts_for(uids.len(), &replies) {
            return Ok(None);
        }
        self.ledger.expunge_all_but(&uids);
        all.into_iter().for_each(|(uid, flags)| self.ledger.set(uid, flags));
        self.ledger.modseq = modseq(&replies);
        Ok(Some(Reviewed::of(open, &replies)))
    }

    fn open(&mut self, commands: &[Command]) -> Result<(Open, Replies)> {
        let (open, replies) = self.session.open_and_run(self.folder, false, commands)?;
        self.note(open)?;
        Ok((open, replies))
    }

    fn note(&mut self, open: Open) -> Result<()> {
        if open.validity == 0 {
            return Err(unreadable());
        }
        if self.session.is_full(open.exists) {
            return Err(too_full(self.folder));
        }
        self.ledger.keep_for(open.validity);
        self.size = open.exists as usize;
        Ok(())
    }

    fn search(&self, key: &str) -> Command {
        Command::new(if self.session.link.offers("ESEARCH") { "UID SEARCH RETURN (ALL)" } else { "UID SEARCH" })
            .syntax(key)
    }
}

impl Reviewed {
    fn of(open: Open, replies: &Replies) -> Self {
        Self { exists: open.exists, has_news: replies.data.iter().any(|data| data.is_news(open.exists)) }
    }
}

/// Whether the folder had this many messages at some point during the commands.
fn accounts_for(count: usize, replies: &Replies) -> bool {
    replies.data.iter().any(|data| matches!(data, Data::Exists(exists) if *exists as usize == count))
}

/// As of the folder's opening, and so no later than anything that the commands found.
fn modseq(replies: &Replies) -> u64 {
    let given = replies
        .data
        .iter()
        .filter_map(|data| if let Data::HighestModseq(modseq) = data { Some(*modseq) } else { None });
    given.min().unwrap_or_default()
}

/// The flags that came, if each is of a known message.
fn flags(replies: &Replies) -> Option<Vec<(u32, Flags)>> {
    let each = replies.notices.iter().map(|notice| Some((notice.uid, notice.flags.filter(|_| notice.uid > 0)?)));
    each.collect::<Option<_>>().filter(|_| replies.fetched.is_empty())
}

/// Sorted. None if the search was refused, cut or unreadable, and so another way must do.
fn matches(replies: &Replies) -> Result<Option<Vec<u32>>> {
    match replies.matches() {
        Ok(mut uids) => {
            uids.sort_unstable();
            Ok(Some(uids))
        }
        Err(error) if is_outage(&error) => Err(error),
        Err(_) => Ok(None),
    }
}
