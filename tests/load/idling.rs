use std::fs;
use std::time::Duration;

use serde_json::json;

use super::Mailbox;
use crate::sandbox::{act, rogue};
use crate::support::*;

/// How often the thread that interrupts plugins has woken.
fn ticks(client: &Client) -> u64 {
    let threads = fs::read_dir(format!("/proc/{}/task", client.pid())).unwrap().flatten();
    let mut statuses = threads.filter_map(|thread| fs::read_to_string(thread.path().join("status")).ok());
    let status = statuses.find(|status| status.starts_with("Name:\tepoch")).unwrap();
    status.split_once("\nvoluntary_ctxt_switches:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn the_clock_stands_still_while_a_plugin_waits() {
    let home = Home::demo();
    home.install_plugin_bytes(&rogue(&[]), "rogue.wasm");
    let client = home.serve();
    act(&client, "version", "").unwrap();
    let before = ticks(&client);
    act(&client, "sleep", "2000").unwrap();
    let woken = ticks(&client) - before;
    assert!(woken < 50, "it woke {woken} times");
}

#[test]
#[ignore = "waits four minutes"]
fn an_idle_connection_closes_by_itself() {
    let mailbox = Mailbox::with(&Mail::new("Hello"));
    let client = mailbox.home.serve();
    client.ok("get_unread_count", json!({}));
    std::thread::sleep(Duration::from_secs(230));
    assert_eq!(mailbox.proxy.open_connections(), 1);
    eventually(|| mailbox.proxy.open_connections() == 0);
    assert_eq!(client.ok("get_unread_count", json!({}))["total"], 1);
}
