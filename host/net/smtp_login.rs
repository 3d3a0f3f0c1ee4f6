//! Greets an SMTP server, secures the link and logs in (RFC 3207 and RFC 4954).

use base64::prelude::*;
use secrecy::ExposeSecret;

use super::endpoint::Security;
use super::wire::MAX_REPLY_LINES;
use super::{Credential, Trust, Wire};
use crate::error::{Error, Kind, Result};

const CHALLENGE: u16 = 334;

struct Reply {
    code: u16,
    lines: Vec<String>,
}

pub async fn log_in(mut wire: Wire, trust: &Trust, credential: &Credential<'_>) -> Result<Wire> {
    let greeting = read_reply(&mut wire).await?;
    expect(&wire, &greeting, 220)?;
    hello(&mut wire).await?;
    if wire.endpoint.security == Security::StartTls {
        let reply = command(&mut wire, "STARTTLS").await?;
        wire = wire.start_tls(reply.code == 220, trust).await?;
        hello(&mut wire).await?;
    }

    let offered = wire.capabilities.iter().filter_map(|line| line.strip_prefix("AUTH"));
    let mechanisms: Vec<_> = offered.flat_map(|list| list.split([' ', '='])).map(String::from).collect();
    // A relay that offers no login needs none.
    if mechanisms.is_empty() {
        return Ok(wire);
    }
    let reply = authenticate(&mut wire, credential, &mechanisms).await?;
    match reply.code {
        235 => Ok(wire),
        500.. => Err(refusal(&wire, &reply)),
        code => Err(Error::new(Kind::Busy, format!("{} cannot take a login just now (code {code}).", wire.endpoint))),
    }
}

/// Microsoft gives 5.7.139 for every policy that forbids a login, and for a wrong password too.
fn refusal(wire: &Wire, reply: &Reply) -> Error {
    let says = |words: &str| reply.lines.iter().any(|line| line.contains(words));
    let refused = |why: &str| Error::new(Kind::Auth, format!("{} refused the login {why}.", wire.endpoint));
    if !says("5.7.139") || says("CREDENTIALS WERE INCORRECT") {
        refused(&format!("(code {})", reply.code))
    } else if says("BASIC AUTHENTICATION IS DISABLED") {
        refused("because it takes no passwords (5.7.139)")
            .suggest("Sign in through the browser with --client-id, and set no SMTP_PASS.")
    } else {
        refused("because SMTP AUTH is off for this mailbox, or a policy forbids it (5.7.139)")
            .suggest("Ask an administrator to turn on Authenticated SMTP for the mailbox.")
    }
}

async fn hello(wire: &mut Wire) -> Result<()> {
    // An address literal, so that the machine's name does not end up in the mail's headers.
    let reply = command(wire, "EHLO [127.0.0.1]").await?;
    expect(wire, &reply, 250)?;
    wire.capabilities = reply.lines.into_iter().skip(1).collect();
    Ok(())
}

async fn authenticate(wire: &mut Wire, credential: &Credential<'_>, mechanisms: &[String]) -> Result<Reply> {
    let (opening, answers) = match credential {
        Credential::Password { user, password } if !mechanisms.iter().any(|offered| offered == "PLAIN") => {
            ("AUTH LOGIN".into(), [user, password.expose_secret()].map(|text| BASE64_STANDARD.encode(text)).to_vec())
        }
        _ => {
            let (mechanism, response) = credential.sasl();
            // A refused token gets a challenge, which wants an empty line.
            (format!("AUTH {mechanism} {}", response.expose_secret()), vec![String::new()])
        }
    };
    let mut reply = command(wire, &opening).await?;
    for answer in answers {
        if reply.code == CHALLENGE {
            reply = command(wire, &answer).await?;
        }
    }
    Ok(reply)
}

async fn command(wire: &mut Wire, line: &str) -> Result<Reply> {
    wire.write_line(line).await?;
    read_reply(wire).await
}

async fn read_reply(wire: &mut Wire) -> Result<Reply> {
    let mut lines = Vec::new();
    for _ in 0..MAX_REPLY_LINES {
        let line = wire.read_line().await?;
        let Some(code) = line.get(..3).and_then(|code| code.parse().ok()) else { break };
        lines.push(line.get(4..).unwrap_or_default().trim_start().to_owned());
        if line.get(3..4) != Some("-") {
            return Ok(Reply { code, lines });
        }
    }
    Err(wire.nonsense())
}

fn expect(wire: &Wire, reply: &Reply, wanted: u16) -> Result<()> {
    let message = format!("{} is not taking mail (code {}).", wire.endpoint, reply.code);
    match reply.code {
        code if code == wanted => Ok(()),
        400..500 => Err(Error::new(Kind::Busy, message)),
        _ => Err(Error::new(Kind::Unreachable, message).suggest(wire.endpoint.advice())),
    }
}
