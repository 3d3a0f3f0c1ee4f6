//! Reads the servers out of an autoconfig file.

use roxmltree::{Document, Node};
use url::Host;

use super::Address;
use super::discovery::{Server, Servers};

const MAX_FILE_BYTES: usize = 64 << 10;
/// The XML parser recurses, so this also bounds its stack.
const MAX_TAGS: usize = 1000;

pub fn parse(xml: &str, address: &Address) -> Option<Servers> {
    if xml.len() > MAX_FILE_BYTES || xml.matches('<').count() > MAX_TAGS {
        return None;
    }
    let document = Document::parse(xml).ok()?;
    let best = |kind| {
        let offered = document.descendants().filter(|node| node.attribute("type") == Some(kind));
        offered.filter_map(|node| server(node, address)).min_by_key(|server| server.starttls)
    };
    Some((best("imap")?, best("smtp")))
}

/// None for a server without encryption.
fn server(node: Node, address: &Address) -> Option<Server> {
    let field = |name: &str| {
        let text = node.children().find(|child| child.tag_name().name() == name)?.text()?.trim();
        let text = text.replace("%EMAILADDRESS%", &address.whole).replace("%EMAILLOCALPART%", &address.local_part);
        Some(text.replace("%EMAILDOMAIN%", &address.domain))
    };
    let starttls = match field("socketType")?.to_uppercase().as_str() {
        "SSL" | "TLS" => false,
        "STARTTLS" => true,
        _ => return None,
    };
    let user = field("username").filter(|user| !user.contains(char::is_control));
    Some(Server {
        host: Host::parse(&field("hostname")?).ok()?.to_string(),
        port: field("port")?.parse().ok()?,
        starttls,
        user,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Address, parse};

    const FILE: &str = r#"<clientConfig><incomingServer type="imap"><hostname>mail.%EMAILDOMAIN%</hostname>
        <port>993</port><socketType>SSL</socketType><username>%EMAILLOCALPART%</username></incomingServer></clientConfig>"#;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_damaged_file_gives_printable_servers_or_none_property(at in 0..FILE.len(), damage in "(&#27;|&#10;|<a>|.){0,4}") {
            let (address, mut file) = (Address::parse("ann@shop.test").unwrap(), FILE.to_owned());
            file.insert_str(at, &damage);
            let found = parse(&file, &address);
            prop_assert!(found.is_some() || !damage.is_empty());
            if let Some((imap, _)) = found {
                prop_assert!(!(imap.host + &imap.user.unwrap_or_default()).contains(char::is_control));
            }
        }
    }
}
