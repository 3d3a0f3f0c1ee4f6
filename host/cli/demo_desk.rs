//! Gives the demo's desk something to show, by doing once what the agent and an assistant would do.

use std::path::Path;
use std::process::Stdio;

use serde_json::Value;
use tokio::process::Command;

use super::terminal;
use crate::agent::PLUGIN;
use crate::app::{App, Snapshot};
use crate::error::{Error, Result};

/// An assistant's calls, each a tool and its arguments. None of them asks a model.
const CALLS: &str = include_str!("../../plugins/demo/desk.json");
const MODEL_SETTINGS: [&str; 2] = ["MAILBAY_MODEL", "GEMINI_API_KEY"];

/// Does nothing outside the demo. A failure leaves the desk emptier, and the next start tries again.
pub async fn prepare(app: &App) {
    let (snapshot, done) = (app.snapshot().await, app.home.database().with_file_name("desk-prepared"));
    let has_triage = snapshot.workflows.iter().any(|workflow| workflow.plugin().name() == PLUGIN);
    if !snapshot.settings.demo || snapshot.settings.read_only || !has_triage || done.exists() {
        return;
    }
    terminal::print_note("Handling the sample mail, so that the desk has something to show.");
    if let Err(error) = fill(&snapshot, &done).await {
        tracing::warn!("The demo's desk lacks some of its samples. {error}");
    }
}

async fn fill(snapshot: &Snapshot, done: &Path) -> Result<()> {
    let failed = |error: std::io::Error| Error::other(format!("{error}."));
    // The agent reads this empty file instead of the user's settings, which may name a model.
    let no_settings = done.with_extension("env");
    std::fs::write(&no_settings, "").map_err(failed)?;
    let mut agent = Command::new(std::env::current_exe().map_err(failed)?);
    agent.arg("--env-file").arg(&no_settings).args(["--demo", "agent", "--json"]);
    for name in snapshot.settings.variables.names() {
        if MODEL_SETTINGS.iter().any(|start| name.starts_with(start)) {
            agent.env_remove(name);
        }
    }
    let pass = agent.stdin(Stdio::null()).kill_on_drop(true).output().await.map_err(failed)?;
    if !pass.status.success() {
        return Err(Error::other("The agent did not finish.").suggest("`mailbay --demo agent` tells why."));
    }
    for (tool, arguments) in serde_json::from_str::<Vec<(String, Value)>>(CALLS)? {
        snapshot.toolbox().call(snapshot.service(), &tool, arguments).await.transpose()?;
    }
    std::fs::rename(no_settings, done).map_err(failed)
}
