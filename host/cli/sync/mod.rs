//! `mailbay sync`

mod progress;
mod report;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;

use self::progress::Progress;
use self::report::Entry;
pub use self::report::state_name;
use super::{Context, terminal};
use crate::accounts::Account;
use crate::app::{App, Snapshot};
use crate::error::Result;
use crate::shutdown;

/// How often the progress is read. A watch does it ever less often while nothing changes.
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
pub struct Arguments {
    /// Only this account
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
    /// Keep following until stopped
    #[arg(long, group = "mode")]
    watch: bool,
    /// Only report, without connecting
    #[arg(long, group = "mode")]
    status: bool,
    /// Delete the mirrors; the servers' mail is not touched
    #[arg(long, group = "mode")]
    reset: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(context: Context, Arguments { account, watch, status, reset, json }: Arguments) -> Result<ExitCode> {
    let app = context.open().await?;
    let snapshot = app.snapshot().await;
    snapshot.accounts.require_some()?;
    let only = account.filter(|name| !name.trim().eq_ignore_ascii_case("ALL"));
    let only = only.map(|name| snapshot.accounts.named(&name)).transpose()?;
    if watch {
        keep_following(&app, only.as_deref(), json).await;
        return Ok(ExitCode::SUCCESS);
    }
    let accounts = chosen(&snapshot, only.as_deref());
    let outcomes = match (status, reset) {
        (true, _) => {
            accounts.iter().map(|account| snapshot.mirrors.of(account, &snapshot.settings).map(drop)).collect()
        }
        (_, true) => join_all(accounts.iter().map(|account| snapshot.mirrors.erase(&account.key))).await,
        _ => catch_up_all(&app, &snapshot, &accounts, json).await,
    };
    let mut entries = Entry::of_all(&snapshot, &accounts).await;
    for (entry, outcome) in entries.iter_mut().zip(outcomes) {
        entry.error = outcome.err().map(|error| error.concerning(entry.account.tag()));
    }
    match (json, reset) {
        (true, _) => report::print_json(&entries),
        (_, true) => report::print_erased(&entries),
        _ => report::print_table(&entries),
    }
    if !json {
        entries.iter().filter_map(|entry| entry.error.as_ref()).for_each(terminal::print_error);
    }
    Ok(if entries.iter().all(|entry| entry.error.is_none()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn chosen(snapshot: &Snapshot, only: Option<&Account>) -> Vec<Arc<Account>> {
    snapshot.accounts.iter().filter(|account| only.is_none_or(|only| only.name == account.name)).cloned().collect()
}

async fn catch_up_all(app: &App, snapshot: &Snapshot, accounts: &[Arc<Account>], json: bool) -> Vec<Result<()>> {
    super::finish_sends_on_signal(app);
    snapshot.never_woken().for_each(|warning| tracing::warn!("{warning}"));
    let show_progress = async {
        let mut progress = Progress::new(json);
        loop {
            tokio::time::sleep(SHORTEST_PAUSE).await;
            progress.show(&Entry::of_all(snapshot, accounts).await);
        }
    };
    let outcomes = tokio::select! {
        outcomes = join_all(accounts.iter().map(|account| catch_up(app, snapshot, account))) => outcomes,
        never = show_progress => never,
    };
    app.outbox.finish_sends().await;
    outcomes
}

async fn catch_up(app: &App, snapshot: &Snapshot, account: &Arc<Account>) -> Result<()> {
    let Some(mirror) = snapshot.mirrors.of(account, &snapshot.settings)? else {
        // With a reason, the mirror is wanted. It is then a failure if the account itself cannot work.
        let reason = snapshot.mirrors.status(account, &snapshot.settings).await.reason;
        return reason.and(account.problem()).map_or(Ok(()), Err);
    };
    app.enrol(&mirror).await;
    let outcome = mirror.sync().await;
    app.wake_once(&mirror).await;
    outcome
}

/// Reports at the start, and whenever a state changes.
async fn keep_following(app: &Arc<App>, only: Option<&Account>, json: bool) {
    let stop = shutdown::listen();
    app.watch();
    app.outbox.recover_in_background(app.snapshot().await.service().caller());
    let followers = app.follow_mirrors(only.map(|account| account.name.clone()));
    let report = async {
        let (mut progress, mut pause, mut before) = (Progress::new(json), SHORTEST_PAUSE, Vec::new());
        loop {
            tokio::time::sleep(pause).await;
            let snapshot = app.snapshot().await;
            let entries = Entry::of_all(&snapshot, &chosen(&snapshot, only)).await;
            let is_filling = progress.show(&entries);
            pause = if is_filling { SHORTEST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
            let states: Vec<_> = entries.iter().map(|entry| (entry.account.name.clone(), entry.status.state)).collect();
            if states != before {
                progress.suspend(|| if json { report::print_json(&entries) } else { report::print_table(&entries) });
                before = states;
            }
        }
    };
    stop.run_until_cancelled(report).await;
    drop(followers);
    app.outbox.finish_sends().await;
}
