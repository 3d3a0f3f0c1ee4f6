//! Lists, searches, bodies, threads and attachments, with Gmail's quirks.

use base64::prelude::*;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{ANN, Fixture, all_pages, anns, assert_mentions, subjects};
use crate::support::gmail::Fault;
use crate::support::{Mail, column};

const JAPANESE: &str = "いつもお世話になっております。見積書を添付します。";

fn japanese_mail(attachment: &[u8]) -> Vec<u8> {
    let jis = |text| encoding_rs::ISO_2022_JP.encode(text).0.into_owned();
    let header = format!(
        "From: =?ISO-2022-JP?B?{}?= <yamada@shop.test>\r\nTo: {ANN}\r\nSubject: =?ISO-2022-JP?B?{}?=\r\n\
         Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\nContent-Type: text/plain; charset=ISO-2022-JP\r\n\r\n",
        BASE64_STANDARD.encode(jis("山田")),
        BASE64_STANDARD.encode(jis("見積書")),
    );
    let file = format!(
        "\r\n--b\r\nContent-Type: application/pdf\r\nContent-Disposition: attachment; filename=quote.pdf\r\n\
         Content-Transfer-Encoding: base64\r\n\r\n{}\r\n--b--\r\n",
        BASE64_STANDARD.encode(attachment)
    );
    [header.into_bytes(), jis(JAPANESE), file.into_bytes()].concat()
}

#[test]
fn japanese_mail_is_readable_whatever_its_size() {
    let Fixture { gmail, ann, home } = Fixture::new();
    let client = home.serve();
    for size in [10, 900_000] {
        let attachment: Vec<u8> = (0..size).map(|byte| byte as u8).collect();
        let id = ann.add_raw(japanese_mail(&attachment), &["INBOX", "UNREAD"], Timestamp::now());
        let listed = &client.ok("list_emails", json!({}))["emails"][0];
        let shown = json!([listed["subject"], listed["from"], listed["snippet"], listed["hasAttachments"]]);
        assert_eq!(shown, json!(["見積書", "山田 <yamada@shop.test>", JAPANESE, true]));

        gmail.forget_requests();
        let detail = client.ok("get_email_detail", anns(json!({"email_id": id, "include_attachments": true})));
        assert_eq!(detail["body"], JAPANESE);
        assert_eq!((gmail.count("format=raw"), gmail.count("/attachments/")), (usize::from(size == 10), 0));
        assert_eq!(client.ok("get_thread", anns(json!({"email_id": id})))["emails"][0]["body"], JAPANESE);

        let wanted = json!({"email_id": id, "attachment_id": detail["attachments"][0]["attachmentId"], "save": true});
        let saved = client.ok("get_attachment", anns(wanted));
        assert!(std::fs::read(saved["path"].as_str().unwrap()).unwrap() == attachment);
        assert!(ann.message(&id).has("UNREAD"));
    }
}

#[test]
fn large_mail_keeps_long_text_and_attached_messages() {
    let Fixture { gmail, ann, home } = Fixture::new();
    let bulk = "All work and no play.\r\n".repeat(50_000);
    let long = ann.add(&Mail::new("Long").text(&format!("It starts here. {bulk}")));
    let forward = format!(
        "Subject: Fwd\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nSee below.\r\n--b\r\n\
         Content-Type: message/rfc822\r\nContent-Disposition: attachment\r\n\r\nSubject: Inner\r\n\r\n{bulk}\r\n--b--\r\n"
    );
    let forward = ann.add_raw(forward, &["INBOX"], Timestamp::now());
    let client = home.serve();

    assert_mentions(&client.ok("get_email_detail", anns(json!({"email_id": long})))["body"], "It starts here.");
    assert_eq!(gmail.count("/attachments/"), 1);
    let detail = client.ok("get_email_detail", anns(json!({"email_id": forward, "include_attachments": true})));
    let wanted = json!({"email_id": forward, "attachment_id": detail["attachments"][0]["attachmentId"], "save": true});
    let saved = client.ok("get_attachment", anns(wanted));
    assert!(std::fs::read(saved["path"].as_str().unwrap()).unwrap().starts_with(b"Subject: Inner"));
}

#[test]
fn today_is_the_machines_day_to_the_millisecond() {
    let Fixture { ann, mut home, gmail: _gmail } = Fixture::new();
    // A zone in which it is about noon, so that the day cannot end during the test.
    let hours = 12 - Timestamp::now().to_zoned_datetime(TimeZone::UTC).hour();
    home.set("TZ", format!("ZZZ{}", -hours));
    let midnight = Timestamp::now().to_zoned_datetime(Offset::constant(hours).to_time_zone()).start_of_day().unwrap();
    ann.add(&Mail::new("Yesterday").at(midnight.timestamp() - SignedDuration::from_millis(1)));
    ann.add(&Mail::new("Today").at(midnight.timestamp()));
    let client = home.serve();
    assert_eq!(subjects(&client.ok("search_emails", json!({"date_range": "today"}))), ["Today"]);
    assert_eq!(subjects(&client.ok("search_emails", json!({"before": midnight.date()}))), ["Yesterday"]);
}

