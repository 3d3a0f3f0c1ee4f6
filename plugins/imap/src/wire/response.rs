//! One response as a value. It is read word by word, since servers stray from the grammar in spacing
//! and quoting. One that matters and still makes no sense is [`Data::Unreadable`], never ignored.

use std::ops::RangeInclusive;

use super::items::{item, number, string, word, words};
use super::{Fetched, Outcome};

/// The most UIDs that the ranges of one response may stand for.
const MAX_UIDS: usize = 5_000_000;
/// How much of a status line is looked at.
const MAX_STATUS_BYTES: usize = 64 << 10;

pub enum Response {
    Continue,
    /// The end of the command with this number in its tag.
    Done {
        number: usize,
        outcome: Outcome,
        code: Option<Data>,
    },
    Fetch(Fetched),
    Data(Data),
    Ignored,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Data {
    Exists(u32),
    /// A message's flags changed, or it was expunged.
    Changed,
    UidValidity(u32),
    UidNext(u32),
    HighestModseq(u64),
    /// RFC 7162: UIDs that were expunged earlier, and perhaps some that were never used.
    Vanished(Vec<RangeInclusive<u32>>),
    Matches(Vec<u32>),
    /// Something that was sent but cannot be read, which is not the same as nothing.
    Unreadable,
    /// An untagged refusal, which Exchange sends in place of a message that it cannot convert.
    Complaint,
    /// RFC 9738: the command was carried out on only some of the messages.
    Limited,
    Folder {
        name: String,
        delimiter: Option<char>,
        /// In upper case.
        attributes: Vec<String>,
    },
    Status {
        name: String,
        values: Vec<(String, u64)>,
    },
    /// What the names of the user's own folders start with.
    Namespace(String),
    Appended {
        validity: u32,
        uid: u32,
    },
    /// The UIDs of the copies. Yahoo gives them in another order than their originals'.
    Copied {
        validity: u32,
        uids: Vec<u32>,
    },
}

impl Response {
    pub fn parse(frame: &[u8]) -> Self {
        match frame.trim_ascii_start() {
            [] => Self::Ignored,
            [b'+', ..] => Self::Continue,
            [b'*', rest @ ..] => untagged(rest).unwrap_or(Self::Data(Data::Unreadable)),
            line => tagged(line).unwrap_or(Self::Data(Data::Unreadable)),
        }
    }
}

fn tagged(mut rest: &[u8]) -> Option<Response> {
    let number = number(word(&mut rest).strip_prefix(b"m")?)? as usize;
    let status = word(&mut rest).to_ascii_uppercase();
    let line = status_text(rest);
    let outcome = Outcome { ok: status == b"OK", is_bad: status == b"BAD", text: line.chars().take(300).collect() };
    Some(Response::Done { number, outcome, code: code(&line) })
}

fn untagged(mut rest: &[u8]) -> Option<Response> {
    let first = word(&mut rest).to_ascii_uppercase();
    let data = match &first[..] {
        b"OK" | b"BYE" | b"PREAUTH" => code(&status_text(rest)),
        b"NO" | b"BAD" => code(&status_text(rest)).or(Some(Data::Complaint)),
        b"SEARCH" | b"SORT" => Some(Data::Matches(search(rest)?)),
        b"ESEARCH" => Some(Data::Matches(esearch(rest)?)),
        b"VANISHED" => Some(vanished(rest)?),
        b"LIST" => Some(folder(rest)?),
        b"STATUS" => Some(status(rest)?),
        b"NAMESPACE" => Some(Data::Namespace(namespace(rest)?)),
        _ => match (number(&first), &word(&mut rest).to_ascii_uppercase()[..]) {
            (Some(number), b"FETCH") => return Some(Response::Fetch(Fetched::parse(number, rest))),
            (Some(count), b"EXISTS") => Some(Data::Exists(count)),
            (_, b"EXPUNGE") => Some(Data::Changed),
            (_, b"RECENT") => None,
            (Some(_), _) | (None, b"FETCH" | b"EXISTS") => return None,
            // Some other extension's response.
            _ if first.first()?.is_ascii_alphabetic() => None,
            _ => return None,
        },
    };
    Some(data.map_or(Response::Ignored, Response::Data))
}

fn status_text(rest: &[u8]) -> String {
    String::from_utf8_lossy(rest.get(..MAX_STATUS_BYTES).unwrap_or(rest)).trim().into()
}

fn code(text: &str) -> Option<Data> {
    let words = words(text.strip_prefix('[')?.split_once(']')?.0.as_bytes());
    Some(match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["UIDVALIDITY", validity] => Data::UidValidity(validity.parse().ok()?),
        ["UIDNEXT", uid] => Data::UidNext(uid.parse().ok()?),
        ["HIGHESTMODSEQ", modseq] => Data::HighestModseq(modseq.parse().ok()?),
        ["APPENDUID", validity, uid] => Data::Appended { validity: validity.parse().ok()?, uid: uid.parse().ok()? },
        ["COPYUID", validity, _, copies] => Data::Copied { validity: validity.parse().ok()?, uids: expand(copies)? },
        ["MESSAGELIMIT", ..] => Data::Limited,
        _ => return None,
    })
}

