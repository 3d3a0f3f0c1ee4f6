//! An extractor that misbehaves costs only its own file.

use serde_json::json;

use super::mail_with;
use crate::decoding::{Inbox, text, warns};

#[test]
fn other_calls_go_on_while_an_extractor_loops() {
    let inbox = Inbox::with_rogue();
    let mail = inbox.deliver(mail_with("a.rogue", "application/octet-stream", "loop"));
    let arguments = json!({"account_name": "ANN", "email_id": mail["id"], "attachment_id": "2"});

    let looping = inbox.client.start_call("get_attachment", arguments);

    assert_eq!(inbox.extract("b.rogue", "hello")["text"], "Version 1.0.0 read: hello");
    assert!(!inbox.home.path().join("files").exists(), "the looping call has ended before the other");
    let ended = inbox.client.finish_call(looping).unwrap();
    assert!(warns(&ended, "the rogue extractor gave no answer within 10 s") && ended["path"].is_string(), "{ended}");
}

#[test]
fn a_crash_or_too_much_of_anything_is_a_warning() {
    let inbox = Inbox::with_rogue();

    for (act, warning) in [("panic", "crashed"), ("hoard", "256 MiB"), ("flood", "8 MiB"), ("nest", "200 files")] {
        let read = inbox.attachment("a.rogue", "application/octet-stream", act, json!({"max_chars": 4}));
        assert!(warns(&read, warning) && read["warnings"].as_array().unwrap().len() < 25, "{act}: {read}");
    }
    assert_eq!(inbox.extract("b.rogue", "hello")["text"], "Version 1.0.0 read: hello");
}

#[test]
fn each_file_gets_a_fresh_instance_that_reaches_nothing() {
    let inbox = Inbox::with_rogue();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();

    let reached = inbox.extract("a.rogue", format!("reach http://{}/", listener.local_addr().unwrap()));

    assert_eq!(text(&reached, "text"), "(None, false, false, None)");
    assert!(listener.accept().is_err() && !inbox.client.log().contains("has logged"));
    for content in ["count one", "count two"] {
        assert_eq!(inbox.extract("a.rogue", content)["text"], "call 1");
    }
}
