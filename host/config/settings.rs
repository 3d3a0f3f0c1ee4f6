//! The host's own settings, checked once when they are loaded.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use email_address::EmailAddress;
use tracing::Level;
use url::Url;

use super::names::is_account;
use super::{Doubt, Variables, env_file};
use crate::error::{Error, Result};
use crate::os::{Home, Stamp, typed_path};
use crate::text::with_ascii_domain;

const DEMO_SETTINGS: &[u8] = include_bytes!("../../plugins/demo/settings.env");
const ALLOWED_RECIPIENTS: &str = "MAILBAY_ALLOWED_RECIPIENTS";

#[derive(Clone)]
pub struct Settings {
    /// Everything that is set, for the parts that read their own variables.
    pub variables: Variables,
    pub home: Home,
    /// The file in use. It need not exist yet.
    pub env_file: PathBuf,
    /// Of that file, just before it was read.
    pub stamp: Stamp,
    pub demo: bool,
    pub warnings: Vec<String>,
    /// While there is any, all mail is held.
    pub doubts: Vec<Doubt>,
    pub log_level: Level,
    pub log_file: Option<PathBuf>,
    pub timeout: Duration,
    pub read_only: bool,
    pub files_dir: PathBuf,
    pub disabled_plugins: Vec<String>,
    /// For accounts with no `MIRROR` of their own.
    pub mirror: bool,
    /// The workflows that new mail wakes.
    pub wake: Vec<String>,
    pub use_gmail: Option<bool>,
    pub send_real_emails: bool,
    pub alert_manager: bool,
    pub approve_in_client: bool,
    pub allowed_recipients: Vec<String>,
    pub sends_per_hour: u32,
    /// Where a one-click request may go although they are not public.
    pub unsubscribe_origins: Vec<Url>,
    /// How long finished mail keeps its text. None is for ever.
    pub keep_days: Option<u32>,
    pub sender_email: Option<String>,
    pub manager_email: Option<String>,
}

impl Settings {
    pub fn new(mut variables: Variables, mut home: Home, env_file: PathBuf, demo: bool) -> Result<Self> {
        if demo {
            home = home.for_demo();
            variables.retain(|name| !is_account(name) && name != "MAILBAY_FILES_DIR");
            let lines = env_file::parse(DEMO_SETTINGS).into_iter().filter_map(|line| line.name.zip(line.value.ok()));
            lines.for_each(|(name, value)| variables.set(&name, &value));
        }
        let (mut warnings, mut doubts) =
            (std::mem::take(&mut variables.warnings), std::mem::take(&mut variables.doubts));
        let path = |name| variables.text(name).map(|text| text.map(typed_path));
        let address = |name| {
            variables.read(name, "an address", |text| EmailAddress::is_valid(text).then(|| with_ascii_domain(text)))
        };
        let allowed_recipients = variables.list(ALLOWED_RECIPIENTS)?;
        if allowed_recipients.is_empty() && variables.text(ALLOWED_RECIPIENTS)?.is_some() {
            let reason = format!("{ALLOWED_RECIPIENTS} names no address. Add one, or remove the setting.");
            doubts.push(Doubt::about(ALLOWED_RECIPIENTS, reason));
        }
        warnings.extend(doubts.iter().map(Doubt::warning));
        warnings.extend(allowed_recipients.iter().filter_map(|rule| bare_domain(rule)));
        let seconds = |text: &str| text.parse().ok().filter(|seconds| (0.1..=3600.0).contains(seconds));
        let timeout = variables.read("MAILBAY_TIMEOUT", "a number of seconds up to 3600", seconds)?;
        Ok(Self {
            log_level: variables.parsed("MAILBAY_LOG", "error, warn, info or debug")?.unwrap_or(Level::INFO),
            log_file: path("MAILBAY_LOG_FILE")?,
            timeout: Duration::from_secs_f64(timeout.unwrap_or(25.0)),
            read_only: variables.flag("MAILBAY_READ_ONLY")?.unwrap_or(false),
            files_dir: path("MAILBAY_FILES_DIR")?.unwrap_or_else(|| home.files()),
            disabled_plugins: variables.list("MAILBAY_DISABLED_PLUGINS")?,
            mirror: variables.flag("MAILBAY_MIRROR")?.unwrap_or(false),
            wake: variables.list("MAILBAY_WAKE")?.iter().map(|name| name.to_lowercase()).collect(),
            use_gmail: variables.flag("USE_GMAIL")?,
            send_real_emails: variables.flag("SEND_REAL_EMAILS")?.unwrap_or(false),
            alert_manager: variables.flag("MAILBAY_ALERT_MANAGER")?.unwrap_or(false),
            approve_in_client: variables.flag("MAILBAY_APPROVE_IN_CLIENT")?.unwrap_or(false),
            allowed_recipients: allowed_recipients.iter().map(|rule| with_ascii_domain(rule)).collect(),
            sends_per_hour: variables.parsed("MAILBAY_SENDS_PER_HOUR", "a whole number")?.unwrap_or(100),
            unsubscribe_origins: variables
                .read("MAILBAY_UNSUBSCRIBE_ORIGINS", "origins such as https://lists.example.com, with commas", origins)?
                .unwrap_or_default(),
            keep_days: variables.parsed::<NonZeroU32>("MAILBAY_KEEP_DAYS", "a number of days, from 1")?.map(Into::into),
            sender_email: address("SENDER_EMAIL")?,
            manager_email: address("MANAGER_EMAIL")?,
            variables,
            home,
            stamp: Stamp::of(&env_file),
            env_file,
            demo,
            warnings,
            doubts,
        })
    }

    #[must_use]
    pub fn doubted(&self, doubt: Doubt) -> Self {
        let mut settings = self.clone();
        settings.warnings.push(doubt.warning());
        settings.doubts.insert(0, doubt);
        settings
    }

    pub fn require_writable(&self) -> Result<()> {
        if !self.read_only {
            return Ok(());
        }
        Err(Error::denied("mailbay is read-only, so it changes no mailbox and sends nothing.")
            .suggest("To allow that, remove MAILBAY_READ_ONLY from the settings."))
    }

    /// Refuses to change a mailbox while `MAILBAY_READ_ONLY` may have been meant.
    pub fn require_certain(&self) -> Result<()> {
        let refusal = |doubt: &Doubt| {
            Error::denied("mailbay changes no mailbox while its settings are in doubt.").suggest(&doubt.reason)
        };
        self.doubts.iter().find(|doubt| doubt.stops_changes).map(refusal).map_or(Ok(()), Err)
    }
}

fn origins(text: &str) -> Option<Vec<Url>> {
    let is_origin = |url: &Url| matches!(url.scheme(), "http" | "https") && url.path() == "/" && url.query().is_none();
    let entries = text.split([',', ';', ' ', '\n']).filter(|entry| !entry.is_empty());
    entries.map(|entry| Url::parse(entry).ok().filter(is_origin)).collect()
}

fn bare_domain(rule: &str) -> Option<String> {
    let domain = Some(rule.trim_start_matches('@')).filter(|rest| !rest.contains('@'))?;
    Some(format!("{rule} in MAILBAY_ALLOWED_RECIPIENTS matches no address. Write a whole domain as *@{domain}."))
}
