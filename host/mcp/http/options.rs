//! The `MCP_HTTP_…` settings.

use std::net::{IpAddr, Ipv6Addr};

use axum::http::uri::Authority;
use url::{Origin, Url};

use crate::config::Variables;
use crate::error::{Error, Result};
use crate::net::is_loopback;
use crate::secrets::Secret;

const DEFAULT_PORT: u16 = 3456;

pub struct Options {
    /// A name or an address, without brackets.
    pub(super) host: String,
    pub(super) port: u16,
    pub token: Option<Secret>,
    /// One without a port stands for any port.
    pub(super) allowed_hosts: Vec<Authority>,
    pub(super) allowed_origins: Vec<Origin>,
}

impl Options {
    pub fn read(variables: &Variables) -> Result<Self> {
        let host = variables.text("MCP_HTTP_HOST")?.unwrap_or_else(|| "localhost".into());
        let hosts = "host names, such as mail.example.com or mail.example.com:8443";
        let origins = "origins, such as https://app.example.com";
        Ok(Self {
            host: host.trim_matches(['[', ']']).to_owned(),
            port: variables.parsed("MCP_HTTP_PORT", "a port number")?.unwrap_or(DEFAULT_PORT),
            token: variables.secret("MCP_HTTP_TOKEN")?,
            allowed_hosts: list(variables, "MCP_HTTP_ALLOWED_HOSTS", hosts, |text| text.parse().ok())?,
            allowed_origins: list(variables, "MCP_HTTP_ALLOWED_ORIGINS", origins, origin)?,
        })
    }

    /// Where a client on this machine finds the server.
    pub fn url(&self) -> String {
        let Self { host, port, .. } = self;
        match host.parse::<IpAddr>() {
            Ok(address) if address.is_unspecified() => format!("http://localhost:{port}/mcp"),
            _ if host.parse::<Ipv6Addr>().is_ok() => format!("http://[{host}]:{port}/mcp"),
            _ => format!("http://{host}:{port}/mcp"),
        }
    }

    pub fn require_token_off_loopback(&self) -> Result<()> {
        if self.token.is_some() || is_loopback(&self.host) {
            return Ok(());
        }
        let message = format!("MCP_HTTP_HOST is {}, so other machines could read your mail.", self.host);
        Err(Error::misconfigured(message).suggest("Set MCP_HTTP_TOKEN to a long random text, or serve on localhost."))
    }
}

pub(super) fn origin(text: &str) -> Option<Origin> {
    Url::parse(text).ok().map(|url| url.origin()).filter(Origin::is_tuple)
}

fn list<T>(variables: &Variables, name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
    let unusable = |item: &str| {
        Error::misconfigured(format!("{name} ({}) holds {item:?}.", variables.place(name)))
            .suggest(format!("List {expected}. There are no wildcards."))
    };
    let read = |item: &String| parse(item).filter(|_| !item.contains('*')).ok_or_else(|| unusable(item));
    variables.list(name)?.iter().map(read).collect()
}
