//! Who is let in, and what the browser may do with the answer.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use secrecy::SecretString;

use crate::secrets::Verifier;

/// A mail's frame inherits the page's policy, and needs its own styles and pictures.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
                      connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'";
const HEADERS: [(&str, &str); 8] = [
    ("content-security-policy", POLICY),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    ("x-dns-prefetch-control", "off"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub struct Guard {
    hosts: [String; 2],
    token: Verifier,
}

impl Guard {
    pub fn new(port: u16, token: &SecretString) -> Self {
        Self {
            hosts: ["127.0.0.1", "localhost"].map(|name| format!("{name}:{port}")),
            token: Verifier::of_token(token),
        }
    }

    /// A web page can point its own name at this machine, or simply call it. Both show in the headers.
    fn refusal(&self, request: &Request) -> Option<(StatusCode, &'static str)> {
        let text = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
        let Some(host) = text(header::HOST).filter(|host| self.hosts.iter().any(|own| own == host)) else {
            return Some((StatusCode::FORBIDDEN, "The desk answers only at the address that mailbay opens."));
        };
        if request.headers().get_all(header::ORIGIN).iter().any(|origin| *origin != format!("http://{host}")) {
            return Some((StatusCode::FORBIDDEN, "Only the desk's own page may call it."));
        }
        let token = text(header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
        let is_let_in = super::page::has(request.uri().path()) || token.is_some_and(|token| self.token.accepts(token));
        (!is_let_in).then_some((StatusCode::UNAUTHORIZED, "Open the desk with `mailbay desk`."))
    }
}

pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.refusal(&request) {
        Some(refusal) => refusal.into_response(),
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
