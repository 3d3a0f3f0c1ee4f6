//! What came back for some commands. Results are taken out through checks, so that a refused or
//! unreadable answer cannot pass for an empty one.

use std::collections::{BTreeMap, BTreeSet};

use mailbay_sdk::{Error, Result};

use super::{Data, Fetched, Flags, Outcome};

/// Servers may interleave the data of commands that were sent together, so it comes as one pool.
#[derive(Default)]
pub struct Replies {
    /// One for each command, in order.
    pub outcomes: Vec<Outcome>,
    /// One for each message, in however many responses it came.
    pub fetched: Vec<Fetched>,
    pub notices: Vec<Notice>,
    pub data: Vec<Data>,
    /// Where in `fetched` each sequence number is.
    places: BTreeMap<u32, usize>,
}

/// A message that came with flags alone.
pub struct Notice {
    /// 0 if the response names none.
    pub uid: u32,
    pub flags: Option<Flags>,
}

impl Replies {
    /// Turns the first refusal into an error.
    pub fn accepted(self) -> Result<Self> {
        self.check()?;
        Ok(self)
    }

    pub fn check(&self) -> Result<()> {
        self.outcomes.iter().try_for_each(Outcome::check)
    }

    pub fn all_ok(&self) -> bool {
        self.outcomes.iter().all(|outcome| outcome.ok)
    }

    /// Fails unless every command was carried out in full and every response understood.
    pub fn check_whole(&self) -> Result<()> {
        self.check()?;
        if self.data.contains(&Data::Unreadable) {
            return Err(unreadable());
        }
        if self.data.contains(&Data::Limited) {
            return Err(Error::other("The IMAP server stopped at its limit of messages for one command."));
        }
        Ok(())
    }

    /// The results of every search, each once, in the server's order. iCloud sends no line for an empty one.
    pub fn matches(&self) -> Result<Vec<u32>> {
        self.check_whole()?;
        let mut uids: Vec<u32> = self.match_lists().flatten().copied().collect();
        if !uids.is_sorted_by(|one, next| one < next) {
            let mut seen = BTreeSet::new();
            uids.retain(|&uid| seen.insert(uid));
        }
        Ok(uids)
    }

    pub fn match_lists(&self) -> impl Iterator<Item = &Vec<u32>> {
        self.data.iter().filter_map(|data| if let Data::Matches(uids) = data { Some(uids) } else { None })
    }

    /// Whether a message that did not come may yet exist.
    pub fn is_damaged(&self) -> bool {
        self.check_whole().is_err()
            || self.data.contains(&Data::Complaint)
            || !self.fetched.iter().all(Fetched::is_placed)
    }

    /// The messages with these UIDs, and the UIDs of those that neither came nor are certainly gone.
    pub fn messages(self, uids: &[u32]) -> (Vec<Fetched>, Vec<u32>) {
        let is_damaged = self.is_damaged();
        let (mut missing, mut found) = (BTreeSet::from_iter(uids.iter().copied()), self.fetched);
        found.retain(|fetched| fetched.is_placed() && missing.remove(&fetched.uid));
        let noticed: BTreeSet<u32> = self.notices.iter().map(|notice| notice.uid).collect();
        (found, missing.into_iter().filter(|uid| is_damaged || noticed.contains(uid)).collect())
    }

    /// Every message that came, if none can have been lost.
    pub fn all_messages(self) -> Result<Vec<Fetched>> {
        self.check_whole()?;
        if self.fetched.iter().all(Fetched::is_placed) { Ok(self.fetched) } else { Err(unreadable()) }
    }

    /// Whether the server announced that flags changed or mail went away.
    pub fn tell_of_change(&self) -> bool {
        !self.notices.is_empty() || self.data.contains(&Data::Changed)
    }

    /// The folder's size, if the server announced it.
    pub fn exists(&self) -> Option<u32> {
        self.data.iter().rev().find_map(|data| if let Data::Exists(count) = data { Some(*count) } else { None })
    }

    pub(super) fn add(&mut self, data: Data) {
        // An expunge renumbers the messages.
        if data == Data::Changed {
            self.places.clear();
        }
        self.data.push(data);
    }

    pub(super) fn add_fetched(&mut self, piece: Fetched) {
        let earlier = self.places.get(&piece.number).and_then(|&index| self.fetched.get_mut(index));
        match earlier.filter(|earlier| earlier.uid == piece.uid || earlier.uid == 0 || piece.uid == 0) {
            Some(earlier) => {
                if earlier.has_flags && piece.has_flags && (earlier.is_notice() || piece.is_notice()) {
                    self.data.push(Data::Changed);
                }
                earlier.join(piece);
            }
            None => {
                self.places.insert(piece.number, self.fetched.len());
                self.fetched.push(piece);
            }
        }
    }

    /// Only once all has come is it known which responses were no part of an answer.
    pub(super) fn set_notices_apart(&mut self) {
        let notice = |one: Fetched| Notice { uid: one.uid, flags: one.has_flags.then_some(one.flags) };
        self.notices = self.fetched.extract_if(.., |fetched| fetched.is_notice()).map(notice).collect();
    }
}

pub fn unreadable() -> Error {
    Error::other("The IMAP server's reply cannot be read.")
}
