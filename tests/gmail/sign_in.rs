//! Tokens: refreshed once, kept when they rotate, and shown to nobody.

use std::time::Duration;

use serde_json::json;

use super::{Fixture, anns, assert_mentions, subjects};
use crate::support::gmail::{Fault, TOKEN_MARK};
use crate::support::{Dovecot, FakeGmail, Home, Mail, eventually};

#[test]
fn many_waiting_calls_share_one_refresh() {
    let fixture = Fixture::new();
    fixture.fill(20);
    let client = fixture.home.serve();
    // Google's replies hold no new refresh token, so every round uses the configured one.
    for refreshes in 1..=3 {
        fixture.gmail.inject("POST /token", Fault::Delay(Duration::from_millis(100)), 1);
        let calls: Vec<_> = (0..6).map(|_| client.start_call("list_emails", json!({}))).collect();
        calls.into_iter().for_each(|call| assert_eq!(subjects(&client.finish_call(call).unwrap()).len(), 20));
        assert_eq!(fixture.gmail.count("POST /token"), refreshes);
        fixture.gmail.expire_access_tokens();
    }
}

#[test]
fn a_failing_token_endpoint_is_asked_once_and_not_given_up() {
    let Fixture { gmail, home, .. } = Fixture::new();
    let client = home.serve();
    gmail.answer_in_waves(Duration::from_millis(200));
    gmail.inject("POST /token", Fault::Refuse(503, "backendError"), usize::MAX);
    assert_eq!(client.err("list_emails", anns(json!({})))["code"], -32002);
    assert_eq!(gmail.count("POST /token"), 1);
    gmail.clear_faults();
    client.ok("list_emails", anns(json!({})));
}

#[test]
fn a_rotated_refresh_token_outlives_the_process() {
    let Fixture { gmail, home, .. } = Fixture::new();
    gmail.rotate_refresh_tokens();
    let running = home.serve();
    for _ in 0..2 {
        running.ok("test_connection", anns(json!({})));
        home.call("test_connection", anns(json!({}))).unwrap();
        gmail.expire_access_tokens();
    }
    for file in std::fs::read_dir(home.path().join("sign-ins")).unwrap() {
        assert!(!std::fs::read_to_string(file.unwrap().path()).unwrap().contains(TOKEN_MARK));
    }
}

#[test]
fn a_rotated_refresh_token_outlives_the_call_that_asked_for_it() {
    let Fixture { gmail, mut home, .. } = Fixture::new();
    gmail.rotate_refresh_tokens();
    gmail.inject("POST /token", Fault::Delay(Duration::from_secs(4)), 1);
    let client = home.set("MAILBAY_TIMEOUT", 2).serve();
    assert_eq!(client.err("test_connection", anns(json!({})))["code"], -32002);
    eventually(|| client.call("test_connection", anns(json!({}))).is_ok());
    assert_eq!(gmail.count("POST /token"), 1);
}

#[test]
fn a_revoked_sign_in_is_explained_while_the_others_answer() {
    let Fixture { gmail, ann, mut home } = Fixture::new();
    let bob = gmail.user("bob@gmail.test");
    bob.add_account(&mut home, "BOB");
    bob.add(&Mail::new("For Bob"));
    let client = home.set("MAILBAY_LOG", "debug").serve();
    client.ok("list_emails", json!({}));

    ann.revoke();
    let page = client.ok("list_emails", json!({}));
    assert_eq!((subjects(&page), &page["errors"][0]["code"]), (vec!["For Bob"], &json!(-32001)));
    assert_mentions(&page["errors"][0], "7 days");
    assert_mentions(&page["errors"][0]["data"]["suggestion"], "mailbay account login ANN");
    assert_eq!(client.err("list_emails", anns(json!({})))["code"], -32001);
    assert_eq!(gmail.count("POST /token"), 3);

    let shown =
        format!("{page}{}{}{}", client.ok("list_accounts", json!({})), client.log(), home.run(&["doctor"]).text());
    assert!(!shown.contains(TOKEN_MARK), "{shown}");
}

