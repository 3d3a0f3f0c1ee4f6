//! Round trips and bytes on a warm connection to the full server.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Account, Server, hours_ago, subjects};
use crate::support::{Mail, column};

impl Account {
    /// Makes the call, and asserts what it cost.
    #[track_caller]
    fn within(&self, round_trips: usize, tool: &str, arguments: Value) -> Value {
        self.proxy.reset();
        let result = self.ok(tool, arguments);
        let traffic = self.proxy.traffic();
        let is_frugal = (1..=round_trips).contains(&traffic.round_trips) && traffic.connections == 0;
        assert!(
            is_frugal && traffic.bytes_to_client + traffic.bytes_to_server <= 64_000,
            "{traffic:?}\n{}",
            self.commands()
        );
        result
    }
}

/// An inbox too large to list within the limit, whose mail all arrived in one second.
fn warm_account() -> Account {
    let mut account = Account::on(Server::Full);
    let moment = hours_ago(30);
    for number in 0..1200 {
        account.imap.add("INBOX", &Mail::new(&format!("Order {number}.")).at(moment));
    }
    account.ok("test_connection", json!({}));
    // Without a delay, the server's first reply could overtake the rest of a write.
    account.proxy.delay(Duration::from_millis(2));
    account
}

#[test]
fn lists_counts_and_searches_take_few_round_trips() {
    let mut account = warm_account();
    for subject in ["First", "Second"] {
        account.receive(&[subject]);
        let page = account.within(2, "list_emails", json!({}));
        assert_eq!((&subjects(&page)[0][..], column(&page["emails"], "snippet")), (subject, vec!["Hello."; 20]));
        assert_eq!(account.within(1, "list_emails", json!({})), page);
    }
    assert_eq!(
        subjects(&account.within(1, "search_emails", json!({"subject": "Order 77.", "folder": "INBOX"}))),
        ["Order 77."]
    );
    // A word that everything holds costs a page, not the folder.
    assert_eq!(
        subjects(&account.within(4, "search_emails", json!({"query": "order", "folder": "INBOX"})))[0],
        "Order 1199."
    );

    for expected in [1203, 1204] {
        account.receive(&["Third"]);
        assert_eq!(account.within(1, "get_unread_count", json!({}))["total"], expected);
    }
    assert_eq!(subjects(&account.within(1, "list_emails", json!({})))[..3], ["Third", "Third", "Second"]);
}

#[test]
fn text_is_read_without_its_attachment() {
    let mut account = Account::on(Server::Full);
    account.imap.add(
        "INBOX",
        &Mail::new("Large").text("See the scan.").html("<p>See the scan.</p>").attach(
            "scan.pdf",
            "application/pdf",
            vec![7; 10 << 20],
        ),
    );
    account.receive(&["Small"]);
    let (large, small) = (account.id_of("INBOX", "Large"), account.id_of("INBOX", "Small"));

    account.receive(&["Just arrived"]);
    let detail = account.within(1, "get_email_detail", json!({"email_id": large, "include_attachments": true}));
    assert_eq!(
        (detail["body"].as_str().unwrap().trim(), column(&detail["attachments"], "filename")),
        ("See the scan.", vec!["scan.pdf"])
    );
    account.within(1, "get_email_detail", json!({"email_id": small}));
}

#[test]
fn stats_count_what_happened() {
    let account = Account::on(Server::Full);
    let stats = || account.client.ok("list_accounts", json!({}))["accounts"][0]["stats"].take();
    account.list(json!({}));
    let before = stats();
    account.ok("get_unread_count", json!({}));
    account.ok("get_unread_count", json!({}));
    account.err("list_emails", json!({"folder": "Nowhere"}));
    let after = stats();
    let growth = |name: &str| after[name].as_u64().unwrap() - before[name].as_u64().unwrap();
    // Asking for the status may itself count as a call. A folder that is not found is looked for among all.
    assert!((3..=4).contains(&growth("calls")) && (3..=6).contains(&growth("upstreamRequests")), "{before} {after}");
    assert_eq!(growth("errors"), 1);
    assert!(after["medianMs"].as_f64().unwrap() <= after["worstMs"].as_f64().unwrap());
}
