//! Gmail's labels, history and quota.

use jiff::Timestamp;
use serde_json::json;

use super::{ANN, agreed, mails, mirrors, serves_other_criteria};
use crate::support::*;

const PLENTY: u32 = 10_000_000;

fn account(quota: u32) -> (FakeGmail, GmailUser, Home) {
    let (gmail, mut home) = (FakeGmail::start(), Home::new());
    let ann = gmail.user(ANN);
    ann.add_account(&mut home, "ANN");
    gmail.set_quota(quota);
    home.set("EMAIL_GMAIL_ANN_QUOTA_PER_MINUTE", quota);
    (gmail, ann, home)
}

fn sync(home: &mut Home) {
    home.set("MAILBAY_MIRROR", true).run(&["sync"]).ok();
}

fn fetched(gmail: &FakeGmail) -> usize {
    gmail.count("format=raw") + gmail.count("format=full")
}

#[test]
fn the_mirror_agrees_with_gmail_after_changes() {
    let (_gmail, ann, mut home) = account(PLENTY);
    let ids: Vec<_> = mails().iter().map(|mail| ann.add(mail)).collect();
    let (customers, orders) = (ann.create_label("Kunder"), ann.create_label("Orders"));
    assert_eq!(agreed(&mut home), ids.len());
    serves_other_criteria(&home.serve());

    ann.set_labels(&ids[0], &["TRASH", &customers]);
    ann.set_labels(&ids[1], &["TRASH", "UNREAD"]);
    ann.set_labels(&ids[3], &[&customers, &orders, "STARRED", "UNREAD"]);
    ann.set_labels(&ids[4], &[]);
    ann.set_labels(&ids[5], &["SPAM", "UNREAD"]);
    ann.erase(&ids[6]);
    for labels in [&["DRAFT"][..], &["SENT", "INBOX", &orders], &["IMPORTANT"]] {
        ann.add_raw(Mail::new("Fresh").bytes(), labels, Timestamp::now());
    }
    ann.rename_label(&orders, "Beställningar");
    assert_eq!(agreed(&mut home), ids.len() + 2);

    ann.delete_label(&customers);
    assert_eq!(agreed(&mut home), ids.len() + 2);
}

#[test]
fn filling_fetches_each_mail_once_and_no_large_picture() {
    let (gmail, ann, mut home) = account(PLENTY);
    let ids: Vec<_> = mails().iter().map(|mail| ann.add(mail)).collect();
    sync(&mut home);
    assert_eq!((fetched(&gmail), gmail.count("format=minimal")), (ids.len(), 0));

    // Among few, a large one is told by its size.
    let long_text = "furu och gran\n".repeat(10_000);
    let late = ann.add(&Mail::new("Drawing").text(&long_text).attach("a.png", "image/png", vec![1; 2_000_000]));
    sync(&mut home);
    for large in [&ids[3], &late] {
        assert_eq!(["raw", "full"].map(|format| gmail.count(&format!("{large}?format={format}"))), [0, 1]);
    }
    assert_eq!(gmail.count("/attachments/"), 1, "only the long text");
    assert_eq!(ann.labelled("UNREAD").len(), ids.len());
}

#[test]
fn filling_leaves_half_of_the_quota_to_callers() {
    let (gmail, ann, mut home) = account(6000);
    (0..120).for_each(|number| drop(ann.add(&Mail::new(&format!("Mail {number}")))));
    let client = home.set("MAILBAY_MIRROR", true).serve();
    eventually(|| mirrors(&client)[0]["messages"].as_u64() >= Some(40));
    assert!(gmail.units() <= 3000, "{}", gmail.units());

    let listed = client.ok("list_emails", json!({"limit": 100}));
    assert_eq!((column(&listed["emails"], "id").len(), listed.get("warnings")), (100, None));
    assert!(fetched(&gmail) <= 45 && gmail.requests().iter().all(|seen| !seen.over_quota));
    assert_eq!(mirrors(&client)[0]["state"], "filling");
}

#[test]
fn expired_history_fetches_no_mail_again() {
    let (gmail, ann, mut home) = account(PLENTY);
    let ids: Vec<_> = mails().iter().map(|mail| ann.add(mail)).collect();
    // More than are listed in one step.
    let labels: Vec<_> = (0..30).map(|number| ann.create_label(&format!("Label {number}"))).collect();
    sync(&mut home);

    ann.set_labels(&ids[0], &["TRASH", "UNREAD"]);
    ann.set_labels(&ids[1], &[&labels[0], &labels[29], "STARRED"]);
    ann.set_labels(&ids[2], &[]);
    ann.erase(&ids[4]);
    let fresh = ann.add(&Mail::new("Fresh"));
    ann.expire_history();
    gmail.forget_requests();
    sync(&mut home);
    assert_eq!((fetched(&gmail), gmail.count(&format!("{fresh}?format=raw"))), (1, 1));
    assert_eq!(agreed(&mut home), ids.len());
}

#[test]
fn a_sweep_and_a_history_of_several_pages_miss_nothing() {
    let (gmail, ann, mut home) = account(PLENTY);
    // Seven to a second, so that a window ends within one.
    let arrival = |number: i64| Timestamp::from_millisecond(1_700_000_000_000 + number * 143).unwrap();
    let add = |number| ann.add_raw(format!("Subject: {number}\r\n\r\nText"), &["INBOX", "UNREAD"], arrival(number));
    let ids: Vec<_> = (0..2100).map(add).collect();
    sync(&mut home);
    assert_eq!(fetched(&gmail), ids.len());

    let unread =
        |home: &Home| home.call("search_emails", json!({"bulk": false, "unread_only": true})).unwrap()["total"].take();
    ids[..1400].iter().for_each(|id| ann.set_labels(id, &["INBOX"]));
    sync(&mut home);
    assert_eq!(unread(&home), 700);

    ann.set_labels(&ids[0], &["INBOX", "UNREAD"]);
    ann.expire_history();
    sync(&mut home);
    assert_eq!((unread(&home), fetched(&gmail)), (json!(701), ids.len()));
}
