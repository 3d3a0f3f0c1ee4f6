//! `mailbay account`

mod add;
mod advice;
mod credentials;
mod mirror;
mod rename;

use clap::Subcommand;
use serde_json::json;

use self::credentials::Credentials;
use super::{Context, terminal};
use crate::accounts::Account;
use crate::app::{App, Snapshot};
use crate::error::{Error, Result};
use crate::onboarding::{self, Candidate};

#[derive(Subcommand)]
pub enum Command {
    /// Find an address's servers, test the login, and save the account
    Add(Box<add::Arguments>),
    /// Show the accounts, without connecting to any
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Replace an account's password, or sign in again
    Login {
        name: String,
        #[command(flatten)]
        credentials: Credentials,
        /// Keep a sign-in that belongs to another address than the account's
        #[arg(long, short)]
        yes: bool,
    },
    /// Give an account another name; its held mail and its grants follow
    Rename { old: String, new: String },
    /// Remove an account from the settings, and delete its mirror; the server's mail is not touched
    Remove {
        name: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

impl Command {
    pub fn edits(&self) -> bool {
        !matches!(self, Self::List { .. })
    }
}

pub async fn run(context: Context, command: Command) -> Result<()> {
    if context.settings.demo && command.edits() {
        return Err(Error::invalid("The demo's account is fixed.").suggest("Leave out --demo."));
    }
    let app = context.open().await?;
    let snapshot = app.snapshot().await;
    match command {
        Command::Add(arguments) => add::run(&app, &snapshot, *arguments).await?,
        Command::List { json } => list(&snapshot, json),
        Command::Login { name, credentials, yes } => {
            log_in(Candidate::existing(&app, &snapshot, &name)?, &snapshot, &credentials, yes).await?
        }
        Command::Rename { old, new } => rename::run(&app, &snapshot, &old, &new)?,
        Command::Remove { name, yes } => remove(&app, &snapshot, &name, yes).await?,
    }
    Ok(())
}

fn list(snapshot: &Snapshot, as_json: bool) {
    let file = &snapshot.settings.env_file;
    if as_json {
        let entry = |account: &Account| {
            json!({
                "accountName": account.name,
                "accountType": account.kind,
                "displayName": account.display_name(),
                "address": account.known_address(),
                "host": account.tag().host,
                "error": account.problem(),
            })
        };
        let accounts: Vec<_> = snapshot.accounts.iter().map(|account| entry(account)).collect();
        return terminal::print_json(&json!({"accounts": accounts, "envFile": file.to_string_lossy()}));
    }
    if let Err(none) = snapshot.accounts.require_some() {
        return terminal::print(format!("{none}\nThe settings file is {}.", file.display()));
    }
    let rows = snapshot.accounts.iter().map(|account| {
        let address = account.known_address().unwrap_or_default().into();
        vec![account.name.clone(), account.kind.clone(), address, account.tag().host.unwrap_or_default()]
    });
    terminal::print_table(&["name", "provider", "address", "server"], rows);
    snapshot.accounts.iter().filter_map(|account| account.problem()).for_each(terminal::print);
    terminal::print(format!("\nThe settings file is {}.", file.display()));
}

async fn log_in(
    mut candidate: Candidate<'_>,
    snapshot: &Snapshot,
    credentials: &Credentials,
    any_address: bool,
) -> Result<()> {
    let method = credentials.prepare(&mut candidate, None)?;
    show_servers(&candidate)?;
    credentials.obtain(method, &mut candidate, snapshot, any_address).await?;
    save(candidate, snapshot, "Saved the new login of").await
}

async fn remove(app: &App, snapshot: &Snapshot, name: &str, yes: bool) -> Result<()> {
    let (account, mut candidate) = (snapshot.accounts.named(name)?, Candidate::existing(app, snapshot, name)?);
    candidate.unset_all();
    terminal::confirm(&format!("Remove the account {}?", candidate.name), yes)?;
    save(candidate, snapshot, "Removed").await?;
    onboarding::mirror::erase(&account, snapshot).await
}

/// Shows where a secret is about to go.
fn show_servers(candidate: &Candidate) -> Result<()> {
    for (label, value) in candidate.destinations()? {
        terminal::print(format!("  {label:8}{value}"));
    }
    Ok(())
}

async fn save(candidate: Candidate<'_>, snapshot: &Snapshot, deed: &str) -> Result<()> {
    let name = candidate.name.clone();
    candidate.save().await?;
    terminal::print(format!("{deed} {name} ({}).", snapshot.settings.env_file.display()));
    Ok(())
}

/// Without a terminal, the error names the flag that answers the question.
fn ask(question: &str, flag: &str) -> Result<String> {
    if !terminal::is_interactive() {
        return Err(Error::invalid(format!("Missing, with no terminal to ask on: {question}."))
            .suggest(format!("Pass {flag}.")));
    }
    let answer: String = dialoguer::Input::new().with_prompt(crate::text::visible(question)).interact_text()?;
    Ok(answer.trim().into())
}
