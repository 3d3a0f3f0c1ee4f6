//! Tells mail that a machine wrote, which must never be answered (RFC 3834, and common practice).

use mailbay_sdk::workflow::mail::Detail;

use crate::{spam, strings};

const AUTO_REPLY_HEADERS: [&str; 6] =
    ["X-Autoreply", "X-Autorespond", "X-Autoresponder", "X-Loop", "X-MS-Exchange-Inbox-Rules-Loop", "X-Apple-Action"];
/// `Feedback-ID` is none of them: some services put it on all their users' mail.
const BULK_HEADERS: [&str; 4] = ["List-Id", "List-Unsubscribe", "List-Post", "List-Help"];

/// How robots that set no header start their subjects.
const AUTO_REPLY_SUBJECTS: [&str; 18] = [
    "auto reply",
    "auto-reply",
    "autoreply",
    "auto response",
    "auto-response",
    "auto:",
    "automatic reply",
    "out of office",
    "out of the office",
    "undeliverable",
    "undelivered mail",
    "delivery status notification",
    "autosvar",
    "automatiskt svar",
    "frånvaro",
    "自動応答",
    "自動返信",
    "不在通知",
];

/// Found anywhere in a local part, once its punctuation is gone.
const NO_REPLY_MARKS: [&str; 8] =
    ["noreply", "donotreply", "dontreply", "mailerdaemon", "svarainte", "svaraej", "ejsvar", "ingetsvar"];

/// Why this mail was not written by a person, if it was not. A contact form's mail is
/// machine-made by nature, so only the marks of a bounce, an automatic reply, spam or forgery count against it.
pub fn reason(mail: &Detail, from_contact_form: bool) -> Option<&'static str> {
    let value = |name| mail.header(name).map(strings::fold).unwrap_or_default();
    let has = |name: &&str| mail.header(name).is_some();
    let lists = |name, words: &[&str]| value(name).split([',', ' ']).any(|word| words.contains(&word));
    let has_precedence = |words| lists("Precedence", words) || lists("X-Precedence", words);
    let submitted = value("Auto-Submitted");
    let submitted = submitted.split([';', '(']).next().unwrap_or_default().trim();
    let subject = strings::fold(&mail.summary.subject);
    let subject = subject.trim_start_matches(|letter: char| !letter.is_alphanumeric());

    if mail.header("Return-Path").is_some_and(|path| strings::address(path).is_empty())
        || has(&"X-Failed-Recipients")
        || value("Content-Type").starts_with("multipart/report")
    {
        Some("it is a bounce or a receipt")
    } else if submitted == "auto-replied"
        || AUTO_REPLY_HEADERS.iter().any(has)
        || has_precedence(&["auto_reply"])
        || AUTO_REPLY_SUBJECTS.iter().any(|start| subject.starts_with(start))
    {
        Some("it is an automatic reply")
    } else if spam::is_marked(mail) {
        Some("a filter has marked it as spam")
    } else if mail.sender_check.as_ref().is_some_and(|check| check.status == "failed") {
        Some("its sender check failed, so it may be forged")
    } else if from_contact_form {
        None
    } else if (has(&"Auto-Submitted") && submitted != "no")
        || lists("X-Auto-Response-Suppress", &["all", "oof", "autoreply"])
    {
        Some("it was sent automatically")
    } else if BULK_HEADERS.iter().any(has) || has_precedence(&["bulk", "junk", "list"]) {
        Some("it is list or bulk mail")
    } else {
        None
    }
}

/// Why nobody may write to this lower-case address unattended, if that is so.
pub fn address_reason(address: &str, own_address: &str) -> Option<&'static str> {
    let Some((local, domain)) =
        address.rsplit_once('@').filter(|(local, domain)| !local.is_empty() && !domain.is_empty())
    else {
        return Some("it has no sender's address");
    };
    let name = local.split(['+', '=']).next().unwrap_or(local);
    let letters: String = local.chars().filter(|letter| letter.is_alphanumeric()).collect();
    if address == own_address || format!("{name}@{domain}") == own_address {
        Some("it comes from this account's own address")
    } else if NO_REPLY_MARKS.iter().any(|mark| letters.contains(mark))
        || matches!(name, "postmaster" | "bounce" | "bounces" | "listserv" | "majordomo")
        || ["owner-", "bounce-", "bounces-"].iter().any(|start| name.starts_with(start))
        || ["-request", "-bounces", "-owner"].iter().any(|end| name.ends_with(end))
    {
        Some("it comes from a no-reply address")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::sample::mail;

    #[test]
    fn marks_are_told_from_their_lookalikes() {
        for (header, automated, even_from_a_form) in [
            ("return-path: <>", true, true),
            ("Return-Path: <a@b.example>", false, false),
            ("Auto-Submitted: Auto-Replied; owner=x", true, true),
            ("Auto-Submitted: auto-generated (cron)", true, false),
            ("Auto-Submitted: No (a person)", false, false),
            ("Precedence: Bulk", true, false),
            ("Precedence: first-class", false, false),
            ("X-Auto-Response-Suppress: DR, OOF", true, false),
            ("X-Auto-Response-Suppress: DR, RN", false, false),
            ("List-Unsubscribe: <mailto:x@b.example>", true, false),
            ("Feedback-ID: i1234:Fastmail", false, false),
            ("X-Spam-Flag: YES", true, true),
            ("Content-Type: Multipart/Report; report-type=disposition-notification", true, true),
            ("Subject: 【自動返信】お問い合わせ", true, true),
            ("Subject: Automatic gate, price?", false, false),
        ] {
            let found = (reason(&mail(header), false).is_some(), reason(&mail(header), true).is_some());
            assert_eq!(found, (automated, even_from_a_form), "{header}");
        }
    }

    #[test]
    fn only_peoples_addresses_are_written_to() {
        let refused = |address| address_reason(address, "shop@a.example").is_some();
        for robot in ["shop@a.example", "shop+x@a.example", "order.no_reply@b.example", "bounces+1@b.example", "nobody"]
        {
            assert!(refused(robot), "{robot}");
        }
        for person in ["shop@b.example", "nora.eply@b.example", "bouncer@b.example", "owner@b.example"] {
            assert!(!refused(person), "{person}");
        }
    }

    proptest! {
        #![proptest_config(crate::sample::seeded())]

        #[test]
        fn only_no_marks_a_person_property(
            name in "(?i-u:auto-submitted)",
            value in "(?i-u:no|none|auto-replied|auto-generated)",
            rest in " ?([;(]\\PC{0,20})?",
        ) {
            let is_automated = reason(&mail(&format!("{name}: {value}{rest}")), false).is_some();
            prop_assert_eq!(is_automated, !value.eq_ignore_ascii_case("no"));
        }

        #[test]
        fn no_reply_in_any_spelling_property(local in "[a-z.]{0,5}(no|do[._-]?not)[._-]?reply(\\+[a-z=]{0,5})?") {
            let address = format!("{local}@b.example");
            prop_assert!(address_reason(&address, "shop@a.example").is_some());
        }
    }
}
