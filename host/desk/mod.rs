//! The page on which a person approves mail and looks after accounts, plugins and the shop.
//!
//! It has a listener and a token of its own, since whoever may call `/mcp` must not be able to approve.

mod accounts;
mod answer;
mod frame;
mod guard;
mod oddities;
mod outbox;
mod page;
mod plugins;
mod shop;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use answer::Answer;
use async_trait::async_trait;
use axum::extract::{DefaultBodyLimit, State};
use axum::routing::get;
use axum::{Json, Router, middleware};
use guard::Guard;
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::OnceCell;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use crate::app::{App, Snapshot};
use crate::digest::random;
use crate::error::{Error, Result};
use crate::mail::{DeskOpener, Service};
use crate::os::open_in_browser;

/// For the audit trail.
const PERSON: &str = "a person at the desk";
const MAX_REQUEST_BYTES: usize = 48 << 20;
/// An assistant that calls in a loop must not fill the screen with tabs.
const OPENING_PAUSE: Duration = Duration::from_secs(3);

/// Serves until it is dropped.
pub struct Desk {
    port: u16,
    token: SecretString,
    _serving: AbortOnDropHandle<std::io::Result<()>>,
}

/// A desk that starts when an assistant first asks for it.
pub struct OnDemand {
    app: Arc<App>,
    desk: OnceCell<Desk>,
    opened_at: Mutex<Option<Instant>>,
}

impl Desk {
    /// Port 0 is any free one.
    pub async fn start(app: Arc<App>, port: u16) -> Result<Self> {
        let refusal = |error| {
            Error::other(format!("The desk cannot listen on port {port}: {error}."))
                .suggest("Pick another with --port.")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(refusal)?;
        let (port, token) = (listener.local_addr().map_err(refusal)?.port(), hex::encode(random::<32>()?).into());
        let guard = Arc::new(Guard::new(port, &token));
        let api = Router::new()
            .route("/overview", get(overview))
            .nest("/outbox", outbox::routes())
            .nest("/shop", shop::routes())
            .nest("/accounts", accounts::routes())
            .nest("/plugins", plugins::routes())
            .with_state(app)
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES));
        let router = Router::new()
            .nest("/api", api)
            .fallback(get(page::file))
            .layer(middleware::from_fn_with_state(guard, guard::admit));
        Ok(Self {
            port,
            token,
            _serving: AbortOnDropHandle::new(tokio::spawn(axum::serve(listener, router).into_future())),
        })
    }

    /// A browser sends the fragment to no server.
    pub fn address(&self) -> SecretString {
        format!("http://127.0.0.1:{}/#token={}", self.port, self.token.expose_secret()).into()
    }

    pub async fn open(&self) -> Result<()> {
        open_in_browser(self.address().expose_secret().into()).await
    }
}

impl OnDemand {
    pub fn new(app: Arc<App>) -> Arc<Self> {
        Arc::new(Self { app, desk: OnceCell::new(), opened_at: Mutex::default() })
    }
}

#[async_trait]
impl DeskOpener for OnDemand {
    async fn open(&self) -> Result<()> {
        if self.opened_at.lock().is_some_and(|at| at.elapsed() < OPENING_PAUSE) {
            return Ok(());
        }
        *self.opened_at.lock() = Some(Instant::now());
        let opened = async { self.desk.get_or_try_init(|| Desk::start(self.app.clone(), 0)).await?.open().await };
        opened.await.inspect_err(|_| *self.opened_at.lock() = None)
    }
}

fn service(snapshot: &Snapshot) -> Service {
    snapshot.service().requested_by(PERSON.into())
}

/// What the page's frame shows, and asks for every few seconds.
async fn overview(State(app): State<Arc<App>>) -> Answer {
    let snapshot = app.snapshot().await;
    let (settings, standing) = (&snapshot.settings, app.outbox.standing().await?);
    Ok(Json(json!({
        "isDemo": settings.demo,
        "isReadOnly": settings.read_only,
        "sendsByItself": settings.send_real_emails && !settings.demo,
        "hasAccounts": snapshot.accounts.require_some().is_ok(),
        "hasShop": shop::is_on(&snapshot),
        "waiting": standing.waiting,
        "outboxRevision": standing.revision,
        "pluginsNeedingAttention": snapshot.plugins.listings.iter().filter(|listing| listing.needs_attention()).count(),
        "warnings": app.outbox.loss().into_iter().chain(settings.doubts.iter().map(|doubt| doubt.reason.clone())).collect::<Vec<_>>(),
    })))
}
