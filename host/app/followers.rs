//! Follows the mirrors in the background, starting and stopping as settings and plugins change.

use std::sync::Arc;

use tokio_util::task::AbortOnDropHandle;

use super::{App, Snapshot};
use crate::mirror::Mirror;

/// A task that ends when this is dropped.
pub type Task = AbortOnDropHandle<()>;

pub(super) fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Task {
    AbortOnDropHandle::new(tokio::spawn(work))
}

impl App {
    /// Follows every mirror, or only that of the account with this name, whenever no other process does.
    pub fn follow_mirrors(self: &Arc<Self>, only: Option<String>) -> Task {
        let app = self.clone();
        spawn(async move {
            let mut rebuilds = app.rebuilds.subscribe();
            let mut followers: Vec<(Mirror, Task)> = Vec::new();
            loop {
                let mut wanted = app.snapshot().await.mirrored();
                wanted.retain(|mirror| only.as_ref().is_none_or(|only| *only == mirror.account().name));
                followers.retain(|(followed, _)| wanted.iter().any(|mirror| mirror.is_same_as(followed)));
                wanted.retain(|mirror| !followers.iter().any(|(followed, _)| mirror.is_same_as(followed)));
                followers.extend(wanted.into_iter().map(|mirror| (mirror.clone(), spawn(app.clone().follow(mirror)))));
                if rebuilds.changed().await.is_err() {
                    return;
                }
            }
        })
    }

    async fn follow(self: Arc<Self>, mirror: Mirror) {
        // The process that leads now may have other settings. It then keeps the new mail for this one.
        self.enrol(&mirror).await;
        let lead = mirror.lead().await;
        self.enrol(&mirror).await;
        let _waking = spawn(self.keep_waking(mirror.clone()));
        mirror.follow(&lead).await;
    }
}

impl Snapshot {
    /// The mirrors that are turned on, and can work.
    pub fn mirrored(&self) -> Vec<Mirror> {
        self.accounts.iter().filter_map(|account| self.mirrors.of(account, &self.settings).ok()?).collect()
    }
}
