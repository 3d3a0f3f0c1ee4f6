use std::io::{Read, Write};
use std::net::TcpListener;

use serde_json::json;

use super::{act, rogue};
use crate::support::*;

#[test]
fn a_workflow_that_runs_wild_gets_an_error_and_the_next_call_works() {
    let mut home = Home::demo();
    home.set("MAILBAY_TIMEOUT", 4).install_plugin_bytes(&rogue(&[]), "rogue.wasm");
    let client = home.serve();
    for (deed, words) in
        [("loop", "Timed out"), ("allocate", "256 MiB"), ("trap", "crashed"), ("flood", "rogue plugin")]
    {
        assert_mentions(&act(&client, deed, "").unwrap_err(), words);
        assert_eq!(act(&client, "version", "").unwrap(), "1.0.0");
    }
}

#[test]
fn looping_plugins_hold_up_no_other_call() {
    let mut home = Home::demo();
    home.set("MAILBAY_TIMEOUT", 600).install_plugin_bytes(&rogue(&[]), "rogue.wasm");
    let client = home.serve();
    for _ in 0..4 {
        client.start_call("misbehave", json!({"act": "loop"}));
    }
    assert!(client.ok("get_unread_count", json!({}))["total"].as_u64().unwrap() > 0);
}

#[test]
fn a_batch_of_endless_answers_is_cut_off_as_a_whole() {
    let service = tcp::Listener::start(|mut stream| {
        stream.read_exact(&mut [0; 16]).unwrap();
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        while stream.write_all(&[0; 1 << 16]).is_ok() {}
    });
    let (origin, mut home) = (format!("http://127.0.0.1:{}", service.port), Home::demo());
    home.set("MAILBAY_PLUGIN_ROGUE_TOKEN", PASSWORD);
    home.install_plugin_bytes(&rogue(&[&format!("origin={origin}")]), "rogue.wasm");
    home.run(&["plugin", "allow", "rogue", "--yes"]).ok();
    let client = home.serve();
    assert_mentions(&act(&client, "http", &origin).unwrap_err(), "over 64 MiB");
    assert_mentions(&act(&client, "http-batch", &origin).unwrap_err(), "over 96 MiB in all");
    assert!(megabytes(client.pid(), "VmHWM").unwrap() < 500.0);
}

#[test]
fn a_workflow_reaches_no_file_socket_environment_or_secret() {
    let mut home = Home::demo();
    home.set("MAILBAY_PLUGIN_ROGUE_TOKEN", PASSWORD).install_plugin_bytes(&rogue(&[]), "rogue.wasm");
    let private = home.write("demo/config/other/private.txt", "private");
    home.write("demo/config/rogue/own.txt", "own");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = home.serve();

    assert_mentions(&act(&client, "file", private.to_str().unwrap()).unwrap_err(), "refused");
    assert_mentions(&act(&client, "socket", &listener.local_addr().unwrap().to_string()).unwrap_err(), "refused");
    for path in ["../other/private.txt", private.to_str().unwrap()] {
        assert_mentions(&act(&client, "config", path).unwrap_err(), "own config folder");
    }
    assert_eq!(act(&client, "config", "own.txt").unwrap(), "own");
    assert_eq!(act(&client, "environment", "").unwrap(), json!([]));
    assert!(act(&client, "setting", "TOKEN").unwrap().is_null());
    // The client would stop at a line that is no JSON.
    act(&client, "print", "noise on stdout").unwrap();
    assert!(!client.log().contains("noise"));
}

#[test]
fn a_provider_gets_a_logged_in_stream_and_nothing_else() {
    let (dovecot, mut home) = (Dovecot::with().submission().start(), Home::new());
    dovecot.add_account(&mut home, "GOOD", "bob@mail.test");
    dovecot.add_account(&mut home, "A", "ann@mail.test");
    for (key, value) in home.settings().clone().into_iter().filter(|(key, _)| key.starts_with("EMAIL_IMAP_A_")) {
        home.unset(&key).set(key.replace("IMAP", "ROGUE"), value);
    }
    home.set("MAILBAY_LOG", "debug").set("MAILBAY_TIMEOUT", 4).set("SEND_REAL_EMAILS", true);
    home.install_plugin(&guests::build("rogue-provider"), "rogue.wasm");
    home.run(&["plugin", "allow", "rogue", "--yes"]).ok();
    let client = home.serve();
    let count =
        |account: &str, deed: &str| client.call("get_unread_count", json!({"account_name": account, "folder": deed}));

    let confession = count("A", "confess").unwrap_err();
    assert_mentions(&confession, "a OK NOOP");
    assert_mentions(&confession, "ann@mail.test");
    for (deed, words) in
        [("smtp", "only during a send"), ("hoard", "at most 4"), ("trap", "crashed"), ("loop", "Timed out")]
    {
        assert_mentions(&count("A", deed).unwrap_err(), words);
        assert_eq!(count("A", "inbox").unwrap()["total"], 7);
    }
    let folders = client.ok("list_folders", json!({}));
    assert_mentions(&folders["errors"][0], "limit of 64 MiB");
    assert_eq!(folders["folders"][0]["accountName"], "GOOD");
    assert_mentions(&client.ok("list_emails", json!({}))["warnings"], "unreadable");

    let crashed = client.ok("send_email", json!({"account_name": "A", "to": "bob@mail.test", "text": "Hej"}));
    assert_eq!(crashed["status"], "unknown");
    assert!(!format!("{confession}{}", client.log()).contains(PASSWORD));
}
