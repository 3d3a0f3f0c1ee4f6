//! Searches and threads over many folders.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Account, Server, all_pages, assert_mentions, subjects};
use crate::support::{Direction, Mail};

on_both_servers!(many_folders_are_asked_together);

const FOLDERS: usize = 120;

fn many_folders_are_asked_together(server: Server) {
    let mut account = Account::with(server, server.options(), &[("MAILBAY_TIMEOUT", "100")]);
    let question = Mail::new("Delivery").text("When?");
    account.imap.add("INBOX", &question);
    for number in 0..FOLDERS {
        let (folder, mail) = (server.path(&format!("F{number:03}")), Mail::new(&format!("Order {number}.")));
        account.imap.create(&folder);
        account.imap.add(&folder, &if number % 50 == 7 { mail.replying_to(&question) } else { mail });
    }
    let id = account.id_of("INBOX", "Delivery");

    let ask = |tool, arguments: Value| {
        account.proxy.reset();
        let answer = account.ok(tool, arguments);
        let round_trips = account.proxy.traffic().round_trips;
        assert!(round_trips < FOLDERS / 3 && answer["warnings"].is_null(), "{round_trips} for {answer:#}");
        subjects(&answer)
    };
    account.proxy.delay(Duration::from_millis(2));
    assert_eq!(ask("search_emails", json!({"subject": "Order 77."})), ["Order 77."]);
    assert_eq!(ask("search_emails", json!({"query": "hello", "limit": 2})), ["Order 119.", "Order 118."]);
    assert_eq!(ask("get_thread", json!({"email_id": id})), ["Delivery", "Order 7.", "Order 57.", "Order 107."]);

    let expected: Vec<String> = (0..FOLDERS).rev().map(|number| format!("Order {number}.")).collect();
    assert_eq!(all_pages(&account.client, "search_emails", json!({"query": "order", "limit": 50}), || ()), expected);

    account.proxy.rewrite(Direction::ToServer, "F076", "Nowhere");
    let page = account.ok("search_emails", json!({"subject": "Order 77."}));
    assert_eq!(subjects(&page), ["Order 77."]);
    assert_mentions(&page["warnings"], "F076");
}
