//! The host's logins, over a stand-in for its connection that reads from the input.

#[path = "../../host/net/imap_login.rs"]
mod imap_login;
#[path = "../../host/net/smtp_login.rs"]
mod smtp_login;

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use endpoint::{Endpoint, Security};
use secrecy::SecretString;

use crate::error::{Error, Result};

const PASSWORD: &str = "S3CRET";

/// Logs in to a server that says `said`, in every way.
pub fn log_in(said: &str) {
    for security in [Security::Tls, Security::StartTls] {
        let lines = said.lines().rev().map(str::to_ascii_uppercase).collect();
        let wire = Wire { lines, endpoint: Endpoint { security }, capabilities: Vec::new() };
        let password = Credential::Password { user: "ann", password: PASSWORD.into() };
        for credential in [password, Credential::OAuth] {
            finish(imap_login::log_in(wire.clone(), &Trust, &credential));
            finish(smtp_login::log_in(wire.clone(), &Trust, &credential));
        }
    }
}

fn finish(login: impl Future<Output = Result<Wire>>) {
    let Poll::Ready(outcome) = pin!(login).poll(&mut Context::from_waker(Waker::noop())) else { unreachable!() };
    assert!(outcome.err().is_none_or(|error| !error.to_string().contains(PASSWORD)));
}

#[derive(Clone)]
struct Wire {
    /// The last comes first.
    lines: Vec<String>,
    endpoint: Endpoint,
    capabilities: Vec<String>,
}

impl Wire {
    async fn read_line(&mut self) -> Result<String> {
        self.lines.pop().ok_or_else(|| self.nonsense())
    }

    async fn write_line(&mut self, line: &str) -> Result<()> {
        assert!(
            self.endpoint.security == Security::Tls
                || line.starts_with("EHLO")
                || line.is_empty()
                || line.ends_with("STARTTLS")
        );
        Ok(())
    }

    async fn start_tls(self, accepted: bool, _: &Trust) -> Result<Self> {
        let secured = Self { endpoint: Endpoint { security: Security::Tls }, capabilities: Vec::new(), ..self };
        if accepted { Ok(secured) } else { Err(secured.nonsense()) }
    }

    fn nonsense(&self) -> Error {
        Error::other("Nonsense.")
    }
}

struct Trust;

enum Credential<'a> {
    Password { user: &'a str, password: SecretString },
    OAuth,
}

impl Credential<'_> {
    fn sasl(&self) -> (&'static str, SecretString) {
        ("ANY", PASSWORD.into())
    }
}

mod endpoint {
    #[derive(Clone)]
    pub struct Endpoint {
        pub security: Security,
    }

    #[derive(Clone, Copy, PartialEq)]
    pub enum Security {
        Tls,
        StartTls,
    }

    impl Endpoint {
        pub fn advice(&self) -> String {
            self.to_string()
        }
    }

    impl std::fmt::Display for Endpoint {
        fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("mail.test")
        }
    }
}

mod wire {
    pub const MAX_REPLY_LINES: usize = 200;
}
