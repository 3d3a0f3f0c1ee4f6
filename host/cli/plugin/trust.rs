//! `mailbay plugin allow` and `remove`

use super::inspect::{print_account, print_request};
use crate::app::App;
use crate::cli::terminal;
use crate::error::{Error, Result};
use crate::registry::{Library, Listing, Source};

#[derive(clap::Args)]
pub struct Allow {
    name: String,
    /// Grant it for these accounts only
    #[arg(long = "account", value_name = "NAME", value_delimiter = ',')]
    accounts: Vec<String>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub async fn allow(app: &App, Allow { name, accounts, yes }: Allow) -> Result<()> {
    let snapshot = app.snapshot().await;
    let listing = files_of(&snapshot.plugins.listings, &name).min_by_key(|listing| listing.plugin.is_none());
    let listing = listing.ok_or_else(|| no_file(app, &name))?;
    let broken = || Error::other(format!("{name} does not load. {}", listing.reason.as_deref().unwrap_or_default()));
    let plugin = listing.plugin.as_ref().ok_or_else(broken)?;
    let mut grant = snapshot.plugins.request_of(plugin, &listing.source);
    let chosen = accounts.iter().map(|account| snapshot.accounts.named(account)).collect::<Result<Vec<_>>>()?;
    grant.mailboxes = (!chosen.is_empty()).then(|| chosen.iter().map(|account| account.key.clone()).collect());

    terminal::print(format!("{name} {}: {}", plugin.manifest.version, plugin.manifest.description));
    print_request(&grant);
    if grant.rights.is_empty() {
        return Ok(());
    }
    if plugin.is_provider() || grant.rights.iter().any(|right| right.ends_with("-mail")) {
        terminal::print(if chosen.is_empty() {
            "On these accounts, and any that you add later:"
        } else {
            "On these accounts:"
        });
        let concerned = snapshot.accounts.iter().filter(|account| !plugin.is_provider() || account.kind == name);
        for account in concerned.filter(|account| grant.covers_account(&account.key)) {
            print_account(plugin, account);
        }
    }
    terminal::confirm("Allow it?", yes)?;
    app.grant_store.grant(&name, &grant).await?;
    terminal::print(format!("Allowed {name}."));
    app.home.announce_change()
}

pub async fn remove(app: &App, name: &str) -> Result<()> {
    let snapshot = app.snapshot().await;
    let mut found = app.grant_store.revoke(name).await?;
    for listing in files_of(&snapshot.plugins.listings, name) {
        if let Source::File(path) = &listing.source {
            std::fs::remove_file(path).map_err(|error| Error::file("remove", path, error))?;
            found = true;
        }
    }
    if !found {
        return Err(no_file(app, name));
    }
    terminal::print(format!("Removed {name} and its grant."));
    app.home.announce_change()
}

fn files_of<'a>(listings: &'a [Listing], name: &str) -> impl Iterator<Item = &'a Listing> {
    listings.iter().filter(move |listing| listing.name == name && listing.source != Source::Embedded)
}

fn no_file(app: &App, name: &str) -> Error {
    let error = Error::invalid(format!("{} holds no plugin named {name}.", app.home.plugins().display()));
    error.suggest(match Library::is_built_in(name) {
        true => "A built-in plugin needs no grant. To leave it out, put its name in MAILBAY_DISABLED_PLUGINS.",
        false => "See `mailbay plugin list`.",
    })
}
