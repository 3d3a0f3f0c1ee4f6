//! Turns an account's refresh token into access tokens, one refresh at a time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use oauth2::{RefreshToken, TokenResponse};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Mutex;

use super::token_endpoint::{Client, TokenEndpoint};
use crate::config::PluginConfig;
use crate::error::{Error, Kind, Result};
use crate::secrets::{Keyring, Secret};

/// A token this near its end is not used.
const EXPIRY_MARGIN: Duration = Duration::from_secs(60);
/// A refusal is nearly always final, but a mistake in the provider's console can be mended while we run.
const REFUSAL_PAUSE: Duration = Duration::from_secs(5 * 60);
const EXPIRED: &str = "The sign-in has expired or was revoked (invalid_grant). Google ends it after 7 days while the \
    app's consent screen is in Testing, and after a password change or six months without use.";

pub struct OAuth {
    pub endpoint: TokenEndpoint,
    pub refresh_token: Secret,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    access: Option<(SecretString, Option<Instant>)>,
    /// How and when the latest refresh failed.
    failure: Option<(Error, Instant)>,
}

impl OAuth {
    /// None for an account without `REFRESH_TOKEN`.
    pub fn configured(config: &PluginConfig, mail_host: Option<&str>) -> Result<Option<Arc<Self>>> {
        let Some(refresh_token) = config.secrets.get("REFRESH_TOKEN").cloned() else { return Ok(None) };
        let endpoint = TokenEndpoint::configured(config, mail_host)?;
        Ok(Some(Arc::new(Self { endpoint, refresh_token, state: Arc::default() })))
    }

    /// Callers that wait together share one refresh, and its failure too. `rejected` is a token that did not work.
    pub async fn access_token(
        self: &Arc<Self>,
        keyring: &Keyring,
        rejected: Option<&SecretString>,
    ) -> Result<SecretString> {
        let asked = Instant::now();
        let mut state = self.state.clone().lock_owned().await;
        if let Some((error, when)) = &state.failure
            && (*when > asked || (error.kind == Kind::Auth && when.elapsed() < REFUSAL_PAUSE))
        {
            return Err(error.clone());
        }
        if let Some((token, expiry)) = &state.access
            && expiry.is_none_or(|expiry| Instant::now() < expiry)
            && rejected.is_none_or(|rejected| rejected.expose_secret() != token.expose_secret())
        {
            return Ok(token.clone());
        }
        // A secret that does not open is no refusal, and must work as soon as its key is back.
        let client = self.endpoint.client(keyring).await?;
        keyring.open(&self.refresh_token).await?;
        // It outlives a call that runs out of time, since the reply may hold the only refresh token that still works.
        let (oauth, keyring) = (self.clone(), keyring.clone());
        let refresh = tokio::spawn(async move {
            let outcome = oauth.refresh(&client, &keyring).await;
            let failure = outcome.clone().err().map(|error| (error, Instant::now()));
            *state = State { access: outcome.clone().ok(), failure };
            outcome.map(|(token, _)| token)
        });
        refresh.await?
    }

    async fn refresh(&self, client: &Client, keyring: &Keyring) -> Result<(SecretString, Option<Instant>)> {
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
