//! Output for people. Everything passes through here, so that mail text cannot control the terminal.

use std::fmt::Display;
use std::io::{IsTerminal, Read, Write};

use comfy_table::{ContentArrangement, Table, presets};
use secrecy::SecretString;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::text::visible;

const MAX_SECRET_BYTES: u64 = 64 << 10;

/// A reader that has had enough, such as `head`, is no error.
pub fn print(text: impl Display) {
    drop(writeln!(std::io::stdout(), "{}", visible(&text.to_string())));
}

pub fn print_json(value: &Value) {
    drop(writeln!(std::io::stdout(), "{value}"));
}

/// To stderr, since stdout may be JSON.
pub fn print_note(text: impl Display) {
    drop(writeln!(std::io::stderr(), "{}", visible(&text.to_string())));
}

pub fn print_error(error: &Error) {
    let fix = error.suggestion.as_ref().map(|fix| format!("\n{fix}")).unwrap_or_default();
    print_note(format!("Error: {}{fix}", error.headline()));
}

pub fn print_table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
    table.set_header(header.iter().map(|title| title.to_uppercase()));
    table.add_rows(rows.into_iter().map(|row| row.into_iter().map(|cell| visible(&cell).replace(['\n', '\t'], " "))));
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    print(table.trim_fmt());
}

/// `at` is in milliseconds since 1970.
pub fn local_time(at: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(at).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %R").to_string()
}

pub fn is_interactive() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// Goes on only if the user says so now, or has said so with `--yes`.
pub fn confirm(question: &str, yes: bool) -> Result<()> {
    if yes {
        return Ok(());
    }
    if !is_interactive() {
        return Err(
            Error::denied("There is no terminal to ask on, so nothing was done.").suggest("To go ahead, add --yes.")
        );
    }
    let agreed = dialoguer::Confirm::new().with_prompt(question).default(false).interact()?;
    agreed.then_some(()).ok_or_else(|| Error::denied("Nothing was done."))
}

/// From a hidden prompt, or else all of stdin less one final line break.
pub fn read_secret(prompt: &str) -> Result<SecretString> {
    if is_interactive() {
        return Ok(dialoguer::Password::new().with_prompt(prompt).interact()?.into());
    }
    let mut bytes = Vec::new();
    let read = std::io::stdin().take(MAX_SECRET_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|error| Error::invalid(format!("Cannot read the secret from stdin: {error}.")))? as u64
        > MAX_SECRET_BYTES
    {
        return Err(Error::invalid("A secret may hold at most 64 KiB."));
    }
    // Windows PowerShell puts a byte-order mark before what it pipes, or two, and writes files as UTF-16.
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged || text.contains('\0') {
        return Err(Error::invalid("Stdin is neither UTF-8, nor UTF-16 with a byte-order mark.")
            .suggest("Give the secret as UTF-8, or type it at the prompt."));
    }
    let text = text.trim_start_matches('\u{feff}');
    match text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text) {
        "" => Err(Error::invalid("Stdin holds no secret.")),
        secret => Ok(secret.into()),
    }
}

impl From<dialoguer::Error> for Error {
    fn from(error: dialoguer::Error) -> Self {
        Self::other(format!("Cannot ask on this terminal: {error}."))
    }
}
