//! `manage_outbox`, and the warnings about mail that repeats or outdates another.

use serde_json::json;

use super::{ANN, BOB, Office, letter};
use crate::sandbox::{act_with, rogue};
use crate::support::*;

#[test]
fn a_stale_held_mail_can_be_told_apart_and_withdrawn() {
    let office = Office::holding();
    let client = office.home.serve();
    let [stale, new] = ["Tuesday", "Wednesday"].map(|text| client.ok("send_email", letter(json!({"text": text}))));
    assert_mentions(&new["warnings"], stale["outboxId"].as_str().unwrap());
    office.home.run(&["outbox", "list"]).ok().says("Tuesday").says("Wednesday");
    let open = || client.ok("manage_outbox", json!({"action": "list"}))["items"].take();
    assert_eq!((column(&open(), "snippet"), &open()[0]["to"]), (vec!["Tuesday", "Wednesday"], &json!([BOB])));

    let manage = |action, item: &serde_json::Value| {
        client.call("manage_outbox", json!({"action": action, "outbox_id": item["outboxId"]}))
    };
    assert_eq!(manage("withdraw", &stale).unwrap()["status"], "rejected");
    assert_eq!(column(&open(), "outboxId"), [&new["outboxId"]]);
    office.outbox("approve", &stale, &["--yes"]).failed().says("withdrawn");
    assert_eq!(manage("approve", &new).unwrap_err()["code"], -32602);
    assert_mentions(&manage("status", &json!({})).unwrap_err(), "outbox_id");

    office.outbox("approve", &new, &["--yes"]).ok();
    assert_eq!(manage("status", &new).unwrap()["status"], "sent");
    assert_mentions(&manage("withdraw", &new).unwrap_err(), "is sent");
    assert_eq!(office.delivered(), 1);
}

#[test]
fn a_workflow_cannot_manage_the_outbox_and_its_mail_cannot_be_withdrawn() {
    let office = Office::holding();
    office.home.install_plugin_bytes(&rogue(&["rights=send-mail"]), "rogue.wasm");
    office.home.run(&["plugin", "allow", "rogue", "--yes"]).ok();
    let client = office.home.serve();
    let held = act_with(&client, "mail", "send_email", letter(json!({}))).unwrap();
    let withdraw = json!({"action": "withdraw", "outbox_id": held["outboxId"]});
    assert_mentions(&client.err("manage_outbox", withdraw.clone()), "A workflow queued");
    assert_mentions(&act_with(&client, "mail", "manage_outbox", withdraw).unwrap_err(), "no tool named");
    assert_eq!(office.statuses(), ["held"]);

    let error = act_with(&client, "send-and-fail", "", letter(json!({"text": "Another"}))).unwrap_err();
    assert_mentions(&error["message"], "had become `held`");
}

#[test]
fn a_plugin_that_has_the_tools_name_keeps_it() {
    let office = Office::holding();
    office.home.install_plugin_bytes(&rogue(&["tool=manage_outbox"]), "rogue.wasm");
    let client = office.home.serve();
    assert_eq!(client.tool_names().iter().filter(|name| *name == "manage_outbox").count(), 1);
    assert_eq!(client.ok("manage_outbox", json!({"act": "sleep"}))["outcome"], "1.0.0");
    office.home.run(&["doctor"]).ok().says("The rogue plugin has a tool named manage_outbox");
}

#[test]
fn a_repeat_after_ten_minutes_warns_in_its_result_and_on_review() {
    let mut office = Office::sending();
    let first = office.send(json!({})).unwrap();
    office.database().execute("UPDATE outbox SET updated_at = updated_at - 660000", []).unwrap();
    office.home.set("SEND_REAL_EMAILS", false);
    let second = office.send(json!({})).unwrap();
    assert_ne!(second["outboxId"], first["outboxId"]);
    assert_mentions(&second["warnings"], "already left");
    office.outbox("show", &second, &[]).ok().says("already left");
}

#[test]
fn approving_warns_that_the_draft_has_changed() {
    let office = Office::holding();
    let draft = office.home.call("save_draft", letter(json!({"text": "Tuesday"}))).unwrap();
    let held = office.home.call("send_email", json!({"account_name": "ANN", "draft_id": draft["id"]})).unwrap();
    assert!(!office.outbox("show", &held, &[]).ok().text().contains("Warning"));
    office
        .home
        .call("save_draft", json!({"account_name": "ANN", "draft_id": draft["id"], "text": "Wednesday"}))
        .unwrap();
    office.outbox("approve", &held, &["--yes"]).ok().says("The draft has been changed");
    assert_eq!(office.dovecot.login(ANN).subjects("Drafts").len(), 1);
}
