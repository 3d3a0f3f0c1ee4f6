//! Asking for a login, proving it and saving it.
//!
//! Signing in again takes no settings, so the secrets that an account keeps can go only to the servers that it has.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::attempts::{Attempts, Person, given_up};
use super::editing::Editing;
use super::fields::{field, unfilled, with_labels};
use crate::app::App;
use crate::desk::answer::Answer;
use crate::error::Result;
use crate::onboarding::{Candidate, ClientFile, Front, LOGIN_SECRETS, Method, Preset, set_client};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Login {
    #[serde(default)]
    secrets: BTreeMap<String, String>,
    #[serde(default)]
    signs_in: bool,
    client_id: Option<String>,
    client_secret: Option<String>,
    /// The bytes of Google's JSON file.
    client_file: Option<Vec<u8>>,
}

impl Login {
    /// Settles how the account logs in, and sets its secrets. Nothing is sent yet.
    pub fn prepare(self, candidate: &mut Candidate, preset: Option<&Preset>) -> Result<Method> {
        let method =
            Method::choose(candidate, self.secrets.keys().cloned().collect(), self.signs_in, preset, Front::Desk)?;
        if method.needs_client {
            let filled = |text: Option<String>| text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
            let client = match (self.client_file, filled(self.client_id)) {
                (Some(bytes), _) => Some(ClientFile::parse(&bytes, "That file")?),
                (None, Some(client_id)) => Some(ClientFile { client_id, client_secret: None }),
                (None, None) if candidate.has("CLIENT_ID") => None,
                (None, None) => return Err(unfilled("CLIENT_ID").suggest("Fill it in, or choose the client's file.")),
            };
            set_client(candidate, client, filled(self.client_secret))?;
        }
        for key in &method.typed {
            let secret = self.secrets.get(key).filter(|secret| !secret.is_empty()).ok_or_else(|| unfilled(key))?;
            candidate.set(key, secret.as_str())?;
        }
        Ok(method)
    }
}

/// What to ask for, when `usual` is how the account logs in unless the person chooses otherwise.
pub fn questions(candidate: &Candidate, usual: &Method) -> Value {
    let settings = &candidate.manifest.settings;
    let declares = |key: &str| settings.iter().any(|setting| setting.key == key);
    let is_typed = |key: &str| usual.typed.iter().any(|typed| typed == key);
    let ways = ["PASS", "TOKEN"].into_iter().filter(|key| !usual.only_oauth && (declares(key) || is_typed(key)));
    let others = settings.iter().map(|setting| setting.key.as_str());
    let others =
        others.filter(|key| candidate.keys.is_secret(key) && !LOGIN_SECRETS.contains(key) && *key != "CLIENT_SECRET");
    json!({
        "ways": ways.map(|key| field(candidate, key, true)).collect::<Value>(),
        "usualWay": LOGIN_SECRETS.into_iter().find(|key| is_typed(key)),
        "maySignIn": usual.signs_in || declares("REFRESH_TOKEN"),
        "hasClient": candidate.has("CLIENT_ID"),
        "otherSecrets": others.map(|key| field(candidate, key, is_typed(key))).collect::<Value>(),
    })
}

pub async fn form(State(app): State<Arc<App>>, Path(name): Path<String>) -> Answer {
    let editing = Editing::begin(&app).await?;
    let mut candidate = editing.existing(&name)?;
    let usual = Method::choose(&mut candidate, Vec::new(), false, None, Front::Desk)?;
    Ok(Json(json!({ "destinations": candidate.destinations()?, "login": questions(&candidate, &usual) })))
}

pub async fn renew(
    State(app): State<Arc<App>>,
    Extension(attempts): Extension<Arc<Attempts>>,
    Path(name): Path<String>,
    Json(login): Json<Login>,
) -> Answer {
    let work = |person| async move {
        let editing = Editing::begin(&app).await?;
        let mut candidate = editing.existing(&name)?;
        let method = login.prepare(&mut candidate, None)?;
        finish(&editing, candidate, method, person).await
    };
    attempts.run(work).await
}

/// The person can give up until the saving begins.
pub async fn finish(editing: &Editing, mut candidate: Candidate<'_>, method: Method, person: Person) -> Result<Value> {
    let Person { consent_page, gives_up } = person;
    let proof = async {
        let show = |page: &url::Url| drop(consent_page.send(page.to_string()));
        method.sign_in(&mut candidate, &editing.snapshot, 0, show).await?;
        method.prove(&candidate, false).await
    };
    let proof = gives_up.run_until_cancelled(proof).await.ok_or_else(given_up)?;
    // A fault in sending shows in the account's check, which follows.
    proof.map_err(|error| with_labels(error, &candidate, &editing.snapshot.settings.variables))?;
    let answer = json!({ "name": candidate.name });
    editing.save(candidate).await.map(|_| answer)
}