#[test]
fn no_redirect_takes_a_token_to_another_origin() {
    let (Fixture { gmail, home, .. }, elsewhere) = (Fixture::new(), FakeGmail::start());
    for path in ["POST /token", "GET /profile"] {
        gmail.inject(path, Fault::Redirect(format!("{}/moved", elsewhere.url())), 1);
        let error = home.call("test_connection", anns(json!({}))).unwrap_err();
        assert_mentions(&error, "redirects to another origin");
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn imap_and_smtp_log_in_with_xoauth2() {
    let (gmail, mut home) = (FakeGmail::start(), Home::new());
    let dovecot = Dovecot::with().submission().xoauth2(&format!("{}/introspect", gmail.url())).start();
    dovecot.add_account(&mut home, "ANN", "ann@mail.test");
    gmail.user("ann@mail.test").add_oauth(&mut home, "IMAP", "ANN");
    home.unset("EMAIL_IMAP_ANN_PASS").set("SEND_REAL_EMAILS", true).set("MAILBAY_LOG", "debug");
    dovecot.login("ann@mail.test").add("INBOX", &Mail::new("Hello"));
    let client = home.serve();
    assert_eq!(subjects(&client.ok("list_emails", json!({}))), ["Hello"]);

    gmail.expire_access_tokens();
    let sent = client.ok("send_email", anns(json!({"to": "bob@mail.test", "subject": "Hi", "text": "Hi."})));
    assert_eq!((&sent["status"], gmail.count("POST /token")), (&json!("sent"), 2));
    assert_eq!(dovecot.login("bob@mail.test").subjects("INBOX"), ["Hi"]);
    assert!(!client.log().contains(TOKEN_MARK));

    gmail.user("eve@mail.test").add_oauth(&mut home, "IMAP", "ANN");
    assert_eq!(home.call("test_connection", anns(json!({}))).unwrap_err()["code"], -32001);
}

#[test]
fn microsofts_refusals_name_their_causes() {
    let Fixture { gmail, home, .. } = Fixture::new();
    for (error, description, cause) in [
        ("interaction_required", "", "through the browser again"),
        ("interaction_required", "AADSTS50076: Due to a configuration change", "second factor"),
        ("invalid_grant", "AADSTS65001: The user or administrator has not consented", "administrator must consent"),
        ("invalid_grant", "AADSTS700082: The refresh token has expired due to inactivity", "account login ANN"),
        ("invalid_client", "AADSTS7000218: The request body must contain", "Public client"),
        ("invalid_request", "AADSTS12345: New", "AADSTS12345"),
    ] {
        let body = json!({"error": error, "error_description": format!("{description} {TOKEN_MARK}")});
        gmail.inject("POST /token", Fault::Answer(400, body), 1);
        let error = home.call("test_connection", anns(json!({}))).unwrap_err();
        assert_mentions(&error, cause);
        assert!(error["code"] == -32001 && !error.to_string().contains(TOKEN_MARK), "{error}");
    }
}

#[test]
fn a_sign_in_works_again_as_soon_as_its_key_file_is_back() {
    let Fixture { mut home, gmail: _gmail, .. } = Fixture::new();
    let variable = "EMAIL_GMAIL_ANN_REFRESH_TOKEN";
    let stored = home.run_with_stdin(&["encrypt"], &home.settings()[variable]).ok().stdout;
    home.unset(variable).set(format!("{variable}_ENCRYPTED"), stored.trim());
    let key = std::fs::read(home.path().join("encryption-key")).unwrap();
    let client = home.serve();
    for wrong in ["", "another key"] {
        home.write("encryption-key", wrong);
        assert_eq!(client.err("test_connection", anns(json!({})))["code"], -32001);
    }
    home.write("encryption-key", key);
    client.ok("test_connection", anns(json!({})));
}
