//! One plugin file: what it says about itself, and its code, compiled when first needed.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::FutureExt;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use wasmtime::component::InstancePre;

use super::instance::{Instance, State};
use super::{Belongings, Call, Engine, disk_cache};
use crate::abi::Manifest;
use crate::abi::bindings::exports::mailbay::plugin as exports;
use crate::digest::fingerprint;
use crate::error::{Error, Result};

pub const MAX_PLUGIN_BYTES: u64 = 64 << 20;
const DESCRIBE_TIME: Duration = Duration::from_secs(5);

pub struct Plugin {
    pub manifest: Manifest,
    pub abilities: Vec<Ability>,
    /// The names of its starter files.
    pub starter_files: Vec<String>,
    pub(super) code: Arc<Code>,
}

/// An exported interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ability {
    Mailbox,
    Index,
    Threads,
    Organise,
    Drafts,
    Send,
    Changes,
    Push,
    Tools,
    Documents,
    Starter,
    Wake,
}

pub(super) struct Code {
    pub engine: Arc<Engine>,
    bytes: Cow<'static, [u8]>,
    hash: String,
    linked: OnceLock<Result<InstancePre<State>>>,
}

/// Cached by the file's hash, so that a start compiles and runs nothing.
type Description = (Manifest, Vec<Ability>, Vec<String>);

impl Plugin {
    pub async fn load(engine: Arc<Engine>, bytes: Cow<'static, [u8]>) -> Result<Self> {
        let hash = fingerprint([env!("CARGO_PKG_VERSION").as_bytes(), &bytes]);
        let code = Arc::new(Code { engine, bytes, hash, linked: OnceLock::new() });
        let cached = disk_cache::read(&code.description_file()).and_then(|json| serde_json::from_slice(&json).ok());
        let (manifest, abilities, starter_files) = match cached {
            Some(description) => description,
            None => code.describe().await?,
        };
        Ok(Self { manifest, abilities, starter_files, code })
    }

    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    pub fn can(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }

    pub fn is_provider(&self) -> bool {
        self.can(Ability::Mailbox)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.code.hash == other.code.hash
    }

    pub async fn read_starter_files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        self.code.read_starter_files().await
    }
}

impl Code {
    /// Compiles off the async workers, and goes on even if the caller gives up.
    pub async fn linked(self: &Arc<Self>) -> Result<InstancePre<State>> {
        if let Some(linked) = self.linked.get() {
            return linked.clone();
        }
        let code = self.clone();
        tokio::task::spawn_blocking(move || {
            code.linked.get_or_init(|| code.engine.link(&code.bytes, &code.hash)).clone()
        })
        .await?
    }

    async fn describe(self: &Arc<Self>) -> Result<Description> {
        let abilities = abilities(&self.linked().await?)?;
        let manifest = self.without_rights(async |instance| instance.describe().await).await?;
        let files = if abilities.contains(&Ability::Starter) { self.read_starter_files().await? } else { Vec::new() };
        let description = (manifest, abilities, files.into_iter().map(|(name, _)| name).collect());
        if let Err(error) = disk_cache::write(&self.description_file(), serde_json::to_vec(&description)?) {
            tracing::debug!("{error}");
        }
        Ok(description)
    }

    async fn read_starter_files(self: &Arc<Self>) -> Result<Vec<(String, Vec<u8>)>> {
        self.without_rights(async |instance| instance.starter_files().await).await
    }

    async fn without_rights<T>(
        self: &Arc<Self>,
        ask: impl AsyncFnOnce(&mut Instance) -> wasmtime::Result<T>,
    ) -> Result<T> {
        let linked = self.linked().await?;
        let call = Call::powerless(Instant::now() + DESCRIBE_TIME);
        let answer = async { ask(&mut Instance::new(&linked, Arc::new(Belongings::default()), &call).await?).await };
        let answer = tokio::time::timeout_at(call.deadline, self.engine.interruptible(answer.map(Ok))).await;
        let answer = answer.map_err(|_| Error::other("It did not describe itself within 5 s."))??;
        answer.map_err(|trap| Error::other(format!("It failed while describing itself: {}.", trap.root_cause())))
    }

    fn description_file(&self) -> PathBuf {
        // A release that knows fewer abilities may share the cache.
        self.engine.cache_folder.join("manifests").join(format!("{}-{}", self.hash, Ability::Wake as u8))
    }
}

fn abilities(linked: &InstancePre<State>) -> Result<Vec<Ability>> {
    let incompatible = |error: wasmtime::Error| {
        Error::other(format!("It does not fit the interface mailbay:plugin@1.0.0: {error:#}."))
            .suggest("Build it against this release's WIT or SDK.")
    };
    exports::plugin::GuestIndices::new(linked).map_err(incompatible)?;
    let probes = [
        (Ability::Mailbox, exports::mailbox::GuestIndices::new(linked).is_ok()),
        (Ability::Index, exports::index::GuestIndices::new(linked).is_ok()),
        (Ability::Threads, exports::threads::GuestIndices::new(linked).is_ok()),
        (Ability::Organise, exports::organise::GuestIndices::new(linked).is_ok()),
        (Ability::Drafts, exports::drafts::GuestIndices::new(linked).is_ok()),
        (Ability::Send, exports::send::GuestIndices::new(linked).is_ok()),
        (Ability::Changes, exports::changes::GuestIndices::new(linked).is_ok()),
        (Ability::Push, exports::push::GuestIndices::new(linked).is_ok()),
        (Ability::Wake, exports::wake::GuestIndices::new(linked).is_ok()),
        (Ability::Tools, exports::tools::GuestIndices::new(linked).is_ok()),
        (Ability::Documents, exports::documents::GuestIndices::new(linked).is_ok()),
        (Ability::Starter, exports::starter::GuestIndices::new(linked).is_ok()),
    ];
    Ok(probes.into_iter().filter_map(|(ability, exported)| exported.then_some(ability)).collect())
}
