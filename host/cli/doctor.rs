//! `mailbay doctor`

use std::process::ExitCode;
use std::time::Duration;

use futures::future::join_all;

use super::{Context, terminal};
use crate::app::App;
use crate::error::{Error, Result};
use crate::mail::Service;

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
    findings.extend(setup.plugins.listings.iter().map(|listing| {
        let reason = listing.reason.as_deref().unwrap_or_default();
        let outcome = match listing.needs_attention() {
            true => Err(Error::other(listing.status).suggest(reason)),
            false => Ok(format!("{}. {reason}", listing.status)),
        };
        (format!("plugin {}", listing.name), outcome)
    }));
    findings.extend(setup.accounts.require_some().err().map(|error| ("accounts".into(), Err(error))));
    let deadline = Service::new(&setup).fan_out_deadline();
    let accounts = setup.accounts.iter().map(async |account| {
        let outcome = account.check(deadline).await;
        let connected = format!("{} connected. {}", account.kind, account.known_address().unwrap_or_default());
        (format!("account {}", account.name), outcome.map(|()| connected))
    });
    findings.extend(join_all(accounts).await);

    setup.warnings.iter().for_each(|warning| terminal::print(format!("warn  {warning}")));
    for (subject, outcome) in &findings {
        match outcome {
            Ok(state) => terminal::print(format!("ok    {subject}: {}", state.trim_end())),
            Err(error) => terminal::print(format!("FAIL  {subject}: {}\n      {}", error.message, error.advice())),
        }
    }
    Ok(if findings.iter().all(|(_, outcome)| outcome.is_ok()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
