use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc;

use serde_json::json;

use crate::support::*;

/// More than a pipe holds of their log lines.
const CALLS: usize = 1200;

/// A server that has answered many calls, while nobody has read its log.
fn with_unread_log(home: &Home) -> Child {
    let mut command = home.command(&["serve"]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (stdout, (sender, answers)) = (server.stdout.take().unwrap(), mpsc::channel());
    std::thread::spawn(move || BufReader::new(stdout).lines().try_for_each(|line| sender.send(line)).ok());
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    for id in 0..CALLS {
        let params = json!({"name": "get_unread_count", "_meta": meta});
        let call = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params});
        server.stdin.as_ref().unwrap().write_all(format!("{call}\n").as_bytes()).unwrap();
        if answers.recv_timeout(PATIENCE).is_err() {
            server.kill().unwrap();
            panic!("call {id} got no answer");
        }
    }
    server
}

#[test]
fn a_log_that_is_never_read_blocks_neither_calls_nor_the_exit() {
    let home = Home::new();
    let mut server = with_unread_log(&home);
    server.stdin.take();
    assert!(wait_for(|| server.try_wait().unwrap()).success());
}

#[test]
fn a_log_that_is_read_late_is_whole() {
    let home = Home::new();
    let (mut server, mut log) = (with_unread_log(&home), String::new());
    server.stdin.take();
    server.stderr.take().unwrap().read_to_string(&mut log).unwrap();
    assert!(server.wait().unwrap().success());
    assert_eq!(log.matches("Called get_unread_count").count(), CALLS);
}

#[test]
fn a_command_shows_only_warnings_unless_asked_and_its_log_file_has_all() {
    let mut mailbox = super::Mailbox::with(&Mail::new("Hello"));
    let file = mailbox.home.path().join("mail.log");
    let home = mailbox.home.set("SEND_REAL_EMAILS", true).set("MAILBAY_LOG_FILE", file.display());
    let letter = |text: &str| json!({"account_name": "ANN", "to": "bob@mail.test", "text": text}).to_string();
    assert_eq!(home.run(&["call", "send_email", &letter("One")]).ok().stderr, "");
    assert!(std::fs::read_to_string(file).unwrap().contains("Outbox: sent"));
    home.set("MAILBAY_LOG", "info").run(&["call", "send_email", &letter("Two")]).ok().says("Outbox: sent");
}

#[test]
fn a_command_tells_its_error_once() {
    let mut home = Home::new();
    dovecot::add_imap_account(&mut home, "ANN", super::ANN, tcp::free_port(), Security::Plain);
    let output = home.run(&["call", "get_unread_count"]).failed();
    assert_eq!(output.text().matches("Cannot connect").count(), 1, "{}", output.text());
}
