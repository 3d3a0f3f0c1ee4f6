//! Broken accounts and broken links.

use serde_json::json;

use super::{ANN, Account, Server, assert_mentions, subjects};
use crate::support::tcp::free_port;
use crate::support::{Direction, Dovecot, Home, Mail, Security};

#[test]
fn broken_accounts_leave_the_rest_working() {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    dovecot.login(ANN).add("INBOX", &Mail::new("Still here"));
    for name in ["GOOD", "WRONG", "GONE"] {
        dovecot.add_account(&mut home, name, &format!("{}@mail.test", if name == "GOOD" { "ann" } else { name }));
    }
    home.set("EMAIL_IMAP_WRONG_PASS", "mistyped").set("EMAIL_IMAP_GONE_PORT", free_port());
    home.set("MAILBAY_READ_ONLY", true);
    let stalled = dovecot.add_proxied_account(&mut home, "STALLED", "slow@mail.test", Security::Tls);
    stalled.stall();

    let (page, report) = std::thread::scope(|scope| {
        let doctor = scope.spawn(|| home.run(&["doctor"]).failed().text());
        (home.serve().ok("list_emails", json!({})), doctor.join().unwrap())
    });
    assert_eq!(subjects(&page), ["Still here"]);
    assert_eq!(page["errors"].as_array().unwrap().len(), 3, "{page:#}");
    for (name, code, cause) in
        [("WRONG", -32001, "password"), ("GONE", -32002, "refused"), ("STALLED", -32002, "Timed out")]
    {
        let error =
            page["errors"].as_array().unwrap().iter().find(|error| error["data"]["accountName"] == name).unwrap();
        assert_eq!(error["code"], code, "{error:#}");
        assert_mentions(error, cause);
        let fix = error["data"]["suggestion"].as_str().unwrap();
        assert!(!fix.is_empty() && report.contains(name) && report.contains(fix), "{fix:?} is missing from:\n{report}");
    }
}

#[test]
fn a_link_that_is_cut_once_goes_unnoticed() {
    let mut account = Account::on(Server::Full);
    account.imap.add("INBOX", &Mail::new("Long").text(&"word ".repeat(3000)));
    let id = account.id_of("INBOX", "Long");

    account.proxy.cut();
    assert_eq!(account.list(json!({})), ["Long"]);
    account.proxy.cut_after_bytes(Direction::ToClient, 5000);
    assert_eq!(
        account.ok("get_email_detail", json!({"email_id": id}))["body"].as_str().unwrap().matches("word").count(),
        3000
    );
    assert_eq!(account.proxy.traffic().connections, 3);

    account.proxy.cut_before(Direction::ToServer, "STATUS");
    account.proxy.cut_before(Direction::ToServer, "STATUS");
    assert_eq!(account.err("get_unread_count", json!({}))["code"], -32002);
    assert_eq!(account.ok("get_unread_count", json!({}))["total"], 1);
}

#[test]
fn a_late_reply_is_not_taken_for_the_next_one() {
    let mut account = Account::with(Server::Full, Dovecot::with(), &[("MAILBAY_TIMEOUT", "4")]);
    account.receive(&["Apple", "Pear"]);
    account.list(json!({}));
    account.proxy.stall_at(Direction::ToClient, "Apple");
    assert_eq!(account.err("search_emails", json!({"subject": "apple", "folder": "INBOX"}))["code"], -32002);
    account.proxy.resume();
    assert_eq!(account.search(json!({"subject": "pear", "folder": "INBOX"})), ["Pear"]);
}

#[test]
fn a_search_gives_what_it_has_when_a_folder_stalls() {
    let mut account = Account::with(Server::Full, Dovecot::with(), &[("MAILBAY_TIMEOUT", "4")]);
    account.receive(&["Apple"]);
    account.folder("Slow");
    account.list(json!({}));
    account.proxy.stall_at(Direction::ToServer, "EXAMINE \"Slow\"");
    let page = account.ok("search_emails", json!({"query": "apple"}));
    assert_eq!(subjects(&page), ["Apple"]);
    assert_mentions(&page["warnings"], "Slow");
}

#[test]
fn a_wrong_password_is_not_tried_over_and_over() {
    let account = Account::with(Server::Full, Dovecot::with(), &[("EMAIL_IMAP_ANN_PASS", "mistyped")]);
    for _ in 0..6 {
        assert_eq!(account.err("list_emails", json!({}))["code"], -32001);
    }
    assert!((1..=3).contains(&account.proxy.traffic().connections), "{:?}", account.proxy.traffic());
}

#[test]
fn a_large_folder_gives_its_recent_matches_when_time_runs_out() {
    let mut account = Account::with(Server::Poor, Server::Poor.options(), &[("MAILBAY_TIMEOUT", "4")]);
    for _ in 0..600 {
        account.imap.add("INBOX", &Mail::new("Old").at("2020-01-01T00:00:00Z"));
    }
    account.receive(&["Recent"]);
    account.ok("test_connection", json!({}));
    // Every window but the first has an end.
    account.proxy.stall_at(Direction::ToServer, " BEFORE ");
    let page = account.ok("list_emails", json!({"unread_only": true}));
    assert_eq!(subjects(&page), ["Recent"]);
    assert_mentions(&page["warnings"], "Time ran out");

    account.proxy.resume();
    assert_eq!(account.list(json!({"unread_only": true, "limit": 1, "cursor": page["nextCursor"]})), ["Old"]);
}
