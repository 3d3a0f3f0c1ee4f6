//! What a mail's headers say about whether, and where, it may be answered.

use jiff::{SignedDuration, Timestamp};

use super::*;

fn hours_ago(hours: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(hours)
}

fn undated(id: &str, date: &str) -> Vec<u8> {
    format!("From: ada@mail.test\r\nTo: {SHOP}\r\nSubject: Pris\r\n{id}{date}\r\nVad kostar regel C24 45x145?\r\n")
        .into()
}

#[test]
fn feedback_id_alone_marks_nothing() {
    let mut shop = Shop::open();
    shop.receive(&threat("cy").header("Feedback-ID", "i1234:Fastmail"));
    shop.receive(&threat("news").header("Feedback-ID", "1:news").header("List-Unsubscribe", "<mailto:x@mail.test>"));
    assert_eq!(statuses(&shop.pass()), ["sent", "skipped"]);
    assert_eq!(shop.recipients(), [MANAGER, "cy@mail.test"]);
}

#[test]
fn a_contact_form_is_never_written_to_but_its_threats_reach_the_manager() {
    let mut shop = Shop::open();
    edit_business(&shop.home, "contact_form_senders = []", "contact_form_senders = [\"form@mail.test\"]");
    shop.receive(&threat("form"));
    shop.receive(&price_question("form").header("Reply-To", "Form <FORM@mail.test>"));
    shop.receive(&price_question("form").header("Reply-To", "form@mail.test, ada@mail.test"));
    assert_eq!(statuses(&shop.pass()), ["skipped", "skipped", "sent"]);
    let described = serde_json::json!({"from_email": "form@mail.test", "subject": "Hej", "body": "Trasig."});
    assert_eq!(shop.home.call("handle_support_email", described).unwrap()["status"], "skipped");
    assert_eq!(shop.recipients(), [MANAGER, "ada@mail.test"]);
    assert_eq!(shop.unread().len(), 2);
}

#[test]
fn mail_that_a_filter_calls_spam_is_left_unread() {
    let mut shop = Shop::open();
    let verdicts = [
        ("X-Spam-Flag", "YES", "NO"),
        ("X-Spam-Status", "Yes, score=9.1", "No, score=0.1"),
        ("X-Rspamd-Action", "add header", "no action"),
        ("X-Spamd-Result", "default: True [16.0 / 15.0]", "default: False [0.4 / 15.0]"),
        ("X-MS-Exchange-Organization-SCL", "6", "1"),
        ("X-Forefront-Antispam-Report", "SCL:5;SFV:SPM;", "SCL:1;SFV:NSPM;"),
        ("X-Barracuda-Spam-Status", "Yes, SCORE=7", "No, SCORE=0"),
    ];
    for (number, (name, spam, clean)) in verdicts.into_iter().enumerate() {
        shop.receive(&price_question(&format!("forged{number}")).header(name, spam));
        shop.receive(&price_question(&format!("real{number}")).header(name, clean));
    }
    assert_eq!(statuses(&shop.pass()), ["skipped", "sent"].repeat(verdicts.len()));
    assert_eq!((shop.sent().len(), shop.unread().len()), (verdicts.len(), verdicts.len()));
}

#[test]
fn mail_with_no_usable_date_gets_one_reply_however_often_it_comes_back() {
    let mut shop = Shop::open();
    let mails = [
        undated("Message-ID: <1@mail.test>\r\n", ""),
        undated("Message-ID: <2@mail.test>\r\n", "Date: soon\r\n"),
        undated("", ""),
    ];
    for (hours, replies) in [(9, 3), (5, 0), (1, 0)] {
        mails.iter().for_each(|mail| _ = shop.inbox.append("INBOX", mail, "", hours_ago(hours)));
        assert_eq!(statuses(&shop.pass()), ["sent"].repeat(replies));
        // With its cases gone, only hashes tell.
        shop.home.run(&["agent", "forget", "ada@mail.test"]).ok();
    }
}

#[test]
fn undated_mail_that_release_1_answered_is_known_by_its_case() {
    let mut shop = Shop::open();
    let mail = undated("Message-ID: <1@mail.test>\r\n", "");
    shop.inbox.append("INBOX", &mail, "", hours_ago(9));
    assert_eq!(statuses(&shop.pass()), ["sent"]);
    // Release 1 stored the same, but for these entries.
    let database = rusqlite::Connection::open(shop.home.path().join("mailbay.db")).unwrap();
    database.execute("DELETE FROM entries WHERE key LIKE 'first/%'", []).unwrap();

    shop.inbox.append("INBOX", &mail, "", hours_ago(1));
    shop.home.set("TZ", "JST-9");
    assert!(shop.pass().is_empty());
}
