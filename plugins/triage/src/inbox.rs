//! The account that triage serves, and the record of which of its mail has been handled.

use jiff::{SignedDuration, Timestamp};
use mailbay_sdk::workflow::mail::{self, Detail};
use mailbay_sdk::{Error, ErrorKind, Result, host, store};
use serde::Deserialize;
use serde_json::json;

use crate::business::InboxRules;
use crate::strings;

pub const MAX_BODY_CHARS: usize = 8_000;
const MAX_WAITING_MAIL: u32 = 100_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inbox {
    pub account_name: String,
    /// Empty while an account that learns it from its server cannot connect.
    address: String,
}

#[derive(Deserialize)]
struct Accounts {
    accounts: Vec<Inbox>,
}

impl Inbox {
    /// The account whose address is `SENDER_EMAIL`, or the only one.
    pub fn open() -> Result<Self> {
        let Accounts { mut accounts } = mail::call("list_accounts", &json!({"include_status": false}))?;
        let sender = host::setting("SENDER_EMAIL").map(|sender| sender.to_lowercase());
        let is_served = |inbox: &Self| match &sender {
            Some(sender) => inbox.address() == *sender,
            None => accounts.len() == 1 && !inbox.address.is_empty(),
        };
        if let Some(position) = accounts.iter().position(is_served) {
            return Ok(accounts.swap_remove(position));
        }
        for unknown in accounts.iter().filter(|inbox| inbox.address.is_empty()) {
            mail::call::<serde_json::Value>("test_connection", &json!({"account_name": unknown.account_name}))?;
        }
        let known: Vec<&str> = accounts.iter().map(|inbox| inbox.address.as_str()).collect();
        let message = sender.map_or("Triage serves one account, and needs to know its address.".to_owned(), |sender| {
            format!("No account has the address {sender}.")
        });
        let fix = format!("Set SENDER_EMAIL to one of {}. If yours is not there, set its ADDRESS.", known.join(", "));
        Err(Error::misconfigured(message).suggest(fix))
    }

    /// In lower case.
    pub fn address(&self) -> String {
        self.address.to_lowercase()
    }

    /// The ids of the mail that may be waiting, oldest first.
    pub fn candidates(&self, rules: &InboxRules) -> Result<Vec<String>> {
        // Searches go by whole days in the machine's time zone, so this one reaches a day further back.
        let since = jiff::tz::Offset::UTC.to_datetime(days_ago(i64::from(rules.max_age_days) + 1)).date();
        let filter =
            json!({"account_name": self.account_name, "unread_only": !rules.include_read, "since": since.to_string()});
        let mut ids = mail::ids(&filter, MAX_WAITING_MAIL)?;
        ids.reverse();
        Ok(ids)
    }

    pub fn read(&self, id: &str) -> Result<Detail> {
        mail::detail(
            &json!({"account_name": self.account_name, "email_id": id, "strip_quotes": true, "max_chars": MAX_BODY_CHARS}),
        )
    }

    /// Whether someone at the shop has written in this mail's thread since it came.
    pub fn has_answered(&self, id: &str) -> Result<bool> {
        let thread: mail::Emails =
            mail::call("get_thread", &json!({"account_name": self.account_name, "email_id": id}))?;
        let mut later = thread.emails.iter().skip_while(|mail| mail.id != id).skip(1);
        Ok(later.any(|mail| strings::address(&mail.from).to_lowercase() == self.address()))
    }

    /// Whether a person at the shop has written anywhere in this mail's thread. Automatic replies do not count.
    pub fn has_person_written(&self, id: &str) -> Result<bool> {
        let thread: mail::Emails =
            mail::call("get_thread", &json!({"account_name": self.account_name, "email_id": id}))?;
        let is_ours = |mail: &&mail::Summary| strings::address(&mail.from).to_lowercase() == self.address();
        for ours in thread.emails.iter().filter(|mail| mail.id != id).filter(is_ours) {
            if is_by_person(&self.read(&ours.id)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Tells whether it worked. The case stands without the flag.
    pub fn flag(&self, id: &str) -> bool {
        let change = json!({"account_name": self.account_name, "email_ids": [id], "action": "flag"});
        let failure = match mail::call::<serde_json::Value>("modify_emails", &change) {
            Ok(result) if result["errors"][0].is_null() => return true,
            Ok(result) => result["errors"][0]["message"].as_str().unwrap_or_default().to_owned(),
            Err(error) => error.message,
        };
        host::log(host::Level::Warn, &format!("The mail of an open case was not flagged. {failure}"));
        false
    }

    /// Knowing a mail by its id saves fetching it on every run for as long as it stays unread.
    pub fn is_settled(&self, id: &str) -> Result<bool> {
        Ok(store::get(&self.id_key(id))?.is_some())
    }

    pub fn settle(&self, id: &str) -> Result<()> {
        store::set(&self.id_key(id), b"true", None)
    }

    fn id_key(&self, id: &str) -> String {
        format!("id/{}", strings::digest(&[&self.address(), id]))
    }
}

/// For mail that the shop has sent.
pub fn is_by_person(mail: &Detail) -> bool {
    mail.header("Auto-Submitted").is_none_or(|kind| kind.trim().eq_ignore_ascii_case("no"))
}

pub fn concerns_all_mail(error: &Error) -> bool {
    use ErrorKind::{Auth, Busy, Denied, Misconfigured, Unreachable};
    matches!(error.kind, Auth | Busy | Denied | Misconfigured | Unreachable)
}

pub fn days_ago(days: i64) -> Timestamp {
    let then = Timestamp::now().checked_sub(SignedDuration::from_hours(24 * days));
    then.unwrap_or_default().max(Timestamp::UNIX_EPOCH)
}
