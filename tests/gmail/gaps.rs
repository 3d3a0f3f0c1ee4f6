//! What Gmail leaves out, holds back or does not count.

use serde_json::{Value, json};

use super::{Fixture, anns, assert_mentions, subjects};
use crate::support::Mail;
use crate::support::gmail::Fault;

fn archive(fixture: &Fixture) -> Value {
    let folders = fixture.home.call("list_folders", json!({})).unwrap();
    let found = folders["folders"].as_array().unwrap().iter().find(|folder| folder["role"] == "archive");
    found.unwrap_or_else(|| panic!("no archive in {folders}")).clone()
}

#[test]
fn the_archive_is_listed_with_its_counts_under_a_name_that_finds_it() {
    let fixture = Fixture::new();
    let ids = fixture.fill(4);
    fixture.ann.set_labels(&ids[0], &[]);
    fixture.ann.set_labels(&ids[1], &["UNREAD"]);
    fixture.ann.set_labels(&ids[2], &["TRASH"]);
    for name in ["Archive", "archive"] {
        let folder = archive(&fixture);
        assert_eq!(json!([folder["name"], folder["total"], folder["unread"]]), json!([name, 2, 1]));
        let page = fixture.home.call("list_emails", json!({"folder": name})).unwrap();
        assert_eq!(subjects(&page), ["Mail 1", "Mail 0"]);
        fixture.ann.create_label("Archive");
    }
}

#[test]
fn a_large_archive_is_not_listed_to_its_end() {
    let fixture = Fixture::new();
    fixture.fill(2);
    for _ in 0..2600 {
        fixture.ann.add_raw("Subject: Old\r\n\r\n", &[], jiff::Timestamp::UNIX_EPOCH);
    }
    assert_eq!(archive(&fixture)["total"], 2600);
    assert_eq!(fixture.gmail.count("GET /messages"), 5);
}

#[test]
fn an_answer_that_lacks_the_mail_is_not_an_empty_mail() {
    let fixture = Fixture::new();
    let ids = fixture.fill(2);
    fixture.gmail.inject(&ids[0], Fault::Answer(200, json!({})), 1);
    let page = fixture.home.call("list_emails", json!({})).unwrap();
    assert_eq!(subjects(&page), ["Mail 1"]);
    assert_mentions(&page["warnings"], "1 of the matching mails");

    let mail = anns(json!({"email_id": ids[0]}));
    fixture.gmail.inject("format=raw", Fault::Answer(200, json!({"id": ids[0], "internalDate": "1"})), 1);
    assert_mentions(&fixture.home.call("get_email_detail", mail.clone()).unwrap_err(), "without its content");
    fixture.gmail.inject("GET /threads", Fault::Answer(200, json!({})), 1);
    assert_mentions(&fixture.home.call("get_thread", mail).unwrap_err(), "messages");
}

#[test]
fn a_short_page_of_unread_ids_marks_no_mail_as_read() {
    let fixture = Fixture::new();
    fixture.fill(1);
    let client = fixture.home.serve();
    client.ok("list_emails", json!({}));
    fixture.gmail.inject("labelIds=UNREAD", Fault::Answer(200, json!({"nextPageToken": "0"})), 1);
    assert_eq!(client.ok("list_emails", json!({}))["emails"][0]["isUnread"], true);
}

#[test]
fn a_page_outlives_the_failure_of_what_only_describes_it() {
    let Fixture { gmail, ann, home } = Fixture::new();
    let id = ann.add(&Mail::new("Plan").attach("plan.pdf", "application/pdf", "%PDF"));
    ann.set_labels(&id, &[&ann.create_label("Customers")]);
    for pattern in ["has:attachment", "GET /labels"] {
        gmail.inject(pattern, Fault::Refuse(403, "dailyLimitExceeded"), 1);
    }
    let page = home.call("search_emails", json!({"query": "plan"})).unwrap();
    assert_mentions(&page["warnings"], "may have attachments");
    assert_mentions(&page["warnings"], "by their ids");
    let folder = home.call("list_emails", json!({"folder": page["emails"][0]["folder"]})).unwrap();
    assert_eq!(subjects(&folder), ["Plan"]);
}

#[test]
fn a_stalled_request_loses_only_its_own_mail() {
    let mut fixture = Fixture::new();
    let ids = fixture.fill(3);
    let client = fixture.home.set("MAILBAY_TIMEOUT", 6).serve();
    client.ok("test_connection", anns(json!({})));
    fixture.gmail.inject(&ids[1], Fault::HangBefore, 1);
    let page = client.ok("list_emails", anns(json!({})));
    assert_eq!(subjects(&page), ["Mail 2", "Mail 0"]);
    assert_mentions(&page["warnings"], "1 of the matching mails");
}
