//! Sending, drafts and organising.

use base64::prelude::*;
use mail_parser::MimeHeaders;
use serde_json::{Value, json};

use super::{ANN, Fixture, anns, assert_mentions, subjects};
use crate::support::gmail::Fault;
use crate::support::{Emulator, Home, Mail, column};

const SEND: &str = "POST /messages/send";

fn note(subject: &str) -> Value {
    anns(json!({"to": "bob@gmail.test", "subject": subject, "text": "Hi."}))
}

#[test]
fn a_reply_joins_the_thread_whatever_its_size() {
    let Fixture { gmail, ann, home } = Fixture::new();
    let [bob, hidden] = ["bob@gmail.test", "boss@gmail.test"].map(|address| gmail.user(address));
    let original = ann.add(&Mail::new("見積書").from(&bob.address).to(ANN));
    let client = home.serve();
    for (number, size) in [10, 4_000_000].into_iter().enumerate() {
        let content: Vec<u8> = (0..size).map(|byte| byte as u8).collect();
        let files = json!([{"filename": "見積.bin", "content_base64": BASE64_STANDARD.encode(&content)}]);
        let reply =
            json!({"reply_to_id": original, "text": "承知しました。", "bcc": hidden.address, "attachments": files});
        let result = client.ok("send_email", anns(reply));

        let (sent, received) = (&ann.sent()[number], &bob.labelled("INBOX")[number]);
        assert_eq!((&result["status"], &sent.thread_id), (&json!("sent"), &ann.message(&original).thread_id));
        let received = received.parsed();
        assert_mentions(&result["messageId"], received.message_id().unwrap());
        assert_eq!(received.from().unwrap().first().unwrap().address(), Some(ANN));
        assert_eq!(received.body_text(0).unwrap().lines().next(), Some("承知しました。"));
        let file = received.attachment(0).unwrap();
        assert!(file.attachment_name() == Some("見積.bin") && file.contents() == content && received.bcc().is_none());
        assert_eq!(hidden.labelled("INBOX").len(), number + 1);
    }
    assert_eq!((ann.sent().len(), gmail.count("uploadType=multipart")), (2, 1));
}

#[test]
fn a_refused_send_has_failed_and_may_be_repeated() {
    let Fixture { gmail, ann, home } = Fixture::new();
    let client = home.serve();
    client.ok("test_connection", anns(json!({})));
    gmail.inject(SEND, Fault::Refuse(429, "rateLimitExceeded"), 1);
    assert_mentions(&client.err("send_email", note("Hello")), "429");
    assert_eq!(gmail.count(SEND), 1);

    gmail.expire_access_tokens();
    gmail.inject("POST /token", Fault::CutBefore, 1);
    assert_eq!(client.err("send_email", note("Hello"))["code"], -32002);
    assert_eq!(client.ok("send_email", note("Hello"))["status"], "sent");
    assert_eq!(ann.sent().len(), 1);
}

#[test]
fn a_send_in_doubt_is_never_repeated() {
    let Fixture { gmail, ann, home } = Fixture::new();
    for (number, fault) in [Fault::CutAfter, Fault::ErrorAfter, Fault::CutBefore].into_iter().enumerate() {
        gmail.inject(SEND, fault, 1);
        for _ in 0..2 {
            assert_eq!(home.call("send_email", note(&format!("Try {number}"))).unwrap()["status"], "unknown");
        }
    }
    assert_eq!((gmail.count(SEND), ann.sent().len()), (3, 2));
}

#[test]
fn a_lost_message_id_is_only_a_warning() {
    let Fixture { gmail, home, .. } = Fixture::new();
    gmail.inject("metadataHeaders=Message-ID", Fault::CutBefore, 1);
    let result = home.call("send_email", note("Hello")).unwrap();
    assert_eq!(result["status"], "sent");
    assert_mentions(&result["warnings"], "Message-ID");
}

