//! A result says who gets the mail, and nobody is left out in silence.

use serde_json::{Value, json};

use super::{ANN, BOB, Office};
use crate::support::*;

fn reply(office: &Office, original: &Mail, mut more: Value) -> Result<Value, Value> {
    (more["reply_to_id"], more["subject"]) = (office.receive(original), Value::Null);
    more["to"] = Value::Null;
    office.send(more)
}

#[test]
fn a_result_names_the_recipients_and_those_whom_cc_displaced() {
    let mut office = Office::holding();
    office.home.set("EMAIL_IMAP_ANN_SENDER_NAME", "Ann Berg");
    let original =
        Mail::new("Plan").from("Bob <bob@mail.test>").to(ANN).header("Cc", "Cy <cy@mail.test>, di@mail.test");
    let held =
        reply(&office, &original, json!({"reply_all": true, "cc": "di@mail.test", "bcc": "ed@mail.test"})).unwrap();
    assert_eq!(
        json!([held["from"], held["to"], held["cc"], held["bcc"]]),
        json!(["Ann Berg <ann@mail.test>", ["Bob <bob@mail.test>"], ["di@mail.test"], ["ed@mail.test"]])
    );
    assert_eq!(held["warnings"].as_array().unwrap().len(), 1);
    assert_mentions(&held["warnings"], "fills in: Cy <cy@mail.test>.");
}

#[test]
fn a_foreign_reply_to_and_a_reply_with_no_text_get_warnings() {
    let office = Office::holding();
    let original = Mail::new("SV: Re: Faktura").from(BOB).header("Reply-To", "pay@elsewhere.test");
    let held = reply(&office, &original, json!({"text": null})).unwrap();
    assert_mentions(&held["warnings"], "goes to pay@elsewhere.test, which the mail gives as its Reply-To");
    assert_mentions(&held["warnings"], "no text");
    assert_eq!(office.outbox("show", &held, &["--json"]).json()["subject"], "Re: Faktura");
}

#[test]
fn reply_all_delivers_to_odd_dots_and_warns_of_what_it_cannot_use() {
    let office = Office::sending();
    let copies = "taro..yamada@mail.test, \"yuki.\"@mail.test, åsa@mail.test, cy@mail.test";
    let original = Mail::new("会議").from("hana.@mail.test").to(ANN).header("Cc", copies);
    let sent = reply(&office, &original, json!({"reply_all": true})).unwrap();
    let expected = ["\"hana.\"@mail.test", "\"taro..yamada\"@mail.test", "\"yuki.\"@mail.test", "cy@mail.test"];
    assert_eq!(office.dovecot.relay().envelopes()[0].to, expected);
    assert_mentions(&sent["warnings"], "cannot be sent to such an address: åsa@mail.test");

    let again = office.send(json!({"to": sent["to"], "cc": sent["cc"]})).unwrap();
    assert_eq!((&again["to"], &again["cc"]), (&sent["to"], &sent["cc"]));
    assert_eq!(office.dovecot.relay().envelopes()[1].to, expected);
}

#[test]
fn too_many_recipients_are_refused_before_anything_else() {
    let office = Office::holding();
    let crowd: Vec<_> = (0..20_000).map(|number| format!("p{number}@a.test")).collect();
    let original = Mail::new("All").from(BOB).header("Cc", &crowd[..2000].join(",\r\n "));
    assert_mentions(&reply(&office, &original, json!({"reply_all": true})).unwrap_err(), "500 recipients");
    assert_mentions(&office.home.serve().err("send_email", super::letter(json!({"bcc": crowd}))), "500 recipients");
}

#[test]
fn a_list_may_come_as_json_text() {
    let office = Office::holding();
    let id = office.receive(&Mail::new("Hej"));
    let files = json!([{"filename": "a.txt", "content_base64": "YQ=="}]).to_string();
    let held =
        office.send(json!({"to": json!([BOB]).to_string(), "subject": "[\"x\"]", "attachments": files})).unwrap();
    let shown = office.outbox("show", &held, &["--json"]).json();
    assert_eq!(json!([shown["to"], shown["subject"], shown["attachments"][0]["size"]]), json!([[BOB], "[\"x\"]", 1]));
    let flag = json!({"account_name": "ANN", "email_ids": json!([id]).to_string(), "action": "flag"});
    assert_eq!(office.home.call("modify_emails", flag).unwrap()["changed"][0]["id"], id);
}

#[test]
fn an_answered_mail_is_marked_so_once_the_reply_has_left() {
    let office = Office::holding();
    let held = reply(&office, &Mail::new("Fråga").from(BOB), json!({})).unwrap();
    assert!(!office.inbox(ANN)[0].has_flag("\\Answered"));
    office.outbox("approve", &held, &["--yes"]).ok();
    assert!(office.inbox(ANN)[0].has_flag("\\Answered"));
    assert_eq!(office.home.call("list_emails", json!({})).unwrap()["emails"][0]["isAnswered"], true);
}
