//! Reads the verdicts of spam filters. Clean mail has their headers too.

use mailbay_sdk::workflow::mail::Detail;

use crate::strings;

/// Each header, and how its value starts on spam.
const VERDICTS: [(&str, &[&str]); 14] = [
    ("X-Spam-Flag", &["yes", "true"]),
    ("X-Spam-Status", &["yes", "spam"]),
    ("X-Spam", &["yes", "true", "spam", "high"]),
    ("X-Rspamd-Action", &["add header", "rewrite subject", "quarantine", "reject"]),
    ("X-Spamd-Result", &["default: true"]),
    ("X-Barracuda-Spam-Status", &["yes"]),
    ("X-Proofpoint-Spam-Details", &["rule=spam", "rule=phish"]),
    ("X-Bogosity", &["spam", "yes"]),
    ("X-DSPAM-Result", &["spam"]),
    ("X-CRM114-Status", &["spam"]),
    ("X-Gm-Spam", &["1"]),
    ("X-Gm-Phishy", &["1"]),
    ("X-UI-Filterresults", &["junk"]),
    ("X-MailScanner-SpamCheck", &["spam"]),
];
const SUBJECT_TAGS: [&str; 5] = ["[spam]", "*spam*", "{spam?}", "[suspectedspam]", "[possiblespam]"];
/// Microsoft's spam confidence level runs from -1 to 9.
const LOWEST_SPAM_LEVEL: i8 = 5;

pub fn is_marked(mail: &Detail) -> bool {
    // A repeated header comes joined. Any of them counts, since the sender can add a clean one.
    let values = |name: &str| -> Vec<String> {
        mail.header(name).unwrap_or_default().split([',', ';', '\n']).map(|value| strings::fold(value.trim())).collect()
    };
    let says = |value: &str, verdict: &&str| {
        let goes_on = |letter: char| letter.is_alphanumeric() || "_-.".contains(letter);
        value.strip_prefix(*verdict).is_some_and(|rest| !rest.starts_with(goes_on))
    };
    let is_high = |level: &str| level.parse().is_ok_and(|level: i8| level >= LOWEST_SPAM_LEVEL);
    let is_microsofts = |field: &String| {
        matches!(&**field, "sfv:spm" | "sfv:sks" | "sfv:skb") || field.strip_prefix("scl:").is_some_and(is_high)
    };
    let subject = strings::fold(&mail.summary.subject).replace(' ', "");
    // Filters put any number of stars before their tag.
    let subject = if subject.starts_with('*') { format!("*{}", subject.trim_start_matches('*')) } else { subject };

    VERDICTS.iter().any(|(name, spam)| values(name).iter().any(|value| spam.iter().any(|word| says(value, word))))
        || values("X-MS-Exchange-Organization-SCL").iter().any(|level| is_high(level))
        || values("X-Forefront-Antispam-Report").iter().any(is_microsofts)
        || mail.header("X-YahooFilteredBulk").is_some()
        || SUBJECT_TAGS.iter().any(|tag| subject.starts_with(tag))
}

#[cfg(test)]
mod tests {
    use super::is_marked;
    use crate::sample::mail;

    #[test]
    fn the_verdict_counts_and_not_the_header() {
        for (name, spam, clean) in [
            ("x-spam-flag", "NO, YES", "NO"),
            ("X-Spam-Status", "Yes, score=9.1 required=5.0", "No, score=0.1 tests=BAYES_00,SPAM_PHRASE,YES_X"),
            ("X-Spam", "Yes", "No"),
            ("X-Rspamd-Action", "add header", "no action"),
            ("X-Spamd-Result", "default: True [16.0 / 15.0]; A(1.0)[]", "default: False [0.4 / 15.0]; A(1.0)[]"),
            ("X-MS-Exchange-Organization-SCL", "5", "-1"),
            ("X-Forefront-Antispam-Report", "CIP:192.0.2.1;SCL:6;SRV:;", "CIP:192.0.2.1;SCL:1;SFV:NSPM;"),
            ("X-Forefront-Antispam-Report", "SFV:SPM;", "SFV:SKN;"),
            ("X-Proofpoint-Spam-Details", "rule=spam policy=default", "rule=notspam policy=default"),
            ("X-Bogosity", "Spam, tests=bogofilter, spamicity=1.0", "Ham, tests=bogofilter, spamicity=0.0"),
            ("X-MailScanner-SpamCheck", "spam, SpamAssassin (score=9)", "not spam, SpamAssassin (score=0)"),
            ("Subject", "*** SPAM *** Prices", "Spam from your shop"),
            ("Subject", "[SPAM] Prices", "Re: [SPAM] Your order"),
        ] {
            assert!(is_marked(&mail(&format!("{name}: {spam}"))), "{name}: {spam}");
            assert!(!is_marked(&mail(&format!("{name}: {clean}"))), "{name}: {clean}");
        }
    }
}
