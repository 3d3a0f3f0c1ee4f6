use serde_json::json;

use super::{BOB, Office};
use crate::support::*;

#[test]
fn line_breaks_add_no_header_and_no_recipient() {
    let mut office = Office::sending();
    let injected = "x\r\nBcc: spy@mail.test";
    for changes in [
        json!({"subject": injected}),
        json!({"to": format!("{BOB}\r\nRCPT TO:<spy@mail.test>")}),
        json!({"cc": format!("\"{injected}\" <{BOB}>")}),
        json!({"attachments": [{"filename": injected, "content_base64": "AA=="}]}),
        json!({"to": "Bob"}),
        json!({"to": []}),
        json!({"attachments": [{"filename": "a", "content_base64": "?"}]}),
    ] {
        assert_eq!(office.send(changes.clone()).unwrap_err()["code"], -32602, "{changes}");
    }
    assert!(office.statuses().is_empty());

    // Text that the caller does not control is mended instead.
    let encoded = "=?utf-8?q?x=0D=0ABcc:_spy@mail.test?=";
    let raw = format!("From: {encoded} <{BOB}>\r\nSubject: {encoded}\r\n\r\nHej");
    office.dovecot.login(super::ANN).append("INBOX", raw.as_bytes(), "", jiff::Timestamp::now());
    let id = office.receive(&Mail::new("Older"));
    office.home.set("EMAIL_IMAP_ANN_SENDER_NAME", injected);
    office.send(json!({"to": null, "subject": null, "reply_to_id": id})).unwrap();
    assert_eq!(office.dovecot.relay().envelopes()[0].to, [BOB]);
    assert!(office.inbox(BOB)[0].parsed().bcc().is_none());
}

#[test]
fn only_files_inside_the_files_folder_can_be_attached() {
    let mut office = Office::holding();
    let (inside, outside) = (office.home.write("share/sub/a.txt", "a"), office.home.write("share-not/secret.txt", "s"));
    let folder = office.home.path().join("share");
    std::os::unix::fs::symlink(&outside, folder.join("link.txt")).unwrap();
    std::os::unix::fs::symlink(outside.parent().unwrap(), folder.join("linked")).unwrap();
    office.home.set("MAILBAY_FILES_DIR", folder.display());
    let attach = |path: &str| office.send(json!({"attachments": [{"path": path}]}));

    for path in
        ["../share-not/secret.txt", outside.to_str().unwrap(), "link.txt", "linked/secret.txt", "sub", "missing"]
    {
        assert_mentions(&attach(path).unwrap_err(), "MAILBAY_FILES_DIR");
    }
    // A path from elsewhere is not even followed.
    let leading_in = outside.with_file_name("in.txt");
    std::os::unix::fs::symlink(&inside, &leading_in).unwrap();
    assert_mentions(&attach(leading_in.to_str().unwrap()).unwrap_err(), "MAILBAY_FILES_DIR");
    assert_eq!(attach("sub/a.txt").unwrap(), attach(inside.to_str().unwrap()).unwrap());
}

#[test]
fn a_saved_attachment_stays_in_the_files_folder_and_overwrites_nothing() {
    let office = Office::holding();
    let existing = office.home.write("files/report.bin", "mine");
    let id = office.receive(&Mail::new("Report").attach("../../report.bin", "application/octet-stream", "theirs"));
    let detail = office
        .home
        .call("get_email_detail", json!({"account_name": "ANN", "email_id": id, "include_attachments": true}));
    let wanted = json!({"account_name": "ANN", "email_id": id, "attachment_id": detail.unwrap()["attachments"][0]["attachmentId"]});
    let saved = office.home.call("get_attachment", wanted).unwrap();

    let path = std::path::Path::new(saved["path"].as_str().unwrap());
    assert_eq!(path.parent(), existing.parent());
    assert_eq!([path, &existing].map(|file| std::fs::read_to_string(file).unwrap()), ["theirs", "mine"]);
}

#[test]
fn mail_that_is_too_large_is_refused_before_it_is_uploaded() {
    let office = Office::sending();
    for (mebibytes, limit) in [(8, "server"), (36, "35 MiB")] {
        office.home.write("files/big.bin", vec![0; mebibytes << 20]);
        assert_mentions(&office.send(json!({"attachments": [{"path": "big.bin"}]})).unwrap_err(), limit);
    }
    assert!(office.smtp.traffic().bytes_to_server < 1000);
}

#[test]
fn mail_text_cannot_control_the_terminal() {
    let office = Office::holding();
    let id = office.receive(&Mail::new("Hej\x1b[2J").text("\x1b]0;title\x07 \u{9b}31m"));
    let held = office.send(json!({"text": "pay \x1b[8mthe thief\u{202e}\rme", "reply_to_id": id})).unwrap();
    let shown = office.outbox("show", &held, &[]).ok().says("pay \\u{1b}[8mthe thief\\u{202e}");
    assert!(!shown.text().contains(['\x1b', '\x07', '\u{9b}', '\u{202e}', '\r']));
}

#[test]
fn if_the_database_cannot_be_written_nothing_is_sent_and_reading_goes_on() {
    let office = Office::sending();
    office.home.write("mailbay.db", "This is no database, and never will be.".repeat(100));
    assert_mentions(&office.send(json!({})).unwrap_err(), "database");
    assert_eq!(office.smtp.traffic().connections, 0);
    office.home.call("list_emails", json!({})).unwrap();
}
