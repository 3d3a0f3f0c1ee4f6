//! How mail programs introduce an earlier mail, in a reply or in a forward.

use std::sync::LazyLock;

use regex::Regex;

use crate::decode::pattern;

/// `On … Anna wrote:`, `Den … skrev Anna:`, `2024年4月1日(月) 9:00 山田 <…>:` and their kin.
static ATTRIBUTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(wrote|writes|skriver|のメール|書きました|書き込みました) ?[:：]$|(^| )skrev( .*)?:$|@[^ ]+>.{0,20}:$|^[0-9]{4}[年/-][0-9]+[月/-].*>[:：]?$",
    )
});
/// How an attribution starts that is sure enough to cut at even where no `>` follows.
static DATED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^((On|Den) .*[0-9]:[0-9]|[0-9]{4}[年/-]|.{0,12}[0-9]{4} kl)"));

const SEPARATORS: [&str; 5] =
    ["original message", "ursprungligt meddelande", "originalmeddelande", "元のメッセージ", "オリジナルメッセージ"];
const FORWARDS: [&str; 5] = ["forwarded message", "forwarded by", "vidarebefordrat", "vidarebefordrad", "転送"];
const SENDER_LABELS: [&str; 4] = ["from", "från", "差出人", "送信者"];
const DATE_LABELS: [&str; 7] = ["sent", "date", "skickat", "datum", "送信日時", "日付", "日時"];
const SUBJECT_LABELS: [&str; 3] = ["subject", "ämne", "件名"];
const OTHER_LABELS: [&str; 9] = ["to", "cc", "reply-to", "importance", "till", "kopia", "svara till", "宛先", "重要度"];
/// How many lines may follow the sender's in a block of headers.
const HEADER_LINES: usize = 8;
const MAX_FORWARD_LINE_BYTES: usize = 300;

const FORWARD_PREFIXES: [&str; 8] = ["fw", "fwd", "vb", "vidarebefordrat", "転送", "wg", "tr", "rv"];
const REPLY_PREFIXES: [&str; 5] = ["re", "sv", "返信", "aw", "ang"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Reply,
    Forward,
}

/// What the subject's first prefix says, after any tags such as `[EXTERNAL]`.
pub fn prefix_of(subject: &str) -> Option<Prefix> {
    let subject = subject.to_lowercase();
    let prefixed = subject.split_inclusive([':', '：']).find_map(|piece| {
        let word = piece.strip_suffix([':', '：'])?.trim_end().rsplit(|sign: char| !sign.is_alphabetic()).next()?;
        let reply = REPLY_PREFIXES.contains(&word).then_some(Prefix::Reply);
        reply.or(FORWARD_PREFIXES.contains(&word).then_some(Prefix::Forward))
    });
    prefixed.or(subject.ends_with("(fwd)").then_some(Prefix::Forward))
}

/// `---- Forwarded message ----`, `Begin forwarded message:` and their kin.
pub fn announces_forward(line: &str) -> bool {
    let line = unquoted(line);
    let is_set_off = line.starts_with("--") || line.ends_with([':', '：']);
    is_set_off && line.len() <= MAX_FORWARD_LINE_BYTES && mentions_forward(line)
}

pub fn mentions_forward(line: &str) -> bool {
    mentions(line, &FORWARDS)
}

pub fn is_separator(line: &str) -> bool {
    line.trim_start().starts_with("--") && mentions(line, &SEPARATORS)
}

pub fn is_attribution(line: &str) -> bool {
    ATTRIBUTION.is_match(line.trim())
}

pub fn is_dated_attribution(line: &str) -> bool {
    DATED.is_match(line.trim()) && is_attribution(line)
}

pub fn is_wrapped_attribution(first: &str, second: &str) -> bool {
    DATED.is_match(first.trim()) && !DATED.is_match(second) && is_attribution(&format!("{first} {second}"))
}

/// How many of these lines, from the first, are an earlier mail's sender, date, subject and so on.
pub fn header_block(lines: &[&str]) -> Option<usize> {
    lines.first().and_then(|line| value_of(line, &SENDER_LABELS))?;
    let last = |labels: &[&str]| lines.iter().take(1 + HEADER_LINES).rposition(|line| value_of(line, labels).is_some());
    let needed = 1 + last(&DATE_LABELS)?.max(last(&SUBJECT_LABELS)?);
    let further = lines[needed..].iter().take_while(|line| value_of(line, &OTHER_LABELS).is_some());
    Some(needed + further.take(HEADER_LINES).count())
}

pub fn is_header(line: &str) -> bool {
    [&SENDER_LABELS[..], &DATE_LABELS, &SUBJECT_LABELS, &OTHER_LABELS]
        .iter()
        .any(|labels| value_of(line, labels).is_some())
}

/// The subject in a block of headers that starts about here.
pub fn subject_in<'a>(lines: &[&'a str]) -> Option<&'a str> {
    lines.iter().take(2 + HEADER_LINES).find_map(|line| value_of(line, &SUBJECT_LABELS))
}

/// How many times the line is quoted.
pub fn depth(line: &str) -> usize {
    line.chars().take_while(|&sign| is_quote_margin(sign)).filter(|sign| !sign.is_whitespace()).count()
}

pub fn unquoted(line: &str) -> &str {
    line.trim_start_matches(is_quote_margin).trim_end()
}

/// Whether it holds nothing, or only a rule.
pub fn is_blank(line: &str) -> bool {
    line.chars().all(|sign| sign.is_whitespace() || "_-".contains(sign))
}

fn is_quote_margin(sign: char) -> bool {
    sign.is_whitespace() || matches!(sign, '>' | '＞')
}

fn mentions(line: &str, phrases: &[&str]) -> bool {
    let lower = line.to_lowercase();
    phrases.iter().any(|phrase| lower.contains(phrase))
}

fn value_of<'a>(line: &'a str, labels: &[&str]) -> Option<&'a str> {
    let (label, value) = line.split_once([':', '：'])?;
    labels.contains(&label.trim_matches(['*', ' ']).to_lowercase().as_str()).then(|| value.trim_matches(['*', ' ']))
}
