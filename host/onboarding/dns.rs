//! A domain's SRV records for mail (RFC 6186 and 8314), and its mail exchanger.

use std::cmp::Reverse;
use std::net::SocketAddr;

use hickory_resolver::TokioResolver;
use hickory_resolver::config::{NameServerConfig, ResolverConfig};
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::proto::rr::{Name, RData, RecordType};

use super::discovery::{Server, Servers};
use crate::config::Variables;
use crate::error::Result;

/// Empty on a system with no resolver, where it finds nothing.
pub struct Dns(Option<TokioResolver>);

impl Dns {
    pub fn configured(variables: &Variables) -> Result<Self> {
        let builder = match variables.parsed::<SocketAddr>("MAILBAY_DNS_SERVER", "an IP address and a port")? {
            Some(address) => {
                let mut server = NameServerConfig::udp_and_tcp(address.ip());
                server.connections.iter_mut().for_each(|connection| connection.port = address.port());
                let config = ResolverConfig::from_name_servers(vec![server]);
                Ok(TokioResolver::builder_with_config(config, TokioRuntimeProvider::default()))
            }
            None => TokioResolver::builder_tokio(),
        };
        let resolver = builder.and_then(|builder| builder.build());
        Ok(Self(resolver.inspect_err(|error| tracing::warn!("DNS cannot be asked: {error}.")).ok()))
    }

    pub async fn servers(&self, domain: &str) -> Option<Servers> {
        let (imaps, imap, submissions, submission) = tokio::join!(
            self.service("imaps", domain, false),
            self.service("imap", domain, true),
            self.service("submissions", domain, false),
            self.service("submission", domain, true),
        );
        Some((imaps.or(imap)?, submissions.or(submission)))
    }

    pub async fn exchanger(&self, domain: &str) -> Option<String> {
        let records = self.records(domain, RecordType::MX).await.into_iter();
        let exchangers = records.filter_map(|record| if let RData::MX(mx) = record { Some(mx) } else { None });
        host(&exchangers.min_by_key(|mx| mx.preference)?.exchange)
    }

    async fn service(&self, service: &str, domain: &str, starttls: bool) -> Option<Server> {
        let records = self.records(&format!("_{service}._tcp.{domain}"), RecordType::SRV).await.into_iter();
        let offers = records.filter_map(|record| if let RData::SRV(srv) = record { Some(srv) } else { None });
        let best = offers.min_by_key(|srv| (srv.priority, Reverse(srv.weight)))?;
        Some(Server { host: host(&best.target)?, port: best.port, starttls, user: None })
    }

    async fn records(&self, name: &str, kind: RecordType) -> Vec<RData> {
        let Some(resolver) = &self.0 else { return Vec::new() };
        // The final dot keeps the system's search domains out of it.
        let lookup = resolver.lookup(format!("{name}."), kind).await;
        let lookup = lookup.inspect_err(|error| tracing::debug!("No {kind} record for {name}: {error}."));
        lookup.map(|found| found.answers().iter().map(|record| record.data.clone()).collect()).unwrap_or_default()
    }
}

/// None for a lone dot, which says that the service is not offered.
fn host(name: &Name) -> Option<String> {
    url::Host::parse(name.to_ascii().trim_end_matches('.')).ok().map(|host| host.to_string())
}
