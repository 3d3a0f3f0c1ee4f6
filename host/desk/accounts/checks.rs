//! Whether each account works. The page asks all the time, so a server is asked once and its answer is kept.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use crate::accounts::{Account, Status};
use crate::app::Snapshot;
use crate::desk::answer::described;
use crate::error::{Error, Kind};

/// Only a server that was out of reach is tried again unasked. One that refused the login might lock the account.
const UNREACHABLE_PAUSE: Duration = Duration::from_secs(60);

/// By the account's name.
#[derive(Default)]
pub struct Checks(Mutex<HashMap<String, Check>>);

struct Check {
    /// Changed settings make another.
    account: Weak<Account>,
    finding: watch::Receiver<Option<Finding>>,
    _asking: AbortOnDropHandle<()>,
}

struct Finding {
    /// The account's, just afterwards.
    status: Option<Status>,
    at: Instant,
    shown: Value,
}

impl Checks {
    /// Null while the server is being asked.
    pub fn of(&self, account: &Arc<Account>, snapshot: &Snapshot) -> Value {
        let mut checks = self.0.lock();
        if !checks.get(&account.name).is_some_and(|check| check.holds_for(account)) {
            checks.retain(|_, check| check.account.strong_count() > 0);
            checks.insert(account.name.clone(), Check::start(account.clone(), snapshot));
        }
        let shown = |check: &Check| Some(check.finding.borrow().as_ref()?.shown.clone());
        checks.get(&account.name).and_then(shown).unwrap_or_default()
    }

    pub fn forget(&self, account: &Account) {
        self.0.lock().retain(|name, check| *name != account.name || check.finding.borrow().is_none());
    }
}

impl Check {
    fn start(account: Arc<Account>, snapshot: &Snapshot) -> Self {
        let ((sender, finding), weak) = (watch::channel(None), Arc::downgrade(&account));
        let (deadline, may_send) = (snapshot.service().fan_out_deadline(), !snapshot.settings.read_only);
        let asking = tokio::spawn(async move {
            let outcome = account.check(deadline).await;
            let mut shown = json!({
                "status": outcome.as_ref().map_or_else(Status::of_error, |_| Some(Status::Connected)),
                "at": Timestamp::now(),
                "warnings": outcome.as_deref().unwrap_or_default(),
                "error": outcome.as_ref().err().map(for_the_page),
            });
            let (status, at) = (account.status(), Instant::now());
            sender.send_replace(Some(Finding { status, at, shown: shown.clone() }));
            if let Ok(provider) = account.provider()
                && outcome.is_ok()
                && may_send
                && let Err(error) = provider.check_smtp(deadline).await
            {
                shown["sendingError"] = for_the_page(&error);
                sender.send_replace(Some(Finding { status, at, shown }));
            }
        });
        Self { account: weak, finding, _asking: AbortOnDropHandle::new(asking) }
    }

    /// Not once a tool's call has shown otherwise.
    fn holds_for(&self, account: &Arc<Account>) -> bool {
        let is_fresh = |finding: &Finding| {
            finding.status == account.status()
                && (finding.status != Some(Status::Unreachable) || finding.at.elapsed() < UNREACHABLE_PAUSE)
        };
        self.account.ptr_eq(&Arc::downgrade(account)) && self.finding.borrow().as_ref().is_none_or(is_fresh)
    }
}

/// Where the usual advice is a command or a new password, the page has a button.
fn for_the_page(error: &Error) -> Value {
    let advice = error.advice();
    let is_about_login = error.suggestion.is_none() || advice.starts_with("Check EMAIL_");
    if advice.contains("mailbay account login") {
        described(&error.clone().suggest("Sign in again."))
    } else if error.kind == Kind::Auth && is_about_login {
        described(&error.clone().suggest("Sign in again. Gmail, iCloud, Yahoo and Fastmail want an app password."))
    } else {
        described(error)
    }
}
