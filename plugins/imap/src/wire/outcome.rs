//! How the server answered a command, and what kind of error a refusal is.

use mailbay_sdk::{Error, ErrorKind, Result};

/// How Exchange refuses on a connection that it keeps open but no longer serves.
const LOST: [&str; 3] = ["USER IS AUTHENTICATED BUT NOT CONNECTED", "SERVER UNAVAILABLE", "SESSION INVALIDATED"];
const BUSY: [&str; 7] =
    ["[UNAVAILABLE]", "[INUSE]", "[LIMIT]", "[THROTTLED]", "IS THROTTLED", "BACKOFF TIME", "RATE LIMIT HIT"];

#[derive(Debug)]
pub struct Outcome {
    pub ok: bool,
    /// Whether the server rejected the command itself, and so did none of it.
    pub is_bad: bool,
    pub text: String,
}

impl Outcome {
    pub fn check(&self) -> Result<()> {
        if self.ok {
            return Ok(());
        }
        let error = |kind| Error::new(kind, format!("The IMAP server refused: {}", self.text));
        let text = self.text.to_ascii_uppercase();
        let says = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
        // Only at the start, since a refusal may go on to quote a folder's name.
        let reason = text.strip_prefix('[').and_then(|text| text.split_once(']')).map_or(&*text, |(_, rest)| rest);
        Err(if LOST.iter().any(|sign| reason.trim_start().starts_with(sign)) {
            error(ErrorKind::Interrupted).suggest("Try again in a minute.")
        } else if says(&BUSY) {
            error(ErrorKind::Busy).suggest("Try again in a minute.")
        } else if says(&["[NONEXISTENT]", "[TRYCREATE]", "DOESN'T EXIST", "DOES NOT EXIST"]) {
            error(ErrorKind::NotFound).suggest("Call list_folders to see the names.")
        } else if says(&["[OVERQUOTA]"]) {
            error(ErrorKind::Invalid).suggest("The mailbox is full. Free some space in it.")
        } else if says(&["[SERVERBUG]"]) {
            error(ErrorKind::Other)
        } else {
            error(ErrorKind::Invalid)
        })
    }

    /// For a command that every working connection takes, so that no argument can be to blame.
    pub fn check_basic(&self) -> Result<()> {
        self.check().map_err(|error| match error.kind {
            ErrorKind::Invalid if self.is_bad => Error { kind: ErrorKind::Interrupted, ..error },
            ErrorKind::Invalid => Error { kind: ErrorKind::Other, ..error },
            _ => error,
        })
    }
}

/// Whether the trouble is the connection's or the server's, so that asking in another way is no help.
pub fn is_outage(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Busy | ErrorKind::Interrupted | ErrorKind::Timeout | ErrorKind::Unreachable)
}
