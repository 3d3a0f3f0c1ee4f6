//! A scope's cursor: every UID of the folder with its flags, and whether the host has yet to hear of it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::wire::Flags;

const FORMAT: u64 = 1;
/// As many as one search may give.
const MAX_MAILS: usize = 5_000_000;

const SEEN: u8 = 1;
const FLAGGED: u8 = 1 << 1;
const ANSWERED: u8 = 1 << 2;
const DRAFT: u8 = 1 << 3;
const DELETED: u8 = 1 << 4;
/// In Gmail's All Mail: the inbox has it too.
const IN_INBOX: u8 = 1 << 5;
/// Expunged, and kept only until the host is told.
const GONE: u8 = 1 << 6;
const UNTOLD: u8 = 1 << 7;

#[derive(Debug, Default, PartialEq)]
pub struct Ledger {
    /// 0 until the folder has been opened.
    pub validity: u32,
    /// Every change up to this one is in the ledger. 0 if the server does not number them.
    pub modseq: u64,
    /// What the folder's place in the account adds to the standing of its mail.
    traits: u8,
    mails: BTreeMap<u32, u8>,
    /// Whether it was begun in this call.
    pub is_new: bool,
    /// Whether anything in it has come to differ in this call.
    pub has_changed: bool,
}

#[derive(Debug, PartialEq)]
pub enum State {
    Shown { flags: Flags, is_in_inbox: bool },
    Removed,
}

impl Ledger {
    /// Starts again, unless the folder's UIDs still mean what they did.
    pub fn keep_for(&mut self, validity: u32) {
        if self.validity != validity {
            *self = Self { validity, is_new: true, has_changed: true, ..Self::default() };
        }
    }

    pub fn set_traits(&mut self, traits: u8) {
        if std::mem::replace(&mut self.traits, traits) != traits {
            self.has_changed = true;
            self.mails.values_mut().for_each(|bits| *bits |= UNTOLD);
        }
    }

    /// How many messages the folder holds, with those that are flagged deleted.
    pub fn exists(&self) -> usize {
        self.mails.values().filter(|&bits| bits & GONE == 0).count()
    }

    pub fn untold(&self) -> usize {
        self.mails.values().filter(|&bits| bits & UNTOLD != 0).count()
    }

    pub fn set(&mut self, uid: u32, flags: Flags) {
        let bits = self.mails.entry(uid).or_insert(GONE);
        self.has_changed |= change(bits, !IN_INBOX, pack(flags));
    }

    pub fn expunge(&mut self, uids: RangeInclusive<u32>) {
        for (_, bits) in self.mails.range_mut(uids) {
            self.has_changed |= change(bits, GONE, GONE);
        }
    }

    /// `uids` is sorted, here and below.
    pub fn expunge_all_but(&mut self, uids: &[u32]) {
        for (_, bits) in self.mails.iter_mut().filter(|(uid, _)| uids.binary_search(uid).is_err()) {
            self.has_changed |= change(bits, GONE, GONE);
        }
    }

    pub fn set_in_inbox(&mut self, uids: &[u32]) {
        for (uid, bits) in &mut self.mails {
            self.has_changed |= change(bits, IN_INBOX, if uids.binary_search(uid).is_ok() { IN_INBOX } else { 0 });
        }
    }

    /// Leaves the host untold of these, until they change.
    pub fn pass_over(&mut self, uids: &[u32]) {
        for &uid in uids {
            self.mails.entry(uid).and_modify(|bits| *bits &= !UNTOLD);
        }
    }

    /// Takes out up to `limit` of the differences, from the highest UID down.
    pub fn tell(&mut self, limit: usize) -> Vec<(u32, State)> {
        let untold = self.mails.iter_mut().rev().filter(|(_, bits)| **bits & UNTOLD != 0).take(limit);
        let told = untold.map(|(&uid, bits)| {
            *bits &= !UNTOLD;
            let shown = State::Shown { flags: unpack(*bits), is_in_inbox: *bits & IN_INBOX != 0 };
            (uid, if *bits & (GONE | DELETED) == 0 { shown } else { State::Removed })
        });
        let told = told.collect();
        self.mails.retain(|_, bits| *bits & (GONE | UNTOLD) != GONE);
        told
    }

