//! Which mail may leave without a person's approval.

use crate::config::Settings;
use crate::error::Result;
use crate::os::now;
use crate::store::{Item, Ledger};

pub const DEMO_REASON: &str = "The demo never sends.";
pub const HOUR_MS: i64 = 60 * 60 * 1000;

/// Why the mail must wait, if it must. `asked` is a workflow's own reason.
pub fn reason_to_hold(
    ledger: &Ledger,
    settings: &Settings,
    recipients: &[String],
    asked: Option<String>,
) -> Result<Option<String>> {
    if settings.demo {
        return Ok(Some(format!("{} {DEMO_REASON}", asked.unwrap_or_default()).trim_start().into()));
    }
    let for_manager = is_for_manager(settings, recipients);
    let reason = if let Some(asked) = asked {
        asked
    } else if let Some(doubt) = settings.doubts.first() {
        doubt.reason.clone()
    } else if !(settings.send_real_emails || (settings.alert_manager && for_manager)) {
        "SEND_REAL_EMAILS is not true, so mail waits for approval.".into()
    } else if for_manager {
        return Ok(None);
    } else if let Some(outsider) = recipients.iter().find(|recipient| !is_allowed(settings, recipient)) {
        format!("{outsider} is not in MAILBAY_ALLOWED_RECIPIENTS.")
    } else if ledger.count_sent_since(now() - HOUR_MS)? >= settings.sends_per_hour {
        format!("The limit of {} mails an hour (MAILBAY_SENDS_PER_HOUR) is reached.", settings.sends_per_hour)
    } else {
        return Ok(None);
    };
    Ok(Some(reason))
}

/// A list of addresses cannot allow a URL, whatever that ends in.
pub fn reason_to_hold_request(settings: &Settings, item: &Item) -> Option<String> {
    (item.one_click().is_some() && !settings.allowed_recipients.is_empty())
        .then(|| "MAILBAY_ALLOWED_RECIPIENTS is set, so a one-click request waits for approval.".into())
}

/// Mail to the manager alone is outside both limits.
pub fn is_for_manager(settings: &Settings, recipients: &[String]) -> bool {
    matches!((recipients, &settings.manager_email), ([only], Some(manager)) if is_same(only, manager))
}

/// The quotes around an odd local part are no part of the address.
fn is_same(one: &str, other: &str) -> bool {
    one.replace('"', "").eq_ignore_ascii_case(&other.replace('"', ""))
}

fn is_allowed(settings: &Settings, recipient: &str) -> bool {
    let (local, domain) = recipient.rsplit_once('@').unwrap_or_default();
    // Old relays take `user%elsewhere@domain` and `elsewhere!user@domain` on to another domain.
    let whole_domain = (!local.contains(['%', '!'])).then(|| format!("*@{domain}"));
    let matches = |rule: &String| {
        is_same(rule, recipient) || whole_domain.as_ref().is_some_and(|any| rule.eq_ignore_ascii_case(any))
    };
    settings.allowed_recipients.is_empty() || settings.allowed_recipients.iter().any(matches)
}
