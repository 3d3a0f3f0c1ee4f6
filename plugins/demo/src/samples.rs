//! The mailbox as it is before anyone changes it. The mail itself is in `mail/`, less its `Date`.

use mailbay_sdk::Timestamp;

pub const MINUTE: Timestamp = 60_000;
pub const HOUR: Timestamp = 60 * MINUTE;
pub const DAY: Timestamp = 24 * HOUR;

pub const DRAFTS: &str = "Drafts";

/// Each folder's name and role.
pub const FOLDERS: [(&str, Option<&str>); 7] = [
    ("INBOX", Some("inbox")),
    ("Sent", Some("sent")),
    (DRAFTS, Some("drafts")),
    ("Archive", Some("archive")),
    ("Junk", Some("junk")),
    ("Trash", Some("trash")),
    ("取引先", None),
];

/// The samples whose replies are in Sent.
pub const ANSWERED: [&str; 2] = ["order", "export"];

pub struct Sample {
    pub id: &'static str,
    pub folder: &'static str,
    /// How long before the mailbox's anchor it arrived. Unread inbox mail is under a day old.
    pub age: Timestamp,
    pub is_unread: bool,
    pub text: &'static str,
}

const UNREAD: bool = true;
const READ: bool = false;

macro_rules! samples {
    ($($id:literal, $folder:expr, $age:expr, $is_unread:expr;)*) => {
        &[$(Sample {
            id: $id,
            folder: $folder,
            age: $age,
            is_unread: $is_unread,
            text: include_str!(concat!("../mail/", $id, ".eml")),
        }),*]
    };
}

pub const SAMPLES: &[Sample] = samples! {
    "price-question",  "INBOX",   4 * MINUTE,   UNREAD;
    "angry-customer",  "INBOX",   37 * MINUTE,  UNREAD;
    "visit-request",   "INBOX",   82 * MINUTE,  UNREAD;
    "deck-estimate",   "INBOX",   151 * MINUTE, UNREAD;
    "cracked-boards",  "INBOX",   4 * HOUR,     UNREAD;
    "out-of-office",   "INBOX",   6 * HOUR,     UNREAD;
    "plywood-price",   "INBOX",   9 * HOUR,     UNREAD;
    "meeting-request", "INBOX",   13 * HOUR,    UNREAD;
    "thank-you",       "INBOX",   17 * HOUR,    UNREAD;
    "newsletter",      "INBOX",   21 * HOUR,    UNREAD;
    "order-thanks",    "INBOX",   45 * HOUR,    READ;
    "order-answer",    "Sent",    47 * HOUR,    READ;
    "order",           "INBOX",   50 * HOUR,    READ;
    "invoice",         "INBOX",   4 * DAY,      READ;
    "invitation",      "INBOX",   6 * DAY,      READ;
    "export-thanks",   "取引先",  9 * DAY,      UNREAD;
    "export-answer",   "Sent",    10 * DAY,     READ;
    "export",          "取引先",  11 * DAY,     READ;
    "certificate",     "Archive", 70 * DAY,     READ;
    "opening-hours",   DRAFTS,    3 * DAY,      READ;
    "lottery",         "Junk",    30 * HOUR,    UNREAD;
    "lunch-menu",      "Trash",   5 * DAY,      READ;
};
