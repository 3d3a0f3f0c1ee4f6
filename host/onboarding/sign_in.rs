//! Signing in through the browser: OAuth's authorization code, with PKCE.

use std::net::Ipv4Addr;
use std::path::Path;

use oauth2::basic::BasicTokenResponse;
use oauth2::{AuthUrl, AuthorizationCode, CsrfToken, PkceCodeChallenge, RedirectUrl, Scope, TokenResponse};
use secrecy::SecretString;
use serde::Deserialize;
use tokio::net::TcpListener;
use url::Url;

use super::{Front, presets, redirect};
use crate::config::PluginConfig;
use crate::error::{Error, Kind, Result};
use crate::net::{TokenEndpoint, secure_url};
use crate::secrets::Keyring;

pub struct SignIn<'a> {
    pub config: &'a PluginConfig,
    pub keyring: &'a Keyring,
    pub scopes: Vec<String>,
    /// Whom the consent page suggests.
    pub address: Option<&'a str>,
    /// Zero for any free port.
    pub port: u16,
    pub front: Front,
}

impl SignIn<'_> {
    /// `show` brings the consent page to the user. Gives the refresh token.
    pub async fn run(self, show: impl FnOnce(&Url)) -> Result<SecretString> {
        let page = self.config.get("AUTH_URL").and_then(secure_url);
        let page = page.ok_or_else(|| self.config.unusable("AUTH_URL", "the https address of the sign-in page"))?;
        let endpoint = TokenEndpoint::configured(self.config, None)?;
        let (listener, back) = listen(presets::redirect_host(page.host_str()), self.port).await?;
        let extras = presets::sign_in_parameters(&page, &self.scopes);
        let client = endpoint.client(self.keyring).await?.set_auth_uri(AuthUrl::from_url(page)).set_redirect_uri(back);

        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let extras = extras.iter().copied().chain(self.address.map(|address| ("login_hint", address)));
        let request = client.authorize_url(CsrfToken::new_random).set_pkce_challenge(challenge);
        let request = request.add_scopes(self.scopes.iter().cloned().map(Scope::new));
        let (url, state) = extras.fold(request, |request, (name, value)| request.add_extra_param(name, value)).url();
        show(&url);

        let code = AuthorizationCode::new(redirect::receive(listener, state.secret(), self.front).await?);
        let reply = client.exchange_code(code).set_pkce_verifier(verifier).request_async(&endpoint).await;
        let expired = "The code from the browser has expired or was used before. Sign in again.";
        self.refresh_token(&reply.map_err(|error| TokenEndpoint::failure(error, expired))?)
    }

    fn refresh_token(&self, reply: &BasicTokenResponse) -> Result<SecretString> {
        // Naming no scopes means granting all. `offline_access` shows in the refresh token alone.
        let is_granted = |asked: &str| {
            asked == "offline_access"
                || reply.scopes().is_none_or(|all| all.iter().any(|one| one.eq_ignore_ascii_case(asked)))
        };
        if let Some(missing) = self.scopes.iter().find(|scope| !is_granted(scope)) {
            return Err(Error::new(Kind::Auth, format!("The permission {missing} was not granted."))
                .suggest("Sign in again, and tick every box on the consent page."));
        }
        reply.refresh_token().map(|token| token.secret().as_str().into()).ok_or_else(|| {
            Error::new(Kind::Auth, "The server gave no refresh token, so the sign-in would not last.").suggest(
                self.front
                    .says("Add offline_access to the scopes, with --scope.", "Add offline_access to OAUTH_SCOPES."),
            )
        })
    }
}

async fn listen(host: &str, port: u16) -> Result<(TcpListener, RedirectUrl)> {
    let failed = |error: &dyn std::fmt::Display| {
        Error::other(format!("Cannot listen for the browser: {error}.")).suggest("Choose another --redirect-port.")
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| failed(&error))?;
    let port = listener.local_addr().map_err(|error| failed(&error))?.port();
    Ok((listener, RedirectUrl::new(format!("http://{host}:{port}/")).map_err(|error| failed(&error))?))
}

/// The OAuth client in the file that Google Cloud offers for download. Its URLs are not used, so that a file
/// cannot send the sign-in elsewhere.
#[derive(Deserialize)]
pub struct ClientFile {
    pub client_id: String,
    pub client_secret: Option<String>,
}

impl ClientFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|error| Error::file("read", path, error))?;
        Self::parse(&bytes, &path.display().to_string())
    }

    pub fn parse(bytes: &[u8], file_name: &str) -> Result<Self> {
        let file: serde_json::Value = serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0).unwrap_or_default();
        Self::deserialize(&file["installed"]).map_err(|_| {
            let kind = match file["type"].as_str() {
                _ if file["web"].is_object() => "is for a web application",
                Some("service_account") => "is a service account's key",
                _ => "holds no OAuth client",
            };
            Error::invalid(format!("{file_name} {kind}."))
                .suggest("In Google Cloud, create an OAuth client of the type Desktop app, and download its JSON.")
        })
    }
}
