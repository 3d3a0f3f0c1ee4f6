//! The habits of Exchange, iCloud and Yahoo, acted out on Dovecot.

use serde_json::json;

use super::{Account, Server, assert_mentions, hours_ago, subjects};
use crate::support::Direction::{ToClient, ToServer};
use crate::support::{Dovecot, Mail};

fn offering(capabilities: &str) -> Account {
    let config = format!("protocol imap {{\n imap_capability = +{capabilities}\n}}");
    Account::with(Server::Full, Dovecot::with().config(&config), &[])
}

fn receive_out_of_order(account: &mut Account) {
    for (subject, age) in [("Middle", 5), ("Newest", 1), ("Old", 9), ("Older", 20), ("Oldest", 30)] {
        account.imap.add("INBOX", &Mail::new(subject).at(hours_ago(age)));
    }
}

#[test]
fn exchanges_calendar_contacts_and_tasks_are_searched_only_by_name() {
    let mut account = offering("IMAP4");
    for name in ["Tasks", "Projects"] {
        account.folder(name);
        account.imap.add(name, &Mail::new(name));
    }
    assert_eq!(account.search(json!({"query": "hello"})), ["Projects", "Tasks"]);
    for name in ["Calendar", "Calendar/Birthdays", "Contacts"] {
        account.folder(name);
        account.imap.add(name, &Mail::new(name));
    }
    assert_eq!(account.search(json!({"query": "hello"})), ["Projects"]);
    assert_eq!(account.search(json!({"query": "hello", "folder": "Tasks"})), ["Tasks"]);
}

#[test]
fn icloud_is_never_asked_to_sort() {
    let mut account = offering("XAPPLEPUSHSERVICE");
    receive_out_of_order(&mut account);
    assert_eq!(account.list(json!({"limit": 2})), ["Newest", "Middle"]);
    assert_eq!(account.search(json!({"query": "hello", "limit": 2})), ["Newest", "Middle"]);
    assert!(!account.commands().contains("SORT"));
}

#[test]
fn a_sort_that_does_not_sort_or_only_counts_is_noticed() {
    for (pattern, replacement) in [(r"\((REVERSE )?ARRIVAL\)", "(TO)"), (r"RETURN \([^)]*\)", "RETURN (COUNT)")] {
        let mut account = Account::on(Server::Full);
        receive_out_of_order(&mut account);
        account.proxy.rewrite(ToServer, pattern, replacement);
        assert_eq!(account.search(json!({"query": "hello", "limit": 3})), ["Newest", "Middle", "Old"], "{replacement}");
        account.proxy.cut();
        assert_eq!(account.list(json!({"limit": 2})), ["Newest", "Middle"], "{replacement}");
    }
}

#[test]
fn moved_mail_gets_its_own_id_however_the_server_pairs_them() {
    for told in ["[COPYUID $1 1:3 3,2,1]", ""] {
        let mut account = Account::on(Server::Full);
        account.receive(&["a", "b", "c"]);
        let ids = ["a", "b", "c"].map(|subject| account.id_of("INBOX", subject));
        account.proxy.rewrite(ToClient, r"\[COPYUID (\d+) [^\]]*\]", told);
        let moved = account.ok("modify_emails", json!({"email_ids": ids, "action": "archive"}));
        for (index, subject) in ["a", "b", "c"].into_iter().enumerate() {
            assert_eq!(moved["changed"][index]["newId"], account.id_of("archive", subject), "{told}");
        }
    }
}

#[test]
fn a_folder_that_fills_the_servers_window_comes_with_a_warning() {
    let mut account = offering("MESSAGELIMIT=3");
    account.receive(&["a", "b"]);
    assert!(!account.ok("search_emails", json!({"query": "ancient"})).to_string().contains("only the newest"));
    account.receive(&["c"]);
    assert_mentions(&account.ok("search_emails", json!({"query": "ancient"}))["warnings"], "only the newest 3");
    let newest = account.ok("list_emails", json!({"limit": 2}));
    assert!(subjects(&newest) == ["c", "b"] && newest["warnings"].is_null(), "{newest:#}");
}
