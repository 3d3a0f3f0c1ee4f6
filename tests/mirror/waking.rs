//! Workflows that are woken by new mail, and the agent that watches.

mod agent;

use std::fs;
use std::sync::LazyLock;

use serde_json::json;

use super::{mirrors, serve_mirrored};
use crate::support::*;

const ANN: &str = "ann@mail.test";
const BOOKKEEPER: &str = "books@mail.test";

static INVOICES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let manual = include_str!("../../docs/waking.md");
    let examples: Vec<_> = manual.split("```").filter_map(|block| block.strip_prefix("rust\n")).collect();
    let [example] = examples[..] else { panic!("only one example is built: {examples:#?}") };
    build("invoices", example)
});
static WITNESS: LazyLock<Vec<u8>> = LazyLock::new(|| build("witness", include_str!("waking/witness.rs.in")));

fn build(name: &str, source: &str) -> Vec<u8> {
    let home = Home::new();
    home.run(&["plugin", "new", name]).ok();
    home.write(&format!("{name}/src/lib.rs"), source);
    fs::read(guests::build_project(&home, name)).unwrap()
}

/// A mirrored account, with both workflows allowed and neither listed.
fn set_up() -> (Dovecot, Home, Imap) {
    let (server, mut home) = (Dovecot::with().submission().start(), Home::new());
    server.add_account(&mut home, "WORK", ANN);
    home.set("MAILBAY_MIRROR", true).set("MAILBAY_PLUGIN_INVOICES_BOOKKEEPER", BOOKKEEPER);
    for (name, component) in [("invoices", &INVOICES), ("witness", &WITNESS)] {
        home.install_plugin_bytes(component, &format!("{name}.wasm"));
        home.run(&["plugin", "allow", name, "--yes"]).ok();
    }
    let inbox = server.login(ANN);
    (server, home, inbox)
}

fn fresh(subject: &str) -> Mail {
    Mail::new(subject).at(jiff::Timestamp::now())
}

fn invoice(number: u32) -> Mail {
    fresh(&format!("Invoice {number}")).attach("invoice.pdf", "application/pdf", "%PDF-1.4")
}

/// The subjects that the witness has logged.
fn witnessed(log: &str) -> Vec<&str> {
    log.split("woken by <").skip(1).filter_map(|rest| Some(rest.split_once('>')?.0)).collect()
}

fn forwarded(server: &Dovecot) -> Vec<String> {
    let envelopes = server.relay().envelopes().into_iter().inspect(|envelope| assert_eq!(envelope.to, [BOOKKEEPER]));
    let subject = |raw: &[u8]| mail_parser::MessageParser::default().parse(raw).unwrap().subject().unwrap().to_owned();
    envelopes.map(|envelope| subject(&envelope.data)).collect()
}

#[test]
fn the_manuals_example_forwards_new_invoices_and_no_old_ones() {
    let (server, mut home, mut inbox) = set_up();
    inbox.add("INBOX", &invoice(1));
    let client = serve_mirrored(home.set("MAILBAY_WAKE", "invoices").set("SEND_REAL_EMAILS", true));

    inbox.add("INBOX", &fresh("Lunch?"));
    inbox.add("INBOX", &invoice(2));
    eventually(|| !forwarded(&server).is_empty());
    client.close_stdin();
    assert!(client.wait().success());

    inbox.add("INBOX", &invoice(3));
    let restarted = home.serve();
    eventually(|| forwarded(&server).len() > 1);
    assert_eq!(forwarded(&server), ["Fwd: Invoice 2", "Fwd: Invoice 3"]);
    assert!(witnessed(&(client.log() + &restarted.log())).is_empty(), "the witness is not listed");
}

#[test]
fn a_woken_workflow_obeys_holds_and_read_only() {
    let (server, mut home, mut inbox) = set_up();
    home.set("MAILBAY_WAKE", "invoices").run(&["sync"]).ok();

    inbox.add("INBOX", &invoice(1));
    home.run(&["sync"]).ok();
    home.run(&["outbox", "list"]).ok().says("held").says("Invoice 1");

    inbox.add("INBOX", &invoice(2));
    home.set("SEND_REAL_EMAILS", true).set("MAILBAY_READ_ONLY", true).run(&["sync"]).ok().says("read-only");
    assert!(!home.run(&["outbox", "list"]).ok().stdout.contains("Invoice 2"));
    assert!(forwarded(&server).is_empty());
}

