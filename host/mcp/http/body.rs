//! Reads a request's body and looks it over, before the MCP service parses it.

use axum::Json;
use axum::body::Body;
use axum::extract::Request;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;

use super::guard::refuse;
use crate::heavy;
use crate::mcp::{MAX_REQUEST_BYTES, incoming};

pub async fn refuse_unreadable(request: Request, next: Next) -> Response {
    if request.method() != Method::POST {
        return next.run(request).await;
    }
    let (head, body) = request.into_parts();
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        let Ok(chunk) = chunk else {
            return refuse(Request::from_parts(head, Body::empty()), StatusCode::BAD_REQUEST, "The body broke off.");
        };
        if bytes.len() + chunk.len() > MAX_REQUEST_BYTES {
            let rest = Request::from_parts(head, Body::from_stream(chunks));
            return refuse(rest, StatusCode::PAYLOAD_TOO_LARGE, &incoming::too_large());
        }
        bytes.extend_from_slice(&chunk);
    }
    match heavy::run(bytes.len(), move || incoming::check(&bytes).map(|()| bytes)).await {
        Ok(Ok(bytes)) => next.run(Request::from_parts(head, bytes.into())).await,
        Ok(Err(refusal)) => (StatusCode::BAD_REQUEST, Json(refusal.answer)).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
