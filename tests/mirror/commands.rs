//! Following in a server, `mailbay sync`, and turning a mirror on and off.

use std::fs;

use serde_json::{Value, json};

use super::{mirrors, serve_mirrored};
use crate::support::*;

const ANN: &str = "ann@mail.test";

/// WORK has two mails, and HOME has one.
fn two_accounts() -> (Dovecot, Home) {
    let (server, mut home) = (Dovecot::start(), Home::new());
    for (name, user, subjects) in [("WORK", ANN, &["One", "Two"][..]), ("HOME", "bob@mail.test", &["Three"])] {
        server.add_account(&mut home, name, user);
        for subject in subjects {
            server.login(user).add("INBOX", &Mail::new(subject));
        }
    }
    (server, home)
}

/// Moves the accounts into the settings file, where a running server sees them change.
fn move_to_file(home: &mut Home) -> String {
    let accounts: Vec<_> = home.settings().clone().into_iter().filter(|(name, _)| name.starts_with("EMAIL_")).collect();
    let mut lines = String::new();
    for (name, value) in accounts {
        home.unset(&name);
        lines += &format!("{name}={value}\n");
    }
    home.write(".env", &lines);
    lines
}

/// Such as `WORK current 2`.
fn states(report: &Value) -> Vec<String> {
    let state = |it: &Value| format!("{} {} {}", it["accountName"], it["state"], it["messages"]).replace('"', "");
    report["accounts"].as_array().unwrap().iter().map(state).collect()
}

fn status(home: &Home) -> Vec<String> {
    states(&home.run(&["sync", "--status", "--json"]).ok().json())
}

/// How many SQLite files there are.
fn copies(home: &Home) -> usize {
    let files = fs::read_dir(home.path().join("mirror")).into_iter().flatten().flatten();
    files.filter(|file| file.path().extension().is_some_and(|ending| ending == "db")).count()
}

#[test]
fn sync_fills_only_what_is_turned_on_and_asked_for() {
    let (_server, mut home) = two_accounts();
    home.run(&["sync"]).ok().says("MAILBAY_MIRROR=true");
    assert_eq!((status(&home), copies(&home)), (vec!["HOME off 0".into(), "WORK off 0".into()], 0));

    home.set("MAILBAY_MIRROR", true);
    assert_eq!(status(&home), ["HOME filling 0", "WORK filling 0"]);
    assert_eq!(states(&home.run(&["sync", "--account", "work", "--json"]).ok().json()), ["WORK current 2"]);
    assert_eq!(status(&home)[0], "HOME filling 0");

    home.set("EMAIL_IMAP_WORK_MIRROR", false);
    assert_eq!(states(&home.run(&["sync", "--json"]).ok().json()), ["HOME current 1", "WORK off 0"]);
    home.run(&["sync"]).ok().says("HOME").says("current");
}

#[test]
fn two_syncs_at_once_both_end_with_a_large_mailbox_whole() {
    let (server, mut home) = (Dovecot::start(), Home::new());
    server.add_account(&mut home, "WORK", ANN);
    let mut inbox = server.login(ANN);
    inbox.add("INBOX", &Mail::new("One"));
    inbox.command("SELECT INBOX");
    for _ in 0..10 {
        inbox.command("COPY 1:* INBOX");
    }
    home.set("MAILBAY_MIRROR", true);

    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!(states(&home.run(&["sync", "--json"]).ok().json()), ["WORK current 1024"]));
        }
    });
}

#[test]
fn an_account_that_fails_is_named_and_the_others_catch_up() {
    let (_server, mut home) = two_accounts();
    home.set("MAILBAY_MIRROR", true).set("EMAIL_IMAP_HOME_PORT", tcp::free_port());

    let output = home.run(&["sync", "--json"]);

    assert_eq!((output.code, &*states(&output.json())[1]), (1, "WORK current 2"));
    assert_mentions(&output.json()["accounts"][0]["error"], "Cannot connect");
    home.run(&["sync"]).failed().says("Error: HOME: ");
    home.run(&["doctor"]).says("mirror WORK: current, with 2 mails").says("mirror HOME: ");
}

