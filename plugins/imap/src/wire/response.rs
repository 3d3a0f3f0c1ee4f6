//! One response as a value. imap-proto knows the grammar, except for ESEARCH and NAMESPACE.

use imap_proto::rfc4315::UidSetMember;
use imap_proto::{MailboxDatum, MailboxListData, NameAttribute, ResponseCode, Status, StatusAttribute, core};
use mailbay_sdk::{Error, ErrorKind, Result};

use super::Fetched;

/// The most UIDs that the ranges of one response may stand for.
const MAX_UIDS: usize = 5_000_000;
/// How much of a status line is looked at.
const MAX_STATUS_BYTES: usize = 64 << 10;

pub enum Response {
    Continue,
    Done { tag: String, outcome: Outcome, code: Option<Data> },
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
    Matches(Vec<u32>),
    /// Results that were sent but cannot be read, which is not the same as none.
    UnreadableMatches,
    Folder {
        name: String,
        delimiter: Option<char>,
        attributes: Vec<NameAttribute<'static>>,
    },
    Status {
        name: String,
        values: Vec<StatusAttribute>,
    },
    /// What the names of the user's own folders start with.
    Namespace(String),
    Appended {
        validity: u32,
        uid: u32,
    },
    /// Each UID in the source folder, with the UID of its copy.
    Copied {
        validity: u32,
        uids: Vec<(u32, u32)>,
    },
}

/// How the server answered a command.
#[derive(Debug)]
pub struct Outcome {
    pub ok: bool,
    pub text: String,
}

impl Response {
    pub fn parse(frame: &[u8]) -> Self {
        let mut words = frame.trim_ascii_end().splitn(4, |&byte| byte == b' ');
        let mut word = || words.next().unwrap_or_default();
        let (first, second, third, rest) = (word(), word(), word(), word());
        let is = |word: &[u8], name: &str| word.eq_ignore_ascii_case(name.as_bytes());
        if first.starts_with(b"+") {
            Self::Continue
        } else if first != b"*" || ["OK", "NO", "BAD", "BYE", "PREAUTH"].iter().any(|status| is(second, status)) {
            status_line(frame)
        } else if is(third, "FETCH") {
            Fetched::parse(rest).map_or(Self::Data(Data::Changed), Self::Fetch)
        } else if is(second, "ESEARCH") {
            Self::Data(esearch(frame).map_or(Data::UnreadableMatches, Data::Matches))
        } else if is(second, "SEARCH") || is(second, "SORT") {
            Self::Data(data(frame).unwrap_or(Data::UnreadableMatches))
        } else if is(second, "NAMESPACE") {
            namespace(frame).map_or(Self::Ignored, Self::Data)
        } else if is(second, "LIST") || is(second, "STATUS") || is(third, "EXISTS") || is(third, "EXPUNGE") {
            data(frame).map_or(Self::Ignored, Self::Data)
        } else {
            Self::Ignored
        }
    }
}

impl Outcome {
    pub fn check(&self) -> Result<()> {
        if self.ok {
            return Ok(());
        }
        let error = |kind| Error::new(kind, format!("The IMAP server refused: {}", self.text));
        let text = self.text.to_ascii_uppercase();
        let says = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
        Err(if says(&["[UNAVAILABLE]", "[INUSE]", "[THROTTLED]", "IS THROTTLED"]) {
            error(ErrorKind::Busy).suggest("Try again in a minute.")
        } else if says(&["[NONEXISTENT]", "[TRYCREATE]", "DOESN'T EXIST", "DOES NOT EXIST"]) {
            error(ErrorKind::NotFound).suggest("Call list_folders to see the names.")
        } else if says(&["[OVERQUOTA]"]) {
            error(ErrorKind::Invalid).suggest("The mailbox is full. Free some space in it.")
        } else if says(&["[SERVERBUG]"]) {
            error(ErrorKind::Other)
        } else {
            error(ErrorKind::Invalid)
        })
    }
}

/// The content of a quoted string, which imap-proto leaves escaped.
pub fn unescape(quoted: &[u8]) -> Vec<u8> {
    let mut bytes = quoted.iter().copied().peekable();
    let next = || match bytes.next()? {
        b'\\' => bytes.next_if(|byte| matches!(byte, b'"' | b'\\')).or(Some(b'\\')),
        byte => Some(byte),
    };
    std::iter::from_fn(next).collect()
}

