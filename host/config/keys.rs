//! The keys that one account or workflow may have, and the variables that they are written as.

use std::collections::{BTreeMap, BTreeSet};

use super::names::SECRET_KEYS;
use super::{PluginConfig, Variables, is_secret_key};
use crate::abi::Manifest;
use crate::error::Result;

const COMMON_KEYS: [&str; 13] = [
    "DISPLAY_NAME",
    "ADDRESS",
    "SENDER_NAME",
    "CA_FILE",
    "CERT_SHA256",
    "EXTRA_ORIGINS",
    "OAUTH_SCOPES",
    "MIRROR",
    "MIRROR_DAYS",
    "ALIASES",
    "SIGNATURE",
    "QUOTE_REPLIES",
    "AUTHSERV_ID",
];

pub struct Keys {
    prefix: String,
    /// Whether each is secret.
    keys: BTreeMap<String, bool>,
    /// Whether the name lost a key to another account, as `WORK_SMTP` loses `HOST` to `WORK`.
    pub is_ambiguous: bool,
}

impl Keys {
    pub fn of_account(manifest: &Manifest, name: &str) -> Self {
        let mut keys = Self::under(format!("EMAIL_{}_{name}_", manifest.name.to_uppercase()), manifest);
        let (known, count) = (known_keys(manifest), keys.keys.len());
        keys.keys.retain(|key, _| account_of(&format!("{name}_{key}"), &known) == Some(name));
        Self { is_ambiguous: keys.keys.len() < count, ..keys }
    }

    pub fn of_workflow(manifest: &Manifest) -> Self {
        Self::under(format!("MAILBAY_PLUGIN_{}_", manifest.name.to_uppercase()), manifest)
    }

    fn under(prefix: String, manifest: &Manifest) -> Self {
        let is_declared_secret =
            |key: &str| manifest.settings.iter().any(|setting| setting.key == key && setting.secret);
        let keys = known_keys(manifest).into_iter().filter(|key| !key.ends_with("_ENCRYPTED"));
        let keys = keys.map(|key| (key.clone(), is_secret_key(&key) || is_declared_secret(&key)));
        Self { prefix, keys: keys.collect(), is_ambiguous: false }
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.keys.keys().map(String::as_str)
    }

    pub fn is_secret(&self, key: &str) -> bool {
        self.keys.get(key) == Some(&true)
    }

    /// A key's variable, and that of its encrypted form.
    pub fn spellings(&self, key: &str) -> [String; 2] {
        [format!("{}{key}", self.prefix), format!("{}{key}_ENCRYPTED", self.prefix)]
    }

    /// What is set, and the defaults. Required keys may be missing.
    pub fn read(&self, variables: &Variables, manifest: &Manifest) -> Result<PluginConfig> {
        let mut config = PluginConfig { prefix: self.prefix.clone(), ..PluginConfig::default() };
        for (key, &is_secret) in &self.keys {
            let variable = config.variable(key);
            if is_secret {
                config.secrets.extend(variables.secret(&variable)?.map(|secret| (key.clone(), secret)));
            } else {
                let default = || manifest.settings.iter().find(|setting| setting.key == *key)?.default.clone();
                config.plain.extend(variables.text(&variable)?.or_else(default).map(|value| (key.clone(), value)));
            }
        }
        Ok(config)
    }
}

pub(super) fn known_keys(manifest: &Manifest) -> BTreeSet<String> {
    let declared = manifest.settings.iter();
    let secret = declared.clone().filter(|setting| setting.secret).map(|setting| setting.key.as_str());
    let encrypted = secret.chain(SECRET_KEYS).map(|key| format!("{key}_ENCRYPTED"));
    let plain = declared.map(|setting| setting.key.as_str()).chain(COMMON_KEYS).chain(SECRET_KEYS);
    plain.map(String::from).chain(encrypted).collect()
}

/// Account names may hold underscores, so the longest known key wins.
pub(super) fn account_of<'a>(account_and_key: &'a str, keys: &BTreeSet<String>) -> Option<&'a str> {
    let accounts = keys.iter().filter_map(|key| account_and_key.strip_suffix(key)?.strip_suffix('_'));
    accounts.filter(|account| !account.is_empty()).min_by_key(|account| account.len())
}
