//! `mailbay plugin allow` and `remove`

use super::inspect::{print_account, print_request};
use crate::app::App;
use crate::cli::terminal;
use crate::error::Result;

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
    let offer = app.snapshot().await.offer(&name, &accounts)?;
    terminal::print(format!("{name} {}: {}", offer.plugin.manifest.version, offer.plugin.manifest.description));
    print_request(&offer.grant);
    if offer.grant.rights.is_empty() {
        return Ok(());
    }
    if let Some(concerned) = &offer.accounts {
        terminal::print(if accounts.is_empty() {
            "On these accounts, and any that you add later:"
        } else {
            "On these accounts:"
        });
        concerned.iter().for_each(|account| print_account(&offer.plugin, account));
    }
    terminal::confirm("Allow it?", yes)?;
    app.allow(&offer).await?;
    terminal::print(format!("Allowed {name}."));
    Ok(())
}

pub async fn remove(app: &App, name: &str) -> Result<()> {
    app.remove_plugin(name).await?;
    terminal::print(format!("Removed {name} and its grant."));
    Ok(())
}
