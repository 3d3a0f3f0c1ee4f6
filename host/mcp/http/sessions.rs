//! Bounds the sessions that clients open and never close, by time and by number.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, header};
use axum::middleware::Next;
use axum::response::Response;
use futures::StreamExt;
use lru::LruCache;
use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::session::{SessionId, SessionManager};

pub const SESSION_HEADER: &str = "mcp-session-id";
/// How long a session lasts with no request and no open stream.
const IDLE_TIME: Duration = Duration::from_secs(30 * 60);
const MAX_SESSIONS: usize = 1000;

/// Each open stream of a session holds a clone.
type InUse = Arc<()>;

pub struct Sessions {
    pub manager: Arc<LocalSessionManager>,
    by_last_use: Mutex<LruCache<SessionId, InUse>>,
}

impl Default for Sessions {
    fn default() -> Self {
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = Some(IDLE_TIME);
        Self { manager: Arc::new(manager), by_last_use: Mutex::new(LruCache::unbounded()) }
    }
}

pub async fn track(State(sessions): State<Arc<Sessions>>, request: Request, next: Next) -> Response {
    let (given, is_closing) = (session_id(request.headers()), request.method() == Method::DELETE);
    let response = next.run(request).await;
    let Some(id) = given.or_else(|| session_id(response.headers())).filter(|_| response.status().is_success()) else {
        return response;
    };
    if is_closing || !sessions.manager.has_session(&id).await.unwrap_or(false) {
        sessions.by_last_use.lock().pop(&id);
        return response;
    }
    let in_use = sessions.by_last_use.lock().get_or_insert(id, InUse::default).clone();
    while let Some(oldest) = sessions.take_surplus() {
        drop(sessions.manager.close_session(&oldest).await);
    }
    if response.headers().get(header::CONTENT_TYPE).is_none_or(|kind| kind != "text/event-stream") {
        return response;
    }
    let keep_in_use = move |chunk| {
        let _held = &in_use;
        chunk
    };
    response.map(|body| Body::from_stream(body.into_data_stream().map(keep_in_use)))
}

impl Sessions {
    /// If there are too many, the one without an open stream that was used longest ago.
    fn take_surplus(&self) -> Option<SessionId> {
        let mut all = Some(self.by_last_use.lock()).filter(|all| all.len() > MAX_SESSIONS)?;
        let oldest = all.iter().rev().find(|(_, in_use)| Arc::strong_count(in_use) == 1)?.0.clone();
        all.pop(&oldest).map(|_| oldest)
    }
}

fn session_id(headers: &HeaderMap) -> Option<SessionId> {
    Some(headers.get(SESSION_HEADER)?.to_str().ok()?.into())
}
