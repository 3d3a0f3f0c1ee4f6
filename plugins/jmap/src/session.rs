//! Finds the server's endpoints and the user's mail account (RFC 8620, section 2).

use std::collections::BTreeMap;

use mailbay_sdk::http::Request;
use mailbay_sdk::{Error, Result, host};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::Value;

use crate::api::successful;

pub const CORE: &str = "urn:ietf:params:jmap:core";
pub const MAIL: &str = "urn:ietf:params:jmap:mail";
pub const SUBMISSION: &str = "urn:ietf:params:jmap:submission";

/// The most objects in one call, unless the server allows fewer.
const MAX_BATCH: u64 = 500;

/// What RFC 6570 escapes in a template's values.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    #[serde(skip)]
    pub account_id: String,
    /// Where this object came from, after redirects.
    #[serde(skip)]
    url: String,
    username: String,
    capabilities: Value,
    primary_accounts: BTreeMap<String, String>,
    api_url: String,
    download_url: String,
    upload_url: String,
}

impl Session {
    pub fn discover() -> Result<Self> {
        let setting = host::required_setting("URL")?;
        let (origin, path) = split_origin(&setting);
        let url = if matches!(path, "" | "/") { format!("{origin}/.well-known/jmap") } else { setting.clone() };
        let no_session = || {
            Error::misconfigured(format!("There is no JMAP session at {url}."))
                .suggest("Set URL to the session URL that your mail provider documents.")
        };

        let response = Request::get(&url).header("accept", "application/json").send()?;
        if let Some(target) = response.header("location").filter(|_| (300..400).contains(&response.status)) {
            return Err(
                no_session().suggest(format!("The server points to {target}. If you trust it, use that as URL."))
            );
        }
        if response.status == 404 {
            return Err(no_session());
        }
        let response = successful(response)?;
        let session: Self = response.json().map_err(|_| no_session())?;
        let account_id = session.primary_accounts.get(MAIL).cloned().ok_or_else(|| {
            Error::misconfigured("This login has no mail account.").suggest("Give the token access to mail.")
        })?;
        Ok(Self { account_id, url: response.url, ..session })
    }

    pub fn address(&self) -> Option<String> {
        self.username.contains('@').then(|| self.username.clone())
    }

    pub fn can_send(&self) -> bool {
        self.capabilities.get(SUBMISSION).is_some()
    }

    /// How many objects one call may get or set.
    pub fn batch_size(&self) -> usize {
        let limits = ["maxObjectsInGet", "maxObjectsInSet"].map(|limit| self.capabilities[CORE][limit].as_u64());
        limits.into_iter().flatten().fold(MAX_BATCH, u64::min).max(1) as usize
    }

    pub fn api_url(&self) -> String {
        self.expand(&self.api_url, &[])
    }

    pub fn upload_url(&self) -> String {
        self.expand(&self.upload_url, &[])
    }

    pub fn download_url(&self, blob_id: &str) -> String {
        self.expand(&self.download_url, &[("blobId", blob_id), ("name", "blob"), ("type", "application/octet-stream")])
    }

    fn expand(&self, template: &str, values: &[(&str, &str)]) -> String {
        let mut url = template.to_owned();
        for (name, value) in values.iter().chain(&[("accountId", self.account_id.as_str())]) {
            url = url.replace(&format!("{{{name}}}"), &utf8_percent_encode(value, ESCAPED).to_string());
        }
        // Cyrus gives paths where others give URLs.
        if url.starts_with('/') { format!("{}{url}", split_origin(&self.url).0) } else { url }
    }
}

fn split_origin(url: &str) -> (&str, &str) {
    // The first two slashes follow the scheme.
    url.match_indices('/').nth(2).map_or((url, ""), |(index, _)| url.split_at(index))
}
