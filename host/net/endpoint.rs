//! Where an account's IMAP and SMTP servers are, and how the link to each is secured.

use std::fmt;
use std::net::IpAddr;

use crate::config::PluginConfig;
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub protocol: Protocol,
    pub host: String,
    pub port: u16,
    pub security: Security,
    /// What the keys follow in the names of its variables, such as `EMAIL_IMAP_WORK_SMTP_`.
    pub prefix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Imap,
    Smtp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Security {
    Tls,
    StartTls,
    None,
}

impl Protocol {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "imap" => Some(Self::Imap),
            "smtp" => Some(Self::Smtp),
            _ => None,
        }
    }

    /// This protocol's own form of a key such as `HOST`.
    pub fn key(self, key: &str) -> String {
        if self == Self::Smtp { format!("SMTP_{key}") } else { key.into() }
    }
}

impl Endpoint {
    pub fn configured(config: &PluginConfig, protocol: Protocol) -> Result<Self> {
        let (usual_port, starttls_ports): (u16, &[u16]) = match protocol {
            Protocol::Imap => (993, &[143]),
            Protocol::Smtp => (465, &[587, 25]),
        };
        let [host_key, port_key, security_key] = ["HOST", "PORT", "SECURITY"].map(|key| protocol.key(key));
        let host = config.get(&host_key).or(config.get("HOST")).map(|host| host.trim_matches(['[', ']']));
        let host = host.and_then(|host| match host.parse::<IpAddr>() {
            Ok(_) => Some(host.to_owned()),
            Err(_) => url::Host::parse(host).ok().map(|in_ascii| in_ascii.to_string()),
        });
        let host =
            host.ok_or_else(|| config.unusable(&host_key, "the server's name alone, such as imap.example.com"))?;
        let port = config.get(&port_key).map_or(Ok(usual_port), str::parse);
        let port = port.map_err(|_| config.unusable(&port_key, "a port number"))?;
        let security = match config.get(&security_key).map(str::to_lowercase).as_deref() {
            None if starttls_ports.contains(&port) => Security::StartTls,
            None | Some("tls" | "ssl") => Security::Tls,
            Some("starttls") => Security::StartTls,
            Some("none") if is_loopback(&host) => Security::None,
            Some("none") => {
                return Err(Error::misconfigured(format!(
                    "An unencrypted link is accepted for loopback only, not {host}."
                ))
                .suggest(format!("Set {} to tls or starttls.", config.variable(&security_key))));
            }
            Some(_) => return Err(config.unusable(&security_key, "tls, starttls or none")),
        };
        Ok(Self { protocol, host, port, security, prefix: config.variable(&protocol.key("")) })
    }

    pub fn advice(&self) -> String {
        format!("Check {0}HOST, {0}PORT and {0}SECURITY, and that the server is up.", self.prefix)
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { host, port, .. } = self;
        if host.contains(':') { write!(formatter, "[{host}]:{port}") } else { write!(formatter, "{host}:{port}") }
    }
}

impl fmt::Display for Security {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Tls => "TLS",
            Self::StartTls => "STARTTLS",
            Self::None => "unencrypted",
        })
    }
}

pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
