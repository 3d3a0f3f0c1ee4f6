//! Finds `EMAIL_<PROVIDER>_<ACCOUNT>_<KEY>` and `MAILBAY_PLUGIN_<NAME>_<KEY>`, by the keys that plugins declare.

use std::collections::{BTreeMap, BTreeSet};

use super::variables::{SECRET_KEYS, split_list};
use super::{Variables, is_secret_key};
use crate::error::{Error, Result};
use crate::runtime::abi::{Login, Manifest};
use crate::secrets::Secret;
use crate::util::nearest;

const COMMON_KEYS: [&str; 6] = ["DISPLAY_NAME", "ADDRESS", "SENDER_NAME", "CA_FILE", "CERT_SHA256", "EXTRA_ORIGINS"];

pub struct AccountConfig {
    pub name: String,
    pub provider: String,
    pub logins: Vec<Login>,
    pub values: Result<PluginConfig>,
}

/// The settings of one account or one workflow, with the secrets set apart.
#[derive(Clone, Default, PartialEq)]
pub struct PluginConfig {
    /// What a key follows in a variable's name, such as `EMAIL_IMAP_WORK_`.
    pub prefix: String,
    pub plain: BTreeMap<String, String>,
    pub secrets: BTreeMap<String, Secret>,
}

/// Every account, in order of name. Variables that belong to none get a warning.
pub fn find_accounts(variables: &Variables, providers: &[&Manifest], warnings: &mut Vec<String>) -> Vec<AccountConfig> {
    let keys: Vec<_> = providers.iter().map(|manifest| known_keys(manifest)).collect();
    let mut found = BTreeMap::<&str, BTreeSet<usize>>::new();
    for variable in variables.names().filter(|name| !name.starts_with("EMAIL_ENCRYPTION_")) {
        let Some((provider, rest)) = variable.strip_prefix("EMAIL_").and_then(|rest| rest.split_once('_')) else {
            continue;
        };
        let unknown = format!("{variable} ({}) is passed over", variables.place(variable));
        let Some(index) = providers.iter().position(|manifest| manifest.name.eq_ignore_ascii_case(provider)) else {
            warnings.push(format!("{unknown}: no provider named {provider} is loaded. See `mailbay plugin list`."));
            continue;
        };
        match account_of(rest, &keys[index]) {
            Some(account) => drop(found.entry(account).or_default().insert(index)),
            None => {
                warnings.push(format!("{unknown}. Did you mean EMAIL_{provider}_{}?", correction(rest, &keys[index])))
            }
        }
    }

    let account = |(name, indices): (&str, BTreeSet<usize>)| {
        let index = *indices.first()?;
        let manifest = providers[index];
        let prefix = format!("EMAIL_{}_{name}_", manifest.name.to_uppercase());
        let owns = |key: &str| account_of(&format!("{name}_{key}"), &keys[index]) == Some(name);
        let values =
            check_name(name, indices.len()).and_then(|()| PluginConfig::read(variables, manifest, prefix, owns));
        Some(AccountConfig {
            name: name.into(),
            provider: manifest.name.clone(),
            logins: manifest.logins.clone(),
            values,
        })
    };
    found.into_iter().filter_map(account).collect()
}

fn check_name(name: &str, providers: usize) -> Result<()> {
    let problem = match name {
        "ALL" => "ALL stands for every account, so it cannot name one.",
        _ if providers > 1 => "Accounts of different providers share this name.",
        _ => return Ok(()),
    };
    Err(Error::misconfigured(problem).suggest("Rename the account in its EMAIL_… variables."))
}

fn known_keys(manifest: &Manifest) -> BTreeSet<String> {
    let declared = manifest.settings.iter();
    let secret = declared.clone().filter(|setting| setting.secret).map(|setting| setting.key.as_str());
    let encrypted = secret.chain(SECRET_KEYS).map(|key| format!("{key}_ENCRYPTED"));
    let plain = declared.map(|setting| setting.key.as_str()).chain(COMMON_KEYS).chain(SECRET_KEYS);
    plain.map(String::from).chain(encrypted).collect()
}

/// Account names may hold underscores, so the longest known key wins.
fn account_of<'a>(account_and_key: &'a str, keys: &BTreeSet<String>) -> Option<&'a str> {
    let accounts = keys.iter().filter_map(|key| account_and_key.strip_suffix(key)?.strip_suffix('_'));
    accounts.filter(|account| !account.is_empty()).min_by_key(|account| account.len())
}

/// The nearest `<ACCOUNT>_<KEY>`, over every way to split the two.
fn correction(account_and_key: &str, keys: &BTreeSet<String>) -> String {
    if keys.contains(account_and_key) {
        return format!("<ACCOUNT>_{account_and_key}");
    }
    let splits = account_and_key.match_indices('_').map(|(at, _)| account_and_key.split_at(at + 1));
    let guesses = splits.flat_map(|(account, typed)| {
        keys.iter().map(move |key| (strsim::jaro_winkler(typed, key), format!("{account}{key}")))
    });
    let best = guesses.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, guess)| guess);
    best.unwrap_or_else(|| {
        format!("<ACCOUNT>_{}", nearest(account_and_key, keys.iter().map(|key| &**key)).unwrap_or(""))
    })
}

impl PluginConfig {
    pub fn for_workflow(variables: &Variables, manifest: &Manifest) -> Result<Self> {
        Self::read(variables, manifest, format!("MAILBAY_PLUGIN_{}_", manifest.name.to_uppercase()), |_| true)
    }

    /// `owns` tells whether a key under this prefix is ours, or a longer key of another account.
    fn read(variables: &Variables, manifest: &Manifest, prefix: String, owns: impl Fn(&str) -> bool) -> Result<Self> {
        let mut config = Self { prefix, ..Self::default() };
        for key in known_keys(manifest).into_iter().filter(|key| !key.ends_with("_ENCRYPTED") && owns(key)) {
            let variable = config.variable(&key);
            let declared = manifest.settings.iter().find(|setting| setting.key == key);
            let is_set = if is_secret_key(&key) || declared.is_some_and(|setting| setting.secret) {
                variables.secret(&variable)?.map(|secret| config.secrets.insert(key, secret)).is_some()
            } else {
                let value = variables.text(&variable)?.or_else(|| declared?.default.clone());
                value.map(|value| config.plain.insert(key, value)).is_some()
            };
            if let Some(setting) = declared.filter(|setting| setting.required && !is_set) {
                return Err(Error::misconfigured(format!("{variable} is not set."))
                    .suggest(format!("Set it: {}.", setting.description.trim_end_matches('.'))));
            }
        }
        Ok(config)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.plain.get(key).map(String::as_str)
    }

    pub fn list(&self, key: &str) -> Vec<String> {
        self.get(key).map(split_list).unwrap_or_default()
    }

    /// The full name of a key, for messages.
    pub fn variable(&self, key: &str) -> String {
        format!("{}{key}", self.prefix)
    }

    /// The error for a key that is missing or holds nonsense. `expected` completes "Set it to …".
    pub fn unusable(&self, key: &str, expected: &str) -> Error {
        let fault = if self.get(key).is_some() { "cannot be used" } else { "is not set" };
        Error::misconfigured(format!("{} {fault}.", self.variable(key))).suggest(format!("Set it to {expected}."))
    }
}
