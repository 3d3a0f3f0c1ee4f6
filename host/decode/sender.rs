//! Whether a mail is from the domain that its From names.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::authentication::{Authserv, Check, Report};
use super::sites::{ascii_domain, site};
use super::{Mail, WholeAddress, pattern};
use crate::text::first_chars;

const MAX_SHOWN_CHARS: usize = 100;

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let letter = r"\p{Latin}\p{Cyrillic}\p{Greek}0-9";
    pattern(&format!(r"[{letter}_.+'=-]+[@＠﹫](?:[{letter}-]+\.)+[{letter}-]{{2,}}"))
});

#[derive(Serialize)]
pub struct SenderCheck {
    pub status: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    domain: Option<String>,
    pub reason: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Verified,
    Failed,
    Unknown,
}

impl Mail {
    pub fn sender_check(&self, authserv: &Authserv) -> SenderCheck {
        let domain = self.sender_domain();
        let (status, reason) = match authserv.report(&self.fields) {
            Some(report) => judge(&report, domain.as_deref(), self.fields.first("list-id").is_some()),
            None if authserv.ids.is_empty() => {
                (Verdict::Unknown, "The account has no AUTHSERV_ID, which says whose checks to believe.")
            }
            None => (Verdict::Unknown, "The account's server has recorded no check of this mail."),
        };
        SenderCheck { status, domain, reason }
    }

    pub fn sender_warnings(&self, check: &SenderCheck) -> Vec<String> {
        let failure = (check.status == Verdict::Failed)
            .then(|| format!("The sender check failed, so the sender may be forged. {}", check.reason));
        let borrowed = self.envelope.from.iter().find_map(|sender| {
            let real = WholeAddress::new(&sender.address);
            let mut named = ADDRESS.find_iter(sender.name.as_deref()?).map(|found| found.as_str().trim_matches('\''));
            let [named, real] =
                [named.find(|named| !real.is(named))?, &sender.address].map(|text| first_chars(text, MAX_SHOWN_CHARS));
            Some(format!("The sender's display name holds the address {named}, but the mail is from {real}."))
        });
        failure.into_iter().chain(borrowed).collect()
    }

    /// None with several senders: the server may have checked another than a reader is shown.
    fn sender_domain(&self) -> Option<String> {
        let ([sender], 1) = (&self.envelope.from[..], self.fields.all("from").count()) else { return None };
        ascii_domain(sender.address.split_once('@')?.1)
    }
}

fn judge(report: &Report, domain: Option<&str>, is_from_list: bool) -> (Verdict, &'static str) {
    let of = |method: &'static str| report.checks.iter().filter(move |check| check.method == method);
    let any = |method, result: &str| of(method).any(|check| check.result == result);
    let checked = |check: &Check| check.domain().and_then(ascii_domain);
    // Only DMARC knows which other names belong to a domain, so the other two must name the very same.
    let says = |method, result: &str| {
        domain.is_some() && of(method).any(|check| check.result == result && checked(check).as_deref() == domain)
    };
    if any("dmarc", "fail") {
        // Anyone can seal a mail with ARC, so that proves nothing. It only explains a list's failure.
        return match is_from_list && any("arc", "pass") {
            true => (Verdict::Unknown, "A mailing list has passed this mail on, which breaks the checks."),
            false => (Verdict::Failed, "The mail did not pass the DMARC check of the domain in From."),
        };
    }
    let Some(domain) = domain else { return (Verdict::Unknown, "From does not hold exactly one plain address.") };
    // Gmail names the parent domain whose policy it used.
    let covers =
        |parent: String| parent == domain || domain.ends_with(&format!(".{parent}")) && site(&parent) == site(domain);
    let passes = |check: &Check| check.result == "pass" && checked(check).is_some_and(covers);
    let proof = if any("dmarc", "pass") {
        of("dmarc").all(passes).then_some("The mail passed the DMARC check of the domain in From.")
    } else if says("dkim", "pass") {
        Some("The domain in From has signed the mail (DKIM).")
    } else {
        says("spf", "pass").then_some("The mail came from a server of the domain in From (SPF).")
    };
    let may_be_passed_on = is_from_list || any("arc", "pass") || any("dkim", "pass");
    match proof {
        Some(proof) if report.is_certain => (Verdict::Verified, proof),
        Some(_) => (Verdict::Unknown, "The mail shows a passed check, but its sender could have written that."),
        None if says("spf", "fail") && !may_be_passed_on => {
            (Verdict::Failed, "The mail has no valid signature, and the domain in From disowns its server (SPF).")
        }
        None => (Verdict::Unknown, "No check ties the mail to the domain in From."),
    }
}
