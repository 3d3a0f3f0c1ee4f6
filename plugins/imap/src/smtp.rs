//! Submitting one mail on a connection that the host has logged in to.

use mailbay_sdk::provider::socket::{self, Connection};
use mailbay_sdk::provider::{Outgoing, commit};
use mailbay_sdk::{Error, ErrorKind, Result};

use crate::wire::Frames;

const MAX_REPLY_BYTES: usize = 64 << 10;
const COMMANDS_PER_WRITE: usize = 100;

struct Smtp {
    connection: Connection,
    extensions: Vec<String>,
    frames: Frames,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Reply {
    code: u16,
    text: String,
}

/// Gives the Message-ID that the mail left with, if the server replaced ours.
pub fn send(mail: &Outgoing) -> Result<Option<String>> {
    if let Some(address) = addresses(mail).find(|address| !fits_envelope(address)) {
        return Err(Error::invalid(format!("{address:?} is not an address that mail can be sent to or from.")));
    }
    let connection = socket::connect("smtp")?;
    let mut smtp = Smtp { extensions: connection.capabilities(), connection, frames: Frames::default() };
    let outcome = smtp.submit(mail);
    // The outcome is settled, so a goodbye that fails changes nothing.
    smtp.connection.write(b"QUIT\r\n").ok();
    outcome
}

impl Smtp {
    fn submit(&mut self, mail: &Outgoing) -> Result<Option<String>> {
        self.ask(&self.mail_from(mail)?)?.expect(2, &format!("the sender {}", mail.sender))?;
        self.name_recipients(&mail.recipients)?;
        self.ask("DATA\r\n")?.expect(3, "the mail")?;
        self.connection.write(&dot_stuffed(&mail.raw))?;

        commit::begin()?;
        let reply = self.ask(".\r\n")?;
        if reply.leaves_doubt() {
            let message = format!("The SMTP server lost track of the mail: {} {}", reply.code, reply.text);
            return Err(Error::new(ErrorKind::Interrupted, message));
        }
        reply.expect(2, "the mail").inspect_err(|_| commit::abandon())?;
        Ok(reply.message_id().filter(|id| *id != mail.message_id).map(String::from))
    }

    fn mail_from(&self, mail: &Outgoing) -> Result<String> {
        let mut command = format!("MAIL FROM:<{}>", mail.sender);
        if let Some(limit) = self.extension("SIZE") {
            let size = mail.raw.len();
            if let Some(limit) = limit.parse::<usize>().ok().filter(|&limit| limit > 0 && size > limit) {
                let message =
                    format!("The mail is too large: its size is {size} bytes, and the server's limit is {limit}.");
                return Err(Error::invalid(message).suggest("Attach less. Files grow by a third when they are sent."));
            }
            command += &format!(" SIZE={size}");
        }
        if !mail.raw.is_ascii() && self.extension("8BITMIME").is_some() {
            command += " BODY=8BITMIME";
        }
        if let Some(address) = addresses(mail).find(|address| !address.is_ascii()) {
            if self.extension("SMTPUTF8").is_none() {
                let message = format!("The SMTP server takes only ASCII addresses, which {address} is not.");
                return Err(Error::invalid(message).suggest("Use another address."));
            }
            command += " SMTPUTF8";
        }
        Ok(command + "\r\n")
    }

    fn name_recipients(&mut self, recipients: &[String]) -> Result<()> {
        let mut refusals = Vec::new();
        for batch in recipients.chunks(if self.extension("PIPELINING").is_some() { COMMANDS_PER_WRITE } else { 1 }) {
            let commands: String = batch.iter().map(|recipient| format!("RCPT TO:<{recipient}>\r\n")).collect();
            self.connection.write(commands.as_bytes())?;
            for recipient in batch {
                refusals.extend(self.reply()?.expect(2, &format!("the recipient {recipient}")).err());
            }
        }
        let all = refusals.into_iter().reduce(|all, next| Error { message: all.message + " " + &next.message, ..all });
        all.map_or(Ok(()), |error| Err(error.suggest("Nobody was sent the mail. Correct or remove that address.")))
    }

    /// The parameters of an extension that the server offers.
    fn extension(&self, name: &str) -> Option<&str> {
        let mut offers = self.extensions.iter().map(|line| line.split_once(' ').unwrap_or((line, "")));
        offers.find(|(offered, _)| *offered == name).map(|(_, parameters)| parameters.trim())
    }

    fn ask(&mut self, command: &str) -> Result<Reply> {
        self.connection.write(command.as_bytes())?;
        self.reply()
    }

