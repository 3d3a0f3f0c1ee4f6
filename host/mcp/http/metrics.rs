//! `/metrics`: the accounts' status and statistics in Prometheus's text form. Scraping asks no mail server anything.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use serde_json::json;

use crate::accounts::{Account, Status};
use crate::app::App;

const STATUSES: [Status; 4] = [Status::Connected, Status::AuthFailed, Status::Unreachable, Status::Misconfigured];

struct Metric {
    name: &'static str,
    help: &'static str,
    value: fn(&Account) -> f64,
}

const METRICS: [Metric; 5] = [
    Metric { name: "calls_total", help: "Calls that used the account.", value: |account| account.stats().calls as f64 },
    Metric { name: "errors_total", help: "Calls that failed.", value: |account| account.stats().errors as f64 },
    Metric {
        name: "upstream_requests_total",
        help: "Requests to the mail server.",
        value: |account| account.stats().upstream_requests as f64,
    },
    Metric {
        name: "median_call_seconds",
        help: "The median time of recent calls.",
        value: |account| account.stats().median_ms as f64 / 1000.0,
    },
    Metric {
        name: "worst_call_seconds",
        help: "The time of the slowest call.",
        value: |account| account.stats().worst_ms as f64 / 1000.0,
    },
];

pub async fn report(State(app): State<Arc<App>>) -> impl IntoResponse {
    let accounts = &app.snapshot().await.accounts;
    let mut text = heading("status", "1 for the status that the latest call showed; all 0 before the first.");
    for account in accounts.iter() {
        for status in STATUSES {
            let is_current = u8::from(account.status() == Some(status));
            text += &format!("mailbay_account_status{{{},status={}}} {is_current}\n", labels(account), json!(status));
        }
    }
    for Metric { name, help, value } in METRICS {
        text += &heading(name, help);
        for account in accounts.iter() {
            text += &format!("mailbay_account_{name}{{{}}} {}\n", labels(account), value(account));
        }
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text)
}

fn heading(name: &str, help: &str) -> String {
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    format!("# HELP mailbay_account_{name} {help}\n# TYPE mailbay_account_{name} {kind}\n")
}

/// Label values are quoted as in JSON.
fn labels(account: &Account) -> String {
    format!("account={},type={}", json!(account.name), json!(account.kind))
}
