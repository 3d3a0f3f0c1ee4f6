//! Makes the fixtures of a release that adds to its promises. It replaces no file.
//!
//! `RELEASE=2 cargo test --test mailbay make_fixtures -- --ignored`

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::{fixture, interface};
use crate::sandbox::{act, patch_rogue};
use crate::support::*;

pub const CUSTOMER: &str = "karin@mail.test";

pub fn letter(subject: &str) -> Value {
    let attachments = [json!({"filename": "注文.txt", "content_base64": "NDV4MTQ1"})];
    let text = "ご注文ありがとうございます。";
    json!({"account_name": "ANN", "to": "bob@mail.test", "subject": subject, "text": text, "attachments": attachments, "idempotency_key": subject})
}

/// The same mail on every run, apart from when it arrives.
pub fn complaint() -> Mail {
    let mut mail =
        Mail::new("Trasig leverans").from(CUSTOMER).at("2026-12-24T10:00:00Z").arrived(jiff::Timestamp::now());
    mail.message_id = "complaint@mail.test".into();
    mail.text("Tre plankor var spruckna.")
}

#[test]
#[ignore = "writes to the source tree"]
fn make_fixtures() {
    let release = std::env::var("RELEASE").unwrap();
    let lines = |lines: BTreeSet<String>| lines.into_iter().map(|line| line + "\n").collect::<String>().into_bytes();
    let workflow = patch_rogue(component("rogue-workflow"), &["rights=read-mail change-mail send-mail model"]);
    for (name, extension, content) in [
        ("tools", "json", format!("{:#}\n", interface::tool_schemas()).into_bytes()),
        ("results", "txt", lines(interface::result_fields())),
        ("commands", "txt", lines(interface::commands_and_flags())),
        ("mailbay", "db", database(&workflow)),
        ("provider", "wasm", component("mailbay-imap")),
        ("workflow", "wasm", workflow),
    ] {
        let mut file = std::fs::File::create_new(fixture(&format!("{name}-{release}.{extension}"))).unwrap();
        std::io::Write::write_all(&mut file, &content).unwrap();
    }
}

/// Built without the builder's paths in its panic messages.
fn component(package: &str) -> Vec<u8> {
    let (project, folder) =
        (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_TARGET_TMPDIR")).join("fixtures"));
    let sources = std::fs::read_dir(Path::new(env!("CARGO_HOME")).join("registry/src"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let private = [project.into(), env!("RUSTUP_HOME").into()].into_iter().chain(sources);
    let flags: Vec<_> = private.map(|path| format!("--remap-path-prefix={}=.", path.display())).collect();
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo
        .args(["build", "--profile", "plugin", "--target", "wasm32-wasip2", "--package", package, "--target-dir"])
        .arg(&folder);
    Output::of(cargo.env("RUSTFLAGS", flags.join(" ")), b"").ok();
    std::fs::read(folder.join(format!("wasm32-wasip2/plugin/{}.wasm", package.replace('-', "_")))).unwrap()
}

fn database(workflow: &[u8]) -> Vec<u8> {
    let (dovecot, mut home) = (Dovecot::with().submission().start(), Home::new());
    dovecot.add_account(&mut home, "ANN", "ann@mail.test");
    let smtp = dovecot.proxy_smtp(&mut home, "ANN", Security::Plain);
    home.install_plugin_bytes(workflow, "rogue.wasm");
    home.run(&["plugin", "allow", "rogue", "--account", "ANN", "--yes"]).ok();
    act(&home.serve(), "count", "visits").unwrap();

    home.run(&["agent", "init"]).ok();
    dovecot.login("ann@mail.test").add("INBOX", &complaint());
    let mail = home.call("get_unread_emails", json!({})).unwrap()["emails"][0].take();
    let case =
        json!({"email_id": mail["id"], "from_email": CUSTOMER, "subject": mail["subject"], "body": mail["body"]});
    home.call("handle_support_email", case).unwrap();

    let [_, rejected, sent] =
        ["held", "rejected", "sent"].map(|subject| home.call("send_email", letter(subject)).unwrap());
    home.run(&["outbox", "reject", rejected["outboxId"].as_str().unwrap()]).ok();
    home.run(&["outbox", "approve", sent["outboxId"].as_str().unwrap(), "--yes"]).ok();
    home.set("SEND_REAL_EMAILS", true);
    smtp.cut_before(Direction::ToServer, "RCPT");
    home.call("send_email", letter("failed")).unwrap_err();
    smtp.cut_after(Direction::ToServer, "\r\n.\r\n");
    home.call("send_email", letter("unknown")).unwrap();
    smtp.stall_at(Direction::ToServer, "\r\n.\r\n");
    let client = home.serve();
    client.start_call("send_email", letter("sending"));
    eventually(|| smtp.is_stalled());
    client.kill();
    client.wait();

    // Closing the last connection folds the write-ahead log into the file.
    let path = home.path().join("mailbay.db");
    rusqlite::Connection::open(&path).unwrap().execute_batch("VACUUM").unwrap();
    std::fs::read(path).unwrap()
}
