//! Granting and removing plugin files, which only a person may do.

use std::sync::Arc;

use super::{App, Snapshot};
use crate::accounts::Account;
use crate::error::{Error, Result};
use crate::registry::{Grant, Library, Listing, Source};
use crate::runtime::Plugin;

/// A grant as it would be given, to be shown first.
pub struct Offer {
    pub plugin: Arc<Plugin>,
    pub grant: Grant,
    /// None if the grant has no bearing on accounts.
    pub accounts: Option<Vec<Arc<Account>>>,
}

impl Snapshot {
    /// For the accounts with these names, or with none for all.
    pub fn offer(&self, name: &str, accounts: &[String]) -> Result<Offer> {
        let listing =
            self.files_of(name).min_by_key(|listing| listing.plugin.is_none()).ok_or_else(|| self.no_file(name))?;
        let broken =
            || Error::other(format!("{name} does not load. {}", listing.reason.as_deref().unwrap_or_default()));
        let plugin = listing.plugin.clone().ok_or_else(broken)?;
        let mut grant = self.plugins.request_of(&plugin, &listing.source);
        let chosen = accounts.iter().map(|account| self.accounts.named(account)).collect::<Result<Vec<_>>>()?;
        grant.mailboxes = (!chosen.is_empty()).then(|| chosen.iter().map(|account| account.key.clone()).collect());
        let uses_accounts = plugin.is_provider() || grant.rights.iter().any(|right| right.ends_with("-mail"));
        let is_concerned = |account: &&Arc<Account>| {
            (!plugin.is_provider() || account.kind == name) && grant.covers_account(&account.key)
        };
        let accounts = uses_accounts.then(|| self.accounts.iter().filter(is_concerned).cloned().collect());
        Ok(Offer { plugin, grant, accounts })
    }

    fn files_of(&self, name: &str) -> impl Iterator<Item = &Listing> {
        self.plugins.listings.iter().filter(move |listing| listing.name == name && listing.source != Source::Embedded)
    }

    fn no_file(&self, name: &str) -> Error {
        let error = Error::invalid(format!("{} holds no plugin named {name}.", self.settings.home.plugins().display()));
        error.suggest(match Library::is_built_in(name) {
            true => "A built-in plugin needs no grant. To leave it out, put its name in MAILBAY_DISABLED_PLUGINS.",
            false => "See `mailbay plugin list`.",
        })
    }
}

impl App {
    pub async fn allow(&self, offer: &Offer) -> Result<()> {
        self.grant_store.grant(offer.plugin.name(), &offer.grant).await?;
        self.home.announce_change()
    }

    /// Deletes its files and its grant. Its stored data stays.
    pub async fn remove_plugin(&self, name: &str) -> Result<()> {
        let snapshot = self.snapshot().await;
        let mut found = self.grant_store.revoke(name).await?;
        for listing in snapshot.files_of(name) {
            if let Source::File(path) = &listing.source {
                std::fs::remove_file(path).map_err(|error| Error::file("remove", path, error))?;
                found = true;
            }
        }
        if found { self.home.announce_change() } else { Err(snapshot.no_file(name)) }
    }
}
