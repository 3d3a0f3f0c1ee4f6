//! Everything that a plugin can reach. What is not handed in here does not exist for it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use serde_json::Value;
use tokio::time::Instant;

use super::abi::{Question, Request, Response, SendOptions};
use super::cache::Cache;
use crate::error::{Error, Result};
use crate::net::{Batch, Wire};
use crate::store::Entries;

/// What the instances of one account, or of one workflow, have between them.
#[derive(Default)]
pub struct Belongings {
    pub(super) plugin: String,
    pub(super) account: Option<String>,
    pub(super) settings: BTreeMap<String, String>,
    pub(super) config_folder: Option<PathBuf>,
    pub(super) entries: Option<Entries>,
    pub(super) cache: Mutex<Cache>,
}

impl Belongings {
    pub fn new(
        plugin: &str,
        account: Option<&str>,
        settings: BTreeMap<String, String>,
        config_folder: PathBuf,
        entries: Entries,
    ) -> Self {
        Self {
            plugin: plugin.into(),
            account: account.map(Into::into),
            settings,
            config_folder: Some(config_folder),
            entries: Some(entries),
            cache: Mutex::default(),
        }
    }
}

/// What holds for one call into a plugin.
#[derive(Clone)]
pub struct Call {
    pub deadline: Instant,
    pub powers: Arc<dyn Powers>,
}

impl Call {
    pub(super) fn powerless(deadline: Instant) -> Self {
        struct Powerless;
        impl Powers for Powerless {}
        Self { deadline, powers: Arc::new(Powerless) }
    }
}

/// The imports that reach outside the sandbox. Each is refused unless the caller provides it.
#[async_trait]
pub trait Powers: Send + Sync {
    async fn connect(&self, _protocol: &str) -> Result<Wire> {
        refuse("open connections")
    }

    async fn http(&self, _request: &Request, _batch: &Batch) -> Result<Response> {
        refuse("use HTTP")
    }

    async fn begin_commit(&self) -> Result<()> {
        refuse("commit")
    }

    async fn abandon_commit(&self) {}

    async fn mail_call(&self, _tool: &str, _arguments: Value) -> Result<Value> {
        refuse("use the mail service")
    }

    async fn mail_ids(&self, _arguments: Value, _limit: u32) -> Result<Vec<String>> {
        refuse("use the mail service")
    }

    async fn mail_send(&self, _arguments: Value, _options: SendOptions) -> Result<Value> {
        refuse("use the mail service")
    }

    async fn mail_status(&self, _once: &str) -> Result<Option<Value>> {
        refuse("use the mail service")
    }

    fn has_model(&self) -> bool {
        false
    }

    async fn ask_model(&self, _question: Question) -> Result<Value> {
        refuse("use the model")
    }
}

fn refuse<T>(what: &str) -> Result<T> {
    Err(Error::denied(format!("A plugin of this kind cannot {what}, or not in this call.")))
}
