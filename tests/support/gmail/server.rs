//! What every request passes through: the log, injected faults, the token check and the quota.

use std::time::Instant;

use axum::body::Bytes;
use axum::extract::{self, DefaultBodyLimit};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Json, Router};
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

use super::wire::{Call, Refusal};
use super::{Fault, Seen, Shared, State, api};

const DEFAULT_QUOTA: u32 = 6000;

pub fn start(shared: Shared) -> (String, Runtime) {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").expect("a free port");
    listener.set_nonblocking(true).expect("a socket option");
    let url = format!("http://{}", listener.local_addr().expect("a bound socket"));
    let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().expect("a runtime");
    let app = Router::new().fallback(serve).layer(DefaultBodyLimit::disable()).with_state(shared);
    runtime.spawn(async { axum::serve(TcpListener::from_std(listener)?, app).await });
    (url, runtime)
}

async fn serve(shared: extract::State<Shared>, method: Method, uri: Uri, headers: HeaderMap, body: Bytes) -> Response {
    let (response, fault, round_trip) = shared.lock().receive(&Call::new(&method, &uri, headers, body));
    match fault {
        // Unwinding ends the connection's task, and so closes its socket, without a panic message.
        Some(Fault::CutBefore | Fault::CutAfter) => std::panic::resume_unwind(Box::new(())),
        Some(Fault::HangBefore | Fault::HangAfter) => std::future::pending().await,
        Some(Fault::Delay(delay)) => tokio::time::sleep(delay).await,
        _ => {}
    }
    loop {
        let Some(end) = shared.lock().end_of_wave() else { break };
        tokio::time::sleep_until(end.into()).await;
    }
    let mut state = shared.lock();
    state.under_way -= 1;
    state.round_trips = state.round_trips.max(round_trip);
    response
}

impl State {
    fn receive(&mut self, call: &Call) -> (Response, Option<Fault>, u32) {
        let round_trip = self.round_trips + 1;
        let authorization = call.header("authorization").map(Into::into);
        let mut seen = Seen { line: call.line(), authorization, units: 0, round_trip, over_quota: false };
        let fault = self.take_fault(&seen.line);
        self.under_way += 1;
        let response = match &fault {
            _ if self.most_at_once.is_some_and(|most| self.under_way > most) => {
                Refusal(429, "rateLimitExceeded", "Too many concurrent requests for user".into()).into_response()
            }
            Some(Fault::Answer(status, body)) => {
                (StatusCode::from_u16(*status).expect("a valid status"), Json(body.clone())).into_response()
            }
            Some(Fault::Refuse(status, reason)) => {
                Refusal(*status, reason, format!("Refused: {reason}")).into_response()
            }
            Some(Fault::Redirect(location)) => Redirect::temporary(location).into_response(),
            Some(Fault::CutBefore | Fault::HangBefore) => Response::default(),
            Some(Fault::ErrorAfter) => {
                self.answer(call, &mut seen);
                Refusal(500, "backendError", "Backend Error".into()).into_response()
            }
            _ => self.answer(call, &mut seen),
        };
        self.seen.push(seen);
        self.last_request = Some(Instant::now());
        (response, fault, round_trip)
    }

    fn take_fault(&mut self, line: &str) -> Option<Fault> {
        let injected = self.faults.iter_mut().find(|fault| fault.times > 0 && line.contains(&fault.pattern))?;
        injected.times -= 1;
        Some(injected.fault.clone())
    }

    fn answer(&mut self, call: &Call, seen: &mut Seen) -> Response {
        if !call.is_api {
            return self.sign_in.answer(call);
        }
        let token = call.header("authorization").and_then(|value| value.strip_prefix("Bearer "));
        let Some(user) = token.and_then(|token| self.sign_in.access_tokens.get(token)).cloned() else {
            return Refusal(401, "authError", "Invalid Credentials".into()).into_response();
        };
        let (units, quota) = (api::units(call), self.quota.unwrap_or(DEFAULT_QUOTA));
        if !self.mailbox(&user).spend(units, quota) {
            seen.over_quota = true;
            return Refusal(403, "rateLimitExceeded", "Quota exceeded: units per minute per user".into())
                .into_response();
        }
        seen.units = units;
        match api::answer(self, &user, call) {
            Ok(value) if value.is_null() => StatusCode::NO_CONTENT.into_response(),
            outcome => outcome.map(Json).into_response(),
        }
    }

    fn end_of_wave(&self) -> Option<Instant> {
        self.last_request.map(|last| last + self.quiet).filter(|end| *end > Instant::now())
    }
}
