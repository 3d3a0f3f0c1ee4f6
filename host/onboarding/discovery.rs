//! From an address to its servers: a preset, else the domain's autoconfig file, SRV records or mail exchanger.

use std::collections::BTreeMap;
use std::time::Duration;

use super::dns::Dns;
use super::presets::Preset;
use super::{Address, autoconfig};
use crate::config::Variables;
use crate::error::Result;

/// For each source. They are asked at once.
const LOOKUP_TIME: Duration = Duration::from_secs(6);

pub struct Found {
    pub provider: &'static str,
    pub settings: BTreeMap<String, String>,
    /// Completes "Found …".
    pub source: String,
    pub preset: Option<&'static Preset>,
    /// Whether the network chose where the password goes, so that the user must agree first.
    pub was_looked_up: bool,
}

/// One server that a domain names.
#[derive(Debug, PartialEq)]
pub struct Server {
    pub host: String,
    pub port: u16,
    pub starttls: bool,
    pub user: Option<String>,
}

/// A domain's IMAP server, and its SMTP server if it names one.
pub type Servers = (Server, Option<Server>);

pub async fn discover(address: &Address, provider: Option<&str>, variables: &Variables) -> Result<Option<Found>> {
    if let Some(preset) = Preset::for_domain(&address.domain, provider) {
        return Ok(Some(Found::preset(preset, "")));
    }
    if provider.is_some_and(|provider| provider != "imap") {
        return Ok(None);
    }
    let (urls, dns) = (autoconfig::urls(address, variables)?, Dns::configured(variables)?);
    let files = futures::future::join_all(urls.iter().map(|url| in_time(autoconfig::fetch(url, address))));
    let (files, records, exchanger) =
        tokio::join!(files, in_time(dns.servers(&address.domain)), in_time(dns.exchanger(&address.domain)));

    let file = files.into_iter().zip(&urls).find_map(|(servers, url)| {
        Some(Found::servers(servers?, format!("the autoconfig file at {}", url.origin().ascii_serialization())))
    });
    let records = records.map(|servers| Found::servers(servers, format!("the SRV records of {}", address.domain)));
    let hosted = exchanger.and_then(|host| {
        let found = Found::preset(Preset::for_exchanger(&host, provider)?, &host);
        Some(Found { source: format!("{}, since mail goes to {host}", found.source), was_looked_up: true, ..found })
    });
    Ok(file.or(records).or(hosted))
}

async fn in_time<T>(lookup: impl Future<Output = Option<T>>) -> Option<T> {
    tokio::time::timeout(LOOKUP_TIME, lookup).await.ok().flatten()
}

impl Found {
    pub fn preset(preset: &'static Preset, exchanger: &str) -> Self {
        Self {
            provider: preset.provider,
            settings: preset.settings(exchanger).map(|(key, value)| (key.into(), value)).collect(),
            source: format!("the preset for {}", preset.name),
            preset: Some(preset),
            was_looked_up: false,
        }
    }

    /// A known server brings its preset along, which may hold the way to sign in.
    fn servers((imap, smtp): Servers, source: String) -> Self {
        let preset = Preset::for_imap_host(&imap.host);
        let mut settings = preset.map(|preset| Self::preset(preset, "").settings).unwrap_or_default();
        for (prefix, server) in [("", imap)].into_iter().chain(smtp.map(|smtp| ("SMTP_", smtp))) {
            let security = if server.starttls { "starttls" } else { "tls" };
            let own = [("HOST", server.host), ("PORT", server.port.to_string()), ("SECURITY", security.into())];
            let own = own.into_iter().chain(server.user.map(|user| ("USER", user)));
            settings.extend(own.map(|(key, value)| (format!("{prefix}{key}"), value)));
        }
        Self { provider: "imap", settings, source, preset, was_looked_up: true }
    }
}
