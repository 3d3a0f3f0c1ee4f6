//! The shop. What there is to know of it is the triage plugin's to say.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::Value;

use super::answer::Answer;
use super::service;
use crate::agent::PLUGIN;
use crate::app::{App, Snapshot};
use crate::error::Error;
use crate::tools::Workflow;

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/{command}", post(command))
}

pub fn is_on(snapshot: &Snapshot) -> bool {
    triage(snapshot).is_some()
}

fn triage(snapshot: &Snapshot) -> Option<&Arc<Workflow>> {
    snapshot.workflows.iter().find(|workflow| workflow.plugin().name() == PLUGIN)
}

async fn command(State(app): State<Arc<App>>, Path(name): Path<String>, Json(arguments): Json<Value>) -> Answer {
    let snapshot = app.snapshot().await;
    let triage =
        triage(&snapshot).ok_or_else(|| Error::misconfigured("Triage is off.").suggest("Run `mailbay agent init`."))?;
    Ok(Json(triage.command(service(&snapshot), &name, &arguments).await?))
}
