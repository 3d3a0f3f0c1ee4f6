//! Message ids: the folder's key, its UIDVALIDITY and the UID, each in base 36.

use std::fmt;

use mailbay_sdk::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id {
    pub folder: FolderKey,
    pub validity: u32,
    pub uid: u32,
}

/// Stands for one folder of one mailbox, so that no other account or folder accepts its ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FolderKey(u64);

impl Id {
    pub fn parse(text: &str) -> Result<Self> {
        let read = || {
            let mut numbers = text.split('-').map(|digits| u64::from_str_radix(digits, 36).ok());
            let folder = FolderKey(numbers.next()??);
            let mut next = || u32::try_from(numbers.next()??).ok();
            Some(Self { folder, validity: next()?, uid: next()? })
        };
        read().filter(|id| id.uid > 0 && id.to_string() == text).ok_or_else(|| gone(text))
    }

    pub fn gone(self) -> Error {
        gone(&self.to_string())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{}-{}", base36(self.folder.0), base36(self.validity.into()), base36(self.uid.into()))
    }
}

impl FolderKey {
    /// 41 bits of FNV-1a, which fill eight digits. Users keep ids, so this may never change.
    pub fn new(mailbox: &str, folder: &str) -> Self {
        let bytes = mailbox.bytes().chain([0]).chain(folder.bytes());
        let hash =
            bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        Self((hash ^ (hash >> 41)) & ((1 << 41) - 1))
    }
}

fn gone(id: &str) -> Error {
    Error::not_found(format!("This account has no message with the id {id:?}. It may have been moved or deleted."))
        .suggest("List or search again for its present id.")
}

fn base36(number: u64) -> String {
    let rests = std::iter::successors(Some(number), |rest| Some(rest / 36).filter(|&rest| rest > 0));
    let digits: Vec<char> = rests.filter_map(|rest| char::from_digit((rest % 36) as u32, 36)).collect();
    digits.iter().rev().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn ids_round_trip_property(folder in ".*", validity: u32, uid in 1..=u32::MAX) {
            let id = Id { folder: FolderKey::new("ann", &folder), validity, uid };
            prop_assert_eq!(Id::parse(&id.to_string()).unwrap(), id);
            prop_assert!(id.to_string().len() <= 24);
            prop_assert_ne!(id.folder, FolderKey::new("bob", &folder));
        }

        #[test]
        fn a_message_has_one_id_property(text in damaged(&["k3j9x0qa-tqm1b2-2n9"])) {
            let text = String::from_utf8_lossy(&text);
            prop_assert!(Id::parse(&text).ok().is_none_or(|id| id.to_string() == text));
        }
    }
}
