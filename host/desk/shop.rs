//! The shop. What there is to know of it is the triage plugin's to say.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::Value;

use super::PERSON;
use super::answer::Answer;
use crate::agent::PLUGIN;
use crate::app::{App, Snapshot};
use crate::error::Error;

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/{command}", post(command))
}

pub fn is_on(snapshot: &Snapshot) -> bool {
    snapshot.workflows.iter().any(|workflow| workflow.plugin().name() == PLUGIN)
}

async fn command(State(app): State<Arc<App>>, Path(name): Path<String>, Json(arguments): Json<Value>) -> Answer {
    if !is_on(&*app.snapshot().await) {
        return Err(Error::misconfigured("Triage is off.").suggest("Run `mailbay agent init`.").into());
    }
    Ok(Json(app.run_command(PLUGIN, PERSON, &name, arguments).await?))
}