fn status_line(frame: &[u8]) -> Response {
    let line = frame.get(..MAX_STATUS_BYTES).unwrap_or(frame).trim_ascii_end();
    // imap-proto panics if a character of several bytes follows a response code, and fails on a NUL.
    let mut plain: Vec<u8> = line.iter().map(|&byte| if (b' '..=b'~').contains(&byte) { byte } else { b'?' }).collect();
    plain.extend(b"\r\n");
    match imap_proto::Response::parse(&plain) {
        Ok((_, imap_proto::Response::Done { tag, status, outcome })) => {
            let text = line.splitn(3, |&byte| byte == b' ').nth(2).unwrap_or_default();
            let text = String::from_utf8_lossy(text).chars().take(300).collect();
            let code = outcome.code.and_then(code);
            Response::Done { tag: tag.0, outcome: Outcome { ok: status == Status::Ok, text }, code }
        }
        Ok((_, imap_proto::Response::Data { outcome, .. })) => {
            outcome.code.and_then(code).map_or(Response::Ignored, Response::Data)
        }
        _ => Response::Ignored,
    }
}

fn code(code: ResponseCode) -> Option<Data> {
    let uids = |set: Vec<UidSetMember>| {
        expand(set.into_iter().map(|member| match member {
            UidSetMember::UidRange(range) => range.into_inner(),
            UidSetMember::Uid(uid) => (uid, uid),
        }))
    };
    Some(match code {
        ResponseCode::UidValidity(validity) => Data::UidValidity(validity),
        ResponseCode::UidNext(uid) => Data::UidNext(uid),
        ResponseCode::AppendUid(validity, set) => Data::Appended { validity, uid: *uids(set)?.first()? },
        ResponseCode::CopyUid(validity, from, to) => {
            Data::Copied { validity, uids: uids(from)?.into_iter().zip(uids(to)?).collect() }
        }
        _ => return None,
    })
}

fn data(frame: &[u8]) -> Option<Data> {
    let text = |name: &str| String::from_utf8_lossy(&unescape(name.as_bytes())).into_owned();
    let datum = match imap_proto::Response::parse(frame).ok()?.1.into_owned() {
        imap_proto::Response::MailboxData(datum) => datum,
        imap_proto::Response::Expunge(_) => return Some(Data::Changed),
        _ => return None,
    };
    Some(match datum {
        MailboxDatum::Exists(count) => Data::Exists(count),
        MailboxDatum::Search(uids) | MailboxDatum::Sort(uids) => Data::Matches(uids),
        MailboxDatum::Status { mailbox, status } => Data::Status { name: text(&mailbox), values: status },
        MailboxDatum::List(MailboxListData { name_attributes, delimiter, name }) => Data::Folder {
            name: text(&name),
            delimiter: delimiter.and_then(|delimiter| delimiter.chars().next()),
            attributes: name_attributes,
        },
        _ => return None,
    })
}

/// RFC 4731 and 5267: `* ESEARCH (TAG "m1") UID ALL 1:3,7`, or `PARTIAL (1:20 1:3,7)` in place of `ALL …`.
fn esearch(frame: &[u8]) -> Option<Vec<u32>> {
    let line = str::from_utf8(frame).ok()?.to_ascii_uppercase();
    let mut words = line.split_ascii_whitespace().skip_while(|word| !matches!(*word, "ALL" | "PARTIAL"));
    let set = match words.next() {
        None => return Some(Vec::new()),
        Some("ALL") => words.next()?,
        Some(_) => words.nth(1)?.strip_suffix(')')?,
    };
    if set == "NIL" {
        return Some(Vec::new());
    }
    match core::sequence_set(format!("{set} ").as_bytes()).ok()? {
        (b" ", ranges) => expand(ranges.into_iter().map(|range| range.into_inner())),
        _ => None,
    }
}

fn expand(ranges: impl Iterator<Item = (u32, u32)>) -> Option<Vec<u32>> {
    let mut uids = Vec::new();
    for (one, other) in ranges {
        if one.abs_diff(other) as usize >= MAX_UIDS - uids.len() {
            return None;
        }
        uids.extend(one.min(other)..=one.max(other));
    }
    Some(uids)
}

/// RFC 2342: `* NAMESPACE (("INBOX." ".")) NIL NIL`.
fn namespace(frame: &[u8]) -> Option<Data> {
    let personal = frame.get("* NAMESPACE ".len()..)?.strip_prefix(b"((")?;
    let prefix = unescape(core::string(personal).ok()?.1);
    Some(Data::Namespace(String::from_utf8_lossy(&prefix).into_owned()))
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
        for line in ["* ESEARCH UID ALL 1:4294967295", "* ESEARCH UID ALL 1:x", "* SEARCH 1 two"] {
            assert_eq!(data_of(line), Some(Data::UnreadableMatches), "{line}");
        }
    }

    #[test]
    fn codes_are_read_whatever_text_follows() {
        assert_eq!(data_of("* OK [UIDNEXT 7]次"), Some(Data::UidNext(7)));
        assert_eq!(
            data_of("m1 OK [COPYUID 9 4,6 1:2] Ok"),
            Some(Data::Copied { validity: 9, uids: vec![(4, 1), (6, 2)] })
        );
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
            "m1 OK [COPYUID 9 4,6 1:2] done\r\n",
        ])) {
            Response::parse(&frame);
        }
    }
}
