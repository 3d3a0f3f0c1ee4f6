//! What the page gets back: a JSON object, or `{error: {kind, message, suggestion}}`.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::error::{Error, Kind};

pub type Answer = Result<Json<Value>, Failure>;

pub struct Failure(Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    /// Never 401 or 403, which mean that the page itself is not let in.
    fn into_response(self) -> Response {
        let status = match self.0.kind {
            Kind::NotFound | Kind::UnknownAccount => StatusCode::NOT_FOUND,
            Kind::Invalid | Kind::Denied | Kind::Unsupported | Kind::Misconfigured | Kind::Auth => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, Json(json!({ "error": described(&self.0) }))).into_response()
    }
}

pub fn described(error: &Error) -> Value {
    json!({ "kind": error.kind, "message": error.message, "suggestion": error.advice() })
}
