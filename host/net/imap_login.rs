//! Greets an IMAP server, secures the link and logs in (RFC 3501, sections 6.1 and 6.2).

use secrecy::ExposeSecret;

use super::endpoint::Security;
use super::wire::MAX_REPLY_LINES;
use super::{Credential, Trust, Wire};
use crate::error::{Error, Kind, Result};

/// Signs of a refusal that is not about the credential: RFC 5530's codes, then Gmail's words, then Exchange's.
const PASSING_TROUBLE: [&str; 9] = [
    "[UNAVAILABLE]",
    "[LIMIT]",
    "[INUSE]",
    "[SERVERBUG]",
    "[OVERQUOTA]",
    "TOO MANY SIMULTANEOUS CONNECTIONS",
    "SERVER UNAVAILABLE",
    "IS THROTTLED",
    NOT_CONNECTED,
];
const NOT_CONNECTED: &str = "AUTHENTICATED BUT NOT CONNECTED";

pub async fn log_in(mut wire: Wire, trust: &Trust, credential: &Credential<'_>) -> Result<Wire> {
    let greeting = read_words(&mut wire).await?;
    note_capabilities(&mut wire, &greeting);
    if greeting.starts_with("* BYE") {
        return Err(Error::new(Kind::Busy, format!("{} is not taking connections.", wire.endpoint)));
    }
    // PREAUTH counts as nonsense too: on a link in the clear, it is a way to skip STARTTLS.
    if !greeting.starts_with("* OK") {
        return Err(wire.nonsense());
    }
    if wire.endpoint.security == Security::StartTls {
        let status = command(&mut wire, "STARTTLS", None).await?;
        wire = wire.start_tls(status.starts_with("OK"), trust).await?;
    }

    let status = authenticate(&mut wire, credential).await?;
    if !status.starts_with("OK") && PASSING_TROUBLE.iter().any(|code| status.contains(code)) {
        let busy = Error::new(Kind::Busy, format!("{} cannot take a login just now.", wire.endpoint));
        let advice = "Try again in a minute. If this lasts, check that IMAP is turned on for the mailbox.";
        return Err(if status.contains(NOT_CONNECTED) { busy.suggest(advice) } else { busy });
    }
    if !status.starts_with("OK") {
        return Err(Error::new(Kind::Auth, format!("{} refused the login.", wire.endpoint)));
    }
    if wire.capabilities.is_empty() {
        command(&mut wire, "CAPABILITY", None).await?;
    }
    Ok(wire)
}

async fn authenticate(wire: &mut Wire, credential: &Credential<'_>) -> Result<String> {
    // Capabilities differ after login, so those from before must not reach the plugin.
    let offered = std::mem::take(&mut wire.capabilities);
    let offers = |capability: &str| offered.iter().any(|offered| offered == capability);
    if let Credential::Password { user, password } = credential
        && !offers("LOGINDISABLED")
        && let (Some(user), Some(password)) = (quoted(user), quoted(password.expose_secret()))
    {
        return command(wire, &format!("LOGIN {user} {password}"), None).await;
    }
    let (mechanism, response) = credential.sasl();
    if offers("SASL-IR") {
        command(wire, &format!("AUTHENTICATE {mechanism} {}", response.expose_secret()), None).await
    } else {
        command(wire, &format!("AUTHENTICATE {mechanism}"), Some(response.expose_secret())).await
    }
}

/// Gives the tagged status. The first challenge gets `response`, and any other the empty line that XOAUTH2 wants.
async fn command(wire: &mut Wire, command: &str, mut response: Option<&str>) -> Result<String> {
    wire.write_line(&format!("H {command}")).await?;
    for _ in 0..MAX_REPLY_LINES {
        let line = read_words(wire).await?;
        note_capabilities(wire, &line);
        if let Some(status) = line.strip_prefix("H ") {
            return Ok(status.into());
        }
        if line.starts_with('+') {
            wire.write_line(response.take().unwrap_or_default()).await?;
        }
    }
    Err(wire.nonsense())
}

/// A line with one space between its words, however the server spaced them.
async fn read_words(wire: &mut Wire) -> Result<String> {
    Ok(wire.read_line().await?.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn note_capabilities(wire: &mut Wire, line: &str) {
    let in_code = || line.strip_prefix(['*', 'H'])?.strip_prefix(" OK [CAPABILITY ")?.split(']').next();
    if let Some(list) = line.strip_prefix("* CAPABILITY ").or_else(in_code) {
        wire.capabilities = list.split_whitespace().map(Into::into).collect();
    }
}

/// None for text that a quoted string cannot carry.
fn quoted(text: &str) -> Option<String> {
    let fits = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    fits.then(|| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
}
