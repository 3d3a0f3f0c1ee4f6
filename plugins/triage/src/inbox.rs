//! The account that triage serves, and the record of which of its mail has been handled.

use jiff::{SignedDuration, Timestamp};
use mailbay_sdk::workflow::mail::{self, Detail};
use mailbay_sdk::{Error, Result, host, store};
use serde::Deserialize;
use serde_json::json;

use crate::business::InboxRules;
use crate::text;

pub const MAX_BODY_CHARS: usize = 8_000;
const MAX_WAITING_MAIL: u32 = 100_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inbox {
    pub account_name: String,
    #[serde(default)]
    address: Option<String>,
}

#[derive(Deserialize)]
struct Accounts {
    accounts: Vec<Inbox>,
}

impl Inbox {
    /// The account whose address is `SENDER_EMAIL`, or the only one.
    pub fn open() -> Result<Self> {
        let Accounts { mut accounts } = mail::call("list_accounts", &json!({"include_status": false}))?;
        if accounts.is_empty() {
            return Err(Error::misconfigured("There is no account.").suggest("Run `mailbay account add`."));
        }
        let sender = host::setting("SENDER_EMAIL");
        let position = match &sender {
            Some(sender) => find(&mut accounts, text::address(sender))?,
            None => (accounts.len() == 1).then_some(0),
        };
        let Some(position) = position else {
            let known: Vec<_> =
                accounts.iter().map(|inbox| inbox.address.as_ref().unwrap_or(&inbox.account_name).as_str()).collect();
            let message = sender.map_or("There are several accounts, and triage serves one.".to_owned(), |sender| {
                format!("No account has the address {sender}.")
            });
            return Err(Error::misconfigured(message)
                .suggest(format!("Set SENDER_EMAIL to the address of one of these: {}.", known.join(", "))));
        };
        let mut inbox = accounts.swap_remove(position);
        inbox.learn_address()?;
        Ok(inbox)
    }

    /// In lower case.
    pub fn address(&self) -> String {
        self.address.as_deref().unwrap_or_default().to_lowercase()
    }

    /// Some accounts know their address only once they have connected.
    fn learn_address(&mut self) -> Result<()> {
        if self.address().is_empty() {
            mail::call::<serde_json::Value>("test_connection", &json!({"account_name": self.account_name}))?;
            let Accounts { accounts } = mail::call("list_accounts", &json!({"include_status": false}))?;
            self.address = accounts
                .into_iter()
                .find(|inbox| inbox.account_name == self.account_name)
                .and_then(|inbox| inbox.address);
        }
        Ok(())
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
        Ok(later.any(|mail| text::address(&mail.from).to_lowercase() == self.address()))
    }

    /// Knowing a mail by its id saves fetching it on every run for as long as it stays unread.
    pub fn is_settled(&self, id: &str) -> Result<bool> {
        Ok(store::get(&self.id_key(id))?.is_some())
    }

    pub fn settle(&self, id: &str) -> Result<()> {
        store::set(&self.id_key(id), b"true", None)
    }

    fn id_key(&self, id: &str) -> String {
        format!("id/{}", text::digest(&[&self.address(), id]))
    }
}

/// Asks no account's server unless it must, so that one which is away does not stop another's triage.
fn find(accounts: &mut [Inbox], address: &str) -> Result<Option<usize>> {
    let address = address.to_lowercase();
    let position = |accounts: &[Inbox]| accounts.iter().position(|inbox| inbox.address() == address);
    if let Some(known) = position(accounts) {
        return Ok(Some(known));
    }
    let failures: Vec<Error> = accounts.iter_mut().filter_map(|inbox| inbox.learn_address().err()).collect();
    match (position(accounts), failures.into_iter().next()) {
        (None, Some(failure)) => Err(failure),
        (found, _) => Ok(found),
    }
}

pub fn days_ago(days: i64) -> Timestamp {
    let then = Timestamp::now().checked_sub(SignedDuration::from_hours(24 * days));
    then.unwrap_or_default().max(Timestamp::UNIX_EPOCH)
}
