//! Who may make a request, and how large it may be.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::HttpBody;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::TryStreamExt;
use serde_json::json;

use super::Options;
use super::options::origin;
use crate::error::Result;
use crate::mcp::{MAX_REQUEST_BYTES, incoming};
use crate::net::is_loopback;
use crate::secrets::{Keyring, Verifier};

/// How long the body of a refused request is read and thrown away.
const DISCARD_TIME: Duration = Duration::from_secs(10);

pub struct Guard {
    options: Options,
    token: Option<Verifier>,
}

/// A web page can point its own name at this machine (DNS rebinding), or simply call it. Both show in the headers.
pub async fn refuse_strangers(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let Some(host) = host.filter(|host| guard.allows_host(host)) else {
        return refuse(request, StatusCode::FORBIDDEN, "This Host is not allowed. Add it to MCP_HTTP_ALLOWED_HOSTS.");
    };
    let is_allowed = |origin| guard.lists_origin(origin) || guard.is_own_origin(origin, &host);
    if !request.headers().get_all(header::ORIGIN).iter().all(is_allowed) {
        return refuse(
            request,
            StatusCode::FORBIDDEN,
            "This Origin is not allowed. Add it to MCP_HTTP_ALLOWED_ORIGINS.",
        );
    }
    next.run(request).await
}

pub async fn require_token(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let given = request.headers().get(header::AUTHORIZATION).and_then(bearer_token);
    let is_let_in = guard.token.as_ref().is_none_or(|token| given.is_some_and(|given| token.accepts(given)));
    if is_let_in || request.uri().path() == "/health" {
        return next.run(request).await;
    }
    let refusal = refuse(request, StatusCode::UNAUTHORIZED, "Send MCP_HTTP_TOKEN as `Authorization: Bearer TOKEN`.");
    ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
}

/// Refuses before anything is stored. A body of unknown length is cut off as it is read.
pub async fn limit_size(request: Request, next: Next) -> Response {
    if request.body().size_hint().lower() > MAX_REQUEST_BYTES as u64 {
        return refuse(request, StatusCode::PAYLOAD_TOO_LARGE, &incoming::too_large());
    }
    next.run(request).await
}

impl Guard {
    pub async fn new(options: Options, keyring: &Keyring) -> Result<Self> {
        let token = match &options.token {
            Some(token) => Some(Verifier::of(token, keyring).await?),
            None => None,
        };
        Ok(Self { options, token })
    }

    pub fn lists_origin(&self, value: &HeaderValue) -> bool {
        value.to_str().ok().and_then(origin).is_some_and(|origin| self.options.allowed_origins.contains(&origin))
    }

    /// Some clients that are no browser send the server's own address. No page is served from it.
    fn is_own_origin(&self, value: &HeaderValue, host: &Authority) -> bool {
        let claimed = value.to_str().ok().and_then(|text| text.strip_prefix("http://")?.parse::<Authority>().ok());
        claimed.is_some_and(|claimed| {
            claimed == *host || is_loopback(claimed.host()) && claimed.port_u16() == Some(self.options.port)
        })
    }

    fn allows_host(&self, host: &Authority) -> bool {
        let is_listed = |allowed: &Authority| {
            allowed.host().eq_ignore_ascii_case(host.host())
                && allowed.port().is_none_or(|port| host.port() == Some(port))
        };
        is_loopback(host.host())
            || host.host().trim_matches(['[', ']']).eq_ignore_ascii_case(&self.options.host)
            || self.options.allowed_hosts.iter().any(is_listed)
    }
}

fn bearer_token(value: &HeaderValue) -> Option<&str> {
    let (scheme, token) = str::from_utf8(value.as_bytes()).ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

pub fn refuse(request: Request, status: StatusCode, message: &str) -> Response {
    // Closing on a client that is still writing would reset the connection before it has read the reason.
    if !request.headers().contains_key(header::EXPECT) {
        let discard = request.into_body().into_data_stream().try_for_each(|_| async { Ok(()) });
        tokio::spawn(tokio::time::timeout(DISCARD_TIME, discard));
    }
    (status, Json(json!({ "jsonrpc": "2.0", "error": { "code": -32600, "message": message } }))).into_response()
}
