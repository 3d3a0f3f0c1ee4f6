//! The way from the command line to the triage plugin's commands.

use std::sync::Arc;

use serde_json::Value;

use crate::agent::PLUGIN;
use crate::app::App;
use crate::cli::{Context, finish_sends_on_signal};
use crate::error::{Error, Result};

pub struct Shop {
    pub app: Arc<App>,
    /// Whether `--json` was given.
    pub json: bool,
}

impl Shop {
    pub async fn open(context: Context, url: Option<String>, json: bool) -> Result<Self> {
        require_local(url.as_deref())?;
        let app = context.open().await?;
        finish_sends_on_signal(&app);
        Ok(Self { app, json })
    }

    pub async fn command(&self, name: &str, arguments: Value) -> Result<Value> {
        let result = self.app.run_command(PLUGIN, "the command line", name, arguments).await;
        self.app.outbox.finish_sends().await;
        result
    }
}

pub fn require_local(url: Option<&str>) -> Result<()> {
    let refusal =
        || Error::invalid("No customer's records are reachable over --url.").suggest("Run this on the server.");
    url.map_or(Ok(()), |_| Err(refusal()))
}
