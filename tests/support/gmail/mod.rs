//! A stand-in for Gmail's REST API and Google's sign-in, with their quirks, errors and quota.
//!
//! ```ignore
//! let gmail = FakeGmail::start();
//! let ann = gmail.user("ann@gmail.test");
//! ann.add_account(&mut home, "ANN");
//! ann.add(&Mail::new("Hello"));
//! gmail.inject("POST /messages/send", Fault::CutAfter, 1);
//! // Run mailbay, then look at `ann.sent()` and `gmail.requests()`.
//! ```

mod api;
mod history;
mod mailbox;
mod oauth;
mod resources;
mod search;
mod server;
mod wire;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use jiff::Timestamp;
pub use mailbox::Stored;
pub use oauth::{CLIENT_ID, CLIENT_SECRET, Consent, TOKEN_MARK};
use tokio::runtime::Runtime;

use self::mailbox::Mailbox;
use self::oauth::SignIn;
use super::{Home, Mail, eventually};

/// Serves on loopback until dropped.
pub struct FakeGmail {
    url: String,
    shared: Shared,
    runtime: Option<Runtime>,
}

/// What happens to a request in place of the usual.
#[derive(Clone, Debug)]
pub enum Fault {
    /// Refuses with this status and reason, such as `(403, "userRateLimitExceeded")`.
    Refuse(u16, &'static str),
    /// Answers with this status and body.
    Answer(u16, serde_json::Value),
    /// Does the work, then answers 500.
    ErrorAfter,
    /// Closes the connection without doing the work.
    CutBefore,
    /// Does the work, then closes the connection without an answer.
    CutAfter,
    /// Neither does the work nor answers.
    HangBefore,
    /// Does the work and never answers.
    HangAfter,
    /// Does the work and answers this much later.
    Delay(Duration),
    /// Answers 307 with this location.
    Redirect(String),
}

/// A request that reached the server.
#[derive(Clone, Debug)]
pub struct Seen {
    /// Such as `GET /messages?labelIds=INBOX` or `POST /token`: decoded, and without Gmail's path prefix.
    pub line: String,
    pub authorization: Option<String>,
    /// The quota that it used.
    pub units: u32,
    /// One more than the highest of the requests that were answered before it came.
    pub round_trip: u32,
    /// Whether it was refused because the minute's quota was spent.
    pub over_quota: bool,
}

impl FakeGmail {
    pub fn start() -> Self {
        let shared = Shared::default();
        let (url, runtime) = server::start(shared.clone());
        Self { url, shared, runtime: Some(runtime) }
    }

    /// The origin of the API, and of `/auth`, `/token` and `/introspect` (for Dovecot's XOAUTH2).
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The user with this address, who is made on first use. Mail sent to another user arrives there.
    pub fn user(&self, address: &str) -> GmailUser {
        self.shared.lock().mailboxes.entry(address.into()).or_default();
        GmailUser { address: address.into(), url: self.url.clone(), shared: self.shared.clone() }
    }

    /// Applies `fault` to the next `times` requests whose [`Seen::line`] contains `pattern`.
    pub fn inject(&self, pattern: &str, fault: Fault, times: usize) {
        self.shared.lock().faults.push(Injected { pattern: pattern.into(), fault, times });
    }

    pub fn clear_faults(&self) {
        self.shared.lock().faults.clear();
    }

    /// Units for each user and minute; 6,000 at first.
    pub fn set_quota(&self, units: u32) {
        self.shared.lock().quota = Some(units);
    }

    /// Refuses each request that comes while this many are being answered.
    pub fn limit_concurrency(&self, requests: usize) {
        self.shared.lock().most_at_once = Some(requests);
    }

    /// Holds answers until no request has come for `quiet`, so that requests made together count as one round trip.
    pub fn answer_in_waves(&self, quiet: Duration) {
        self.shared.lock().quiet = quiet;
    }

    pub fn requests(&self) -> Vec<Seen> {
        self.shared.lock().seen.clone()
    }

    /// How many of the requests contain `pattern`.
    pub fn count(&self, pattern: &str) -> usize {
        self.shared.lock().seen.iter().filter(|seen| seen.line.contains(pattern)).count()
    }

    /// Waits until a request that contains `pattern` has come, and its work, if any, is done.
    pub fn wait_for(&self, pattern: &str) {
        eventually(|| self.count(pattern) > 0);
    }

    pub fn units(&self) -> u32 {
        self.requests().iter().map(|seen| seen.units).sum()
    }

    /// The longest chain of requests made one after another. See [`Self::answer_in_waves`].
    pub fn round_trips(&self) -> u32 {
        self.requests().iter().map(|seen| seen.round_trip).max().unwrap_or(0)
    }

    /// Starts the log of requests, and the counts made from it, afresh.
    pub fn forget_requests(&self) {
        let mut state = self.shared.lock();
        state.seen.clear();
        state.round_trips = 0;
    }

