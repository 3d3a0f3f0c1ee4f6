//! An account's OAuth client and the server that gives it tokens.

use futures::future::BoxFuture;
use oauth2::basic::{BasicClient, BasicErrorResponseType, BasicRequestTokenError};
use oauth2::{
    AsyncHttpClient, AuthType, ClientId, ClientSecret, EndpointNotSet, EndpointSet, RequestTokenError, TokenUrl,
};
use secrecy::ExposeSecret;
use url::Url;

use super::{Authorization, HttpClient, Trust, microsoft_refusal, secure_url};
use crate::abi::Request;
use crate::config::PluginConfig;
use crate::error::{Error, Kind, Result};
use crate::secrets::{Keyring, Secret};

const TIME_LIMIT: std::time::Duration = std::time::Duration::from_secs(20);
const NEEDS_A_PERSON: [&str; 3] = ["interaction_required", "login_required", "consent_required"];

pub struct TokenEndpoint {
    pub url: Url,
    client_id: String,
    client_secret: Option<Secret>,
    http: HttpClient,
}

pub type Client = BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

impl TokenEndpoint {
    /// The account's certificate pin is for `mail_host` alone.
    pub fn configured(config: &PluginConfig, mail_host: Option<&str>) -> Result<Self> {
        let url = config.get("TOKEN_URL").and_then(secure_url);
        let url = url.ok_or_else(|| config.unusable("TOKEN_URL", "the https address of the token endpoint"))?;
        let client_id = config.get("CLIENT_ID").ok_or_else(|| config.unusable("CLIENT_ID", "the OAuth client's id"))?;
        let trust = Trust::configured(config)?;
        let http = HttpClient::new(if url.host_str() == mail_host { trust } else { trust.unpinned() });
        Ok(Self { url, client_id: client_id.into(), client_secret: config.secrets.get("CLIENT_SECRET").cloned(), http })
    }

    pub async fn client(&self, keyring: &Keyring) -> Result<Client> {
        let client = BasicClient::new(ClientId::new(self.client_id.clone()))
            .set_auth_type(AuthType::RequestBody)
            .set_token_uri(TokenUrl::from_url(self.url.clone()));
        Ok(match &self.client_secret {
            Some(secret) => {
                client.set_client_secret(ClientSecret::new(keyring.open(secret).await?.expose_secret().into()))
            }
            None => client,
        })
    }

    /// `invalid_grant` is what to say when the server no longer accepts the code or the refresh token.
    ///
    /// All but a refusal counts as unreachable: whatever needed the token, a send too, has certainly not happened.
    pub fn failure(error: BasicRequestTokenError<Error>, invalid_grant: &str) -> Error {
        let code = match error {
            RequestTokenError::ServerResponse(response) => {
                if let Some(refusal) = response.error_description().and_then(|text| microsoft_refusal(text)) {
                    return refusal;
                }
                response.error().clone()
            }
            RequestTokenError::Request(error) => return Error { kind: Kind::Unreachable, ..error },
            _ => {
                return Error::new(Kind::Unreachable, "The token endpoint's answer makes no sense.")
                    .suggest("Check the account's TOKEN_URL.");
            }
        };
        match code {
            BasicErrorResponseType::InvalidGrant => Error::new(Kind::Auth, invalid_grant),
            BasicErrorResponseType::Extension(code)
                if ["temporarily_unavailable", "server_error"].contains(&&*code) =>
            {
                Error::new(Kind::Unreachable, "The token endpoint is unavailable for now.")
            }
            BasicErrorResponseType::Extension(code) if NEEDS_A_PERSON.contains(&&*code) => {
                Error::new(Kind::Auth, format!("The service wants you to sign in through the browser again ({code})."))
            }
            BasicErrorResponseType::InvalidScope | BasicErrorResponseType::UnsupportedGrantType => {
                Error::new(Kind::Auth, format!("The token endpoint refused the sign-in ({code})."))
            }
            _ => Error::new(
                Kind::Auth,
                "The OAuth client was refused: its CLIENT_ID or CLIENT_SECRET is wrong or missing, or it was deleted.",
            ),
        }
    }

    async fn exchange(&self, request: oauth2::HttpRequest) -> Result<oauth2::HttpResponse> {
        let (head, body) = request.into_parts();
        let headers =
            head.headers.iter().filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into())));
        let request =
            Request { method: head.method.to_string(), url: head.uri.to_string(), headers: headers.collect(), body };
        let response = tokio::time::timeout(TIME_LIMIT, self.http.send(&request, &Authorization::None)).await;
        let response = response.map_err(|_| Error::other("The token endpoint does not answer."))??;
        if matches!(response.status, 429 | 500..) {
            return Err(Error::other(format!("The token endpoint is failing (HTTP {}).", response.status)));
        }
        let answer = oauth2::http::Response::builder().status(response.status).body(response.body);
        answer.map_err(|error| Error::other(error.to_string()))
    }
}

/// Carries the oauth2 crate's requests over our client.
impl<'a> AsyncHttpClient<'a> for TokenEndpoint {
    type Error = Error;
    type Future = BoxFuture<'a, Result<oauth2::HttpResponse>>;

    fn call(&'a self, request: oauth2::HttpRequest) -> Self::Future {
        Box::pin(self.exchange(request))
    }
}
