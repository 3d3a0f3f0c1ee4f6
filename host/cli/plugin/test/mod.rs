//! `mailbay plugin test`: puts one plugin into service for this process alone, and tries it.

mod aliases;
mod extractor;
mod feed;
mod mailbox;
mod mirroring;
mod reading;
mod report;
mod searching;
mod workflow;
mod writing;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mailbox::Mailbox;
use report::Report;

use super::inspect;
use crate::accounts::Account;
use crate::app::{App, Snapshot, write_missing_files};
use crate::cli::terminal;
use crate::config::Settings;
use crate::error::{Error, Result};
use crate::os::Home;
use crate::outbox::Outbox;
use crate::registry::{Grant, Selection, Serving, Source};
use crate::runtime::{Plugin, Role};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .wasm file, or an installed plugin's name
    #[arg(value_name = "FILE|NAME")]
    plugin: String,
    /// The account to test a provider on [default: each of its accounts]
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
    /// Also mark and move the newest mail and put it back, and leave a draft in the trash
    #[arg(long)]
    write: bool,
    /// Also send one mail to the account's own address, through the outbox
    #[arg(long)]
    send: bool,
    /// A file for an extractor to read, whole and damaged
    #[arg(long = "sample", value_name = "FILE")]
    samples: Vec<PathBuf>,
    /// Do not ask before a provider without a grant gets an account
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(app: &App, arguments: Arguments) -> Result<()> {
    crate::cli::finish_sends_on_signal(app);
    let installed = app.snapshot().await;
    let (plugin, source) = inspect::find(app, &installed, &arguments.plugin).await?;
    inspect::require_free_names(&installed, &plugin)?;
    let grant = installed.plugins.request_of(&plugin, &source);
    let candidate = Serving { plugin, source, grant };
    let scratch = tempfile::tempdir().map_err(|error| Error::file("write to", &std::env::temp_dir(), error))?;

    let mut report = Report::default();
    let trial = Trial { app, installed: &installed, scratch: scratch.path() };
    let title = format!("{} {}", candidate.plugin.name(), candidate.plugin.manifest.version);
    match candidate.plugin.role() {
        Role::Provider => trial.provider(candidate, &arguments, &mut report).await?,
        Role::Workflow => {
            let snapshot = trial.demo_with(candidate).await?;
            terminal::print(format!("{title} on a fresh demo mailbox"));
            workflow::check(&snapshot, &mut report).await?;
        }
        Role::Extractor => {
            terminal::print(title);
            extractor::check(&candidate.plugin, &arguments.samples, &mut report).await?;
        }
    }
    app.outbox.finish_sends().await;
    report.finish()
}

struct Trial<'a> {
    app: &'a App,
    installed: &'a Snapshot,
    /// Holds whatever must not outlive the test.
    scratch: &'a Path,
}

