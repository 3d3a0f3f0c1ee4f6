//! A mail's marks, as the bits of one column.

pub const UNREAD: i64 = 1;
pub const FLAGGED: i64 = 1 << 1;
pub const DRAFT: i64 = 1 << 2;
pub const UNSEARCHED: i64 = 1 << 4;
pub const UNTHREADED: i64 = 1 << 5;
pub const TRUNCATED: i64 = 1 << 6;
pub const ATTACHMENTS: i64 = 1 << 7;
pub const BULK: i64 = 1 << 8;
/// Those that follow from the content, and so never change.
pub const LASTING: i64 = TRUNCATED | ATTACHMENTS | BULK;

/// In the order of their bits.
const NAMES: [&str; 7] = ["unread", "flagged", "draft", "answered", "unsearched", "unthreaded", "truncated"];

pub fn bits(names: &[String]) -> i64 {
    NAMES.iter().zip(0..).filter(|(known, _)| names.iter().any(|name| name == *known)).map(|(_, bit)| 1 << bit).sum()
}

pub fn names(bits: i64) -> Vec<String> {
    NAMES.iter().zip(0..).filter(|(_, bit)| bits & 1 << bit != 0).map(|(name, _)| (*name).into()).collect()
}
