//! The host's own settings, checked once when they are loaded.

use std::path::{Path, PathBuf};
use std::time::Duration;

use email_address::EmailAddress;
use tracing::Level;

use super::{Home, Variables, is_secret_key, typed_path};
use crate::error::Result;
use crate::util::{nearest, with_ascii_domain};

/// The demo's mailbox, and the manager of its business.
const DEMO_VARIABLES: [(&str, &str); 4] = [
    ("EMAIL_DEMO_DEMO_ADDRESS", "info@bengtssons.example"),
    ("EMAIL_DEMO_DEMO_DISPLAY_NAME", "Bengtssons Trävaror (demo)"),
    ("SENDER_EMAIL", "info@bengtssons.example"),
    ("MANAGER_EMAIL", "chef@bengtssons.example"),
];

/// A slip in the name of one of these would silently lift a guard, so it gets a warning.
const GUARDS: [&str; 4] =
    ["MAILBAY_READ_ONLY", "MAILBAY_ALLOWED_RECIPIENTS", "MAILBAY_SENDS_PER_HOUR", "MAILBAY_DISABLED_PLUGINS"];

/// What the command line says about where settings come from.
#[derive(Clone, Default)]
pub struct Source {
    pub env_file: Option<PathBuf>,
    pub demo: bool,
    /// For commands that change accounts: the file need not exist yet, and `USE_GMAIL=false` brings no demo.
    pub for_editing: bool,
}

pub struct Settings {
    /// Everything that is set, for the parts that read their own variables.
    pub variables: Variables,
    pub home: Home,
    /// The file in use. It need not exist yet.
    pub env_file: PathBuf,
    pub demo: bool,
    pub warnings: Vec<String>,
    pub log_level: Level,
    pub log_file: Option<PathBuf>,
    pub timeout: Duration,
    pub read_only: bool,
    pub files_dir: PathBuf,
    pub disabled_plugins: Vec<String>,
    pub use_gmail: Option<bool>,
    pub send_real_emails: bool,
    pub alert_manager: bool,
    pub allowed_recipients: Vec<String>,
    pub sends_per_hour: u32,
    pub sender_email: Option<String>,
    pub manager_email: Option<String>,
}

impl Source {
    pub fn load(&self) -> Result<Settings> {
        let home = Home::locate()?;
        let mut variables = Variables::from_environment();
        let (env_file, passed_over) = self.choose_file(&home, &variables);
        if passed_over {
            variables.warnings.push(
                "./.env is not read, since the environment holds an account or a secret. To use it, pass --env-file .env"
                    .into(),
            );
        }
        if (self.env_file.is_some() && !self.for_editing) || env_file.exists() {
            variables.add_file(&env_file)?;
        }
        let falls_back = variables.flag("USE_GMAIL")? == Some(false) && !variables.names().any(is_account);
        let demo = self.demo || (falls_back && !self.for_editing);
        Settings::new(variables, home, env_file, demo)
    }

    /// The file that [`load`](Self::load) would read now.
    pub fn file(&self, home: &Home) -> PathBuf {
        self.choose_file(home, &Variables::from_environment()).0
    }

    /// Also tells whether `./.env` was passed over: a folder opened in an editor must not redirect our secrets.
    fn choose_file(&self, home: &Home, environment: &Variables) -> (PathBuf, bool) {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.into());
        let local = Path::new(".env");
        match &self.env_file {
            Some(path) => (absolute(path), false),
            None if home.env_file().exists() || !local.is_file() => (home.env_file(), false),
            None if environment.names().any(|name| is_account(name) || is_secret_key(name)) => (home.env_file(), true),
            None => (absolute(local), false),
        }
    }
}

fn is_account(name: &str) -> bool {
    name.starts_with("EMAIL_") && !name.starts_with("EMAIL_ENCRYPTION_") && name.split('_').count() >= 4
}

impl Settings {
    pub fn new(mut variables: Variables, mut home: Home, env_file: PathBuf, demo: bool) -> Result<Self> {
        if demo {
            home = home.for_demo();
            variables.retain(|name| !is_account(name) && name != "MAILBAY_FILES_DIR");
            DEMO_VARIABLES.iter().for_each(|(name, value)| variables.set(name, value));
        }
        let mut warnings = std::mem::take(&mut variables.warnings);
        warnings.extend(variables.names().filter_map(misspelt_guard));
        let path = |name| variables.text(name).map(|text| text.map(typed_path));
        let address = |name| {
            variables.read(name, "an address", |text| EmailAddress::is_valid(text).then(|| with_ascii_domain(text)))
        };
        let allowed_recipients = variables.list("MAILBAY_ALLOWED_RECIPIENTS")?;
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
            use_gmail: variables.flag("USE_GMAIL")?,
            send_real_emails: variables.flag("SEND_REAL_EMAILS")?.unwrap_or(false),
            alert_manager: variables.flag("MAILBAY_ALERT_MANAGER")?.unwrap_or(false),
            allowed_recipients: allowed_recipients.iter().map(|rule| with_ascii_domain(rule)).collect(),
            sends_per_hour: variables.parsed("MAILBAY_SENDS_PER_HOUR", "a whole number")?.unwrap_or(100),
            sender_email: address("SENDER_EMAIL")?,
            manager_email: address("MANAGER_EMAIL")?,
            variables,
            home,
            env_file,
            demo,
            warnings,
        })
    }
}

fn bare_domain(rule: &str) -> Option<String> {
    let domain = Some(rule.trim_start_matches('@')).filter(|rest| !rest.contains('@'))?;
    Some(format!("{rule} in MAILBAY_ALLOWED_RECIPIENTS matches no address. Write a whole domain as *@{domain}."))
}

fn misspelt_guard(name: &str) -> Option<String> {
    let guard = nearest(name, GUARDS)?;
    let slips = strsim::damerau_levenshtein(name, guard);
    (1..=3).contains(&slips).then(|| format!("{name} is no setting. Did you mean {guard}?"))
}