    /// Makes the API answer 401 to every access token given out so far.
    pub fn expire_access_tokens(&self) {
        self.shared.lock().sign_in.access_tokens.clear();
    }

    /// From now on each refresh gives a new refresh token and ends the old one.
    pub fn rotate_refresh_tokens(&self) {
        self.shared.lock().sign_in.rotates = true;
    }

    /// What the person does on the consent page.
    pub fn set_consent(&self, consent: Consent) {
        self.shared.lock().sign_in.consent = consent;
    }
}

impl Drop for FakeGmail {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

#[derive(Clone)]
pub struct GmailUser {
    pub address: String,
    url: String,
    shared: Shared,
}

impl GmailUser {
    pub fn add_account(&self, home: &mut Home, name: &str) {
        self.add_oauth(home, "GMAIL", name);
        home.set(format!("EMAIL_GMAIL_{name}_API_URL"), &self.url);
    }

    /// The OAuth settings alone, for an account of any provider.
    pub fn add_oauth(&self, home: &mut Home, provider: &str, name: &str) {
        let settings = [
            ("AUTH_URL", format!("{}/auth", self.url)),
            ("TOKEN_URL", format!("{}/token", self.url)),
            ("CLIENT_ID", CLIENT_ID.into()),
            ("CLIENT_SECRET", CLIENT_SECRET.into()),
            ("REFRESH_TOKEN", self.shared.lock().sign_in.new_refresh_token(&self.address)),
        ];
        for (key, value) in settings {
            home.set(format!("EMAIL_{provider}_{name}_{key}"), value);
        }
    }

    /// Puts a mail in the inbox, and gives its id.
    pub fn add(&self, mail: &Mail) -> String {
        self.add_raw(mail.bytes(), inbox_labels(mail), mail.arrival())
    }

    /// `labels` are ids, such as `INBOX` and `UNREAD`.
    pub fn add_raw(&self, raw: impl AsRef<[u8]>, labels: &[&str], arrival: Timestamp) -> String {
        self.with(|mailbox| mailbox.add(raw.as_ref(), labels, arrival.as_millisecond(), None).id.clone())
    }

    /// Gives the new label's id.
    pub fn create_label(&self, name: &str) -> String {
        self.with(|mailbox| mailbox.create_label(name))
    }

    pub fn rename_label(&self, id: &str, name: &str) {
        self.with(|mailbox| mailbox.rename_label(id, name));
    }

    pub fn delete_label(&self, id: &str) {
        self.with(|mailbox| mailbox.delete_label(id));
    }

    /// Makes `history.list` answer 404 to every history id given out so far.
    pub fn expire_history(&self) {
        self.with(|mailbox| mailbox.history.expire());
    }

    pub fn set_labels(&self, id: &str, labels: &[&str]) {
        self.with(|mailbox| {
            mailbox.relabel(id, mailbox::label_set(labels));
        });
    }

    pub fn erase(&self, id: &str) {
        self.with(|mailbox| mailbox.erase(id));
    }

    pub fn message(&self, id: &str) -> Stored {
        self.with(|mailbox| mailbox.find(id).expect("the mail exists").clone())
    }

    /// Oldest first.
    pub fn labelled(&self, label: &str) -> Vec<Stored> {
        self.with(|mailbox| mailbox.messages.iter().filter(|message| message.has(label)).cloned().collect())
    }

    /// Every mail that Gmail accepted from this user, with its `Bcc` header and Gmail's own `Message-ID`.
    pub fn sent(&self) -> Vec<Stored> {
        self.labelled("SENT")
    }

    /// Ends all of this user's tokens, so that a refresh gives `invalid_grant`.
    pub fn revoke(&self) {
        self.shared.lock().sign_in.revoke(&self.address);
    }

    fn with<R>(&self, change: impl FnOnce(&mut Mailbox) -> R) -> R {
        change(self.shared.lock().mailbox(&self.address))
    }
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("the fake has not panicked")
    }
}

#[derive(Default)]
struct State {
    mailboxes: BTreeMap<String, Mailbox>,
    sign_in: SignIn,
    faults: Vec<Injected>,
    seen: Vec<Seen>,
    quota: Option<u32>,
    most_at_once: Option<usize>,
    under_way: usize,
    quiet: Duration,
    last_request: Option<Instant>,
    round_trips: u32,
}

impl State {
    fn mailbox(&mut self, address: &str) -> &mut Mailbox {
        self.mailboxes.entry(address.into()).or_default()
    }
}

struct Injected {
    pattern: String,
    fault: Fault,
    times: usize,
}

pub fn inbox_labels(mail: &Mail) -> &'static [&'static str] {
    if mail.flags.contains(&"\\Seen") { &["INBOX"] } else { &["INBOX", "UNREAD"] }
}

fn now() -> i64 {
    Timestamp::now().as_millisecond()
}
