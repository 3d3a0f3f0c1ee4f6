//! Turns an account's refresh token into access tokens, one refresh at a time.

use std::time::{Duration, Instant};

use oauth2::basic::{BasicClient, BasicErrorResponseType};
use oauth2::{AuthType, ClientId, ClientSecret, RefreshToken, RequestTokenError, TokenResponse, TokenUrl};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Mutex;
use url::Url;

use super::{Authorization, HttpClient, Trust, secure_url};
use crate::config::PluginConfig;
use crate::error::{Error, Kind, Result};
use crate::runtime::abi::Request;
use crate::secrets::{Keyring, Secret};

/// A token this near its end is not used.
const EXPIRY_MARGIN: Duration = Duration::from_secs(60);

pub struct OAuth {
    pub token_url: Url,
    client_id: String,
    client_secret: Option<Secret>,
    pub refresh_token: Secret,
    http: HttpClient,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    access: Option<(SecretString, Option<Instant>)>,
    /// A refresh token that the server gave in place of the configured one.
    rotated: Option<SecretString>,
    /// A refusal of the grant is final, so it is not asked for again.
    refusal: Option<Error>,
}

impl OAuth {
    /// None for an account without `REFRESH_TOKEN`. `trust`'s pin is for `pinned_host` alone.
    pub fn configured(config: &PluginConfig, trust: &Trust, pinned_host: Option<&str>) -> Result<Option<Self>> {
        let Some(refresh_token) = config.secrets.get("REFRESH_TOKEN").cloned() else { return Ok(None) };
        let token_url = config.get("TOKEN_URL").and_then(secure_url);
        let token_url =
            token_url.ok_or_else(|| config.unusable("TOKEN_URL", "the https address of the token endpoint"))?;
        let client_id = config.get("CLIENT_ID").ok_or_else(|| config.unusable("CLIENT_ID", "the OAuth client's id"))?;
        let trust = if token_url.host_str() == pinned_host { trust.clone() } else { trust.unpinned() };
        Ok(Some(Self {
            token_url,
            client_id: client_id.into(),
            client_secret: config.secrets.get("CLIENT_SECRET").cloned(),
            refresh_token,
            http: HttpClient::new(trust),
            state: Mutex::default(),
        }))
    }

    /// Callers whose token was `rejected` share one refresh: all but the first find that it has been replaced.
    pub async fn access_token(&self, keyring: &Keyring, rejected: Option<&SecretString>) -> Result<SecretString> {
        let mut state = self.state.lock().await;
        if let Some(refusal) = &state.refusal {
            return Err(refusal.clone());
        }
        if let Some((token, expiry)) = &state.access
            && expiry.is_none_or(|expiry| Instant::now() < expiry)
            && rejected.is_none_or(|rejected| rejected.expose_secret() != token.expose_secret())
        {
            return Ok(token.clone());
        }
        self.refresh(keyring, &mut state).await
    }

    async fn refresh(&self, keyring: &Keyring, state: &mut State) -> Result<SecretString> {
        let mut client = BasicClient::new(ClientId::new(self.client_id.clone()))
            .set_auth_type(AuthType::RequestBody)
            .set_token_uri(TokenUrl::from_url(self.token_url.clone()));
        if let Some(secret) = &self.client_secret {
            client = client.set_client_secret(ClientSecret::new(keyring.open(secret).await?.expose_secret().into()));
        }
        let refresh_token = match &state.rotated {
            Some(token) => token.clone(),
            None => keyring.open(&self.refresh_token).await?,
        };
        let refresh_token = RefreshToken::new(refresh_token.expose_secret().into());
        let http = self.http.clone();
        let transport = move |request| exchange(http.clone(), request);
        let reply = client.exchange_refresh_token(&refresh_token).request_async(&transport).await;
        let reply = reply.map_err(|error| match error {
            RequestTokenError::Request(error) => error,
            RequestTokenError::ServerResponse(response) => state.refusal.insert(refusal(response.error())).clone(),
            _ => Error::new(Kind::Unreachable, "The token endpoint's answer makes no sense.")
                .suggest("Check the account's TOKEN_URL."),
        })?;

        let token = SecretString::from(reply.access_token().secret().as_str());
        let lifetime = reply.expires_in().map(|lifetime| lifetime - EXPIRY_MARGIN.min(lifetime / 2));
        state.access = Some((token.clone(), lifetime.and_then(|lifetime| Instant::now().checked_add(lifetime))));
        if let Some(rotated) = reply.refresh_token() {
            state.rotated = Some(rotated.secret().as_str().into());
        }
        Ok(token)
    }
}

/// Carries the oauth2 crate's request over our client.
pub async fn exchange(http: HttpClient, request: oauth2::HttpRequest) -> Result<oauth2::HttpResponse> {
    let (head, body) = request.into_parts();
    let headers = head.headers.iter().filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into())));
    let request =
        Request { method: head.method.to_string(), url: head.uri.to_string(), headers: headers.collect(), body };
    let response = http.send(&request, &Authorization::None).await?;
    if matches!(response.status, 429 | 500..) {
        return Err(Error::new(Kind::Busy, format!("The token endpoint is failing (HTTP {}).", response.status)));
    }
    let answer = oauth2::http::Response::builder().status(response.status).body(response.body);
    answer.map_err(|error| Error::other(error.to_string()))
}

fn refusal(code: &BasicErrorResponseType) -> Error {
    let message = match code {
        BasicErrorResponseType::InvalidGrant => {
            "The sign-in has expired or was revoked (invalid_grant). Google ends it after 7 days while the app's \
             consent screen is in Testing, and after a password change or six months without use."
        }
        BasicErrorResponseType::InvalidClient | BasicErrorResponseType::UnauthorizedClient => {
            "The OAuth client was refused: its CLIENT_ID or CLIENT_SECRET is wrong, or the client was deleted."
        }
        _ => "The token endpoint refused to renew the sign-in.",
    };
    Error::new(Kind::Auth, message)
}
