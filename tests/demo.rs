//! The sample mailbox behind `--demo`.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{Client, Home, column};

fn about(id: &str) -> Value {
    json!({"account_name": "DEMO", "email_id": id, "include_attachments": true})
}

fn found(client: &Client, arguments: Value) -> String {
    column(&client.ok("search_emails", arguments)["emails"], "id").join(" ")
}

#[test]
fn unread_mail_is_recent_and_keeps_its_dates_from_run_to_run() {
    let home = Home::demo();
    let list = || home.call("list_emails", json!({"unread_only": true})).unwrap();
    let first = list();
    assert_eq!(column(&first["emails"], "date").len(), 10);
    for date in column(&first["emails"], "date") {
        let age = Timestamp::now().duration_since(date.parse().unwrap());
        assert!(age.is_positive() && age < SignedDuration::from_hours(24), "{date}");
    }
    assert_eq!(list(), first);
}

#[test]
fn pages_follow_each_other() {
    let home = Home::demo();
    let client = home.serve();
    let all = client.ok("list_emails", json!({}));
    let first = client.ok("list_emails", json!({"limit": 7}));
    let second = client.ok("list_emails", json!({"limit": 7, "cursor": first["nextCursor"]}));
    assert_eq!(
        [column(&first["emails"], "id"), column(&second["emails"], "id")].concat(),
        column(&all["emails"], "id")
    );
    assert!(second["nextCursor"].is_null());
}

#[test]
fn search_honours_each_criterion() {
    let home = Home::demo();
    let client = home.serve();
    assert_eq!(found(&client, json!({"query": "横浜港 コンテナ", "from": "田中"})), "export");
    assert_eq!(found(&client, json!({"query": "\"VAD KOSTAR\""})), "price-question");
    assert_eq!(found(&client, json!({"subject": "FÖRSKOLAN", "to": "anna"})), "order-answer");
    assert_eq!(
        found(&client, json!({"has_attachment": true, "date_range": "last_week"})),
        "cracked-boards order invoice"
    );
    assert_eq!(found(&client, json!({"folder": "取引先", "unread_only": true})), "export-thanks");
    assert_eq!(found(&client, json!({"query": "chainsaw"})), "");
    assert_eq!(found(&client, json!({"query": "chainsaw", "folder": "junk"})), "lottery");
}

#[test]
fn threads_and_attachments_are_readable() {
    let home = Home::demo();
    let client = home.serve();
    let thread = client.ok("get_thread", json!({"account_name": "DEMO", "email_id": "export-answer"}));
    assert_eq!(column(&thread["emails"], "folder"), ["取引先", "Sent", "取引先"]);
    assert!(column(&thread["emails"], "body").iter().all(|body| !body.contains('>')), "{thread}");

    assert_eq!(column(&client.ok("get_email_detail", about("export"))["attachments"], "filename"), ["仕様書.txt"]);
    let newsletter = client.ok("get_email_detail", about("newsletter"));
    assert!(newsletter["body"].as_str().unwrap().contains("Pine | 2,990 | +3%"), "{newsletter}");
}

#[test]
fn changes_and_drafts_last_until_the_next_run() {
    let home = Home::demo();
    let client = home.serve();
    let change =
        |id, action| client.ok("modify_emails", json!({"account_name": "DEMO", "email_ids": [id], "action": action}));
    change("thank-you", "mark_read");
    change("invoice", "archive");
    let draft = |subject, replaces| {
        let letter = json!({"account_name": "DEMO", "to": "bo@mail.test", "subject": subject, "text": "Hej då", "draft_id": replaces});
        client.ok("save_draft", letter)["id"].take()
    };
    let second = draft("Andra försöket", draft("Första försöket", json!("opening-hours")));

    let client = home.serve();
    assert_eq!(client.ok("get_email_detail", about("thank-you"))["isUnread"], false);
    assert_eq!(found(&client, json!({"query": "20417", "folder": "archive"})), "invoice");
    assert_eq!(column(&client.ok("list_emails", json!({"folder": "drafts"}))["emails"], "subject"), ["Andra försöket"]);
    assert_eq!(found(&client, json!({"query": "försöket då"})), second);
}

#[test]
fn a_whole_number_may_be_written_with_a_point() {
    let home = Home::demo();
    assert_eq!(home.call("list_emails", json!({"limit": 2.0})).unwrap()["emails"].as_array().unwrap().len(), 2);
    assert_eq!(home.call("list_emails", json!({"limit": 2.5})).unwrap_err()["code"], -32602);
}