fn search(mut rest: &[u8]) -> Option<Vec<u32>> {
    let numbers = std::iter::from_fn(|| Some(word(&mut rest)).filter(|word| !word.is_empty()));
    let uids = numbers.map(number).collect();
    words(rest).first().is_none_or(|word| word == "MODSEQ").then_some(uids)?
}

/// RFC 4731 and 5267: `(TAG "m1") UID ALL 1:3,7`, or `PARTIAL (1:20 1:3,7)` in place of `ALL …`.
fn esearch(rest: &[u8]) -> Option<Vec<u32>> {
    let words = words(rest);
    let mut words = words.iter().map(String::as_str);
    let (mut uids, mut are_uids, mut has_matches) = (None, false, false);
    while let Some(name) = words.next() {
        match name {
            "UID" => are_uids = true,
            "TAG" | "MODSEQ" => drop(words.next()?),
            "COUNT" | "MIN" | "MAX" => has_matches |= words.next()? != "0",
            "ALL" => uids = Some(expand(words.next()?)?),
            "PARTIAL" => uids = Some(expand(words.nth(1)?)?),
            _ => return None,
        }
    }
    match uids {
        Some(uids) => (are_uids || uids.is_empty()).then_some(uids),
        // iCloud may only count what it was asked to list.
        None => (!has_matches).then(Vec::new),
    }
}

/// `(EARLIER) 1:3,7`. Without the first word, it stands for EXPUNGE.
fn vanished(rest: &[u8]) -> Option<Data> {
    match &words(rest)[..] {
        [earlier, set] if earlier == "EARLIER" => ranges(set).collect::<Option<_>>().map(Data::Vanished),
        [set] => ranges(set).all(|range| range.is_some()).then_some(Data::Changed),
        _ => None,
    }
}

fn expand(set: &str) -> Option<Vec<u32>> {
    let mut uids = Vec::new();
    for range in ranges(set) {
        let range = range.filter(|range| ((range.end() - range.start()) as usize) < MAX_UIDS - uids.len())?;
        uids.extend(range);
    }
    Some(uids)
}

fn ranges(set: &str) -> impl Iterator<Item = Option<RangeInclusive<u32>>> {
    set.split(',').filter(move |_| set != "NIL").map(|range| {
        let (one, other) = range.split_once(':').unwrap_or((range, range));
        let (one, other): (u32, u32) = (one.parse().ok()?, other.parse().ok()?);
        Some(one.min(other)..=one.max(other))
    })
}

/// `(\Sent) "/" "Sent Items"`
fn folder(mut rest: &[u8]) -> Option<Data> {
    let attributes = words(item(&mut rest).filter(|list| list.starts_with(b"("))?);
    let delimiter = match item(&mut rest)? {
        &[bare] => Some(char::from(bare)),
        nil if nil.eq_ignore_ascii_case(b"NIL") => None,
        quoted => string(quoted)?.first().copied().map(char::from),
    };
    Some(Data::Folder { name: folder_name(rest)?, delimiter, attributes })
}

/// `"Sent Items" (MESSAGES 2 UNSEEN 1)`
fn status(rest: &[u8]) -> Option<Data> {
    let (name, list) = rest.split_at(rest.iter().rposition(|&byte| byte == b'(')?);
    let words = words(list.trim_ascii_end().strip_suffix(b")")?);
    // A value that cannot be read is left out, and so is missed by whoever asked for it.
    let values = words.chunks(2).filter_map(|pair| Some((pair.first()?.clone(), pair.get(1)?.parse().ok()?)));
    Some(Data::Status { name: folder_name(&[name, b" "].concat())?, values: values.collect() })
}

/// Some servers leave a name unquoted even if it holds spaces.
fn folder_name(rest: &[u8]) -> Option<String> {
    let mut rest = rest.trim_ascii_start();
    let name = match rest.first()? {
        b'"' | b'{' => string(item(&mut rest)?).filter(|_| matches!(rest.trim_ascii(), [] | [b'(', ..]))?,
        _ => rest.trim_ascii_end().to_vec(),
    };
    Some(if name.eq_ignore_ascii_case(b"INBOX") { "INBOX".into() } else { String::from_utf8_lossy(&name).into() })
}