#[test]
fn every_filter_narrows_and_text_is_never_an_operator() {
    let Fixture { ann, home, gmail: _gmail } = Fixture::new();
    ann.add(&Mail::new("Deck boards").from("Cia Ek <cia@shop.test>").text("Tom & Jerry's <deck>").seen());
    ann.add(&Mail::new("Boards for a deck").to("sales@gmail.test").attach("plan.pdf", "application/pdf", "%PDF"));
    ann.add(&Mail::new("Tips").text("Type is:unread OR -deck to search."));
    let client = home.serve();
    let check = |arguments: Value, expected: &[&str]| {
        assert_eq!(subjects(&client.ok("search_emails", arguments.clone())), expected, "{arguments}");
    };
    check(json!({"query": "boards DECK"}), &["Boards for a deck", "Deck boards"]);
    check(json!({"query": "\"deck boards\""}), &["Deck boards"]);
    check(json!({"subject": "deck boards"}), &["Deck boards"]);
    check(json!({"from": "cia@shop.test"}), &["Deck boards"]);
    check(json!({"to": "sales@gmail.test"}), &["Boards for a deck"]);
    check(json!({"has_attachment": true}), &["Boards for a deck"]);
    check(json!({"query": "boards", "has_attachment": false}), &["Deck boards"]);
    check(json!({"query": "boards", "unread_only": true}), &["Boards for a deck"]);
    check(json!({"query": "is:unread"}), &["Tips"]);
    check(json!({"query": "-deck"}), &["Tips"]);
    check(json!({"query": "tips OR boards"}), &[]);
    check(json!({"subject": "x\" OR \"deck"}), &[]);
    assert_eq!(client.ok("search_emails", json!({"query": "jerry"}))["emails"][0]["snippet"], "Tom & Jerry's <deck>");
}

#[test]
fn labels_are_folders() {
    let Fixture { ann, home, gmail: _gmail } = Fixture::new();
    let customers = ann.create_label("顧客/Åby");
    let places =
        [("Filed", customers.as_str()), ("Archived", "UNREAD"), ("Junk", "SPAM"), ("Sent", "SENT"), ("New", "INBOX")];
    let ids = places.map(|(subject, label)| {
        let mail = Mail::new(subject);
        ann.add_raw(mail.bytes(), &[label], mail.arrival())
    });
    let client = home.serve();

    let folders = client.ok("list_folders", json!({}));
    let names = column(&folders["folders"], "name");
    assert!(names.contains(&"顧客/Åby") && !names.contains(&"UNREAD"), "{names:?}");
    for (folder, expected) in
        [("顧客/åby", &["Filed"][..]), ("junk", &["Junk"]), ("archive", &["Archived", "Filed"]), ("trash", &[])]
    {
        assert_eq!(subjects(&client.ok("list_emails", json!({"folder": folder}))), expected);
    }
    assert_eq!(client.ok("get_unread_count", json!({"folder": "archive"}))["total"], 1);
    assert_eq!(client.err("list_emails", anns(json!({"folder": "Nowhere"})))["code"], -32602);

    let everywhere = || client.ok("search_emails", json!({"query": "hello"}))["emails"].take();
    assert_eq!(column(&everywhere(), "folder"), ["INBOX", "SENT", "Archive", "顧客/Åby"]);
    ann.set_labels(&ids[4], &[&customers]);
    assert_eq!(everywhere()[0]["folder"], "顧客/Åby");
}

#[test]
fn paging_through_one_moment_neither_skips_nor_repeats() {
    let Fixture { ann, home, gmail: _gmail } = Fixture::new();
    let expected: Vec<_> = (0..40).rev().map(|number| number.to_string()).collect();
    expected.iter().rev().for_each(|subject| drop(ann.add(&Mail::new(subject).at("2026-03-01T09:00:00Z"))));
    let client = home.serve();
    assert_eq!(all_pages(&client, "list_emails", json!({"limit": 3})), expected);

    let first = client.ok("list_emails", json!({"limit": 25}));
    ann.erase(first["emails"][24]["id"].as_str().unwrap());
    ann.add(&Mail::new("Newer"));
    assert_eq!(all_pages(&client, "list_emails", json!({"limit": 4, "cursor": first["nextCursor"]})), expected[25..]);
}

#[test]
fn a_thread_holds_sent_mail_oldest_first() {
    let Fixture { ann, home, gmail: _gmail } = Fixture::new();
    let question = Mail::new("Price?").text("How much?");
    let answer = Mail::new("Re: Price?").from(ANN).text("Ten.").replying_to(&question);
    let id = ann.add(&question);
    ann.add_raw(answer.bytes(), &["SENT"], answer.arrival());
    ann.add(&Mail::new("Re: Price?").html("<p>Deal.</p>").replying_to(&answer));
    ann.add(&Mail::new("Price?").text("Someone else."));
    let thread = home.call("get_thread", anns(json!({"email_id": id}))).unwrap();
    assert_eq!(column(&thread["emails"], "body"), ["How much?", "Ten.", "Deal."]);
}

#[test]
fn a_bad_id_is_a_bad_argument_and_reaches_no_other_path() {
    let Fixture { gmail, home, .. } = Fixture::new();
    let client = home.serve();
    for id in ["19b0ffff", "nonsense", "../labels", "a?format=raw"] {
        assert_eq!(client.err("get_email_detail", anns(json!({"email_id": id})))["code"], -32602, "{id}");
    }
    assert_eq!(gmail.count("GET "), 2);
}

#[test]
fn a_cut_link_is_tried_again_and_a_disabled_api_is_explained() {
    let fixture = Fixture::new();
    let ids = fixture.fill(3);
    let client = fixture.home.serve();
    fixture.gmail.inject(&ids[1], Fault::CutBefore, 1);
    assert_eq!(subjects(&client.ok("list_emails", json!({}))).len(), 3);
    fixture.gmail.inject("GET /profile", Fault::Refuse(403, "accessNotConfigured"), 1);
    assert_mentions(&client.err("test_connection", anns(json!({}))), "Enable the Gmail API");
}
