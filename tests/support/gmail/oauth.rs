//! Google's sign-in for desktop programs: consent, the code with PKCE, and refresh.

use std::collections::HashMap;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use base64::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

use super::mailbox::new_id;
use super::wire::{Call, Params};

pub const CLIENT_ID: &str = "mailbay-tests.apps.example.test";
pub const CLIENT_SECRET: &str = "s3cret-of-the-client";
/// Part of every token and of the client's secret, so that one search finds any leak.
pub const TOKEN_MARK: &str = "s3cret";

#[derive(Clone, Debug, Default)]
pub enum Consent {
    /// Signs in as the `login_hint` and grants all that is asked for.
    #[default]
    Grant,
    /// Picks another account than the hinted one.
    GrantAs(String),
    /// Goes on with the boxes unticked.
    Untick,
    Deny,
}

#[derive(Default)]
pub struct SignIn {
    pub consent: Consent,
    pub rotates: bool,
    /// Each token's user.
    pub access_tokens: HashMap<String, String>,
    refresh_tokens: HashMap<String, String>,
    /// The user and the consent page's parameters, for each code.
    codes: HashMap<String, (String, Params)>,
}

impl SignIn {
    pub fn answer(&mut self, call: &Call) -> Response {
        let form = Params::parse(&call.body);
        let outcome = match (call.method.as_str(), call.path.as_str()) {
            ("GET", "/auth") => self.consent(call.query.clone()).map(IntoResponse::into_response),
            ("POST", "/token") => self.token(&form).map(|tokens| Json(tokens).into_response()),
            ("POST", "/introspect") => {
                let user = self.access_tokens.get(form.get("token"));
                let answer = user.map_or(json!({"active": false}), |user| json!({"active": true, "email": user}));
                Ok(Json(answer).into_response())
            }
            _ => Ok(StatusCode::NOT_FOUND.into_response()),
        };
        outcome.unwrap_or_else(|error| {
            let status = if error == "invalid_client" { StatusCode::UNAUTHORIZED } else { StatusCode::BAD_REQUEST };
            (status, Json(json!({"error": error, "error_description": "Bad Request"}))).into_response()
        })
    }

    pub fn new_refresh_token(&mut self, user: &str) -> String {
        let token = format!("1//{TOKEN_MARK}-refresh-{}", new_id());
        self.refresh_tokens.insert(token.clone(), user.into());
        token
    }

    pub fn revoke(&mut self, user: &str) {
        self.refresh_tokens.retain(|_, owner| owner != user);
        self.access_tokens.retain(|_, owner| owner != user);
    }

    fn consent(&mut self, asked: Params) -> Result<Redirect, &'static str> {
        let mut back = Url::parse(asked.get("redirect_uri")).map_err(|_| "redirect_uri_mismatch")?;
        require(matches!(back.host_str(), Some("127.0.0.1" | "localhost")), "redirect_uri_mismatch")?;
        require(asked.get("client_id") == CLIENT_ID, "invalid_client")?;
        require(
            asked.get("response_type") == "code" && asked.get("code_challenge_method") == "S256",
            "invalid_request",
        )?;
        back.query_pairs_mut().append_pair("state", asked.get("state"));
        let user = match &self.consent {
            Consent::Deny => {
                back.query_pairs_mut().append_pair("error", "access_denied");
                return Ok(Redirect::to(back.as_str()));
            }
            Consent::GrantAs(user) => user.clone(),
            Consent::Grant | Consent::Untick => asked.get("login_hint").into(),
        };
        let code = format!("4/{}", new_id());
        back.query_pairs_mut().append_pair("code", &code);
        self.codes.insert(code, (user, asked));
        Ok(Redirect::to(back.as_str()))
    }

    fn token(&mut self, form: &Params) -> Result<Value, &'static str> {
        require(form.get("client_id") == CLIENT_ID && form.get("client_secret") == CLIENT_SECRET, "invalid_client")?;
        let mut reply = json!({"token_type": "Bearer", "expires_in": 3599});
        let (user, gives_refresh_token) = match form.get("grant_type") {
            "authorization_code" => {
                let (user, asked) = self.codes.remove(form.get("code")).ok_or("invalid_grant")?;
                let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(form.get("code_verifier")));
                require(challenge == asked.get("code_challenge"), "invalid_grant")?;
                require(form.get("redirect_uri") == asked.get("redirect_uri"), "redirect_uri_mismatch")?;
                reply["scope"] =
                    json!(if matches!(self.consent, Consent::Untick) { "openid" } else { asked.get("scope") });
                (user, asked.get("access_type") == "offline" || asked.get("scope").contains("offline_access"))
            }
            "refresh_token" => {
                let user = self.refresh_tokens.get(form.get("refresh_token")).ok_or("invalid_grant")?.clone();
                if self.rotates {
                    self.refresh_tokens.remove(form.get("refresh_token"));
                }
                (user, self.rotates)
            }
            _ => return Err("unsupported_grant_type"),
        };
        if gives_refresh_token {
            reply["refresh_token"] = json!(self.new_refresh_token(&user));
        }
        let token = format!("ya29.{TOKEN_MARK}-access-{}", new_id());
        reply["access_token"] = json!(token);
        self.access_tokens.insert(token, user);
        Ok(reply)
    }
}

fn require(holds: bool, error: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(error) }
}
