//! `mailbay doctor`

use std::process::ExitCode;
use std::time::Duration;

use futures::future::join_all;

use super::{Context, terminal};
use crate::app::{App, Setup};
use crate::error::{Error, Result};
use crate::mail::{Account, Service};
use crate::mcp::http::Options;

/// What was checked, and what came of it.
type Finding = (String, Result<String>);

pub async fn run(context: Context) -> Result<ExitCode> {
    let app = App::open(context.source, context.settings, Duration::MAX).await?;
    let setup = app.setup().await;
    let file = &setup.settings.env_file;
    let source =
        if file.exists() { format!("the environment and {}", file.display()) } else { "the environment".into() };
    let mut findings: Vec<Finding> = vec![
        ("settings".into(), Ok(format!("from {source}"))),
        ("database".into(), app.store.check().await.map(|()| app.home.database().display().to_string())),
    ];
    let http = Options::read(&setup.settings.variables).and_then(|options| options.require_token_off_loopback());
    findings.extend(http.err().map(|error| ("HTTP settings".into(), Err(error))));
    findings.extend(setup.plugins.listings.iter().map(|listing| {
        let reason = listing.reason.as_deref().unwrap_or_default();
        let outcome = match listing.needs_attention() {
            true => Err(Error::other(listing.status).suggest(reason)),
            false => Ok(format!("{}. {reason}", listing.status)),
        };
        (format!("plugin {}", listing.name), outcome)
    }));
    findings.extend(unreadable_resources(&setup).await);
    findings.extend(setup.accounts.require_some().err().map(|error| ("accounts".into(), Err(error))));
    let accounts = join_all(setup.accounts.iter().map(|account| examine(account, &setup))).await;
    let (accounts, sending): (Vec<_>, Vec<_>) = accounts.into_iter().unzip();
    findings.extend(accounts);

    setup
        .warnings
        .iter()
        .chain(sending.iter().flatten())
        .for_each(|warning| terminal::print(format!("warn  {warning}")));
    for (subject, outcome) in &findings {
        match outcome {
            Ok(state) => terminal::print(format!("ok    {subject}: {}", state.trim_end())),
            Err(error) => terminal::print(format!("FAIL  {subject}: {}\n      {}", error.message, error.advice())),
        }
    }
    Ok(if findings.iter().all(|(_, outcome)| outcome.is_ok()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A fault in sending is only a warning, since many accounts are only read.
async fn examine(account: &Account, setup: &Setup) -> (Finding, Option<String>) {
    let deadline = Service::new(setup).fan_out_deadline();
    let reading = account.check(deadline).await;
    let sending = match account.provider() {
        Ok(provider) if reading.is_ok() && !setup.settings.read_only => provider.check_smtp(deadline).await,
        _ => Ok(()),
    };
    let subject = format!("account {}", account.name);
    let warning = sending.err().map(|error| format!("{subject}: reading works, but sending does not. {error}"));
    let connected = format!("{} connected. {}", account.kind, account.known_address().unwrap_or_default());
    ((subject, reading.map(|()| connected)), warning)
}

/// Reading a workflow's resources makes it read its files, such as triage's catalogue.
async fn unreadable_resources(setup: &Setup) -> Vec<Finding> {
    let mut findings = Vec::new();
    for workflow in &setup.workflows {
        for resource in &workflow.plugin().manifest.resources {
            let outcome = workflow.read_resource(Service::new(setup), &resource.uri).await;
            findings.extend(outcome.err().map(|error| (format!("resource {}", resource.uri), Err(error))));
        }
    }
    findings
}
