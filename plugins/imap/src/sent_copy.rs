//! One copy of each sent mail in Sent, whether or not the server files its own.

use std::time::{Duration, Instant};

use mailbay_sdk::host::{Level, log, setting, time_left};
use mailbay_sdk::provider::Outgoing;
use mailbay_sdk::{Error, Result, Timestamp, store};

use crate::append::append;
use crate::folders::Mailbox;
use crate::organise;
use crate::sent_mail::{Identity, SentMail, recent};
use crate::session::Session;

/// These file a copy of what is sent through them, some of them minutes later.
const FILING_DOMAINS: [&str; 6] =
    ["gmail.com", "googlemail.com", "office365.com", "outlook.com", "yahoo.com", "aol.com"];
/// How long another server is given to file its copy: the first time, and once it is known to do so.
const FIRST_WAIT: Duration = Duration::from_secs(1);
const KNOWN_WAIT: Duration = Duration::from_secs(5);
const PAUSE: Duration = Duration::from_millis(250);
/// A server that has been later than this is not waited for.
const LONGEST_LAG: Duration = Duration::from_secs(15);
/// A second copy that arrives within this many milliseconds of ours is the server's.
const TWIN_WINDOW: Timestamp = 3_600_000;
/// How many of the copies that were added here are watched for a twin.
const WATCHED: usize = 20;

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
    let identity = Identity::of(&mail.raw);
    let mut held = recent(session, &folder, &mail.message_id)?;
    if let Err(error) = remove_doubled(session, &folder, &held) {
        log(Level::Warn, &format!("A second copy of a sent mail was left in Sent. {}", error.message));
    }

    let files_its_own: Option<bool> = store::load(&key("files-sent"))?;
    let lag = store::load(&key("sent-lag"))?.map_or(Duration::ZERO, Duration::from_millis);
    let wait = match files_its_own {
        None if policy == Policy::Auto => FIRST_WAIT,
        Some(true) if policy == Policy::Auto && lag <= LONGEST_LAG => KNOWN_WAIT + lag,
        _ => Duration::ZERO,
    };
    let deadline = Instant::now() + wait.min(time_left() / 2);
    let is_filed = loop {
        let is_filed = held.iter().any(|one| one.identity.has_id(&mail.message_id) || one.identity.is_of(&identity));
        if is_filed || Instant::now() >= deadline {
            break is_filed;
        }
        std::thread::sleep(PAUSE);
        held = recent(session, &folder, &mail.message_id)?;
    };
    // On a repeated call the copy is ours. Taking it for the server's costs one wait, which corrects it.
    if files_its_own != Some(is_filed) {
        store::save(&key("files-sent"), &is_filed, None)?;
    }
    if is_filed {
        return Ok(());
    }
    append(session, &folder, r"(\Seen)", &with_blind_copies(mail))?;
    let watch = store::update(&key("added-to-sent"), None, |added: &mut Vec<String>| {
        added.splice(..0, identity.message_id.clone());
        added.truncate(WATCHED);
    });
    if let Err(error) = watch {
        log(Level::Warn, &format!("The copy in Sent is not watched for a second one. {}", error.message));
    }
    Ok(())
}

/// Removes each copy of ours that the server has since followed with its own, and learns how late that was.
fn remove_doubled(session: &mut Session, folder: &Mailbox, held: &[SentMail]) -> Result<()> {
    let added: Vec<String> = store::load(&key("added-to-sent"))?.unwrap_or_default();
    for message_id in &added {
        let Some(ours) = held.iter().find(|one| one.identity.message_id.as_ref() == Some(message_id)) else { continue };
        let lag = |other: &SentMail| other.arrival.saturating_sub(ours.arrival);
        let is_twin = |other: &&SentMail| other.id > ours.id && other.identity.is_of(&ours.identity);
        let Some(twin) = held.iter().filter(is_twin).find(|twin| lag(twin) <= TWIN_WINDOW) else { continue };
        if organise::select(session, folder, &[ours.id, twin.id], "")?.len() == 2 {
            organise::remove(session, &ours.id.uid.to_string())?;
        }
        store::update(&key("added-to-sent"), None, |added: &mut Vec<String>| added.retain(|id| id != message_id))?;
        store::save(&key("files-sent"), &true, None)?;
        store::save(&key("sent-lag"), &lag(twin).max(0), None)?;
    }
    Ok(())
}

/// The sender's own copy shows who else got the mail.
fn with_blind_copies(mail: &Outgoing) -> Vec<u8> {
    let blind: Vec<String> = mail.blind.iter().map(|address| address.replace(char::is_control, "")).collect();
    let header = if blind.is_empty() { String::new() } else { format!("Bcc: {}\r\n", blind.join(",\r\n ")) };
    [header.as_bytes(), &mail.raw].concat()
}

fn key(name: &str) -> String {
    format!("{name}/{}", smtp_host())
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
