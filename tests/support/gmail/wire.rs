//! Requests and replies in the shape that the handlers want.

use axum::Json;
use axum::body::Bytes;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use url::form_urlencoded;

const PREFIX: &str = "/gmail/v1/users/me";

pub struct Call {
    pub method: String,
    /// Without `/upload` and Gmail's prefix.
    pub path: String,
    pub is_api: bool,
    pub is_upload: bool,
    pub query: Params,
    pub body: Bytes,
    headers: HeaderMap,
}

impl Call {
    pub fn new(method: &Method, uri: &Uri, headers: HeaderMap, body: Bytes) -> Self {
        let upload = uri.path().strip_prefix("/upload");
        let api = upload.unwrap_or(uri.path()).strip_prefix(PREFIX);
        Self {
            method: method.to_string(),
            path: api.unwrap_or(uri.path()).into(),
            is_api: api.is_some(),
            is_upload: upload.is_some(),
            query: Params::parse(uri.query().unwrap_or_default().as_bytes()),
            body,
            headers,
        }
    }

    pub fn line(&self) -> String {
        let query: Vec<_> = self.query.0.iter().map(|(name, value)| format!("{name}={value}")).collect();
        format!("{} {}?{}", self.method, self.path, query.join("&")).trim_end_matches('?').into()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

#[derive(Clone)]
pub struct Params(Vec<(String, String)>);

impl Params {
    pub fn parse(text: &[u8]) -> Self {
        Self(form_urlencoded::parse(text).into_owned().collect())
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        self.0.iter().filter(|(key, _)| key == name).map(|(_, value)| value.as_str()).collect()
    }

    /// Empty if it is absent.
    pub fn get(&self, name: &str) -> &str {
        self.all(name).first().copied().unwrap_or_default()
    }
}

/// An error in Google's shape.
pub struct Refusal(pub u16, pub &'static str, pub String);

impl Refusal {
    pub fn invalid(message: &str) -> Self {
        Self(400, "invalidArgument", message.into())
    }

    pub fn not_found() -> Self {
        Self(404, "notFound", "Requested entity was not found.".into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self(code, reason, message) = self;
        let errors = json!([{"message": message, "domain": "global", "reason": reason}]);
        let status = StatusCode::from_u16(code).expect("a valid status");
        (status, Json(json!({"error": {"code": code, "message": message, "errors": errors}}))).into_response()
    }
}
