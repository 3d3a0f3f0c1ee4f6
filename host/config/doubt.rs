//! When mailbay cannot tell how its guards are set, it holds all mail.

use crate::error::Error;

const READ_ONLY: &str = "MAILBAY_READ_ONLY";
pub const GUARDS: [&str; 6] = [
    "SEND_REAL_EMAILS",
    READ_ONLY,
    "MAILBAY_ALLOWED_RECIPIENTS",
    "MAILBAY_SENDS_PER_HOUR",
    "MAILBAY_DISABLED_PLUGINS",
    "MAILBAY_APPROVE_IN_CLIENT",
];
const MAX_SLIPS: usize = 3;

#[derive(Clone, PartialEq)]
pub struct Doubt {
    /// The cause and its cure.
    pub reason: String,
    /// Whether `MAILBAY_READ_ONLY` may be what was meant, so that no mailbox may be changed either.
    pub stops_changes: bool,
}

impl Doubt {
    pub fn of_refused_file(error: &Error) -> Self {
        Self { reason: format!("The changed settings are not in use. {error}"), stops_changes: true }
    }

    pub fn warning(&self) -> String {
        format!("All mail is held. {}", self.reason)
    }

    pub fn about(guard: &str, reason: String) -> Self {
        Self { reason, stops_changes: guard == READ_ONLY }
    }

    /// If `name`, in upper case, is a slip for a guard's.
    pub fn of_name(name: &str, place: &str) -> Option<Self> {
        let is_near = |guard: &&str| (1..=MAX_SLIPS).contains(&strsim::damerau_levenshtein(name, guard));
        // The length is looked at first, since the distance takes quadratic time.
        Some(Self::of_slip(name, place, GUARDS.into_iter().filter(|_| name.len() < 64).find(is_near)?))
    }

    /// If `name` is a guard's without the prefix. Only in our own file is that unlikely to be another program's.
    pub fn of_bare_name(name: &str, place: &str) -> Option<Self> {
        let guard = GUARDS.into_iter().find(|guard| guard.strip_prefix("MAILBAY_") == Some(name))?;
        Some(Self::of_slip(name, place, guard))
    }

    fn of_slip(name: &str, place: &str, guard: &str) -> Self {
        Self::about(guard, format!("{name} ({place}) is no setting. Did you mean {guard}?"))
    }

    /// If a line that sets nothing begins like a guard, as `mailbay-read-only yes` does.
    pub fn of_unread_line(line: &str, place: &str) -> Option<Self> {
        let letters = |text: &str| text.to_uppercase().replace(|letter: char| !letter.is_ascii_alphabetic(), "");
        let typed = letters(line.trim_start_matches("export ").trim_start_matches("set ").trim_start_matches("$env:"));
        let begins_like = |guard: &&str| {
            let guard = letters(guard);
            strsim::damerau_levenshtein(typed.get(..guard.len()).unwrap_or(&typed), &guard) <= MAX_SLIPS
        };
        let guard = GUARDS.into_iter().find(begins_like)?;
        Some(Self::about(guard, format!("Cannot read {place}. Did you mean {guard}=…?")))
    }
}
