//! What hosted JMAP servers do and Cyrus does not, acted out by a server with one mail.

use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::http::{StatusCode, Uri};
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::{ANN, BOB, install_jmap};
use crate::support::web::{Front, serve};
use crate::support::{Certs, Home, assert_mentions};

struct Server {
    url: String,
    script: Arc<Mutex<Script>>,
    _runtime: Runtime,
}

#[derive(Default)]
struct Script {
    /// The origin that the session names for downloads.
    downloads: String,
    /// A method, and the HTTP status, name and arguments of its answer.
    oddity: Option<(&'static str, u16, &'static str, Value)>,
    refuses_logins: bool,
    requests: usize,
}

fn shop() -> (Server, Home) {
    let (script, mut home) = (Arc::<Mutex<Script>>::default(), Home::new());
    let shared = script.clone();
    let app = Router::new().fallback(move |uri: Uri, body: Bytes| async move {
        let (status, answer) = shared.lock().unwrap().answer(uri.path(), &body);
        if status == 401 {
            // Servers are slow to refuse, so logins that are made together overlap.
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        }
        (StatusCode::from_u16(status).unwrap(), Json(answer))
    });
    let (port, _runtime) = serve(|listener| axum::serve(listener, app).into_future());
    let url = format!("http://127.0.0.1:{port}");
    home.set("EMAIL_JMAP_SHOP_URL", &url).set("EMAIL_JMAP_SHOP_USER", ANN).set("EMAIL_JMAP_SHOP_PASS", "first");
    install_jmap(home.set("SEND_REAL_EMAILS", true));
    (Server { url, script, _runtime }, home)
}

impl Script {
    fn answer(&mut self, path: &str, body: &[u8]) -> (u16, Value) {
        self.requests += 1;
        if self.refuses_logins {
            return (401, Value::Null);
        }
        if path == "/.well-known/jmap" {
            let session = json!({
                "username": ANN, "capabilities": {"urn:ietf:params:jmap:submission": {}},
                "primaryAccounts": {"urn:ietf:params:jmap:mail": "a"},
                "apiUrl": "/api", "uploadUrl": "/blob", "downloadUrl": format!("{}/blob", self.downloads),
            });
            return (200, session);
        }
        if path == "/blob" {
            return (200, json!({"blobId": "b"}));
        }
        let (request, mut status) = (serde_json::from_slice::<Value>(body).unwrap(), 200);
        let answers = request["methodCalls"].as_array().unwrap().iter().map(|call| match &self.oddity {
            Some((method, odd_status, name, arguments)) if call[0] == *method => {
                status = *odd_status;
                json!([name, arguments, call[2]])
            }
            _ => json!([call[0], usual(call[0].as_str().unwrap()), call[2]]),
        });
        let answers: Vec<_> = answers.collect();
        (status, json!({"methodResponses": answers}))
    }
}

fn usual(method: &str) -> Value {
    let mailbox = |role| json!({"id": role, "name": role, "role": role, "totalEmails": 1, "unreadEmails": 1});
    match method {
        "Mailbox/get" => json!({"list": (["inbox", "drafts", "sent"].map(mailbox))}),
        "Identity/get" => json!({"list": [{"id": "i", "email": ANN}]}),
        "Email/query" => json!({"ids": ["m"], "position": 0, "total": 1}),
        "Email/get" => json!({"list": [{
            "id": "m", "blobId": "b", "mailboxIds": {"inbox": true}, "keywords": {}, "size": 9,
            "receivedAt": "2026-03-01T09:00:00Z",
        }]}),
        _ => json!({"created": {"new": {"id": "d"}}}),
    }
}

#[test]
fn a_rate_limit_fails_a_send_and_a_gateways_error_leaves_it_unknown() {
    let (server, home) = shop();
    let (client, submit) = (home.serve(), "EmailSubmission/set");
    let cases = [
        (200, submit, json!({"notCreated": {"mail": {"type": "rateLimit"}}}), "failed"),
        (200, "error", json!({"type": "rateLimit"}), "failed"),
        (429, "error", json!({}), "failed"),
        (504, "error", json!({}), "unknown"),
        (200, submit, json!({}), "unknown"),
    ];
    for (number, (status, name, arguments, expected)) in cases.into_iter().enumerate() {
        server.script.lock().unwrap().oddity = Some((submit, status, name, arguments));
        let mail = json!({"account_name": "SHOP", "to": BOB, "subject": "Hi", "text": format!("Mail {number}")});
        let outcome = client.call("send_email", mail).unwrap_or_else(|mut error| error["data"].take());
        assert_eq!(outcome["status"], expected, "case {number}: {outcome}");
    }
}

#[test]
fn what_an_answer_leaves_out_is_neither_absent_nor_done() {
    let (server, home) = shop();
    let client = home.serve();
    assert_mentions(&client.err("search_emails", json!({"has_attachment": true})), "does not tell");
    let flagged = client.call("modify_emails", json!({"account_name": "SHOP", "email_ids": ["m"], "action": "flag"}));
    assert_mentions(&flagged.unwrap_or_else(|error| error), "neither that it was done");
    server.script.lock().unwrap().oddity = Some(("Email/get", 200, "Email/get", json!({"list": [], "notFound": []})));
    assert_mentions(&client.err("list_emails", json!({})), "left 1 of 1");
}

#[test]
fn a_wrong_password_is_tried_twice_and_then_waits_in_every_process() {
    let (server, mut home) = shop();
    server.script.lock().unwrap().refuses_logins = true;
    let client = home.serve();
    client.err("list_emails", json!({}));
    let calls: Vec<_> = (0..8).map(|_| client.start_call("list_emails", json!({}))).collect();
    calls.into_iter().for_each(|call| assert_eq!(client.finish_call(call).unwrap_err()["code"], -32001));
    assert_mentions(&home.call("list_emails", json!({})).unwrap_err(), "the next try waits");
    assert_eq!(server.script.lock().unwrap().requests, 2);

    server.script.lock().unwrap().refuses_logins = false;
    home.set("EMAIL_JMAP_SHOP_PASS", "second").call("list_emails", json!({})).unwrap();
}

#[test]
fn a_wildcard_origin_covers_the_hosts_below_its_domain_and_no_others() {
    let ((server, mut home), certs) = (shop(), Certs::for_names(&["eu-www.blobs.test"]));
    let (front, ca_file) = (Front::of(&server.url, &certs), home.write("ca.pem", &certs.ca_pem));
    home.set("HTTPS_PROXY", format!("127.0.0.1:{}", front.port)).set("EMAIL_JMAP_SHOP_CA_FILE", ca_file.display());
    home.set("EMAIL_JMAP_SHOP_EXTRA_ORIGINS", "https://*.blobs.test,https://*.test");
    let read_from = |origin: &str| {
        server.script.lock().unwrap().downloads = origin.into();
        home.call("get_email_detail", json!({"account_name": "SHOP", "email_id": "m"}))
    };
    for origin in ["https://myblobs.test", "https://eu.blobs.test.other.test", "https://eu-www.blobs.test:8443"] {
        assert_mentions(&read_from(origin).unwrap_err(), "not one of this account's origins");
    }
    assert_eq!(front.tunnels(), "");
    read_from("https://eu-www.blobs.test").unwrap();
}
