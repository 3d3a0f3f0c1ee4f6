//! All outgoing mail is stored here before it leaves, and leaves at most once.
//!
//! ```text
//! new ─▶ held ─▶ rejected          sending ─▶ sent
//!  │      │                           ├─────▶ unknown ─▶ sent or failed, as a person resolves it
//!  └──────┴────▶ sending              └─────▶ failed ──▶ held or sending, if asked for again
//! ```
//!
//! Every step is one transaction. Whoever moves an item to `sending` holds a [`lease::Lease`] until
//! it is done, by which other processes tell a live sender from a dead one.

mod decisions;
mod delivery;
mod guards;
mod item;
mod lease;
mod opened;
mod submission;

use std::path::PathBuf;

pub use item::{Details, Event, Item, Original, Status};
pub use opened::Opened;
pub use submission::{Identity, NewMail};
use tokio_util::task::TaskTracker;

use crate::store::Store;

#[derive(Clone)]
pub struct Outbox {
    store: Store,
    locks: PathBuf,
    sends: TaskTracker,
}

impl Outbox {
    pub fn new(store: Store, locks: PathBuf) -> Self {
        Self { store, locks, sends: TaskTracker::new() }
    }

    /// Marks work that [`finish_sends`](Self::finish_sends) waits for.
    pub fn before_exit<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        self.sends.track_future(work)
    }

    /// Call before the process exits.
    pub async fn finish_sends(&self) {
        self.sends.close();
        self.sends.wait().await;
    }
}
