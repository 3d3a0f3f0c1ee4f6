//! Thunderbird's autoconfig files, from the domain itself. No third party is told the address.

use roxmltree::{Document, Node};
use url::{Host, Url};

use super::Address;
use super::discovery::{Server, Servers};
use crate::config::Variables;
use crate::error::{Error, Result};
use crate::net::{Authorization, HttpClient, secure_url};
use crate::runtime::abi::Request;

const SETTING: &str = "MAILBAY_AUTOCONFIG_URL";
const USUAL_URLS: [&str; 2] = [
    "https://autoconfig.{domain}/mail/config-v1.1.xml",
    "https://{domain}/.well-known/autoconfig/mail/config-v1.1.xml",
];
const MAX_FILE_BYTES: usize = 64 << 10;
/// The XML parser recurses, so this also bounds its stack.
const MAX_TAGS: usize = 1000;

pub fn urls(address: &Address, variables: &Variables) -> Result<Vec<Url>> {
    let templates = variables.text(SETTING)?.map_or(USUAL_URLS.map(String::from).into(), |own| vec![own]);
    let url = |template: &String| {
        let mut url = secure_url(&template.replace("{domain}", &address.domain)).ok_or_else(|| {
            Error::misconfigured(format!("{SETTING} cannot be used.")).suggest("Set it to an https address.")
        })?;
        url.query_pairs_mut().append_pair("emailaddress", &address.whole);
        Ok(url)
    };
    templates.iter().map(url).collect()
}

pub async fn fetch(url: &Url, address: &Address) -> Option<Servers> {
    let request = Request { method: "GET".into(), url: url.to_string(), headers: Vec::new(), body: Vec::new() };
    let outcome = HttpClient::default().send(&request, &Authorization::None).await;
    let response = outcome.inspect_err(|error| tracing::debug!("No autoconfig file. {error}")).ok()?;
    (response.status == 200).then(|| parse(&String::from_utf8_lossy(&response.body), address))?
}

fn parse(xml: &str, address: &Address) -> Option<Servers> {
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
    use proptest::test_runner::RngSeed;

    use super::{Address, parse};

    const FILE: &str = r#"<clientConfig><incomingServer type="imap"><hostname>mail.%EMAILDOMAIN%</hostname>
        <port>993</port><socketType>SSL</socketType><username>%EMAILLOCALPART%</username></incomingServer></clientConfig>"#;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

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
