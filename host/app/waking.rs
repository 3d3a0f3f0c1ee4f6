//! Tells the workflows in `MAILBAY_WAKE` of a mirror's new mail: each in order, and apart from the others.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use futures::future::join_all;

use super::followers::spawn;
use super::{App, Snapshot};
use crate::accounts::Account;
use crate::error::{Error, Kind, Result};
use crate::mirror::Mirror;
use crate::tools::Workflow;

const RETRIES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_secs(1))
    .with_max_delay(Duration::from_secs(5 * 60))
    .without_max_times();

impl App {
    /// Has the mirror keep new mail for the workflows that it wakes, and gives their names.
    pub async fn enrol(&self, mirror: &Mirror) -> Vec<String> {
        let snapshot = self.snapshot().await;
        let names: Vec<String> = snapshot.woken_by(mirror.account()).map(|it| it.plugin().name().into()).collect();
        if !names.is_empty()
            && let Err(error) = mirror.enrol(names.clone()).await
        {
            tracing::warn!(account = %mirror.account().name, "New mail may wake no workflow. {error}");
        }
        names
    }

    /// For the mail that has come so far, unless another process leads the mirror and so sees to that.
    pub async fn wake_once(&self, mirror: &Mirror) {
        let Some(_lead) = mirror.try_lead() else { return };
        let wake = async |name: String| {
            if let Err(error) = self.work_off(mirror, &name).await {
                tracing::warn!(account = %mirror.account().name, "The {name} plugin's new mail waits for the next run. {error}");
            }
        };
        join_all(self.enrol(mirror).await.into_iter().map(wake)).await;
    }

    pub(super) async fn keep_waking(self: Arc<Self>, mirror: Mirror) {
        let mut rebuilds = self.rebuilds.subscribe();
        let mut wakers = BTreeMap::new();
        loop {
            let names = self.enrol(&mirror).await;
            wakers.retain(|name, _| names.contains(name));
            for name in names {
                wakers.entry(name.clone()).or_insert_with(|| spawn(self.clone().wake_on_news(mirror.clone(), name)));
            }
            if rebuilds.changed().await.is_err() {
                return;
            }
        }
    }

    async fn wake_on_news(self: Arc<Self>, mirror: Mirror, name: String) {
        tracing::info!(account = %mirror.account().name, "New mail wakes the {name} plugin.");
        let mut checks = mirror.checks();
        let warn = |error: &Error, pause: Duration| {
            let seconds = pause.as_secs();
            tracing::warn!(account = %mirror.account().name, "The {name} plugin is woken again in {seconds} s. {error}");
        };
        loop {
            drop((|| self.work_off(&mirror, &name)).retry(RETRIES).notify(warn).await);
            if checks.changed().await.is_err() {
                return;
            }
        }
    }

    /// An error means that mail still waits.
    async fn work_off(&self, mirror: &Mirror, name: &str) -> Result<()> {
        // A mirror that has been made anew knows of no workflow.
        mirror.enrol(vec![name.into()]).await?;
        loop {
            let arrivals = mirror.arrivals_for(name).await?;
            if arrivals.is_empty() {
                return Ok(());
            }
            for arrival in arrivals {
                // Each mail meets the settings, the grant and the plugin file of its own moment.
                let snapshot = self.snapshot().await;
                let workflow = snapshot.woken_by(mirror.account()).find(|it| it.plugin().name() == name).cloned();
                let Some(workflow) = workflow else { return Ok(()) };
                // In a task of its own, so that a stop cannot cut a change to a mailbox in two.
                tokio::spawn(self.outbox.before_exit(wake(snapshot, workflow, mirror.clone(), arrival))).await??;
            }
        }
    }
}

async fn wake(snapshot: Arc<Snapshot>, workflow: Arc<Workflow>, mirror: Mirror, arrival: (i64, String)) -> Result<()> {
    let (name, (number, id)) = (workflow.plugin().name(), arrival);
    let service = snapshot.service().requested_by("new mail".into());
    match workflow.wake(service, mirror.account(), id.clone()).await {
        Err(error) if matches!(error.kind, Kind::Busy | Kind::Unreachable | Kind::Interrupted | Kind::Timeout) => {
            return Err(error);
        }
        Err(error) => {
            tracing::warn!(account = %mirror.account().name, "The {name} plugin failed on the new mail {id:?}. {error}");
        }
        Ok(()) => {}
    }
    mirror.note_woken(name, number).await
}

impl Snapshot {
    fn woken_by<'a>(&'a self, account: &'a Account) -> impl Iterator<Item = &'a Arc<Workflow>> {
        let listed = self.workflows.iter().filter(|it| self.settings.wake.contains(&it.plugin().manifest.name));
        listed.filter(|workflow| workflow.is_woken_by(account))
    }

    /// A warning for each name in `MAILBAY_WAKE` that no mail can wake.
    pub fn never_woken(&self) -> impl Iterator<Item = String> {
        self.settings.wake.iter().filter_map(|name| {
            Some(format!("{name} is in MAILBAY_WAKE, but nothing wakes it. {}", self.require_woken(name).err()?))
        })
    }

    fn require_woken(&self, name: &str) -> Result<()> {
        let Some(workflow) = self.workflows.iter().find(|workflow| workflow.plugin().name() == name) else {
            let listing = self.plugins.listings.iter().find(|listing| listing.name == name);
            let reason = listing.and_then(|listing| listing.reason.as_deref());
            return Err(Error::invalid("No workflow of that name is serving.")
                .suggest(reason.unwrap_or("See `mailbay plugin list`.")));
        };
        workflow.require_wakeable()?;
        if self.mirrored().iter().any(|mirror| workflow.is_woken_by(mirror.account())) {
            return Ok(());
        }
        Err(Error::misconfigured("No account that it may read is mirrored.").suggest("Set MAILBAY_MIRROR=true."))
    }
}
