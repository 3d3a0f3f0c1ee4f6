use serde_json::json;

use super::{act, act_with, listed, rogue};
use crate::support::*;

const CHANGED: &str = "notifications/tools/list_changed";

#[test]
fn a_client_hears_of_plugins_that_come_and_go() {
    let home = Home::new();
    let client = home.serve();
    let file = home.install_plugin_bytes(&rogue(&[]), "rogue.wasm");
    client.notification(CHANGED);
    assert_eq!(act(&client, "version", "").unwrap(), "1.0.0");
    std::fs::remove_file(file).unwrap();
    client.notification(CHANGED);
    assert!(!client.tool_names().contains(&"misbehave".into()));
}

#[test]
fn a_call_under_way_finishes_on_the_old_version() {
    let home = Home::new();
    let newer = rogue(&["version=2.0.0"]);
    home.run(&["plugin", "check", home.write("newer.wasm", &newer).to_str().unwrap()]).ok().says("rogue 2.0.0");
    home.install_plugin_bytes(&rogue(&[]), "rogue.wasm");
    let client = home.serve();
    let slow = client.start_call("misbehave", json!({"act": "sleep", "on": "2000"}));
    eventually(|| client.log().contains("falling asleep"));
    home.install_plugin_bytes(&newer, "rogue.wasm");
    client.notification(CHANGED);
    assert_eq!(act(&client, "version", "").unwrap(), "2.0.0");
    assert_eq!(client.finish_call(slow).unwrap()["outcome"], "1.0.0");
}

#[test]
fn a_bad_file_leaves_the_old_version_serving() {
    let (home, good) = (Home::new(), rogue(&[]));
    home.install_plugin_bytes(&good, "rogue.wasm");
    let client = home.serve();
    let future =
        regex::bytes::Regex::new("mailbay:plugin/host@1").unwrap().replace_all(&good, b"mailbay:plugin/host@9");
    for (bytes, reason) in [
        (&good[..good.len() / 2], "out of bounds"),
        (b"garbage", "magic header"),
        (&vec![0; 65 << 20], "64 MiB"),
        (b"\0asm\x0d\0\x01\0", "does not fit the interface"),
        (&future, "does not offer"),
    ] {
        let file = home.install_plugin_bytes(bytes, "rogue.wasm");
        eventually(|| client.log().contains(reason));
        assert_eq!(act(&client, "version", "").unwrap(), "1.0.0");
        assert_mentions(&listed(&home, "rogue").into(), reason);
        home.run(&["plugin", "check", file.to_str().unwrap()]).failed().says(reason);
    }
}

#[test]
fn a_plugin_takes_no_tool_name_from_another() {
    let home = Home::new();
    home.install_plugin_bytes(&rogue(&[]), "rogue.wasm");
    let client = home.serve();
    act(&client, "version", "").unwrap();
    home.install_plugin_bytes(&rogue(&["name=early", "version=2.0.0"]), "early.wasm");
    home.install_plugin_bytes(&rogue(&["name=thief", "tool=send_email"]), "thief.wasm");
    eventually(|| client.log().contains("belongs to rogue") && client.log().contains("belongs to mailbay"));
    assert_eq!(act(&client, "version", "").unwrap(), "1.0.0");
    assert!(listed(&home, "thief").starts_with("conflict"));
}

#[test]
fn each_plugin_has_a_store_of_its_own_that_outlives_the_process() {
    let home = Home::new();
    home.install_plugin_bytes(&rogue(&[]), "rogue.wasm");
    act_with(&home.serve(), "remember", "key", json!({"private": true})).unwrap();
    assert_eq!(act(&home.serve(), "recall", "key").unwrap(), json!({"private": true}));
    home.install_plugin_bytes(&rogue(&["name=early", "version=2.0.0"]), "rogue.wasm");
    assert!(act(&home.serve(), "recall", "key").unwrap().is_null());
}

#[test]
fn a_disabled_plugin_is_left_out() {
    let mut home = Home::demo();
    home.set("MAILBAY_DISABLED_PLUGINS", "Triage, demo");
    assert_eq!(home.serve().tool_names().len(), 19);
    assert_mentions(&home.call("list_emails", json!({})).unwrap_err(), "MAILBAY_DISABLED_PLUGINS");
}