/// RFC 2342: `(("INBOX." ".")) NIL NIL`.
fn namespace(rest: &[u8]) -> Option<String> {
    let Some(list) = rest.trim_ascii_start().strip_prefix(b"(") else { return Some(String::new()) };
    let mut personal = list.trim_ascii_start().strip_prefix(b"(")?;
    Some(String::from_utf8_lossy(&string(item(&mut personal)?)?).into())
}

#[cfg(test)]
mod tests {
    use proptest::collection::btree_set;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, seeded};
    use crate::wire::uid_set;

    fn data_of(line: &str) -> Option<Data> {
        match Response::parse(format!("{line}\r\n").as_bytes()) {
            Response::Data(data) => Some(data),
            Response::Done { code, .. } => code,
            _ => None,
        }
    }

    #[test]
    fn extended_search_results_keep_their_order() {
        let matches = |uids: &[u32]| Some(Data::Matches(uids.to_vec()));
        assert_eq!(data_of(r#"* ESEARCH (TAG "m1") UID PARTIAL (1:5 9,2:4,1)"#), matches(&[9, 2, 3, 4, 1]));
        assert_eq!(data_of(r#"* ESEARCH (TAG "m1") UID PARTIAL (1:5 NIL)"#), matches(&[]));
        assert_eq!(data_of(r#"* ESEARCH (TAG "m1") UID"#), matches(&[]));
    }

    #[test]
    fn results_that_cannot_be_read_are_not_taken_for_none() {
        for line in [
            "* ESEARCH UID ALL 1:4294967295",
            "* ESEARCH UID ALL 1:x",
            "* SEARCH 1 two",
            "* ESEARCH UID COUNT 2",
            "* 5x EXISTS",
            "* VANISHED (EARLIER) 1:x",
            "* VANISHED (EARLIER)",
            "* LIST () \"/\" \"a\"b\"",
            "SEARCH 1",
        ] {
            assert_eq!(data_of(line), Some(Data::Unreadable), "{line}");
        }
    }

    #[test]
    fn spacing_and_quoting_change_nothing() {
        for (odd, plain) in [
            ("*  522\texists ", "* 522 EXISTS"),
            ("* SEARCH  1 2  (MODSEQ 9)", "* SEARCH 1 2"),
            (r#"* LIST ( \sent ) / Sent (old)"#, r#"* LIST (\Sent) "/" "Sent (old)""#),
            ("* STATUS {3}\r\na(  ( unseen  2 )", r#"* STATUS "a( " (UNSEEN 2)"#),
            ("* STATUS Inbox(UNSEEN 2)", r#"* STATUS "INBOX" (UNSEEN 2)"#),
            (r#"* OK[ UIDVALIDITY "7" ]"#, "* OK [UIDVALIDITY 7] Fine"),
        ] {
            assert!(data_of(plain).is_some_and(|data| data != Data::Unreadable), "{plain}");
            assert_eq!(data_of(odd), data_of(plain));
        }
    }

    #[test]
    fn what_tells_of_changes_is_read() {
        assert_eq!(data_of("* VANISHED (EARLIER) 2,4294967295:7"), Some(Data::Vanished(vec![2..=2, 7..=u32::MAX])));
        assert_eq!(data_of("* VANISHED 3:4"), Some(Data::Changed));
        assert_eq!(data_of("* OK [HIGHESTMODSEQ 90060115205545359] Ok"), Some(Data::HighestModseq(90060115205545359)));
    }

    #[test]
    fn codes_are_read_whatever_text_follows() {
        assert_eq!(data_of("* OK [UIDNEXT 7]次"), Some(Data::UidNext(7)));
        assert_eq!(data_of("m1 OK [COPYUID 9 4,6 1:2] Ok"), Some(Data::Copied { validity: 9, uids: vec![1, 2] }));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn uid_sets_round_trip_property(uids in btree_set(1..60u32, 1..40)) {
            let uids = Vec::from_iter(uids);
            prop_assert_eq!(data_of(&format!("* ESEARCH UID ALL {}", uid_set(&uids))), Some(Data::Matches(uids)));
        }

        #[test]
        fn no_response_panics_property(frame in damaged(&[
            "* ESEARCH (TAG \"m1\") UID PARTIAL (1:5 9,2:4,1)\r\n",
            "* LIST (\\Sent \\HasNoChildren) \".\" \"INBOX.S\\\"ent\"\r\n",
            "* STATUS {5}\r\nINBOX (MESSAGES 1 UNSEEN 2)\r\n",
            "* NAMESPACE ((\"INBOX.\" \".\")) NIL NIL\r\n",
            "* 1 FETCH (UID 1 INTERNALDATE NIL FLAGS (\\Seen))\r\n",
            "* OK [UIDVALIDITY 1] valid\r\n",
            "* VANISHED (EARLIER) 1:3,7\r\n",
            "m1 OK [COPYUID 9 4,6 1:2] done\r\n",
        ])) {
            Response::parse(&frame);
        }
    }
}
