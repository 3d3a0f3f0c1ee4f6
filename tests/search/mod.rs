//! What the host makes of a search's arguments, whichever provider serves it.

mod accounts;
mod addresses;
mod printed;
mod words;

use serde_json::Value;

use crate::support::{Client, Dovecot, Home, column};

const ANN: &str = "ann@mail.test";
const BOB: &str = "bob@mail.test";

/// The accounts ANN and BOB.
fn two_accounts() -> (Dovecot, Home) {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    dovecot.add_account(&mut home, "ANN", ANN);
    dovecot.add_account(&mut home, "BOB", BOB);
    (dovecot, home)
}

/// The subjects of every page, in order.
#[track_caller]
fn found(client: &Client, mut arguments: Value) -> Vec<String> {
    let mut all = Vec::new();
    loop {
        let page = client.ok("search_emails", arguments.clone());
        let subjects = column(&page["emails"], "subject");
        assert!(
            page["errors"].is_null() && subjects.len() as u64 <= arguments["limit"].as_u64().unwrap_or(10),
            "{page}"
        );
        all.extend(subjects.into_iter().map(String::from));
        if page["nextCursor"].is_null() {
            return all;
        }
        arguments["cursor"] = page["nextCursor"].clone();
    }
}