#[test]
fn mail_comes_in_order_and_only_a_passing_fault_brings_it_again() {
    let (_server, mut home, mut inbox) = set_up();
    inbox.create("Projects");
    inbox.add("INBOX", &fresh("old"));
    home.set("MAILBAY_WAKE", "Witness");
    let sync = || home.run(&["sync"]).ok();
    assert!(witnessed(&sync().stderr).is_empty());

    inbox.add("Projects", &fresh("elsewhere"));
    for subject in ["first", "refuse", "crash", "busy", "last"] {
        inbox.add("INBOX", &fresh(subject));
    }
    let output = sync().says("Not this one.").says("crashed").says("waits for the next run");
    assert_eq!(witnessed(&output.stderr), ["first", "refuse", "crash", "busy"]);
    assert_eq!(witnessed(&sync().stderr), ["busy", "last"]);
    assert!(witnessed(&sync().stderr).is_empty());
}

#[test]
fn a_running_server_takes_up_a_newly_listed_workflow_and_tries_again_by_itself() {
    let (_server, mut home, mut inbox) = set_up();
    let client = serve_mirrored(&mut home);
    home.write(".env", "MAILBAY_WAKE=witness\n");
    eventually(|| client.log().contains("New mail wakes the witness plugin"));

    inbox.add("INBOX", &fresh("busy"));
    eventually(|| !witnessed(&client.log()).is_empty());
    inbox.add("INBOX", &fresh("next"));

    eventually(|| witnessed(&client.log()).len() > 2);
    assert_eq!(witnessed(&client.log()), ["busy", "busy", "next"]);
}

#[test]
fn waking_goes_on_after_a_reset() {
    let (_server, mut home, mut inbox) = set_up();
    inbox.add("INBOX", &fresh("old"));
    let client = serve_mirrored(home.set("MAILBAY_WAKE", "witness"));

    home.run(&["sync", "--reset"]).ok();
    eventually(|| mirrors(&client)[0]["state"] == "current");
    inbox.add("INBOX", &fresh("new"));

    eventually(|| !witnessed(&client.log()).is_empty());
    assert_eq!(witnessed(&client.log()), ["new"]);
}

#[test]
fn a_workflow_that_loops_holds_up_neither_the_mirror_nor_another() {
    let (server, mut home, mut inbox) = set_up();
    home.set("MAILBAY_WAKE", "witness,invoices").set("SEND_REAL_EMAILS", true).set("MAILBAY_TIMEOUT", 3600);
    let client = serve_mirrored(&mut home);

    inbox.add("INBOX", &fresh("loop"));
    eventually(|| witnessed(&client.log()) == ["loop"]);
    inbox.add("INBOX", &invoice(1));

    eventually(|| forwarded(&server) == ["Fwd: Invoice 1"]);
    assert_eq!(column(&client.ok("list_emails", json!({}))["emails"], "subject"), ["Invoice 1", "loop"]);
    assert_eq!(witnessed(&client.log()), ["loop"]);
    client.kill();

    // The call that was cut short is made again.
    let restarted = home.serve();
    eventually(|| witnessed(&restarted.log()) == ["loop"]);
    restarted.kill();
}

#[test]
fn only_granted_accounts_wake_a_workflow() {
    let (server, mut home, mut inbox) = set_up();
    server.add_account(&mut home, "PRIVATE", "bob@mail.test");
    home.run(&["plugin", "allow", "witness", "--account", "WORK", "--yes"]).ok();
    home.set("MAILBAY_WAKE", "witness").run(&["sync"]).ok();

    server.login("bob@mail.test").add("INBOX", &fresh("private"));
    inbox.add("INBOX", &fresh("work"));

    let output = home.run(&["sync"]).ok();
    assert_eq!(witnessed(&output.stderr), ["work"]);
    assert!(!output.stderr.contains("failed"), "{output:?}");
}

#[test]
fn doctor_says_why_a_listed_name_is_never_woken() {
    let (_server, mut home, _inbox) = set_up();
    home.run(&["agent", "init"]).ok();
    home.set("MAILBAY_WAKE", "witness,triage,nobody,invoices").unset("MAILBAY_PLUGIN_INVOICES_BOOKKEEPER");
    let warning = |name: &str, reason: &str| format!("warn  {name} is in MAILBAY_WAKE, but nothing wakes it. {reason}");

    let output = home.run(&["doctor"]).says(&warning("triage", "It does not export `wake`."));
    let output = output.says(&warning("nobody", "No workflow")).says(&warning("invoices", "MAILBAY_PLUGIN_INVOICES_"));
    assert!(!output.stdout.contains(&warning("witness", "")), "{output:?}");

    home.unset("MAILBAY_MIRROR").run(&["doctor"]).says(&warning("witness", "No account that it may read is mirrored."));
}
