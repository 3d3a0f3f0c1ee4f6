use std::process::Command;
use std::time::Duration;

use serde_json::json;

use super::Mailbox;
use crate::http::server::Server;
use crate::support::*;

const WAITING: &str = "Waiting for the calls, sends and changes";

/// Starts the executable through `env`, which sets how it inherits SIGHUP.
fn with_hangup(setting: &str, home: &Home, arguments: &[&str]) -> Command {
    let (inner, mut command) = (home.command(arguments), Command::new("/usr/bin/env"));
    command.env_clear().envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command
        .current_dir(home.path())
        .arg(format!("--{setting}-signal=HUP"))
        .arg(inner.get_program())
        .args(inner.get_args());
    command
}

#[track_caller]
fn ask_to_stop(process: &Client, signal: &str) {
    process.signal(signal);
    eventually(|| process.log().contains(WAITING) || process.has_exited());
    assert!(!process.has_exited(), "SIG{signal} ended it:\n{}", process.log());
}

#[test]
fn a_move_is_finished_before_any_signal_ends_serve_or_call() {
    let mut mailbox = Mailbox::with(&Mail::new("Hello"));
    let ways = ["TERM", "INT", "HUP"].into_iter().flat_map(|signal| [(signal, "serve"), (signal, "call")]);
    for (moved, (signal, command)) in ways.enumerate() {
        let arguments = mailbox.stalling_move();
        let process = if command == "serve" {
            let client = Client::connect(with_hangup("default", &mailbox.home, &["serve"]), Era::Handshake);
            client.start_call("modify_emails", arguments);
            client
        } else {
            let call = ["call", "modify_emails", &arguments.to_string(), "--json"];
            Client::spawn(with_hangup("default", &mailbox.home, &call), Era::Handshake)
        };
        eventually(|| mailbox.proxy.is_stalled());
        ask_to_stop(&process, signal);
        mailbox.proxy.resume();
        process.wait();
        assert_eq!(mailbox.counts(), [0, moved + 1], "{command}, SIG{signal}");
        mailbox.imap.add("INBOX", &Mail::new("Another"));
    }
}

#[test]
fn a_move_is_finished_after_its_client_has_left() {
    let mut mailbox = Mailbox::with(&Mail::new("Hello"));
    let client = mailbox.home.serve();
    client.start_call("modify_emails", mailbox.stalling_move());
    eventually(|| mailbox.proxy.is_stalled());
    client.close_stdin();
    // Longer than a closed session waits for its answers.
    std::thread::sleep(Duration::from_secs(6));
    mailbox.proxy.resume();
    assert!(client.wait().success());
    assert_eq!(mailbox.counts(), [0, 1]);

    mailbox.imap.add("INBOX", &Mail::new("Another"));
    let (server, call) =
        (Server::start(&mailbox.home), json!({"name": "modify_emails", "arguments": mailbox.stalling_move()}));
    let reply = server.session("2025-11-25").request("tools/call", call);
    eventually(|| mailbox.proxy.is_stalled());
    drop(reply);
    ask_to_stop(&server.process, "TERM");
    mailbox.proxy.resume();
    assert!(server.process.wait().success());
    assert_eq!(mailbox.counts(), [0, 2]);
}

#[test]
fn a_stalled_send_outlasts_hangups_but_not_a_second_ctrl_c() {
    let mut mailbox = Mailbox::with(&Mail::new("Hello"));
    let smtp = mailbox.dovecot.proxy_smtp(&mut mailbox.home, "ANN", Security::Plain);
    mailbox.home.set("SEND_REAL_EMAILS", true);
    for (first, second, code) in [("HUP", "HUP", 0), ("INT", "INT", 130)] {
        let client = Client::connect(with_hangup("default", &mailbox.home, &["serve"]), Era::Handshake);
        smtp.stall_at(Direction::ToServer, "RCPT");
        client.start_call("send_email", json!({"account_name": "ANN", "to": "bob@mail.test", "text": first}));
        eventually(|| smtp.is_stalled());
        ask_to_stop(&client, first);
        client.signal(second);
        if code == 0 {
            smtp.resume();
        }
        assert_eq!((client.wait().code(), mailbox.dovecot.relay().envelopes().len()), (Some(code), 1));
    }
}

#[test]
fn a_server_under_nohup_serves_on_after_a_hangup() {
    let home = Home::demo();
    let client = Client::connect(with_hangup("ignore", &home, &["serve"]), Era::Handshake);
    for _ in 0..3 {
        client.ok("get_unread_count", json!({}));
        client.signal("HUP");
    }
}
