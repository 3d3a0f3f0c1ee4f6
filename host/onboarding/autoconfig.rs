//! Fetches Thunderbird's autoconfig files, from the domain itself. No third party is told the address.

use url::Url;

use super::Address;
use super::autoconfig_file::parse;
use super::discovery::Servers;
use crate::abi::Request;
use crate::config::Variables;
use crate::error::{Error, Result};
use crate::net::{Authorization, HttpClient, secure_url};

const SETTING: &str = "MAILBAY_AUTOCONFIG_URL";
const USUAL_URLS: [&str; 2] = [
    "https://autoconfig.{domain}/mail/config-v1.1.xml",
    "https://{domain}/.well-known/autoconfig/mail/config-v1.1.xml",
];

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
