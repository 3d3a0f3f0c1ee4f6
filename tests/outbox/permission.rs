use serde_json::json;

use super::{BOB, Office, letter};
use crate::support::*;

#[test]
fn mail_is_held_until_a_person_approves_and_then_leaves_once() {
    let office = Office::holding();
    let held = office.send(json!({"bcc": "cy@mail.test"})).unwrap();
    assert_eq!(held["status"], "held");
    assert_mentions(&held["reason"], "SEND_REAL_EMAILS");
    office.outbox("show", &held, &[]).ok().says(BOB).says("Bcc:     cy@mail.test").says("Hej Bob");
    office.outbox("approve", &held, &[]).failed().says("--yes");
    office.home.run(&["outbox", "review"]).failed().says("needs a terminal");
    assert_eq!(office.smtp.traffic().connections, 0);

    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| office.outbox("approve", &held, &["--yes"]).ok());
        }
    });
    assert_eq!((office.delivered(), office.statuses()), (1, vec!["sent".into()]));
    assert_eq!(office.send(json!({"bcc": ["cy@mail.test"]})).unwrap()["status"], "sent");
    let trail = office.outbox("show", &held, &["--json"]).json();
    assert_eq!(column(&trail["audit"], "event"), ["requested", "held", "approved", "sent"]);
}

#[test]
fn rejected_mail_stays_rejected() {
    let mut office = Office::holding();
    let held = office.send(json!({})).unwrap();
    office.outbox("reject", &held, &[]).ok();
    office.outbox("approve", &held, &["--yes"]).failed().says("rejected");
    office.home.set("SEND_REAL_EMAILS", true);
    assert_eq!(office.send(json!({})).unwrap()["status"], "rejected");
    office.home.run(&["outbox", "list"]).ok().says("rejected").says(BOB);
    assert_eq!(office.delivered(), 0);
}

#[test]
fn held_mail_belongs_to_the_mailbox_and_not_to_the_name() {
    let mut office = Office::holding();
    let held = office.send(json!({})).unwrap();
    office.home.set("EMAIL_IMAP_ANN_USER", "cy@mail.test");
    office.outbox("approve", &held, &["--yes"]).failed().says("No account has this mail's mailbox");
    office.dovecot.add_account(&mut office.home, "RENAMED", super::ANN);
    office.outbox("approve", &held, &["--yes"]).ok();
    assert_eq!(office.dovecot.login(super::ANN).subjects("Sent"), ["Hej"]);
}

#[test]
fn mail_outside_either_limit_is_held_but_the_managers_is_not() {
    let mut office = Office::sending();
    office.home.set("MAILBAY_ALLOWED_RECIPIENTS", "*@Mail.test, friend@other.test").set("MAILBAY_SENDS_PER_HOUR", 2);
    office.home.set("MANAGER_EMAIL", "boss@firm.test");
    for (recipients, status, reason) in [
        (json!({"to": "boss@firm.test"}), "sent", ""),
        (json!({"to": "boss@firm.test", "cc": BOB}), "held", "boss@firm.test is not in"),
        (json!({"bcc": "spy@notmail.test"}), "held", "spy@notmail.test is not in"),
        (json!({"to": "Friend@other.test"}), "sent", ""),
        (json!({}), "sent", ""),
        (json!({"to": "cy@mail.test"}), "held", "2 mails an hour"),
        (json!({"to": "Boss <boss@firm.test>"}), "sent", ""),
    ] {
        let outcome = office.send(recipients).unwrap();
        assert_eq!(outcome["status"], status, "{outcome}");
        assert_mentions(&outcome["reason"], reason);
    }
    assert_eq!(office.delivered(), 4);
}

#[test]
fn a_domain_with_national_letters_is_the_same_in_either_spelling() {
    let mut office = Office::sending();
    office.home.set("MAILBAY_ALLOWED_RECIPIENTS", "*@Trävaror.test").set("MANAGER_EMAIL", "chef@木材.test");
    for to in ["a@trävaror.test", "b@xn--trvaror-6wa.test", "chef@木材.test"] {
        assert_eq!(office.send(json!({"to": to})).unwrap()["status"], "sent", "{to}");
    }
    assert_eq!(office.send(json!({"to": "a@travaror.test"})).unwrap()["status"], "held");

    office.home.set("EMAIL_IMAP_ANN_ADDRESS", "ann@trävaror.test");
    let asked = office.receive(&Mail::new("Fråga").to("ann@xn--trvaror-6wa.test"));
    let reply = office.send(json!({"reply_to_id": asked, "reply_all": true, "to": null})).unwrap();
    assert!(!office.outbox("show", &reply, &[]).ok().text().contains("Cc:"));
}

#[test]
fn alerts_let_only_mail_to_the_manager_alone_leave() {
    let mut office = Office::holding();
    office.home.set("MANAGER_EMAIL", "boss@mail.test");
    assert_eq!(office.send(json!({"to": "boss@mail.test", "text": "1"})).unwrap()["status"], "held");
    office.home.set("MAILBAY_ALERT_MANAGER", true);
    assert_eq!(office.send(json!({"to": "boss@mail.test", "bcc": BOB})).unwrap()["status"], "held");
    assert_eq!(office.send(json!({"to": "boss@mail.test", "text": "2"})).unwrap()["status"], "sent");
}

#[test]
fn read_only_hides_and_refuses_every_change() {
    let mut office = Office::holding();
    let held = office.send(json!({})).unwrap();
    office.home.set("MAILBAY_READ_ONLY", 1).set("SEND_REAL_EMAILS", true);
    let client = office.home.serve();
    assert_eq!(client.tool_names().len(), 11);
    for tool in ["send_email", "save_draft", "modify_emails"] {
        assert_mentions(&client.err(tool, letter(json!({}))), "MAILBAY_READ_ONLY");
    }
    office.outbox("approve", &held, &["--yes"]).failed().says("read-only");
    assert_eq!(office.smtp.traffic().connections, 0);
}

#[test]
fn the_demo_never_sends() {
    let mut home = Home::demo();
    home.set("SEND_REAL_EMAILS", true);
    let held = home.call("send_email", letter(json!({"account_name": "DEMO"}))).unwrap();
    assert_eq!(held["status"], "held");
    home.run(&["outbox", "approve", held["outboxId"].as_str().unwrap(), "--yes"]).failed().says("never sends");
}
