//! Keeps a URL that a stranger chose away from this machine and its network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use super::origins::covers;
use crate::error::{Error, Result};

const LOCAL_ENDINGS: [&str; 7] = ["localhost", "localdomain", "local", "internal", "lan", "home", "arpa"];

pub fn is_listed(url: &Url, origins: &[Url]) -> bool {
    origins.iter().any(|origin| covers(origin, url))
}

/// What can be told without looking the name up. The URL's parser has already undone odd spellings of an address.
pub fn check_url(url: &Url, origins: &[Url]) -> Result<()> {
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::denied("The list's URL holds a user name or a password, so it is not called."));
    }
    let may_be_public = match url.host() {
        Some(Host::Domain(name)) => {
            name.trim_end_matches('.').rsplit_once('.').is_some_and(|(_, ending)| !LOCAL_ENDINGS.contains(&ending))
        }
        Some(Host::Ipv4(address)) => is_public(address.into()),
        Some(Host::Ipv6(address)) => is_public(address.into()),
        None => false,
    };
    (is_listed(url, origins) || may_be_public && url.scheme() == "https").then_some(()).ok_or_else(|| refusal(url))
}

/// `addresses` are all that the URL's host resolves to.
pub fn check_addresses(url: &Url, origins: &[Url], mut addresses: impl Iterator<Item = IpAddr>) -> Result<()> {
    (is_listed(url, origins) || addresses.all(is_public)).then_some(()).ok_or_else(|| refusal(url))
}

fn refusal(url: &Url) -> Error {
    Error::denied(format!("{} is not a public https address, so it is not called.", url.origin().ascii_serialization()))
        .suggest("If the user trusts it, they can add it to MAILBAY_UNSUBSCRIBE_ORIGINS.")
}

/// After IANA's registries of special-purpose addresses.
fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_special = matches!(
        address.octets(),
        [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [192, 88, 99, _] | [198, 18 | 19, ..]
    );
    !(is_special
        || address.is_loopback()
        || address.is_private()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // With NAT64, this is how every IPv4 server is reached.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] => is_public_v4((u32::from(high) << 16 | u32::from(low)).into()),
        // Teredo and other protocols, documentation, and 6to4.
        [0x2001, ..0x200 | 0xdb8, ..] | [0x2002 | 0x3fff, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        Url::parse(text).expect("a URL")
    }

    #[test]
    fn only_public_hosts_pass_in_any_spelling() {
        let passes = |host: &str| check_url(&url(&format!("https://{host}/leave")), &[]).is_ok();
        let refused = "localhost LOCALHOST. a.localhost printer printer.local db.internal 127.0.0.1 127.1 2130706433 \
            0x7f.0.0.1 0177.0.0.1 １２７.０.０.１ %31%32%37.0.0.1 0 10.1.2.3 172.31.0.1 192.168.0.1 169.254.1.1 \
            100.64.0.1 100.127.255.255 192.0.0.8 192.0.2.1 198.19.0.1 224.0.0.1 255.255.255.255 [::] [::1] \
            [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::10.0.0.1] [64:ff9b:1::1] [2002:a00:1::] [2001::1] [2001:db8::1] \
            [fe80::1] [fec0::1] [fd00::1] [ff02::1] ann@list.example ann:secret@list.example";
        for host in refused.split(' ') {
            assert!(!passes(host), "{host}");
        }
        for host in "list.example list.example:8443 100.128.0.1 172.32.0.1 [2a00::1] [64:ff9b::172.32.0.1]".split(' ') {
            assert!(passes(host), "{host}");
        }
        assert!(check_url(&url("http://list.example/"), &[]).is_err());
    }

    #[test]
    fn one_private_address_refuses_a_name_unless_its_very_origin_is_listed() {
        let (page, addresses) = (url("https://list.example/x"), [[172, 32, 0, 1], [10, 0, 0, 1]].map(IpAddr::from));
        let passes = |origin, count| check_addresses(&page, &[url(origin)], addresses.into_iter().take(count)).is_ok();
        assert!(passes("https://other.example", 1) && passes("https://list.example", 2));
        assert!(!passes("https://list.example:8443", 2) && !passes("http://list.example", 2));
    }
}
