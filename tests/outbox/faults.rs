use serde_json::json;

use super::{ANN, BOB, Office, letter};
use crate::support::*;

const FINAL_DOT: &str = "\r\n.\r\n";

#[test]
fn a_repeat_is_the_same_mail_and_a_reused_key_is_refused() {
    let office = Office::sending();
    let sent = office.send(json!({"idempotency_key": "order-1"})).unwrap();
    for repeat in [json!({"idempotency_key": "order-1"}), json!({}), json!({"to": BOB, "idempotency_key": "order-2"})] {
        assert_eq!(office.send(repeat).unwrap(), sent);
    }
    for key in ["order-1", "order-2"] {
        assert_mentions(&office.send(json!({"idempotency_key": key, "text": "Other"})).unwrap_err(), "another mail");
    }
    assert_eq!(office.delivered(), 1);
}

#[test]
fn a_link_dropped_after_the_final_dot_is_unknown_until_a_person_knows() {
    let office = Office::sending();
    for (text, finding, then) in [("1", "sent", 1), ("2", "failed", 3)] {
        let before = office.delivered();
        office.smtp.cut_after(Direction::ToServer, FINAL_DOT);
        let unknown = office.send(json!({"text": text})).unwrap();
        assert_eq!(unknown["status"], "unknown");
        assert_eq!(office.send(json!({"text": text})).unwrap(), unknown);
        office.outbox("approve", &unknown, &["--yes"]).failed().says("resolve");
        eventually(|| office.delivered() == before + 1);

        office.outbox("resolve", &unknown, &[finding]).ok();
        assert_eq!(office.send(json!({"text": text})).unwrap()["status"], "sent");
        assert_eq!(office.delivered(), then);
        office.outbox("resolve", &unknown, &[finding]).failed();
    }
    assert_eq!(office.dovecot.login(ANN).subjects("Sent").len(), 2);
}

#[test]
fn a_refused_recipient_is_named_and_a_failed_mail_may_be_tried_again() {
    let office = Office::sending();
    office.dovecot.relay().refuse(&["gone@mail.test"]);
    let error = office.send(json!({"cc": "gone@mail.test"})).unwrap_err();
    assert_mentions(&error["message"], "gone@mail.test");
    assert_eq!((&error["data"]["status"], office.delivered()), (&json!("failed"), 0));

    office.dovecot.relay().refuse(&[]);
    office.database().execute("UPDATE outbox SET updated_at = updated_at - 3600000", []).unwrap();
    assert_eq!(office.send(json!({"cc": "gone@mail.test"})).unwrap()["outboxId"], error["data"]["outboxId"]);
    assert_eq!((office.statuses(), office.delivered()), (vec!["sent".into()], 1));
}

#[test]
fn a_wrong_smtp_password_is_an_authentication_error() {
    let mut office = Office::sending();
    office.home.set("EMAIL_IMAP_ANN_SMTP_PASS", "wrong");
    let error = office.send(json!({})).unwrap_err();
    assert_eq!(error["code"], -32001);
    assert_mentions(&error, "EMAIL_IMAP_ANN_SMTP_PASS");
}

#[test]
fn a_copy_that_cannot_be_filed_is_a_warning() {
    let mut office = Office::sending();
    let imap = Proxy::to(office.dovecot.imap_port(Security::Plain));
    office.home.set("EMAIL_IMAP_ANN_PORT", imap.port()).set("EMAIL_IMAP_ANN_SECURITY", "none");
    imap.cut_before(Direction::ToServer, "APPEND");
    let sent = office.send(json!({})).unwrap();
    assert_eq!(sent["status"], "sent");
    assert_mentions(&sent["warnings"], "no copy was filed in Sent");
}

#[test]
fn a_send_outlives_its_call_a_leaving_client_and_sigterm() {
    let mut office = Office::sending();
    office.home.set("MAILBAY_TIMEOUT", 1);
    for (count, leave) in [(1, Client::close_stdin as fn(&Client)), (2, Client::terminate)] {
        let (client, mail) = (office.home.serve(), json!({"text": count.to_string()}));
        office.smtp.stall_at(Direction::ToServer, "RCPT");
        assert_eq!(client.ok("send_email", letter(mail.clone()))["status"], "sending");
        eventually(|| office.smtp.is_stalled());
        leave(&client);
        assert_eq!(office.send(mail.clone()).unwrap()["status"], "sending");

        office.smtp.resume();
        assert!(client.wait().success());
        assert_eq!((&office.send(mail).unwrap()["status"], office.delivered()), (&json!("sent"), count));
    }
}

#[test]
fn the_next_server_files_the_copy_that_a_crash_left_out() {
    let mut office = Office::sending();
    let imap = Proxy::to(office.dovecot.imap_port(Security::Plain));
    office.home.set("EMAIL_IMAP_ANN_PORT", imap.port()).set("EMAIL_IMAP_ANN_SECURITY", "none");
    imap.stall_at(Direction::ToServer, "LOGIN");
    let client = office.home.serve();
    client.start_call("send_email", letter(json!({})));
    eventually(|| imap.is_stalled());
    client.kill();
    client.wait();
    imap.resume();

    let _next = office.home.serve();
    eventually(|| office.dovecot.login(ANN).subjects("Sent") == ["Hej"]);
    assert_eq!((office.statuses(), office.delivered()), (vec!["sent".into()], 1));
}

#[test]
fn a_silent_smtp_server_does_not_hold_up_reading() {
    let office = Office::sending();
    let client = office.home.serve();
    office.smtp.stall();
    for text in ["1", "2"] {
        client.start_call("send_email", letter(json!({"text": text})));
    }
    eventually(|| office.statuses() == ["sending"; 2]);
    client.ok("list_emails", json!({}));

    office.smtp.resume();
    eventually(|| office.statuses() == ["sent"; 2]);
}

#[test]
fn a_failed_mail_is_tried_again_from_the_corrected_address() {
    let mut office = Office::sending();
    office.home.set("EMAIL_IMAP_ANN_ADDRESS", "mistyped@mail.test");
    office.smtp.cut_before(Direction::ToServer, "mistyped@");
    let failed = office.send(json!({"idempotency_key": "order-1"})).unwrap_err();

    office.home.set("EMAIL_IMAP_ANN_ADDRESS", ANN);
    assert_eq!(office.send(json!({"idempotency_key": "order-1"})).unwrap()["outboxId"], failed["data"]["outboxId"]);
    assert_eq!(office.dovecot.relay().envelopes()[0].from, ANN);
    assert_eq!(office.inbox(BOB)[0].parsed().from().unwrap().first().unwrap().address(), Some(ANN));

    office.home.set("EMAIL_IMAP_ANN_ADDRESS", "another@mail.test");
    assert_eq!(office.send(json!({"idempotency_key": "order-1"})).unwrap()["status"], "sent");
    assert_eq!(office.delivered(), 1);
}
