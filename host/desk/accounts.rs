//! Accounts: how each stands, adding one, and signing in again.

mod adding;
mod attempts;
mod checks;
mod editing;
mod fields;
mod login;

use std::sync::Arc;

use attempts::Attempts;
use axum::extract::{Path, State};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use checks::Checks;
use editing::Editing;
use futures::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use super::answer::Answer;
use crate::accounts::Account;
use crate::app::{App, Snapshot};
use crate::config::{Source, Variables};
use crate::onboarding::{Candidate, Front, command_entry, mirror, slow_filling};
use crate::runtime::Ability;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Switch {
    is_on: bool,
}

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(list).post(adding::add))
        .route("/plan", post(adding::plan))
        .route("/attempts/{id}", get(attempts::outcome))
        .route("/attempts/{id}/cancel", post(attempts::cancel))
        .route("/{name}/login", get(login::form).post(login::renew))
        .route("/{name}/check", post(check))
        .route("/{name}/mirror", post(switch_mirror))
        .route("/{name}/remove", post(remove))
        .layer(Extension(Arc::new(Checks::default())))
        .layer(Extension(Arc::new(Attempts::default())))
}

/// Waits for no server.
async fn list(State(app): State<Arc<App>>, Extension(checks): Extension<Arc<Checks>>) -> Answer {
    let snapshot = app.snapshot().await;
    let accounts = join_all(snapshot.accounts.iter().map(|account| entry(&app, &snapshot, &checks, account))).await;
    let serving = snapshot.plugins.serving.values().map(|serving| &serving.plugin);
    let providers = serving.filter(|plugin| plugin.is_provider() && plugin.name() != "demo");
    let provider_entries: Value =
        providers.map(|plugin| json!({ "name": plugin.name(), "description": plugin.manifest.description })).collect();
    Ok(Json(json!({
        "accounts": accounts,
        "providers": provider_entries,
        "passedOver": snapshot.warnings.iter().filter(|warning| warning.starts_with("EMAIL_")).collect::<Vec<_>>(),
        "assistantEntry": command_entry(Source::of_process().demo, &snapshot.settings).ok(),
    })))
}

async fn entry(app: &App, snapshot: &Snapshot, checks: &Checks, account: &Arc<Account>) -> Value {
    let environment = Variables::from_environment();
    let is_in_environment =
        Candidate::existing(app, snapshot, &account.name).is_ok_and(|Candidate { keys, .. }| {
            keys.all().flat_map(|key| keys.spellings(key)).any(|own| environment.names().any(|name| name == own))
        });
    let mirror = snapshot.mirrors.status(account, &snapshot.settings).await;
    json!({
        "name": account.name,
        "provider": account.kind,
        "address": account.known_address(),
        "host": account.tag().host,
        "isInEnvironment": is_in_environment,
        "check": checks.of(account, snapshot),
        "canBeMirrored": account.provider().is_ok_and(|provider| provider.can(Ability::Changes)),
        "mirror": mirror,
        "mirrorNote": slow_filling(&account.kind),
    })
}

async fn check(
    State(app): State<Arc<App>>,
    Extension(checks): Extension<Arc<Checks>>,
    Path(name): Path<String>,
) -> Answer {
    checks.forget(&*app.snapshot().await.accounts.named(&name)?);
    Ok(Json(json!({})))
}

async fn switch_mirror(
    State(app): State<Arc<App>>,
    Path(name): Path<String>,
    Json(Switch { is_on }): Json<Switch>,
) -> Answer {
    let editing = Editing::begin(&app).await?;
    let (account, mut candidate) = (editing.snapshot.accounts.named(&name)?, editing.existing(&name)?);
    mirror::set(&mut candidate, &editing.snapshot, is_on, Front::Desk)?;
    if is_on {
        mirror::is_on(&candidate, &editing.snapshot)?;
    }
    let saved = editing.save(candidate).await?;
    if !is_on {
        mirror::erase(&account, &saved).await?;
    }
    Ok(Json(json!({})))
}

async fn remove(State(app): State<Arc<App>>, Path(name): Path<String>) -> Answer {
    let editing = Editing::begin(&app).await?;
    let (account, mut candidate) = (editing.snapshot.accounts.named(&name)?, editing.existing(&name)?);
    candidate.unset_all();
    let saved = editing.save(candidate).await?;
    mirror::erase(&account, &saved).await?;
    Ok(Json(json!({})))
}
