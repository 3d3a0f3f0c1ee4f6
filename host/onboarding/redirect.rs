//! Waits for the browser to come back from the consent page, to loopback or by a pasted address (RFC 8252).

use std::io::{BufRead, IsTerminal};
use std::time::Duration;

use axum::Router;
use axum::http::{StatusCode, Uri};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_util::sync::CancellationToken;
use url::form_urlencoded;

use super::Front;
use crate::error::{Error, Kind, Result};
use crate::net::microsoft_refusal;

const PATIENCE: Duration = Duration::from_secs(10 * 60);
const PAGE_TIME: Duration = Duration::from_secs(1);
const NOT_OURS: &str = "That address does not belong to this sign-in.";

/// Gives the authorization code. Anything that lacks `state` is not from our consent page, and is turned away.
pub async fn receive(listener: TcpListener, state: &str, front: Front) -> Result<String> {
    let (sender, mut outcomes) = unbounded_channel();
    let (pasted, pasted_state, state) = (sender.clone(), state.to_owned(), state.to_owned());
    // Under the desk, stdin may be an MCP client's.
    if front == Front::Terminal {
        // A thread of its own, since a read of stdin cannot be cancelled and must not keep the process alive.
        std::thread::spawn(move || read_pasted(&pasted_state, &pasted));
    }

    let page = move |uri: Uri| async move {
        let Some(outcome) = outcome(uri.query().unwrap_or_default(), &state) else {
            return (StatusCode::BAD_REQUEST, NOT_OURS);
        };
        sender.send(outcome).ok();
        (
            StatusCode::OK,
            front.says(
                "You can close this tab. The terminal tells how it went.",
                "You can close this tab. The desk tells how it went.",
            ),
        )
    };
    let stop = CancellationToken::new();
    let _stop_if_given_up = stop.clone().drop_guard();
    let server = axum::serve(listener, Router::new().fallback(page));
    let server = tokio::spawn(server.with_graceful_shutdown(stop.clone().cancelled_owned()).into_future());
    let outcome = tokio::time::timeout(PATIENCE, outcomes.recv()).await.ok().flatten();
    // The page must reach the browser before a refusal ends the process.
    stop.cancel();
    drop(tokio::time::timeout(PAGE_TIME, server).await);
    outcome.unwrap_or_else(|| Err(Error::new(Kind::Timeout, "Nobody signed in within ten minutes.")))
}

fn read_pasted(state: &str, outcomes: &UnboundedSender<Result<String>>) {
    let stdin = std::io::stdin();
    for line in stdin.lock().lines().map_while(Result::ok).filter(|line| !line.trim().is_empty()) {
        let query = line.trim().split(['?', '#']).nth(1).unwrap_or_default();
        let advice = "Copy all of it from the browser's address bar, after giving your consent.";
        match outcome(query, state) {
            None if stdin.is_terminal() => eprintln!("{NOT_OURS} {advice}"),
            found => {
                return drop(outcomes.send(found.unwrap_or_else(|| Err(Error::invalid(NOT_OURS).suggest(advice)))));
            }
        }
    }
}

fn outcome(query: &str, state: &str) -> Option<Result<String>> {
    let parameter =
        |name| form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value);
    if !bool::from(parameter("state")?.as_bytes().ct_eq(state.as_bytes())) {
        return None;
    }
    let Some(error) = parameter("error") else { return Some(Ok(parameter("code")?.into())) };
    if let Some(refusal) = parameter("error_description").and_then(|text| microsoft_refusal(&text)) {
        return Some(Err(refusal));
    }
    Some(Err(Error::new(Kind::Auth, format!("The sign-in was refused: {}.", error.escape_debug())).suggest(
        "Try again and allow access. While a Google app is in Testing, the address must be one of its test users.",
    )))
}
