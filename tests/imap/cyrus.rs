//! A second server, which shares no code with Dovecot.

use serde_json::json;

use super::{ANN, all_pages, hours_ago, subjects};
use crate::support::cyrus::Cyrus;
use crate::support::{Home, Mail};

#[test]
fn cyrus_is_read_and_organised() {
    let (cyrus, mut home) = (Cyrus::start(), Home::new());
    cyrus.add_imap_account(&mut home, "ANN", ANN);
    let mut imap = cyrus.login(ANN);
    let question = Mail::new("納期").text("杉板はいつ届きますか。").at(hours_ago(9));
    let answer = Mail::new("Re: 納期").replying_to(&question).attach("å.pdf", "application/pdf", vec![1; 400_000]);
    for mail in [&question, &answer.at(hours_ago(5)), &Mail::new("Imported").at(hours_ago(9000))] {
        imap.add("INBOX", mail);
    }
    let client = home.serve();
    assert_eq!(all_pages(&client, "list_emails", json!({"limit": 1}), || ()), ["Re: 納期", "納期", "Imported"]);
    imap.add("INBOX", &Mail::new("New").at(hours_ago(0)));
    assert_eq!(subjects(&client.ok("list_emails", json!({"limit": 1}))), ["New"]);
    assert_eq!(client.ok("get_unread_count", json!({}))["total"], 4);
    assert_eq!(subjects(&client.ok("search_emails", json!({"has_attachment": true, "from": "berg"}))), ["Re: 納期"]);

    let found = client.ok("search_emails", json!({"query": "杉板 納期"}));
    assert_eq!(
        (subjects(&found), &found["emails"][0]["snippet"]),
        (vec!["納期".into()], &json!("杉板はいつ届きますか。"))
    );
    let id = &found["emails"][0]["id"];
    assert_eq!(
        subjects(&client.ok("get_thread", json!({"account_name": "ANN", "email_id": id}))),
        ["納期", "Re: 納期"]
    );

    let moved = client.ok("modify_emails", json!({"account_name": "ANN", "email_ids": [id], "action": "archive"}));
    let archive = client.ok("list_emails", json!({"folder": "archive"}));
    assert_eq!((subjects(&archive), &archive["emails"][0]["id"]), (vec!["納期".into()], &moved["changed"][0]["newId"]));
}