impl Trial<'_> {
    async fn provider(&self, candidate: Serving, arguments: &Arguments, report: &mut Report) -> Result<()> {
        let plugin = candidate.plugin.clone();
        let snapshot = self.accounts_of(&candidate)?;
        let accounts = choose_accounts(&snapshot, &plugin, arguments)?;
        if !plugin.manifest.logins.is_empty() && !self.is_granted(&candidate, &accounts).await? {
            inspect::print_request(&candidate.grant);
            terminal::print("On these accounts:");
            accounts.iter().for_each(|account| inspect::print_account(&plugin, account));
            terminal::confirm("Allow it for this test only?", arguments.yes)?;
        }
        for account in accounts {
            terminal::print(format!("{} {} on {}", plugin.name(), plugin.manifest.version, account.name));
            let Some(mailbox) =
                report.prerequisite("connects and lists the inbox", Mailbox::open(&snapshot, account)).await
            else {
                continue;
            };
            reading::check(&mailbox, report).await;
            aliases::check(&mailbox, report).await;
            searching::check(&mailbox, report).await;
            let feed = mirroring::check(&mailbox, report).await;
            report.check("reading leaves unread mail unread", reading::nothing_is_marked(&mailbox)).await;
            writing::check(&mailbox, feed, arguments, report).await;
        }
        Ok(())
    }

    /// A provider with no login reaches no server, so it gets an empty store, and an account if it has none.
    fn accounts_of(&self, candidate: &Serving) -> Result<Snapshot> {
        let mut settings = self.settings(self.app.home.clone(), false)?;
        // The checks must reach the plugin, and it must not write to the user's mirrors.
        settings.variables.retain(|name| !(name.starts_with("EMAIL_") && name.ends_with("_MIRROR")));
        settings.mirror = false;
        // The real state holds the outbox, refreshed tokens and the back-off after refused logins.
        let mut state = (self.app.store.clone(), self.app.outbox.clone());
        if candidate.plugin.manifest.logins.is_empty() {
            state = self.empty_state()?;
            let prefix = format!("EMAIL_{}_", candidate.plugin.name().to_uppercase());
            if !settings.variables.names().any(|name| name.starts_with(&prefix)) {
                settings.variables.set(&format!("{prefix}TEST_DISPLAY_NAME"), "Test");
            }
        }
        self.snapshot(settings, [candidate.clone()], state)
    }

    async fn is_granted(&self, candidate: &Serving, accounts: &[Arc<Account>]) -> Result<bool> {
        let given = self.given_grant(candidate).await?;
        let covers_accounts = accounts.iter().all(|account| given.covers_account(&account.key));
        Ok(covers_accounts && candidate.grant.rights.is_subset(&given.rights))
    }

    async fn given_grant(&self, candidate: &Serving) -> Result<Grant> {
        if candidate.source == Source::Embedded {
            return Ok(candidate.grant.clone());
        }
        Ok(self.app.grant_store.grants().await?.remove(candidate.plugin.name()).unwrap_or_default())
    }

    /// The demo's mail is free to use. The model and origins are real, so they still need a grant.
    async fn demo_with(&self, mut workflow: Serving) -> Result<Snapshot> {
        let given = self.given_grant(&workflow).await?;
        workflow.grant.rights.retain(|right| right.ends_with("-mail") || given.has(right));
        let settings = Settings { read_only: false, ..self.settings(Home::at(self.scratch.into()), true)? };
        write_missing_files(&settings.home, &workflow.plugin).await?;

        let demo = self.app.library.found().into_iter().find(|found| found.label == "demo");
        let demo = demo.ok_or_else(|| Error::other("This build has no demo mailbox."))?.plugin?;
        let demo = Serving { grant: Grant::requested_by(&demo), plugin: demo, source: Source::Embedded };
        self.snapshot(settings, [demo, workflow], self.empty_state()?)
    }

    fn empty_state(&self) -> Result<(Store, Outbox)> {
        let home = Home::at(self.scratch.into());
        let store = Store::new(home.database())?;
        Ok((store.clone(), Outbox::new(store, home.locks())))
    }

    fn settings(&self, home: Home, demo: bool) -> Result<Settings> {
        let Settings { variables, env_file, .. } = &*self.installed.settings;
        let settings = Settings::new(variables.clone(), home, env_file.clone(), demo)?;
        Ok(Settings { files_dir: self.scratch.join("files"), ..settings })
    }

    fn snapshot(
        &self,
        settings: Settings,
        plugins: impl IntoIterator<Item = Serving>,
        (store, outbox): (Store, Outbox),
    ) -> Result<Snapshot> {
        let serving = plugins.into_iter().map(|serving| (serving.plugin.name().into(), serving)).collect();
        let nothing_to_keep = Snapshot::empty(self.settings(settings.home.clone(), false)?, outbox)?;
        Ok(Snapshot::new(Arc::new(settings), Selection { serving, ..Selection::default() }, &store, &nothing_to_keep))
    }
}

fn choose_accounts(snapshot: &Snapshot, provider: &Plugin, arguments: &Arguments) -> Result<Vec<Arc<Account>>> {
    let names = snapshot.accounts.names();
    match &arguments.account {
        _ if names.is_empty() => {
            let name = provider.name();
            let keys: Vec<_> = provider.manifest.settings.iter().map(|setting| setting.key.as_str()).collect();
            Err(Error::misconfigured(format!("There is no {name} account to test on.")).suggest(format!(
                "Set EMAIL_{}_<ACCOUNT>_<KEY>. Its keys are {}.",
                name.to_uppercase(),
                keys.join(", ")
            )))
        }
        Some(name) => Ok(vec![snapshot.accounts.named(name)?]),
        None if names.len() > 1 && (arguments.write || arguments.send) => {
            Err(Error::invalid("A test that changes mail needs one account.")
                .suggest(format!("Add --account with one of {}.", names.join(", "))))
        }
        None => Ok(snapshot.accounts.iter().cloned().collect()),
    }
}
