//! What a server refuses or leaves out is never taken for nothing.

use serde_json::json;

use super::{Account, Server, assert_mentions, subjects};
use crate::support::Direction::{ToClient, ToServer};
use crate::support::{Mail, column};

on_both_servers!(
    extra_spaces_are_read_as_usual,
    counts_leave_out_deleted_mail,
    a_search_that_ignores_its_words_is_done_here
);

fn extra_spaces_are_read_as_usual(server: Server) {
    let mut account = Account::on(server);
    account.receive(&["Apple", "Pear"]);
    account.proxy.rewrite(ToClient, r"\* (\d+) EXISTS", "*  $1 EXISTS");
    assert_eq!(account.list(json!({})), ["Pear", "Apple"]);
    assert_eq!(account.search(json!({"query": "apple"})), ["Apple"]);
}

fn counts_leave_out_deleted_mail(server: Server) {
    let mut account = Account::on(server);
    for mail in [
        Mail::new("a"),
        Mail::new("b").seen(),
        Mail::new("c").flag("\\Deleted"),
        Mail::new("d").flag("\\Deleted").seen(),
    ] {
        account.imap.add("INBOX", &mail);
    }
    assert_eq!(account.ok("get_unread_count", json!({}))["total"], 1);
    let inbox = account.ok("list_folders", json!({}))["folders"][0].take();
    assert_eq!((&inbox["total"], &inbox["unread"]), (&json!(2), &json!(1)));
}

fn a_search_that_ignores_its_words_is_done_here(server: Server) {
    let mut account = Account::on(server);
    account.receive(&["Lunch", "Invoice", "Plans"]);
    account.imap.add("INBOX", &Mail::new("Reminder").text("See the invoice."));
    account.proxy.rewrite(ToServer, r#"(SUBJECT|FROM|TO|CC|BODY) "[^"]*""#, "ALL");
    for (arguments, expected) in
        [(json!({"subject": "invoice"}), &["Invoice"][..]), (json!({"query": "invoice"}), &["Reminder", "Invoice"])]
    {
        let page = account.ok("search_emails", arguments);
        assert_eq!(subjects(&page), expected);
        assert_mentions(&page["warnings"], "does not filter");
    }
}

#[test]
fn matches_that_plainly_lack_the_words_come_with_a_warning() {
    let mut account = Account::on(Server::Poor);
    account.receive(&["Lunch", "Invoice"]);
    account.proxy.rewrite(ToServer, r#"SUBJECT "invoice""#, "ALL");
    assert_mentions(&account.ok("search_emails", json!({"subject": "invoice"}))["warnings"], "may not filter");
}

#[test]
fn a_connection_that_is_of_no_use_is_replaced() {
    let mut account = Account::on(Server::Full);
    account.receive(&["Here"]);
    account.list(json!({}));
    let refusals =
        ["BAD User is authenticated but not connected.", "NO Server Unavailable. 15", "BAD Command Error. 12"];
    for (earlier, refusal) in refusals.into_iter().enumerate() {
        account.proxy.rewrite_open_links(ToClient, r"(m\d+) OK .*", &format!("$1 {refusal}\r"));
        assert_eq!(account.list(json!({})), ["Here"], "{refusal}");
        assert_eq!(account.proxy.traffic().connections, earlier + 2);
    }
    account.proxy.rewrite(ToClient, r"(m\d+) OK .*", &format!("$1 {}\r", refusals[0]));
    for tool in ["list_emails", "get_unread_count", "list_folders"] {
        assert_eq!(account.err(tool, json!({}))["code"], -32002, "{tool}");
    }
}

#[test]
fn a_folder_that_status_does_not_count_is_searched_or_reported() {
    let mut account = Account::on(Server::Full);
    account.imap.add("Sent", &Mail::new("Unread"));
    account.proxy.rewrite(ToServer, r#"STATUS "Sent""#, r#"STATUS "Nowhere""#);
    let folders = account.ok("list_folders", json!({}))["folders"].take();
    let sent = folders.as_array().unwrap().iter().find(|folder| folder["name"] == "Sent").unwrap();
    assert_eq!((&sent["total"], &sent["unread"]), (&json!(1), &json!(1)));
    assert_eq!(account.ok("get_unread_count", json!({"folder": "Sent"}))["total"], 1);

    account.proxy.rewrite(ToServer, r#"EXAMINE "Sent""#, r#"EXAMINE "Nowhere""#);
    let answer = account.client.call("list_folders", json!({"account_name": "ANN"}));
    assert_mentions(&answer.unwrap_or_else(|error| error), "was not counted");
}

#[test]
fn a_thread_names_the_folder_whose_search_was_refused() {
    let mut account = Account::on(Server::Full);
    let question = Mail::new("Delivery");
    account.imap.add("INBOX", &question);
    account.imap.add("Sent", &Mail::new("Re: Delivery").replying_to(&question));
    let id = account.id_of("INBOX", "Delivery");
    account.proxy.rewrite(ToServer, "UID SEARCH", "UID REFUSED");
    assert_mentions(&account.ok("get_thread", json!({"email_id": id}))["warnings"], r#"\"Sent\" was not searched"#);
}

#[test]
fn an_extension_that_is_offered_and_then_refused_is_done_without() {
    let mut account = Account::on(Server::Full);
    account.receive(&["Apple", "Pear"]);
    account.proxy.rewrite(ToServer, " (SORT|PREVIEW|UNSELECT|MOVE)", " X$1");
    let page = account.ok("list_emails", json!({}));
    assert_eq!(
        (subjects(&page), column(&page["emails"], "snippet")),
        (vec!["Pear".into(), "Apple".into()], vec!["Hello."; 2])
    );
    assert!(page["warnings"].is_null(), "{page:#}");

    account.receive(&["Plum"]);
    assert_eq!(account.ok("list_folders", json!({}))["folders"][0]["unread"], 3);
    account.ok("modify_emails", json!({"email_ids": [page["emails"][0]["id"]], "action": "archive"}));
    assert_eq!(account.imap.subjects("INBOX"), ["Apple", "Plum"]);
    assert_eq!(account.imap.subjects("Archive"), ["Pear"]);
}
