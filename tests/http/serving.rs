use std::net::{Ipv6Addr, TcpListener, TcpStream};
use std::thread;

use serde_json::json;

use super::server::{STATELESS, Server};
use crate::support::{Direction, Dovecot, Home, Mail, Security, column, eventually, tcp};

const ERAS: [&str; 2] = ["2025-11-25", STATELESS];

#[test]
fn every_revision_lists_and_calls_tools() {
    let home = Home::demo();
    let server = Server::start(&home);
    for revision in ["2025-03-26", "2025-06-18", "2025-11-25", STATELESS] {
        let session = server.session(revision);
        assert!(
            column(&session.request("tools/list", json!({})).message()["result"]["tools"], "name")
                .contains(&"get_thread")
        );
        assert_eq!(column(&session.call("list_emails", json!({"limit": 2}))["emails"], "accountName"), ["DEMO"; 2]);
    }
    let ended = server.session("2025-11-25");
    assert!(ended.send("DELETE /mcp", &[], "").status < 300);
    assert_eq!(ended.request("tools/list", json!({})).status, 404);
}

#[test]
fn health_answers_on_both_loopback_addresses_and_is_logged() {
    let home = Home::new();
    let server = Server::start(&home);
    let health = server.send("GET /health?token=careless", &[], "").message();
    assert_eq!(health["status"], "healthy");
    health["timestamp"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    eventually(|| server.process.log().contains("GET /health 200"));
    assert!(!server.process.log().contains("careless"));

    let has_ipv6 = TcpListener::bind((Ipv6Addr::LOCALHOST, 0)).is_ok();
    if has_ipv6 {
        let stream = TcpStream::connect((Ipv6Addr::LOCALHOST, server.port)).unwrap();
        assert_eq!(server.send_on(stream, "GET /health", &[("Host", "[::1]")], "").status, 200);
    }
}

#[test]
fn twenty_clients_share_an_accounts_connections_and_its_metrics() {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    dovecot.login("ann@mail.test").add("INBOX", &Mail::new("Hello"));
    let proxy = dovecot.add_proxied_account(&mut home, "ANN", "ann@mail.test", Security::Plain);
    let server = Server::start(&home);
    thread::scope(|scope| {
        for revision in ERAS.repeat(10) {
            scope.spawn(|| {
                assert_eq!(server.session(revision).call("list_emails", json!({}))["emails"][0]["subject"], "Hello")
            });
        }
    });
    assert!(proxy.traffic().connections <= 2);

    let metrics = server.send("GET /metrics", &[], "").text();
    for line in [
        r#"mailbay_account_calls_total{account="ANN",type="imap"} 20"#,
        r#"mailbay_account_errors_total{account="ANN",type="imap"} 0"#,
        r#"mailbay_account_status{account="ANN",type="imap",status="connected"} 1"#,
        r#"mailbay_account_status{account="ANN",type="imap",status="unreachable"} 0"#,
    ] {
        assert!(metrics.lines().any(|found| found == line), "{line} is missing from:\n{metrics}");
    }
}

#[test]
fn clients_of_both_eras_hear_that_the_tools_changed() {
    let home = Home::new();
    let server = Server::start(&home);
    let streams = ERAS.map(|revision| server.session(revision).listen());
    home.write(".env", "EMAIL_DEMO_SHOP_ADDRESS=info@bengtssons.example\n");
    for mut stream in streams {
        while stream.message()["method"] != "notifications/tools/list_changed" {}
    }
}

#[test]
fn sigterm_lets_a_call_finish_and_closes_the_streams() {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    let proxy = dovecot.add_proxied_account(&mut home, "ANN", "ann@mail.test", Security::Plain);
    // So long that a server which waited for its streams would fail the test.
    let server = Server::start(home.set("MAILBAY_TIMEOUT", 3600));
    let _streams = ERAS.map(|revision| server.session(revision).listen());
    proxy.stall_at(Direction::ToServer, "LIST");
    thread::scope(|scope| {
        let call = scope.spawn(|| server.session(ERAS[0]).call("list_folders", json!({"account_name": "ANN"})));
        eventually(|| proxy.is_stalled());
        server.process.terminate();
        eventually(|| tcp::connect(server.port).is_err());
        proxy.resume();
        assert!(column(&call.join().unwrap()["folders"], "name").contains(&"INBOX"));
    });
    assert_eq!(server.process.wait().code(), Some(0));
}

#[test]
fn sigterm_lets_a_send_finish_after_its_client_has_left() {
    let (dovecot, mut home) = (Dovecot::with().submission().start(), Home::new());
    dovecot.add_account(&mut home, "ANN", "ann@mail.test");
    let server = Server::start(home.set("SEND_REAL_EMAILS", true));
    dovecot.relay().hold_answers(true);
    let letter = json!({"account_name": "ANN", "to": "bob@mail.test", "subject": "Hi", "text": "Hello"});
    let call = server.session(ERAS[0]).request("tools/call", json!({"name": "send_email", "arguments": letter}));
    eventually(|| dovecot.relay().envelopes().len() == 1);
    drop(call);
    server.process.terminate();
    eventually(|| tcp::connect(server.port).is_err());
    dovecot.relay().hold_answers(false);

    assert_eq!(server.process.wait().code(), Some(0));
    assert_eq!(column(&home.run(&["outbox", "list", "--json"]).json()["items"], "status"), ["sent"]);
    assert_eq!(dovecot.login("ann@mail.test").subjects("Sent"), ["Hi"]);
}

#[test]
fn a_taken_port_is_named_with_the_fix() {
    let taken = tcp::Listener::start(drop);
    Home::new().set("MCP_HTTP_PORT", taken.port).run(&["serve", "--http"]).failed().says("set MCP_HTTP_PORT");
}
