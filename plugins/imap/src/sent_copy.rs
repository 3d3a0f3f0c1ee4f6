//! One copy of each sent mail in Sent, whether or not the server files its own.

use std::time::{Duration, Instant};

use mailbay_sdk::host::{setting, time_left};
use mailbay_sdk::provider::Outgoing;
use mailbay_sdk::{Error, Result, store};

use crate::append::append;
use crate::folders::Mailbox;
use crate::session::Session;
use crate::threads::{LINK_ITEMS, Links, last_messages};
use crate::wire::Command;

/// These file a copy of what is sent through them, some of them minutes later.
const FILING_DOMAINS: [&str; 6] =
    ["gmail.com", "googlemail.com", "office365.com", "outlook.com", "yahoo.com", "aol.com"];
/// How long another server is given to file its copy: the first time, and once it is known to do so.
const FIRST_WAIT: Duration = Duration::from_secs(1);
const KNOWN_WAIT: Duration = Duration::from_secs(5);
const PAUSE: Duration = Duration::from_millis(250);
/// How many of Sent's last messages are looked at, since SEARCH HEADER finds nothing on some servers.
const LAST_MESSAGES: u32 = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    Auto,
    Always,
    Never,
}

impl Policy {
    pub fn from_settings() -> Result<Self> {
        match setting("SAVE_SENT").unwrap_or_default().trim().to_lowercase().as_str() {
            "" | "auto" if is_known_to_file(&smtp_host(), &setting("HOST").unwrap_or_default()) => Ok(Self::Never),
            "" | "auto" => Ok(Self::Auto),
            "always" => Ok(Self::Always),
            "never" => Ok(Self::Never),
            _ => {
                Err(Error::misconfigured("SAVE_SENT has an unknown value.").suggest("Set it to auto, always or never."))
            }
        }
    }
}

pub fn file(session: &mut Session, mail: &Outgoing, policy: Policy) -> Result<()> {
    let folder = session.folder_for("sent")?;
    let key = format!("files-sent/{}", smtp_host());
    let files_its_own: Option<bool> = store::load(&key)?;
    let wait = match files_its_own {
        None if policy == Policy::Auto => FIRST_WAIT,
        Some(true) if policy == Policy::Auto => KNOWN_WAIT,
        _ => Duration::ZERO,
    };
    let deadline = Instant::now() + wait.min(time_left() / 2);
    let is_filed = loop {
        let is_filed = holds(session, &folder, &mail.message_id)?;
        if is_filed || Instant::now() >= deadline {
            break is_filed;
        }
        std::thread::sleep(PAUSE);
    };
    // On a repeated call the copy is ours. Taking it for the server's costs one wait, which corrects it.
    if files_its_own != Some(is_filed) {
        store::save(&key, &is_filed, None)?;
    }
    if !is_filed {
        append(session, &folder, r"(\Seen)", &mail.raw)?;
    }
    Ok(())
}

fn holds(session: &mut Session, folder: &Mailbox, message_id: &str) -> Result<bool> {
    let open = session.open(folder)?;
    if open.exists == 0 {
        return Ok(false);
    }
    let by_header = Command::search(&Command::new("HEADER Message-ID").string(message_id));
    let uids = session.run(&[by_header, last_messages(open.exists, LAST_MESSAGES)])?.matches();
    Ok(session.fetch(&uids, LINK_ITEMS)?.iter().any(|fetched| Links::of(fetched).own.as_deref() == Some(message_id)))
}

fn smtp_host() -> String {
    setting("SMTP_HOST").or_else(|| setting("HOST")).unwrap_or_default().to_lowercase()
}

/// A service files its copy in its own mailbox, so that helps only if it is the IMAP server too.
fn is_known_to_file(smtp_host: &str, imap_host: &str) -> bool {
    let files = |host: &str| FILING_DOMAINS.iter().any(|domain| is_within(&host.to_lowercase(), domain));
    files(smtp_host) && files(imap_host) && !smtp_host.starts_with("smtp-relay.")
}

fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::is_known_to_file;

    #[test]
    fn only_a_service_that_also_holds_the_mailbox_files_its_own_copy() {
        assert!(is_known_to_file("smtp-mail.outlook.com", "Outlook.Office365.com"));
        assert!(!is_known_to_file("smtp.gmail.com", "mail.example.com"));
        assert!(!is_known_to_file("smtp-relay.gmail.com", "imap.gmail.com"));
        assert!(!is_known_to_file("smtp.notgmail.com", "imap.notgmail.com"));
    }
}
