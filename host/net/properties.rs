//! What every login keeps to, whatever the server says.

use base64::prelude::*;
use proptest::prelude::*;

use super::endpoint::{Endpoint, Protocol, Security};
use super::{Credential, Trust, Wire, imap_login, smtp_login};
use crate::error::Result;

const PASSWORD: &str = "S3CRET";
const IMAP_LINES: &str = r"(\* OK|\* PREAUTH|\* BYE|\* CAPABILITY|H OK|H NO|\+|å)( \[CAPABILITY|\]| LOGINDISABLED| SASL-IR| S3CRET){0,3}\r?\n?";
const SMTP_LINES: &str = r"(220|235|250|250|334|421|535|2å)[ -]?(AUTH|=| PLAIN| LOGIN| S3CRET){0,3}\r?\n?";

/// The capabilities that the plugin would get, and all that was written to the server.
fn log_in(protocol: Protocol, security: Security, password: &str, said: &str) -> (Result<Vec<String>>, String) {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async {
        let (writer, mut reader) = tokio::io::duplex(1 << 20);
        let stream = tokio::io::join(std::io::Cursor::new(said.to_owned()), writer);
        let endpoint = Endpoint { protocol, host: "mail.test".into(), port: 1, security, prefix: String::new() };
        let (wire, trust) = (Wire::over(stream, endpoint, Default::default()), Trust::default());
        let credential = Credential::Password { user: "ann", password: password.into() };
        let outcome = match protocol {
            Protocol::Imap => imap_login::log_in(wire, &trust, &credential).await,
            Protocol::Smtp => smtp_login::log_in(wire, &trust, &credential).await,
        };
        let (outcome, mut written) = (outcome.map(|wire| wire.capabilities), Vec::new());
        tokio::io::copy(&mut reader, &mut written).await.unwrap();
        (outcome, String::from_utf8_lossy(&written).into())
    })
}

/// A server that greets, and then says anything.
fn server() -> impl Strategy<Value = (Protocol, String)> {
    let lines = |pattern: &'static str| prop::collection::vec(pattern, 0..8).prop_map(|lines| lines.join("\n"));
    prop_oneof![
        lines(IMAP_LINES).prop_map(|said| (Protocol::Imap, format!("* OK\r\n{said}"))),
        lines(SMTP_LINES).prop_map(|said| (Protocol::Smtp, format!("220\r\n250-\r\n250 AUTH LOGIN\r\n{said}"))),
    ]
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn an_echoed_password_is_in_no_error_property((protocol, said) in server()) {
        let (outcome, _) = log_in(protocol, Security::Tls, PASSWORD, &said);
        prop_assert!(outcome.err().is_none_or(|error| !error.to_string().contains(PASSWORD)));
    }

    #[test]
    fn no_credential_is_written_before_tls_property((protocol, said) in server()) {
        let (outcome, written) = log_in(protocol, Security::StartTls, PASSWORD, &said);
        prop_assert!(outcome.is_err());
        prop_assert!(!written.contains("LOGIN") && !written.contains("AUTH"), "{}", written);
    }

    #[test]
    fn any_password_reaches_imap_whole_and_as_one_command_property(password in "[a \"\\\\{}\r\nå]{1,8}") {
        let said = "* OK [CAPABILITY SASL-IR]\r\nH OK [CAPABILITY IDLE]\r\n";
        let (outcome, written) = log_in(Protocol::Imap, Security::Tls, &password, said);
        prop_assert_eq!(outcome.unwrap(), ["IDLE"]);
        let command = written.strip_suffix("\r\n").unwrap();
        prop_assert!(!command.contains(['\r', '\n']));
        let read = match command.strip_prefix("H LOGIN \"ann\" ") {
            // JSON escapes a quote and a backslash as IMAP does.
            Some(quoted) => serde_json::from_str(quoted).unwrap(),
            None => {
                let plain = BASE64_STANDARD.decode(command.strip_prefix("H AUTHENTICATE PLAIN ").unwrap()).unwrap();
                String::from_utf8(plain).unwrap().replace("\0ann\0", "")
            }
        };
        prop_assert_eq!(read, password);
    }
}
