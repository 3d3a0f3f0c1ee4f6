//! Turns an account's refresh token into access tokens, one refresh at a time.

use std::time::{Duration, Instant};

use oauth2::{RefreshToken, TokenResponse};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Mutex;

use super::TokenEndpoint;
use crate::config::PluginConfig;
use crate::error::{Error, Kind, Result};
use crate::secrets::{Keyring, Secret};

/// A token this near its end is not used.
const EXPIRY_MARGIN: Duration = Duration::from_secs(60);
const EXPIRED: &str = "The sign-in has expired or was revoked (invalid_grant). Google ends it after 7 days while the \
    app's consent screen is in Testing, and after a password change or six months without use.";

pub struct OAuth {
    pub endpoint: TokenEndpoint,
    pub refresh_token: Secret,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    access: Option<(SecretString, Option<Instant>)>,
    /// How and when the latest refresh failed.
    failure: Option<(Error, Instant)>,
}

impl OAuth {
    /// None for an account without `REFRESH_TOKEN`.
    pub fn configured(config: &PluginConfig, mail_host: Option<&str>) -> Result<Option<Self>> {
        let Some(refresh_token) = config.secrets.get("REFRESH_TOKEN").cloned() else { return Ok(None) };
        Ok(Some(Self {
            endpoint: TokenEndpoint::configured(config, mail_host)?,
            refresh_token,
            state: Mutex::default(),
        }))
    }

    /// Callers that wait together share one refresh, and its failure too. `rejected` is a token that did not work.
    pub async fn access_token(&self, keyring: &Keyring, rejected: Option<&SecretString>) -> Result<SecretString> {
        let asked = Instant::now();
        let mut state = self.state.lock().await;
        // A refusal of the grant is final, so it is not asked for again.
        if let Some((error, _)) =
            state.failure.as_ref().filter(|(error, when)| error.kind == Kind::Auth || *when > asked)
        {
            return Err(error.clone());
        }
        if let Some((token, expiry)) = &state.access
            && expiry.is_none_or(|expiry| Instant::now() < expiry)
            && rejected.is_none_or(|rejected| rejected.expose_secret() != token.expose_secret())
        {
            return Ok(token.clone());
        }
        let outcome = self.refresh(keyring).await;
        *state =
            State { access: outcome.clone().ok(), failure: outcome.clone().err().map(|error| (error, Instant::now())) };
        outcome.map(|(token, _)| token)
    }

    async fn refresh(&self, keyring: &Keyring) -> Result<(SecretString, Option<Instant>)> {
        let client = self.endpoint.client(keyring).await?;
        let renewal = keyring.renewal(&self.refresh_token).await?;
        let current = RefreshToken::new(renewal.token.expose_secret().into());
        let reply = client.exchange_refresh_token(&current).request_async(&self.endpoint).await;
        let reply = reply.map_err(|error| TokenEndpoint::failure(error, EXPIRED))?;
        if let Some(rotated) = reply.refresh_token().filter(|token| token.secret() != current.secret()) {
            renewal.keep(rotated.secret().as_str().into()).await;
        }
        let lifetime = reply.expires_in().map(|lifetime| lifetime - EXPIRY_MARGIN.min(lifetime / 2));
        let expiry = lifetime.and_then(|lifetime| Instant::now().checked_add(lifetime));
        Ok((reply.access_token().secret().as_str().into(), expiry))
    }
}