    fn reply(&mut self) -> Result<Reply> {
        let mut text = String::new();
        while text.len() + self.frames.expected_len() <= MAX_REPLY_BYTES {
            let Some(line) = self.frames.next_line() else {
                self.frames.push(&self.connection.read()?);
                continue;
            };
            let Some((reply, is_last)) = Reply::parse(&line) else { break };
            text = text + " " + &reply.text;
            if is_last {
                return Ok(Reply { text: text.trim().chars().take(500).collect(), ..reply });
            }
        }
        Err(Error::other("The SMTP server's reply cannot be read."))
    }
}

impl Reply {
    /// One line, and whether it is the reply's last.
    pub fn parse(line: &[u8]) -> Option<(Self, bool)> {
        let (code, rest) = line.split_at_checked(3)?;
        let code = str::from_utf8(code).ok()?.parse().ok().filter(|code| (200..600).contains(code))?;
        let text = String::from_utf8_lossy(rest.get(1..).unwrap_or_default()).trim().into();
        Some((Self { code, text }, !rest.starts_with(b"-")))
    }

    fn expect(&self, class: u16, what: &str) -> Result<()> {
        let error = |kind| Error::new(kind, format!("The SMTP server refused {what}: {} {}", self.code, self.text));
        match self.code / 100 {
            given if given == class => Ok(()),
            4 => Err(error(ErrorKind::Busy).suggest("Try again later.")),
            _ => Err(error(ErrorKind::Invalid)),
        }
    }

    /// Exchange names it: `2.0.0 OK <id@host> [Hostname=host]`. What other servers put in brackets may be an address.
    fn message_id(&self) -> Option<&str> {
        let (id, rest) = self.text.split_once('<')?.1.split_once('>')?;
        let is_exchange = ["[Hostname=", "[InternalId="].iter().any(|sign| rest.trim_start().starts_with(sign));
        (is_exchange && id.contains('@') && id.bytes().all(|byte| byte.is_ascii_graphic())).then_some(id)
    }

    /// A server that passes mail straight on answers 421, or with a routing status (4.4.x), when it
    /// loses the next hop, which may have taken the mail by then.
    fn leaves_doubt(&self) -> bool {
        self.code == 421 || self.code / 100 == 3 || self.text.starts_with("4.4.")
    }
}

fn addresses(mail: &Outgoing) -> impl Iterator<Item = &String> {
    mail.recipients.iter().chain([&mail.sender])
}

/// Whether the address stays one argument between angle brackets. A local part in quotes may hold any printable text.
fn fits_envelope(address: &str) -> bool {
    let Some((local, domain)) = address.rsplit_once('@') else { return false };
    let is_plain = |text: &str| !text.contains(['<', '>', '"', ' ']);
    let is_quoted = |text: &str| {
        let content = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        content.is_some_and(|content| {
            let unescaped = content.replace(r"\\", "").replace("\\\"", "");
            !unescaped.contains('"') && !unescaped.ends_with('\\')
        })
    };
    !address.contains(char::is_control) && is_plain(domain) && (is_plain(local) || is_quoted(local))
}

/// Ends every line with CRLF and doubles a leading dot, so that no server can see the mail end early.
fn dot_stuffed(raw: &[u8]) -> Vec<u8> {
    let mut stuffed = Vec::with_capacity(raw.len() + 2);
    for line in raw.split_inclusive(|&byte| byte == b'\n') {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        for line in line.strip_suffix(b"\r").unwrap_or(line).split(|&byte| byte == b'\r') {
            if line.starts_with(b".") {
                stuffed.push(b'.');
            }
            stuffed.extend(line);
            stuffed.extend(b"\r\n");
        }
    }
    stuffed
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, seeded};

    #[test]
    fn a_quoted_local_part_fits_the_envelope_only_if_its_quotes_close() {
        for address in [r#""taro..yamada"@example.com"#, r#""a <b>@\"c\\"@example.com"#, "åsa@example.com"] {
            assert!(fits_envelope(address), "{address}");
        }
        for address in
            [r#""a"> X="b"@example.com"#, r#""a\"@example.com"#, r#""a@example.com"#, "\"a\r\n\"@example.com"]
        {
            assert!(!fits_envelope(address), "{address}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn stuffed_lines_round_trip_property(lines in vec("[.a]{0,3}", 1..8)) {
            let stuffed = String::from_utf8(dot_stuffed((lines.join("\r\n") + "\r\n").as_bytes())).unwrap();
            let unstuffed: Vec<&str> = stuffed.lines().map(|line| line.strip_prefix('.').unwrap_or(line)).collect();
            prop_assert_eq!(unstuffed, lines);
        }

        #[test]
        fn no_text_ends_the_mail_early_property(raw in "[.a\r\n]{0,12}") {
            let stuffed = String::from_utf8(dot_stuffed(raw.as_bytes())).unwrap();
            prop_assert!(stuffed.split_terminator("\r\n").all(|line| line != "." && !line.contains(['\r', '\n'])));
        }

        #[test]
        fn no_reply_panics_property(line in damaged(&["250-2.1.0 Fine\r\n", "550 5.1.1 Unknown\r\n"])) {
            prop_assert!(Reply::parse(&line).is_none_or(|(reply, _)| line.starts_with(reply.code.to_string().as_bytes())));
        }
    }
}
