//! MCP over Streamable HTTP, with `/health` and `/metrics` beside it.

mod body;
mod guard;
mod listen;
mod metrics;
mod options;
mod sessions;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderName, HeaderValue, Method, header};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{any, get};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use futures::StreamExt;
use futures::future::try_join_all;
use guard::Guard;
pub use options::Options;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use sessions::{SESSION_HEADER, Sessions};
use tokio_util::sync::CancellationToken;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::{MAX_REQUEST_BYTES, Server};
use crate::app::App;
use crate::desk::OnDemand;
use crate::error::{Error, Result};

/// Added to a call's time limit when stopping, for its answer to reach the client.
const PARTING_TIME: Duration = Duration::from_secs(2);

const SECURITY_HEADERS: [(HeaderName, &str); 5] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::X_FRAME_OPTIONS, "DENY"),
];

type Mcp = StreamableHttpService<Server, LocalSessionManager>;

/// Serves until `stop` completes, and then until the calls under way have been answered.
pub async fn serve(app: Arc<App>, stop: impl Future<Output = ()>) -> Result<()> {
    let snapshot = app.snapshot().await;
    let mut options = Options::read(&snapshot.settings.variables)?;
    options.require_token_off_loopback()?;
    let listeners = listen::bind(&mut options).await?;
    tracing::info!("Serving MCP at {}", options.url());

    let stopping = CancellationToken::new();
    let router = router(app, Guard::new(options, &snapshot.keyring).await?, stopping.clone());
    let servers = listeners.into_iter().map(|listener| {
        // An event stream is written in small pieces, which Nagle's algorithm would hold back.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let service = router.clone().into_make_service_with_connect_info::<SocketAddr>();
        axum::serve(listener, service).with_graceful_shutdown(stopping.clone().cancelled_owned()).into_future()
    });
    let patience = snapshot.settings.timeout + PARTING_TIME;
    drop(snapshot);
    let give_up = async {
        stop.await;
        stopping.cancel();
        tokio::time::sleep(patience).await;
    };
    tokio::select! {
        served = try_join_all(servers) => served.map(drop).map_err(|error| Error::other(format!("HTTP failed: {error}."))),
        () = give_up => Ok(()),
    }
}

/// A request meets the layers from the last to the first.
fn router(app: Arc<App>, guard: Guard, stopping: CancellationToken) -> Router {
    let guard = Arc::new(guard);
    let sessions = Arc::<Sessions>::default();
    let mcp = any(answer_mcp)
        .with_state((mcp_service(app.clone(), &sessions), stopping))
        .layer(middleware::from_fn_with_state(sessions, sessions::track));
    Router::new()
        .route("/mcp", mcp)
        .route_layer(middleware::from_fn(body::refuse_unreadable))
        .route("/metrics", get(metrics::report).with_state(app))
        .route("/health", get(health))
        .layer(middleware::from_fn(guard::limit_size))
        .layer(middleware::from_fn_with_state(guard.clone(), guard::require_token))
        .layer(cors(guard.clone()))
        .layer(middleware::from_fn_with_state(guard, guard::refuse_strangers))
        .layer(middleware::from_fn(harden_and_log))
}

fn mcp_service(app: Arc<App>, sessions: &Sessions) -> Mcp {
    // The guard checks the host, for every path.
    let config =
        StreamableHttpServerConfig::default().disable_allowed_hosts().with_max_request_body_bytes(MAX_REQUEST_BYTES);
    let desk = OnDemand::new(app.clone());
    StreamableHttpService::new(move || Ok(Server::new(app.clone(), desk.clone())), sessions.manager.clone(), config)
}

/// Streams of notifications never end by themselves, so they are closed when the server stops.
async fn answer_mcp(State((mcp, stopping)): State<(Mcp, CancellationToken)>, request: Request) -> Response {
    let is_endless = request.method() == Method::GET
        || request.headers().get("mcp-method").is_some_and(|method| method == "subscriptions/listen");
    let response = mcp.handle(request).await.map(Body::new);
    if is_endless {
        return response.map(|body| Body::from_stream(body.into_data_stream().take_until(stopping.cancelled_owned())));
    }
    response
}

async fn health() -> Json<Value> {
    Json(json!({ "status": "healthy", "timestamp": format!("{:.3}", jiff::Timestamp::now()) }))
}

fn cors(guard: Arc<Guard>) -> CorsLayer {
    CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(move |origin, _| guard.lists_origin(origin)))
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([HeaderName::from_static(SESSION_HEADER), header::WWW_AUTHENTICATE])
}

/// The log leaves out the query, where a careless client may put its token.
async fn harden_and_log(ConnectInfo(peer): ConnectInfo<SocketAddr>, request: Request, next: Next) -> Response {
    let (method, uri, started) = (request.method().clone(), request.uri().clone(), Instant::now());
    let mut response = next.run(request).await;
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    let (path, status) = (uri.path().escape_default(), response.status().as_u16());
    tracing::info!("{} {method} {path} {status} {} ms", peer.ip(), started.elapsed().as_millis());
    response
}