    /// Numbers of seven bits to a byte: a heading, then the gap, length and bits of each run of like mail.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut put = |numbers: &[u64]| numbers.iter().for_each(|&number| put_number(&mut bytes, number));
        put(&[FORMAT, self.validity.into(), self.modseq, self.traits.into(), self.mails.len() as u64]);
        let (mut mails, mut end) = (self.mails.iter().map(|(&uid, &bits)| (u64::from(uid), bits)).peekable(), 0);
        while let Some((first, bits)) = mails.next() {
            let mut length = 1;
            while mails.next_if_eq(&(first + length, bits)).is_some() {
                length += 1;
            }
            put(&[first - end, length, bits.into()]);
            end = first + length;
        }
        bytes
    }

    pub fn decode(mut bytes: &[u8]) -> Option<Self> {
        let rest = &mut bytes;
        take_number::<u64>(rest).filter(|&format| format == FORMAT)?;
        let (validity, modseq, traits) = (take_number(rest)?, take_number(rest)?, take_number(rest)?);
        let count = take_number::<usize>(rest).filter(|&count| count <= MAX_MAILS)?;
        let (mut mails, mut end) = (Vec::new(), 0_u64);
        while !rest.is_empty() {
            let first = end.checked_add(take_number(rest)?)?;
            let length = take_number::<usize>(rest).filter(|&length| length > 0 && length <= count - mails.len())?;
            let bits: u8 = take_number(rest)?;
            end = first.checked_add(length as u64)?;
            mails.extend((u32::try_from(first).ok()?..=u32::try_from(end - 1).ok()?).map(|uid| (uid, bits)));
        }
        (mails.len() == count).then(|| Self {
            validity,
            modseq,
            traits,
            mails: mails.into_iter().collect(),
            ..Self::default()
        })
    }
}

/// Gives the bits under `mask` their new values, and tells whether they differ.
fn change(bits: &mut u8, mask: u8, new: u8) -> bool {
    let differs = (*bits ^ new) & mask & !UNTOLD != 0;
    if differs {
        *bits = (*bits & !mask) | new | UNTOLD;
    }
    differs
}

fn pack(Flags { seen, flagged, answered, draft, deleted }: Flags) -> u8 {
    let bits = [(seen, SEEN), (flagged, FLAGGED), (answered, ANSWERED), (draft, DRAFT), (deleted, DELETED)];
    bits.into_iter().filter(|(is_set, _)| *is_set).map(|(_, bit)| bit).sum()
}

fn unpack(bits: u8) -> Flags {
    let [seen, flagged, answered, draft, deleted] =
        [SEEN, FLAGGED, ANSWERED, DRAFT, DELETED].map(|bit| bits & bit != 0);
    Flags { seen, flagged, answered, draft, deleted }
}

fn put_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn take_number<T: TryFrom<u64>>(rest: &mut &[u8]) -> Option<T> {
    let digits = rest.split_off(..=rest.iter().position(|&byte| byte < 0x80)?)?;
    let number =
        digits.iter().rev().try_fold(0_u64, |number, byte| Some(number.checked_mul(0x80)? | u64::from(byte & 0x7f)));
    number?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn folder() -> impl Strategy<Value = BTreeMap<u32, u8>> {
        btree_map(prop_oneof![1..30_u32, u32::MAX - 3..=u32::MAX], prop_oneof![Just(SEEN), 0..IN_INBOX], 0..25)
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_host_ends_up_with_what_the_folder_shows_property(steps in vec((folder(), 1..30_usize), 1..6), modseq: u64) {
            let (mut ledger, mut host) = (Ledger { validity: 7, modseq, ..Ledger::default() }, BTreeMap::new());
            for (folder, limit) in &steps {
                ledger.expunge_all_but(&Vec::from_iter(folder.keys().copied()));
                folder.iter().for_each(|(&uid, &bits)| ledger.set(uid, unpack(bits)));
                prop_assert_eq!(ledger.exists(), folder.len());
                host.extend(ledger.tell(*limit));
                let stored = Ledger::decode(&ledger.encode()).unwrap();
                prop_assert_eq!(&stored, &Ledger { has_changed: false, ..ledger });
                ledger = stored;
            }
            host.extend(ledger.tell(usize::MAX));
            host.retain(|_, state| *state != State::Removed);
            let shown = steps.last().unwrap().0.iter().filter(|(_, bits)| **bits & DELETED == 0);
            let shown = shown.map(|(&uid, &bits)| (uid, State::Shown { flags: unpack(bits), is_in_inbox: false }));
            prop_assert_eq!(host, shown.collect::<BTreeMap<_, _>>());
        }

        #[test]
        fn a_cut_or_foreign_cursor_is_refused_property(mails in folder(), other in vec(any::<u8>(), 0..30)) {
            let bytes = Ledger { mails, ..Ledger::default() }.encode();
            prop_assert!((0..bytes.len()).all(|end| Ledger::decode(&bytes[..end]).is_none()));
            prop_assert!(other.is_empty() || Ledger::decode(&[bytes, other].concat()).is_none());
        }
    }
}