#[test]
fn oversize_mail_is_refused_before_the_upload() {
    let Fixture { gmail, home, .. } = Fixture::new();
    let mut mail = note("Film");
    mail["attachments"] = json!([{"path": home.write("files/film.mp4", vec![0xff; 27_000_000])}]);
    assert_mentions(&home.call("send_email", mail).unwrap_err(), "Gmail takes 36700160");
    assert_eq!(gmail.count(SEND), 0);
}

#[test]
fn drafts_and_moves_on_the_fake() {
    let Fixture { ann, home, gmail: _gmail } = Fixture::new();
    check_drafts_and_moves(&home, &ann.add(&Mail::new("Price?")));
}

#[test]
fn drafts_and_moves_on_the_emulator() {
    let (emulator, mut home) = (Emulator::start(&[ANN]), Home::new());
    emulator.add_account(home.set("SEND_REAL_EMAILS", true), "ANN", ANN);
    check_drafts_and_moves(&home, &emulator.add(ANN, &Mail::new("Price?")));
}

fn check_drafts_and_moves(home: &Home, id: &str) {
    let client = home.serve();
    let folder = |name: &str| client.ok("list_emails", json!({"folder": name}));
    let first = client.ok("save_draft", anns(json!({"reply_to_id": id, "text": "Nine."})));
    assert_mentions(&folder("drafts")["emails"][0]["snippet"], "Nine.");
    let second = client.ok("save_draft", anns(json!({"draft_id": first["id"], "reply_to_id": id, "text": "Ten."})));
    assert_eq!(column(&folder("drafts")["emails"], "id"), [second["id"].as_str().unwrap()]);
    assert_mentions(&folder("drafts")["emails"][0]["snippet"], "Ten.");

    assert_eq!(client.ok("send_email", anns(json!({"draft_id": second["id"]})))["status"], "sent");
    assert_eq!((subjects(&folder("sent")), subjects(&folder("drafts"))), (vec!["Re: Price?"], vec![]));
    let thread = client.ok("get_thread", anns(json!({"email_id": id})));
    assert_eq!(column(&thread["emails"], "folder"), ["INBOX", "SENT"]);

    let modify = |action: &str, target: Option<&str>| {
        let mut arguments = anns(json!({"email_ids": [id, "19b0ffff"], "action": action}));
        target.inspect(|target| arguments["folder"] = json!(target));
        let result = client.ok("modify_emails", arguments);
        assert_eq!((column(&result["changed"], "id"), &result["errors"][0]["code"]), (vec![id], &json!(-32602)));
    };
    for (action, is_unread) in [("mark_read", false), ("mark_unread", true)] {
        modify(action, None);
        assert_eq!(folder("inbox")["emails"][0]["isUnread"], is_unread);
    }
    let steps = [
        ("archive", None, "archive"),
        ("trash", None, "trash"),
        ("move", Some("junk"), "junk"),
        ("move", Some("inbox"), "inbox"),
    ];
    for (action, target, expected) in steps {
        modify(action, target);
        let holders =
            ["inbox", "archive", "junk", "trash"].into_iter().filter(|name| subjects(&folder(name)) == ["Price?"]);
        assert_eq!(holders.collect::<Vec<_>>(), [expected]);
    }
}

#[test]
fn a_move_leaves_the_folder_that_shows_the_mail_and_keeps_other_labels() {
    let Fixture { ann, home, gmail: _gmail } = Fixture::new();
    let [open, done] = ["Open", "Done"].map(|name| ann.create_label(name));
    let id = ann.add(&Mail::new("Order").seen());
    let client = home.serve();
    let change = |arguments: Value| {
        client.ok("modify_emails", anns(arguments));
        ann.message(&id).labels.into_iter().collect::<Vec<_>>()
    };
    assert_eq!(change(json!({"email_ids": [id], "action": "flag"})), ["INBOX", "STARRED"]);
    assert_eq!(change(json!({"email_ids": [id], "action": "move", "folder": "open"})), [&open, "STARRED"]);
    assert_eq!(change(json!({"email_ids": [id], "action": "move", "folder": "Done"})), [&done, "STARRED"]);
    assert_eq!(change(json!({"email_ids": [id], "action": "unflag"})), [done]);
}
