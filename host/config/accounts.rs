//! Finds `EMAIL_<PROVIDER>_<ACCOUNT>_<KEY>` and `MAILBAY_PLUGIN_<NAME>_<KEY>`, by the keys that plugins declare.

use std::collections::{BTreeMap, BTreeSet};

use super::Variables;
use super::keys::{Keys, account_of, known_keys};
use super::variables::split_list;
use crate::abi::{Login, Manifest};
use crate::error::{Error, Result};
use crate::secrets::Secret;
use crate::text::nearest;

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

    let names: Vec<_> = found.keys().copied().collect();
    warnings.extend(
        found.iter().filter_map(|(name, indices)| mistaken_for_account(name, &names, &keys[*indices.first()?])),
    );

    let account = |(name, indices): (&str, BTreeSet<usize>)| {
        let index = *indices.first()?;
        let manifest = providers[index];
        let read = || PluginConfig::read(variables, manifest, &Keys::of_account(manifest, name));
        let values = check_name(name, indices.len()).and_then(|()| read());
        Some(AccountConfig {
            name: name.into(),
            provider: manifest.name.clone(),
            logins: manifest.logins.clone(),
            values,
        })
    };
    found.into_iter().filter_map(account).collect()
}

/// `WORK_SMPT_HOST` reads as the `HOST` of an account `WORK_SMPT`, though a key of `WORK` was meant.
fn mistaken_for_account(name: &str, accounts: &[&str], keys: &BTreeSet<String>) -> Option<String> {
    let (account, typed) = name.rsplit_once('_').filter(|(account, _)| accounts.contains(account))?;
    let mut first_words = keys.iter().filter_map(|key| Some(key.split_once('_')?.0));
    let meant = first_words.find(|word| word.len() > 2 && strsim::damerau_levenshtein(typed, word) == 1)?;
    Some(format!("{name} is read as an account of its own. Did you mean {account}_{meant}_…?"))
}

fn check_name(name: &str, providers: usize) -> Result<()> {
    let problem = match name {
        "ALL" => "ALL stands for every account, so it cannot name one.",
        _ if providers > 1 => "Accounts of different providers share this name.",
        _ => return Ok(()),
    };
    Err(Error::misconfigured(problem).suggest("Rename the account in its EMAIL_… variables."))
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
        Self::read(variables, manifest, &Keys::of_workflow(manifest))
    }

    fn read(variables: &Variables, manifest: &Manifest, keys: &Keys) -> Result<Self> {
        let config = keys.read(variables, manifest)?;
        let is_set = |key: &str| config.plain.contains_key(key) || config.secrets.contains_key(key);
        match manifest.settings.iter().find(|setting| setting.required && !is_set(&setting.key)) {
            Some(missing) => Err(Error::misconfigured(format!("{} is not set.", config.variable(&missing.key)))
                .suggest(format!("Set it: {}.", missing.description.trim_end_matches('.')))),
            None => Ok(config),
        }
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