#[test]
fn bad_input_is_refused() {
    let (_server, mut home) = two_accounts();
    Home::new().run(&["sync"]).failed().says("no mail account");
    home.run(&["sync", "--account", "nobody"]).failed().says("no account named");
    home.run(&["sync", "--watch", "--reset"]).failed().says("cannot be used with");
    home.set("MAILBAY_MIRROR", true).set("EMAIL_IMAP_WORK_MIRROR_DAYS", "soon");
    for command in ["sync", "doctor"] {
        home.run(&[command]).failed().says("EMAIL_IMAP_WORK_MIRROR_DAYS");
    }
}

#[test]
fn reset_deletes_a_mirror_that_is_turned_off() {
    let (_server, mut home) = two_accounts();
    home.set("MAILBAY_MIRROR", true).run(&["sync"]).ok();
    home.unset("MAILBAY_MIRROR");
    assert_eq!(copies(&home), 2);

    home.run(&["sync", "--reset", "--account", "WORK"]).ok().says("Deleted the mirror of WORK.");
    assert_eq!(copies(&home), 1);
    home.run(&["sync", "--reset"]).ok();
    assert_eq!(copies(&home), 0);
}

#[test]
fn a_server_fills_a_mirror_again_that_is_reset_under_it() {
    let (server, mut home) = two_accounts();
    let client = serve_mirrored(&mut home);

    home.run(&["sync", "--reset"]).ok().says("will be filled again");
    server.login(ANN).add("INBOX", &Mail::new("Four"));

    eventually(|| status(&home) == ["HOME current 1", "WORK current 3"]);
    let listed = client.ok("list_emails", json!({"account_name": "WORK"}));
    assert_eq!(column(&listed["emails"], "subject"), ["Four", "Two", "One"]);
}

#[test]
fn removing_an_account_deletes_the_mirror_that_a_server_follows() {
    let (_server, mut home) = two_accounts();
    move_to_file(&mut home);
    let client = serve_mirrored(&mut home);

    // As from a terminal that lacks the server's environment.
    home.unset("MAILBAY_MIRROR").run(&["account", "remove", "work", "--yes"]).ok();

    assert_eq!(mirrors(&client).len(), 1);
    client.close_stdin();
    assert!(client.wait().success());
    assert_eq!(copies(&home), 1);
}

#[test]
fn a_server_starts_and_stops_following_as_its_settings_change() {
    let (server, mut home) = (Dovecot::start(), Home::new());
    let proxy = server.add_proxied_account(&mut home, "WORK", ANN, Security::Plain);
    server.login(ANN).add("INBOX", &Mail::new("One"));
    let _client = home.serve();
    assert_eq!(proxy.open_connections(), 0);

    home.write(".env", "MAILBAY_MIRROR=true\n");
    eventually(|| status(&home) == ["WORK current 1"]);
    server.login(ANN).add("INBOX", &Mail::new("Two"));
    eventually(|| status(&home) == ["WORK current 2"]);

    home.write(".env", "MAILBAY_MIRROR=false\n");
    eventually(|| proxy.open_connections() == 0);
}

#[test]
fn a_stalled_filling_holds_up_neither_a_call_nor_the_exit() {
    let (server, mut home) = two_accounts();
    let proxy = server.add_proxied_account(&mut home, "SLOW", "cy@mail.test", Security::Plain);
    proxy.stall();
    let client = home.set("MAILBAY_MIRROR", true).set("MAILBAY_TIMEOUT", 3600).serve();
    eventually(|| proxy.open_connections() > 0);

    assert_eq!(column(&client.ok("list_emails", json!({"account_name": "HOME"}))["emails"], "subject"), ["Three"]);
    client.close_stdin();
    assert!(client.wait().success());
}

#[test]
fn a_watch_takes_over_from_a_server_that_dies() {
    let (server, mut home) = two_accounts();
    let first = serve_mirrored(&mut home);
    let watch = Client::spawn(home.command(&["sync", "--watch", "--json", "--account", "WORK"]), Era::Handshake);
    watch.receive(|report| states(report) == ["WORK current 2"]);
    home.run(&["sync"]).ok();

    first.kill();
    server.login(ANN).add("INBOX", &Mail::new("Four"));

    eventually(|| status(&home)[1] == "WORK current 3");
    watch.terminate();
    assert!(watch.wait().success());
}
